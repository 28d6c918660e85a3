"""The layout of a convolution that names its dimensions, and counts its groups in a number."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pdlpy.ir.nodes import Op, Value
from pdlpy.rules.meanings.convolution.layout import ConvolutionLayout
from pdlpy.rules.meanings.convolution.windows import LEAVES_ITS_INPUT, stays_inside
from pdlpy.rules.meanings.found import (
    MISFIT,
    Dimension,
    Extent,
    Found,
    LookAlike,
    Products,
    Sliding,
    dimensions,
    product_of,
    shape_of,
)
from pdlpy.rules.meanings.multiply_add import with_casts_by_type
from pdlpy.rules.meanings.nest import Axis, Window

BATCH, GROUP, FEATURE, CHANNEL = range(-4, 0)  # any other label is a spatial dimension's number
_FILTER_LOOPS = 1000  # added to that number, for the loop along the filter


class Labels(NamedTuple):
    """What each dimension is."""

    input: Sequence[int]
    filter: Sequence[int]
    result: Sequence[int]


class Split(NamedTuple):
    """The loops that one dimension holds, with their sizes."""

    loops: Sequence[int]
    sizes: Sequence[int]


def steps_of(op: Op, labels: Labels) -> Products:
    """Each element of the result takes one feature's part of the filter."""
    taps = zip(dimensions(op.operand_list[1]), labels.filter)
    return product_of(
        *dimensions(op.results[0]), *(dimension for dimension, label in taps if label != FEATURE)
    )


def grouped(
    op: Op, labels: Labels, groups: object, sliding: Sliding, bias: Value | None = None
) -> Found | LookAlike:
    """`sliding` goes by the numbers of the spatial dimensions."""
    values = *op.operand_list[:2], op.results[0]
    shapes = [dict(zip(own, shape_of(value))) for own, value in zip(labels, values)]
    if [len(shape_of(value)) for value in values] != list(map(len, labels)):
        return MISFIT
    if groups == 1:
        return labelled(op, labels, {}, sliding, bias)
    features, channels = shapes[1][FEATURE], shapes[1][CHANNEL]
    if not (isinstance(groups, int) and features and channels):
        return LookAlike("its groups, or their sizes, are not constants", steps_of(op, labels))
    fits = shapes[0][CHANNEL] in (None, groups * channels) and shapes[2][FEATURE] in (
        None,
        features,
    )
    if groups < 1 or features % groups or not fits:
        return MISFIT
    of_features = Split([GROUP, FEATURE], [groups, features // groups])
    of_input, of_filter = Split([GROUP, CHANNEL], [groups, channels]), Split([CHANNEL], [channels])
    if channels == 1:  # depthwise
        of_input, of_filter = Split([GROUP], [groups]), Split([], [])
        of_features = of_input if features == groups else of_features
    splits = {
        (0, CHANNEL): of_input,
        (1, CHANNEL): of_filter,
        (1, FEATURE): of_features,
        (2, FEATURE): of_features,
    }
    return labelled(op, labels, splits, sliding, bias)


def layout_of(labels: Labels, splits: Mapping[tuple[int, int], Split]) -> ConvolutionLayout:
    maps: list[list[Axis]] = [[], [], []]
    for operand, own in enumerate(labels):
        for label in own:
            if split := splits.get((operand, label)):
                maps[operand] += split.loops
            elif label < 0:
                maps[operand].append(label)
            else:
                window = Window(label, label + _FILTER_LOOPS)
                maps[operand].append((window, label + _FILTER_LOOPS, label)[operand])
    return ConvolutionLayout.in_usual_order(*maps)


def labelled(
    op: Op,
    labels: Labels,
    splits: Mapping[tuple[int, int], Split],
    sliding: Sliding,
    bias: Value | None,
) -> Found | LookAlike:
    """`splits` goes by an operand's position and a label."""
    values = *op.operand_list[:2], op.results[0]
    regrouped: dict[int, list[Extent]] = {}
    for operand in {operand for operand, _ in splits}:
        regrouped[operand] = []
        for dim, label in enumerate(labels[operand]):
            split = splits.get((operand, label))
            regrouped[operand] += split.sizes if split else [Dimension(values[operand], dim)]
    order = [label for label in labels.result if label >= 0]
    ordered = []
    for numbers, each, least in zip(sliding, (1, 1, 2), (1, 1, None)):
        if numbers is not None and (len(numbers) != each * len(order) or not order):
            return LookAlike("it does not give a stride, dilation and padding for each window")
        if numbers and least and min(numbers) < least:
            return LookAlike("a stride or a dilation is not above zero")
        ordered.append(
            numbers and tuple(numbers[each * at + n] for at in order for n in range(each))
        )
    layout = layout_of(labels, splits)
    if layout.problem:
        return LookAlike("it has no window", steps_of(op, labels))
    given = Found(layout, values, regrouped=regrouped, sliding=Sliding(*ordered), bias=bias)
    found = with_casts_by_type(given)
    return LEAVES_ITS_INPUT if isinstance(found, Found) and not stays_inside(found) else found
