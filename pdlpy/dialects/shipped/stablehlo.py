"""StableHLO, as JAX and IREE print it."""

from functools import partial
from typing import Any

from pdlpy.dialects import blocks
from pdlpy.dialects.attribute_kinds import AttributeDefinition, optional, required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import YIELD, YIELDED
from pdlpy.dialects.runs import RunRule, Runs
from pdlpy.dialects.traits import Effects
from pdlpy.dialects.values import ValueRule, define_each

OPS = Dialect(complete=True)

_TYPES = "attr-dict : functional-type"
_EITHER = "attr-dict : {{ functional-type || type(operands, result) }}"
_SAME_SHAPE = "compatible_shape(operands, result)"
_SAME_DTYPE = "same_dtype(operands, result)"
_SAME = f"{_SAME_SHAPE} {_SAME_DTYPE}"
_DIM = "$dimension:i64"
_DIRECTION = "#stablehlo<comparison_direction>=EQ|NE|GE|GT|LE|LT"
_COMPARED_AS = "#stablehlo<comparison_type>=NOTYPE|FLOAT|TOTALORDER|SIGNED|UNSIGNED"
_PRECISION = "[[ , precision = stablehlo-precision(precision_config) ]]"


def _attributes(needed: str = "", others: str = "") -> dict[str, AttributeDefinition]:
    """Each is `key` or `key:kind`."""
    spelt = [(one, required) for one in needed.split()] + [(x, optional) for x in others.split()]
    return {one.partition(":")[0]: make(one.partition(":")[2]) for one, make in spelt}


def _op(names: str, operands: int | None, syntax: str, where: str = "", **facts: Any) -> None:
    """An op on tensors with one result. `syntax` is what follows its operands."""
    count = "*" if operands is None else f"[{operands}]"
    signature = f"operands{count}: tensor -> result: tensor where {where}"
    if where == _SAME:
        facts["usual_result"] = "same"
    OPS.define(names, signature, f"%operands* {syntax}", effects=Effects.NONE, **facts)


def _generic(names: str, signature: str, needed: str = "", others: str = "", **facts: Any) -> None:
    """An op that has no custom form."""
    facts.setdefault("effects", Effects.NONE)
    if facts.get("regions"):
        facts["ends_with"] = "stablehlo.return"
    OPS.define(names, signature, attributes=_attributes(needed, others), **facts)


# Elementwise
_each = partial(define_each, _op, "stablehlo")
_ACCURACY = _attributes(others="result_accuracy")
_each(
    "ceil count_leading_zeros floor negate not popcnt round_nearest_afz=round"
    " round_nearest_even=roundeven sign",
    1,
    _EITHER,
    _SAME,
)
_each(
    "cbrt cosine=cos exponential=exp exponential_minus_one=expm1 log log_plus_one=log1p logistic"
    " rsqrt sine=sin sqrt tan tanh",
    1,
    _EITHER,
    _SAME,
    attributes=_ACCURACY,
)
_op("exp2 log2", 1, _EITHER, _SAME, attributes=_ACCURACY)
_each("abs convert is_finite=isfinite", 1, _EITHER, _SAME_SHAPE)
_op("imag real uniform_dequantize uniform_quantize", 1, _EITHER, _SAME_SHAPE)
_each("add", 2, _EITHER, _SAME, commutative=True, runs=RunRule(Runs.SUM))
_each("and maximum minimum multiply or xor", 2, _EITHER, _SAME, commutative=True)
_each(
    "atan2 divide power remainder shift_left shift_right_arithmetic shift_right_logical subtract",
    2,
    _EITHER,
    _SAME,
)
_op("fma", 3, _EITHER, _SAME)
_each("clamp", 3, _EITHER, _SAME_DTYPE)
_each("bitcast_convert", 1, _TYPES)
_op("reduce_precision", 1, f", format = stablehlo-format(exponent_bits, mantissa_bits) {_EITHER}")
_op(
    "complex",
    2,
    "attr-dict : {{ functional-type || type(result) implied(operands, %result, part) }}",
    _SAME_SHAPE,
)
OPS.define(
    "compare",
    "lhs: tensor, rhs: tensor -> result: tensor & of(i1)"
    " where same_dtype(lhs, rhs) compatible_shape(lhs, rhs) compatible_shape(lhs, result)",
    f"$comparison_direction:{_DIRECTION} , %lhs , %rhs"
    f" [[ , $compare_type:{_COMPARED_AS} ]] {_TYPES}",
    usual_result="i1",
    runs=RunRule(Runs.COMPARISON, "comparison_direction"),
    value=ValueRule("stablehlo", "compare"),
    effects=Effects.NONE,
)
OPS.define(
    "select",
    "condition: tensor & of(i1), arms[2]: tensor -> result: tensor"
    " where compatible_shape(arms, result) same_dtype(arms, result)",
    "%condition , %arms* attr-dict : {{ functional-type || type(condition) , type(arms, result) }}",
    value=ValueRule("select"),
    effects=Effects.NONE,
)

