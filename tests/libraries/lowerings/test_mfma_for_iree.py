"""The mfma library with `rocdl_immediates=attributes`, which is how IREE spells ROCDL."""

import re

import pytest

from tests.libraries.lowerings.mfma_ops import F16, supported
from tests.libraries.lowerings.tools import expressions, library, lower
from tests.support import run

pytestmark = pytest.mark.llvm
each_chip = pytest.mark.parametrize("chip", ["gfx908", "gfx90a", "gfx942", "gfx950"])


def kernel(name, op):
    """IREE's kernels have no arguments, so this loads each operand from an address of its own."""
    lines = []
    for at, (operand, type_) in enumerate(op.types.items(), 1):
        stored = re.sub(r"f(\d)E\w+", r"i\1", type_)
        lines += [
            f"%{operand}_at = llvm.mlir.constant({at * 4096} : i64) : i64",
            f"%{operand}_ptr = llvm.inttoptr %{operand}_at : i64 to !llvm.ptr<1>",
            f"%{operand}_bits = llvm.load %{operand}_ptr : !llvm.ptr<1> -> {stored}",
            f"%{operand} = arith.bitcast %{operand}_bits : {stored} to {type_}",
        ]
    lines.append(f"%d = {op.text(iree=True)}")
    lines.append(f"llvm.store %d, %c_ptr : {op.types['c']}, !llvm.ptr<1>")
    return "\n".join([f"func.func @{name}() {{", *lines, "return\n}\n"])


def lowered(ir, chip):
    text, _ = lower(library("mfma", chip, rocdl_immediates="attributes"), ir)
    assert "amdgpu." not in text
    return text


def converted(ir, chip):
    flags = "--iree-convert-to-rocdl", f"--iree-gpu-test-target={chip}", "--mlir-print-op-generic"
    return expressions(run("iree-opt", *flags, text=ir), "rocdl.mfma")


@pytest.mark.slow
@each_chip
def test_it_agrees_with_irees_own_lowering(chip):
    ops = supported(chip)
    ir = "".join(kernel(f"f{at}", op) for at, op in enumerate(ops))
    expected = converted(ir, chip)
    assert len(expected) == len(ops)
    assert converted(lowered(ir, chip), chip) == expected


def test_iree_rejects_the_default_spelling():
    with pytest.raises(AssertionError, match="expected 3 operands"):
        run("iree-opt", text=lower(library("mfma"), kernel("f", F16))[0])


def executable(ops):
    layout = "#hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer>]>"
    exports = "".join(
        f"hal.executable.export public @f{at} ordinal({at}) layout({layout})\n"
        for at in range(len(ops))
    )
    kernels = "".join(kernel(f"f{at}", op) for at, op in enumerate(ops))
    return f"hal.executable.source public @all {{\n{exports}builtin.module {{\n{kernels}}}\n}}\n"


@pytest.mark.slow
@pytest.mark.parametrize("chip", ["gfx942", "gfx950"])
def test_iree_compiles_it_to_the_instructions_that_it_would_pick(chip, tmp_path):
    ops = list({op.name: op for op in supported(chip)}.values())

    def selected(ir, folder):
        flags = "--compile-mode=hal-executable", "--iree-hal-target-device=hip"
        flags += (
            f"--iree-rocm-target={chip}",
            f"--iree-hal-dump-executable-intermediates-to={folder}",
        )
        run("iree-compile", "-", *flags, "-o", tmp_path / "binary", text=ir)
        (assembly,) = folder.glob("*.rocmasm")
        return re.findall(r"^\tv_mfma.*", assembly.read_text(), re.MULTILINE)

    expected = selected(executable(ops), tmp_path / "own")
    assert len(expected) == len(ops)
    assert selected(lowered(executable(ops), chip), tmp_path / "lowered") == expected
