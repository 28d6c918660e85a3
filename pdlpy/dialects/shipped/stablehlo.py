"""StableHLO, as JAX and IREE print it."""

from functools import partial
from typing import Any

from attrs import evolve

from pdlpy.dialects import blocks, hlo
from pdlpy.dialects.attribute_kinds import AttributeDefinition, PrefixedArray, optional, required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.hlo import COMPARED_AS, DIRECTIONS, PRECISIONS, name_constraints
from pdlpy.dialects.notation import YIELD
from pdlpy.dialects.summaries import (
    Multiplies,
    ProductRule,
    Reference,
    RunRule,
    Runs,
    Use,
    ValueRule,
    define_each,
)
from pdlpy.dialects.traits import Effects

OPS = Dialect(complete=True)
name_constraints(OPS)

_TYPES = "attr-dict : functional-type"
_EITHER = "attr-dict : {{ functional-type || type(operands, result) }}"
_DIM = "$dimension:i64"
_PRECISION = "[[ , precision = stablehlo-precision(precision_config) ]]"
_PRECISIONS = {"precision_config": optional(f"[#stablehlo<precision>={PRECISIONS}]")}
_BOOL, _ARRAY = optional("i1"), optional("array")
_POSITIVE = optional("array", where="items(value(>=1))")
_PADDING = optional("dense<i64>")


def _define(names: str, types: str, *formats: str, where: str = "", **facts: Any) -> None:
    """`shape` names the rule for the shape of the result, in `shapes`."""
    if shape := facts.pop("shape", ""):
        where += f" shaped(result, {shape})"
    if "AnyTensor" in types or "Value" in types:
        where += " stablehlo.scales_fit()"
    if facts.get("regions"):
        facts["ends_with"] = "stablehlo.return"
    facts.setdefault("effects", Effects.NONE)
    OPS.define(names, f"{types} where {where}", *formats, **facts)


def _op(names: str, types: str, syntax: str, where: str = "", **facts: Any) -> None:
    """`syntax` is what follows its operands."""
    _define(names, types, f"%operands* {syntax}", where=where, **facts)


def _elementwise(names: str, count: int, takes: str, gives: str = "", **facts: Any) -> None:
    """Unless `gives` says otherwise, the result has the operands' type."""
    if not gives:
        facts = {"where": "stablehlo.alike(operands, result)", "usual_result": "same"} | facts
    types = f"operands[{count}]: {takes} -> result: {gives or takes}"
    syntax = facts.pop("syntax", _EITHER)
    _op(names, types, syntax, shape="same, operands", **facts)


def _powers(*exponents: float) -> ProductRule:
    return ProductRule(Multiplies.POWERS, exponents=exponents)


