"""The ops that JAX and TensorFlow print before they are expanded into StableHLO."""

from functools import partial
from typing import Any

from pdlpy.dialects import blocks
from pdlpy.dialects.attribute_kinds import element_of_result, optional, required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.hlo import COMPARED_AS, DIRECTIONS, PRECISIONS, RAGGED_DOT, name_constraints
from pdlpy.dialects.notation import FUNCTIONAL
from pdlpy.dialects.summaries import Multiplies, ProductRule, ValueRule
from pdlpy.dialects.traits import Effects

OPS = Dialect(complete=True)
name_constraints(OPS, "tensor")

_pure = partial(OPS.define, effects=Effects.NONE)

_ALIKE = "stablehlo.alike(operands, result)"
_BROADCAST = {"broadcast_dimensions": optional("array")}


def _elementwise(names: str, count: int, takes: str, gives: str = "", **facts: Any) -> None:
    types = f"operands[{count}]: {takes} -> result: {gives or takes}"
    where = f"stablehlo.ranked_alike() shaped(result, same, operands) {'' if gives else _ALIKE}"
    syntax = "%operands* attr-dict : types(operands) -> type(result)"
    _pure(names, f"{types} where {where}", syntax, **facts)


def _broadcasting(
    names: str, takes: str, gives: str = "", where: str = _ALIKE, **facts: Any
) -> None:
    types = f"operands[2]: {takes} -> result: {gives or takes}"
    prefixed = " ".join(f"broadcast_{name}" for name in names.split())
    attributes = _BROADCAST | facts.pop("attributes", {})
    signature = f"{types} where {where} shaped(result, chlo.broadcast)"
    _pure(prefixed, signature, FUNCTIONAL, attributes=attributes, **facts)


_elementwise("acos acosh asin asinh atan atanh bessel_i1e conj cosh sinh tan", 1, "FloatsOrComplex")
_elementwise("_asin_acos_kernel", 1, "Complex")
_elementwise("digamma erf erf_inv erfc lgamma", 1, "Floats")
_elementwise("is_inf is_neg_inf is_pos_inf", 1, "Floats", "Booleans")
_elementwise(
    "square",
    1,
    "FloatsOrComplex",
    product=ProductRule(Multiplies.SQUARE),
    value=ValueRule("stablehlo", "square"),
)
_elementwise("next_after polygamma zeta", 2, "Floats")
_elementwise("mulhi", 2, "RankedIntegers")

_broadcasting("add maximum minimum multiply", "Tensor", commutative=True)
_broadcasting("and or xor", "Bits", commutative=True)
_broadcasting("atan2 divide next_after polygamma power remainder subtract", "Tensor")
_broadcasting("shift_left shift_right_arithmetic shift_right_logical", "Tensor")
_broadcasting("zeta", "Floats")
_broadcasting("complex", "Floats", "Complex", "stablehlo.real_part(result, operands)")
_broadcasting(
    "compare",
    "Tensor",
    "Booleans",
    "stablehlo.alike(operands, operands)",
    attributes={
        "comparison_direction": required(f"#chlo<comparison_direction>={DIRECTIONS}"),
        "compare_type": optional(f"#chlo<comparison_type>={COMPARED_AS}"),
    },
)
_pure(
    "broadcast_select",
    "condition: tensor & ranked & of(i1), arms[2]: Tensor -> result: Tensor"
    " where stablehlo.alike(arms, result) shaped(result, chlo.broadcast_select)",
    FUNCTIONAL,
)
_pure(
    "constant",
    "-> result: $value where stablehlo.holds_constant(result)",
    "attr-dict $value:constant",
    attributes={"value": required("constant", "elements_attr")},
    value=ValueRule("constant", "value"),
)
_pure(
    "constant_like",
    "operand: Tensor -> result: Tensor where typed_by(value, result) shaped(result, same, operand)",
    attributes={"value": element_of_result("typed(any)")},
)
_pure(
    "top_k",
    "operand: Tensor -> values: Tensor, indices: tensor & of(i32)"
    " where same_dtype(operand, values) shaped(values, chlo.top_k) shaped(indices, chlo.top_k)",
    "( %operand , k = $k:i64 [[ , is_stable = $is_stable:i1 ]] ) attr-dict"
    " : type(operand) -> types(result)",
)
_pure(
    "ragged_dot",
    "lhs: Tensor, rhs: Tensor, group_sizes: Integers -> result: Tensor"
    " where stablehlo.precisions() stablehlo.ranked_alike() shaped(result, chlo.ragged_dot)",
    attributes={
        "ragged_dot_dimension_numbers": RAGGED_DOT,
        "precision_config": optional(f"[#chlo<precision>={PRECISIONS}]"),
    },
)
_pure(
    "scan",
    "inputs*: Tensor, initial*: Tensor -> outputs*: Tensor, carried*: each(%initial)"
    " where stablehlo.scans()",
    "( %inputs* ) inits ( %initial* ) dimension = $dimension:i64 attr-dict(attributes) region"
    " : functional-type last-results(outputs, carried, initial)",
    attributes={
        "scan_dim_size": optional("i64"),
        **dict.fromkeys(("is_reverse", "is_associative"), optional("i1")),
    },
    segmented=True,
    segmented_results=True,
    regions=1,
    isolated=True,
    ends_with="stablehlo.return",
    blocks=blocks.scanner,
)
