"""Holds patterns/iree_gpu.pdl to IREE: its tables, what it refuses, and what it must let pass."""

import re
from functools import cache

import pytest
from iree.compiler import ir
from iree.compiler.dialects import iree_gpu

import pdlpy
from tests.against_iree.gpu_configs import (
    attention,
    convolution,
    distributed,
    flash,
    fused,
    igemm,
    iree_compile,
    matmul,
    pattern,
    pingpong,
)
from tests.against_iree.iree_tools import built_in_text
from tests.support import REPOSITORY, rewrite

CHIPS = "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"
UKERNELS = "--iree-rocm-enable-tensor-ukernels"


def table(name):
    rule = f'include "iree_gpu" pattern p priority 1 {{ op = t.op() annotate op {{t = {name}}} }}'
    return pdlpy.parse_patterns(rule).rules[0].actions[0].attributes[0][1].value.value


@cache
def target(chip):
    return iree_compile("func.func @f() { return }", chip, "--compile-to=preprocessing").stdout


@pytest.mark.parametrize("chip", CHIPS)
def test_the_tables_have_what_the_target_has(chip):
    row = table("CHIPS")[chip]
    assert f"max_workgroup_memory_bytes = {row.get('shared_memory').value}," in target(chip)
    assert f"subgroup_size_choices = {row.get('subgroup_sizes')}," in target(chip)
    listed = {name for name, row in table("INTRINSICS").items() if f'"{chip}"' in row.text}
    real = re.findall(r"<(\w+)>", re.search(r" mma = \[(.*?)\]", target(chip))[1])
    assert {name for name in listed if name[0] != "V"} == set(real)


def test_the_intrinsics_have_irees_types_and_shapes():
    with ir.Context():
        real = {str(one): iree_gpu.MMAAttr.get(one) for one in iree_gpu.MMAIntrinsic}
        virtual = {str(v): iree_gpu.VirtualMMAAttr.get(v) for v in iree_gpu.VirtualMMAIntrinsic}
        assert virtual.keys() <= table("INTRINSICS").keys()
        for name, row in table("INTRINSICS").items():
            kind = (real | virtual)[name]
            assert list(map(str, row.value[:3])) == list(map(str, kind.abc_element_types))
            shape = [one.value for one in row.value[3:6]]
            assert "_{}x{}x{}".format(*shape) in name
            is_blocked = re.search(r"\dB_", name)  # then the bindings give blocks, M and N
            assert is_blocked or shape == list(kind.mnk_shape)


@cache
def sources(problem, chip):
    return iree_compile(problem.module, chip, "--compile-to=executable-sources", UKERNELS).stdout


def compiled(problem, attributes, chip, folder):
    # IREE transposes attention's value, which leaves its loops as they were.
    match = "attention _ (q, k, v)" if "attention" in problem.match else problem.match
    text, result = rewrite(pattern(match, attributes, verb=""), sources(problem, chip))
    assert result.counts["tuned"] == 1
    if "iree_codegen.ukernel" not in attributes:  # keeps IREE's own rules away
        veto = 'iree_codegen.ukernel = "none", compilation_info ='
        text = text.replace("compilation_info =", veto)
    flags = "--compile-from=executable-sources", UKERNELS, "-o", folder / "out.vmfb"
    return iree_compile(text, chip, *flags)


