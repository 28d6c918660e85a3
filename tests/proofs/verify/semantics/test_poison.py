"""What no tool shows: the flags, what poison reaches, and the cases that are left open."""

import math
import operator
from itertools import product

import pytest
import z3
from attrs import evolve

from pdlpy import parse_attribute, parse_ir
from pdlpy.proofs.verify.semantics.programs import Execution
from pdlpy.proofs.verify.semantics.scalars import TRUE, Scalar, known, unknown
from tests.proofs.verify.semantics.cases import (
    OPEN,
    POISON,
    UNDEFINED,
    Case,
    dtype,
    edges,
    float_bits,
)

BITS = 4
NAN, INF = math.nan, math.inf


def signed(bits, size):
    return bits - (bits >> size - 1 << size)


def flagged(name, operands, result, **attributes):
    spelt = tuple((key, parse_attribute(text)) for key, text in attributes.items())
    return Case(name, tuple(operands.split()), (result,), spelt)


def numbers(size):
    return range(1 << size) if size <= BITS else edges(f"i{size}")


@pytest.mark.parametrize("size", [1, BITS, 64])
@pytest.mark.parametrize("flag", ["nsw", "nuw"])
@pytest.mark.parametrize("name", ["add", "sub", "mul", "shl"])
def test_an_overflow_flag_makes_poison_of_what_does_not_fit(name, flag, size):
    type_ = f"i{size}"
    case = flagged(
        f"arith.{name}i", f"{type_} {type_}", type_, overflowFlags=f"#arith.overflow<{flag}>"
    )
    read = (lambda bits: signed(bits, size)) if flag == "nsw" else int
    for a, b in product(numbers(size), repeat=2):
        whole = (
            read(a) << min(b, size) if name == "shl" else getattr(operator, name)(read(a), read(b))
        )
        fits = read(whole % (1 << size)) == whole and not (name == "shl" and b >= size)
        assert case.outcomes((a, b)) == {whole % (1 << size) if fits else POISON}, (a, b)


@pytest.mark.parametrize("size", [1, 2, 8])
@pytest.mark.parametrize(("flag", "extend"), [("nsw", z3.SignExt), ("nuw", z3.ZeroExt)])
def test_the_solver_finds_a_product_to_overflow_where_a_wide_one_differs(flag, extend, size):
    type_ = f"i{size}"
    case = flagged(
        "arith.muli", f"{type_} {type_}", type_, overflowFlags=f"#arith.overflow<{flag}>"
    )
    a, b = z3.BitVecs("a b", size)
    result, _ = case.computed([Scalar(a), Scalar(b)])
    differs = extend(size, a) * extend(size, b) != extend(size, a * b)
    assert z3.Solver().check(result.poison != differs) == z3.unsat


@pytest.mark.parametrize("name", ["divsi", "divui", "shrsi", "shrui"])
def test_exact_makes_poison_of_a_rest(name):
    case = flagged(f"arith.{name}", "i4 i4", "i4", isExact="unit")
    read = (lambda bits: signed(bits, BITS)) if name.endswith("si") else int
    for a, b in product(numbers(BITS), repeat=2):
        divisor = read(b) if name.startswith("div") else 1 << b
        if divisor == 0 or (read(a), divisor) == (-8, -1):
            expected = UNDEFINED
        elif read(a) % divisor or (name.startswith("shr") and b >= BITS):
            expected = POISON
        else:
            expected = read(a) // divisor % 16
        assert case.outcomes((a, b)) == {expected}, (a, b)


