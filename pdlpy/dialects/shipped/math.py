"""Mathematical functions."""

from functools import partial

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import FAST, NOT_FAST, ROUNDING
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_pure = partial(OPS.define, effects=Effects.NONE)
_of_floats = partial(_pure, attributes=NOT_FAST)

_TYPE = "attr-dict : type(x)"
_of_floats(
    "absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log"
    " log10 log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc",
    "x: floats -> result: %x",
    f"%x {FAST} {_TYPE}",
)
_of_floats("atan2 copysign powf", "x: floats, y: %x -> result: %x", f"%x , %y {FAST} {_TYPE}")
_of_floats(
    "fma", "x: floats, y: %x, z: %x -> result: %x", f"%x , %y , %z {ROUNDING} {FAST} {_TYPE}"
)
_of_floats(
    "fpowi",
    "x: floats, y: integers -> result: %x where same_shape(x, y)",
    f"%x , %y {FAST} {_TYPE} , type(y)",
)
_pure("absi ctlz cttz ctpop", "x: integers -> result: %x", f"%x {_TYPE}")
_pure("ipowi", "x: integers, y: %x -> result: %x", f"%x , %y {_TYPE}")
OPS.amend("isfinite isinf isnan isnormal", options=FAST)
