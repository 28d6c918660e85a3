"""What pdlpy chooses is what IREE compiles."""

import re
from pathlib import Path

import numpy as np
import pytest

import pdlpy
from tests.against_iree.iree_tools import by_iree, library
from tests.support import EXAMPLE, REPOSITORY, rewrite, run

GFX942 = (
    *("--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"),
    "--iree-rocm-enable-tensor-ukernels",
)
ZEN4 = (
    *("--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"),
    *("--iree-llvmcpu-target-cpu=znver4", "--iree-opt-data-tiling"),
    *("--iree-llvmcpu-enable-inner-tiled", "--iree-llvmcpu-enable-llvm-ukernels=inner_tiled"),
)
PINGPONG = "s_setprio"  # no other code that IREE makes has this instruction
VETO = """
pattern veto priority 99 {
  mm = contraction "mk,nk->mn" (_: f16[2048, _], _, _)
  annotate mm {
    iree_codegen.ukernel = "none",
    compilation_info = `#iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{promote_operands = [0, 1],
        mma_kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>,
        subgroup_basis = [[1, 2, 1], [0, 1, 2]], reduction = [0, 0, 64], workgroup = [32, 64, 0]}>,
      translation_info = #iree_codegen.translation_info<
        pipeline = #iree_gpu.pipeline<VectorDistribute>
        workgroup_size = [128, 1, 1] subgroup_size = 64>>`,
  }
}
"""


def matmul(name, m, n=1024, k=256, dtype="f16"):
    a, b, c = f"tensor<{m}x{k}x{dtype}>", f"tensor<{n}x{k}x{dtype}>", f"tensor<{m}x{n}xf32>"
    return f"""func.func @{name}(%a: {a}, %b: {b}) -> {c} {{
      %zero = arith.constant 0.0 : f32
      %empty = tensor.empty() : {c}
      %acc = linalg.fill ins(%zero : f32) outs(%empty : {c}) -> {c}
      %mm = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
        ins(%a, %b : {a}, {b}) outs(%acc : {c}) -> {c}
      return %mm : {c}
    }}
    """


def compiled(text, folder, suffix, *flags):
    """The text of the intermediate files with a suffix. The module is `folder`/module.vmfb."""
    folder.mkdir(exist_ok=True)
    dump = f"--iree-hal-dump-executable-intermediates-to={folder}"
    run("iree-compile", "-", *flags, dump, "-o", folder / "module.vmfb", text=text)
    return "\n".join(path.read_text() for path in folder.glob(f"*{suffix}"))


def gpu_kernels(text, folder):
    """For each function, whether it is a pingpong kernel, and the size of its workgroups."""
    assembly = compiled(text, folder, ".rocmasm", *GFX942)
    code = re.findall(
        r"(?ms)^(\w+?)_dispatch_\w*(?:matmul|contract)\w*:(.*?)\.end_amdhsa_kernel", assembly
    )
    sizes = re.findall(r"\.max_flat_workgroup_size: +(\d+)\s+\.name: +(\w+?)_dispatch", assembly)
    threads = {name: int(size) for size, name in sizes}
    return {name: (PINGPONG in body, threads[name]) for name, body in code}


@pytest.mark.slow
def test_the_annotated_example_compiles_to_its_kernels(tmp_path):
    text, _ = rewrite(library("rocm", "gfx942"), EXAMPLE.read_text())
    found = gpu_kernels(text, tmp_path)
    assert {name for name, (pingpong, _) in found.items() if not pingpong} == {"narrow"}
    assert len(found) == 5


def test_a_rule_can_add_a_kernel_and_veto_one(tmp_path):
    rocm = (REPOSITORY / "patterns" / "rocm.pdl").read_text()
    rules = rocm.replace("where M >= 1024, N", "where M == 512, N") + VETO
    rows = {"added": 512, "small": 768, "left_to_iree": 1024, "vetoed": 2048}
    original = "".join(matmul(name, m) for name, m in rows.items())
    assert [name for name, set_ in by_iree(original, "gfx942").items() if set_] == [*rows][2:]
    text, result = rewrite(rules, original)
    assert result.counts == {"pingpong_large_f16": 1, "veto": 1}
    found = gpu_kernels(text, tmp_path)
    assert found["added"] == found["left_to_iree"] == (True, 512)
    assert found["vetoed"] == (False, 128)
    assert not found["small"][0]


@pytest.mark.slow
def test_the_cpu_kernel_is_linked_and_multiplies(tmp_path):
    m, n, k, stage = 24, 48, 40, "executable-configurations"
    source = matmul("multiply", m, n, k, "bf16")
    configured = run("iree-compile", "-", *ZEN4, f"--compile-to={stage}", text=source)
    bare, removed = re.subn(r"iree_codegen\.ukernel = #[\w.]+<[^>]*>, ", "", configured)
    text, result = rewrite(pdlpy.load_patterns("cpu"), bare)
    assert len(result.applied) == removed == 1

    call = re.compile(r"call .*@iree_uk_mma_x86_avx512bf16_1x16x2_f32_bf16\(")
    flags = *ZEN4, f"--compile-from={stage}"
    assert not call.search(compiled(bare, tmp_path / "bare", ".ll", *flags))
    assert call.search(compiled(text, tmp_path, ".ll", *flags))

    cpus = Path("/proc/cpuinfo")
    if cpus.exists() and "avx512_bf16" in cpus.read_text():
        check_numbers(tmp_path, m, n, k)


def check_numbers(folder, m, n, k):
    # Small integers are exact in bf16, which is the upper half of an f32.
    random = np.random.default_rng(0)
    a, b = (random.integers(-8, 9, (rows, k)).astype(np.float32) for rows in (m, n))
    inputs = []
    for name, array in ("a", a), ("b", b):
        (array.view(np.uint32) >> 16).astype(np.uint16).tofile(folder / f"{name}.bin")
        inputs.append(f"--input={len(array)}x{k}xbf16=@{folder / name}.bin")
    module, output = f"--module={folder / 'module.vmfb'}", f"--output=@{folder / 'c.npy'}"
    run("iree-run-module", module, "--device=local-sync", "--function=multiply", *inputs, output)
    np.testing.assert_array_equal(np.load(folder / "c.npy"), a @ b.T)
