"""Convolutions outside linalg: in StableHLO, TOSA and torch."""

from collections.abc import Sequence

from pdlpy.ir.attributes import Attribute, integers_of, items_of
from pdlpy.ir.nodes import Op, Value
from pdlpy.rules.meanings import arguments
from pdlpy.rules.meanings.convolution.channels import (
    BATCH,
    CHANNEL,
    FEATURE,
    GROUP,
    Labels,
    Split,
    grouped,
    labelled,
    layout_of,
    steps_of,
)
from pdlpy.rules.meanings.found import (
    MISFIT,
    Examined,
    LookAlike,
    Products,
    Sliding,
    dimensions,
    of_two_inputs,
    product_of,
    shape_of,
)
from pdlpy.rules.meanings.nest import Nest, Window
from pdlpy.rules.meanings.spellings import TORCH, Spelling, with_one_layout


def _stablehlo_labels(numbers: Attribute | None) -> Labels | None:
    parts = (
        ("input", {"batch": BATCH, "feature": CHANNEL}),
        ("kernel", {"input_feature": CHANNEL, "output_feature": FEATURE}),
        ("output", {"batch": BATCH, "feature": FEATURE}),
    )
    found = []
    for part, named in parts:
        spatial = integers_of(numbers and numbers.get(f"{part}_spatial_dimensions")) or ()
        labels = {dim: number for number, dim in enumerate(spatial)}
        for name, label in named.items():
            dim = numbers and numbers.get(f"{part}_{name}_dimension")
            labels[dim.value if dim and dim.kind == "integer" else -1] = label
        if sorted(labels) != list(range(len(spatial) + 2)):
            return None
        found.append([labels[dim] for dim in sorted(labels)])
    return Labels(*found) if len(set(map(len, found))) == 1 else None


def _flat(attribute: Attribute | None, usual: Sequence[int]) -> tuple[int, ...] | None:
    """A list of numbers, or the rows of a table one after another."""
    if attribute is None:
        return tuple(usual)
    rows = [integers_of(row) for row in items_of(attribute) or ()]
    if not rows or None in rows:
        return integers_of(attribute)
    return tuple(number for row in rows for number in row or ())


@of_two_inputs
def _stablehlo(op: Op) -> Examined:
    labels = _stablehlo_labels(op.attribute("dimension_numbers"))
    if labels is None:
        return LookAlike("its dimension numbers cannot be read")
    ones = [1] * (len(labels.input) - 2)
    strides, spread, dilations = (
        _flat(op.attribute(key), ones) for key in ("window_strides", "lhs_dilation", "rhs_dilation")
    )
    is_dynamic = len(op.operand_list) > 2
    padding = None if is_dynamic else _flat(op.attribute("padding"), [0] * 2 * len(ones))
    groups, batch_groups = (
        getattr(op.attribute(f"{kind}_group_count"), "value", None) for kind in ("feature", "batch")
    )
    reversed_ = _flat(op.attribute("window_reversal"), ())
    if spread != tuple(ones):
        # It is counted as torch's is, without the products of the zeros that it puts in.
        # The filter has the channels of one group, which are those that a feature meets.
        image = zip(dimensions(op.operand_list[0]), labels.input)
        pixels = [dimension for dimension, label in image if label != CHANNEL]
        is_plain = strides == tuple(ones) and batch_groups == 1
        steps = product_of(*pixels, *dimensions(op.operand_list[1])) if is_plain else None
        return LookAlike("it dilates its input, as a transposed convolution does", steps)
    for reason, holds in (
        ("it has batch groups", batch_groups != 1),
        ("it reverses its window", reversed_ is None or any(reversed_)),
    ):
        if holds:
            return LookAlike(reason, steps_of(op, labels))
    return grouped(op, labels, groups, Sliding(strides, dilations, padding))


def _tosa_sliding(op: Op) -> Sliding:
    return Sliding(*(integers_of(op.attribute(key)) for key in ("stride", "dilation", "pad")))


def _tosa_bias(op: Op) -> Value | None:
    return next(iter(op.operand_list[2:]), None)


def _tosa(windows: int) -> Spelling:
    spatial = range(windows)
    labels = Labels(
        *([a, *spatial, b] for a, b in ((BATCH, CHANNEL), (FEATURE, CHANNEL), (BATCH, FEATURE)))
    )

    @of_two_inputs
    def examine(op: Op) -> Examined:
        found = grouped(op, labels, 1, _tosa_sliding(op), _tosa_bias(op))
        return arguments.unless_shifted(op, found, first_zero_point=3)

    return with_one_layout(layout_of(labels, {}), examine, takes_bias=True)


