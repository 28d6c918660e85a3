"""The tensor operator set, as MLIR 22 and IREE 3.14 print it."""

from functools import partial
from typing import Any

from pdlpy.dialects import blocks
from pdlpy.dialects.attribute_kinds import (
    AttributeDefinition,
    Prefixed,
    element_of_result,
    optional,
    required,
)
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import FUNCTIONAL
from pdlpy.dialects.summaries import Reference, RunRule, Runs, Use, ValueRule, define_each
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_INTEGER = "signless | unsigned"
_NUMBER = f"{_INTEGER} | float | storage(width(4 | 8 | 16 | 32)) | !tosa.mxint8"
_BLOCK_SCALED = "f8E4M3FN | f8E5M2 | f4E2M1FN | f6E2M3FN | f6E3M2FN | !tosa.mxint8"


_NOT_EMPTY = "(not ranked | sizes(not 0))"


def _tensors(name: str, words: str, element: str = _NUMBER, shape: str = "any") -> None:
    """A tensor with no rank can turn out to have any shape."""
    condition = f"tensor & of({element}) & (not ranked | {shape}) & {_NOT_EMPTY}"
    OPS.constraint(name, f"a tensor {words}, with no size of 0", condition)


_tensors("Tensor", "of numbers")
_tensors("Floats", "of floats", "float")
_tensors("Booleans", "of i1", "i1")
_tensors("Int32s", "of i32", "i32")
_tensors("Array", "of numbers, of rank 1 or more", shape="rank(>=1)")
for _rank in 1, 3, 4, 5:
    _tensors(f"Rank{_rank}", f"of numbers, of rank {_rank}", shape=f"rank({_rank})")
_tensors("Indices", "of i32 or i64, of rank 2", "i32 | i64", "rank(2)")
_tensors("Multipliers", "of i16 or i32, of rank 1", "i16 | i32", "rank(1)")
_tensors("Shifts", "of i8, of rank 1", "i8", "rank(1)")
_tensors("One", "of one number, of rank 1", shape="rank(1) & sizes(1)")
_tensors("Int8s", "of i8", "i8")
_tensors("OneInt32", "of one i32, of rank 1", "i32", "rank(1) & sizes(1)")
_tensors("ZeroPoint", "of integers or floats", f"{_INTEGER} | float")
_tensors("Blocks", "of 8 bits or fewer that have scales", _BLOCK_SCALED, "rank(>=1)")
_tensors("Scales", "of f8E8M0FNU", "f8E8M0FNU", "rank(>=1)")
OPS.constraint("Shape", "a !tosa.shape", "!tosa.shape<...>")
for _name, _element in ("IntegerLike", _INTEGER), ("Int8Like", "i8"):
    OPS.constraint(
        _name,
        f"{_element}, or a vector or tensor of them",
        f"{_element} | of({_element}) & (vector & rank(>=1) | tensor & {_NOT_EMPTY})",
    )


def _op(
    names: str,
    types: str,
    where: str = "",
    shape: str = "",
    attributes: dict[str, AttributeDefinition] | None = None,
    **facts: Any,
) -> None:
    """MLIR 22 has the attributes in the dictionary. Later versions write `axis(0)` before it.

    `shape` names the rule for the shape of the result, in `shapes`.
    """
    is_enum = {
        key: isinstance(attribute.kind, Prefixed) for key, attribute in (attributes or {}).items()
    }
    options = " ".join(
        f"[[ {key} ${key} ]]" if is_enum[key] else f"[[ {key} ( ${key} ) ]]" for key in is_enum
    )
    formats = [FUNCTIONAL, f"%operands* {options} attr-dict : functional-type"]
    if "Shape" in types.partition("->")[0]:
        where = f"tosa.shapes_are_known() {where}"
    where += f" shaped(result, {shape})" if shape else ""
    facts.setdefault("effects", Effects.NONE)
    facts.setdefault("reads_constants", "tosa.shapes_are" in where or "zero_point" in where)
    OPS.define(
        names,
        f"{types} where {where}",
        *formats[: 2 if options else 1],
        attributes=attributes,
        dictionary_takes_flags=not any(is_enum.values()),
        **facts,
    )


def _elementwise(names: str, count: int, takes: str = "Tensor", **facts: Any) -> None:
    facts = {"where": "same_dtype(operands, result)", "usual_result": "same"} | facts
    shape = "same, operands" if count == 1 else "tosa.broadcast, operands"
    types = f"operands[{count}]: {takes} -> result: {facts.pop('gives', takes)}"
    _op(names, types, shape=shape, **facts)


def _numbers(count: int, least: int | None = None) -> AttributeDefinition:
    bound = "" if least is None else f" & items(value(>={least}))"
    return required("array", f"count({count}){bound}")


