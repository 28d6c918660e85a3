"""Right rules are proved, wrong ones refuted, and the rest is unknown with the reason."""

import json
import os
import pty
import signal
import subprocess
import sys
import time

import pytest

import pdlpy
from tests.support import cli, run

INTEGERS = ("i1", "i8", "i16", "i32", "i64", "index")
FLOATS = ("f16", "bf16", "f32", "f64")


def constant(value):
    return f"arith.constant() {{value = {value}}}"


def verdict(match, new, where="true", **options):
    text = f"pattern p priority 1 {{ r = {match}  where {where}  replace r with {new} }}"
    (found,) = pdlpy.verify(pdlpy.parse_patterns(text, **options)).patterns
    return found


NSW, FAST = '{overflowFlags = "nsw"}', '{fastmath = "fast"}'
RIGHT = {
    "self": ("arith.subi(x, x)", constant(0), "true", INTEGERS),
    "only where it fits": (
        f"arith.muli(x, {constant(8)}) -> T",
        f"arith.shli(x, {constant(3)} -> T)",
        "true",
        INTEGERS[1:],
    ),
    "no overflow": (f"arith.divsi(arith.muli(x, c) {NSW}, c)", "x", "true", INTEGERS),
    "remainder": (
        "arith.remui(x, y)",
        "arith.subi(x, arith.muli(arith.divui(x, y), y))",
        "true",
        INTEGERS,
    ),
    "folding": (
        f"arith.muli({constant('a')}, {constant('b')}) -> T",
        constant("wrap(a * b, T)"),
        "true",
        INTEGERS,
    ),
    "folding floats": (
        f"arith.divf({constant('a')}, {constant('b')})",
        constant("a / b"),
        "true",
        FLOATS,
    ),
    "undefined anyway": (f"arith.divui(x, {constant(0)})", "x", "true", INTEGERS),
    "minus zero": (f"commutative arith.addf(x, {constant('-0.0')})", "x", "true", FLOATS),
    "no signed zeros": (
        f"arith.addf(x: f32, {constant('0.0')}) {{fastmath = f}}",
        "x",
        '"nsz" in f',
        ("f32",),
    ),
    "flags passed on": ("arith.muli(x, y)", "arith.muli(y, x) {attrs(r)...}", "true", INTEGERS),
    "a type that it names": (f"arith.andi(x: i4, {constant(15)})", "x", "true", ("i4",)),
    "any of some ops": ("_(x, x)", "x", 'name(r) in ("arith.andi", "arith.ori")', INTEGERS),
    "any function": (
        "math.exp(arith.negf(arith.negf(x: f32)))",
        "math.exp(x)",
        "true",
        ("f32",),
    ),
    "uses do not matter": (
        "arith.xori(arith.xori(x, y), y)",
        "x",
        "uses(operand(r, 0)) == 1",
        INTEGERS,
    ),
    "shapes do not matter": (
        "stablehlo.multiply(x: f32[M, 64], stablehlo.constant() {value = 1})",
        "x",
        "M % 16 == 0",
        ("f32",),
    ),
    "another attribute": ("arith.andi(x, x) {my.note = 3}", "x", "true", INTEGERS),
    "a dynamic shape": ("arith.andi(x: `tensor<?xi32>`, x)", "x", "true", ("i32",)),
    "a user of an operand": ("arith.ori(x, y)  other = arith.ori(y, x)", "other", "true", INTEGERS),
    "a splat of false": (
        "tosa.logical_xor(x, x)",
        "tosa.const() {values = false}",
        "true",
        ("i1",),
    ),
    "a branch": (
        f"arith.muli(x: i8, {constant('c')})",
        f"if c == 0 then {constant(0)} -> i8 else if c == 1 then x else arith.addi(x, x)",
        "0 <= c <= 2",
        ("i8",),
    ),
}
WRONG = {
    "overflow": ("arith.divsi(arith.muli(x, c), c)", "x", "true", "i8"),
    "plus zero": (f"arith.addf(x, {constant('0.0')})", "x", "true", "-0.0"),
    "another op": ("arith.subi(x, y)", "arith.addi(x, y)", "true", "i8"),
    "only when wide": (f"arith.andi(x, {constant(0xFFFFFFFF)})", "x", "true", "i64"),
    "a new flag": ("arith.addi(x: i8, y)", f"arith.addi(y, x) {NSW}", "true", "becomes poison"),
    "a flag that is not mentioned": (
        "arith.select(c, arith.addi(x, y), arith.addi(x, y)) -> i8",
        "operand(r, 1)",
        "true",
        "becomes poison",
    ),
    "poison in an input": (
        f"arith.select(c, x: i1, {constant(0)})",
        "arith.andi(c, x)",
        "true",
        "becomes poison",
    ),
    "new undefined behaviour": (
        "arith.andi(x: i8, x)",
        "arith.addi(x, arith.remui(x, x))",
        "true",
        "undefined behaviour",
    ),
    "any predicate": ("arith.cmpi(x, x)", constant("true"), "true", "was false"),
    "a narrow middle": ("arith.index_cast(arith.index_cast(x: T)) -> T", "x", "true", "index"),
    "a NaN": ('arith.cmpf(x, x) {predicate = "oeq"}', constant("true"), "true", "was false"),
    "rounding": (
        "arith.addf(arith.addf(x, y), z)",
        "arith.addf(x, arith.addf(y, z))",
        "true",
        "f16",
    ),
    "the rounding mode of a cast": (
        "arith.truncf(x: f32) {roundingmode = _ default 0} -> f16",
        "arith.truncf(x) -> f16",
        "true",
        "f16",
    ),
    "a special value": (f"math.powf(x: f32, {constant(0.5)})", "math.sqrt(x)", "true", "-0.0"),
    "wrong however fast": (
        f"arith.addf(arith.addf(x, y) {FAST}, z) {FAST}",
        "arith.addf(x, arith.subf(y, z))",
        "true",
        "f16",
    ),
    "any op but one": ("_(x, x)", "x", 'name(r) in ("arith.andi", "arith.xori")', "i1"),
    "a user of an operand": (
        "arith.addi(x, y)  other = arith.addi(y, x)",
        "other",
        "true",
        "poison",
    ),
    "an unsigned type": (
        'stablehlo.compare(stablehlo.not(x), z) {comparison_direction = "LT"} -> T'
        "  z = stablehlo.constant() {value = 0}",
        'stablehlo.compare(x, z) {comparison_direction = "GE"} -> T',
        "bits(dtype(x)) > 1",
        "ui4",
    ),
    "a type that only the rewrite names": (
        "arith.ori(x, x) -> T",
        "if T == i4 then arith.xori(x, x) else x",
        "true",
        "i4",
    ),
    "under not": (
        "arith.subi(x: i8, y)",
        constant(0),
        'x == y or not name(y) != "arith.constant"',
        "i8",
    ),
    "a constant whose elements differ": (
        f'arith.cmpi(arith.ori(x, {constant("c")}), {constant(0)}) {{predicate = "ne"}}',
        constant(1),
        "c != 0",
        "vector",
    ),
}
UNKNOWN = {
    "no definition": ("my.op(x)", "x", "true", "my.op has no semantics"),
    "a new op with none": ("arith.andi(x, x)", "my.op(x)", "true", "my.op has no semantics"),
    "an operand with none": ("arith.negf(my.neg(x))", "x", "true", "my.neg has no semantics"),
    "any op": ("_(x, x)", "x", "true", "of any name"),
    "a family of ops": ("_(x, x)", "x", 'starts_with(name(r), "arith.and")', "of any name"),
    "ill typed": ("arith.addi(x: f32, y)", "x", "true", "matches nothing"),
    "a contradiction": (f"arith.addi(x, {constant('c')})", "x", "c > 1, c < 1", "matches nothing"),
    "always refused": ("arith.extsi(x)", "x", "true", "always refused"),
    "never found": ("arith.andi(x, x)", "x", "uses(x) == 0", "no IR was found"),
    "reassociation": (
        f"arith.addf(arith.addf(x: f16, y) {FAST}, z) {FAST}",
        "arith.addf(x, arith.addf(y, z))",
        "true",
        "reassoc",
    ),
    "a new licence": (
        "arith.negf(x)",
        'arith.negf(x) {fastmath = "reassoc"}',
        "true",
        "has the flag reassoc",
    ),
    "a licence that spreads": (
        'arith.addf(arith.mulf(x, y), z) {fastmath = "contract"}',
        "arith.addf(arith.mulf(x, y) {attrs(r)...}, z) {attrs(r)...}",
        'not has(r, "roundingmode")',
        "has the flag contract",
    ),
    "a function": (
        f"math.powf(x: f16, {constant(0.5)}) {{fastmath = `#arith.fastmath<ninf,nsz>`}}",
        "math.sqrt(x) {attrs(r)...}",
        "true",
        "powf",
    ),
    "not specified": ("stablehlo.negate(stablehlo.negate(x))", "x", "true", "not specified"),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", RIGHT)
def test_a_right_rule_is_proved_for_its_types(case):
    *rule, types = RIGHT[case]
    found = verdict(*rule)
    usual = tuple(one for one in found.types if one in (*INTEGERS, *FLOATS, *types))
    assert (found.verdict, found.reason, usual) == ("proved", None, types)


@pytest.mark.slow
@pytest.mark.llvm
@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_rule_is_refuted_on_a_valid_module(case):
    *rule, clue = WRONG[case]
    found = verdict(*rule)
    assert found.verdict == "wrong", found.reason
    assert clue in f"{found.types} {found.reason} {found.counterexample.module}"
    for text in found.counterexample.module, found.counterexample.rewritten:
        run("iree-opt" if "stablehlo" in text else "mlir-opt-22", text=text)


@pytest.mark.slow
@pytest.mark.parametrize("case", UNKNOWN)
def test_what_is_not_modelled_is_unknown(case):
    *rule, reason = UNKNOWN[case]
    found = verdict(*rule)
    assert found.verdict == "unknown" and reason in found.reason


@pytest.mark.llvm
@pytest.mark.parametrize("case", ["overflow", "another op", "only when wide"])
def test_mlir_computes_the_values_of_a_counterexample(case):
    found = verdict(*WRONG[case][:3]).counterexample
    types = ", ".join(step.type for step in found.inputs)
    names = ", ".join(step.name for step in found.inputs)
    lines = [f"{step.name} = arith.constant {step.value} : {step.type}" for step in found.inputs]
    result = found.before[-1]
    lines += [f"%out = call @example({names}) : ({types}) -> {result.type}"]
    main = f"func.func @main() -> {result.type} {{ {' '.join(lines)} return %out : {result.type} }}"
    folded = (
        run("mlir-opt-22", "--inline", text=text + main).partition("@main")[2]
        for text in (found.module, found.rewritten)
    )
    was, now = (text.partition("arith.constant ")[2].split()[0] for text in folded)
    assert found.difference == f"%r was {was}, and becomes {now}"


@pytest.mark.parametrize(("new", "expected"), [("x", "proved"), (constant(0), "wrong")])
def test_a_condition_in_python_is_taken_both_ways(new, expected):
    natives = {"constraints": {"fine": lambda value: True}}
    assert verdict("arith.andi(x, x)", new, "fine(x)", **natives).verdict == expected


def test_an_example_that_python_does_not_let_through_is_not_shown():
    natives = {"constraints": {"fine": lambda value: False}}
    found = verdict("arith.andi(x: i8, x)", constant(0), "fine(x)", **natives)
    assert found.verdict == "unknown" and "Python" in found.reason


PDL = """pdl.pattern @NAME : benefit(1) {
  %t = pdl.type
  %x = pdl.operand : %t
  %op = pdl.operation "arith.NAME"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  pdl.rewrite %op { pdl.replace %op with (%x : !pdl.value) }
}
"""
RULES = """param fast in (yes, no) = no
pattern right priority 1 { r = arith.andi(x, x)  replace r with x }
pattern wrong priority 1 { r = arith.subi(x, y)  replace r with arith.addi(x, y) }
pattern marks priority 1 { r = arith.muli(x, y)  annotate r { seen } }
pattern off priority 1 { r = arith.xori(x, y)  where fast == yes  replace r with x }
"""


def test_rules_in_pdl_are_verified_too():
    patterns = pdlpy.parse_patterns(PDL.replace("NAME", "andi") + PDL.replace("NAME", "xori"))
    verdicts = {one.name: one.verdict for one in pdlpy.verify(patterns).patterns}
    assert verdicts == {"andi": "proved", "xori": "wrong"}


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "rules.pdl").write_text(RULES)
    return tmp_path / "rules.pdl"


