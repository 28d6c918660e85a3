"""The tensor operator set, as MLIR 22 and IREE 3.14 print it."""

from functools import partial

from pdlpy.dialects.attribute_kinds import optional, required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import FUNCTIONAL
from pdlpy.dialects.runs import RunRule, Runs
from pdlpy.dialects.traits import Effects
from pdlpy.dialects.values import ValueRule, define_each

OPS = Dialect()

_OPTIONAL = {
    "nan_mode": optional(default="#tosa.nan_mode<PROPAGATE>"),
    "local_bound": optional(),
    "input_unsigned": optional(),
}


def _op(
    names: str,
    operands: int | None,
    where: str = "",
    results: int | None = 1,
    types: str = "tensor_or_shape",
    runs: RunRule | None = None,
    value: ValueRule | None = None,
    **spellings: str,
) -> None:
    """MLIR 22 has the attributes in the dictionary. Later versions write `axis(0)` before it."""
    taken, given = ("*" if count is None else f"[{count}]" for count in (operands, results))
    signature = f"operands{taken}: {types} -> result{given}: {types} where {where}"
    options = " ".join(
        f"[[ {key} ${key}:{kind} ]]" if kind.startswith("#") else f"[[ {key} ( ${key}:{kind} ) ]]"
        for key, kind in spellings.items()
    )
    formats = [FUNCTIONAL, f"%operands* {options} attr-dict : functional-type"]
    attributes = {key: _OPTIONAL.get(key) or required(kind) for key, kind in spellings.items()}
    has_enum = any(kind.startswith("#") for kind in spellings.values())
    OPS.define(
        names,
        signature,
        *formats[: 2 if options else 1],
        attributes=attributes,
        effects=Effects.NONE,
        usual_result={_SAME: "same", _COMPARED: "i1"}.get(where),
        dictionary_takes_flags=not has_enum,
        runs=runs,
        value=value,
    )


_BROADCAST = "broadcasts(operands, result)"
_SAME = f"{_BROADCAST} same_dtype(operands, result)"
_COMPARED = f"{_BROADCAST} same_dtype(operands, operands)"
_NAN_MODE, _ROUNDING = "#tosa.nan_mode", "#tosa.rounding_mode"
_AXIS, _ARRAY, _ANY = "i32", "array", ""

_each = partial(define_each, _op, "tosa")
_each(
    "abs bitwise_not ceil clz cos erf exp floor identity log logical_not reciprocal rsqrt"
    " sigmoid=logistic sin tanh",
    1,
    _SAME,
)
_each("add", 2, _SAME, runs=RunRule(Runs.SUM))
_each(
    "sub pow intdiv bitwise_and bitwise_or bitwise_xor logical_and logical_or logical_xor"
    " logical_left_shift logical_right_shift",
    2,
    _SAME,
)
_each("maximum minimum", 2, _SAME, nan_mode=_NAN_MODE)
_each("arithmetic_right_shift", 2, _SAME, round=_ANY)
_each("equal greater_equal", 2, _COMPARED)
_each("greater", 2, _COMPARED, runs=RunRule(Runs.GREATER))
_op("select", 3, _BROADCAST, value=ValueRule("select"))
_each("cast", 1, "compatible_shape(operands, result)", input_unsigned=_ANY)
_op("clamp", 1, _SAME, min_val=_ANY, max_val=_ANY, nan_mode=_NAN_MODE)
_op("apply_scale", 3, types="any", rounding_mode=_ROUNDING)
_op(
    "rescale",
    5,
    scale32=_ANY,
    rounding_mode=_ROUNDING,
    per_channel=_ANY,
    input_unsigned=_ANY,
    output_unsigned=_ANY,
)

_op("argmax argmin reduce_max reduce_min", 1, axis=_AXIS, nan_mode=_NAN_MODE)
_op("reduce_all reduce_any reduce_product reduce_sum reverse dim", 1, axis=_AXIS)
_op("transpose", 1, "permuted(operands, result, perms)", perms="array32")
_op("gather reshape table tile", 2)
_each("mul negate", 3)
_op("pad scatter slice", 3)
_op("resize", 4, mode="#tosa.resize_mode")
_op("concat", None, axis=_AXIS)

_op("matmul", 4)
_op("avg_pool2d", 3, kernel=_ARRAY, stride=_ARRAY, pad=_ARRAY, acc_type=_ANY)
_op("max_pool2d", 1, kernel=_ARRAY, stride=_ARRAY, pad=_ARRAY, nan_mode=_NAN_MODE)
_op(
    "conv2d conv3d depthwise_conv2d",
    5,
    pad=_ARRAY,
    stride=_ARRAY,
    dilation=_ARRAY,
    acc_type=_ANY,
    local_bound=_ANY,
)
_op("transpose_conv2d", 5, out_pad=_ARRAY, stride=_ARRAY, acc_type=_ANY, local_bound=_ANY)
_op("fft2d", 2, results=2, inverse=_ANY, local_bound=_ANY)
_op("rfft2d", 1, results=2, local_bound=_ANY)
_NUMBER = RunRule(Runs.NUMBER, "values")
_op("const", 0, runs=_NUMBER, value=ValueRule("constant", "values"), values=_ANY)
_op("const_shape", 0, runs=_NUMBER, values=_ANY)
_CUSTOM = " ".join(
    f"{key} ( ${key} )" for key in ("operator_name", "domain_name", "implementation_attrs")
)
OPS.define(
    "custom",
    "operands* -> result*",
    FUNCTIONAL,
    f"%operands* {_CUSTOM} attr-dict : functional-type",
)

_op("exp2_shape log2_ceil_shape log2_floor_shape", 1)
_op("add_shape sub_shape mul_shape div_ceil_shape div_floor_shape mod_shape max_shape min_shape", 2)
_op("slice_shape", 3)
_op("concat_shape", None)

_BLOCK = "#tosa.block_size"
_op("cast_from_block_scaled", 2, block_size=_BLOCK)
_op("cast_to_block_scaled", 1, results=2, block_size=_BLOCK)
_op("matmul_t_block_scaled", 4, block_size=_BLOCK)
_op("conv2d_block_scaled", 8, block_size=_BLOCK)
_op("reshape_block_scaled row_gather_block_scaled", None, results=None, block_size=_BLOCK)
_op("matmul_t", 4)
_op("row_gather", 3)
_op("avg_pool2d_adaptive", 6, acc_type=_ANY)
_op("max_pool2d_adaptive", 4, nan_mode=_NAN_MODE)
OPS.define(
    "assert_equal_shape",
    "operands[2] ->",
    "%operands* [[ allow_broadcast ( $allow_broadcast ) ]] attr-dict : functional-type",
)

OPS.amend(
    "variable",
    "[[ $sym_visibility:string ]] $sym_name attr-dict"
    " tosa-variable(var_shape, type, initial_value)",
)
OPS.amend(
    "cond_if",
    "%condition [[ bindings(given, input_list) ]] [[ : type(condition) ]]"
    " {{ functional-type(input_list -> result) || -> types(result) || }}"
    " region [[ else region ]] attr-dict",
    runs_once=True,
    runs=RunRule(Runs.IF),
)
OPS.amend(
    "while_loop",
    "[[ bindings(carried, input_list) ]] : functional-type region do region attr-dict(attributes)"
    " implied(carried, %input_list, each)",
    runs=RunRule(Runs.WHILE),
)