# Elementwise
_each = partial(define_each, _elementwise, "stablehlo")
_ACCURATE: dict[str, Any] = {
    "attributes": {"result_accuracy": evolve(hlo.ACCURACY, required=False)},
    "where": "stablehlo.alike(operands, result) stablehlo.accuracy()",
}
_each("ceil floor round_nearest_afz=round round_nearest_even=roundeven", 1, "QuantizableFloats")
_each("count_leading_zeros popcnt", 1, "Integers")
_each("not", 1, "Bits")
_each("negate", 1, "Numbers", product=ProductRule(Multiplies.NEGATION))
_each("sign", 1, "SignedNumbers")
_each(
    "cbrt cosine=cos exponential=exp exponential_minus_one=expm1 log log_plus_one=log1p logistic"
    " sine=sin tan tanh",
    1,
    "Fractions",
    **_ACCURATE,
)
_each("sqrt", 1, "Fractions", product=_powers(0.5), **_ACCURATE)
_each("rsqrt", 1, "Fractions", product=_powers(-0.5), **_ACCURATE)
_elementwise("exp2 log2", 1, "Fractions", **_ACCURATE)
_REAL_PART = "stablehlo.real_part(operands, result)"
_each("abs", 1, "SignedNumbers", "SignedNumbers", where=_REAL_PART)
_elementwise("imag real", 1, "FloatsOrComplex", "Floats", where=_REAL_PART)
_each("convert", 1, "Unquantized", "Unquantized", product=ProductRule(Multiplies.CONVERSION))
_each("is_finite=isfinite", 1, "QuantizableFloats", "Booleans")
_EXPRESSED = "stablehlo.same_expressed(operands, result) stablehlo.scales_fit()"
_elementwise("uniform_quantize", 1, "FloatsOrQuantized", "Quantized", where=_EXPRESSED)
_elementwise("uniform_dequantize", 1, "Quantized", "Floats", where=_EXPRESSED)
_each("add", 2, "AnyTensor", where="stablehlo.adds()", commutative=True, runs=RunRule(Runs.SUM))
_each("maximum minimum", 2, "Tensor", commutative=True)
_each("multiply", 2, "Tensor", commutative=True, product=_powers(1.0, 1.0))
_each("and or xor", 2, "Bits", commutative=True)
_each("divide", 2, "Numbers", product=_powers(1.0, -1.0))
_each("power", 2, "Numbers", product=ProductRule(Multiplies.POWER))
_each("remainder", 2, "Numbers")
_each("subtract", 2, "Numbers", product=ProductRule(Multiplies.DIFFERENCE))
_each("atan2", 2, "Fractions")
_each("shift_left shift_right_arithmetic shift_right_logical", 2, "Integers")
_elementwise("fma", 3, "Floats")
_elementwise(
    "reduce_precision",
    1,
    "QuantizableFloats",
    syntax=f", format = stablehlo-format(exponent_bits, mantissa_bits) {_EITHER}",
    attributes={
        "exponent_bits": required("i32", "value(>=1)"),
        "mantissa_bits": required("i32", "value(>=0)"),
    },
)
_elementwise(
    "complex",
    2,
    "ComplexParts",
    "Complex",
    where="stablehlo.real_part(result, operands)",
    syntax="attr-dict : {{ functional-type || type(result) implied(operands, %result, part) }}",
)
_op(
    "clamp",
    "operands[3]: Tensor -> result: Tensor",
    _EITHER,
    "stablehlo.alike(operands, result)",
    shape="stablehlo.clamp",
    value=ValueRule("stablehlo", "clamp"),
)
_op(
    "bitcast_convert",
    "operands: AnyTensor -> result: AnyTensor",
    _TYPES,
    "stablehlo.reinterprets(operands, result)",
    value=ValueRule("stablehlo", "bitcast_convert"),
)
_define(
    "compare",
    "lhs: Tensor, rhs: Tensor -> result: Booleans",
    f"$comparison_direction:#stablehlo<comparison_direction>={DIRECTIONS} , %lhs , %rhs"
    f" [[ , $compare_type:#stablehlo<comparison_type>={COMPARED_AS} ]] {_TYPES}",
    where="stablehlo.alike(lhs, rhs)",
    shape="same, lhs, rhs",
    usual_result="i1",
    runs=RunRule(Runs.COMPARISON, "comparison_direction"),
    value=ValueRule("stablehlo", "compare"),
)
_define(
    "select",
    "condition: Booleans, arms[2]: Tensor -> result: Tensor",
    "%condition , %arms* attr-dict : {{ functional-type || type(condition) , type(arms, result) }}",
    where="stablehlo.alike(arms, result)",
    shape="stablehlo.select",
    value=ValueRule("select"),
)

