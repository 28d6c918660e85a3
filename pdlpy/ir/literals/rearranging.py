"""Reshapes and slices a `dense<...>` by moving the text of its elements, so no bit can change."""

from collections.abc import Sequence
from itertools import product
from math import prod

from pdlpy.ir.attributes import Attribute, number_of
from pdlpy.ir.literals.dense import DenseElements
from pdlpy.ir.literals.elementwise import constant_of, nested
from pdlpy.ir.types import Type


def _static_shape(type_: Type | None) -> list[int] | None:
    if type_ is None or type_.shape is None or None in type_.shape:
        return None
    return [size or 0 for size in type_.shape]


def _of(elements: Sequence[str], type_: Type, shape: Sequence[int]) -> Attribute | None:
    if not prod(shape):
        return constant_of("", type_)
    return constant_of(elements[0] if len(set(elements)) == 1 else nested(elements, shape), type_)


def splat(constant: Attribute, type_: Type) -> Attribute | None:
    """The one number that it has at every index, at every index of another shape."""
    contents = constant.contents
    if not isinstance(contents, DenseElements) or number_of(constant) is None:
        return None
    if constant.type is None or constant.type.dtype != type_.dtype or type_.container is None:
        return None
    shape = _static_shape(type_)
    return None if shape is None else _of(contents.written()[:1], type_, shape)


def reshaped(constant: Attribute, type_: Type) -> Attribute | None:
    """The same elements, in row-major order."""
    contents, old, new = constant.contents, _static_shape(constant.type), _static_shape(type_)
    if not isinstance(contents, DenseElements) or old is None or new is None:
        return None
    if prod(old) != prod(new) or constant.type is None or constant.type.dtype != type_.dtype:
        return None
    if hexadecimal := contents.as_hex():
        return constant_of(hexadecimal, type_)
    return _of(contents.written(), type_, new)


def sliced(
    constant: Attribute, starts: Sequence[int], sizes: Sequence[int], *more: Sequence[int]
) -> Attribute | None:
    """`more` may hold the steps. None if the slice reaches outside."""
    contents, type_, shape = constant.contents, constant.type, _static_shape(constant.type)
    steps = more[0] if more else [1] * len(starts)
    if not isinstance(contents, DenseElements) or type_ is None or shape is None or more[1:]:
        return None
    if {len(starts), len(sizes), len(steps)} != {len(shape)}:
        return None
    offsets = []
    for dim, (start, size, step) in enumerate(zip(starts, sizes, steps)):
        if min(start, size, step - 1) < 0 or start + (size - 1) * step >= shape[dim]:
            return None
        stride = prod(shape[dim + 1 :]) or 1
        offsets.append(range(start * stride, (start + size * step) * stride, step * stride))
    elements = contents.written()
    if len(elements) > 1:
        elements = [elements[sum(place)] for place in product(*offsets)]
    return _of(elements, Type.shaped(type_.container or "", tuple(sizes), type_.dtype), sizes)
