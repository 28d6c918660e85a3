"""Ops that no meaning matches, though they are matmuls, convolutions or attention.

Coverage counts them, or says that it cannot. A rule asks for them by name.
"""

from collections.abc import Callable
from math import isqrt, prod

from pdlpy.ir.attributes import string_of
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import Op
from pdlpy.records import frozen
from pdlpy.rules.meanings import arguments
from pdlpy.rules.meanings.attention import torch as torch_attention
from pdlpy.rules.meanings.contraction.layout import Layout
from pdlpy.rules.meanings.convolution.frameworks import transposed_steps
from pdlpy.rules.meanings.convolution.linalg import NAMED, layout_of_named
from pdlpy.rules.meanings.found import (
    Extent,
    Found,
    Products,
    are_ranked,
    dimensions,
    product_of,
    shape_of,
)
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.meanings.structured import indexing_maps, items_of_maps

DATA_TILED = "iree_codegen.inner_tiled"
_ADD = parse_attribute("#vector.kind<add>")


@frozen
class OtherWork:
    kind: str
    products: Callable[[Op], Products | None] = lambda op: None


def _with_layout(op: Op, layout: Nest | None, rhs: int = 1) -> Products | None:
    """The accumulator is the last operand."""
    if layout is None or len(op.operand_list) < rhs + 2:
        return None
    found = Found(layout, [op.operand_list[at] for at in (0, rhs, -1)])
    return found.products if found.shapes_fit() else None


def _layout_among_maps(op: Op, rhs: int = 1) -> Layout | None:
    maps = items_of_maps(indexing_maps(op))
    return Layout.of_maps([maps[0], maps[rhs], maps[-1]]) if len(maps) >= rhs + 2 else None


def data_tiled(op: Op) -> Products | None:
    """Its maps go over tiles. However those are laid out, they hold mk, nk and mn elements."""
    layout = _layout_among_maps(op)
    if layout is None or len(op.operand_list) < 3:
        return None
    values = [op.operand_list[at] for at in (0, 1, -1)]
    if any(len(shape_of(value)) < len(axes) for value, axes in zip(values, layout.maps)):
        return None
    inner = [
        size for value, axes in zip(values, layout.maps) for size in shape_of(value)[len(axes) :]
    ]
    if None in inner:
        return None
    (over_tiles,) = Found(layout, values).products
    return [[*over_tiles, [isqrt(prod(size or 0 for size in inner))]]]


def _matmul_at(first: int) -> OtherWork:
    """Each element of the left input meets a row of the right one."""

    def products(op: Op) -> Products | None:
        inputs = [dimensions(value) for value in op.operand_list[first : first + 2]]
        return product_of(*inputs[0], inputs[1][-1]) if inputs[1:] and all(inputs) else None

    return OtherWork("contraction", products)


def _einsum(op: Op) -> Products | None:
    """Of two tensors, with a letter for each dimension."""
    if config := op.attribute("einsum_config"):
        equation, values = string_of(config), op.operand_list
    else:
        listing = op.operand_list[1].definition if op.operand_list[1:] else None
        if listing is None or listing.name != "torch.prim.ListConstruct":
            return None
        equation, values = arguments.constant(op.operand_list[0]), listing.operand_list
    inputs, has_result, result = str(equation).replace(" ", "").partition("->")
    parts = inputs.split(",")
    if len(parts) != len(values) or len(parts) > 2 or not (has_result and are_ranked(*values)):
        return None
    if len(parts) == 1 or set(parts[0]) & set(parts[1]) <= set(result):
        return []  # it contracts nothing
    along: dict[str, list[Extent]] = {}
    for letters, value in zip(parts, values):
        if len(letters) != len(shape_of(value)) or "." in letters:
            return None
        for letter, dimension, size in zip(letters, dimensions(value), shape_of(value)):
            along.setdefault(letter, []).extend([] if size == 1 else [dimension])  # 1 is broadcast
    return [[extents or [1] for extents in along.values()]]


def _outer_product(op: Op) -> Products | None:
    """With no accumulator it only multiplies."""
    adds = op.operand_list[2:] and string_of(op.attribute("kind") or _ADD) == "add"
    return product_of(*dimensions(op.operand_list[2])) if adds else []


def _tosa_transposed(op: Op) -> Products | None:
    weights = dimensions(op.operand_list[1])
    return product_of(*dimensions(op.operand_list[0]), *weights[:-1])


