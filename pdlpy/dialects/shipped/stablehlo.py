"""StableHLO, as far as its ops are written as plain operands and types."""

from typing import Any

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import FUNCTIONAL, YIELD, YIELDED

OPS = Dialect()

_ONE_TYPE = "%operands* attr-dict : type(operands, result)"
_SAME_SHAPE = "compatible_shape(operands, result)"
_SAME = f"{_SAME_SHAPE} same_dtype(operands, result)"


def _op(names: str, operands: int, where: str = "", *short_forms: str, **facts: Any) -> None:
    OPS.define(
        names,
        f"operands[{operands}]: tensor -> result: tensor where {where}",
        FUNCTIONAL,
        *short_forms,
        **facts,
    )


_op(
    "cbrt ceil cosine count_leading_zeros exponential exponential_minus_one floor log log_plus_one"
    " logistic negate not popcnt round_nearest_afz round_nearest_even rsqrt sign sine sqrt"
    " tan tanh",
    1,
    _SAME,
    _ONE_TYPE,
)
_op(
    "abs convert imag is_finite real uniform_dequantize uniform_quantize", 1, _SAME_SHAPE, _ONE_TYPE
)
_op("add and maximum minimum multiply or xor", 2, _SAME, _ONE_TYPE, commutative=True)
_op(
    "atan2 divide power remainder shift_left shift_right_arithmetic shift_right_logical subtract",
    2,
    _SAME,
    _ONE_TYPE,
)
_op(
    "complex",
    2,
    _SAME_SHAPE,
    "%operands* attr-dict : type(result) implied(operands, %result, part)",
)
_op("clamp", 3, "same_dtype(operands, result)", _ONE_TYPE)
_op("cholesky", 1, _SAME, _ONE_TYPE)

_op("bitcast_convert", 1)
_op("reshape", 1, "same_dtype(operands, result)")
_op("dot dynamic_reshape", 2)
_op("select", 3, "", "%condition , %arms* attr-dict : type(condition) , type(arms, result)")
_op("real_dynamic_slice", 4)
_op("dynamic_pad", 5)
OPS.define("dynamic_update_slice", "operands*: tensor -> result: tensor", FUNCTIONAL)
OPS.define(
    "optimization_barrier",
    "operands* -> result*: each(%operands)",
    "attr-dict %operands* : types(operands)",
    "attr-dict ( )",
)
OPS.define("after_all", "operands* -> result", FUNCTIONAL, _ONE_TYPE)
OPS.define("create_token partition_id replica_id", "-> result", "attr-dict : type(result)")
OPS.define("return", YIELDED, YIELD, terminator=True)
OPS.define("case", regions=1, ends_with="stablehlo.return", runs_once=True)
