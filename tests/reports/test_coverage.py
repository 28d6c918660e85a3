import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

import pdlpy
from benchmarks.cases import PIPELINE
from benchmarks.inputs import matmuls
from tests.support import EXAMPLE, REPOSITORY, cli, run

ROCM = pdlpy.load_patterns("rocm")
MMT = "mmt_2048x1280x5120_f16_f16_f32"


@pytest.fixture
def models(tmp_path):
    folder = tmp_path / "models"
    (folder / "more").mkdir(parents=True)
    (folder / "example.ir").write_text(EXAMPLE.read_text())
    (folder / "more" / "generated.mlir").write_text(matmuls(30, 10))
    (folder / "notes.txt").write_text("not a model")
    (folder / "more" / "cycle").symlink_to(folder)
    return folder


def report(*arguments):
    return json.loads(cli("coverage", "rocm", *arguments, "--format", "json").stdout)


def test_each_pattern_has_its_matches_wins_and_losses():
    patterns = {one["name"]: one for one in report(EXAMPLE)["patterns"]}
    assert list(patterns) == list(ROCM.names)
    counts = [
        [patterns[name][key] for key in ("matched", "applied", "lost_to", "never_used")]
        for name in ("pingpong_large_f16", MMT)
    ]
    assert counts == [[1, 1, {}, False], [1, 0, {"pingpong_large_f16": 1}, True]]


def test_flops_count_each_static_op_once_and_dynamic_ones_are_marked():
    (model,) = pdlpy.coverage(ROCM, [EXAMPLE]).models
    missed = 2 * 2048 * 1152 * 4096
    covered = 2 * 2048 * 1280 * 5120 + 2 * 8 * (256 + 128) * 1280 * 1280
    assert (model.matmuls, model.covered, model.dynamic) == (5, 4, 1)
    assert (model.flops, model.covered_flops) == (covered + missed, covered)
    (row,) = model.uncovered
    assert (row.flops, row.nearest_miss.reason) == (missed, "N = 1152 is not a multiple of 256")


def test_a_data_tiled_op_has_the_flops_of_the_matmul_that_it_came_from():
    plain = """func.func @f(%a: tensor<256x512xf16>, %b: tensor<512x1024xf16>, %c: tensor<256x1024xf32>) -> tensor<256x1024xf32> {
      %0 = linalg.matmul ins(%a, %b : tensor<256x512xf16>, tensor<512x1024xf16>) outs(%c : tensor<256x1024xf32>) -> tensor<256x1024xf32>
      return %0 : tensor<256x1024xf32>
    }"""
    flags = [
        "--iree-hal-target-device=hip",
        "--iree-rocm-target=gfx942",
        "--iree-opt-data-tiling=false",
        "--iree-dispatch-creation-data-tiling",
    ]
    tiled = run("iree-compile", "-", *flags, "--compile-to=executable-configurations", text=plain)
    assert "inner_tiled" in tiled
    found = pdlpy.coverage(ROCM, map(pdlpy.parse_ir, (plain, tiled))).models
    assert [model.flops for model in found] == [2 * 256 * 512 * 1024] * 2


def test_counts_equal_irees_and_uncovered_shapes_are_ranked(models):
    for model in report(models)["models"]:
        by_iree = run(
            "iree-opt", model["path"], f"--pass-pipeline={PIPELINE}", "--mlir-print-local-scope"
        )
        assert model["covered"] == by_iree.count("ukernel_descriptor") > 0
        costs = [row["flops"] for row in model["uncovered"]]
        assert costs == sorted(costs, reverse=True)


def test_processes_give_the_result_of_one(models):
    found = report(models, "--jobs", "2")
    assert [Path(model["path"]).name for model in found["models"]] == [
        "example.ir",
        "generated.mlir",
    ]
    assert found == report(models, "--jobs", "1")


