"""`wide_int`, on programs that are run before and after."""

import itertools
import re
from functools import cache
from random import Random

import pytest

import pdlpy
from tests.rewrite import carrying, imperative
from tests.support import REPOSITORY, rewrite, run

pytestmark = pytest.mark.llvm
RANDOM = [Random(n).getrandbits(64 - n % 3 * 13) - 2**40 for n in range(5)]
NUMBERS = [n for n in (*carrying.EDGES, *RANDOM, 2**53 + 2**29 + 1) if -(2**63) <= n < 2**63]
FLOATS = [0.0, -0.75, 1.5, 4294967295.5, 4294967296.0, 9.2e18, 1234567890123.25]


@cache
def library():
    return pdlpy.load_patterns("wide_int")


def narrowed(text):
    output, result = rewrite(library(), text)
    assert result.settled and not result.refused, (result.left, result.refused)
    assert not re.search(r"(?<!array<)i64(?![,}])", output.replace("xi64>", "i64 "))
    return output, result


def binary(name, is_defined=lambda a, b: True):
    pairs = [pair for pair in itertools.product(NUMBERS, NUMBERS) if is_defined(*pair)]
    return f"%r = arith.{name} %a, %b : i64", "i64", pairs


def through(there, type_, back):
    """The value goes to another type, and comes back."""
    body = f"%t = arith.{there} %a : i64 to {type_}\n%r = arith.{back} %t : {type_} to i64"
    return body, "i64", [(n, 0) for n in NUMBERS]


def to_float(name, type_):
    bits = f"i{type_.lstrip('bf')}"
    body = f"%t = arith.{name} %a : i64 to {type_}\n%u = arith.bitcast %t : {type_} to {bits}\n"
    last = "arith.ori %u, %u : i64" if bits == "i64" else f"arith.extui %u : {bits} to i64"
    return f"{body}%r = {last}", "i64", [(n, 0) for n in NUMBERS]


def from_float(name, type_):
    body = f"%r = arith.{name} %a : {type_} to i64"
    numbers = FLOATS + [-n for n in FLOATS[2:]] * (name == "fptosi")
    return body, type_, [(f"{n:.17e}", "0.0") for n in numbers]


def fits(a, b):
    return b != 0 and (a, b) != (-(2**63), -1)


def second(name, type_="i64"):
    last = "arith.xori %t#0, %t#1 : i64" if type_ == "i64" else "arith.select %t#1, %t#0, %a : i64"
    return f"%t:2 = arith.{name} %a, %b : i64{', i1' * (type_ == 'i1')}\n%r = {last}", *binary("")[
        1:
    ]


CASES = {
    **{name: binary(name) for name in carrying.Function.OPS},
    **{name: binary(name, lambda a, b: 0 <= b < 64) for name in ("shli", "shrui", "shrsi")},
    **{f"{name}{sign}": binary(f"{name}{sign}", fits) for name in ("div", "rem", "ceildiv") for sign in ("si", "ui")},
    "floordivsi": binary("floordivsi", fits),
    "addui_extended": second("addui_extended", "i1"),
    **{name: second(name) for name in ("mului_extended", "mulsi_extended")},
    **{
        how: (f"%t = arith.cmpi {how}, %a, %b : i64\n%r = arith.extsi %t : i1 to i64", *binary("")[1:])
        for how in ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
    },
    **{f"{back} {bits}": through("trunci", f"i{bits}", back) for bits in (8, 32, 40) for back in ("extsi", "extui")},
    **{f"{there} 128": through(there, "i128", "trunci") for there in ("extsi", "extui")},
    **{name: through(name, "index", name) for name in ("index_cast", "index_castui")},
    **{f"{name} {to}": to_float(name, to) for name in ("sitofp", "uitofp") for to in ("f32", "f64")},
    **{f"{name} {of}": from_float(name, of) for name in ("fptosi", "fptoui") for of in ("f32", "f64")},
    "bitcast": through("bitcast", "f64", "bitcast"),
    "bitcast to itself": through("bitcast", "i64", "bitcast"),
}  # fmt: skip


def program(cases):
    """Each case is a function, which is called on each of its pairs."""
    functions, calls = [f"func.func @note(%v: i64) {{\n{carrying.Function.SHOW}\nreturn\n}}"], []
    for number, (body, type_, pairs) in enumerate(cases):
        note = "call @note(%r) : (i64) -> ()"
        functions.append(
            f"func.func @f{number}(%a: {type_}, %b: {type_}) {{\n{body}\n{note}\nreturn\n}}"
        )
        names = {n: f"%c{number}_{at}" for at, n in enumerate({n for pair in pairs for n in pair})}
        calls += [f"{name} = arith.constant {n} : {type_}" for n, name in names.items()]
        calls += [
            f"call @f{number}({names[a]}, {names[b]}) : ({type_}, {type_}) -> ()" for a, b in pairs
        ]
    return "\n".join([*functions, "func.func @main() {", *calls, "return\n}"])


def printed(text):
    """LLVM has no rounding divisions."""
    return imperative.printed(run("mlir-opt-22", "--arith-expand", text=text))


@pytest.mark.slow
def test_each_op_gives_the_same_on_edge_values():
    text = program(CASES.values())
    output, result = narrowed(text)
    assert set(result.counts) == set(library().names)
    assert printed(output) == printed(text)


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(10, 50), marks=pytest.mark.slow)])
def test_random_programs_print_the_same(seeds):
    text = carrying.program(carrying.Function, seeds)
    assert printed(narrowed(text)[0]) == printed(text)


def test_vectors_and_tensors_become_two():
    for type_ in "vector<2xi64>", "tensor<2xi64>":
        text = f"""func.func @f(%a: {type_}) -> {type_} {{
          %c = arith.constant dense<[4294967297, -2]> : {type_}
          %r = arith.divsi %a, %c : {type_}
          return %r : {type_}
        }}"""
        output = run("mlir-opt-22", text=narrowed(text)[0])
        assert "dense<[1, -2]>" in output and "dense<[1, -1]>" in output


def test_memory_of_the_wide_type_is_an_error():
    _, result = rewrite(library(), "func.func private @f(memref<4xi64>)")
    assert "memref<4xi64> needs a `type` line of its own" in result.failure


@pytest.mark.slow
def test_verify_proves_all_but_products_divisions_and_floats():
    hard = re.compile("mul|div|rem|fp|float")
    for name in (name for name in library().names if not hard.search(name)):
        assert pdlpy.verify(library(), pattern=name).passed, name


@pytest.mark.parametrize(
    ("pattern", "right", "wrong"),
    [
        ("addi", "bit(low.1, a[0])", "number(0, a[0])"),
        ("shli", 'compare("uge", n, number(32, n))', 'compare("ugt", n, number(32, n))'),
        ("constant", "e[0] >> 32", "e[0] >> 31"),
    ],
)
def test_verify_refutes_a_slip(pattern, right, wrong):
    text = (REPOSITORY / "patterns" / "wide_int.pdl").read_text()
    assert right in text
    (verdict,) = pdlpy.verify(
        pdlpy.parse_patterns(text.replace(right, wrong)), pattern=pattern
    ).patterns
    assert verdict.verdict == "wrong"
    run("mlir-opt-22", text=verdict.counterexample.rewritten)
