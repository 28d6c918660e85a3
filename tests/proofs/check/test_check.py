import json

import pytest

import pdlpy
from tests.against_iree.iree_tools import iree_rules
from tests.support import REPOSITORY, cli, rewrite, run

ROCM = (REPOSITORY / "patterns" / "rocm.pdl").read_text()
MMT = "mmt_2048x1280x5120_f16_f16_f32"
MM = 'o = contraction "mk,nk->mn" (a: f16[M, K], b: f16[N, K], c: f32[M, N])'
INTEGERS = 'o = contraction "mk,kn->mn" (_: i8[...], _: i8[...], _: i32[...])'


def rules(*bodies, priorities=None):
    """Patterns a, b, c..., each of a lower priority than the one before."""
    return "\n".join(
        f"pattern {name} priority {priority} {{ {body} annotate o {{ {name} }} }}"
        for name, priority, body in zip("abcdef", priorities or range(9, 0, -1), bodies)
    )


def summary(text, **options):
    report = pdlpy.check(pdlpy.parse_patterns(text, **options))
    return [" ".join([f.kind, f.pattern, *f.by]) for f in report.findings]


def test_the_tuning_rule_is_proved_to_be_shadowed():
    done = cli("check", "rocm", "--format", "json")
    (finding,) = json.loads(done.stdout)["findings"]
    assert done.returncode == 0
    assert [finding[key] for key in ("kind", "pattern", "by", "expected")] == [
        "shadowed",
        MMT,
        ["pingpong_large_f16"],
        True,
    ]
    (won,) = pdlpy.explain(pdlpy.load_patterns("rocm"), pdlpy.parse_ir(finding["witness"])).ops
    assert (won.winner, won.lost) == ("pingpong_large_f16", (MMT,))
    assert "linalg.generic" in run("iree-opt", text=finding["witness"])


def test_without_its_accumulator_guard_the_tuning_rule_gets_a_matmul():
    patterns = pdlpy.parse_patterns(ROCM.replace("  where zeroed(acc)\n", ""))
    report = pdlpy.check(patterns)
    (finding,) = report.findings
    assert (finding.kind, report.passed) == ("not_shadowed", False)
    assert rewrite(patterns, finding.witness)[1].counts == {MMT: 1}
    assert "linalg.fill" not in run("iree-opt", text=finding.witness)


@pytest.mark.slow
@pytest.mark.parametrize("library", ["cpu", "mfma", "transpose_load", "wmma"])
def test_the_other_libraries_have_no_findings(library):
    assert pdlpy.check(pdlpy.load_patterns(library)).findings == ()


