"""Rules for types that name the same group are different rules."""

from itertools import combinations

import pdlpy
from pdlpy.dialects.signature import parse_type_rule


def test_rules_of_two_kinds_are_never_equal():
    rules = map(parse_type_rule, ("%x", "dtype(%x)", "$x", "each(%x)", "tensors(%x)"))
    assert [pair for pair in combinations(rules, 2) if pair[0] == pair[1]] == []


def test_a_cycle_is_found_through_an_op_that_gives_a_part_of_its_operand():
    patterns = pdlpy.parse_patterns("""
        pattern expand priority 1 {
          o = toy.phase(z: `complex<f64>`) -> f64
          let angle = complex.angle(z)
          replace o with angle
        }
        pattern fold priority 1 { o = complex.angle(z) -> f64  replace o with toy.phase(z) -> f64 }
    """)
    assert "expand and fold can keep each other firing" in str(pdlpy.check(patterns))