@of_two_inputs
def _tosa_depthwise(op: Op) -> Examined:
    """Its filter has the channels and their multiplier apart, and its result has them as one."""
    shapes = [shape_of(value) for value in (*op.operand_list[:2], *op.results)]
    if any(len(shape) != 4 for shape in shapes):
        return MISFIT
    channels, multiplier = shapes[1][2:]
    if not (channels and multiplier):
        steps = product_of(*dimensions(op.results[0]), *dimensions(op.operand_list[1])[:2])
        return LookAlike("its groups, or their sizes, are not constants", steps)
    if shapes[2][3] not in (None, channels * multiplier):
        return MISFIT
    found = labelled(
        op, _DEPTHWISE, _depthwise(channels, multiplier), _tosa_sliding(op), _tosa_bias(op)
    )
    return arguments.unless_shifted(op, found, first_zero_point=3)


_DEPTHWISE = Labels([BATCH, 0, 1, GROUP], [0, 1, GROUP, FEATURE], [BATCH, 0, 1, FEATURE])


def _depthwise(channels: int, multiplier: int) -> dict[tuple[int, int], Split]:
    return {(2, FEATURE): Split([GROUP, FEATURE], [channels, multiplier])}


def transposed_steps(op: Op) -> Products:
    """Each element of the input meets one channel's part of the filter, as PyTorch counts it."""
    return product_of(*dimensions(op.operand_list[0]), *dimensions(op.operand_list[1])[1:])


def _torch_padding(op: Op, count: int, dilations: Sequence[int] | None) -> tuple[int, ...] | None:
    given, taps = op.operand_list[4], shape_of(op.operand_list[1])[2:]
    if arguments.constant(given) == "same" and dilations and all(taps):
        totals = [((size or 1) - 1) * by for size, by in zip(taps, dilations)]
        return tuple(part for total in totals for part in (total // 2, total - total // 2))
    each = (
        (0,) * count if arguments.constant(given) == "valid" else arguments.constants(given, count)
    )
    return each and tuple(size for size in each for _ in range(2))


@of_two_inputs
def _torch(op: Op) -> Examined:
    """The operands are input, filter, bias, stride, padding and dilation; then the groups, or
    whether it is transposed, the padding of such a one's result, and the groups."""
    operands = op.operand_list
    count = len(shape_of(operands[1])) - 2
    if len(operands) in (*range(7), 8) or count < 1:
        return MISFIT
    spatial, batch = range(count), [BATCH] * (len(shape_of(operands[0])) > count + 1)
    labels = Labels(
        [*batch, CHANNEL, *spatial], [FEATURE, CHANNEL, *spatial], [*batch, FEATURE, *spatial]
    )
    transposed = arguments.constant(operands[6]) if operands[7:] else False
    if transposed is None:
        return LookAlike("whether it is transposed is not a constant")
    if transposed:
        return LookAlike("it is transposed", transposed_steps(op))
    strides, dilations = (arguments.constants(operands[at], count) for at in (3, 5))
    sliding = Sliding(strides, dilations, _torch_padding(op, count, dilations))
    groups = arguments.constant(operands[8 if operands[7:] else 6])
    return grouped(op, labels, groups, sliding, operands[2])


def _has_its_windows_last(layout: Nest) -> bool:
    return isinstance(layout.maps[0][-1], Window)


def _in_torch(windows: int) -> Spelling:
    spatial = range(windows)
    usual = Labels(
        *([a, b, *spatial] for a, b in ((BATCH, CHANNEL), (FEATURE, CHANNEL), (BATCH, FEATURE)))
    )
    return Spelling(
        _torch,
        can_have=_has_its_windows_last,
        usual_form=lambda: layout_of(usual, {}),
        container=TORCH,
        takes_bias=True,
        regroups=True,
    )


SPELLINGS = {
    "stablehlo.convolution": Spelling(_stablehlo, regroups=True),
    "stablehlo.dynamic_conv": Spelling(_stablehlo, regroups=True),
    "tosa.conv2d": _tosa(2),
    "tosa.conv3d": _tosa(3),
    "tosa.depthwise_conv2d": with_one_layout(
        layout_of(_DEPTHWISE, _depthwise(1, 1)),
        _tosa_depthwise,
        takes_bias=True,
    ),
    **{f"torch.aten.conv{n}d{end}": _in_torch(n) for n in (1, 2, 3) for end in ("", ".padding")},
    **{f"torch.aten.{name}": _in_torch(2) for name in ("convolution", "_convolution")},
}
