"""Which of an op's optional attributes leave its value as it would be without them.

A rule that does not mention an attribute is written for the op that lacks it. That does no harm
where the attribute only promises or permits something, as `nsw` does, or spells out what the op
does anyway, as `strides = dense<1>` does. Any attribute that is not listed here changes the value.
"""

from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import lru_cache

from pdlpy.dialects.attribute_kinds import Prefixed
from pdlpy.dialects.definition import OpDefinition
from pdlpy.ir.affine import Input
from pdlpy.ir.attributes import Attribute, integers_of, items_of, number_of, string_of
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.literals.parse import parse_attribute

Test = Callable[[Attribute], bool]

# In any dialect, these only make an op's result poison, or let it be less exact.
_FLAG_SETS = ("#arith.fastmath", "#arith.overflow", "#llvm.fastmath")


def _any_value(attribute: Attribute) -> bool:
    return True


def _all_equal(wanted: int) -> Test:
    def test(attribute: Attribute) -> bool:
        if number := number_of(attribute):
            return bool(number.value == wanted)
        items = items_of(attribute)
        return items is not None and all(map(test, items))

    return test


def _all_among(*words: str) -> Test:
    def test(attribute: Attribute) -> bool:
        items = attribute.value if attribute.kind == "array" else [attribute]
        return all(string_of(item) in words for item in items)

    return test


def _is_identity_permutation(attribute: Attribute) -> bool:
    order = integers_of(attribute)
    return order is not None and order == tuple(range(len(order)))


def _are_identity_maps(attribute: Attribute) -> bool:
    maps = map(affine_map_of, items_of(attribute) or ())
    return all(affine_map and affine_map.is_identity for affine_map in maps)


def _takes_the_last_inputs(attribute: Attribute) -> bool:
    """In their order, as the map that a custom form leaves out does."""
    found = affine_map_of(attribute)
    if found is None or found.picked_dimensions is None:
        return False
    return (
        found.picked_dimensions
        == tuple(range(found.dimensions))[found.dimensions - len(found.results) :]
    )


def _is_plain_address(attribute: Attribute) -> bool:
    """Whether each index is the operand at its place, be that a dimension or a symbol."""
    found = affine_map_of(attribute)
    if found is None:
        return False
    inputs = [Input(False, at) for at in range(found.dimensions)]
    return list(found.results) == inputs + [Input(True, at) for at in range(found.symbols)]


def _is_empty(attribute: Attribute) -> bool:
    return attribute.kind in ("string", "array", "dictionary") and not attribute.value


def _rounds_to_nearest(attribute: Attribute) -> bool:
    return attribute.kind == "integer" and attribute.value == 0


_ONES, _ZEROS = _all_equal(1), _all_equal(0)

# The ops, their attributes, and the values of those that change nothing.
NEUTRAL: list[tuple[str, str, Test]] = [
    ("*", "sym_visibility", _any_value),
    ("affine.*", "alignment", _any_value),
    ("affine.*load affine.*store", "map", _is_plain_address),
    ("affine.linearize_index", "disjoint", _any_value),
    ("amdgpu.mfma", "reducePrecision", _any_value),
    ("arith.*", "isExact nonNeg", _any_value),
    ("arith.* math.*", "roundingmode", _rounds_to_nearest),
    ("cf.cond_br", "branch_weights", _any_value),
    ("chlo.top_k", "is_stable", _any_value),
    ("func.* util.*", "arg_attrs res_attrs function_type no_inline", _any_value),
    ("linalg.*", "strides dilations", _ONES),
    ("linalg.*", "doc library_call", _any_value),
    ("linalg.copy", "cast", _all_among("cast_signed")),
    ("linalg.elementwise", "indexing_maps", _are_identity_maps),
    ("linalg.* tensor.*", "outer_dims_perm", _is_identity_permutation),
    ("memref.load memref.store vector.*", "alignment nontemporal invariant", _any_value),
    ("scf.execute_region", "no_inline", _any_value),
    ("stablehlo.*", "indices_are_sorted unique_indices", _any_value),
    ("stablehlo.*", "known_expanding_dimensions known_nonexpanding_dimensions", _any_value),
    ("stablehlo.*", "window_strides window_dilations base_dilations", _ONES),
    ("stablehlo.*", "lhs_dilation rhs_dilation", _ONES),
    ("stablehlo.*", "padding window_reversal is_stable lower has_side_effect", _ZEROS),
    ("stablehlo.* chlo.*", "precision_config", _all_among("DEFAULT")),
    ("stablehlo.* chlo.*", "compare_type", _all_among("NOTYPE", "FLOAT", "SIGNED", "UNSIGNED")),
    ("stablehlo.composite", "version", _ZEROS),
    ("stablehlo.composite", "composite_attributes", _is_empty),
    ("stablehlo.custom_call", "backend_config called_computations", _is_empty),
    ("stablehlo.custom_call", "output_operand_aliases", _is_empty),
    ("stablehlo.custom_call", "api_version operand_layouts result_layouts", _any_value),
    ("tensor.*", "nofold unique", _any_value),
    ("tosa.*", "input_unsigned local_bound", _ZEROS),
    ("ub.poison", "value", _any_value),
    ("vector.transfer_*", "in_bounds", _ONES),
    ("vector.transfer_*", "permutation_map", _takes_the_last_inputs),
]

# The operands that a reduction starts from, where it has no destination to find them in.
STARTS_FROM = {
    **dict.fromkeys(("vector.reduction", "vector.multi_reduction", "vector.outerproduct"), "acc"),
    **dict.fromkeys(("stablehlo.reduce", "stablehlo.reduce_window"), "initial"),
    "vector.scan": "initial_value",
}


@lru_cache(maxsize=1024)
def _neutral_values(op_name: str, key: str) -> Test | None:
    for ops, keys, test in NEUTRAL:
        if key in keys.split() and any(fnmatchcase(op_name, glob) for glob in ops.split()):
            return test
    return None


@lru_cache(maxsize=1024)
def telling_keys(op_name: str, definition: OpDefinition) -> tuple[str, ...]:
    """The attributes that the op's text may leave out, and that can change its value."""
    return tuple(
        key
        for key, declared in definition.attributes.items()
        if (not declared.required or _neutral_values(op_name, key))
        and _neutral_values(op_name, key) is not _any_value
        and not (isinstance(declared.kind, Prefixed) and declared.kind.prefix in _FLAG_SETS)
    )


def changes_value(op_name: str, definition: OpDefinition, key: str, attribute: Attribute) -> bool:
    """Whether the op may compute something else with this one of its `telling_keys`."""
    default = definition.attributes[key].default
    if default and attribute == parse_attribute(default):
        return False
    is_neutral = _neutral_values(op_name, key)
    return not (is_neutral and is_neutral(attribute))
