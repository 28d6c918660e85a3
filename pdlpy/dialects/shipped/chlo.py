"""The ops that JAX and TensorFlow print before they are expanded into StableHLO."""

from functools import partial

from pdlpy.dialects.attribute_kinds import optional, required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import FUNCTIONAL
from pdlpy.dialects.traits import Effects
from pdlpy.dialects.values import ValueRule

OPS = Dialect(complete=True)

_pure = partial(OPS.define, effects=Effects.NONE)

_ARROW = "%operands* attr-dict : types(operands) -> type(result)"
_SAME_SHAPE = "result: tensor where compatible_shape(operands, result)"
_BINARY = "operands[2]: tensor -> result: tensor"
_BROADCAST = {"broadcast_dimensions": optional("array")}

_pure(
    "_asin_acos_kernel acos acosh asin asinh atan atanh bessel_i1e conj cosh digamma erf erf_inv"
    " erfc is_inf is_neg_inf is_pos_inf lgamma sinh tan",
    f"operands[1]: tensor -> {_SAME_SHAPE}",
    _ARROW,
)
_pure(
    "square",
    f"operands[1]: tensor -> {_SAME_SHAPE}",
    _ARROW,
    value=ValueRule("stablehlo", "square"),
)
_pure("mulhi next_after polygamma zeta", f"operands[2]: tensor -> {_SAME_SHAPE}", _ARROW)
for _names, _is_commutative in (
    ("add and maximum minimum multiply or xor", True),
    ("atan2 complex divide next_after polygamma power remainder subtract zeta", False),
    ("shift_left shift_right_arithmetic shift_right_logical", False),
):
    _prefixed = " ".join(f"broadcast_{name}" for name in _names.split())
    _pure(_prefixed, _BINARY, FUNCTIONAL, attributes=_BROADCAST, commutative=_is_commutative)
_pure(
    "broadcast_compare",
    _BINARY,
    FUNCTIONAL,
    attributes={
        **_BROADCAST,
        "comparison_direction": required("#chlo<comparison_direction>=EQ|NE|GE|GT|LE|LT"),
        "compare_type": optional("#chlo<comparison_type>"),
    },
)
_pure("broadcast_select", "operands[3]: tensor -> result: tensor", FUNCTIONAL)
_pure(
    "constant",
    "-> result: $value",
    "attr-dict $value:constant",
    value=ValueRule("constant", "value"),
)
_pure("constant_like", "operand: tensor -> result: tensor", attributes={"value": required()})
_pure(
    "top_k",
    "operand: tensor -> result[2]: tensor",
    "( %operand , k = $k:i64 [[ , is_stable = $is_stable ]] ) attr-dict"
    " : type(operand) -> types(result)",
)
_pure(
    "ragged_dot",
    "operands[3]: tensor -> result: tensor",
    attributes={"ragged_dot_dimension_numbers": required(), "precision_config": optional()},
)
_pure(
    "scan",
    "inputs*: tensor, initial*: tensor -> outputs*: tensor, carried*: each(%initial)",
    "( %inputs* ) inits ( %initial* ) dimension = $dimension:i64 attr-dict(attributes) region"
    " : functional-type last-results(outputs, carried, initial)",
    segmented=True,
    segmented_results=True,
    regions=1,
    isolated=True,
    ends_with="stablehlo.return",
)
