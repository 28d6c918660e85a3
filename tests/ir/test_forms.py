"""Each custom form in the table must say what IREE's generic form of the same op says."""

import pytest

import pdlpy
from pdlpy.ir.form_table import FORMS
from tests.support import EXAMPLE, rewrite, run

OPS = """
%0 = arith.constant {tag} 1.5 : f32
%1 = arith.addi %i, %i overflow<nsw> : index
%2 = arith.muli %i, %i : index
%3 = arith.divui %i, %i exact : index
%4 = arith.cmpf ogt, %x, %x fastmath<fast> : f32
%5 = arith.cmpi slt, %v, %v : vector<4xi32>
%6 = arith.select %4, %x, %x : f32
%7 = arith.select %5, %v, %v : vector<4xi1>, vector<4xi32>
%8 = arith.truncf %x : f32 to f16
%9 = arith.index_castui %i : index to i32
%10 = math.exp %x : f32
%11 = math.fpowi %x, %9 : f32, i32
%12 = tensor.empty(%i) : tensor<?x8xf32>
%13 = tensor.dim %t, %i : tensor<?x8xf32>
%14 = tensor.cast %t : tensor<?x8xf32> to tensor<?x?xf32>
%15 = tensor.collapse_shape %t [[0, 1]] : tensor<?x8xf32> into tensor<?xf32>
%16 = tensor.expand_shape %t [[0, 1], [2]] output_shape [1, %i, 8] : tensor<?x8xf32> into tensor<1x?x8xf32>
%17 = tensor.extract_slice %t[0, %i] [%1, 1] [1, 1] : tensor<?x8xf32> to tensor<?xf32>
%18 = tensor.insert_slice %17 into %t[0, %i] [%1, 1] [1, 1] : tensor<?xf32> into tensor<?x8xf32>
%19 = tensor.extract %t[%i, %1] : tensor<?x8xf32>
%20 = tensor.insert %x into %t[%i, %1] : tensor<?x8xf32>
%21 = tensor.from_elements %x, %0 : tensor<2xf32>
%22 = tensor.pad %t low[0, %i] high[1, 2] {
^bb0(%p: index, %q: index):
  tensor.yield %x : f32
} : tensor<?x8xf32> to tensor<?x?xf32>
%23 = tensor.concat dim(0) %t, %12 : (tensor<?x8xf32>, tensor<?x8xf32>) -> tensor<?x8xf32>
%24 = linalg.fill ins(%x : f32) outs(%s : tensor<8x8xf32>) -> tensor<8x8xf32>
%25 = linalg.matmul ins(%t, %s : tensor<?x8xf32>, tensor<8x8xf32>) outs(%12 : tensor<?x8xf32>) -> tensor<?x8xf32>
%26 = linalg.transpose ins(%s : tensor<8x8xf32>) outs(%24 : tensor<8x8xf32>) permutation = [1, 0]
%27 = affine.apply affine_map<(d)[s] -> (d * 4 + s)>(%i)[%1]
%28:2 = util.assume.int %i<umin = 1, udiv = 2>, %1[<umin = 2>, <umax = 4>] : index, index
%29 = iree_tensor_ext.dispatch.tensor.load %d, offsets = [%2, 0], sizes = [%1, 8], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x8xf32>>{%i} -> tensor<?x8xf32>
%30 = flow.tensor.tie_shape %t : tensor<?x8xf32>{%i}
%31 = flow.tensor.reshape %t : tensor<?x8xf32>{%i} -> tensor<?x4xf32>{%1}
%32 = memref.alloc(%i) : memref<?xf32>
%33 = memref.load %32[%i] : memref<?xf32>
%34 = vector.broadcast %x : f32 to vector<4xf32>
%35 = builtin.unrealized_conversion_cast %x, %i : f32, index to i8
%36 = util.optimization_barrier %x : f32
%37 = func.call @g(%x) : (f32) -> f32
%38:2 = arith.mulsi_extended %9, %9 : i32
%39:2 = arith.addui_extended %9, %9 : i32, i1
%40 = linalg.softmax dimension(1) ins(%s : tensor<8x8xf32>) outs(%24 : tensor<8x8xf32>) -> tensor<8x8xf32>
memref.store %x, %32[%i] : memref<?xf32>
"""
MODEL = f"""
func.func private @g(f32) -> f32
func.func @f(%i: index, %x: f32, %v: vector<4xi32>, %t: tensor<?x8xf32>, %s: tensor<8x8xf32>,
             %d: !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x8xf32>>) {{{OPS}  return
}}
"""


