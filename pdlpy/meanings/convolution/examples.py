"""Writes a StableHLO, TOSA or torch convolution for a witness."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from pdlpy.builder import Handle
from pdlpy.ir.types import Type, is_float
from pdlpy.meanings.examples import (
    Constant,
    ExampleOp,
    Generic,
    loop_sizes,
    shaped_like,
    torch_constant,
    tosa_zeros,
)
from pdlpy.meanings.nest import Nest, Window


class _Parts(NamedTuple):
    inputs: Sequence[Handle]
    result: Type
    strides: list[int]
    dilations: list[int]
    padding: list[int]


def has_its_windows_last(form: Nest) -> bool:
    return isinstance(form.maps[0][-1], Window)


def _parts(op: ExampleOp) -> _Parts:
    inputs, count = (op.operand(0), op.operand(1)), len(op.form.windows)
    strides, dilations = op.numbers("strides", count, 1), op.numbers("dilations", count, 1)
    padding, sizes = op.numbers("padding", 2 * count, 0), loop_sizes(op.form, inputs)
    for at, window in enumerate(op.form.windows):
        length, taps = sizes.get(window), sizes.get(window.filter)
        room = (
            length
            and taps
            and length + sum(padding[2 * at : 2 * at + 2]) - (taps - 1) * dilations[at]
        )
        sizes[window.image] = room and (room - 1) // strides[at] + 1
    shape = [sizes.get(loop) for loop in op.form.maps[2]]
    if op.name == "tosa.depthwise_conv2d":
        shape[3:] = [prod(size or 1 for size in shape[3:])]
    first = inputs[0].type
    return _Parts(
        inputs, shaped_like(first, shape, op.result_dtype(first.dtype)), strides, dilations, padding
    )


def _array(numbers: Sequence[int]) -> str:
    return f"array<i64: {', '.join(map(str, numbers))}>"


def write_stablehlo(op: ExampleOp) -> Generic:
    inputs, result, strides, dilations, padding = _parts(op)
    spatial = {axis: str(at) for at, one in enumerate(op.form.windows) for axis in (one, *one)}
    letters = {"batch": "b?b", "input_channel": "fi?", "output_channel": "?of"}
    lhs, rhs, out = (
        ", ".join(
            spatial.get(axis) or letters.get(op.form.role(axis), "???")[operand] for axis in axes
        )
        for operand, axes in enumerate(op.form.maps)
    )
    pairs = [padding[at : at + 2] for at in range(0, len(padding), 2)]
    attributes = {
        "dimension_numbers": f"#stablehlo.conv<[{lhs}]x[{rhs}]->[{out}]>",
        "window_strides": _array(strides),
        "rhs_dilation": _array(dilations),
        "padding": f"dense<{pairs}> : tensor<{len(pairs)}x2xi64>",
        "feature_group_count": "1",
        "batch_group_count": "1",
    }
    return Generic(inputs, result, attributes)


def write_tosa(op: ExampleOp) -> Generic:
    inputs, result, strides, dilations, padding = _parts(op)
    bias = op.bias(result, -1) if op.fact("biased") else tosa_zeros(op, 2, result.dtype)
    zeros = [tosa_zeros(op, at, one.type.dtype) for at, one in enumerate(inputs, 3)]
    attributes = {"stride": _array(strides), "dilation": _array(dilations), "pad": _array(padding)}
    attributes["acc_type"] = "f32" if is_float(result.dtype) else "i32"
    return Generic([*inputs, bias, *zeros], result, attributes)


def write_torch(op: ExampleOp) -> Generic:
    inputs, result, strides, dilations, padding = _parts(op)
    bias = op.bias(result, -len(strides) - 1) if op.fact("biased") else torch_constant(op, 2, None)
    others: list[Constant] = [strides, padding[::2], dilations]
    if op.name.endswith(".padding"):
        others[1] = "same" if any(padding) else "valid"
    others += [False, [0] * len(strides), 1] if op.name.endswith("convolution") else [1]
    others += [False] * 4 * op.name.endswith("._convolution")
    constants = [torch_constant(op, at, value) for at, value in enumerate(others, 3)]
    return Generic([*inputs, bias, *constants], result, {})