NSW, NUW = ({"overflowFlags": f"#arith.overflow<{flag}>"} for flag in ("nsw", "nuw"))
NNAN, NINF, NSZ = ({"fastmath": f"#arith.fastmath<{flag}>"} for flag in ("nnan", "ninf", "nsz"))
NNEG, TWO = {"nonNeg": "unit"}, "f32 f32"
EDGE_CASES = [
    ("arith.trunci", "i16", "i8", NSW, [-128], [-128]),
    ("arith.trunci", "i16", "i8", NSW, [128], [POISON]),
    ("arith.trunci", "i16", "i8", NUW, [255], [255]),
    ("arith.trunci", "i16", "i8", NUW, [-1], [POISON]),
    ("arith.extui", "i8", "i16", NNEG, [127], [127]),
    ("arith.extui", "i8", "i16", NNEG, [128], [POISON]),
    ("arith.uitofp", "i8", "f32", NNEG, [128], [POISON]),
    ("arith.index_castui", "i8", "index", NNEG, [128], [POISON]),
    ("arith.ceildivsi", "i8 i8", "i8", {}, [-128, -1], [UNDEFINED]),
    ("arith.floordivsi", "i8 i8", "i8", {}, [-128, -1], [UNDEFINED]),
    ("arith.ceildivui", "i8 i8", "i8", {}, [0, 0], [UNDEFINED]),
    ("arith.ceildivui", "i8 i8", "i8", {}, [128, 255], [1]),
    ("index.ceildivs", "index index", "index", {}, [-(2**63), 2], [OPEN]),
    ("math.ipowi", "i8 i8", "i8", {}, [0, -1], [UNDEFINED]),
    ("math.absi", "i8", "i8", {}, [-128], [-128]),
    ("arith.addf", TWO, "f32", NNAN, [INF, -INF], [POISON]),
    ("arith.addf", TWO, "f32", NNAN, [INF, 1], [INF]),
    ("arith.maxnumf", TWO, "f32", NNAN, [NAN, 1], [POISON]),
    ("arith.divf", TWO, "f32", NINF, [1, 0], [POISON]),
    ("arith.divf", TWO, "f32", NINF, [1, INF], [POISON]),
    ("arith.divf", TWO, "f32", NSZ, [1, 0], [INF, -INF]),
    ("arith.mulf", TWO, "f32", NSZ, [1, 0], [0.0, -0.0]),
    ("arith.mulf", TWO, "f32", NSZ, [1, 2], [2]),
    ("math.copysign", TWO, "f32", NSZ, [1, 0], [1, -1]),
    ("math.rsqrt", "f32", "f32", NSZ, [0], [INF, -INF]),
    ("arith.truncf", "f32", "f16", NINF, [1e9], [POISON]),
    ("math.isnan", "f32", "i1", NNAN, [NAN], [POISON]),
    ("arith.maxnumf", TWO, "f32", {}, [0.0, -0.0], [0.0, -0.0]),
    ("arith.minnumf", TWO, "f32", {}, [0.0, 0.0], [0.0]),
    ("arith.maximumf", TWO, "f32", {}, [0.0, -0.0], [0.0]),
    ("arith.addf", TWO, "f32", {}, [0.0, -0.0], [0.0]),
    ("arith.addf", TWO, "f32", {"roundingmode": "1 : i32"}, [0.0, -0.0], [0.0, -0.0]),
    ("arith.subf", TWO, "f32", {"roundingmode": "1 : i32"}, [1, 1], [-0.0]),
    ("math.fma", "f32 f32 f32", "f32", {"roundingmode": "2 : i32"}, [1, 1, 1e-30], [1 + 2**-23]),
    ("stablehlo.add", "i8 i8", "i8", {}, [127, 1], [OPEN]),
    ("stablehlo.add", "ui8 ui8", "ui8", {}, [127, 1], [128]),
    ("stablehlo.divide", "i8 i8", "i8", {}, [1, 0], [OPEN]),
    ("stablehlo.shift_left", "i8 i8", "i8", {}, [1, 8], [OPEN]),
    ("stablehlo.power", "i8 i8", "i8", {}, [11, 2], [121]),
    ("stablehlo.power", "i8 i8", "i8", {}, [12, 2], [OPEN]),
    ("stablehlo.convert", "f32", "i8", {}, [128], [OPEN]),
    ("stablehlo.convert", "f32", "f16", {}, [1 + 2**-12], [1.0]),
    ("stablehlo.convert", "i32", "f32", {}, [2**24 + 1], [OPEN]),
    ("stablehlo.convert", "i8", "ui8", {}, [-1], [OPEN]),
    ("tosa.add", "i32 i32", "i32", {}, [2**31 - 1, 1], [OPEN]),
    ("tosa.add", TWO, "f32", {}, [1e-40, 0], [1e-40, 0]),
    ("tosa.mul", "i32 i32 i8", "i32", {}, [2**16, 2**16, 0], [0]),
    ("tosa.mul", "i32 i32 i8", "i32", {}, [2**16, 2**16, 1], [OPEN]),
    ("tosa.pow", TWO, "f32", {}, [-1, 2], [OPEN]),
    ("tosa.cast", "f32", "i8", {}, [NAN], [OPEN]),
]


