"""What `verify` makes of a built-in on unknown numbers is what the matcher computes."""

import math
import random

import pytest
import z3

from pdlpy import parse_attribute, parse_type
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.proofs.verify import abstraction, integers, numbers
from pdlpy.proofs.verify.builtins import ON_UNKNOWNS
from pdlpy.proofs.verify.cases import SymbolicFloat, SymbolicNumber, UntypedNumber
from pdlpy.proofs.verify.semantics import scalars
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.rules import builtins as fn
from pdlpy.rules import sorts
from pdlpy.rules.model import Unproved
from pdlpy.rules.terms import strictly

INTEGERS = [0, 1, -1, 2, -2, 3, 7, 8, 127, 128, -128, -129, 255, 256, 2**31, -(2**63), 2**64 - 1]
FLOATS = [0.0, -0.0, 1.0, -1.5, 0.1, 2.0, 3.0, 65504.0, 1e-8, 1e300, math.inf, -math.inf]
TYPES = [
    *["i1", "i8", "ui8", "si8", "i64", "index", "f16", "bf16", "f32", "f64"],
    "vector<4xi8>",
    "tensor<4xf32>",
]
ATTRIBUTES = [
    *("true", "false", "-1 : i8", "127 : i8", "200 : ui8", "-3 : si8", "-1 : index", "2 : i64"),
    *(
        f"{n} : {t}"
        for n in ("0.0", "-0.0", "0.1", "3.0", "65504.0")
        for t in ("f16", "f32", "f64")
    ),
    *("0x7E00 : f16", "0xFF800000 : f32", "1.5 : bf16"),
    *("dense<2> : vector<4xi8>", "dense<-0.5> : tensor<4xf32>"),
]
POOLS = {
    sorts.INT: INTEGERS,
    sorts.INTS: [(2, -3), (255, 255, 0), (-128,)],
    sorts.FLOAT: FLOATS + INTEGERS,
    sorts.TYPE: list(map(parse_type, TYPES)),
    sorts.ATTR: list(map(parse_attribute, ATTRIBUTES)),
}
POOLS[sorts.ANY] = POOLS[sorts.ATTR] * 3 + INTEGERS + FLOATS


def drawn(builtin, draw):
    if builtin is fn.MLIR:
        before, after = draw.choice([("", " : "), ("dense<", "> : ")])
        return [before, draw.choice(POOLS[sorts.FLOAT]), after, draw.choice(POOLS[sorts.TYPE]), ""]
    if builtin is fn.IS_NUMBER:
        return [draw.choice(POOLS[sorts.ATTR]), draw.choice(POOLS[sorts.FLOAT])]
    return [draw.choice(POOLS[sort]) for sort in builtin.parameters]


def disguised(value, draw):
    """The same value, as the unknown that a constant's attribute or arithmetic on it would be."""
    if type(value) is tuple:
        return tuple(disguised(one, draw) for one in value)
    if type(value) is int:
        is_signed = value < 0 or draw.random() < 0.5
        bits = z3.BitVecVal(value, value.bit_length() + draw.choice([1, 1, 9]))
        return integers.of_bits(bits, is_signed)
    if type(value) is float:
        return SymbolicFloat(scalars.float_value(value, numbers.F64))
    return numbers.as_number(value) if isinstance(value, Attribute) else value


def revealed(value):
    if isinstance(value, integers.SymbolicInt):
        bits = z3.simplify(value.low_bits(value.width))
        number = bits.as_signed_long() if value.is_signed else bits.as_long()
        assert value.least <= number <= value.most
        assert z3.simplify(value.low_bits(3)).as_long() == number % 8
        return number
    if isinstance(value, SymbolicFloat):
        return scalars.number_in(numbers.in_sort(value, numbers.F64), numbers.F64)
    if isinstance(value, SymbolicNumber):
        return scalars.attribute_of(value.scalar, value.type)
    return to_attribute(revealed(value.number)) if isinstance(value, UntypedNumber) else value


