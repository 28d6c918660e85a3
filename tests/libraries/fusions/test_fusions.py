"""The fusions library, on what JAX prints and on seeded changes to that."""

import random
import re
from pathlib import Path

import iree.runtime
import numpy as np
import pytest

import pdlpy
from tests.libraries.fusions.reference import computed, functions_of, inputs_for
from tests.support import cli, rewrite, run

FUSIONS = pdlpy.load_patterns("fusions")
PRINTED = Path(__file__).with_name("jax.mlir").read_text().split("// -----\n")
PROGRAMS = {text[3 : text.index("\n")]: text for text in PRINTED}
FUSED = [name for name in PROGRAMS if not name.startswith("none")]


def composites(text):
    return sorted(re.findall(r'name = "pdlpy\.(\w+)"', text))


def fused(text):
    output, result = rewrite(FUSIONS, text)
    assert not result.refused and not result.ties
    return output


def dead_ops(text):
    ops = pdlpy.parse_ir(text).walk()
    return [op.name for op in ops if op.results and not any(one.uses for one in op.results)]


def assert_same_numbers(before, after):
    """The constants of a narrow type are further from those of the formula."""
    error = 1e-2 if "f16" in before else 1e-5
    expected = computed(before)
    is_number = np.isfinite(expected)  # a kernel may overflow later than the ops do
    np.testing.assert_allclose(
        computed(after)[is_number], expected[is_number], error, error, err_msg=before
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gets_its_fusions_and_they_keep_their_promise(name):
    text = PROGRAMS[name]
    output = fused(text)
    assert composites(output) == [kind for kind in name.split(":")[0].split() if kind != "none"]
    assert (output != text) == (name in FUSED)
    assert dead_ops(output) == dead_ops(text)
    assert fused(output) == output
    assert_same_numbers(text, output)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("gelu: exact f32", "approximate = false"),
        ("softmax: first axis", "axis = 0"),
        ("softmax: two axes", "axis = [0, 2]"),
        ("rms_norm: llama", "has_weight = true, has_bias = false"),
        ("rms_norm: flax bf16", "(tensor<4x4x4xbf16>, tensor<4xbf16>) -> tensor<4x4x4xbf16>"),
        ("layer_norm: var f32", "has_weight = true, has_bias = true"),
        ("layer_norm: flax f16", "tensor<4xf16>, tensor<4xf16>) -> tensor<4x4x4xf16>"),
        ("attention: flax", "scale = 0.5 : f32"),
        ("attention: where not", "keeps = false"),
    ],
)
def test_a_composite_takes_in_all_that_it_can(name, said):
    [line] = (one for one in fused(PROGRAMS[name]).splitlines() if "composite_attributes" in one)
    assert said in line


def turned(text, chance):
    """With the operands of some commutative ops the other way round, which changes nothing."""
    pair = r"(stablehlo\.(?:add|multiply|maximum)) (%\w+), (%\w+)"
    return re.sub(pair, lambda m: f"{m[1]} {m[3]}, {m[2]}" if chance.random() < 0.5 else m[0], text)


@pytest.mark.slow
@pytest.mark.parametrize("name", FUSED)
def test_the_order_of_operands_and_the_sizes_do_not_matter(name):
    chance = random.Random(name)
    for size in 2, 7:
        text = re.sub(r"(?<=[<x])4(?=x)", str(size), turned(PROGRAMS[name], chance))
        for axes in (1, 2, 3) if "norm" in name else ():
            text = text.replace(f"<{4**axes:e}>", f"<{size**axes}.0>")  # what a mean divides by
        output = fused(text)
        assert composites(output) == composites(fused(PROGRAMS[name])), text
        assert_same_numbers(text, output)


