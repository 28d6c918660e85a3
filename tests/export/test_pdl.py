"""Exported PDL does in MLIR what the rules do in pdlpy, or says how it differs, or is refused."""

import re

import pytest

import pdlpy
from pdlpy.export.pdl.write import HIGHEST_BENEFIT, Rank, benefits
from tests.export.pdl_cases import CASES, one
from tests.frontend.importers.judge import by_mlir, function, graphs
from tests.libraries.lowerings import test_wmma
from tests.support import cli, rewrite


def exported(rules, **options):
    return pdlpy.convert(pdlpy.parse_patterns(rules), to="pdl", **options)


@pytest.mark.slow
@pytest.mark.llvm
@pytest.mark.parametrize("name", CASES)
def test_mlir_and_the_loaded_pdl_do_what_apply_does(name):
    rules, body, applied, _ = CASES[name]
    pdl, ir = exported(rules), function(body)
    output, result = rewrite(rules, ir)
    assert len(result.applied) == applied and "native" not in pdl
    own, loaded_back = graphs([output, rewrite(pdl, ir)[0]])
    assert by_mlir([(pdl, ir)]) == [own]
    assert loaded_back == own


@pytest.mark.parametrize("name", CASES)
def test_each_difference_is_in_a_warning_and_in_a_comment(name):
    pdl = exported(CASES[name].rules)
    own = pdl.warnings
    assert "greedy driver" in pdl and not any("greedy driver" in warning for warning in own)
    assert len(own) == len(CASES[name].differences)
    for warning, piece in zip(own, CASES[name].differences):
        assert piece in warning and piece in pdl.replace("\n// ", " ")


@pytest.mark.slow
@pytest.mark.llvm
def test_the_wmma_library_lowers_in_mlir_as_in_pdlpy():
    library, ir = pdlpy.load_patterns("wmma"), test_wmma.module(test_wmma.CASES)
    pdl = pdlpy.convert(library, to="pdl")
    assert not pdl.warnings
    # With a rule that takes nothing, the driver folds pdlpy's result as it does its own.
    idle = exported(one("o = toy.op() -> () erase o"))
    lowered, own, untouched = by_mlir([(pdl, ir), (idle, rewrite(library, ir)[0]), (idle, ir)])
    assert lowered == own != untouched


