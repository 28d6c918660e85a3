"""Complex arithmetic."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import FAST, NOT_FAST

OPS = Dialect()

OPS.define(
    "add sub mul div",
    "lhs: complex, rhs: %lhs -> result: %lhs",
    f"%lhs , %rhs {FAST} attr-dict : type(lhs)",
    attributes=NOT_FAST,
)
