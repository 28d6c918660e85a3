"""`compile` against the real iree-compile. A choice that is `kept` must show in the binary's bytes."""

import json
import struct
import subprocess
from pathlib import Path

import pytest

import pdlpy
from benchmarks.networks import mlp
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
    tools_with,
)
from tests.support import TIME_LIMIT, cli, run

ROCM = 'include "rocm"\n'
MLP = mlp(32, (64, 64, 32))
TILED = [*HOST, "--iree-opt-data-tiling"]


def plain(folder, flags):
    run("iree-compile", folder / "model.mlir", *flags, "-o", folder / "plain.vmfb")
    return (folder / "plain.vmfb").read_bytes()


def by_its_command(report):
    subprocess.run(report.command, check=True, timeout=TIME_LIMIT)
    return Path(report.command[-1]).read_bytes()


def test_with_no_rule_the_binary_is_irees_own(tmp_path):
    report, binary = compiled(tmp_path, "", MLP, HOST)
    assert binary == plain(tmp_path, HOST) and report.passed
    assert [(one.pattern, one.fate) for one in report.dispatches] == [(None, None)] * 2
    assert "no pattern of rules.pdl applied" in report.warnings[0]


@pytest.mark.slow
def test_rocm_gives_what_irees_own_rules_give(tmp_path):
    model = projection("a", 1024, 1024) + projection("b", 1024, 2048, step=256)
    report, binary = compiled(tmp_path, ROCM, model + projection("c", 128, 1024, step=128), GPU)
    names = "large_f16", "large_f16_expanded"
    assert fates(report) == [(f"pingpong_{name}", "kept") for name in names]
    assert binary == plain(tmp_path, KERNELS) and KERNELS[-1] in report.warnings[0]


@pytest.mark.slow
def test_kernels_and_configs_on_static_and_dynamic_sizes_in_one_model(tmp_path):
    model = "".join(
        [
            projection("static_kernel", 1024, 1024),
            projection("dynamic_kernel", 1024, 2048, step=256),
            projection("own_kernel", 512, 512, step=256),
            projection("over_a_kernel", 1024, 1280),
            projection("dynamic_config", 128, 640, step=128),
        ]
    )
    kernel = """pattern own priority 30 {
      mm = contraction "bmk,nk->bmn" (a: f16[_, 256, _], b: f16[512, _], c)
      annotate mm { iree_codegen.ukernel = kernel("pingpong_large_f16_expanded"),
        rocm.builtin_name = "iree_uk_amdgpu_matmul_f16.mlir", compilation_info = pingpong_config([1, 256, 256, 0]) }
    }"""

    def build(kernel=kernel, static=4, dynamic=4):
        rules = configuring("over", 1280, reduction=[0, 0, static])
        rules += configuring("late", 640, is_split=True, reduction=[0, 0, dynamic])
        return compiled(tmp_path, ROCM + kernel + rules, model, KERNELS)

    report, binary = build()
    names = "pingpong_large_f16", "pingpong_large_f16_expanded", "own", "over", "late"
    assert fates(report) == [(name, "kept") for name in names]
    assert '"none"' in report.dispatches[3].details[0]
    others = [build(**change)[1] for change in ({"kernel": ""}, {"static": 2}, {"dynamic": 2})]
    assert len({binary, *others} - {None}) == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "model"),
    [
        (configuring("p", 1280), projection("f", 1024, 1280)),
        (configuring("p", 640, is_split=True), projection("f", 128, 640, step=128)),
    ],
    ids=["early, with a veto", "late"],
)
def test_the_plain_command_gives_the_same_binary(rules, model, tmp_path):
    spec = tmp_path / "a spec, with {marks}.mlir"
    report, binary = compiled(tmp_path, rules, model, KERNELS, spec=spec)
    assert by_its_command(report) == binary != plain(tmp_path, KERNELS)
    assert pdlpy.load_patterns(spec).names