# Making and moving data
_MOVED, _MOVED_BY_AXIS = (f"operand: {kind} -> result: {kind}" for kind in ("Tensor", "AnyTensor"))
_KEEPS = "stablehlo.alike(operand, result)"
_KEEPS_SCALES = f"{_KEEPS} stablehlo.same_scales(operand, result)"
_define(
    "constant",
    "-> result: $value",
    "attr-dict $value:constant",
    "( ) prop-dict attr-dict : functional-type",
    where="stablehlo.holds_constant(result)",
    attributes={"value": required("constant", "elements_attr")},
    runs=RunRule(Runs.NUMBER, "value"),
    product=ProductRule(Multiplies.CONSTANT, "value"),
    value=ValueRule("constant", "value"),
)
_COUNTS_ALONG = "dimensions(iota_dimension, result)"
_op(
    "iota",
    "operands[0] -> result: Numbers",
    "dim = $iota_dimension:i64 attr-dict : type(result)",
    f"static(result) {_COUNTS_ALONG}",
)
_to_given_shape = partial(_op, shape="stablehlo.given, output_shape", reads_constants=True)
_to_given_shape(
    "dynamic_iota",
    "output_shape: Sizes -> result: Tensor",
    f", dim = $iota_dimension:i64 {_TYPES}",
    _COUNTS_ALONG,
)
_RESHAPES = f"{_KEEPS_SCALES} same_count(operand, result)"
_op(
    "reshape",
    _MOVED_BY_AXIS,
    _TYPES,
    f"{_RESHAPES} stablehlo.bounded(result)",
    product=ProductRule(Multiplies.RESHAPE),
)
_TO_SHAPE = "operand: AnyTensor, output_shape: Sizes -> result: AnyTensor"
_to_given_shape("dynamic_reshape", _TO_SHAPE, _TYPES, f"{_RESHAPES} stablehlo.keeps_count()")
_op(
    "broadcast",
    _MOVED,
    f", sizes = $broadcast_sizes:array {_TYPES}",
    _KEEPS,
    shape="stablehlo.broadcast",
)
_PLACED = f", dims = $broadcast_dimensions:array {_TYPES}", f"{_KEEPS_SCALES} stablehlo.placed()"
_op(
    "broadcast_in_dim",
    _MOVED_BY_AXIS,
    _PLACED[0],
    f"{_PLACED[1]} stablehlo.bounded(result)",
    product=ProductRule(Multiplies.BROADCAST, "broadcast_dimensions"),
)
_to_given_shape(
    "dynamic_broadcast_in_dim",
    _TO_SHAPE,
    *_PLACED,
    attributes={"known_expanding_dimensions": _ARRAY, "known_nonexpanding_dimensions": _ARRAY},
)
_op(
    "transpose",
    _MOVED_BY_AXIS,
    f", dims = $permutation:array {_TYPES}",
    f"{_KEEPS_SCALES} stablehlo.transposes_axis()",
    shape="transposed, operand, permutation",
    product=ProductRule(Multiplies.TRANSPOSE, "permutation"),
)
_elementwise(
    "reverse",
    1,
    "Tensor",
    syntax=f", dims = $dimensions:array {_EITHER}",
    where="stablehlo.alike(operands, result) dimensions(dimensions, operands)",
)
_op(
    "concatenate",
    "operands*: Tensor -> result: Tensor",
    f", dim = {_DIM} {_TYPES}",
    "stablehlo.alike(operands, result)",
    shape="joined, operands, dimension",
)
_op(
    "slice",
    _MOVED,
    f"stablehlo-ranges(start_indices, limit_indices, strides) {_TYPES}",
    _KEEPS,
    shape="stablehlo.slice_",
)
_STARTS = f"{_KEEPS} indexes(starts, operand) same_dtype(starts, starts)"
_op(
    "dynamic_slice",
    "operand: Tensor, starts*: OneInteger -> result: Tensor",
    f", sizes = $slice_sizes:array {_TYPES}",
    _STARTS,
    shape="stablehlo.dynamic_slice",
)
_op(
    "dynamic_update_slice",
    "operand: Tensor, update: Tensor, starts*: OneInteger -> result: Tensor",
    _TYPES,
    f"{_STARTS} stablehlo.alike(update, result)",
    shape="stablehlo.dynamic_update_slice",
)
_op(
    "real_dynamic_slice",
    "operand: Tensor, bounds[3]: Sizes -> result: Tensor",
    _TYPES,
    "same_dtype(operand, result) stablehlo.sizes_of(bounds, operand)",
)
_FILLS = f"{_KEEPS} stablehlo.alike(value, result) shaped(value, scalar)"
_op(
    "pad",
    "operand: Tensor, value: Tensor -> result: Tensor",
    ", low = $edge_padding_low:array , high = $edge_padding_high:array"
    f" , interior = $interior_padding:array {_TYPES}",
    _FILLS,
    shape="stablehlo.pad",
)
_op(
    "dynamic_pad",
    "operand: Tensor, value: Tensor, amounts[3]: Sizes -> result: Tensor",
    _TYPES,
    f"{_FILLS} stablehlo.sizes_of(amounts, operand)",
    shape="stablehlo.dynamic_pad",
    reads_constants=True,
)
_op(
    "get_dimension_size",
    "operand: AnyTensor -> result: tensor<i32>",
    f", dim = {_DIM} {_TYPES}",
    "dimensions(dimension, operand)",
)
_op(
    "set_dimension_size",
    "operand: Tensor, size: tensor<i32> -> result: Tensor",
    f", dim = {_DIM} {_TYPES}",
    f"{_KEEPS} stablehlo.within_bound()",
    shape="stablehlo.set_dimension_size",
    reads_constants=True,
)
_GATHER = {"dimension_numbers": hlo.GATHER, "indices_are_sorted": _BOOL}
_define(
    "gather",
    "operand: Tensor, indices: Integers -> result: Tensor",
    where=_KEEPS,
    shape="stablehlo.gather",
    attributes={**_GATHER, "slice_sizes": required("array")},
)
_define(
    "dynamic_gather",
    "operand: Tensor, indices: Integers, slice_sizes: Integers -> result: Tensor",
    where=f"{_KEEPS} stablehlo.sizes_of(slice_sizes, operand)",
    shape="stablehlo.dynamic_gather",
    attributes=_GATHER,
    reads_constants=True,
)
_define(
    "torch_index_select",
    "operands[2]: Tensor -> result: Tensor",
    attributes={"dim": required("i64"), "batch_dims": required("i64")},
)