@pytest.mark.parametrize("chip", ["gfx942", "gfx950"])
def test_irees_own_rules_have_no_findings(chip):
    assert summary(iree_rules(chip)) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bodies", "wanted"),
    [
        ((f"{MM} where M % 128 == 0", f"{MM} where M % 256 == 0"), "shadowed b a"),
        ((f"{MM} where M % 256 == 0", f"{MM} where M % 128 == 0"), None),
        ((f"{MM} where M % 6 == 0", f"{MM} where M % 2 == 0, M % 3 == 0"), "shadowed b a"),
        ((f"{MM} where M * N >= 1024", f"{MM} where M >= 32, N >= 32"), "shadowed b a"),
        ((f"{MM} where M * N >= 1024", f"{MM} where M >= 32, N >= 31"), None),
        ((f"{MM} where M * N % 64 == 0", f"{MM} where M % 16 == 0, N % 4 == 0"), "shadowed b a"),
        # A dynamic size can leave both of two opposite conditions unproved.
        ((f"{MM} where M >= 64", f"{MM} where M < 64", MM), None),
        ((f"{MM} where M >= 64", f"{MM} where M < 64", f"{MM} where static(M)"), "shadowed c a b"),
        (
            (f"{MM} where not static(M), M >= 8", f"{MM} where not static(M), M >= 9, M % 3 == 0"),
            "shadowed b a",
        ),
        (
            (
                f"{MM} where M == N",
                'o = contraction "ij,kj->ik" (_: f16[S, _], _: f16[S, _], _: f32[...])',
            ),
            "shadowed b a",
        ),
        (
            (
                "o = contraction _ (...)",
                'o = contraction "bmk,bkn->bmn" (_: i8[...], _, _) where cast(o, 0) == "unsigned"',
            ),
            "shadowed b a",
        ),
        ((MM, MM.replace("nk", "kn").replace("N, K", "K, N")), None),
        (("o = t.add(x, y)", "o = t.add(x, x)"), "shadowed b a"),
        (("o = t.add(x, x)", "o = t.add(x, y)"), None),
        (("o = t.add(x: T, y: T)", "o = t.add(x, x)"), "shadowed b a"),
        (("o = t.add(x: T, y: T)", "o = t.add(x: f32[4], y: f32[4])"), None),
        (("o = t.a(x: f32[N, N])", "o = t.a(x: f32[M, M]) where not static(M)"), "shadowed b a"),
        (("o = t.a(x: f32[_])", "o = t.a(x: `vector<4xf32>`)"), "shadowed b a"),
        (("o = commutative t.add(x, t.zero())", "o = t.add(t.zero(), t.one())"), "shadowed b a"),
        (("o = t.a(_, ...)", "o = t.a(p.1, p) p = t.pair() -> (i1, i1)"), "shadowed b a"),
        (("o = _(...)", "o = t.a(arith.constant() {value = -0.0})"), "shadowed b a"),
        (("o = t.a() {k = 0}", "o = t.a() {k = `0 : i8`}"), "shadowed b a"),
        (("o = t.a() {k = 0.0}", "o = t.a() {k = -0.0}"), None),
        (("o = t.a() {k = 255}", "o = t.a() {k = -1}"), None),
        (("o = t.a() {k = K} where K > 3", "o = t.a() {k = K} where K >= 5"), "shadowed b a"),
        (("o = t.a() {k = K} where K < 1", "o = t.a() {k = K} where 0 < K < 1"), "shadowed b a"),
        (
            (
                "o = t.a(x) where elements(x) >= 16",
                "o = t.a(x: f16[M, 8]) where M == 4, static(M), static(size(x, 1))",
            ),
            "shadowed b a",
        ),
        (
            (
                'o = t.a() {k = s} where starts_with(s, "ab")',
                'o = t.a() {k = s} where starts_with(s, "abc")',
            ),
            "shadowed b a",
        ),
        ((f'{INTEGERS} where cast(o, 0) in ("signed", "unsigned")', INTEGERS), "shadowed b a"),
        ((f'{INTEGERS} where cast(o, 0) == "signed"', INTEGERS), None),
        (("o = t.a(...)", "o = t.a(p...) p = t.pair() -> (T, T)"), "shadowed b a"),
        (
            ("o = t.a()", 'o = t.a() {k = k} where k["sizes"][1] == 2, "x" in k["names"]'),
            "shadowed b a",
        ),
        (("o = t.a(_)", "o = t.a(x) where stride(x, 1) == 1, offset(x) == 2"), "shadowed b a"),
        (("o = t.a() {k = 1 default 1}", 'o = t.a() where not has(o, "k")'), "shadowed b a"),
        (('o = t.a() {k = s} where starts_with(s, "ab")', 'o = t.a() {k = "abc"}'), "shadowed b a"),
        (
            ('o = t.a() where has(o, "d", "e")', 'o = t.a() where attr(o, "d", "e") == [1, 2]'),
            "shadowed b a",
        ),
        (("o = t.a(x) where uses(x) >= 2", "o = t.a(x) where uses(x) == 3"), "shadowed b a"),
        (
            (
                "o = t.a(x) where container(x) == memref",
                "o = t.a(x: f16[4]) where memory_space(x) == 3",
            ),
            "shadowed b a",
        ),
        (("o = t.a()", 'o = t.a() where present(enclosing(o, "t.loop"))'), "shadowed b a"),
        # What an opaque operand has is unknown, so it gets past both.
        (
            (
                'o = t.a(p) p = t.b(...) where has(p, "k")',
                'o = t.a(p) p = t.b(...) where not has(p, "k")',
                "o = t.a(t.b(...))",
            ),
            None,
        ),
        ((f"{MM} where M % 2 == 0, M == 7",), "never_matches a"),
        ((f"{MM} where M > 10, N > 10, M * N < 100",), "never_matches a"),
        (("o = t.a(x: f16[M]) where rank(x) == 2",), "never_matches a"),
        (('o = contraction "mk,kn->mn" (_: _[_, 4], _: _[8, _], _)',), "never_matches a"),
        (('o = contraction "mk,kn->mn" (_: f32[...], _, _: f16[...])',), "never_matches a"),
        (("o = t.a(x, x) where uses(x) == 1",), "never_matches a"),
    ],
)
def test_what_is_found_and_that_its_witness_shows_it(bodies, wanted):
    patterns = pdlpy.parse_patterns(rules(*bodies))
    report = pdlpy.check(patterns)
    assert [" ".join([f.kind, f.pattern, *f.by]) for f in report.findings] == [wanted] * bool(
        wanted
    )
    assert report.passed == (not wanted)
    for finding in (f for f in report.findings if f.kind == "shadowed"):
        assert finding.pattern in [
            m.pattern for m in pdlpy.find_matches(patterns, pdlpy.parse_ir(finding.witness))
        ]
        assert finding.pattern not in rewrite(patterns, finding.witness)[1].counts


def test_a_witness_with_dynamic_sizes_is_valid_for_iree():
    text = rules(MM, f"{MM} where not static(M), M % 128 == 0, M >= 512, zero(c)")
    text += " constraint zero(v) { v = linalg.fill(arith.constant() {value = 0.0}, _) }"
    (finding,) = pdlpy.check(pdlpy.parse_patterns(text)).findings
    assert "util.assume.int" in run("iree-opt", text=finding.witness)


