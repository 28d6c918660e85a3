"""`demote`, beside MLIR's own rounding, and on JAX programs that IREE runs."""

import itertools
import math
import struct
from functools import cache
from random import Random

import iree.runtime
import numpy as np
import pytest
from ml_dtypes import bfloat16

import pdlpy
from pdlpy.ir import floats
from pdlpy.ir.types import FLOATS
from tests.libraries.fusions.reference import functions_of, inputs_for
from tests.libraries.fusions.test_fusions import PROGRAMS
from tests.support import rewrite, run


@cache
def library(wide="f32", narrow="bf16"):
    return pdlpy.load_patterns("demote", {"wide": wide, "narrow": narrow})


def demoted(text, *types):
    output, result = rewrite(library(*types), text)
    assert result.settled and not result.refused, (result.failure, result.refused)
    return output


def returning(body, type_, arguments=""):
    return f"func.func @f({arguments}) -> {type_} {{\n{body}\nreturn %r : {type_}\n}}\n"


def folded(text):
    ops = pdlpy.parse_ir(run("mlir-opt-22", "--canonicalize", text=text)).walk()
    return [op.attribute("value") for op in ops if op.name == "arith.constant"]


@pytest.mark.llvm
@pytest.mark.parametrize("narrow", [name for name in FLOATS if name not in ("f64", "f8E8M0FNU")])
def test_constants_round_as_mlir_reads_them(narrow):
    """MLIR rounds a decimal to the nearest double, and that to the nearest of its type."""
    chooser, type_ = Random(narrow), pdlpy.parse_type(narrow)
    ties = [1 + n * 2.0 ** -floats.precision(type_) for n in (1, 3)] if type_.bits < 64 else []
    numbers = [0.0, -0.0, 1e-42, 3e38, *ties, *(math.nextafter(n, 2) for n in ties)]
    numbers += [chooser.uniform(-2, 2) * 2.0 ** chooser.randint(-28, 17) for _ in range(40)]
    listed = ", ".join(f"{n:.17e}" for n in numbers)
    data = struct.pack(f"<{len(numbers)}d", *numbers).hex()
    shaped = f"tensor<{len(numbers)}xf64>"
    expected = returning(f"%r = arith.constant dense<[{listed}]> : {shaped}", shaped)
    for elements in f"[{listed}]", f'"0x{data}"':
        text = returning(f"%r = arith.constant dense<{elements}> : {shaped}", shaped)
        assert folded(demoted(text, "f64", narrow)) == folded(expected.replace("f64", narrow))


@pytest.mark.parametrize(
    ("wide", "old", "narrow", "new"),
    [
        ("f32", "0.1", "bf16", "0.1 : bf16"),
        ("f32", "0xFF800000", "f16", "0xFC00 : f16"),
        ("f32", "0x7F800001", "bf16", "0x7FC0 : bf16"),
        ("f32", "1.0e30", "f16", "0x7C00 : f16"),
        # Just over a tie, by less than an f64 can hold.
        ("f128", "0x3FFF0020000000000000000000000001", "f16", "1.001 : f16"),
        ("f128", "0x3FFF0000000000000001000000000001", "f80", "0x3FFF8000000000000001 : f80"),
        ("f32", "3.0", "f8E8M0FNU", "4.0 : f8E8M0FNU"),
    ],
)
def test_a_scalar(wide, old, narrow, new):
    assert new in demoted(returning(f"%r = arith.constant {old} : {wide}", wide), wide, narrow)


@pytest.mark.parametrize(
    ("constant", "narrow"), [("dense_resource<weights>", "f16"), ("dense<0x7FC00000>", "f4E2M1FN")]
)
def test_a_constant_that_cannot_be_rounded_is_an_error(constant, narrow):
    text = returning(f"%r = arith.constant {constant} : tensor<2xf32>", "tensor<2xf32>")
    output, result = rewrite(library("f32", narrow), text)
    assert output == text and "floats that are written out" in str(result.left[0])


@pytest.mark.llvm
@pytest.mark.parametrize(
    "pair", [*itertools.permutations(["f8E5M2", "f16", "bf16", "f32", "f64"], 2)]
)
def test_every_cast_between_floats_stays_valid(pair):
    text = ""
    for number, (a, b) in enumerate(itertools.permutations(["f8E4M3FN", *pair, "f16", "f32"], 2)):
        first, second = (pdlpy.parse_type(name).bits for name in (a, b))
        if first != second:
            op = "extf %x" if first < second else f"truncf %x {'upward' * (number % 2)}"
            function = returning(f"%r = arith.{op} : {a} to {b}", b, f"%x: {a}")
            text += function.replace("@f", f"@f{number}")
    output = pdlpy.parse_ir(run("mlir-opt-22", text=demoted(text, *pair)))
    assert pair[0] not in {str(value.type) for op in output.walk() for value in op.operands}


def test_what_reads_the_bits_keeps_the_wide_type():
    f, i = "tensor<2xf32>", "tensor<2xi32>"
    for op, cast in (
        (f"arith.bitcast %x : {f} to {i}", "arith.extf"),
        (f"stablehlo.bitcast_convert %x : ({f}) -> {i}", "stablehlo.convert"),
        (f"stablehlo.custom_call @k(%x) : ({f}) -> {i}", "stablehlo.convert"),
    ):
        output = run("iree-opt", text=demoted(returning(f"%r = {op}", i, f"%x: {f}")))
        assert cast in output and "%arg0: tensor<2xbf16>" in output


def test_linalg_in_both_forms():
    a, c = "tensor<2x2xbf16>", "tensor<2x2xf32>"
    body = f"""%z = arith.constant 0.0 : f32
      %e = tensor.empty() : {c}
      %f = linalg.fill ins(%z : f32) outs(%e : {c}) -> {c}
      %r = linalg.matmul ins(%x, %x : {a}, {a}) outs(%f : {c}) -> {c}"""
    text = returning(body, c, f"%x: {a}")
    custom = run("iree-opt", text=demoted(text))
    generic = run("iree-opt", "--mlir-print-op-generic", text=text)
    assert "f32" not in custom and run("iree-opt", text=demoted(generic)) == custom


def test_every_jax_program_is_converted_whole():
    texts = [demoted(text) for text in PROGRAMS.values()]
    output = run("iree-opt", "--split-input-file", text="// -----\n".join(texts))
    assert "f32>" not in output


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["gelu", "softmax", "rms_norm", "layer_norm", "attention"])
def test_the_numbers_stay_within_the_narrow_types_error(kind, tmp_path):
    text = next(
        text for name, text in PROGRAMS.items() if name.startswith(kind) and "f16" not in text
    )
    inputs, results = inputs_for(functions_of(text)["main"]), []
    for program, dtype in (text, np.float32), (demoted(text), bfloat16):
        target = (
            "--iree-hal-target-device=local",
            "--iree-hal-local-target-device-backends=llvm-cpu",
        )
        path = tmp_path / "out.vmfb"
        run(
            "iree-compile",
            "-",
            *target,
            "--iree-llvmcpu-target-cpu=generic",
            "-o",
            path,
            text=program,
        )
        module = iree.runtime.load_vm_flatbuffer(path.read_bytes(), driver="local-sync")
        results.append(np.array(module["main"](*(np.asarray(x, dtype) for x in inputs)).to_host()))
    assert results[1].dtype == bfloat16
    np.testing.assert_allclose(
        results[1].astype(float), results[0], atol=8 * 2**-8 * abs(results[0]).max()
    )
