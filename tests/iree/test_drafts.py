"""The drafts of `suggest` are ones that IREE keeps."""

import pytest

import pdlpy
from benchmarks.networks import mlp
from tests.against_iree.gpu_configs import Problem, attention, fused, pattern
from tests.iree.models import (
    GPU,
    HOST,
    KERNELS,
    TOOLS,
    compiled,
    configuring,
    fates,
    projection,
    saved,
)
from tests.support import cli, rewrite, run

VETO = 'iree_codegen.ukernel = "none"'


def staged(model, flags, stage):
    return pdlpy.parse_ir(run("iree-compile", "-", *flags, f"--compile-to={stage}", text=model))


def assert_ships(text, model, flags, folder):
    """They pass `check`, IREE keeps them, and a plain command with their spec does the same."""
    patterns = pdlpy.parse_patterns(text)
    assert pdlpy.check(patterns).passed and not pdlpy.convert(patterns, to="tuning-spec").warnings
    report, _ = compiled(folder, text, model, flags, spec=folder / "spec.mlir")
    drafts = [name for name in patterns.names if name.startswith("draft_")]
    assert drafts and set(fates(report)) >= {(name, "kept") for name in drafts} and report.command
    assert not any(one.details for one in report.dispatches)


@pytest.mark.slow
def test_a_draft_over_a_kernel_has_the_veto_and_a_requirement_that_guards_edits(tmp_path):
    model = projection("f", 1024, 1024)
    module = staged(model, GPU, "executable-configurations")
    line = next(op.location.line for op in module.walk() if op.name == "linalg.generic")
    text = pdlpy.suggest(pdlpy.load_patterns("rocm"), module, line=line)
    assert VETO in text and 'require valid_config(mm, config, "gfx942")' in text
    assert "\n      workgroup = [" in text and "\n      reduction = [" in text
    assert_ships(text, model, KERNELS, tmp_path)
    edited = pdlpy.parse_patterns(text.replace("reduction = [0, 0, ", "reduction = [0, 0, 1"))
    assert "unmet" in [finding.kind for finding in pdlpy.check(edited).findings]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("library", "model", "flags"),
    [
        ("rocm", projection("f", 128, 640, step=128) + projection("g", 256, 640), KERNELS),
        ("cpu", mlp(32, (64, 64, 32)), HOST),
        ("cpu", mlp(32, (64, 64, 32)), [*HOST, "--iree-opt-data-tiling"]),
    ],
    ids=["gpu", "cpu", "data tiling"],
)
def test_with_irees_flags_the_drafts_start_from_its_configs(library, model, flags, tmp_path):
    done = cli("suggest", library, saved(tmp_path, model), "--iree", TOOLS, "--", *flags)
    assert done.stdout.count("pattern draft_") == 2 and VETO not in done.stdout
    assert_ships(done.stdout, model, flags, tmp_path)


@pytest.mark.slow
def test_a_draft_for_attention_is_kept(tmp_path):
    rocm, model = pdlpy.load_patterns("rocm"), saved(tmp_path, attention().module)
    text = pdlpy.suggest(rocm, pdlpy.dispatches(rocm, model, GPU, with_configs=True, iree=TOOLS))
    assert [fate for _, fate in fates(compiled(tmp_path, text, attention().module, GPU)[0])] == [
        "kept"
    ]


@pytest.mark.slow
def test_before_iree_splits_a_size_the_draft_is_for_what_it_will_make(tmp_path):
    model = projection("f", 128, 640, step=128) + projection("g", 1024, 2048, step=128)
    rules = saved(tmp_path, 'include "rocm"' + configuring("near", 256, is_split=True), "rules.pdl")
    text = pdlpy.suggest(pdlpy.load_patterns(rules), staged(model, KERNELS, "executable-sources"))
    assert "lhs: f16[B, 128, 1024]" in text and "1 <= B <= 128" in text
    assert (
        "pingpong_medium_f16_expanded (rocm.pdl:58) takes it once IREE has split it"
        in text.warnings[0]
    )
    assert_ships(text, model, KERNELS, tmp_path)


def test_a_lent_kernel_comes_with_its_rules_requirements():
    text = pdlpy.suggest(pdlpy.load_patterns("rocm"), pdlpy.parse_ir(projection("f", 512, 1024)))
    assert "  require size(lhs, 0) % 256 == 0, " in text and VETO not in text
    assert not pdlpy.check(pdlpy.parse_patterns(text.replace("[512,", "[500,"))).passed


def test_a_failed_requirement_on_a_computed_tile_names_its_innermost_constraint():
    problem = Problem(
        'contraction "mk,nk->mn" (a: f16[M, K], b, c: f32[_, _])', projection("f", 1024, 256)
    )
    rules = pattern(problem.match, fused(workgroup="${[M / 2, 128, 0]}"))
    [refusal] = rewrite(rules, problem.module)[1].refused
    assert "shared_memory_fits: the promoted tiles take 81920 bytes" in refusal.reason


@pytest.mark.slow
def test_check_shows_no_witness_for_what_an_included_library_declares():
    own, including = (
        pdlpy.check(one)
        for one in (pdlpy.load_patterns("rocm"), pdlpy.parse_patterns('include "rocm"'))
    )
    assert "@witness" in str(own) and "@witness" not in str(including)
    assert "is shadowed by" in str(including) and including.findings[0].witness
