"""Rules that fold constants give the very bits that MLIR's own folders give."""

import random
import re

import pytest

from tests.support import rewrite, run

pytestmark = pytest.mark.llvm

MANTISSAS = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}
MANTISSAS |= {"f8E5M2": 2, "f8E4M3": 3, "f8E3M4": 4, "f8E4M3FN": 3}
MANTISSAS |= {"f8E4M3FNUZ": 3, "f8E5M2FNUZ": 2, "f8E4M3B11FNUZ": 3}
FLOAT_OPS = {
    "arith.addf": "a + b",
    "arith.subf": "a - b",
    "arith.mulf": "a * b",
    "arith.divf": "a / b",
    "arith.minimumf": "min(a, b)",
    "arith.maximumf": "max(a, b)",
    "arith.negf": "-a",
    "math.absf": "abs(a)",
}
INTEGER_OPS = {
    "arith.addi": "wrap(a + b, T)",
    "arith.subi": "wrap(a - b, T)",
    "arith.muli": "wrap(a * b, T)",
    "arith.andi": "wrap(a & b, T)",
    "arith.ori": "wrap(a | b, T)",
    "arith.xori": "wrap(a ^ b, T)",
    "arith.maxsi": "wrap(max(signed(a, T), signed(b, T)), T)",
    "arith.minui": "wrap(min(unsigned(a, T), unsigned(b, T)), T)",
}
SHIFTS = {
    "arith.shli": "wrap(a << b, T)",
    "arith.shrsi": "wrap(signed(a, T) >> b, T)",
    "arith.shrui": "wrap(unsigned(a, T) >> b, T)",
}


def width(type_):
    return 64 if type_ == "index" else int(re.search(r"\d+", type_)[0])


def arity(formula):
    return 2 if re.search(r"\bb\b", formula) else 1


def rules(formulas):
    constants = "arith.constant() {value = a}", "arith.constant() {value = b}"
    return "\n".join(
        f"pattern fold_{name} priority 1 {{ op = {name}({', '.join(constants[: arity(formula)])})"
        f" -> T replace op with arith.constant() {{value = {formula}}} }}"
        for name, formula in formulas.items()
    )


def module(cases, type_):
    """A function for each op and its constants."""
    functions = []
    for number, (name, values) in enumerate(cases):
        written = [f"dense<{one}>" if "<" in type_ else one for one in values]
        lines = [f"%c{at} = arith.constant {one} : {type_}" for at, one in enumerate(written)]
        lines.append(f"%r = {name} {', '.join(f'%c{at}' for at in range(len(values)))} : {type_}")
        body = "\n".join([*lines, f"return %r : {type_}"])
        functions.append(f"func.func @f{number}() -> {type_} {{\n{body}\n}}")
    return "\n".join(functions)


def constants(text, *flags):
    return re.findall(r"arith\.constant (.*)", run("mlir-opt-22", *flags, text=text))


def assert_folds_alike(patterns, cases, type_):
    before = module(cases, type_)
    ours, theirs = constants(rewrite(patterns, before)[0]), constants(before, "--canonicalize")
    assert len(ours) == len(theirs) == len(cases)
    assert [one for one in zip(cases, ours, theirs) if one[1] != one[2]] == []


def edge_cases(type_):
    """Zero, subnormals, one, the largest values, infinity and NaNs, with both signs."""
    sign, unit = 1 << width(type_) - 1, 1 << MANTISSAS[type_]
    infinity = sign - unit
    sizes = 0, 1, unit - 1, unit, sign // 2 - unit, infinity - 1, infinity, infinity + 1, sign - 1
    return [hex(size | negative) for size in (*sizes, sign - 2) for negative in (0, sign)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dtype", "type_"),
    [*zip(MANTISSAS, MANTISSAS), ("bf16", "tensor<2x3xbf16>"), ("f32", "vector<4xf32>")],
)
def test_floats_fold_as_in_mlir(dtype, type_):
    chooser, edges, cases = random.Random(type_), edge_cases(dtype), []
    for name, formula in FLOAT_OPS.items():
        for _ in range(60):
            first = chooser.getrandbits(width(dtype))
            near = first ^ chooser.getrandbits(MANTISSAS[dtype] + 2)
            pair = chooser.choice(
                [chooser.choices(edges, k=2), [hex(first), hex(near)]] * 2
                + [[hex(first), chooser.choice(edges)]]
            )
            cases.append((name, pair[: arity(formula)]))
    assert_folds_alike(rules(FLOAT_OPS), cases, type_)


@pytest.mark.parametrize("type_", ["f32", "f64"])
def test_square_roots_fold_as_in_mlir(type_):
    chooser = random.Random(type_)
    cases = [("math.sqrt", [hex(chooser.getrandbits(width(type_) - 2))]) for _ in range(50)]
    assert_folds_alike(rules({"math.sqrt": "sqrt(a)"}), cases, type_)


@pytest.mark.parametrize("type_", ["i4", "i8", "i32", "i64", "index", "vector<2xi16>"])
def test_integers_fold_as_in_mlir(type_):
    chooser, bits = random.Random(type_), width(type_.removeprefix("vector<2x"))

    def number():
        return chooser.getrandbits(bits) - (1 << bits - 1)

    cases = [(name, [number(), number()]) for name in INTEGER_OPS for _ in range(15)]
    cases += [(name, [number(), chooser.randrange(bits)]) for name in SHIFTS for _ in range(15)]
    assert_folds_alike(rules(INTEGER_OPS | SHIFTS), cases, type_)
