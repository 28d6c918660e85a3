"""A signature gives an equation to each position whose group is certain, and to no other."""

import pytest

from pdlpy.dialects.signature import parse_signature
from pdlpy.dialects.type_equations import ValueSlot, count_bounds, fixed_count, type_equations


@pytest.mark.parametrize(
    ("signature", "counts", "groups"),
    [
        ("a, b[2], c -> r", (), "a b b c r"),
        ("a, b*, c -> r?", (), "a"),
        ("a, b*, c -> r?", (4, 1), "a b b c r"),
        ("a, b*, c -> r?", (2, 0), "a c"),
        ("a, b*, c*, d -> r", (4,), "a r"),  # either open group could have the spare values
        ("a, b*, c -> r", (1,), "a r"),  # no such op is valid
    ],
)
def test_only_certain_positions_get_an_equation(signature, counts, groups):
    equations = type_equations(parse_signature(signature), *counts)
    assert " ".join(equation.group for equation in equations) == groups


def test_the_source_is_the_first_value_of_the_group_that_a_rule_names():
    signature = parse_signature("a: %r, b[2], c*, d -> r: dtype(%b), s: %d")
    sources = {equation.slot: equation.source for equation in type_equations(signature)}
    assert sources[ValueSlot("operand", 0)] == ValueSlot("result", 0)
    assert sources[ValueSlot("result", 0)] == ValueSlot("operand", 1)
    assert sources[ValueSlot("result", 1)] is None


@pytest.mark.parametrize(
    ("operands", "bounds", "fixed"),
    [("", (0, 0), 0), ("a, b[2]", (3, 3), 3), ("a, b?", (1, 2), None), ("a, b*", (1, None), None)],
)
def test_counts(operands, bounds, fixed):
    groups = parse_signature(f"{operands} ->").operands
    assert (count_bounds(groups), fixed_count(groups)) == (bounds, fixed)