@pytest.mark.slow
def test_a_config_for_a_size_that_iree_splits(tmp_path):
    model = projection("f", 128, 640, step=128)
    lower = configuring("lower", 640, priority=1, is_split=True)
    report, binary = compiled(tmp_path, configuring("p", 640) + lower, model, GPU)
    assert fates(report) == [("p", "dropped")] and binary is None and not report.passed
    rebuilt, unsplit, rival = report.dispatches[0].details
    assert "bmk,nk->bmn ?x128x1024" in rebuilt and "not split" in unsplit and "lower" in rival
    padded = [configuring("p", 640, padding=[64, 128, 16 * n], reduction=[0, 0, n]) for n in (2, 4)]
    (report, first), (_, second) = (compiled(tmp_path, rules, model, GPU) for rules in padded)
    assert fates(report) == [("p", "kept")] and first != second


@pytest.mark.slow
def test_a_veto_keeps_a_kernel_from_a_dynamic_size_too(tmp_path):
    veto = 'pattern no priority 30 veto { mm = contraction "mk,nk->mn" (a, b) annotate mm { iree_codegen.ukernel = "none" } }'
    model = projection("f", 1024, 1024, step=256)
    report, binary = compiled(tmp_path, ROCM + veto, model, KERNELS)
    assert fates(report) == [("no", "kept")] and binary != plain(tmp_path, KERNELS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"workgroup": [512, 256, 0], "subgroup": [16, 8, 0]}, "bytes of shared memory"),
        ({"intrinsic": "MFMA_F32_16x16x61_F16"}, "MMAIntrinsic"),
    ],
)
def test_a_rejected_config_is_named_with_its_line_and_irees_reason(changes, reason, tmp_path):
    rules = saved(tmp_path, configuring("good", 256) + configuring("bad", 512, **changes), "r.pdl")
    model = saved(tmp_path, projection("f", 512, 256) + projection("g", 512, 512))
    old, spec = saved(tmp_path, "old", "out.vmfb"), tmp_path / "spec.mlir"
    command = "compile", rules, model, "-o", old, "--spec", spec, "--iree", TOOLS
    done = cli(*command, "--", *GPU)
    assert done.returncode == 1 and old.read_text() == "old" and not spec.exists()
    assert "r.pdl:7:13: error: cannot compile the choice of bad" in done.stdout
    report = json.loads(cli(*command, "--format", "json", "--", *GPU).stdout)
    good, bad = report["dispatches"]
    assert (good["fate"], bad["fate"], report["command"]) == ("kept", "failed", None)
    assert reason in bad["details"][0] and bad["name"].startswith("g_dispatch_0")


def cpu_rule(match, settings):
    return f"pattern p priority 1 {{ mm = {match} annotate mm {{ {settings} }} }}"


def cpu_config(rows):
    tiles = f"distribution = [32, 32, 0], vector_common_parallel = [{rows}, 16, 0], vector_reduction = [0, 0, 1]"
    launch = "#iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>"
    both = f"lowering_config = #iree_cpu.lowering_config<{tiles}>, translation_info = {launch}"
    return cpu_rule(
        'contraction "mk,kn->mn" (a, b)',
        f"compilation_info = `#iree_codegen.compilation_info<{both}>`",
    )


