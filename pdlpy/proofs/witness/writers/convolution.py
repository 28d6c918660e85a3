"""Writes a convolution for a witness, in linalg, StableHLO, TOSA or torch."""

from collections.abc import Sequence
from math import prod

from pdlpy.dialects.builder import Handle
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type, is_float
from pdlpy.proofs.witness.writers.common import (
    Constant,
    ExampleOp,
    Generic,
    Writer,
    Written,
    generic_of_two,
    loop_sizes,
    shaped_like,
    structured_text,
    torch_constant,
    tosa_zeros,
    with_accumulator,
)
from pdlpy.records import frozen
from pdlpy.rules.meanings.convolution import frameworks
from pdlpy.rules.meanings.convolution.linalg import NAMED, SLIDING_KEYS, has_strides
from pdlpy.rules.meanings.nest import Axis, Window
from pdlpy.rules.meanings.structured import GENERIC

_GROUPED = "input_channel", "output_channel", "output_channel"  # in input, filter and result


@frozen
class _Pieces:
    inputs: Sequence[Handle]
    result: Type
    strides: list[int]
    dilations: list[int]
    padding: list[int]
    groups: int


def _in_layout(op: ExampleOp) -> list[Handle]:
    """Stand-ins for inputs that hold groups and channels as one, with those apart."""
    sizes: dict[Axis, int] = {}
    for operand, axes in enumerate(op.form.maps[:2]):
        for dim, axis in enumerate(axes):
            if isinstance(size := op.fact("layout_size", operand, dim), int):
                sizes[axis] = size
    shapes = (
        [sizes.get(axis, 16 if isinstance(axis, Window) else 2) for axis in axes]
        for axes in op.form.maps
    )
    types = map(op.chosen_type, range(2))
    return [
        Handle("", shaped_like(type_, shape, type_.dtype)) for type_, shape in zip(types, shapes)
    ]


def _joined(op: ExampleOp, operand: int) -> list[list[Axis]]:
    """The axes that make up each dimension, where a depth loop goes with the channels after it."""
    dims: list[list[Axis]] = []
    role = op.form.role
    for axis in op.form.maps[operand]:
        if dims and role(dims[-1][-1]) == "depth" and role(axis) == _GROUPED[operand]:
            dims[-1].append(axis)
        else:
            dims.append([axis])
    if operand == 1 and not op.form.loops_of("input_channel"):  # a depthwise filter has just one
        dims.insert(1 if role(dims[0][0]) == "depth" else len(dims) - 1, [])
    return dims


def _pieces(op: ExampleOp) -> _Pieces:
    is_regrouped = op.form.may_regroup and not op.name.startswith("tosa.")
    inputs = _in_layout(op) if is_regrouped else [op.operand(0), op.operand(1)]
    count = len(op.form.windows)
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

    def type_of(operand: int, dtype: Type) -> Type:
        dims = ([sizes.get(axis) for axis in axes] for axes in _joined(op, operand))
        shape = [None if None in parts else prod(filter(None, parts)) for parts in dims]
        return shaped_like(inputs[0].type, shape, dtype)

    result = type_of(2, op.result_dtype(inputs[0].type.dtype))
    if is_regrouped:
        inputs = [op.argument(type_of(at, input_.type.dtype)) for at, input_ in enumerate(inputs)]
    groups = prod(sizes.get(loop) or 1 for loop in op.form.loops_of("depth"))
    return _Pieces(inputs, result, strides, dilations, padding, groups)


def _array(numbers: Sequence[int]) -> str:
    return f"array<i64: {', '.join(map(str, numbers))}>"


def _write_stablehlo(op: ExampleOp) -> Generic:
    pieces = _pieces(op)
    spatial = {
        axis: str(at) for at, window in enumerate(op.form.windows) for axis in (window, *window)
    }
    letters = {"batch": "b?b", "input_channel": "fi?", "output_channel": "?of", "depth": "fof"}

    def label(operand: int, axes: list[Axis]) -> str:
        if not axes:
            return "i"
        return spatial.get(axes[0]) or letters.get(op.form.role(axes[0]), "???")[operand]

    lhs, rhs, out = (", ".join(label(at, axes) for axes in _joined(op, at)) for at in range(3))
    pairs = [pieces.padding[at : at + 2] for at in range(0, len(pieces.padding), 2)]
    attributes = {
        "dimension_numbers": f"#stablehlo.conv<[{lhs}]x[{rhs}]->[{out}]>",
        "window_strides": _array(pieces.strides),
        "rhs_dilation": _array(pieces.dilations),
        "padding": f"dense<{pairs}> : tensor<{len(pairs)}x2xi64>",
        "feature_group_count": str(pieces.groups),
        "batch_group_count": "1",
    }
    return Generic(pieces.inputs, pieces.result, attributes)


def _write_tosa(op: ExampleOp) -> Generic:
    pieces = _pieces(op)
    bias = (
        op.bias(pieces.result, -1) if op.fact("biased") else tosa_zeros(op, 2, pieces.result.dtype)
    )
    zeros = [tosa_zeros(op, at, input_.type.dtype) for at, input_ in enumerate(pieces.inputs, 3)]
    attributes = {
        "stride": _array(pieces.strides),
        "dilation": _array(pieces.dilations),
        "pad": _array(pieces.padding),
    }
    attributes["acc_type"] = "f32" if is_float(pieces.result.dtype) else "i32"
    return Generic([*pieces.inputs, bias, *zeros], pieces.result, attributes)


def _write_torch(op: ExampleOp) -> Generic:
    pieces = _pieces(op)
    bias = (
        op.bias(pieces.result, -len(pieces.strides) - 1)
        if op.fact("biased")
        else torch_constant(op, 2, None)
    )
    others: list[Constant] = [pieces.strides, pieces.padding[::2], pieces.dilations]
    if op.name.endswith(".padding"):
        others[1] = "same" if any(pieces.padding) else "valid"
    others += (
        [False, [0] * len(pieces.strides), pieces.groups]
        if op.name.endswith("convolution")
        else [pieces.groups]
    )
    others += [False] * 4 * op.name.endswith("._convolution")
    constants = [torch_constant(op, at, value) for at, value in enumerate(others, 3)]
    return Generic([*pieces.inputs, bias, *constants], pieces.result, {})


def _factors(op: ExampleOp) -> list[list[int]]:
    return [op.numbers(key, len(op.form.windows), 1) for key in SLIDING_KEYS]


def _write_generic(op: ExampleOp) -> Written:
    order = op.fact("loop_order")
    if isinstance(order, str) and sorted(order) == sorted(op.form.letters):
        op.form = op.form.renumbered(list(map(op.form.letters.index, order)))
    return generic_of_two(op, op.form.maps_with(*_factors(op)))


def _write_named(op: ExampleOp) -> Written:
    own = {
        key: parse_attribute(f"dense<{numbers}> : tensor<{len(numbers)}xi64>")
        for key, numbers in zip(SLIDING_KEYS, _factors(op))
        if has_strides(op.name)
    }
    return structured_text(op.name, with_accumulator(op), own | dict(op.attributes))


WRITERS: dict[str, Writer] = {
    GENERIC: _write_generic,
    **dict.fromkeys(NAMED, _write_named),
    "stablehlo.convolution": _write_stablehlo,
    **{name: _write_tosa for name in frameworks.SPELLINGS if name.startswith("tosa.")},
    **{name: _write_torch for name in frameworks.SPELLINGS if name.startswith("torch.")},
}