def test_the_names_of_the_rule_are_kept():
    rules = "pattern add_zero priority 2 {\n sum = arith.addi(x: i32, arith.constant() {value = 0})"
    assert exported(rules + "\n replace sum with x }").endswith("""
// add_zero: priority 2 at <patterns>:1:9.
pdl.pattern @add_zero : benefit(2) {
  %type = type : i32
  %x = operand : %type
  %value = attribute = 0 : i32
  %constant = operation "arith.constant" {"value" = %value} -> (%type : !pdl.type)
  %constant_0 = result 0 of %constant
  %sum = operation "arith.addi"(%x, %constant_0 : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %sum {
    replace %sum with (%x : !pdl.value)
  }
}
""")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("o = toy.op(x: f32[M]) where M % 4 == 0 erase o", "cannot say `M % 4 == 0`"),
        ("o = toy.op(x: f32[M]) erase o", "only whole types"),
        ("o = toy.op(x: `tensor<?xf32>`) where size(x, 0) == 4 erase o", "proved of a `?`"),
        ('o = toy.op() where not has(o, "k") erase o', 'cannot say `not has(o, "k")`'),
        ("o = toy.op(x, y) where x != y erase o", "cannot say `x != y`"),
        ("o = toy.op(x) where uses(x) == 1 erase o", "cannot say `uses(x) == 1`"),
        ('o = contraction "mk,kn->mn" (a, b) erase o', "not as a contraction"),
        (
            "o = _(i) -> _ i = _() where name(o) == name(i) replace o with toy.new()",
            "only with a constant",
        ),
        ('o = toy.op(x) where name(x) == "toy.a" erase o', "which result of which op"),
        ("o = toy.op(toy.a() -> (Ts...)) -> (Ts...) erase o", "two ranges of types"),
        (
            "o = toy.op(xs...) where operand(o, 1) == operand(o, 0), xs == operands(o, 1) erase o",
            "overlap",
        ),
        ("o = toy.op() annotate o { k = 1 }", "a tuning spec can"),
        ("o = toy.op()", "again and again"),
        ("o = toy.op() replace o with toy.tap(o)", "still uses the toy.op"),
        ("o = toy.op() {n = n} replace o with toy.new() {n = n + 1}", "cannot compute"),
        ("o = toy.op(xs...) for x in xs { let y = toy.a(x) -> () } erase o", "no loop over `xs`"),
        ("o = toy.op(a, b, c) replace o with linalg.add(a, b, c)", "its region"),
        ("o = linalg.generic(a, xs...) replace o with toy.new(xs...)", "for a segment"),
        ("o = toy.op(x: f32) -> i32 replace o with x", "no valid op can get its rewrite"),
        ("o = toy.op() -> _ erase o", "even if a result is in use"),
        ("o = toy.op(xs...) replace o with xs", "values of another number or type"),
        ("o = _(x, xs...) -> _ replace o with toy.new(xs...)", "name the op"),
        ("o = _(x) -> () erase o", "even if it ends its block"),
        ("o = func.return(x) erase o", "even if it ends its block"),
        ("o = func.func() -> () erase o", "even if its symbol is in use"),
        ("o = toy.end() -> () replace o with func.return()", "may stand where the root does"),
        ('o = toy.op(x) -> T replace o with call("kernel", x) -> T', "declare the function"),
        ("o = toy.a(x) u = toy.b(x) {k = k} replace o with toy.c() {k = k}", "a value's users"),
        ("o = toy.a(x) u = toy.b(x) -> () root o replace o with x erase u", "a value's users"),
        ("i = toy.i(x) o = toy.a(i) root o replace i with toy.b(x) replace o with x", "its root"),
        ("o = toy.neg(memref.load(m)) replace o with toy.load_neg(m)", "writes to it in between"),
        ("o = toy.op(x) replace o with tensor.cast(x)", "fits its definition"),
        (
            "o = toy.cmp(x: i32, y: i32) {k = k} replace o with arith.cmpi(x, y) {predicate = k}",
            "as predicate",
        ),
        ("o = toy.op(x: f32) replace o with arith.addi(x, x)", "no valid op can get its rewrite"),
        ("o = commutative toy.mul(toy.neg(x), _) replace o with x", "for the first order"),
        (
            "o = commutative toy.add(x, toy.const() {value = 1}) replace o with toy.inc(x)",
            "operands swapped: `value = 1` takes only",
        ),
        ("o = toy.op() {a = 1, b = 1, c = 1, d = 1} -> () erase o", "limit of 256 PDL patterns"),
    ],
)
def test_what_pdl_cannot_say_is_refused_by_name_and_condition(body, reason):
    with pytest.raises(pdlpy.PdlError, match=re.escape(reason)) as caught:
        exported(one(body))
    assert re.match(r"<patterns>:1:\d+: error: cannot write p as PDL: ", str(caught.value))


def two(high, low):
    return "".join(
        f"pattern {name} priority {priority} {{ o = {match} replace o with toy.{name}() }}\n"
        for name, priority, match in (("high", 2, high), ("low", 1, low))
    )


@pytest.mark.parametrize(
    ("high", "low", "gap"),
    [
        ("toy.op() {k = 1}", "toy.op()", "`k = 1` takes only"),
        ("toy.op() {k = 1}", "toy.op() {k = `1 : i7`}", "`k = 1` takes only"),
        ('toy.op() {k = "a"}', "_() -> _", '`k` must be "a"'),
        ("toy.op() {k = `1` default `1`}", "toy.op()", "leaves out 'k'"),
        ("toy.op(x: f32[4])", "toy.op(x)", "one whole type"),
        ("toy.op(x: f32[4])", "toy.op(x: `memref<4xf32, 3>`)", "one whole type"),
        ("arith.muli(x, y) {overflowFlags}", "arith.muli(x, y)", "fills in the default"),
    ],
)
def test_a_rule_that_would_get_the_ops_of_a_higher_one_is_refused(high, low, gap):
    with pytest.raises(pdlpy.PdlError, match=r"cannot write low .* belongs to high") as refusal:
        exported(two(high, low))
    assert gap in refusal.value.message
    rest = exported(two(high, low), skip_unsupported=True)
    assert pdlpy.parse_patterns(rest).names[0] == "high" and "toy.low" not in rest