# Linear algebra
_PRODUCT = "operands[2]: AnyTensor -> result: AnyTensor"
_op(
    "dot",
    "lhs: Tensor, rhs: AnyTensor -> result: AnyTensor",
    f"{_PRECISION} {_TYPES}",
    "stablehlo.precisions()",
    shape="stablehlo.dot",
    attributes=_PRECISIONS,
)
_op(
    "dot_general",
    _PRODUCT,
    f", stablehlo-dot(dot_dimension_numbers) {_PRECISION} [[ , algorithm = $algorithm ]] {_TYPES}",
    "stablehlo.precisions() stablehlo.algorithm() stablehlo.dot_elements()",
    shape="stablehlo.dot_general",
    attributes={
        **_PRECISIONS,
        "dot_dimension_numbers": hlo.DOT,
        "algorithm": evolve(hlo.ALGORITHM, required=False),
    },
)
_EINSUM = f", config = $einsum_config:quoted {_TYPES}"
_op("einsum", "operands[2]: Tensor -> result: Tensor", _EINSUM)
_op("unary_einsum", "operands: Tensor -> result: Tensor", _EINSUM)
_elementwise(
    "cholesky",
    1,
    "Fractions",
    syntax=f"[[ , lower = $lower ]] {_EITHER}",
    where="stablehlo.alike(operands, result) stablehlo.square(operands)",
    attributes={"lower": _BOOL},
)
_define(
    "triangular_solve",
    "a: FloatsOrComplex, b: FloatsOrComplex -> result: FloatsOrComplex",
    where="stablehlo.alike(a, result) stablehlo.alike(b, result) stablehlo.square(a)",
    shape="stablehlo.triangular_solve",
    attributes={
        **dict.fromkeys(("left_side", "lower", "unit_diagonal"), required("i1")),
        "transpose_a": required("#stablehlo<transpose>=NO_TRANSPOSE|TRANSPOSE|ADJOINT"),
    },
)
_op(
    "fft",
    "operand: FloatsOrComplex -> result: FloatsOrComplex",
    ", `type` = $fft_type:#stablehlo<fft_type>=FFT|IFFT|RFFT|IRFFT"
    f" , length = $fft_length:array {_TYPES}",
    "stablehlo.fft_elements()",
    shape="stablehlo.fft",
)
_CONVOLUTION = {
    **dict.fromkeys(("feature_group_count", "batch_group_count"), required("i64", "value(>=1)")),
    **dict.fromkeys(("window_strides", "lhs_dilation", "rhs_dilation"), _POSITIVE),
    "dimension_numbers": hlo.CONVOLUTION,
    "window_reversal": optional("array<i1>"),
    **_PRECISIONS,
}
_CONVOLVES = "stablehlo.precisions() stablehlo.convolution_elements()"
_define(
    "convolution",
    _PRODUCT,
    "( %operands* ) dim_numbers = stablehlo-layouts(dimension_numbers)"
    f" , window = stablehlo-window() {_TYPES}",
    where=_CONVOLVES,
    shape="stablehlo.convolution",
    attributes={**_CONVOLUTION, "padding": _PADDING},
)
_define(
    "dynamic_conv",
    "operands[2]: AnyTensor, padding: Integers -> result: AnyTensor",
    where=_CONVOLVES,
    shape="stablehlo.dynamic_conv",
    attributes=_CONVOLUTION,
    reads_constants=True,
)
_NORM = {"epsilon": required("f32"), "feature_index": required("i64")}
for _name, _types in (
    ("inference", "operand: {0}, features[4]: {0} -> output: {0}"),
    ("training", "operand: {0}, features[2]: {0} -> output: {0}, statistics[2]: {0}"),
    ("grad", "operand: {0}, features[3]: {0}, gradient: {0} -> output: {0}, statistics[2]: {0}"),
):
    _define(
        f"batch_norm_{_name}",
        _types.format("QuantizableFloats"),
        where="stablehlo.all_alike() shaped(output, same, operand, gradient)"
        " shaped(statistics, stablehlo.features)",
        attributes=_NORM,
    )