# Making and moving data
OPS.define(
    "constant",
    "-> result: $value",
    "attr-dict $value:constant",
    "( ) prop-dict attr-dict : functional-type",
    attributes={"value": required("constant")},
    runs=RunRule(Runs.NUMBER, "value"),
    value=ValueRule("constant", "value"),
    effects=Effects.NONE,
)
_op("iota", 0, "dim = $iota_dimension:i64 attr-dict : type(result)")
_op("dynamic_iota", 1, f", dim = $iota_dimension:i64 {_TYPES}")
_op("reshape", 1, _TYPES, f"{_SAME_DTYPE} same_count(operands, result)")
_op("broadcast", 1, f", sizes = $broadcast_sizes:array {_TYPES}", _SAME_DTYPE)
_op(
    "broadcast_in_dim",
    1,
    f", dims = $broadcast_dimensions:array {_TYPES}",
    f"{_SAME_DTYPE} placed(operands, result)",
)
_op(
    "dynamic_broadcast_in_dim",
    2,
    f", dims = $broadcast_dimensions:array {_TYPES}",
    attributes=_attributes(
        others="known_expanding_dimensions:array known_nonexpanding_dimensions:array"
    ),
)
_op(
    "transpose",
    1,
    f", dims = $permutation:array {_TYPES}",
    f"{_SAME_DTYPE} permuted(operands, result)",
)
_op("reverse", 1, f", dims = $dimensions:array {_EITHER}", _SAME)
_op("concatenate", None, f", dim = {_DIM} {_TYPES}", _SAME_DTYPE)
_op("slice", 1, f"stablehlo-ranges(start_indices, limit_indices, strides) {_TYPES}", _SAME_DTYPE)
_op("dynamic_slice", None, f", sizes = $slice_sizes:array {_TYPES}")
_op(
    "pad",
    2,
    ", low = $edge_padding_low:array , high = $edge_padding_high:array"
    f" , interior = $interior_padding:array {_TYPES}",
    _SAME_DTYPE,
)
_op("get_dimension_size", 1, f", dim = {_DIM} {_TYPES}")
_op("set_dimension_size", 2, f", dim = {_DIM} {_TYPES}")
_op("dynamic_reshape", 2, _TYPES)
_op("real_dynamic_slice", 4, _TYPES)
_op("dynamic_pad", 5, _TYPES)
_op("dynamic_update_slice", None, _TYPES)
_ONE = "-> result: tensor"
_generic(
    "gather", f"operands[2] {_ONE}", "dimension_numbers slice_sizes:array", "indices_are_sorted"
)
_generic("dynamic_gather", f"operands[3] {_ONE}", "dimension_numbers", "indices_are_sorted")
_generic("torch_index_select", f"operands[2] {_ONE}", "dim:i64 batch_dims:i64")

# Linear algebra
_op("dot", 2, f"{_PRECISION} {_TYPES}")
_op(
    "dot_general",
    2,
    f", stablehlo-dot(dot_dimension_numbers) {_PRECISION}"
    f" [[ , algorithm = $algorithm:#stablehlo.dot_algorithm ]] {_TYPES}",
    "contracts(operands, result)",
)
_op("einsum", 2, f", config = $einsum_config:quoted {_TYPES}")
_op("unary_einsum", 1, f", config = $einsum_config:quoted {_TYPES}")
_op("cholesky", 1, f"[[ , lower = $lower ]] {_EITHER}", _SAME)
_op(
    "fft",
    1,
    ", `type` = $fft_type:#stablehlo<fft_type>=FFT|IFFT|RFFT|IRFFT"
    f" , length = $fft_length:array {_TYPES}",
)
_GROUPS = "feature_group_count:i64 batch_group_count:i64"
OPS.define(
    "convolution",
    f"operands[2]: tensor {_ONE}",
    "( %operands* ) dim_numbers = stablehlo-layouts(dimension_numbers)"
    f" , window = stablehlo-window() {_TYPES}",
    attributes=_attributes(_GROUPS, "precision_config"),
    effects=Effects.NONE,
)
_generic(
    "dynamic_conv",
    f"operands[3] {_ONE}",
    f"dimension_numbers {_GROUPS}",
    "window_strides lhs_dilation rhs_dilation window_reversal precision_config",
)
_generic("triangular_solve", f"operands[2] {_ONE}", "left_side lower unit_diagonal transpose_a")
_NORM = "epsilon:f32 feature_index:i64"
_generic("batch_norm_inference", f"operands[5] {_ONE}", _NORM)
_generic("batch_norm_training", "operands[3] -> result[3]", _NORM)
_generic("batch_norm_grad", "operands[5] -> result[3]", _NORM)

