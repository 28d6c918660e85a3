"""What arith requires of a constant."""

from pdlpy.dialects.op_view import OpView, need
from pdlpy.dialects.shapes.common import product
from pdlpy.ir.attributes import number_of
from pdlpy.ir.types import (
    is_integer,
    is_signless,
)


def constant(op: OpView) -> None:
    type_, value = op.type("result"), op.attribute("value")
    need(is_signless(type_) or not is_integer(type_), "an integer must be signless")
    is_scalable = type_.container == "vector" and product(type_.shape) is None
    need(not is_scalable or (value and number_of(value)), "a scalable vector must be a splat")