def _if_ranked(products: Callable[[Op], Products | None]) -> Callable[[Op], Products | None]:
    return lambda op: (
        products(op) if op.operand_list[1:] and are_ranked(*op.operand_list[:2]) else None
    )


def _quantized(twin: str) -> OtherWork:
    return OtherWork("convolution", lambda op: _with_layout(op, layout_of_named(twin)))


def _each(names: str, work: OtherWork, prefix: str = "") -> dict[str, OtherWork]:
    return {prefix + name: work for name in names.split()}


_ATEN = "torch.aten."
_TABLE = {
    DATA_TILED: OtherWork("contraction", data_tiled),
    "linalg.scaled_contract": OtherWork(
        "contraction", lambda op: _with_layout(op, _layout_among_maps(op, rhs=2), rhs=2)
    ),
    **_each(
        "linalg.quantized_matmul linalg.quantized_batch_matmul",
        OtherWork("contraction", lambda op: _with_layout(op, _layout_among_maps(op))),
    ),
    **{f"{name}_q": _quantized(name) for name in NAMED},
    "vector.outerproduct": OtherWork("contraction", _outer_product),
    **_each("addmm addmm_ baddbmm baddbmm_ addbmm addbmm_", _matmul_at(1), _ATEN),
    **_each("_scaled_mm _scaled_mm_v2", _matmul_at(0), _ATEN),
    **_each("torch.aten.einsum stablehlo.einsum", OtherWork("contraction", _einsum)),
    **_each(
        "conv_transpose1d conv_transpose2d.input conv_transpose3d.input",
        OtherWork("convolution", _if_ranked(transposed_steps)),
        _ATEN,
    ),
    "tosa.transpose_conv2d": OtherWork("convolution", _if_ranked(_tosa_transposed)),
    **_each(
        "flash_attention flash_attention_for_cpu efficient_attention cudnn_attention",
        OtherWork("attention", torch_attention.steps_of),
        "torch.aten._scaled_dot_product_",
    ),
    # These are only said to be left out.
    **_each(
        "chlo.ragged_dot iree_linalg_ext.group_matmul iree_linalg_ext.group_mmt4d mhlo.dot"
        " mhlo.dot_general tosa.fully_connected tosa.matmul_t_block_scaled torch.aten.bilinear"
        " torch.aten._trilinear onnx.Gemm onnx.MatMul onnx.MatMulInteger onnx.QLinearMatMul"
        " onnx.Einsum onnx.GRU onnx.LSTM onnx.RNN mhlo.einsum torch.quantized.linear"
        " torch.aten.addmv torch.aten.addr torch.aten.vdot torch.aten.inner torch.aten.tensordot"
        " torch.aten.lstm.input torch.aten.gru.input torch.aten._grouped_mm",
        OtherWork("contraction"),
    ),
    **_each(
        "gpu.subgroup_mma_compute gpu.spmm gpu.spmv gpu.sddmm vector.matrix_multiply tt.dot"
        " llvm.intr.matrix.multiply amdgpu.dot amdgpu.mfma amdgpu.scaled_mfma amdgpu.sparse_mfma"
        " amdgpu.wmma amdgpu.scaled_wmma amdgpu.sparse_wmma nvgpu.mma.sync nvgpu.mma.sp.sync"
        " nvgpu.warpgroup.mma xegpu.dpas amx.tile_mulf amx.tile_muli arm_sme.outerproduct"
        " spirv.KHR.CooperativeMatrixMulAdd spirv.MatrixTimesMatrix",
        OtherWork("contraction"),
    ),
    **_each(
        "mhlo.convolution tosa.conv2d_block_scaled torch.aten.conv_tbc onnx.Conv onnx.ConvInteger"
        " torch.aten.convolution_backward onnx.ConvTranspose onnx.QLinearConv onnx.DeformConv"
        " torch.aten._convolution.deprecated torch.aten.conv_tbc_backward mhlo.dynamic_conv"
        " torch.torchvision.deform_conv2d",
        OtherWork("convolution"),
    ),
    **_each("tm_tensor.attention torch.hop_flex_attention onnx.Attention", OtherWork("attention")),
}


def other_work(op: Op) -> OtherWork | None:
    """torch-mlir holds an op that it has no definition of, ONNX's too, in a `torch.operator`."""
    held = op.attribute("name") if op.name == "torch.operator" else None
    return _TABLE.get((string_of(held) or "") if held else op.name)