# Each leaves the types valid, since the shapes are square.
SLIPS = [
    (r"(subtract|divide|power) (%\w+), (%\w+)", r"\1 \3, \2"),
    (r"applies stablehlo\.add", "applies stablehlo.maximum"),
    (r"applies stablehlo\.maximum", "applies stablehlo.minimum"),
    (r"dense<[^>]*>(?= : tensor<b?f)", "dense<1.25>"),
    (r"dense<0>", "dense<1>"),
    (r"dimensions = \[[23]\](?= : \(tensor<(4x)+b?f)", "dimensions = [1]"),
    (r"dims = \[0, 1\](?= : \(tensor<4x4xb?f)", "dims = [1, 0]"),
    (r"dims = \[0, 1, 2(?=(, 3)?\] : \(tensor<4x4x)", "dims = [1, 0, 2"),
    (r"dims = \[2, 3\]", "dims = [3, 2]"),
    (r"(contracting_dims = \[3\] x )\[2\]", r"\1[3]"),
    (r"= stablehlo\.add ", "= stablehlo.subtract "),
    (r"= stablehlo\.subtract ", "= stablehlo.add "),
    (r"= stablehlo\.multiply ", "= stablehlo.divide "),
    (r"= stablehlo\.divide ", "= stablehlo.multiply "),
    (r"= stablehlo\.maximum ", "= stablehlo.minimum "),
    (r"stablehlo\.rsqrt", "stablehlo.sqrt"),
    (r"compare GT", "compare LT"),
]


def slipped(text):
    for wrong, slip in SLIPS:
        for found in re.finditer(wrong, text):
            yield text[: found.start()] + found.expand(slip) + text[found.end() :]


@pytest.mark.slow
@pytest.mark.parametrize("name", FUSED)
def test_a_slip_is_left_alone_or_is_described_truly(name):
    original = composites(fused(PROGRAMS[name]))
    is_noticed = False
    for text in slipped(PROGRAMS[name]):
        output = fused(text)
        is_noticed |= composites(output) != original
        if output != text:
            assert_same_numbers(text, output)
    assert is_noticed


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("maximum across dimensions = [1]", "maximum across dimensions = [2]"),
        ("dense<0xFF800000>", "dense<0.0>"),
        ("applies stablehlo.maximum", "applies stablehlo.minimum"),
        ("subtract %arg0, %2", "subtract %2, %arg0"),
    ],
)
def test_a_softmax_with_a_wrong_max_is_left_alone(right, wrong):
    text = PROGRAMS["softmax: by hand"].replace(right, wrong)
    assert wrong in text and fused(text) == text


def together(names):
    """One module, in which the function `main` of program i is `main_i`."""
    bodies = [PROGRAMS[name].split("{\n", 1)[1].rpartition("}")[0] for name in names]
    renamed = (re.sub(r"@(\w+)", rf"@\1_{i}", body) for i, body in enumerate(bodies))
    return f"module {{\n{''.join(renamed)}}}\n"


def test_equal_layers_share_a_decomposition():
    output = fused(together(["layer_norm: flax f32"] * 3))
    assert composites(output) == ["layer_norm"] * 3 and output.count("pdlpy.outlined") == 1


def test_check_finds_nothing():
    done = cli("check", "fusions")
    assert done.returncode == 0 and "warning" not in done.stdout + done.stderr


def test_iree_reads_every_result_and_generic_form_gives_the_same():
    text = together(PROGRAMS)
    generic = run("iree-opt", "--mlir-print-op-generic", text=text)
    first, second = (run("iree-opt", text=fused(one)) for one in (text, generic))
    assert first == second and first.count("stablehlo.composite") > len(FUSED)


@pytest.mark.slow
def test_iree_computes_the_same_numbers_before_and_after(tmp_path):
    names = [
        *("gelu: library f32", "gelu: exact f32", "softmax: two axes", "rms_norm: flax f32"),
        *("layer_norm: var f32", "layer_norm: standardize", "attention: causal"),
        *random.Random(0).sample([name for name in FUSED if "f16" not in PROGRAMS[name]], 5),
    ]
    results = []
    for text in together(names), fused(together(names)):
        path = tmp_path / f"{len(results)}.vmfb"
        target = (
            "--iree-hal-target-device=local",
            "--iree-hal-local-target-device-backends=llvm-cpu",
        )
        run(
            "iree-compile", "-", *target, "--iree-llvmcpu-target-cpu=generic", "-o", path, text=text
        )
        module = iree.runtime.load_vm_flatbuffer(path.read_bytes(), driver="local-sync")
        results.append([])
        for i, name in enumerate(names):
            inputs = inputs_for(functions_of(PROGRAMS[name])["main"])
            found = module[f"main_{i}"](*(np.asarray(one, np.float32) for one in inputs))
            results[-1].append(np.array(found.to_host()))
    for name, before, after in zip(names, *results):
        np.testing.assert_allclose(after, before, 1e-6, 1e-6, err_msg=name)
        np.testing.assert_allclose(after, computed(fused(PROGRAMS[name])), 1e-3, 1e-4, err_msg=name)
