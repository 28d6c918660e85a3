"""Corners of IREE's native constraints that no valid matmul reaches."""

import pytest
from iree.compiler import ir, passmanager

from tests.against_iree.iree_tools import annotations, kernel, library, parse, rocm_pipeline
from tests.against_iree.matmuls import TILED
from tests.support import rewrite

LHS = "tensor<16x8x2x8x4x16x4xf16>"


@pytest.mark.parametrize("source", ["rocm", "iree"])
@pytest.mark.parametrize(
    ("lhs", "fits"),
    [
        (LHS, True),
        ("tensor<?x?x2x8x4x16x4xf16>", True),
        ('tensor<16x8x2x8x4x16x4xf16, "encoded">', True),
        ("tensor<16x8x?x8x4x16x4xf16>", False),
        ("tensor<16x8x4x4x4x16x4xf16>", False),
        ("tensor<16x8x2x8x4x16x4x1xf16>", False),
        ("tensor<16x8x2x8x4x16x4xbf16>", False),
        ("tensor<*xf16>", False),
        ("memref<16x8x2x8x4x16x4xf16>", False),
        ("vector<16x8x2x8x4x16x4xf16>", False),
    ],
)
def test_cast_compatible_types(lhs, fits, source):
    text = TILED["large_f16"].function("f").replace(f"%t0 = tensor.empty() : {LHS}", "")
    text = text.replace("%any: index", f"%t0: {LHS}")
    # The verifier refuses most of these types, so they go in after parsing.
    module = parse(text)
    argument = module.body.operations[0].regions[0].blocks[0].arguments[0]
    argument.set_type(ir.Type.parse(lhs, module.context))
    passes = passmanager.PassManager.parse(rocm_pipeline("gfx942"), module.context)
    passes.enable_verifier(False)
    passes.run(module.operation)
    _, result = rewrite(library(source, "gfx942"), text.replace(LHS, lhs))
    assert bool(result.applied) == bool(kernel(annotations(module)["f"])) == fits


@pytest.mark.parametrize(
    ("native", "arguments", "holds"),
    [
        ("dimIsBound", "0, 8, 8", True),
        ("dimIsBound", "0, 9, {}", False),
        ("dimIsBound", "0, {}, 7", False),
        ("dimIsBound", "1, 4, 64", True),
        ("dimIsBound", "1, 4, 63", False),
        ("dimIsBound", "2, {}, {}", True),
        ("dimIsBound", "2, {}, 1000000", False),
        ("dimIsBound", "3, {}, {}", False),
        ("dimIsMultipleOf", "1, 4", True),
        ("dimIsMultipleOf", "1, 8", False),
        ("dimIsMultipleOf", "2, 1", True),
        ("dimIsMultipleOf", "3, 1", False),
        ("dimsMultipliedIsBound", "0, 1, 32, 512", True),
        ("dimsMultipliedIsBound", "0, 1, 33, {}", False),
        ("dimsMultipliedIsBound", "0, 1, {}, 511", False),
        ("dimsMultipliedIsBound", "1, 1, 16, 4096", True),
        ("dimsMultipliedIsBound", "1, 2, 1, {}", False),
    ],
)
def test_bounds_are_inclusive_and_optional(native, arguments, holds):
    # IREE offers these only to its built-in rules, which leave most of the arguments alone.
    given = arguments.split(", ")
    lines = "\n".join(f"%a{index} = pdl.attribute = {text}" for index, text in enumerate(given))
    names = "".join(f", %a{index}" for index in range(len(given)))
    rule = f"""pdl.pattern @rule : benefit(1) {{
      %value = pdl.operand
      %op = pdl.operation "toy.use"(%value : !pdl.value)
      {lines}
      pdl.apply_native_constraint "{native}"(%value{names} : !pdl.value{", !pdl.attribute" * len(given)})
      pdl.rewrite %op {{
        pdl.erase %op
      }}
    }}"""
    text = """func.func @f(%any: index) {
      %n = util.assume.int %any<umin = 4, umax = 64, udiv = 4> : index
      %t = tensor.empty(%n, %any) : tensor<8x?x?xf32>
      "toy.use"(%t) : (tensor<8x?x?xf32>) -> ()
      return
    }"""
    assert bool(rewrite(rule, text)[1].applied) == holds
