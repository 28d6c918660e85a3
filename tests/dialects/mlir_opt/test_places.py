"""Messages give the lines and names of the user's file, not those of the tool's print."""

import json

import pytest

import pdlpy
from tests.dialects.mlir_opt.cases import ADD_ZERO, DOUBLE, IREE, LOCATED, SUMS, TOOLS
from tests.support import EXAMPLE, cli, run

ROCM = pdlpy.load_patterns("rocm")


def places(module):
    return [(op.name, str(op.location)) for op in module.walk() if op.location.line]


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    "text",
    [
        SUMS,
        LOCATED,
        "\ufeff" + LOCATED.replace("\n", "\r\n"),
        SUMS.replace("\n", "\r"),
        '\ufefffunc.func @"é漢"() { %a = arith.constant {s = "é漢é漢é漢"} 0 : i32 %b = arith.constant 1 : i32 return }',
    ],
    ids=["plain", "located", "bom_crlf", "cr", "wide"],
)
def test_each_op_is_where_pdlpy_alone_finds_it(tool, text):
    alone = places(pdlpy.parse_ir(text, name="sums.mlir"))
    assert len(alone) >= 4
    assert places(pdlpy.parse_ir(text, name="sums.mlir", opt=tool)) == alone


def test_an_odd_file_name_is_kept(tmp_path):
    name = '-a "b":1:2\\ é\udcff.mlir'
    (tmp_path / name).write_text(SUMS)
    module = pdlpy.load_ir(tmp_path / name, opt=IREE)
    assert places(module) == places(pdlpy.load_ir(tmp_path / name))
    assert str(module) == run("iree-opt", text=SUMS)


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ("--mlir-print-debuginfo",)])
def test_explain_says_the_same_of_every_line(flags):
    text = run("iree-opt", EXAMPLE, *flags)
    alone, through = pdlpy.parse_ir(text), pdlpy.parse_ir(text, opt=IREE)
    for line in None, *range(1, text.count("\n") + 1):
        expected = str(pdlpy.explain(ROCM, alone, line=line))
        assert str(pdlpy.explain(ROCM, through, line=line)) == expected
    with pytest.raises(pdlpy.PdlError, match="has no line 999"):
        pdlpy.explain(ROCM, through, line=999)


def test_places_outlast_an_earlier_rewrite():
    module = pdlpy.parse_ir(LOCATED, opt=IREE)
    pdlpy.apply(pdlpy.parse_patterns(DOUBLE), module)
    stories = pdlpy.explain(pdlpy.parse_patterns(ADD_ZERO), module).ops
    assert [(one.location.line, one.winner) for one in stories] == [(7, "add_zero"), (8, None)]


def test_ops_that_a_pass_leaves_keep_their_lines():
    module = pdlpy.parse_ir(LOCATED, name="m", opt=f"{IREE} --canonicalize")
    assert places(module)[-2:] == [("arith.muli", "m:8:3"), ("func.return", "m:10:3")]


def refusals(rule, module):
    patterns = pdlpy.parse_patterns(f"pattern p priority 1 {{ {rule} }}")
    return [one.reason for one in pdlpy.apply(patterns, module).refused]


@pytest.mark.parametrize("text", [SUMS, LOCATED], ids=["plain", "located"])
def test_values_have_the_users_names(text):
    module = pdlpy.parse_ir(text, opt=IREE)
    assert refusals("o = arith.addi(a, b) erase o", module) == [
        "%sum is still used, by the arith.muli on line 8"
    ]
    same = pdlpy.parse_patterns("pattern p priority 1 { o = arith.addi(a, a) erase o }")
    told = str(pdlpy.explain(same, module))
    assert told == str(pdlpy.explain(same, pdlpy.parse_ir(text)))
    assert ("%x" in told, "%zero" in told) == (True, True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    (folder / "a.mlir").write_text(EXAMPLE.read_text())
    run("iree-opt", folder / "a.mlir", "--emit-bytecode", "-o", folder / "b.mlirbc")
    run("iree-opt", "--emit-bytecode", "-o", folder / "sums.bin", text=LOCATED)
    return folder


def test_bytecode_has_no_lines_but_says_where_its_ops_came_from(folder):
    module = pdlpy.load_ir(folder / "sums.bin", opt=IREE)
    assert {op.location.line for op in module.walk()} == {0}
    assert refusals("o = arith.addi(a, b) erase o", module) == [
        f"the result of arith.addi is still used, by the arith.muli in {module.name} (from model.py:40:2)"
    ]
    done = cli("explain", "rocm", "b.mlirbc", "--opt", IREE, "--line", 29, cwd=folder)
    assert (done.returncode, "bytecode, which has no lines" in done.stderr) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_coverage_counts_bytecode_like_text(folder, jobs):
    done = cli("coverage", "rocm", folder, "--opt", IREE, "--format", "json", "-j", jobs)
    report = json.loads(done.stdout)
    text, bytecode = report["models"]
    assert (done.returncode, report["passed_over"]) == (0, [])
    assert text == json.loads(pdlpy.coverage(ROCM, folder).to_json())["models"][0]
    assert (bytecode["covered"], bytecode["patterns"]) == (4, text["patterns"])
    assert [model["uncovered"][0]["line"] for model in (text, bytecode)] == [29, 0]


def test_reports_show_no_line_for_bytecode(folder):
    report = pdlpy.coverage(ROCM, folder / "b.mlirbc", opt=IREE)
    assert "2048x1152xf32\n" in str(report)
    assert "b.mlirbc:" not in report.to_html()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["text", "json", "html"])
def test_coverage_with_no_tool_says_what_it_passed_over(folder, kind):
    done = cli("coverage", "rocm", folder, "--format", kind)
    assert (done.returncode, str(folder / "b.mlirbc") in done.stdout) == (0, True)
    assert "passed over 1 .mlirbc file; bytecode needs --opt" in done.stderr


def test_bytecode_that_is_named_is_an_error_with_no_tool(folder):
    (message,) = pdlpy.coverage(ROCM, folder / "b.mlirbc").errors.values()
    assert "--opt" in message
