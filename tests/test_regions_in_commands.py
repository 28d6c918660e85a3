"""No command overlooks a region, attributes that are passed on, or a function that a rule makes."""

import pytest

import pdlpy
from tests.dialects.mlir_opt.test_failures import failure
from tests.rewrite.judged import function
from tests.rewrite.test_matched_regions import EXP, generic
from tests.support import rewrite

MATCHED = "g = linalg.generic(x, o) ^(v, _) { linalg.yield(math.exp(v)) }  annotate g {my.hit}"
NEW = """g = math.exp(x) -> T
    replace g with my.map(x) -> T ^(p: f32, q: f32) { my.end(arith.subf(p, q)) }"""
PASSED = "g = math.exp(x)  replace g with my.exp(x) {attrs(g)...}"
COPIED = "g = math.exp(s)  s = math.sin(_)  annotate g {attrs(s)..., my.hit}"
CALL = 'g = math.exp(x) -> T  replace g with call("k", x) -> T'
OUTLINED = 'g = math.exp(s)  s = math.sin(x)  replace g with call(outline("k", g, x), x)'
MODULE = function(
    "%s = math.sin %x {my.a = 1} : f32\n%r = math.exp %s {my.b = 2} : f32\n"
    + generic(EXP.replace("%e", "%inner"), "%g")
)


def loaded(*bodies):
    return pdlpy.parse_patterns(
        "".join(f"pattern p{n} priority {-n} {{ {body} }}\n" for n, body in enumerate(bodies))
    )


CHANGES = [
    (MATCHED, "math.exp", "math.log"),
    (MATCHED, "^(v, _)", "^(_, v)"),
    (NEW, "arith.subf", "arith.addf"),
    (NEW, "subf(p, q)", "subf(q, p)"),
    (NEW, "q: f32", "q: f32, _: i1"),
    (NEW, "^(p: f32, q: f32) { my", "^(p: f32, q: f32) { let n = my.note() -> f32  my"),
    (PASSED, " {attrs(g)...}", ""),
    (COPIED, "attrs(s)..., ", ""),
    (CALL, '"k"', '"other"'),
    (OUTLINED, '"k"', '"other"'),
    (OUTLINED, "g, x), x)", "g, s), s)"),
]


@pytest.mark.parametrize(("rule", "old", "new"), CHANGES)
@pytest.mark.parametrize("on_ir", [True, False])
def test_diff_sees_the_change(rule, old, new, on_ir):
    def report(other):
        return pdlpy.diff(loaded(rule), loaded(other), [pdlpy.parse_ir(MODULE)] if on_ir else None)

    assert not report(rule).differences and not report(rule).undecided
    changed = report(rule.replace(old, new))
    # With no IR, passing on shows only on an op with an attribute that no rule names.
    assert changed.differences or (not on_ir and "attrs" in old and changed.undecided), changed
    assert "Python" not in str(changed)


def test_diff_follows_a_rewrite_inside_an_outlined_function():
    inner = (
        's = math.sin(x)  where present(inherited(s, "pdlpy.outlined"))  replace s with my.{}(x)'
    )
    old, new = (loaded(OUTLINED, inner.format(name)) for name in "ab")
    assert pdlpy.diff(old, new, [pdlpy.parse_ir(MODULE)]).differences


@pytest.mark.parametrize(
    ("rule", "to", "reason"),
    [
        (MATCHED, "pdl", "cannot look into a region"),
        (NEW, "pdl", "cannot give the new my.map its region"),
        (CALL, "pdl", "neither declare the function"),
        (PASSED, "pdl", "cannot pass on"),
        (OUTLINED, "pdl", "cannot outline"),
        (MATCHED, "tuning-spec", "ops of a region"),
        (COPIED, "tuning-spec", "cannot pass on"),
        (OUTLINED, "tuning-spec", "can only set attributes"),
    ],
)
def test_an_export_that_would_drop_something_is_refused(rule, to, reason):
    with pytest.raises(pdlpy.PdlError, match=reason):
        pdlpy.convert(loaded(rule), to=to)


REMADE = """g = linalg.generic(x, o) ^(v, _) { linalg.yield(math.exp(v)) }
    replace g with linalg.generic(x, o) {attrs(g)...} ^(p, _) { linalg.yield(math.exp2(p)) }"""
KERNEL = """g = contraction "mk,kn->mn" (a, b)
    replace g with call(outline("k", g, operands(g, 0)...), operands(g, 0)...)"""


@pytest.mark.parametrize("rule", [MATCHED, NEW, PASSED, COPIED, CALL, OUTLINED, REMADE, KERNEL])
def test_a_sound_rule_gets_no_warning(rule):
    assert loaded(rule).warnings == ()


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("math.exp(", "math.exq(", "math.exq is not one of the ops"),
        ("math.exp2(", "math.exq2(", "math.exq2 is not one of the ops"),
        ("math.exp2(p)", "math.exp2(p, p)", "has 1 operand, not 2"),
        (" {attrs(g)...}", "", "needs the attribute indexing_maps"),
    ],
)
def test_a_mistake_around_a_region_gets_one(old, new, warning):
    (given,) = loaded(REMADE.replace(old, new)).warnings
    assert warning in given


def test_a_draft_keeps_the_body_that_its_rule_asks_for(tmp_path):
    rule = MATCHED.replace("(x, o)", "(x: f32[M, _], o)").replace(
        "annotate", "where M > 4 annotate"
    )
    (tmp_path / "r.pdl").write_text(f"pattern p priority 1 {{ {rule} }}")
    text = function(generic(EXP))
    draft = pdlpy.suggest(pdlpy.load_patterns(tmp_path / "r.pdl"), pdlpy.parse_ir(text), line=2)
    assert rewrite(draft, text)[1].counts
    assert not rewrite(draft, text.replace("math.exp", "math.log"))[1].counts


@pytest.mark.llvm
def test_a_function_that_the_tool_rejects_is_blamed_on_its_pattern(tmp_path):
    spoil = """s = math.sin(x) -> T  where present(inherited(s, "pdlpy.outlined"))
        replace s with llvm.add(x, x) -> T"""
    rules = f"pattern cut priority 2 {{ {OUTLINED} }} pattern spoil priority 1 {{ {spoil} }}"
    error = failure(tmp_path, "--opt", "mlir-opt-22", rules=rules, text=MODULE)
    assert "pattern spoil made this llvm.add" in error


def test_coverage_and_match_go_by_the_body():
    for text, count in (MODULE, 1), (MODULE.replace("math.exp %a", "math.log %a"), 0):
        assert len(pdlpy.find_matches(loaded(MATCHED), pdlpy.parse_ir(text))) == count
        report = pdlpy.coverage(loaded(MATCHED, OUTLINED), [pdlpy.parse_ir(text)])
        assert str(report).count("never used") == 1 - count


def test_a_parameter_that_changes_only_a_rewrite_is_proved_once(monkeypatch):
    from pdlpy.proofs.check.checks import _Checker

    runs, findings = [], _Checker.findings
    monkeypatch.setattr(_Checker, "findings", lambda self: runs.append(1) or findings(self))
    patterns = pdlpy.parse_patterns("""
        param tag in (one, two, three) = one
        param op in (sin, cos) = sin
        pattern a priority 2 { g = "math.${op}"(x)  annotate g {my.tag = tag} }
        pattern b priority 1 { g = math.cos(x)  annotate g {my.tag = tag} }""")
    report = pdlpy.check(patterns)
    assert (len(runs), report.combinations) == (2, 6)
    assert [one.params["op"] for one in report.findings] == ["cos"]
