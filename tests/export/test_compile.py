"""`iree-compile` with an exported spec, and with no pdlpy."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.against_iree.test_end_to_end import GFX942, PINGPONG, compiled, matmul
from tests.export.interpreter import exported
from tests.support import REPOSITORY, TIME_LIMIT, rewrite, run

ADDED = re.search(
    r'(?s)```pdl\n(include "rocm"\n\npattern pingpong_512_rows.*?)```',
    (REPOSITORY / "docs" / "iree.md").read_text(),
)[1]


def interpreted(path):
    """The flags that docs/export.md gives."""
    command = re.search(
        r"-o model.vmfb (.*) \\\n(.*)", (REPOSITORY / "docs" / "export.md").read_text()
    )
    return [
        flag.replace("spec.mlir", str(path)) for flag in shlex.split(" ".join(command.groups()))
    ]


def as_a_library(path):
    materialize = "builtin.module(hal.executable.variant(builtin.module(iree-codegen-materialize-user-configs)))"
    return (
        "--mlir-disable-threading",
        f"--iree-codegen-transform-dialect-library={path}@__kernel_config",
        f"--iree-hal-preprocess-executables-with={materialize}",
    )


def resumed(rules, model, folder):
    sources = run("iree-compile", "-", *GFX942, "--compile-to=executable-sources", text=model)
    flags = *GFX942, "--compile-from=executable-sources"
    return compiled(rewrite(rules, sources)[0], folder / "resumed", ".rocmasm", *flags)


@pytest.mark.slow
def test_the_assembly_is_that_of_stopping_applying_and_resuming(tmp_path):
    model, spec = matmul("rows512", 512), tmp_path / "spec.mlir"
    spec.write_text(exported(ADDED))
    wanted = resumed(ADDED, model, tmp_path)
    assert compiled(model, tmp_path / "one", ".rocmasm", *GFX942, *interpreted(spec)) == wanted
    assert compiled(model, tmp_path / "two", ".rocmasm", *GFX942, *as_a_library(spec)) == wanted
    assert PINGPONG in wanted
    assert PINGPONG not in compiled(model, tmp_path / "alone", ".rocmasm", *GFX942)


@pytest.mark.slow
def test_so_it_is_with_a_dynamic_size(tmp_path):
    sizes = """%c0 = arith.constant 0 : index
      %rows = tensor.dim %x, %c0 : tensor<?x256xf16>
      %m = util.assume.int %rows<umin = 1024, umax = 4096, udiv = 256> : index
      %a = flow.tensor.tie_shape %x : tensor<?x256xf16>{%m}
      %zero ="""
    model = (
        matmul("dynamic", "?")
        .replace("(%a: ", "(%x: ")
        .replace("%zero =", sizes)
        .replace("empty()", "empty(%m)")
    )
    spec = tmp_path / "spec.mlir"
    spec.write_text(exported(ADDED))
    assembly = compiled(model, tmp_path / "one", ".rocmasm", *GFX942, *interpreted(spec))
    assert assembly == resumed(ADDED, model, tmp_path) and PINGPONG in assembly


CONFIGS = """
def config(tiles, pipeline) = `#iree_codegen.compilation_info<
  lowering_config = #iree_gpu.lowering_config<${tiles}>,
  translation_info = #iree_codegen.translation_info<pipeline = ${pipeline} workgroup_size = [128, 1, 1] subgroup_size = 64>>`

pattern conv priority 1 {
  cv = convolution "n(h+r)(w+s)c,rscf->nhwf" (x: f16[...], w: f16[3, 3, _, _], acc)
  where strides(cv) == [2, 2], dilations(cv) == [1, 1]
  annotate cv { compilation_info = config(`{workgroup = [1, 2, 8, 8, 0, 0, 0], thread = [1, 1, 1, 1, 0, 0, 0], reduction = [0, 0, 0, 0, 1, 1, 4]}`, `#iree_gpu.pipeline<TileAndFuse>`) }
}
pattern flash priority 1 {
  at = attention "bmd,bsd,bsn->bmn" (q: f16[_, _, 64], k, v)
  where not masked(at)
  annotate at { compilation_info = config(`{workgroup = [1, 32, 0, 0, 0], reduction = [0, 0, 0, 0, 32], promote_operands = [1, 2]}`, `#iree_gpu.pipeline<VectorDistribute>`) }
}
"""
MODEL = """func.func @conv(%x: tensor<2x33x33x16xf16>, %w: tensor<3x3x16x32xf16>, %y: tensor<2x16x16x32xf32>) -> tensor<2x16x16x32xf32> {
  %0 = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%x, %w : tensor<2x33x33x16xf16>, tensor<3x3x16x32xf16>) outs(%y : tensor<2x16x16x32xf32>) -> tensor<2x16x16x32xf32>
  return %0 : tensor<2x16x16x32xf32>
}
func.func @flash(%q: T, %k: T, %v: T) -> T {
  %scale = arith.constant 0.125 : f16
  %empty = tensor.empty() : T
  %0 = iree_linalg_ext.attention <indexing_maps = [MAP(b, m, d)>, MAP(b, s, d)>, MAP(b, s, n)>, MAP()>, MAP(b, m, n)>]>
    ins(%q, %k, %v, %scale : T, T, T, f16) outs(%empty : T) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %score : f32
  } -> T
  return %0 : T
}""".replace("MAP", "affine_map<(b, m, n, d, s) -> ").replace("T", "tensor<4x128x64xf16>")


def test_a_convolution_config_and_an_attention_config_reach_their_dispatches(tmp_path):
    spec = tmp_path / "spec.mlir"
    spec.write_text(exported(CONFIGS))
    flags = *GFX942[:2], "--compile-to=executable-configurations"
    configured = run(
        "iree-compile", "-", *flags, f"--iree-codegen-tuning-spec-path={spec}", text=MODEL
    )
    unaided = run("iree-compile", "-", *flags, text=MODEL)
    for tiles in "workgroup = [1, 2, 8, 8, 0, 0, 0]", "workgroup = [1, 32, 0, 0, 0]":
        assert tiles in configured and tiles not in unaided


@pytest.mark.slow
def test_the_documented_command_ends_each_time_on_several_dispatches(tmp_path):
    """With threads, about one run in six waits for ever while it loads the spec."""
    spec, model = tmp_path / "spec.mlir", REPOSITORY / "examples" / "unet_block.ir"
    spec.write_text(exported(ADDED))
    flags = *GFX942, *interpreted(spec), "--compile-to=executable-configurations"
    outputs = {run("iree-compile", model, *flags) for _ in range(20)}
    assert len(outputs) == 1 and outputs.pop().count("hal.executable private") > 2


@pytest.mark.slow
def test_the_loop_in_the_docs(tmp_path):
    script = re.search(r"(?s)```sh\n(.*?)```", (REPOSITORY / "docs" / "iree.md").read_text())[1]
    shutil.copy(REPOSITORY / "examples" / "unet_block.ir", tmp_path / "model.mlir")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=tmp_path,
        env=env,
        capture_output=True,
        text=True,
        timeout=TIME_LIMIT,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    assert "7 dispatches: 5 kept, 2 left to IREE.\nThis gives the same binary" in done.stdout
    assert (tmp_path / "model.vmfb").stat().st_size
