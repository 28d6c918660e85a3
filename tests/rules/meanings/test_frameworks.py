"""An op outside linalg computes what its layout says: IREE runs it, and NumPy runs the layout."""

import re

import numpy as np
import pytest
from attrs import evolve
from iree import runtime

import pdlpy
from pdlpy.rules.meanings import computed_by
from pdlpy.rules.meanings.found import written
from tests.rules.meanings.framework_ops import cases
from tests.support import run

CPU = "--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"


def by_layout(found, arrays):
    layout = str(found.form)
    shapes = [list(map(written, found.extents(n))) for n in range(len(found.form.maps))]
    arrays = [array.reshape(shape) for array, shape in zip(arrays, shapes)]
    inputs, result = layout.split("->")
    if len(arrays) == 3:
        query, key, value = inputs.split(",")
        scores = "".join(one for one in dict.fromkeys(query + key) if one not in "ds") + "s"
        weights = np.exp(np.einsum(f"{query},{key}->{scores}", *arrays[:2]) / shapes[0][-1] ** 0.5)
        weights /= weights.sum(axis=-1, keepdims=True)
        return np.einsum(f"{scores},{value}->{result}", weights, arrays[2])
    image = arrays[0]
    axes, taps = re.findall(r"\(\w\+\w\)|\w", inputs.split(",")[0]), inputs.split(",")[1]
    windows = sorted((one for one in axes if one[0] == "("), key=lambda one: result.index(one[1]))
    for dim in reversed(range(len(axes))):
        if axes[dim] in windows:
            at, (_, step, _, tap, _) = windows.index(axes[dim]), axes[dim]
            strides, dilations, padding = found.sliding
            pads = [padding[2 * at : 2 * at + 2] if n == dim else (0, 0) for n in range(image.ndim)]
            starts = np.arange(shapes[2][result.index(step)]) * strides[at]
            offsets = np.arange(shapes[1][taps.index(tap)]) * dilations[at]
            image = np.take(np.pad(image, pads), starts[:, None] + offsets, axis=dim)
    return np.einsum(re.sub(r"[(+)]", "", layout), image, arrays[1])


@pytest.mark.slow
@pytest.mark.parametrize("dialect", ["stablehlo", "tosa", "torch"])
def test_iree_computes_what_the_layout_says(dialect, tmp_path):
    text = "".join(case.text for case in cases(dialect))
    path = tmp_path / "module.vmfb"
    run("iree-compile", "-", *CPU, "--iree-llvmcpu-target-cpu=generic", "-o", path, text=text)
    compiled = runtime.load_vm_flatbuffer(path.read_bytes(), driver="local-sync")
    numbers = np.random.default_rng(0)
    for case in cases(dialect):
        (found,) = filter(None, map(computed_by, pdlpy.parse_ir(case.text).walk()))
        arrays = [numbers.uniform(-1, 1, shape).astype("float32") for shape in case.shapes]
        real = np.array(compiled[case.name](*arrays))
        ours = by_layout(found, arrays).reshape(real.shape)
        assert np.allclose(real, ours, atol=1e-3), case.text


@pytest.mark.parametrize("dialect", ["stablehlo", "tosa", "torch"])
def test_custom_and_generic_forms_mean_the_same(dialect):
    def meanings(*flags):
        text = run("iree-opt", *flags, text="".join(case.text for case in cases(dialect)))
        found = filter(None, map(computed_by, pdlpy.parse_ir(text).walk()))
        return [evolve(one, values=(), bias=None, regrouped={}) for one in found]

    assert meanings() == meanings("--mlir-print-op-generic")
    assert len(meanings()) == len(cases(dialect))


def test_true_is_widened_as_iree_widens_it(tmp_path):
    text = """func.func @f(%x: tensor<1x1xi32>) -> tensor<1x1xi32> {
      %truth = stablehlo.convert %x : (tensor<1x1xi32>) -> tensor<1x1xi1>
      %byte = stablehlo.convert %x : (tensor<1x1xi32>) -> tensor<1x1xi8>
      %product = stablehlo.dot_general %truth, %byte, contracting_dims = [1] x [0]
        : (tensor<1x1xi1>, tensor<1x1xi8>) -> tensor<1x1xi32>
      return %product : tensor<1x1xi32>
    }"""
    path = tmp_path / "module.vmfb"
    run("iree-compile", "-", *CPU, "--iree-llvmcpu-target-cpu=generic", "-o", path, text=text)
    compiled = runtime.load_vm_flatbuffer(path.read_bytes(), driver="local-sync")
    assert np.array(compiled["f"](np.array([[-5]], "int32"))).item() == 1 * -5
    (found,) = filter(None, map(computed_by, pdlpy.parse_ir(text).walk()))
    assert found.casts == ("unsigned", "signed")