_NAN_MODE = {"nan_mode": optional("#tosa.nan_mode=PROPAGATE|IGNORE", "#tosa.nan_mode<PROPAGATE>")}
_ROUNDING = {
    "rounding_mode": required("#tosa.rounding_mode=SINGLE_ROUND|INEXACT_ROUND|DOUBLE_ROUND")
}
_AXIS, _BOOL = {"axis": required("i32")}, required("i1")
_LOCAL_BOUND = {"local_bound": optional("i1")}
_ACCUMULATOR = {"acc_type": required(where="value(i16 | i32 | i48 | i64 | f16 | bf16 | f32)")}
_KEEPS = "same_dtype(input, result)"

# Elementwise
_each = partial(define_each, _elementwise, "tosa")
_each(
    "abs bitwise_not ceil clz erf exp floor identity log reciprocal rsqrt sigmoid=logistic tanh", 1
)
_each("cos sin", 1, "Floats")
_each("logical_not", 1, "Booleans")
_each("add", 2, runs=RunRule(Runs.SUM))
_each("sub pow bitwise_and bitwise_or bitwise_xor logical_left_shift logical_right_shift", 2)
_tensors("Int32sOr64s", "of i32 or i64", "i32 | i64")
_each("intdiv", 2, "Int32sOr64s")
_each("logical_and logical_or logical_xor", 2, "Booleans")
_each("maximum minimum", 2, attributes=_NAN_MODE)
_each("arithmetic_right_shift", 2, attributes={"round": _BOOL})
_compares = partial(
    _each, gives="Booleans", where="same_dtype(operands, operands)", usual_result="i1"
)
_compares("equal greater_equal", 2)
_compares("greater", 2, runs=RunRule(Runs.GREATER))
_each("cast", 1, where="", usual_result=None, attributes={"input_unsigned": optional("i1")})
_elementwise(
    "clamp",
    1,
    where="same_dtype(operands, result) tosa.bounds()",
    attributes={
        **dict.fromkeys(("min_val", "max_val"), element_of_result("integer_attr | float_attr")),
        **_NAN_MODE,
    },
)
_op(
    "select",
    "condition: Booleans, arms[2]: Tensor -> result: Tensor",
    "same_dtype(arms, result)",
    "tosa.broadcast, condition, arms",
    value=ValueRule("select"),
)
_op(
    "mul",
    "factors[2]: Tensor, shift: Int8s -> result: Tensor",
    "same_dtype(factors, factors) tosa.multiplies()",
    "tosa.broadcast, factors",
    reads_constants=True,
    value=ValueRule("tosa", "mul"),
)
_ZERO_POINTS = "input_zp: ZeroPoint, output_zp: ZeroPoint"
_SHIFTED = "tosa.zero_point(input_zp, input) tosa.zero_point(output_zp, result)"
_op(
    "negate",
    f"input: Tensor, {_ZERO_POINTS} -> result: Tensor",
    f"tosa.negates() {_SHIFTED}",
    "same, input",
    value=ValueRule("tosa", "negate"),
)
_op(
    "table",
    "input: Tensor, table: Rank1 -> result: Tensor",
    "tosa.no_new_sizes()",
    shape="same, input",
)
_op(
    "apply_scale",
    "value: IntegerLike, multiplier: IntegerLike, shift: Int8Like -> result: IntegerLike",
    "same_shape(value, result) compatible_shape(multiplier, result) compatible_shape(shift, result)"
    " same_container(multiplier, result) same_container(shift, result)",
    attributes=_ROUNDING,
)
_op(
    "rescale",
    f"input: Tensor, multiplier: Multipliers, shift: Shifts, {_ZERO_POINTS} -> result: Tensor",
    "tosa.rescales() shaped_exactly(multiplier, tosa.channels)"
    " shaped_exactly(shift, tosa.channels)",
    "same, input",
    {
        "scale32": _BOOL,
        **_ROUNDING,
        **dict.fromkeys(("per_channel", "input_unsigned", "output_unsigned"), _BOOL),
    },
    reads_constants=True,
)