def test_an_unreadable_file_is_reported_and_the_others_are_counted(models):
    (models / "cut.mlir").write_text("func.func @f() {")
    done = cli("coverage", "rocm", models, models / "gone.mlir")
    assert done.returncode == 2
    assert "cut.mlir:1:16: error" in done.stderr
    assert "gone.mlir" in done.stderr
    assert all(words in done.stdout for words in ("example.ir", "never used", "FLOPs covered"))


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(models):
    reader, terminal = pty.openpty()
    cli(
        "coverage",
        "rocm",
        models,
        stderr=terminal,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(terminal)
    assert b"Matching" in os.read(reader, 10_000)
    os.close(reader)
    assert cli("coverage", "rocm", models).stderr == ""


@pytest.fixture
def baseline(tmp_path):
    (tmp_path / "old.json").write_text(pdlpy.coverage(ROCM, [EXAMPLE]).to_json())
    return tmp_path / "old.json"


def test_renumbered_values_and_moved_lines_pass_the_gate(baseline):
    reprinted = "\n\n" + run("iree-opt", EXAMPLE, "--mlir-print-op-generic")
    done = cli("coverage", "rocm", "-", "--baseline", baseline, input=reprinted)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_lost_match_fails_the_gate_and_names_the_shape(baseline):
    done = cli(
        "coverage",
        "rocm",
        "-",
        "--baseline",
        baseline,
        input=EXAMPLE.read_text().replace("5120", "5121"),
    )
    assert done.returncode == 1
    assert "pingpong_large_f16 lost 1 op: mk,nk->mn 2048x5120xf16 * 1280x5120xf16" in done.stderr


def test_losing_to_another_pattern_fails_the_gate(baseline):
    swapped = (
        (REPOSITORY / "patterns" / "rocm.pdl")
        .read_text()
        .replace("priority 10 shadowed_by pingpong_large_f16", "priority 30")
    )
    (loss,) = pdlpy.coverage(pdlpy.parse_patterns(swapped), [EXAMPLE]).lost_since(baseline)
    assert (loss.pattern, loss.still_matches) == ("pingpong_large_f16", True)


def test_a_baseline_of_version_1_opens():
    stored = Path(__file__).parent / "baseline_v1.json"
    assert pdlpy.coverage(ROCM, [EXAMPLE]).lost_since(stored) == []
    assert len(pdlpy.coverage(ROCM, []).lost_since(stored)) == 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "1:2: error: this is not JSON"),
        ("[]", "not a coverage report"),
        ('{"version": 99}', "not 99"),
        ("[" * 100_000, "not a coverage report"),
    ],
    ids=["cut off", "other JSON", "later version", "deep"],
)
def test_a_bad_baseline_is_refused(tmp_path, text, message):
    (tmp_path / "old.json").write_text(text)
    done = cli("coverage", "rocm", EXAMPLE, "--baseline", tmp_path / "old.json")
    assert (done.returncode, message in done.stderr) == (2, True)


def taking_all(rewrite, head="pattern all priority 1"):
    return f"{head} {{ mm = contraction _ (_, _, _)  {rewrite} }}"


TUNED = taking_all("annotate mm { tile = 64 }")
COVERING_NOTHING = {
    "draft": taking_all("annotate mm { pdlpy.draft }"),
    "claim": taking_all(""),
    "empty branch": taking_all('if has(mm, "rare") { annotate mm { tile = 64 } }'),
    "veto": taking_all("annotate mm { tile = 64 }", "pattern all priority 1 veto"),
    "later veto": f"phase a {{ {TUNED} }} phase b {{ {taking_all('', 'pattern no priority 1 veto')} }}",
}


@pytest.mark.parametrize("name", COVERING_NOTHING)
@pytest.mark.parametrize("is_older_baseline", [False, True])
def test_an_op_for_which_nothing_is_done_is_not_covered(name, is_older_baseline, tmp_path):
    before, after = (
        pdlpy.coverage(pdlpy.parse_patterns(rules), [EXAMPLE])
        for rules in (TUNED, COVERING_NOTHING[name])
    )
    (model,) = after.models
    assert (before.models[0].covered, model.covered, model.compute.covered_flops) == (5, 0, 0)
    assert {row.nearest_miss.pattern for row in model.compute.uncovered} <= {"all", "no"}
    for report, lost in (before, 5), (after, 0):
        stored = json.loads(report.to_json())
        for hits in stored["models"][0]["patterns"].values():
            if is_older_baseline and (report is before or "veto" in name):
                del hits["covered"]
        (tmp_path / "old.json").write_text(json.dumps(stored))
        losses = after.lost_since(tmp_path / "old.json")
        assert sum(loss.count for loss in losses) == lost
        assert all("no longer covers" in str(loss) for loss in losses)


def test_a_draft_in_a_later_phase_leaves_an_op_covered():
    draft = taking_all("annotate mm { pdlpy.draft }", "pattern draft priority 1")
    rules = pdlpy.parse_patterns(f"phase a {{ {TUNED} }} phase b {{ {draft} }}")
    assert pdlpy.coverage(rules, [EXAMPLE]).models[0].covered == 5
