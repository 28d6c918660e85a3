"""Ops and configs for IREE's GPU pipelines, each as MLIR and as a pattern that sets it."""

import subprocess
from typing import NamedTuple

from tests.support import located


class Problem(NamedTuple):
    """An op: how a pattern matches it as `op`, and a function that has it."""

    match: str
    module: str


def _filled(result):
    dtype = result.rpartition("x")[2]
    return f"""%zero = arith.constant {"0" if dtype[0] == "i" else "0.0"} : {dtype}
      %empty = tensor.empty() : tensor<{result}>
      %acc = linalg.fill ins(%zero : {dtype}) outs(%empty : tensor<{result}>) -> tensor<{result}>"""


def _of_two(name, a, b, result):
    return f"""func.func @main(%a: tensor<{a}>, %b: tensor<{b}>) -> tensor<{result}> {{
      {_filled(result)}
      %r = {name} ins(%a, %b : tensor<{a}>, tensor<{b}>)
        outs(%acc : tensor<{result}>) -> tensor<{result}>
      return %r : tensor<{result}>
    }}"""


def _maps(loops, *operands):
    return ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(one)})>" for one in operands)


def matmul(m=2048, n=1280, k=1280, dtype="f16", total="f32"):
    name = f"linalg.matmul indexing_maps = [{_maps('mnk', 'mk', 'nk', 'mn')}]"
    return Problem(
        f'contraction "mk,nk->mn" (a: {dtype}[{m}, {k}], b: {dtype}[{n}, {k}], c: {total}[_, _])',
        _of_two(name, f"{m}x{k}x{dtype}", f"{n}x{k}x{dtype}", f"{m}x{n}x{total}"),
    )


def convolution(channels=128, dtype="f16", total="f32"):
    image, weights = f"2x34x34x{channels}x{dtype}", f"3x3x{channels}x256x{dtype}"
    return Problem(
        'convolution "n(h+r)(w+s)c,rscf->nhwf" '
        f"(x: {dtype}[2, 34, 34, {channels}], w: {dtype}[3, 3, {channels}, 256], c: {total}[...])",
        _of_two("linalg.conv_2d_nhwc_hwcf", image, weights, f"2x32x32x256x{total}"),
    )


def attention(keys=1024, head=64, dtype="f16"):
    query, key = f"tensor<4x1024x{head}x{dtype}>", f"tensor<4x{keys}x{head}x{dtype}>"
    return Problem(
        'attention "bmd,bsd,bsn->bmn" '
        f"(q: {dtype}[4, 1024, {head}], k: {dtype}[4, {keys}, {head}], v: {dtype}[4, _, {head}])",
        f"""func.func @main(%q: {query}, %k: {key}, %v: {key}) -> {query} {{
          %scale = arith.constant 0.125 : {dtype}
          %empty = tensor.empty() : {query}
          %r = iree_linalg_ext.attention
            <indexing_maps = [{_maps("bmnds", "bmd", "bsd", "bsn", "", "bmn")}]>
            ins(%q, %k, %v, %scale : {query}, {key}, {key}, {dtype}) outs(%empty : {query}) {{
          ^bb0(%score: f32):
            iree_linalg_ext.yield %score : f32
          }} -> {query}
          return %r : {query}
        }}""",
    )


def mma(name):
    return f"#iree_gpu.{'virtual_' * name.startswith('V')}mma_layout<{name}>"


def lowering(**entries):
    listed = ", ".join(f"{key} = {value}" for key, value in entries.items() if value is not None)
    return f"#iree_gpu.lowering_config<{{{listed}}}>"


def info(pipeline, entries, threads=256, lanes=64, options=""):
    options = options and f", {{gpu_pipeline_options = #iree_gpu.pipeline_options<{options}>}}"
    return f"""#iree_codegen.compilation_info<lowering_config = {lowering(**entries)},
      translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<{pipeline}>
        workgroup_size = [{threads}, 1, 1] subgroup_size = {lanes}{options}>>"""


def distributed(intrinsic="MFMA_F32_16x16x16_F16", threads=256, lanes=64, options="", **changes):
    entries = {
        "promote_operands": [0, 1],
        "mma_kind": mma(intrinsic),
        "subgroup_basis": [[2, 2, 1], [0, 1, 2]],
        "workgroup": [64, 128, 0],
        "reduction": [0, 0, 64],
    }
    config = info("VectorDistribute", entries | changes, threads, lanes, options)
    return {"compilation_info": config}


def fused(intrinsic="MFMA_F32_16x16x16_F16", threads=256, lanes=64, options="", **changes):
    entries = {
        "promote_operands": [0, 1],
        "mma_kind": mma(intrinsic),
        "workgroup": [64, 128, 0],
        "subgroup": [2, 4, 0],
        "reduction": [0, 0, 4],
    }
    return {"compilation_info": info("TileAndFuse", entries | changes, threads, lanes, options)}


def igemm(intrinsic="MFMA_F32_16x16x16_F16", **changes):
    tiles = {
        "workgroup": [1, 2, 32, 128, 0],
        "subgroup": [1, 1, 2, 4, 0],
        "reduction": [0, 0, 0, 0, 4],
    }
    return fused(intrinsic, options="use_igemm_convolution = true", **tiles | changes)


def pingpong():
    options = "no_reduce_shared_memory_bank_conflicts = true"
    return {
        "compilation_info": info("TileAndFuse", {"workgroup": [256, 256, 0]}, 512, 64, options),
        "iree_codegen.ukernel": '#iree_codegen.ukernel_descriptor<"pingpong_large_f16", tensor>',
        "rocm.builtin_name": '"iree_uk_amdgpu_matmul_f16.mlir"',
    }


def flash(qk="MFMA_F32_16x16x16_F16", pv="MFMA_F32_16x16x16_F16", **changes):
    entries = {
        "promote_operands": [1, 2],
        "workgroup": [1, 64, 0, 0, 0],
        "reduction": [0, 0, 0, 0, 64],
    }
    first, second = (
        lowering(mma_kind=mma(name), subgroup_basis=[[1, 4, 1, 1, 1], loops], promote_operands=[1])
        for name, loops in ((qk, [0, 1, 3, 4]), (pv, [0, 1, 2, 4]))
    )
    return {
        "compilation_info": info("VectorDistribute", entries | changes),
        "decomposition_config": f"""{{qk_attrs = {{lowering_config = {first}}},
          pv_attrs = {{lowering_config = {second}}}}}""",
    }


def pattern(match, attributes, chip="gfx942", verb="require"):
    """With no `verb`, nothing keeps a bad config from IREE."""
    whole = ", ".join(f"{key} = {value}" for key, value in attributes.items())
    config = f"{{{whole}}}" if len(attributes) > 1 else attributes["compilation_info"]
    guard = f'{verb} valid_config(op, `{config}`, "{chip}")' if verb else ""
    entries = ", ".join(f"{key} = `{value}`" for key, value in attributes.items())
    return f"""include "iree_gpu"
    pattern tuned priority 1 {{
      op = {match}
      {guard}
      annotate op {{ {entries} }}
    }}"""


def iree_compile(text, chip, *flags):
    target = "--iree-hal-target-device=hip", f"--iree-rocm-target={chip}"
    command = [located("iree-compile"), "-", *target, "--mlir-disable-threading", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=300)