def needs_remf(value):
    number = value.scalar if isinstance(value, SymbolicNumber) else value
    return number is not None and "remf" in z3.simplify(number.value).sexpr()


def comparable(value):
    """All NaNs are alike, and 0.0 is not -0.0. To take unproved for absent only widens a proof."""
    value = None if isinstance(value, Unproved) else value
    number = numbers.as_number(value) if isinstance(value, Attribute) else None
    if number:
        return repr(scalars.number_in(number.scalar.value, number.type.dtype)), number.type
    return repr(value)


ON_NUMBERS = [
    builtin
    for builtin in ON_UNKNOWNS
    if set(builtin.parameters) <= set(POOLS) and builtin is not fn.SIDE_BY_SIDE
]


@pytest.mark.slow
@pytest.mark.parametrize("builtin", ON_NUMBERS, ids=str)
def test_a_builtin_on_unknowns_agrees_with_the_evaluator(builtin):
    draw, compared = random.Random(builtin.name), 0
    for _ in range(250):
        values = drawn(builtin, draw)
        places = [1] if builtin is fn.MLIR else range(len(values))
        places = [at for at in places if disguised(values[at], draw) is not values[at]]
        hidden = draw.sample(places, draw.randint(1, len(places)))
        unknowns = [disguised(one, draw) if at in hidden else one for at, one in enumerate(values)]
        try:
            cases = ON_UNKNOWNS[builtin](*unknowns)
        except NotModelledError:
            continue
        try:
            expected = comparable(strictly(builtin, builtin.result, values))
        except MalformedError:
            if builtin is not fn.MLIR:
                continue  # the rewrite is refused, so any value is safe
            expected = comparable(None)
        if builtin is fn.FLOAT_MOD and any(needs_remf(one.value) for one in cases):
            continue  # z3 has no formula for it. The tests of the arith library run it.
        (found,) = [one.value for one in cases if z3.is_true(z3.simplify(one.when))]
        assert comparable(revealed(found)) == expected, values
        compared += 1
    assert compared > 100


def test_the_laws_of_products_and_quotients_hold():
    a, b, x, y = z3.BitVecs("a b x y", 5)
    laws = list(abstraction.laws([a * b, x / y, z3.URem(x, y)]))
    assert len(laws) > 15
    for law in laws:
        assert z3.Solver().check(z3.Not(law)) == z3.unsat, law


def test_the_laws_of_floats_hold():
    sort, mode = z3.FPSort(3, 3), z3.Const("mode", z3.RNE().sort())
    (a, b), (x, y) = z3.FPs("a b", sort), z3.BitVecs("x y", 6)
    converters = z3.fpSignedToFP, z3.fpUnsignedToFP
    parts = [z3.fpMul(mode, a, b), z3.fpDiv(mode, a, b)]
    parts += [convert(mode, one, sort) for convert in converters for one in (x, y)]
    laws = list(abstraction.laws(parts))
    assert len(laws) > 10
    for law in laws:
        assert z3.Solver().check(z3.Not(law)) == z3.unsat, law


def test_ranks_allow_whatever_floats_do():
    a, b, c = z3.FPs("a b c", z3.FPSort(2, 3))
    tests = [a < b, a <= b, z3.fpEQ(a, b), a == b, z3.fpIsNaN(a), b < c, a < c, c <= c]
    draw, ruled_out = random.Random(0), 0
    for _ in range(150):
        formula = z3.And([draw.choice([one, z3.Not(one)]) for one in draw.sample(tests, 5)])
        if z3.Solver().check(abstraction.by_ranks(formula)) == z3.unsat:
            assert z3.Solver().check(formula) == z3.unsat, formula
            ruled_out += 1
    assert ruled_out > 30


@pytest.mark.parametrize("divide", [z3.UDiv, z3.URem])
def test_leading_zeros_make_no_difference_to_a_division(divide):
    x, y = z3.BitVecs("x y", 4)
    wide = divide(z3.ZeroExt(3, x), z3.ZeroExt(3, y))
    assert z3.Solver().check(z3.Extract(3, 0, wide) != divide(x, y)) == z3.unsat