def body(text):
    (function,) = (
        op
        for op in pdlpy.parse_ir(text).walk()
        if op.name == "func.func" and op.regions and op.regions[0].blocks[0].ops
    )
    return function.regions[0].blocks[0]


def described(block):
    values = [*block.arguments, *(value for op in block.ops for value in op.results)]
    return [
        (
            op.name,
            [values.index(v) for v in op.operands],
            [v.type for v in op.results],
            op.attributes,
        )
        for op in block.ops
    ]


def test_custom_and_generic_forms_read_alike():
    generic = described(body(run("iree-opt", "--mlir-print-op-generic", text=MODEL)))
    assert described(body(MODEL)) == generic
    assert described(body(run("iree-opt", text=MODEL))) == generic


@pytest.mark.parametrize("flags", [(), ("--mlir-print-op-generic",), ("--mlir-print-debuginfo",)])
def test_an_annotation_goes_where_iree_reads_it(flags):
    rule = 'pattern all priority 1 { op = _(...) where name(parent(op)) == "func.func" annotate op { toy.z = 1, a.a } }'
    text, result = rewrite(rule, run("iree-opt", *flags, text=MODEL))
    assert result.refused == ()
    annotated = body(run("iree-opt", "--mlir-print-op-generic", text=text)).ops
    assert [op.name for op in annotated if not {"toy.z", "a.a"} <= op.attributes.keys()] == []


def test_every_format_in_the_table_compiles():
    assert [name for name, form in FORMS.items() if len(form._steps) != len(form._formats)] == []


def test_a_property_that_was_left_out_is_added_among_the_properties():
    text = """func.func @f(%t: tensor<2x2x2xf16>, %s: f16) {
      %0 = iree_linalg_ext.attention <indexing_maps = [affine_map<(b, m, k, j, n) -> (b, m, k)>, affine_map<(b, m, k, j, n) -> (b, j, k)>,
        affine_map<(b, m, k, j, n) -> (b, j, n)>, affine_map<(b, m, k, j, n) -> ()>, affine_map<(b, m, k, j, n) -> (b, m, n)>]>
        ins(%t, %t, %t, %s : tensor<2x2x2xf16>, tensor<2x2x2xf16>, tensor<2x2x2xf16>, f16) outs(%t : tensor<2x2x2xf16>) {
      ^bb0(%score: f32):
        iree_linalg_ext.yield %score : f32
      } -> tensor<2x2x2xf16>
      return
    }"""
    rule = "pattern p priority 1 { o = iree_linalg_ext.attention(...) annotate o { decomposition_config = `{a}`, tuned } }"
    assert "decomposition_config = {a}> {tuned}" in run("iree-opt", text=rewrite(rule, text)[0])


def test_containers_and_terminators_of_a_lowered_model_can_be_annotated():
    target = ["--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"]
    for stage in "dispatch-creation", "executable-sources":
        lowered = run("iree-compile", EXAMPLE, *target, f"--compile-to={stage}")
        text, result = rewrite(
            "pattern all priority 1 { op = _(...) annotate op { toy.z } }", lowered
        )
        assert run("iree-opt", "--mlir-print-op-generic", text=text).count("toy.z") == len(
            result.applied
        )