# With regions
_REDUCED = "inputs*: Tensor, initial*: Tensor -> result*: Tensor"
_REDUCES = (
    "shaped(initial, scalar) stablehlo.promoted(inputs, result) stablehlo.promoted(initial, result)"
)
_WINDOW = {"window_strides": _POSITIVE, "padding": _PADDING}
_define(
    "reduce",
    _REDUCED,
    "stablehlo-reduced(inputs, initial) [[ applies stablehlo-applied() ]]"
    " across dimensions = $dimensions:array attr-dict : functional-type(inputs, initial -> result)"
    " [[ reducer stablehlo-reducer(so_far, next) region ]] block(so_far, next)",
    where=_REDUCES,
    shape="reduced, inputs, dimensions",
    blocks=blocks.reducer,
    regions=1,
)
_define(
    "reduce_window",
    _REDUCED,
    where=_REDUCES,
    shape="stablehlo.reduce_window",
    attributes={
        "window_dimensions": evolve(_POSITIVE, required=True),
        **dict.fromkeys(("base_dilations", "window_dilations"), _POSITIVE),
        **_WINDOW,
    },
    regions=1,
    blocks=blocks.reducer,
)
_define(
    "select_and_scatter",
    "operand: Tensor, source: Tensor, initial: Tensor -> result: Tensor",
    where="shaped(initial, scalar) shaped(source, stablehlo.windows, operand)"
    " stablehlo.promoted(source, result) stablehlo.promoted(initial, result)",
    shape="same, operand",
    attributes={"window_dimensions": _POSITIVE, **_WINDOW},
    regions=2,
    blocks=blocks.selector_and_reducer,
)
_define(
    "while",
    "initial*: HeldValue -> result*: HeldValue",
    "bindings(carried, initial) [[ : types(initial) ]] attr-dict(attributes) cond region do region"
    " implied(result, %initial, each) implied(carried, %initial, each)",
    where="stablehlo.each_alike(initial, result)",
    regions=2,
    blocks=blocks.loop_on_tensors,
    runs=RunRule(Runs.WHILE),
)
_branching = partial(_define, runs_once=True, blocks=blocks.branches)
_branching("if", "condition: tensor<i1> -> result*: Value", regions=2, runs=RunRule(Runs.IF))
_branching("case", "index: tensor<i32> -> result*: Value", regions=1, more_regions=True)
_define(
    "map",
    "operands*: Tensor -> result: Tensor",
    where="stablehlo.maps_every_dimension()",
    shape="same, operands",
    attributes={"dimensions": required("array")},
    regions=1,
    blocks=blocks.mapper,
)
_define(
    "sort",
    "operands*: Tensor -> result*: Tensor",
    where="stablehlo.each_alike(operands, result)",
    shape="stablehlo.sort",
    attributes={"dimension": optional("i64"), "is_stable": _BOOL},
    regions=1,
    blocks=blocks.comparator,
)
_define(
    "scatter",
    "operands*: Tensor -> result*: Tensor",
    where="stablehlo.scatter_elements()",
    shape="stablehlo.scatter",
    attributes={
        "scatter_dimension_numbers": hlo.SCATTER,
        **dict.fromkeys(("indices_are_sorted", "unique_indices"), _BOOL),
    },
    regions=1,
    blocks=blocks.reducer,
)
_define("return", "operands*: ValueOrUnranked ->", YIELD, terminator=True)