def bits(number, name):
    if isinstance(number, str):
        return number
    if name.startswith("f"):
        return edges(name)[2] if math.isnan(number) else float_bits(number, name)
    return number % (1 << (dtype(name).bits or 64))


@pytest.mark.parametrize(("name", "types", "result", "attributes", "given", "expected"), EDGE_CASES)
def test_an_edge_case(name, types, result, attributes, given, expected):
    case = flagged(name, types, result, **attributes)
    row = tuple(map(bits, given, case.operands))
    assert case.outcomes(row) == {bits(one, result) for one in expected}


def is_always(condition):
    return z3.Solver().check(z3.Not(condition)) == z3.unsat


def test_a_select_passes_on_the_poison_of_its_condition_and_of_the_arm_taken():
    c, a, b = (unknown(name, dtype(one)) for name, one in zip("cab", ("i1", "i8", "i8")))
    result, _ = flagged("arith.select", "i1 i8 i8", "i8").computed([c, a, b])
    assert is_always(result.poison == z3.Or(c.poison, z3.If(c.value == 1, a.poison, b.poison)))


@pytest.mark.parametrize("name", ["divsi", "remsi", "floordivsi"])
def test_dividing_by_poison_is_undefined_and_so_is_dividing_it_by_minus_one(name):
    poison, two, minus_one = (Scalar(z3.BitVecVal(one, 8)) for one in (5, 2, -1))
    poison = evolve(poison, poison=TRUE)
    case = flagged(f"arith.{name}", "i8 i8", "i8")
    for operands, expected in (
        ([two, poison], True),
        ([poison, minus_one], True),
        ([poison, two], False),
    ):
        assert is_always(z3.Or(case.computed(operands)[1].undefined) == expected)


def last_of(body):
    """The last op's result and trace. `%x` is a NaN with a sign and a payload."""
    module = parse_ir(f"func.func @f(%x: f32, %c: i1) {{\n{body}\nreturn }}")
    function, *ops, _ = (op for op in module.walk() if op.name != "builtin.module")
    inputs = known(parse_attribute("0xFFC00123 : f32")), unknown("c", dtype("i1"), False)
    execution = Execution(dict(zip(function.regions[0].blocks[0].arguments, inputs)))
    execution.run(ops)
    return execution.values[ops[-1].results[0]], execution.traces[ops[-1]]


def test_a_computed_nan_has_any_bits_even_beside_one_that_is_known():
    result, trace = last_of("""
        %sum = arith.addf %x, %x : f32
        %negated = arith.negf %x : f32
        %either = arith.select %c, %negated, %sum : f32
        %bits = arith.bitcast %either : f32 to i32""")
    assert len(trace.choices) == 1
    assert is_always(z3.Implies(z3.BitVec("c", 1) == 1, result.value == 0x7FC00123))
    assert is_always(z3.fpIsNaN(z3.fpBVToFP(result.value, z3.Float32())))
    assert z3.Solver().check(result.value == 0xFF800001) == z3.sat


def test_flags_that_no_formula_states_are_licences():
    _, trace = last_of("%0 = arith.mulf %x, %x fastmath<fast> : f32")
    assert set(trace.licences) == {"reassoc", "arcp", "contract", "afn"}
    _, trace = last_of("%0 = arith.mulf %x, %x fastmath<nnan> : f32")
    assert (trace.licences, trace.choices) == ({}, [])


@pytest.mark.parametrize("op", ["ub.poison : f32", "ub.poison <#ub.poison> : vector<2xi8>"])
def test_poison_can_be_written(op):
    assert z3.is_true(last_of(f"%0 = {op}")[0].poison)


@pytest.mark.parametrize(
    "op",
    [
        "arith.constant dense<1> : vector<2xi8>",
        "index.constant 1",
        "index.bool.constant true",
        "stablehlo.constant dense<1> : tensor<ui8>",
        "chlo.constant dense<1> : tensor<i8>",
        '"tosa.const"() <{values = dense<1> : tensor<2xi8>}> : () -> tensor<2xi8>',
    ],
)
def test_a_constant_has_its_value(op):
    assert last_of(f"%0 = {op}")[0].value.as_long() == 1