@pytest.mark.slow
def test_with_data_tiling_only_the_tiled_op_takes_a_config(tmp_path):
    report, binary = compiled(tmp_path, cpu_config(4), MLP, TILED)
    assert fates(report) == [("p", "failed")] * 2 and binary is None
    assert "linalg.mmt4d" in report.dispatches[0].details[0]
    binaries = set()
    for rows in 16, 1024:
        space = pdlpy.load_patterns("cpu_tiles", {"block_rows": rows})
        options = {"output": tmp_path / "o", "spec": tmp_path / "s", "iree": TOOLS}
        report = pdlpy.compile(space, tmp_path / "model.mlir", TILED, **options)
        assert fates(report) == [("data_tiled_blocks", "kept")] * 2 and report.command is None
        binaries.add((tmp_path / "o").read_bytes())
    assert len(binaries) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "rule",
    [
        cpu_rule("contraction _ (a, b)", "mine = 3"),
        cpu_rule("contraction _ (a, b)", "pdlpy.draft"),
        cpu_rule("contraction _ (a, b)", "translation_info = `#iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Default>>`"),
        cpu_rule("tensor.empty()", "lowering_config = `#iree_cpu.lowering_config<distribution = [8, 8]>`"),
    ],
)  # fmt: skip
def test_an_attribute_that_iree_does_not_read_is_not_kept(rule, tmp_path):
    report, binary = compiled(tmp_path, rule, MLP, HOST)
    assert binary is None and {fate for _, fate in fates(report)} == {"dropped"}


@pytest.mark.slow
def test_weights_in_resources_reach_the_binary(tmp_path):
    def blob(count):
        return f'"0x04000000{struct.pack(f"{count}f", *range(count)).hex()}"'

    model = f"""func.func @main(%x: tensor<32x2xf32>) -> tensor<32x32xf32> {{
      %w = arith.constant dense_resource<weights> : tensor<2x32xf32>
      %b = arith.constant dense_resource<bias> : tensor<32x32xf32>
      %y = linalg.matmul ins(%x, %w : tensor<32x2xf32>, tensor<2x32xf32>) outs(%b : tensor<32x32xf32>) -> tensor<32x32xf32>
      return %y : tensor<32x32xf32>
    }}
    {{-# dialect_resources: {{ builtin: {{ weights: {blob(64)}, bias: {blob(1024)} }} }} #-}}"""
    report, _ = compiled(tmp_path, cpu_config(4), model, HOST)
    printed = run("iree-run-module", f"--module={tmp_path / 'out.vmfb'}", "--input=32x2xf32=1")
    assert fates(report) == [("p", "kept")] and "=[32 35 38 " in printed


@pytest.mark.slow
@pytest.mark.parametrize("stage", ["flow", "executable-sources", "executable-configurations"])
def test_a_model_can_start_at_a_stage(stage, tmp_path):
    text = run("iree-compile", "-", *HOST, f"--compile-to={stage}", text=MLP)
    flags = [*HOST, "--compile-from", stage]
    (report, first), (_, second) = (compiled(tmp_path, cpu_config(n), text, flags) for n in (2, 4))
    assert fates(report) == [("p", "kept")] * 2 and first != second


@pytest.mark.slow
def test_kernels_reach_a_model_that_was_printed_without_them(tmp_path):
    text = run("iree-compile", "-", *GPU, "--compile-to=flow", text=projection("f", 1024, 1024))
    report, binary = compiled(tmp_path, ROCM, text, ["--compile-from=flow", *GPU])
    assert fates(report) == [("pingpong_large_f16", "kept")] and binary


@pytest.mark.slow
def test_the_chip_sets_a_parameter_that_lists_it(tmp_path):
    flags = ["--iree-hal-target-device=hip", "--iree-rocm-target=gfx950", KERNELS[-1]]
    report, binary = compiled(tmp_path, ROCM, projection("f", 1024, 1024), flags)
    assert report.warnings == ("pdlpy: set -D arch=gfx950, for the target",)
    assert fates(report) == [("pingpong_large_f16", "kept")] and binary == plain(tmp_path, flags)


@pytest.mark.slow
def test_coverage_with_irees_flags_counts_only_what_would_hold(tmp_path):
    model = saved(tmp_path, projection("f", 128, 640, step=128))
    for is_split, share in (False, "0%"), (True, "100%"):
        rules = saved(tmp_path, configuring("p", 640, is_split=is_split), "rules.pdl")
        done = cli("coverage", rules, model, "--iree", TOOLS, "--", *GPU)
        assert f"(in IREE): {share} of" in done.stdout.splitlines()[0]