GOOD = {
    "distributed": (matmul(), distributed(), "gfx942"),
    "all the shared memory": (matmul(), distributed(workgroup=[256, 256, 0]), "gfx942"),
    "more shared memory": (matmul(), distributed(workgroup=[512, 256, 0]), "gfx950"),
    "masked": (matmul(154), distributed(), "gfx942"),
    "fused": (matmul(), fused(), "gfx942"),
    "the result in shared memory": (matmul(), fused(subgroup=[4, 4, 0]), "gfx942"),
    "padded": (matmul(154), fused(padding=[64, 128, 64]), "gfx942"),
    "one short tile": (matmul(32), fused(), "gfx942"),
    "ukernel": (matmul(512), pingpong(), "gfx942"),
    "wmma": (matmul(), distributed("WMMAR3_F32_16x16x16_F16", 128, 32), "gfx1100"),
    "convolution": (convolution(), igemm(), "gfx942"),
    "attention": (attention(), flash(), "gfx942"),
}
BAD = {
    "takes i8 on the left, but the op has f16": (matmul(), distributed("MFMA_I32_16x16x32_I8")),
    "gfx942 does not have MFMA_F32_16x16x32_F16": (matmul(), distributed("MFMA_F32_16x16x32_F16")),
    "knows has MFMA_F32_16x16x61_F16": (matmul(), distributed("MFMA_F32_16x16x61_F16")),
    "[64] needs a size for each loop, and the op has 3": (matmul(), distributed(workgroup=[64])),
    "98304 bytes of shared memory, and gfx942 has 65536": (
        matmul(),
        distributed(workgroup=[512, 256, 0]),
    ),
    "M = 154 is not a multiple of its tile, 256": (matmul(154), pingpong()),
    "K = 1296 is not a multiple of its tile, 64": (matmul(k=1296), fused()),
    "with 4 subgroups for 8 tiles, the result is in shared memory too, which takes 98304": (
        matmul(),
        fused(workgroup=[128, 128, 0]),
    ),
    "a subgroup takes 48 of M, which does not divide": (matmul(), fused(subgroup=[3, 4, 0])),
    "256 threads cannot share a tile of 64 by 96": (matmul(), distributed(reduction=[0, 0, 96])),
    "accumulates in f32": (matmul(total="f16"), distributed()),
    "needs subgroup_size = 64, not 32": (matmul(), distributed(lanes=32)),
    "as an implicit GEMM, the op has": (
        convolution(),
        igemm(workgroup=[1, 2, 32, 128, 0, 0, 0], reduction=[0, 0, 0, 0, 1, 1, 4]),
    ),
    "take 131072 bytes": (
        convolution(),
        igemm(workgroup=[1, 8, 32, 256, 0], subgroup=[1, 4, 2, 8, 0], reduction=[0, 0, 0, 0, 8]),
    ),
    "MFMA_I32_16x16x32_I8 takes i8 on the right": (attention(), flash(pv="MFMA_I32_16x16x32_I8")),
    "131072 bytes of shared": (attention(head=128), flash(reduction=[0, 0, 0, 0, 256])),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", GOOD)
def test_a_config_that_compiles_is_proved(name, tmp_path):
    problem, attributes, chip = GOOD[name]
    patterns = pdlpy.parse_patterns(pattern(problem.match, attributes, chip))
    assert not patterns.warnings and not pdlpy.check(patterns).findings
    assert rewrite(patterns, problem.module)[1].counts["tuned"] == 1
    assert compiled(problem, attributes, chip, tmp_path).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("reason", BAD)
def test_a_config_that_does_not_compile_is_unmet(reason, tmp_path):
    problem, attributes = BAD[reason]
    patterns = pdlpy.parse_patterns(pattern(problem.match, attributes))
    [finding] = pdlpy.check(patterns).findings
    assert finding.kind == "unmet" and finding.witness and reason in finding.message
    assert reason in rewrite(patterns, problem.module)[1].refused[0].reason
    assert compiled(problem, attributes, "gfx942", tmp_path).returncode != 0


def test_it_can_choose_the_ops_too():
    rule = pattern("contraction _ (a, b, c)", fused(), verb="where")
    assert rewrite(rule, matmul().module)[1].counts["tuned"] == 1
    assert not rewrite(rule, matmul(154).module)[1].applied


def test_irees_default_spec_is_proved():
    spec = built_in_text(b"iree_default_tuning_spec_gfx942 attributes")
    first, decomposition, second = re.findall(r"param\.constant (.*?)-> !transform", spec, re.S)
    both = {"compilation_info": first, "decomposition_config": decomposition}
    operands = "q: f16[_, _, _, _], k: f16[_, _, 64, 64], v: f16[_, _, 64, 64]"
    for rule in (
        pattern(f'attention "bhmd,bhsd,bhns->bhmn" ({operands})', both),
        pattern(matmul(2048, 1280, 5120).match, {"compilation_info": second}),
    ):
        assert not pdlpy.check(pdlpy.parse_patterns(rule)).findings


def test_rocms_configs_for_contractions_are_proved():
    text = (REPOSITORY / "patterns" / "rocm.pdl").read_text()
    rewrites = r"(= contraction .*?)(annotate mm \{.*?compilation_info = (`.*?`|\w+\(.*?\)))"
    guarded, count = re.subn(rewrites, r"\1require valid_config(mm, \3, arch) \2", text, flags=re.S)
    report = pdlpy.check(pdlpy.parse_patterns(f'include "iree_gpu" {guarded}'))
    assert count == 3 and [one.kind for one in report.findings] == ["shadowed"]


@pytest.mark.parametrize("libraries", [["rocm"], ["rocm", "iree_gpu"], ["iree_gpu", "rocm"]])
def test_a_files_own_names_go_first(libraries):
    includes = " ".join(f'include "{name}"' for name in libraries)
    own = """const CHIPS = 1  def tile_at(x) = x + CHIPS
      pattern own priority 1 { op = t.op(PARALLEL) annotate op { n = tile_at(2) } }"""
    assert "n = 3" in rewrite(includes + own, '%0 = "t.x"() : () -> i1\n"t.op"(%0) : (i1) -> ()')[0]
    tuned = pattern(matmul(154).match, fused(padding=[64, 128, 64]))
    assert rewrite(includes + own + tuned, matmul(154).module)[1].counts["tuned"] == 1
