"""`pdlpy test`, and the tests that it generates."""

import json
from xml.etree import ElementTree

import pytest

import pdlpy
from pdlpy.analysis.canonical_module import canonical_lines
from tests.support import REPOSITORY, cli, run
from tests.workbench.test_debugging import IR, RULES

PATTERNS = pdlpy.parse_patterns(RULES)


def expecting(**names):
    text = IR
    for value, name in names.items():
        text = text.replace(f"  %{value} =", f"  // expect: {name}\n  %{value} =")
    return text


def written(folder, text, name="m.mlir"):
    (folder / name).write_bytes(text.encode())
    (folder / "r.pdl").write_text(RULES)
    return folder / name


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_expectations_pass_and_the_other_patterns_are_listed(tmp_path, saved):
    report = pdlpy.test(PATTERNS, written(tmp_path, saved(expecting(a="add_zero", b="twice"))))
    assert (report.passed, len(report.checks), report.unreached) == (True, 2, ("mark",))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (expecting(a="add_zero").replace("constant 0", "constant 1"), "but no pattern did"),
        (expecting(a="add_zero").replace("constant 0", "constant 1"), "missed: add_zero"),
        (expecting(a="none"), "expected no pattern to take this arith.addi, but add_zero did"),
        (expecting(zero="none"), "but add_zero did"),
        (expecting(c="twice"), "twice does not look for arith.subi"),
    ],
)
def test_a_failure_says_why(tmp_path, text, words):
    written(tmp_path, text)
    done = cli("test", "r.pdl", ".", cwd=tmp_path)
    assert done.returncode == 1 and words in done.stdout


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (IR, "there is no test to run"),
        (
            expecting(a="add_zeor"),
            "m.mlir:4:3: error: r.pdl has no pattern 'add_zeor'; did you mean",
        ),
        (IR + "// expect: none\n", "no op starts on the line below"),
        (IR.replace("%two : i32", "%two : i32 // expect: twice"), "on a line of its own"),
        (expecting(a="add_zero").replace("expect:", "Expects:"), "this would test nothing"),
        ("// params: x=1\n" + expecting(a="add_zero"), "has no parameter 'x'"),
    ],
)
def test_a_test_that_cannot_run_is_an_error(tmp_path, text, words):
    written(tmp_path, text)
    done = cli("test", "r.pdl", ".", cwd=tmp_path)
    assert done.returncode == 2 and words in done.stderr


def test_rules_that_do_not_settle_fail(tmp_path):
    swap = "pattern s priority 1 { r = arith.subi(a, b)  replace r with arith.subi(b, a) }"
    report = pdlpy.test(pdlpy.parse_patterns(swap), written(tmp_path, expecting(c="s")))
    assert "did not settle" in report.checks[0].failure


def test_a_snapshot_is_written_kept_and_compared(tmp_path):
    path, snapshot = written(tmp_path, IR), tmp_path / "m.expected.mlir"
    assert pdlpy.test(PATTERNS, path, update=True).updated == (str(snapshot),)
    renamed = snapshot.read_text().replace(
        '"arith.addi"(%x, %x) : (i32, i32) ->', "arith.addi %x, %x :"
    )
    snapshot.write_text(renamed.replace("%pdl_0", "%sum"))
    report = pdlpy.test(PATTERNS, tmp_path, update=True)
    assert (report.passed, report.updated, report.unreached) == (True, (), ())
    snapshot.write_text(renamed.replace("%pdl_0, %x", "%x, %pdl_0"))
    assert "at line 3" in pdlpy.test(PATTERNS, tmp_path).checks[0].failure


def lines(text):
    return [line.key for line in canonical_lines(pdlpy.parse_ir(text))]


@pytest.mark.parametrize("name", ["model.ir", "unet_block.ir", "mlp.ir", "blas.ir"])
def test_a_reprint_is_the_same_module(name):
    text = (REPOSITORY / "examples" / name).read_text()
    for flags in [], ["--mlir-print-op-generic", "--mlir-print-debuginfo"]:
        assert lines(run("iree-opt", *flags, text=text)) == lines(text)