FAULTS = {
    "failed with exit status 3\n  no luck": "print('no luck', file=sys.stderr); sys.exit(3)",
    "was killed by signal 11": "os.kill(os.getpid(), 11)",
    "did not finish in 1 s, and was stopped; --timeout": "time.sleep(60)",
    "printed no module": "",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_tool_that_fails_or_hangs(message, tmp_path):
    tools, output = tools_with(tmp_path, compile=FAULTS[message]), tmp_path / "out.vmfb"
    done = cli(
        "compile", "rocm", saved(tmp_path, MLP), "-o", output, "--iree", tools, "--timeout", 1
    )
    assert done.returncode == 2 and message in done.stderr and not output.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("model.mlir --iree nowhere", "install iree-base-compiler"),
        ("lost.mlir", "cannot read lost.mlir"),
        ("model.mlir -o model.mlir", "would replace"),
        ("model.mlir -o rules.pdl", "-o would replace the input rules.pdl"),
        ("model.mlir --spec rules.pdl", "--spec would replace the input rules.pdl"),
        ("model.mlir -o x --spec ./x", "would replace x"),
        ("model.mlir -o no/such/x", "cannot write no/such/x"),
        ("model.mlir -- -o x", "give -o before"),
        ("model.mlir -- --compile-to=flow", "compiles to the end"),
        ("model.mlir -- --compile-from=hal", "start at an earlier stage"),
        ("model.mlir -- other.mlir", "is no flag"),
    ],
)
def test_bad_usage(arguments, message, tmp_path):
    saved(tmp_path, MLP), saved(tmp_path, ROCM, "rules.pdl")
    done = cli("compile", "rules.pdl", "--iree", TOOLS, *arguments.split(), cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.mlir", "rules.pdl"]


def test_a_choice_that_its_own_requirement_forbids_is_not_replaced(tmp_path):
    guarded = configuring("guarded", 512).replace("annotate", "require size(a, 0) > 512\nannotate")
    for rules in guarded, guarded + configuring("fallback", 512, priority=1):
        report, binary = compiled(tmp_path, rules, projection("f", 512, 512), GPU)
        assert fates(report) == [("guarded", "failed")] and binary is None
        assert "a requirement is unmet" in str(report)
    report, binary = compiled(tmp_path, guarded, projection("f", 1024, 512), GPU)
    assert fates(report) == [("guarded", "kept")] and binary


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("annotate mm {", 'annotate mm { iree_codegen.ukernel = "large",', "for a veto"),
        ("annotate mm {", "annotate mm { iree_codegen.ukernl = 1,", "without iree_codegen.ukernl"),
        (
            "annotate mm {",
            "annotate mm { iree_codegen.ukernel ="
            ' `#iree_codegen.ukernel_descriptor<"nonesuch", bitcode>`,',
            "without iree_codegen.ukernel",
        ),
        ("reduction =", "reductoin = [0, 0, 2], reduction =", "without reductoin"),
    ],
    ids=["a string", "an attribute", "a kernel", "a key"],
)
def test_a_good_config_does_not_hide_what_iree_never_reads(old, new, reason, tmp_path):
    rules = configuring("slip", 512).replace(old, new)
    report, binary = compiled(tmp_path, rules, projection("f", 512, 512), GPU)
    assert fates(report) == [("slip", "dropped")] and binary is None and reason in str(report)


def test_an_old_spec_is_not_left_for_a_new_one(tmp_path):
    rules = "".join(f"phase {name} {{ {configuring(name, 512)} }}" for name in "ab")
    spec = saved(tmp_path, "old", "spec.mlir")
    with pytest.raises(pdlpy.PdlError, match="would be out of date"):
        compiled(tmp_path, rules, projection("f", 512, 512), GPU, spec=spec)
    assert spec.read_text() == "old" and not (tmp_path / "out.vmfb").exists()
