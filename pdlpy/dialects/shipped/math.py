"""Mathematical functions."""

from functools import partial

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import FAST, NOT_FAST, ROUNDING
from pdlpy.dialects.summaries import define_each
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_pure = partial(define_each, OPS.define, effects=Effects.NONE)
_of_floats = partial(_pure, attributes=NOT_FAST)

_TYPE = "attr-dict : type(x)"
_UNARY = "x: floats -> result: %x", f"%x {FAST} {_TYPE}"
_BINARY = "x: floats, y: %x -> result: %x", f"%x , %y {FAST} {_TYPE}"
_of_floats("float", "absf ceil floor round roundeven sqrt trunc", *_UNARY)
_of_floats(
    "function",
    "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2"
    " rsqrt sin sinh tan tanh",
    *_UNARY,
)
_of_floats("float", "copysign", *_BINARY)
_of_floats("function", "atan2 powf", *_BINARY)
_of_floats(
    "float",
    "fma",
    "x: floats, y: %x, z: %x -> result: %x",
    f"%x , %y , %z {ROUNDING} {FAST} {_TYPE}",
)
_of_floats(
    "function",
    "fpowi",
    "x: floats, y: integers -> result: %x where same_shape(x, y)",
    f"%x , %y {FAST} {_TYPE} , type(y)",
)
_pure("integer", "absi ctlz cttz ctpop", "x: integers -> result: %x", f"%x {_TYPE}")
_pure("function", "ipowi", "x: integers, y: %x -> result: %x", f"%x , %y {_TYPE}")
define_each(OPS.amend, "float", "isfinite isinf isnan isnormal", options=FAST)
define_each(OPS.amend, "float", "clampf")
define_each(OPS.amend, "function", "sincos")
