"""What the complex dialect requires of a constant, and of a cast."""

from pdlpy.dialects.op_view import OpView, need
from pdlpy.ir.types import (
    Type,
    is_complex,
    is_float,
    is_integer,
    part_of,
)


def constant(op: OpView) -> None:
    part = part_of(op.type("complex"))
    need(
        [x.type for x in op.items("value")] == [part, part],
        f"value must be two numbers of type {part}",
    )


def _bits(type_: Type) -> int | None:
    if is_complex(type_):
        return 2 * (part_of(type_).bits or 0)
    return type_.bits if is_float(type_) or is_integer(type_) else None


def bitcast(op: OpView) -> None:
    old, new = op.type("operand"), op.type("result")
    fits = is_complex(old) != is_complex(new) and _bits(old) == _bits(new)
    need(old == new or fits, "one side must be complex, and the other a number of as many bits")
