"""What functions and calls require of their types."""

from pdlpy.dialects.op_view import OpView, need
from pdlpy.ir.types import (
    signature_of,
)


def function(op: OpView) -> None:
    written = op.attribute("function_type")
    assert written is not None
    for key, types in zip(("arg_attrs", "res_attrs"), signature_of(written.value)):
        if op.attribute(key):
            need(len(op.items(key)) == len(types), f"{key} must have a dictionary for each value")
        names = (name for entries in op.items(key) for name in entries.value)
        need(all("." in name for name in names), f"each name in {key} must have a dialect")


def calls_value(op: OpView) -> None:
    given = tuple(op.types("operands")), tuple(op.types("result"))
    need(
        signature_of(op.type("callee")) == given, "operands and results must fit the callee's type"
    )
