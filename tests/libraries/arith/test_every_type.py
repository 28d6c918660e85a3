"""What is proved holds at every type that `apply` takes, also at those that `verify` never tries."""

from functools import cache
from itertools import product
from random import Random

import pytest

import pdlpy
from tests.libraries.arith.folding import changed, with_a_narrow_index, with_inputs
from tests.libraries.arith.programs import FLOATS, INTEGERS, WIDTHS, Program, digits_of, edge_bits
from tests.support import rewrite

pytestmark = pytest.mark.llvm


def before_and_after(programs):
    arith, sides = pdlpy.load_patterns("arith"), ([], [])
    for program in programs:
        simplified, result = rewrite(arith, program.text)
        for _ in range(3 * bool(result.applied)):
            lanes = range(program.lanes or 1)
            constants = {
                name: program.constant_text(
                    dtype, [edge_bits(program.random, dtype) for _ in lanes]
                )
                for name, dtype in program.arguments
            }
            for side, text in zip(sides, (program.text, simplified)):
                side.append(with_inputs(text, constants))
    return ["\n".join(side) for side in sides]


@pytest.mark.slow
def test_arith_keeps_the_values_of_every_float_and_of_odd_and_wide_integers():
    programs = [Program(seed, dtypes=list(WIDTHS), has_flags=False) for seed in range(700)]
    assert {one.dtype for program in programs for one in program.results} == set(WIDTHS)
    wrong, compared = changed(*before_and_after(programs))
    assert (wrong, compared > 1000) == ([], True)


@pytest.mark.slow
def test_arith_keeps_the_values_where_an_index_has_32_bits():
    dtypes = ["index"] * 5 + ["i8", "i32", "i64", "f32", "f64"]
    programs = [Program(seed, dtypes=dtypes, has_flags=False) for seed in range(400)]
    wrong, compared = changed(*map(with_a_narrow_index, before_and_after(programs)))
    assert (wrong, compared > 500) == ([], True)


# An op on x and a constant c, a condition, and what replaces the op. Some are right only for the
# usual types.
RULES = [
    ("shrui", "c >= 64", "arith.constant() {value = 0}"),
    ("shrui", "c >= bits(T)", "arith.constant() {value = 0}"),
    ("shrui", "c == 0", "x"),
    ("andi", "c == 18446744073709551615", "x"),
    ("andi", "c == -1", "x"),
    ("minui", "unsigned(c, T) >= 4294967295", "x"),
    ("addi", "c == 4294967296, T == index", "x"),
    ("divui", "c > 4294967296, T == index", "arith.constant() {value = 0}"),
    ("maxsi", "c == -(1 << bits(T) - 1)", "x"),
    ("muli", "c == 2", "arith.addi(x, x)"),
    ("muli", "c == 64, bits(T) > 8", "arith.shli(x, arith.constant() {value = 6} -> T)"),
    ("mulf", "c == 1.0", "x"),
    ("mulf", "c == 2.0", "arith.addf(x, x)"),
    ("mulf", "c == -1.0", "arith.negf(x)"),
    ("maximumf", "c == rounded(-1e308 * 10, T)", "x"),
    ("addf", "c == rounded(-0.0, T)", "x"),
]
NUMBERS = [0, 2, 64, 65, 256, -1, 2**32 - 1, 2**32, 2**32 + 1, 2**64 - 1]


def constants_of(dtype):
    if dtype in FLOATS:
        random = Random(dtype)
        edges = {digits_of(dtype, edge_bits(random, dtype)) for _ in range(30)}
        return ["1.0", "2.0", *(["-1.0", "-0.0"] if dtype != "f8E8M0FNU" else []), *sorted(edges)]
    size = 1 << WIDTHS[dtype]
    return [digits_of(dtype, bits) for bits in {n % size for n in [*NUMBERS, size // 2]}]


@cache
def functions(name):
    dtypes = FLOATS if name.endswith("f") else [*INTEGERS, "index"]
    return [
        (
            dtype,
            f"func.func @f(%x: {dtype}) -> {dtype} {{\n%c = arith.constant {constant} : {dtype}\n"
            f"%r = arith.{name} %x, %c : {dtype}\nreturn %r : {dtype}\n}}",
        )
        for dtype in dtypes
        for constant in constants_of(dtype)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "condition", "new"), RULES)
def test_a_rule_is_proved_just_if_it_keeps_the_values_wherever_it_fires(name, condition, new):
    patterns = pdlpy.parse_patterns(f"""pattern p priority 1 {{
      r = arith.{name}(x, arith.constant() {{value = c}}) -> T
      where {condition}
      replace r with {new}
    }}""")
    sides, random = ([], []), Random(0)
    for dtype, text in functions(name):
        rewritten, result = rewrite(patterns, text)
        inputs = {edge_bits(random, dtype) for _ in range(20 * bool(result.applied))}
        for bits, (side, function) in product(sorted(inputs), zip(sides, (text, rewritten))):
            constant = f"arith.constant {digits_of(dtype, bits)} : {dtype}"
            side.append(with_inputs(function, {"%x": constant}))
    texts = ["\n".join(side) for side in sides]
    is_wrong = changed(*texts)[0] or changed(*map(with_a_narrow_index, texts))[0]
    assert sides[0]
    assert pdlpy.verify(patterns, timeout=300).patterns[0].verdict == (
        "wrong" if is_wrong else "proved"
    )
