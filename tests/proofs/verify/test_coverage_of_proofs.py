"""A proof covers all that `apply` rewrites, or it is no proof."""

import math
import random

import pytest
import z3

import pdlpy
from pdlpy.dialects.registry import all_shipped
from pdlpy.ir import floats, types
from pdlpy.proofs.verify.semantics import small_floats
from pdlpy.proofs.verify.semantics.scalars import NotModelledError, number_in
from tests.proofs.verify.semantics.cases import accepted, candidates
from tests.support import cli, run


def verdict(body):
    (found,) = pdlpy.verify(pdlpy.parse_patterns(f"pattern p priority 1 {{ {body} }}")).patterns
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "type_"),
    [
        ("r = arith.shli(x, arith.constant() {value = n}) where n > 63 replace r with arith.xori(x, x)", "i128"),
        ("r = arith.minsi(arith.andi(x, arith.constant() {value = 7}), arith.constant() {value = 16}) -> T replace r with arith.andi(x, arith.constant() {value = 7} -> T)", "i5"),
        ("r = arith.fptoui(arith.uitofp(x: T) -> F) -> T where F == f64, bits(T) < bits(F) replace r with x", "i63"),
        ("r = arith.ori(x, y) -> T where bits(T) == 40 replace r with x", "i40"),
        ("r = arith.ori(x, y) -> T where bits(T) % 8 == 1, bits(T) > 1 replace r with x", "i9"),
        ("r = arith.extui(arith.index_castui(x: index) -> i32) -> i64 replace r with arith.index_cast(x)", "index"),
        ("r = arith.index_cast(arith.index_cast(x: i64)) -> i64 replace r with x", "index"),
        ("r = arith.addf(x, x) where bits(x) > 64 replace r with x", "f80"),
        ('r = stablehlo.maximum(x, z) z = stablehlo.constant() {value = 0} where bits(dtype(x)) == 4 replace r with stablehlo.abs(x)', "i4"),
    ],
)  # fmt: skip
def test_a_rule_that_is_wrong_only_for_an_unusual_type_is_wrong(body, type_):
    found = verdict(body)
    assert found.verdict == "wrong"
    assert type_ in found.counterexample.module


@pytest.mark.slow
def test_a_rule_that_drops_an_operand_must_know_that_nothing_broadcasts():
    rule = "r = tosa.bitwise_and(tosa.bitwise_or(x: i32[...], y), x) {} replace r with x"
    assert "broadcast" in verdict(rule.format("")).reason
    assert verdict(rule.format("where present(elements(r))")).verdict == "proved"


def test_an_annotation_that_changes_a_value_is_judged():
    rule = 'r = arith.cmpf(x: f32, {}) {{predicate = "olt"}} annotate r {{predicate = "ogt"}}'
    assert [verdict(rule.format(other)).verdict for other in "yx"] == ["wrong", "proved"]


def test_nothing_is_proved_of_what_versions_of_mlir_disagree_on():
    for low, high in ("lo", "hi"), ("hi", "lo"):
        found = verdict(f"""r = math.clampf(x: f32, lo, hi)
          replace r with arith.maximumf(arith.minimumf(x, {high}), {low})""")
        assert (found.verdict, "disagree" in found.reason) == ("unknown", True)


def test_a_verdict_names_the_elements_that_it_leaves_out():
    found = verdict("r = stablehlo.select(c, x, x) replace r with x")
    assert "the elements are not complex" in found.assumes and "ui8" in found.types
    assert verdict("r = arith.ori(x, x) replace r with x").assumes == ()


UNDECIDED = {
    "verify": ["r = t.op(x) replace r with x"],
    "check": [
        "r = arith.addi(x, y) replace r with call(\"add\", x, y) }"
        " pattern q priority 0 shadowed_by p { r = arith.addi(x, y) annotate r {k}"
    ],
    "diff": [
        'r = t.op(x) {s = s} where len(split(s, ".")) > 9 annotate r {k}',
        'r = t.op(x) {s = s} where len(split(s, ".")) > 9, contains(s, "..") annotate r {k}',
    ],
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("command", UNDECIDED)
def test_what_is_undecided_has_a_status_of_its_own(command, tmp_path):
    paths = [tmp_path / f"{at}.pdl" for at in range(len(UNDECIDED[command]))]
    for path, body in zip(paths, UNDECIDED[command]):
        path.write_text(f"pattern p priority 1 {{ {body} }}")
    assert cli(command, *paths).returncode == 3
    assert cli(command, *paths, "--allow-unknown").returncode == 0
    assert not getattr(pdlpy, command)(*map(pdlpy.load_patterns, paths)).passed


@pytest.mark.llvm
def test_an_op_is_said_to_trap_if_its_formula_can_be_undefined():
    definitions, checked = dict(all_shipped()), set()
    every = candidates("arith", "index", "math", "stablehlo", "tosa")
    on_integers = [one for one in every if {*one.operands, *one.results} <= {"i32", "index"}]
    for case in accepted("mlir-opt-22", on_integers) + accepted("iree-opt", on_integers):
        try:
            trace = case.symbolic[1]
        except NotModelledError:
            continue
        checked.add(case.name)
        if z3.Solver().check(z3.Or(False, *trace.undefined)) == z3.sat:
            assert definitions[case.name].value.trap, case.name
    assert {"arith.remsi", "index.divu", "math.ipowi", "arith.addi"} <= checked


SMALL = [one for one in map(pdlpy.parse_type, types.FLOATS) if small_floats.is_emulated(one)]


@pytest.mark.llvm
@pytest.mark.parametrize("dtype", SMALL, ids=str)
def test_a_small_float_rounds_as_in_mlir(dtype):
    draw, largest = random.Random(0), floats.largest(dtype)
    numbers = [floats.from_bits(dtype, draw.getrandbits(dtype.bits)) for _ in range(40)]
    numbers = [n * draw.choice([1, 1.0625, 1.125, 1.25, 1.5]) for n in numbers if math.isfinite(n)]
    numbers += [largest * factor for factor in (1.01, 1.25, 4)]
    text = "".join(f'"t.op"() {{n = {number:.20e} : {dtype}}} : () -> ()\n' for number in numbers)
    printed = pdlpy.parse_ir(run("mlir-opt-22", "--allow-unregistered-dialect", text=text))
    theirs = [op.attributes["n"].value for op in printed.walk() if op.name == "t.op"]
    assert [repr(floats.round_to(dtype, number)) for number in numbers] == list(map(repr, theirs))
    for number, expected in zip(numbers, theirs):
        given = z3.FPVal(number, z3.Float64()), dtype, z3.RNE()
        is_open = small_floats.is_unspecified(*given)
        if is_open is None or z3.is_false(z3.simplify(is_open)):
            assert repr(number_in(small_floats.rounded(*given), dtype)) == repr(expected)


@pytest.mark.parametrize(("key", "verdicts"), [("predicate", ["unknown"]), ("my.predicate", [])])
def test_a_plain_key_may_be_the_own_attribute_of_an_op_with_no_definition(key, verdicts):
    rule = f"pattern p priority 1 {{ r = llvm.icmp(x, y) annotate r {{{key} = 1}} }}"
    report = pdlpy.verify(pdlpy.parse_patterns(rule))
    assert [pattern.verdict for pattern in report.patterns] == verdicts


def test_a_width_that_a_rule_computes_with_is_tried():
    rule = (
        "r = arith.addi(x, y) -> T replace r with if bits(T) % 12 == 0 then x else arith.addi(y, x)"
    )
    assert verdict(rule).types == ("i12",)