@pytest.mark.parametrize(
    ("high", "low"),
    [
        ("toy.op() {k = 1}", "toy.op() {k = 2}"),
        ("toy.op() {k = 1}", "toy.op() {k = `1 : i32`}"),
        ("toy.op(x, x) {k = 1}", "toy.op(x, y) {k = 1}"),
        ("toy.op() {k = `1` default `1`}", "toy.op() {k}"),
        ("toy.op(x: f32[4])", "toy.op(x: f16[4])"),
        ("toy.op() {k = `1 : i32`}", "toy.op()"),
    ],
)
def test_a_gap_that_no_later_rule_fills_is_no_reason_to_refuse(high, low):
    assert "toy.low" in exported(two(high, low))


def test_cases_that_never_match_count_towards_a_limit():
    operands = ", ".join(f"x{n}: (f16, f32, f64)" for n in range(12))
    with pytest.raises(pdlpy.PdlError, match="limit of 2,048 cases"):
        exported(one(f"o = toy.op({operands}) where bits(x11) == 1 erase o"))


def test_a_python_constraint_is_refused():
    rules = one("o = toy.op() where wanted(o) erase o")
    patterns = pdlpy.parse_patterns(rules, constraints={"wanted": lambda op: True})
    with pytest.raises(pdlpy.PdlError, match="calls Python"):
        pdlpy.convert(patterns, to="pdl")


def test_the_command_goes_on_past_a_rule_only_when_asked(tmp_path):
    path = tmp_path / "rules.pdl"
    path.write_text("""param fast in (true, false) = false
    pattern marks priority 1 { o = toy.op() annotate o { k } }
    pattern off priority 2 { o = toy.op() -> () where fast erase o }
    pattern drops priority 3 { o = toy.drop() -> () erase o }""")
    stopped = cli("convert", path, "--to", "pdl")
    assert (stopped.returncode, stopped.stdout) == (2, "")
    done = cli("convert", path, "--to", "pdl", "--skip-unsupported")
    assert done.returncode == 0 and "warning: cannot write marks as PDL" in done.stderr
    assert "// marks is left out" in done.stdout and "// off is switched off" in done.stdout
    assert pdlpy.parse_patterns(done.stdout).names == ("drops",)
    done = cli("convert", path, "--to", "pdl", "--skip-unsupported", "-D", "fast=true")
    assert pdlpy.parse_patterns(done.stdout).names == ("drops", "off")


@pytest.mark.llvm
def test_a_users_text_stays_text():
    name, key = '"a\\0A}\\22 \\1B é"', '"k\\22\\0A"'
    rules = f"pattern {name} priority 1 {{ é = toy.op() {{{key} = {name}}} -> () erase é }}"
    pdl = exported(rules)
    assert "\x1b" not in pdl and all(warning.isprintable() for warning in pdl.warnings)
    assert pdlpy.parse_patterns(pdl).names == pdlpy.parse_patterns(rules).names
    ir = function(f'"toy.op"() {{{key} = {name}}} : () -> ()')
    assert by_mlir([(pdl, ir)]) == graphs([function("")])


def test_benefits_are_the_priorities_where_they_can_be():
    assert benefits([Rank(20, "a"), Rank(20, "b"), Rank(0, "a")]) == [20, 20, 0]
    assert benefits([Rank(2, "a"), Rank(1, "a"), Rank(1, "a"), Rank(1, "b")]) == [3, 2, 1, 1]
    assert benefits([Rank(1, "a"), Rank(1, None), Rank(-1, "a")]) == [2, 1, 0]
    assert benefits([Rank(HIGHEST_BENEFIT, "a"), Rank(HIGHEST_BENEFIT, "a"), Rank(7, "a")]) == [
        2,
        1,
        0,
    ]


def test_an_attribute_of_a_new_op_must_meet_its_condition():
    rule = "o = toy.buffer() -> `memref<2xf32>` replace o with memref.alloc() {alignment = %d}"
    assert "attribute = 4 : i64" in exported(one(rule % 4))
    with pytest.raises(pdlpy.PdlError, match="no valid op can get its rewrite"):
        exported(one(rule % 3))
