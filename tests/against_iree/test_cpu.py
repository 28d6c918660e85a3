"""cpu.pdl names the ukernel that IREE's CPU backend names."""

import pytest

import pdlpy
from tests.against_iree.iree_tools import UKERNEL, annotations, by_pdlpy, kernels, parse, reprinted
from tests.against_iree.matmuls import Tiled
from tests.support import rewrite

SELECT = "iree-llvmcpu-select-lowering-strategy"
PIPELINE = f"builtin.module({SELECT}, builtin.module({SELECT}), hal.executable(hal.executable.variant(builtin.module({SELECT}))))"
BF16_KERNEL = "iree_uk_mma_x86_avx512bf16_1x16x2_f32_bf16"
ON = 'llvm_ukernels = "inner_tiled"'


def layout(parameters):
    return f"#iree_cpu.data_tiled_mma_layout<intrinsic = {parameters}>"


BF16 = Tiled("bf16", layout("MMA_X86_AVX512BF16_1x16x2_F32_BF16"), ((1, 2), (16, 2), (1, 16)))
F32 = Tiled("f32", layout("MMA_X86_AVX512_1x16x1_F32_F32"), ((1, 1), (16, 1), (1, 16)))
GENERIC = Tiled(
    "f32",
    layout("MMA_GENERIC_SCALAR_1x1x1_REG8, lhs_type = f32, rhs_type = f32, acc_type = f32"),
    ((1, 1),) * 3,
)
OPS = {
    "bf16": BF16,
    "unrolled": BF16._replace(
        kind=layout("MMA_X86_AVX512BF16_1x16x2_F32_BF16, intrinsics_m = 4"),
        tiles=((4, 1, 2), (16, 2), (4, 1, 16)),
    ),
    "vnni": Tiled(
        "i8",
        layout("MMA_X86_AVX512VNNI_16x16x2_I32_I8_CASTI16"),
        ((16, 2), (16, 2), (4, 4, 4, 4)),
        acc_dtype="i32",
    ),
    "no_bitcode": F32,
    "generic": GENERIC,
}


def target(entry=ON):
    return f"""<"llvm-cpu", "embedded-elf-x86_64", {{{entry}, native_vector_size = 64 : i64,
      cpu_features = "+avx512f,+avx512bf16,+avx512vnni", target_triple = "x86_64-unknown-unknown-eabi-elf",
      iree_codegen.ukernel_provider = #iree_cpu.ukernel_provider}}>"""


def on_function(name, op=BF16, attribute=None):
    attribute = attribute or f"#hal.executable.target{target()}"
    return op.function(name).replace(
        "{\n", f"attributes {{hal.executable.target = {attribute}}} {{\n", 1
    )


def in_variant(name, attribute, function=None):
    return f"""hal.executable private @{name} {{
      hal.executable.variant public @variant target({attribute}) {{
        builtin.module {{
          {function or BF16.function("f")}
        }}
      }}
    }}
    """


def agreed(text):
    """The kernels that IREE and pdlpy both choose, in any form of the text."""
    expected = annotations(parse(text, PIPELINE), [UKERNEL])
    for form in text, reprinted(text, generic=False), reprinted(text, generic=True):
        assert by_pdlpy(form, pdlpy.load_patterns("cpu"), [UKERNEL]) == expected
    return {name: kernel for name, kernel in kernels(expected).items() if kernel}


def test_intrinsics_with_bitcode_get_a_kernel():
    assert agreed("".join(on_function(name, op) for name, op in OPS.items())) == {
        "bf16": BF16_KERNEL,
        "unrolled": BF16_KERNEL,
        "vnni": "iree_uk_mma_x86_avx512vnni_16x16x2_i32_i8_casti16",
    }


def test_only_the_exact_item_of_llvm_ukernels_switches_it_on():
    on = ["inner_tiled", "a,inner_tiled", "none,inner_tiled,b", "inner_tiled,,"]
    off = ["a, inner_tiled", "inner_tiled ,a", "all", "default", "", "inner_tiled2", "INNER_TILED"]
    entries = [f'llvm_ukernels = "{items}"' for items in on + off]
    entries += ["unrelated", 'ukernels = "all"', 'ukernels = "inner_tiled"', "llvm_ukernels = true"]
    text = "".join(
        on_function(f"f{index}", attribute=f"#hal.executable.target{target(entry)}")
        for index, entry in enumerate(entries)
    )
    assert list(agreed(text)) == [f"f{index}" for index in range(len(on))]


def test_the_nearest_target_counts():
    def in_module(name, attribute, function):
        return (
            f"module @{name} attributes {{hal.executable.target = {attribute}}} {{\n{function}}}\n"
        )

    text = f"#on = #hal.executable.target{target()}\n#off = #hal.executable.target{target('unrelated')}\n"
    text += on_function("yes_alias", attribute="#on")
    text += in_variant("yes_variant", target()) + in_variant("yes_variant_alias", "#on")
    text += in_variant("no_variant", "#off")
    text += in_variant("yes_inside_variant", "#off", on_function("f", attribute="#on"))
    text += in_variant("no_inside_variant", "#on", on_function("f", attribute="#off"))
    text += in_module("yes_module", "#on", BF16.function("f"))
    text += in_module("no_inside_module", "#on", on_function("f", attribute="#off"))
    assert set(agreed(text)) == {name for name in annotations(parse(text)) if "yes" in name}


def test_it_is_off_without_a_target():
    assert rewrite(pdlpy.load_patterns("cpu"), BF16.function("f"))[1].applied == ()


def test_kernels_all_names_every_real_intrinsic():
    text = on_function("bf16") + on_function("f32", F32) + on_function("generic", GENERIC)
    found = by_pdlpy(text, pdlpy.load_patterns("cpu", {"kernels": "all"}), [UKERNEL])
    assert kernels(found) == {
        "bf16": BF16_KERNEL,
        "f32": "iree_uk_mma_x86_avx512_1x16x1_f32_f32",
        "generic": None,
    }


@pytest.mark.parametrize(
    "miss",
    [
        BF16._replace(kind=layout("None")),  # IREE 3.14 crashes on it, so it cannot be asked
        BF16._replace(kind=BF16.kind.replace("#iree_cpu", "#iree_gpu")),
        BF16._replace(attributes='iree_codegen.ukernel = "none"'),
    ],
    ids=["no_intrinsic", "gpu_layout", "has_a_kernel"],
)
@pytest.mark.parametrize("old_spelling", [False, True])
def test_every_pattern_has_a_hit_and_a_near_miss(miss, old_spelling):
    patterns = pdlpy.load_patterns("cpu", {"kernels": "all"})
    hit, miss = (on_function("f", op._replace(old_spelling=old_spelling)) for op in (BF16, miss))
    once, result = rewrite(patterns, hit)
    assert set(result.counts) == set(patterns.names) and BF16_KERNEL in once
    assert rewrite(patterns, once)[0] == once
    assert rewrite(patterns, miss)[0] == miss