# Reducing and moving data
_ARRAYS = "input: Array -> result: Array"
_tensors("Positions", "of integers", _INTEGER)
_op(
    "argmax argmin",
    "input: Array -> result: Positions",
    shape="tosa.arg_extreme",
    attributes={**_AXIS, **_NAN_MODE},
)
_op("reduce_max reduce_min", _ARRAYS, _KEEPS, "tosa.reduce", {**_AXIS, **_NAN_MODE})
_op("reduce_all reduce_any reduce_product reduce_sum", _ARRAYS, _KEEPS, "tosa.reduce", _AXIS)
_op("reverse", _ARRAYS, f"{_KEEPS} dimensions(axis, input)", "same, input", _AXIS)
_op("transpose", _ARRAYS, _KEEPS, "transposed, input, perms", {"perms": required("array32")})
_op("concat", "input*: Array -> result: Array", _KEEPS, "joined, input, axis", _AXIS)
_op(
    "reshape",
    "input: Tensor, shape: Shape -> result: Tensor",
    f"{_KEEPS} same_count(input, result)",
    "tosa.reshape",
)
_op("tile", "input: Array, multiples: Shape -> result: Array", _KEEPS, "tosa.tile")
_op("slice", "input: Array, start: Shape, size: Shape -> result: Array", _KEEPS, "tosa.slice_")
_op(
    "pad",
    "input: Array, padding: Shape, value: One -> result: Array",
    f"{_KEEPS} tosa.stored_alike(value, result)",
    "tosa.pad",
)
_GATHERED = "input: Rank3, indices: Indices"
_op("gather", f"{_GATHERED} -> result: Rank3", _KEEPS, "tosa.gather")
_op(
    "row_gather",
    f"{_GATHERED}, row_count: OneInt32 -> result: Rank3",
    _KEEPS,
    "tosa.row_gather",
    reads_constants=True,
)
_op(
    "scatter",
    f"{_GATHERED}, updates: Rank3 -> result: Rank3",
    f"{_KEEPS} same_dtype(updates, result)",
    "tosa.scatter",
)
_op(
    "resize",
    "input: Rank4, scale: Shape, offset: Shape, border: Shape -> result: Rank4",
    shape="tosa.resize",
    attributes={"mode": required("#tosa.resize_mode=NEAREST_NEIGHBOR|BILINEAR")},
)

# Products and windows
_tensors("Matrices", "of numbers, of rank 2 or more", shape="rank(>=2)")
for _name in "matmul", "matmul_t":
    _op(
        _name,
        "a: Matrices, b: Matrices, a_zp: ZeroPoint, b_zp: ZeroPoint -> result: Matrices",
        "tosa.factors() tosa.zero_point(a_zp, a) tosa.zero_point(b_zp, b)",
        f"tosa.{_name}",
    )
_POOL = {"kernel": _numbers(2, 1), "stride": _numbers(2, 1), "pad": _numbers(4, 0)}
_POOL_OPERANDS = ", kernel: Shape, stride: Shape, pad: Shape"
for _suffix, _operands, _window in ("", "", _POOL), ("_adaptive", _POOL_OPERANDS, {}):
    _op(
        f"avg_pool2d{_suffix}",
        f"input: Rank4, {_ZERO_POINTS}{_operands} -> result: Rank4",
        f"tosa.averages() {_SHIFTED}",
        "tosa.pool",
        {**_window, **_ACCUMULATOR},
    )
    _op(
        f"max_pool2d{_suffix}",
        f"input: Rank4{_operands} -> result: Rank4",
        _KEEPS,
        "tosa.pool",
        {**_window, **_NAN_MODE},
    )
for _name, _count in ("conv2d", 2), ("conv3d", 3), ("depthwise_conv2d", 2), ("transpose_conv2d", 2):
    _steps = _numbers(_count, 1)
    _window = {"pad": _numbers(2 * _count, 0), "stride": _steps, "dilation": _steps}
    if _name == "transpose_conv2d":
        _window = {"out_pad": _numbers(4), "stride": _steps}
    _image = f"Rank{_count + 2}"
    _op(
        _name,
        f"input: {_image}, weight: {_image}, bias: Rank1, input_zp: ZeroPoint, weight_zp: ZeroPoint"
        f" -> result: {_image}",
        "tosa.convolves() tosa.zero_point(input_zp, input) tosa.zero_point(weight_zp, weight)"
        f" tosa.bias_fits() {'tosa.window_is_known()' if 'out_pad' in _window else ''}",
        f"tosa.{'convolution' if _name.startswith('conv') else _name}",
        {**_window, **_ACCUMULATOR, **_LOCAL_BOUND},
    )
_tensors("Images", "of floats, of rank 3", "float", "rank(3)")
_SPECTRUM = "-> result[2]: Images", "same_dtype(input, result) compatible_shape(result, result)"
_op(
    "fft2d",
    f"input[2]: Images {_SPECTRUM[0]}",
    _SPECTRUM[1],
    "tosa.fft",
    {"inverse": _BOOL, **_LOCAL_BOUND},
)
_op("rfft2d", f"input: Images {_SPECTRUM[0]}", _SPECTRUM[1], "tosa.real_fft", _LOCAL_BOUND)