def test_a_tie_fails_and_apply_warns_of_it_on_the_witness(tmp_path):
    (tmp_path / "r.pdl").write_text(
        rules(f"{MM} where M % 2 == 0", f"{MM} where N > 3", priorities=(1, 1))
    )
    done = cli("check", tmp_path / "r.pdl", "--format", "json")
    (finding,) = json.loads(done.stdout)["findings"]
    assert (done.returncode, finding["kind"], finding["pattern"], finding["by"]) == (
        1,
        "tie",
        "b",
        ["a"],
    )
    assert "a and b tie" in cli("apply", tmp_path / "r.pdl", "-", input=finding["witness"]).stderr


def test_a_declaration_that_names_the_wrong_pattern_fails():
    text = (
        rules("o = t.a()", "o = t.b()")
        + "pattern c priority 0 shadowed_by b { o = t.a() annotate o { c } }"
    )
    (finding,) = pdlpy.check(pdlpy.parse_patterns(text)).findings
    assert (finding.kind, finding.by, finding.fails) == ("shadowed", ("a",), True)


@pytest.mark.parametrize("answer", [True, False])
def test_a_python_constraint_gives_unknown_and_never_shadowed(answer):
    constraints = {"guess": lambda op: answer}
    assert summary(rules("o = t.a() where guess(o)", "o = t.a()"), constraints=constraints) == [
        "unknown b a"
    ]


def test_an_erasure_that_would_be_refused_shadows_nothing():
    assert (
        summary(
            "pattern a priority 2 { o = t.a() erase o } pattern b priority 1 { o = t.a() annotate o { b } }"
        )
        == []
    )


def test_a_time_out_gives_unknown():
    cubes = "M * M * M + N * N * N == K * K * K, M > 0, N > 0, static(M), static(N), static(K)"
    report = pdlpy.check(pdlpy.parse_patterns(rules(f"{MM} where {cubes}")), timeout=0.2)
    assert ([f.kind for f in report.findings], report.passed) == (["unknown"], True)


def test_every_combination_of_parameters_is_checked_and_a_finding_told_once():
    text = "param tile in (64, 32, 16) = 64 param on in (yes, no) = yes\n"
    text += rules(
        "o = t.a(x: _[M]) where M % tile == 0",
        "o = t.a(x: _[M]) where M % 32 == 0",
        "o = t.b() where on == no",
    )
    (finding,) = pdlpy.check(pdlpy.parse_patterns(text)).findings
    assert (finding.pattern, finding.params) == ("b", {"tile": "32", "on": "yes"})
    assert finding.message.startswith("with -D tile=32 -D on=yes, b is shadowed")
    assert "delete" not in finding.message
    assert summary(text, params={"tile": 64, "on": "yes"}) == []


def test_a_pattern_that_no_parameter_switches_on_never_matches():
    assert summary("param n in (1, 2) = 1 " + rules("o = t.a() where n > 2")) == ["never_matches a"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        rules("o = arith.addi(x, y)", "o = arith.addi(x, arith.constant() {value = 0})"),
        rules("o = arith.muli(x, y)", "o = arith.muli(x, arith.constant() {value = `1 : i8`})"),
        rules(MM, f"{MM} where container(a) == memref"),
        *(
            f'include "{library}" pattern all priority 99 {{ o = _(...) }}'
            for library in ("mfma", "wmma", "transpose_load")
        ),
    ],
    ids=["addi", "typed constant", "buffers", "mfma", "wmma", "transpose_load"],
)
@pytest.mark.llvm
def test_witnesses_with_real_ops_verify(text):
    patterns = pdlpy.parse_patterns(text)
    judge = "iree-opt" if "transpose_load" in text else "mlir-opt-22"
    findings = pdlpy.check(pdlpy.parse_patterns(text, patterns.params)).findings
    assert {finding.kind for finding in findings} == {"shadowed"}
    run(judge, "--split-input-file", text="// -----\n".join(f.witness for f in findings))


def test_each_undecided_tie_is_reported_by_itself():
    text = rules(*["o = t.a() where never(o)"] * 3, priorities=(1, 1, 1))
    findings = pdlpy.check(
        pdlpy.parse_patterns(text, constraints={"never": lambda op: False})
    ).findings
    assert [finding.message.partition(":")[0] for finding in findings] == [
        f"cannot tell whether {pair} tie" for pair in ("a and b", "a and c", "b and c")
    ]


@pytest.mark.parametrize(
    "condition",
    [
        'contains(name(o), string(attr(o, "s")))',
        'present(split(name(o), string(attr(o, "s"))))',
        "present(result(o, operand_size(o, 0, 0))), not exact(operand_size(o, 0, 0))",
    ],
)
def test_a_witness_is_attempted_where_every_argument_is_computed(condition):
    text = rules(*[f"o = _(...) where {condition}"] * 2, priorities=(2, 1))
    findings = pdlpy.check(pdlpy.parse_patterns(text)).findings
    assert findings and {one.kind for one in findings} <= {"shadowed", "unknown", "never_matches"}