def test_the_json_and_the_exit_status(rules):
    done = cli("verify", rules, "--format", "json")
    right, wrong = json.loads(done.stdout)["patterns"]
    assert done.returncode == 1
    nothing = {"ranks": None, "assumes": [], "tried": 0, "reason": None, "counterexample": None}
    types = ["i1", "i3", "i8", "i16", "i32", "i33", "i64", "index", "i128"]
    assert right == {"name": "right", "verdict": "proved", "types": types, **nothing}
    example = wrong["counterexample"]
    assert list(example) == ["module", "rewritten", "inputs", "before", "after"]
    x, y = (int(example["inputs"][name]) for name in ("%x", "%y"))
    assert (int(example["before"]["%r"]) - (x - y)) % 256 == 0


@pytest.mark.slow
def test_one_pattern_and_the_parameters(rules):
    assert cli("verify", rules, "--pattern", "right").returncode == 0
    assert cli("verify", rules, "--pattern", "off").returncode == 0
    assert cli("verify", rules, "--pattern", "off", "-D", "fast=yes").returncode == 1
    mistyped = cli("verify", rules, "--pattern", "rigth")
    assert mistyped.returncode == 2 and "did you mean 'right'" in mistyped.stderr


HARD = """pattern hard priority 1 {
  r = arith.divf(arith.mulf(x: f64, y), y)
  replace r with arith.divf(arith.mulf(arith.negf(x), y), arith.negf(y))
}"""


def test_a_proof_that_runs_out_of_time_is_unknown():
    (found,) = pdlpy.verify(pdlpy.parse_patterns(HARD), timeout=0.3).patterns
    assert (found.verdict, found.types) == ("unknown", ()) and "0.3 s" in found.reason


@pytest.mark.slow
@pytest.mark.parametrize(
    "others", ["", HARD.replace("hard", "harder")], ids=["alone", "in workers"]
)
def test_a_terminal_shows_a_bar_and_ctrl_c_ends_the_proof(tmp_path, others):
    (tmp_path / "hard.pdl").write_text(HARD + others)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "pdlpy", "verify", tmp_path / "hard.pdl", "--timeout", "9999"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stderr=theirs, env=environment) as process:
        try:
            shown = b""
            while b"Proving" not in shown:
                shown += os.read(ours, 1000)
            time.sleep(1)  # so that it is inside z3
            process.send_signal(signal.SIGINT)
            assert process.wait(60) in (130, -signal.SIGINT)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