# With regions
_MANY = "operands* -> result*"
_WINDOW = "window_strides:array padding:elements64"
OPS.define(
    "reduce",
    "inputs*: tensor, initial*: tensor -> result*: tensor"
    " where compatible_shape(inputs, inputs) scalars(initial) reduces(inputs, result)",
    "stablehlo-reduced(inputs, initial) [[ applies stablehlo-applied() ]]"
    " across dimensions = $dimensions:array attr-dict : functional-type(inputs, initial -> result)"
    " [[ reducer stablehlo-reducer(so_far, next) region ]] block(so_far, next)",
    blocks=blocks.reducer,
    regions=1,
    ends_with="stablehlo.return",
    effects=Effects.NONE,
)
OPS.define(
    "while",
    "initial* -> result*",
    "bindings(carried, initial) [[ : types(initial) ]] attr-dict(attributes) cond region do region"
    " implied(result, %initial, each) implied(carried, %initial, each)",
    regions=2,
    blocks=blocks.loop_on_tensors,
    runs=RunRule(Runs.WHILE),
    ends_with="stablehlo.return",
    effects=Effects.NONE,
)
_generic(
    "if",
    "condition: tensor -> result*",
    regions=2,
    runs_once=True,
    blocks=blocks.branches,
    runs=RunRule(Runs.IF),
)
_generic("case", "index: tensor -> result*", regions=1, runs_once=True, blocks=blocks.branches)
_generic("map", f"operands* {_ONE}", "dimensions:array", regions=1)
_generic("sort", _MANY, "", "dimension:i64 is_stable", regions=1)
_generic(
    "scatter", _MANY, "scatter_dimension_numbers", "indices_are_sorted unique_indices", regions=1
)
_generic(
    "reduce_window",
    _MANY,
    "window_dimensions:array",
    f"{_WINDOW} base_dilations:array window_dilations:array",
    regions=1,
    blocks=blocks.reducer,
)
_generic("select_and_scatter", f"operands[3] {_ONE}", "", f"window_dimensions {_WINDOW}", regions=2)
OPS.define("return", YIELDED, YIELD, terminator=True, effects=Effects.NONE)

# Tuples and tokens
OPS.define(
    "tuple",
    "operands* -> result: tuple",
    "%operands* attr-dict : type(result) stablehlo-tuple(operands)",
    effects=Effects.NONE,
)
OPS.define(
    "get_tuple_element",
    "operand: tuple -> result",
    f"%operand [ $index:i32 ] {_TYPES}",
    effects=Effects.NONE,
)
OPS.define("after_all", "operands* -> result", f"%operands* {_EITHER}", effects=Effects.NONE)
OPS.define(
    "create_token partition_id replica_id",
    "-> result",
    "attr-dict : type(result)",
    effects=Effects.NONE,
)

# These can have effects, so they stay even when nothing uses them.
OPS.define(
    "optimization_barrier",
    "operands* -> result*: each(%operands)",
    "attr-dict %operands* : types(operands)",
    "attr-dict ( )",
)
OPS.define(
    "custom_call",
    _MANY,
    f"$call_target_name:symbol ( %operands* ) {_TYPES}",
    attributes=_attributes(
        others="api_version backend_config called_computations has_side_effect operand_layouts"
        " output_operand_aliases result_layouts result_tilings"
    ),
)
OPS.define(
    "composite",
    _MANY,
    "$name:quoted %operands* [[ ( regions() ) ]] attr-dict : functional-type",
    attributes=_attributes("decomposition", "composite_attributes version:i32"),
    runs=RunRule(Runs.CALL, "decomposition"),
)
OPS.define(
    "rng",
    f"operands[3]: tensor {_ONE}",
    f"%operands* , distribution = $rng_distribution:#stablehlo<rng_distribution> {_TYPES}",
)
OPS.define(
    "rng_bit_generator",
    "state: tensor -> result[2]: tensor",
    f"%state , algorithm = $rng_algorithm:#stablehlo<rng_algorithm> {_TYPES}",
    effects=Effects.NONE,
)
OPS.define("async_start", regions=1, isolated=True)
OPS.define("all_reduce reduce_scatter collective_reduce", regions=1)
OPS.define("async_done all_gather all_to_all collective_broadcast collective_permute")
OPS.define("infeed outfeed recv send")