# Tuples and tokens
_TOKEN = "!stablehlo.token"
_op(
    "tuple",
    "operands*: ValueOrTuple -> result: tuple",
    "attr-dict : type(result) stablehlo-tuple(operands)",
    "stablehlo.bundles(operands, result)",
)
_define(
    "get_tuple_element",
    "operand: tuple -> result: ValueOrTuple",
    f"%operand [ $index:i32 ] {_TYPES}",
    where="stablehlo.picks()",
)
_op("after_all", f"operands*: {_TOKEN} -> result: {_TOKEN}", _EITHER)
_define("create_token", f"-> result: {_TOKEN}", "attr-dict : type(result)")
_define("partition_id replica_id", "-> result: tensor<ui32>", "attr-dict : type(result)")
_define(
    "rng_bit_generator",
    "state: IntegersOrFloats -> next_state: IntegersOrFloats, output: IntegersOrFloats",
    "%state , algorithm = $rng_algorithm:#stablehlo<rng_algorithm>=DEFAULT|THREE_FRY|PHILOX"
    f" {_TYPES}",
    where="static(output) shaped(next_state, same, state)",
)

_define(
    "optimization_barrier",
    "operands*: Value -> result*: each(%operands)",
    "attr-dict %operands* : types(operands)",
    "attr-dict ( )",
    where="stablehlo.per_tensor(operands)",
)

# These can have effects, so they stay even when nothing uses them.
_kept = partial(_define, effects=Effects.UNKNOWN)
_LAYOUTS = optional(where="array_attr & items(dense_attr & typed(rank(1) & of(index)))")
_kept(
    "custom_call",
    "operands*: ValueOrUnranked -> result*: ValueOrUnranked",
    f"$call_target_name:symbol ( %operands* ) {_TYPES}",
    where="stablehlo.custom_call()",
    attributes={
        "api_version": optional("i32", where="value(>=0 & <=4)"),
        "backend_config": optional(where="string_attr | dictionary_attr"),
        "called_computations": optional(where="array_attr & items(symbol_attr & depth(1))"),
        "has_side_effect": _BOOL,
        "operand_layouts": _LAYOUTS,
        "result_layouts": _LAYOUTS,
        "output_operand_aliases": AttributeDefinition(PrefixedArray(hlo.ALIAS.kind)),
        "result_tilings": optional(where="array_attr & items(array_attr)"),
    },
)
_kept(
    "composite",
    "operands*: ValueOrTuple -> result*: ValueOrTuple",
    "$name:quoted %operands* [[ ( regions() ) ]] attr-dict : functional-type",
    where="stablehlo.namespaced(name)",
    attributes={
        "decomposition": required(where="symbol_attr & depth(1)"),
        "composite_attributes": optional(where="dictionary_attr"),
        "version": optional("i32"),
    },
    refers=Reference("decomposition", "func.func", Use.CALL),
    runs=RunRule(Runs.CALL, "decomposition"),
)
_kept(
    "rng",
    "bounds[2]: RealNumbers, output_shape: Sizes -> result: RealNumbers",
    "%operands* , distribution = $rng_distribution:#stablehlo<rng_distribution>=UNIFORM|NORMAL"
    f" {_TYPES}",
    where="same_dtype(bounds, result) shaped(bounds, scalar) stablehlo.distribution()",
    shape="stablehlo.given, output_shape",
    reads_constants=True,
)

