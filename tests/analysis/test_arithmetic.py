"""Bounds never exclude a number that can really occur."""

import operator
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pdlpy
from pdlpy.analysis.sizes import intervals, linear
from pdlpy.analysis.sizes.affine import apply_map
from pdlpy.rules import builtins
from pdlpy.rules.model import UNPROVED
from tests.analysis.index_programs import ARGUMENTS, program
from tests.analysis.probes import allows, index_facts


@st.composite
def numbers(draw):
    """What is known of a number, and the number."""
    low, actual, high = sorted(draw(st.lists(st.integers(-9, 9), min_size=3, max_size=3)))
    step = draw(st.integers(1, 6))
    return intervals.between(low * step, high * step, step), actual * step


@given(numbers(), numbers(), st.integers(1, 12))
def test_size_arithmetic_allows_the_real_result(first, second, by):
    (a, x), (b, y) = first, second
    results = [
        (intervals.add(a, b), x + y),
        (intervals.subtract(a, b), x - y),
        (intervals.multiply(a, b), x * y),
        (intervals.minimum(a, b), min(x, y)),
        (intervals.maximum(a, b), max(x, y)),
        (intervals.join(a, b), x),
        (intervals.join(a, b), y),
        (intervals.divide(a, by), x // by),
        (intervals.remainder(a, by), x % by),
        (intervals.meet(a, intervals.join(b, x)), x),
    ]
    assert [pair for pair in results if not allows(intervals.parts(pair[0]), pair[1])] == []
    assert builtins.EQ.evaluate(a, b) in (UNPROVED, x == y)
    assert builtins.LT.evaluate(a, b) in (UNPROVED, x < y)
    assert builtins.LE.evaluate(a, b) in (UNPROVED, x <= y)


@pytest.mark.parametrize("length", [2, 5, 10])
def test_index_arithmetic_allows_the_real_result(length):
    for seed in range(150):
        random = Random(seed)
        steps = program(random, length)
        facts = index_facts(steps.text, ARGUMENTS)
        bounds = [facts(f"%v{index}") for index in range(len(steps.steps))]
        for values in (steps.run(random) for _ in range(25)):
            # As in MLIR, arithmetic on 64 bits is taken not to overflow.
            if max(map(abs, values)) < 1 << 62:
                assert all(map(allows, bounds, values)), (steps.text, bounds, values)


@given(
    numbers(), numbers(), st.sampled_from(["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "uge"])
)
def test_a_comparison_never_picks_the_wrong_branch(first, second, predicate):
    def define(name, known):
        low, high, _ = intervals.parts(known)
        return f"""{name}_0 = util.assume.int %any<umax = {high - low}> : index
          {name} = affine.apply affine_map<()[s] -> (s + {low})>()[{name}_0]"""

    facts = index_facts(f"""{define("%a", first[0])}
      {define("%b", second[0])}
      %no = arith.constant 0 : index
      %yes = arith.constant 1 : index
      %holds = arith.cmpi {predicate}, %a, %b : index
      %n = arith.select %holds, %yes, %no : index""")
    x, y = (number % 2**64 if predicate[0] == "u" else number for _, number in (first, second))
    assert allows(facts("%n"), int(getattr(operator, predicate[-2:])(x, y)))


def test_terms_cancel():
    x, q = linear.unknown(intervals.ANY_SIZE), linear.unknown(intervals.Size(4, 8))
    padded = linear.add(x, linear.subtract(linear.multiply(q, linear.constant(256)), x))
    assert intervals.parts(padded.bounds) == (1024, 2048, 256)


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ("a + b * 2 - 1, -a, --a", [12, -7, 7]),
        ("a - b - 1, a - -b, a + -b", [3, 10, 4]),
        ("-a floordiv 2, -a ceildiv 2, -a mod 4", [-4, -3, 1]),
        ("(a + b) * 0x10, a floordiv 2 * 2", [160, 6]),
        ("a +", []),
        ("c", []),
    ],
)
def test_affine_maps(results, expected):
    found = apply_map(
        pdlpy.parse_attribute(f"affine_map<(a)[b] -> ({results})>"),
        [linear.constant(7), linear.constant(3)],
    )
    assert [value.bounds for value in found] == expected


def test_a_bound_can_follow_from_two_ties_at_once():
    facts = index_facts("%n = affine.max affine_map<()[s] -> (s, 10 - s)>()[%any]")
    assert facts("%n")[0] == 5


def test_an_offset_shows_in_the_remainder():
    facts = index_facts("%n = affine.apply affine_map<()[s] -> ((s * 8 + 3) mod 16)>()[%any]")
    assert facts("%n")[:2] == (3, 11)


@pytest.mark.parametrize(
    ("steps", "real"),
    [
        ("%w = arith.constant 200 : i8\n%n = arith.index_cast %w : i8 to index", -56),
        ("%w = arith.constant -56 : i8\n%n = arith.index_castui %w : i8 to index", 200),
        ("%w = arith.constant true\n%n = arith.index_castui %w : i1 to index", 1),
        (
            "%h = arith.constant 100 : i8\n%w = arith.addi %h, %h : i8\n%n = arith.index_cast %w : i8 to index",
            -56,
        ),
        (
            "%h = arith.constant 300 : i32\n%w = arith.trunci %h : i32 to i8\n%n = arith.index_cast %w : i8 to index",
            44,
        ),
        (
            "%w = util.assume.int %byte<umin = 100> : i8\n%n = arith.index_cast %w : i8 to index",
            -56,
        ),
        (
            "%w = util.assume.int %byte<umin = 100> : i8\n%n = arith.index_castui %w : i8 to index",
            200,
        ),
        ("%w = util.assume.int %byte<udiv = 5> : i8\n%n = arith.index_cast %w : i8 to index", -56),
        (
            "%k = arith.constant 3 : i8\n%w = arith.remui %byte, %k : i8\n%n = arith.index_cast %w : i8 to index",
            2,
        ),
    ],
)
def test_narrow_integers_wrap_around(steps, real):
    assert allows(index_facts(steps, "%byte: i8")("%n"), real)