# Constants and shapes
_VALUES = RunRule(Runs.NUMBER, "values")
_op(
    "const",
    "operands[0] -> result: Tensor",
    "tosa.holds_values()",
    attributes={"values": required(where="elements_attr")},
    runs=_VALUES,
    value=ValueRule("constant", "values"),
)
_op(
    "const_shape",
    "operands[0] -> result: Shape",
    "tosa.shape_length(values)",
    attributes={"values": required("dense<index>", "typed(rank(1))")},
    runs=_VALUES,
)
_op("dim", "input: Array -> result: !tosa.shape<1>", "dimensions(axis, input)", attributes=_AXIS)
_ALL_ALIKE = "same_dtype(operands, result)"
_op("exp2_shape log2_ceil_shape log2_floor_shape", "operands: Shape -> result: Shape", _ALL_ALIKE)
_op(
    "add_shape sub_shape mul_shape div_ceil_shape div_floor_shape mod_shape max_shape min_shape",
    "operands[2]: Shape -> result: Shape",
    _ALL_ALIKE,
)
_op("slice_shape", "input: Shape, range[2]: OneInt32 -> result: Shape", "tosa.shape_length(slice)")
_op("concat_shape", "input*: Shape -> result: Shape", "tosa.shape_length(sum)")
_op(
    "assert_equal_shape",
    "operands[2]: Shape ->",
    "same_dtype(operands, operands)",
    attributes={"allow_broadcast": _BOOL},
    effects=Effects.UNKNOWN,
)
_op(
    "custom",
    "operands*: Tensor -> result*: Tensor",
    attributes=dict.fromkeys(
        ("operator_name", "domain_name", "implementation_attrs"), required("quoted")
    ),
    effects=Effects.UNKNOWN,
)

# Blocks of small numbers, each with a scale
_BLOCK = {"block_size": required("#tosa.block_size=BLOCK_SIZE_1|BLOCK_SIZE_32")}
_scaled = partial(_op, attributes=_BLOCK)
_scaled(
    "cast_from_block_scaled",
    "input: Blocks, scale: Scales -> result: Array",
    "tosa.scaled(scale, input)",
    "same, input",
)
_scaled(
    "cast_to_block_scaled",
    "input: Array -> data: Blocks, scale: Scales",
    "tosa.scaled(scale, data) shaped(data, same, input)",
)
_scaled(
    "matmul_t_block_scaled",
    "a: Blocks, a_scale: Scales, b: Blocks, b_scale: Scales -> result: Rank3",
    "same_dtype(a, b) tosa.scaled(a_scale, a) tosa.scaled(b_scale, b)",
    "tosa.matmul_t_block_scaled",
)
_scaled(
    "conv2d_block_scaled",
    "input: Blocks, input_scale: Scales, weight: Blocks, weight_scale: Scales, bias: Rank1,"
    " pad: Shape, stride: Shape, dilation: Shape -> result: Rank4",
    "same_dtype(input, weight) same_dtype(bias, result) tosa.scaled(input_scale, input)"
    " tosa.scaled(weight_scale, weight) tosa.bias_fits()",
    "tosa.convolution",
)
_scaled(
    "reshape_block_scaled",
    "input*: Tensor, shape: Shape -> result*: Tensor",
    "tosa.with_scales(input) tosa.with_scales(result) tosa.each_dtype() tosa.keeps_count()",
    "tosa.reshape_block_scaled",
)
_scaled(
    "row_gather_block_scaled",
    "input*: Rank3, indices: Indices, row_count: OneInt32 -> result*: Rank3",
    "tosa.with_scales(input) tosa.each_dtype()",
    "tosa.row_gather",
    reads_constants=True,
)

# Variables and control flow
OPS.amend(
    "variable",
    "[[ $sym_visibility:string ]] $sym_name attr-dict"
    " tosa-variable(var_shape, type, initial_value)",
    attributes={"var_shape": required("dense<index>")},
)
OPS.amend("variable_read", refers=Reference("name", "tosa.variable", Use.RESULT))
OPS.amend("variable_write", refers=Reference("name", "tosa.variable", Use.OPERAND))
OPS.amend(
    "cond_if",
    "%condition [[ bindings(given, input_list) ]] [[ : type(condition) ]]"
    " {{ functional-type(input_list -> result) || -> types(result) || }}"
    " region [[ else region ]] attr-dict",
    where="tosa.one_element(condition)",
    runs_once=True,
    blocks=blocks.branches_with_inputs,
    runs=RunRule(Runs.IF),
)
OPS.amend(
    "while_loop",
    "[[ bindings(carried, input_list) ]] : functional-type region do region attr-dict(attributes)"
    " implied(carried, %input_list, each)",
    where="stablehlo.each_alike(input_list, output_list)",
    blocks=blocks.loop_on_tensors,
    runs=RunRule(Runs.WHILE),
)