# Between devices
_CHANNEL = {"channel_handle": evolve(hlo.CHANNEL, required=False)}
_GROUPS = {"replica_groups": required("dense<i64>"), **_CHANNEL}
_GLOBAL = {**_GROUPS, "use_global_device_ids": optional("unit")}
_PAIRS = optional("dense<i64>")
_SEVERAL = "operands*: Tensor -> result*: Tensor"
_ONE = "operands: Tensor -> result: Tensor"
_PROMOTED = "stablehlo.promoted(operands, result)"
_EACH_DTYPE = "stablehlo.each_dtype(operands, result)"
_reducing = partial(_kept, regions=1, blocks=blocks.shared_reducer)
_reducing(
    "all_reduce",
    _SEVERAL,
    where=f"stablehlo.replicas(uneven) same_dtype(result, result) {_PROMOTED}",
    shape="stablehlo.each, operands",
    attributes=_GLOBAL,
)
_reducing(
    "collective_reduce",
    _SEVERAL,
    where="stablehlo.replicas() same_dtype(result, result) stablehlo.rooted(promoted)",
    attributes={**_GLOBAL, "has_dynamic_root": optional("unit")},
)
_reducing(
    "reduce_scatter",
    _ONE,
    where=f"stablehlo.replicas() {_PROMOTED} stablehlo.divides_along(scatter_dimension)",
    shape="stablehlo.resized, scatter_dimension",
    attributes={**_GLOBAL, "scatter_dimension": required("i64")},
)
_kept(
    "all_gather",
    _SEVERAL,
    where=f"stablehlo.replicas() {_EACH_DTYPE} stablehlo.multiplies_along(all_gather_dim)",
    shape="stablehlo.resized, all_gather_dim",
    attributes={**_GLOBAL, "all_gather_dim": required("i64")},
)
_kept(
    "all_to_all",
    _SEVERAL,
    where=f"stablehlo.replicas() {_EACH_DTYPE}",
    shape="stablehlo.all_to_all",
    attributes={
        **dict.fromkeys(("split_dimension", "concat_dimension"), required("i64")),
        "split_count": required("i64", "value(>=1)"),
        **_GROUPS,
    },
)
_kept(
    "collective_broadcast",
    _SEVERAL,
    where="stablehlo.replicas(some) stablehlo.rooted()",
    attributes={**_GROUPS, "has_dynamic_root": optional("unit")},
)
_kept(
    "collective_permute",
    _ONE,
    where="stablehlo.each_alike(operands, result) stablehlo.pairs_devices()",
    attributes={"source_target_pairs": evolve(_PAIRS, required=True), **_CHANNEL},
)
_kept(
    "async_start",
    "operands*: Tensor -> result: !stablehlo.future<...>",
    regions=1,
    isolated=True,
    holds_one_op=True,
    holds_only="stablehlo.all_*|stablehlo.collective_*|stablehlo.reduce_scatter|stablehlo.*slice",
    blocks=blocks.promise,
)
_kept(
    "async_done",
    "future: !stablehlo.future<...> -> result*: Tensor",
    where="stablehlo.bundles(result, future)",
)
_SENT = f"inputs*: AnyTensor, token: {_TOKEN} -> result: {_TOKEN}"
_RECEIVED = f"token: {_TOKEN} -> outputs*: AnyTensor, next_token: {_TOKEN}"
_TRANSFER = {
    "channel_handle": hlo.CHANNEL,
    "is_host_transfer": _BOOL,
    "source_target_pairs": _PAIRS,
}
_kept(
    "infeed",
    _RECEIVED,
    where="static(outputs) stablehlo.infeed_layout()",
    attributes={
        "infeed_config": optional("quoted"),
        "layout": optional(where="array_attr & items(array_attr & items(integer_attr))"),
    },
)
_kept("outfeed", _SENT, attributes={"outfeed_config": optional("quoted")})
_kept("send", _SENT, where="stablehlo.channel(2)", attributes=_TRANSFER)
_kept("recv", _RECEIVED, where="static(outputs) stablehlo.channel(3)", attributes=_TRANSFER)
