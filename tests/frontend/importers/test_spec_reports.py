"""`explain`, `check` and `coverage` on entries that hold an example or follow a producer."""

import json

import pytest

import pdlpy
from tests.frontend.importers.example_graphs import dag, regions
from tests.frontend.importers.specs import by_iree, maps, named, spec
from tests.frontend.importers.test_spec_examples import producer
from tests.frontend.importers.test_tuning_specs import CONTRACTION
from tests.support import cli

T = "tensor<4x4xf32>"
ALIAS = f"#maps = {maps('mk,kn->mn')}\n"
ARGUMENTS = f"%a: {T}, %b: {T}, %out: {T}"
MATMUL = f"""%zero = arith.constant 0.0 : f32
%fill = linalg.fill ins(%zero : f32) outs(%out : {T}) -> {T}
%mm = linalg.generic {{indexing_maps = #maps, iterator_types = ["parallel", "parallel", "reduction"]}}
    ins(%a, %b : {T}, {T}) outs(%fill : {T}) {{
^bb0(%x: f32, %y: f32, %z: f32):
  %p = arith.mulf %x, %y : f32
  %s = arith.addf %z, %p : f32
  linalg.yield %s : f32
}} -> {T}"""
DAG = [dag(ARGUMENTS, MATMUL)]
BODY = [named("linalg.generic"), regions(f"{ARGUMENTS}, %fill: {T}", MATMUL[MATMUL.index("%mm") :])]


def changed(lines, old, new):
    return [line.replace(old, new) for line in lines]


def rows(predicate, number):
    kind = "!transform.param<i64>"
    return [
        f"%{predicate} = transform.param.constant {number} : i64 -> {kind}",
        f"transform.match.param.cmpi {predicate} %m, %{predicate} : {kind}",
    ]


def report(folder, command, entries, *flags, ops=None):
    (folder / "spec.mlir").write_text(ALIAS + spec(entries))
    (folder / "ir.mlir").write_text(f"{ALIAS}func.func @f({ARGUMENTS}) {{\n{ops}\nreturn\n}}")
    return cli(command, "spec.mlir", *["ir.mlir"] * bool(ops), *flags, cwd=folder).stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "old", "new", "reason"),
    [
        (
            BODY,
            "%z, %p",
            "%p, %z",
            "the op has `%4 = arith.addf(%3, %2) : f32` in its body;"
            " the pattern needs `%4 = arith.addf(%2, %3) : f32` there",
        ),
        (BODY, "arith.mulf", "odd.mul", "odd.mul is in a custom form that was not read"),
        (DAG, "0.0", "-0.0", "the attribute value of the arith.constant is -0.0 : f32"),
        (
            DAG,
            "outs(%fill",
            "outs(%out",
            "fill is a block argument; the pattern needs it from linalg.fill",
        ),
        (DAG, "#maps,", "#maps, root_op,", "operandSegmentSizes, root_op]; the pattern needs"),
        (DAG, "#maps", maps("mk,nk->mn"), "item 1 of the attribute indexing_maps of the op is"),
        (
            [named("linalg.generic"), producer("p", "op", 0)],
            "",
            "",
            "operand 0 of the op is a block argument, which no op produces",
        ),
        (changed([CONTRACTION, *rows("ge", 8)], "f16", "f32"), "", "", "= 4 is less than 8"),
    ],
)
def test_a_miss_has_a_reason(tmp_path, lines, old, new, reason):
    assert reason in report(tmp_path, "explain", {"only": lines}, ops=MATMUL.replace(old, new))


def test_coverage_counts_the_hits(tmp_path):
    entries = {"ones": changed(DAG, "0.0", "1.0"), "zeros": DAG, "body": BODY}
    found = json.loads(report(tmp_path, "coverage", entries, "--format", "json", ops=MATMUL))
    counts = {one["name"]: (one["matched"], one["applied"]) for one in found["patterns"]}
    assert counts == {"ones": (0, 0), "zeros": (1, 1), "body": (1, 0)}


@pytest.mark.slow
@pytest.mark.parametrize("wider", [DAG, changed(DAG, "4x4", "?x?"), BODY])
def test_a_shadowed_dag_has_a_witness_on_which_iree_agrees(tmp_path, wider):
    text = ALIAS + spec({"wider": wider, "dead": DAG})
    (finding,) = pdlpy.check(pdlpy.parse_patterns(text)).findings
    assert "dead is shadowed by wider" in finding.message
    alone = ALIAS + spec({"dead": DAG})
    assert len(by_iree(alone, finding.witness, tmp_path)) == 1
    assert by_iree(text, finding.witness, tmp_path) == by_iree(alone, finding.witness, tmp_path)


@pytest.mark.parametrize(
    "entries",
    [
        {"first": DAG, "wider": changed(DAG, "4x4", "?x?")},
        {"first": DAG, "swapped": changed(DAG, "%z, %p", "%p, %z"), "body": BODY},
        {"first": DAG, "minus": changed(DAG, "0.0", "-0.0")},
        {"square": [dag(f"%a: {T}, %out: {T}", MATMUL.replace("%b", "%a"))], "any": DAG},
        {"large": [CONTRACTION, *rows("gt", 64)], "larger": [CONTRACTION, *rows("ge", 64)]},
    ],
)
def test_entries_that_can_win_are_not_reported(entries):
    assert not pdlpy.check(pdlpy.parse_patterns(ALIAS + spec(entries))).findings


def test_bounds_that_contradict_each_other(tmp_path):
    entries = {"never": [CONTRACTION, *rows("gt", 8), *rows("lt", 4)]}
    assert "never can never match" in report(tmp_path, "check", entries)
