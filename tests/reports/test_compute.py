"""The part of a coverage report that weighs ops by their FLOPs and by how often they run."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import pdlpy
from pdlpy.analysis.trip_counts.counts import Doubt
from tests.against_iree.test_end_to_end import GFX942, matmul
from tests.frontend.importers import specs
from tests.support import EXAMPLE, REPOSITORY, run

ROCM = pdlpy.load_patterns("rocm")
BLOCK = REPOSITORY / "examples" / "unet_block.ir"
STEPS = 4
BLOCK_FLOPS = {
    "contraction": STEPS * 4 * 2 * 4096 * 1024 * 1024,
    "convolution": STEPS * 2 * 64 * 64 * 1024 * 3 * 3 * 1024,
    "attention": STEPS * 2 * 2 * 16 * 4096 * 4096 * 64,
}
IMPORTING_PAGE = (REPOSITORY / "docs" / "importing.md").read_text()
IREE_PAGE = (REPOSITORY / "docs" / "iree.md").read_text()


def report_on(text, patterns=ROCM):
    return pdlpy.coverage(patterns, [pdlpy.parse_ir(text)])


def as_json(report):
    return json.loads(report.to_json())


@pytest.mark.slow
@pytest.mark.parametrize(
    "stage", ["input", "dispatch-creation", "flow", "stream", "executable-sources"]
)
def test_compute_is_the_same_at_each_of_irees_stages(stage):
    text = run("iree-compile", BLOCK, *GFX942, f"--compile-to={stage}")
    for form in text, run("iree-opt", "--mlir-print-op-generic", text=text):
        compute = as_json(report_on(form))["models"][0]["compute"]
        assert {
            name: kind["flops"] for name, kind in compute["kinds"].items() if kind["ops"]
        } == BLOCK_FLOPS
        assert compute["flops"] == compute["least_flops"] == compute["most_flops"]
        assert compute["covered_flops"] == BLOCK_FLOPS["contraction"]
        assert (compute["kinds"]["contraction"]["covered"], compute["notes"]) == (16, [])


def test_matmuls_as_written_count_once_and_the_text_leads_with_one_share():
    report = pdlpy.coverage(ROCM, [BLOCK])
    (model,) = report.models
    assert (model.matmuls, model.covered, model.flops) == (1, 1, 2 * 4096 * 1024 * 1024)
    answer, uncovered, used, unused = str(report).split("\n\n")
    assert answer.endswith(": 19.0% of 721.6 G FLOPs covered, in 16 of 24 ops.")
    assert uncovered.startswith("Uncovered") and str(report).count("%") == 1
    assert "pingpong_large_f16 " in used and unused.startswith("12 patterns never used: ")
    shares = [(kind.flops // 10**8, kind.share) for kind in model.compute.kinds.values()]
    assert shares == [(1374, 1), (3092, 0), (2748, 0)]


def repeated(name, rows, calls):
    a, b, c = f"tensor<{rows}x256xf16>", "tensor<1024x256xf16>", f"tensor<{rows}x1024xf32>"
    made = "\n".join(f"%r{n} = call @{name}(%a, %b) : ({a}, {b}) -> {c}" for n in range(calls))
    results = ", ".join(f"%r{n}" for n in range(calls))
    types = ", ".join([c] * calls)
    return matmul(name, rows).replace("func.func", "func.func private") + (
        f"func.func @run_{name}(%a: {a}, %b: {b}) -> ({types}) {{\n{made}\nreturn {results} : {types}\n}}\n"
    )


def test_a_small_op_that_runs_often_outranks_a_large_one():
    report = report_on(repeated("large", 300, 1) + repeated("small", 100, 5))
    rows = [(row.function, row.ops, row.flops) for row in report.models[0].compute.uncovered]
    assert rows == [("small", 5, 5 * 2 * 100 * 1024 * 256), ("large", 1, 2 * 300 * 1024 * 256)]
    assert str(report).index("in @small") < str(report).index("in @large")


def test_an_uncovered_op_has_the_name_of_its_kernel_in_the_compiled_code(tmp_path):
    sources = run(
        "iree-compile", "-", *GFX942, "--compile-to=executable-sources", text=matmul("f", 100)
    )
    (row,) = report_on(sources).models[0].compute.uncovered
    dump = f"--iree-hal-dump-executable-intermediates-to={tmp_path}"
    run("iree-compile", "-", *GFX942, dump, "-o", tmp_path / "f.vmfb", text=matmul("f", 100))
    (assembly,) = tmp_path.glob("*.rocmasm")
    assert re.findall(r"\.amdhsa_kernel (\S+)", assembly.read_text()) == [row.function]


@pytest.mark.parametrize(
    ("dump", "cause"), [("sources", "no_dispatch"), ("benchmarks", "unknown_op")]
)
def test_a_dump_of_one_executable_counts_it_once_and_says_so(dump, cause, tmp_path):
    flags = (
        f"--iree-hal-dump-executable-{dump}-to={tmp_path}",
        "--compile-to=executable-configurations",
    )
    run("iree-compile", "-", *GFX942, *flags, text=matmul("f", 100))
    (model,) = pdlpy.coverage(ROCM, [tmp_path]).models
    assert model.compute.flops == 2 * 100 * 1024 * 256
    assert [note.cause for note in model.compute.notes] == [cause]


def test_what_cannot_be_counted_is_said_beside_the_figure():
    text = matmul("f", 100).replace("%mm = ", "%mm = scf.if %go -> tensor<100x1024xf32> {\n%in = ")
    text = text.replace("(%a:", "(%go: i1, %a:").replace(
        "return",
        "scf.yield %in : tensor<100x1024xf32>\n} else {\nscf.yield %acc : tensor<100x1024xf32>\n}\nreturn",
    )
    report = report_on(run("iree-opt", text=text))
    compute, flops = report.models[0].compute, 2 * 100 * 1024 * 256
    assert (compute.flops, compute.least_flops, compute.most_flops) == (flops, 0, flops)
    assert [(note.cause, note.ops) for note in compute.notes] == [("branch", 1)]
    for shown in str(report), report.to_html():
        assert "1 op in a branch" in shown and "proved to be from 0 to 52.4 M" in shown


def test_a_dynamic_size_is_within_the_bounds_and_has_a_note():
    (model,) = pdlpy.coverage(ROCM, [EXAMPLE]).models
    compute, per_row = model.compute, 2 * 4096 * 4096
    assert compute.least_flops == compute.flops == model.flops + 1024 * per_row
    assert compute.most_flops == model.flops + 8192 * per_row
    assert [(note.cause, note.ops) for note in compute.notes] == [("dynamic_size", 1)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (specs.contraction("f", "mk,kn->mn", ["f32"] * 3, ["?4", "44", "?4"]), "no_least_size"),
        ("%0 = stablehlo.dot_general in a form of the future", "not_counted"),
    ],
    ids=["dynamic", "opaque"],
)
def test_an_op_with_no_known_flops_is_left_out_aloud(text, cause):
    report = report_on(text)
    compute = report.models[0].compute
    assert (compute.flops, compute.most_flops, compute.total.ops) == (0, None, 1)
    assert [note.cause for note in compute.notes] == [cause]
    assert "1 op" in str(report) and "left out of the FLOPs" in str(report)


def test_the_manual_has_every_cause_of_doubt():
    manual = (REPOSITORY / "docs" / "commands.md").read_text()
    assert [one for one in Doubt if f"| `{one.name.lower()}` |" not in manual] == []


def test_the_veto_of_the_manual_takes_its_op_without_covering_it():
    (rules,) = re.findall(r"```pdl\n([^`]* veto \{.*?)```", IREE_PAGE, re.DOTALL)
    text = matmul("f", 2048, 1280, 8192)
    vetoing, plain = (
        as_json(report_on(text, pdlpy.parse_patterns(one)))
        for one in (rules, rules.replace(" veto ", " "))
    )
    for report, is_veto in (vetoing, True), (plain, False):
        (model,), first = report["models"], report["patterns"][0]
        assert (first["applied"], first["veto"]) == (1, is_veto)
        assert bool(model["covered"]) == bool(model["compute"]["covered_flops"]) == (not is_veto)
    (row,) = vetoing["models"][0]["compute"]["uncovered"]
    assert row["nearest_miss"]["pattern"] == "no_kernel_for_2048x1280"


@pytest.mark.parametrize(("word", "covered"), [("veto", 0), ("", 1)])
def test_an_op_that_a_veto_erases_is_not_covered(word, covered):
    rules = f"""pattern p priority 1 {word} {{
      mm = contraction _ (a, b, acc)
      negated = arith.negf(mm)
      replace negated with t.slow(a, b)
    }}"""
    text = matmul("f", 8).replace(
        "return %mm", "%n = arith.negf %mm : tensor<8x1024xf32>\nreturn %n"
    )
    (model,) = report_on(text, pdlpy.parse_patterns(rules)).models
    assert (model.covered, model.compute.kinds["contraction"].covered) == (covered, covered)


def test_veto_is_still_a_name():
    patterns = pdlpy.parse_patterns("""
      const veto = 3
      pattern veto priority veto { o = t.a() }
      pattern both priority veto veto // a comment
        shadowed_by veto { o = t.a() }""")
    assert [(r.name, r.priority, r.veto) for r in patterns.rules] == [
        ("both", 3, True),
        ("veto", 3, False),
    ]
    (rule,) = pdlpy.parse_patterns("""pattern p priority 1 {
      x = t.a() where true
      veto // a comment
        = t.b(x)
      annotate veto { veto = 1 }
    }""").rules
    assert not rule.veto


ONLINE = "iree_linalg_ext.online_attention"
# IREE transposes the values on the way.
ONLINE_MAPS = ", ".join(
    f"affine_map<(h, m, n, d, s) -> ({dims})>"
    for dims in ("h, m, d", "h, s, d", "h, n, s", "", "h, m, n", "h, m", "h, m")
)
ENTRIES = {
    "online": [
        "%batch, %m, %n, %k1, %k2 = transform.iree.match.online_attention %op, query_type = f16,"
        " key_type = f16, value_type = f16, scale_type = f16, output_type = f32, max_type = f32,"
        f" sum_type = f32, indexing_maps = [{ONLINE_MAPS}] : {specs.OP} -> !transform.param<i64>"
    ],
    "early": [specs.named("iree_linalg_ext.attention")],
    "sort": [specs.named("iree_linalg_ext.sort")],
}


@pytest.mark.slow
def test_the_recipe_for_dead_entries_finds_those_that_iree_never_applies(tmp_path):
    (tmp_path / "spec.mlir").write_text(specs.spec(ENTRIES))
    (tmp_path / "model.mlir").write_text(BLOCK.read_text())
    (recipe,) = re.findall(r"```sh\n([^`]*seen\.mlir[^`]*)```", IMPORTING_PAGE)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    spec_flag = f"--iree-codegen-tuning-spec-path={tmp_path / 'spec.mlir'}"
    tuned = run("iree-compile", BLOCK, *GFX942, spec_flag, "--compile-to=executable-configurations")
    by_iree = {
        name: tuned.count(f"workgroup = [{at + 1}, 1, 0]") for at, name in enumerate(ENTRIES)
    }
    assert by_iree == {"online": 1, "early": 0, "sort": 0}
    for flags in GFX942, (*GFX942, spec_flag):
        done = subprocess.run(
            ["sh", "-ec", recipe],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "FLAGS": " ".join(flags)},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        assert re.search(r"(?m)^online +\d+ +1 +1$", done.stdout)
        assert re.search(r"2 patterns never used: early, sort", done.stdout)


def test_an_entry_for_an_op_of_a_later_stage_is_not_called_unused(tmp_path):
    (tmp_path / "spec.mlir").write_text(specs.spec(ENTRIES))
    sources = run("iree-compile", BLOCK, *GFX942, "--compile-to=executable-sources")
    report = report_on(sources, pdlpy.load_patterns(tmp_path / "spec.mlir"))
    assert [one["later_stage_op"] for one in as_json(report)["patterns"]] == [ONLINE, None, None]
    for shown in " ".join(str(report).split()), report.to_html():
        assert shown.count("never used") == 1
        assert f"only a later stage has {ONLINE}" in shown and "flags after `--`" in shown


def test_an_entry_that_misses_at_the_late_stage_is_unused():
    rules = pdlpy.parse_patterns(
        f'pattern p priority 1 {{ o = {ONLINE}(...) where has(o, "t.x") }}'
    )
    late = run("iree-compile", BLOCK, *GFX942, "--compile-to=executable-configurations")
    (pattern,) = report_on(late, rules).patterns
    assert (pattern.never_used, pattern.later_stage_op) == (True, None)