BRANCH = "func.func @f(%c: i1) {\ncf.cond_br %c, ^a, ^b\n^a:\nt.x %c by #k\nreturn\n^b:\nreturn\n}"


@pytest.mark.parametrize(
    ("old", "new"), [("^a, ^b", "^b, ^a"), ("by", "to"), ("= 1", "= 2"), ("@f", "@g"), ("i1", "i2")]
)
def test_any_other_change_is_a_difference(old, new):
    text = f"#k = 1\n{BRANCH}"
    assert lines(text) != lines(text.replace(old, new))
    assert lines(text) == lines(text.replace("^a", "^z").replace("%c", "%d").replace("#k", "#m"))


@pytest.mark.parametrize(("one", "other"), [("<{k = 1}>", "{k = 1}"), ("({})", "({^bb0:})")])
def test_an_unknown_op_is_compared_as_it_is_spelt(one, other):
    text = '"t.b"() {} : () -> ()\nt.c #t<"a">'
    assert lines(text.format(one)) != lines(text.format(other))


def test_junit_and_json(tmp_path):
    written(tmp_path, expecting(a="add_zero", b="none"), "a&<b>.mlir")
    written(tmp_path, "}", "bad.mlir")
    suites = ElementTree.fromstring(
        cli("test", "r.pdl", ".", "--format", "junit", cwd=tmp_path).stdout
    )
    assert [suites.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert suites.find("testsuite/testcase[failure]").get("file").endswith("a&<b>.mlir")
    report = json.loads(cli("test", "r.pdl", "--format", "json", ".", cwd=tmp_path).stdout)
    assert [check["passed"] for check in report["checks"]] == [True, False]


KERNELS = """param arch in (old, new) = old
pattern large priority 20 {
  mm = contraction "mk,nk->mn" (a: T[M, K], b: T[N, K], acc: f32[M, N])
  where T in (f16, bf16), M % 64 == 0, M >= 512, K < 100
  annotate mm { my.tile = 64 }
}
pattern any priority 10 { mm = contraction "mk,nk->mn" (_, _, _)  annotate mm { my.tile = 8 } }
pattern newer priority 30 { r = arith.negf(_)  where arch == new  annotate r { my.new } }
"""


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    made = pdlpy.generate_tests(pdlpy.parse_patterns(KERNELS), folder)
    assert (len(made.files), made.without_hit) == (3, ())
    return folder


def test_generated_tests_pass_and_reach_each_pattern(generated):
    report = pdlpy.test(pdlpy.parse_patterns(KERNELS), generated)
    assert (report.passed, report.unreached) == (True, ())
    run("iree-opt", "--split-input-file", generated / "large.mlir")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(("512", "513"), ("512", "448"), (">=", ">"), ("< 100", "<= 100"), ("100", "99")),
        *(
            ("% 64", "% 32"),
            ("% 64", "% 128"),
            ("f16, bf16", "f16,"),
            ("(f16,", "(f64,"),
            ("f32", "f64"),
        ),
        *(
            ("priority 20", "priority 5"),
            ("priority 10", "priority 25"),
            ("tile = 64", "tile = 32"),
        ),
    ],
)
def test_generated_tests_catch_a_spoilt_rule(generated, old, new):
    assert not pdlpy.test(pdlpy.parse_patterns(KERNELS.replace(old, new)), generated).passed


def test_generating_replaces_no_file_of_the_user_s(tmp_path):
    mine = written(tmp_path, IR, "twice.mlir")
    with pytest.raises(pdlpy.PdlError, match="was not generated"):
        pdlpy.generate_tests(PATTERNS, tmp_path)
    assert mine.read_text() == IR and not (tmp_path / "mark.mlir").exists()
