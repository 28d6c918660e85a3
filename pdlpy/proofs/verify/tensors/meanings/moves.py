"""What the dialects share: mostly ways to move elements. Each reads its own attributes."""

from collections.abc import Sequence

from pdlpy.proofs.verify.tensors.integers import (
    Num,
    div,
    eq,
    every,
    inside,
    is_in,
    ite,
    le,
    least,
    lt,
    mod,
    most,
    pick,
    placed,
    product,
    same,
    total,
)
from pdlpy.proofs.verify.tensors.tensor import At, Body, Element, Index, Order, Tensor
from pdlpy.proofs.verify.tensors.view import View


def transposed(op: View, x: Tensor, order: Sequence[Num]) -> Tensor:
    sizes = [pick(x.sizes, axis) for axis in order]
    return op.gives(sizes, x.dtype, lambda index: x.at(placed(order, index, [0] * x.rank)))


def reshaped(op: View, x: Tensor, sizes: Sequence[Num]) -> Tensor:
    op.require(eq(product(sizes), product(x.sizes)))
    return op.gives(sizes, x.dtype, lambda index: x.at(op.elements.moved(index, sizes, x.sizes)))


def stretched(x: Tensor, index: Index) -> Element:
    """A size of 1 has its element at every index."""
    return x.at([ite(eq(size, 1), 0, at) for size, at in zip(x.sizes, index)])


def sliced(x: Tensor, starts: Sequence[Num], steps: Sequence[Num] | None = None) -> At:
    strides = steps or [1] * x.rank
    return lambda index: x.at([s + at * step for s, at, step in zip(starts, index, strides)])


def reversed_along(op: View, x: Tensor, axes: Sequence[Num]) -> Tensor:
    def at(index: Index) -> Element:
        pairs = enumerate(zip(x.sizes, index))
        return x.at([ite(is_in(axis, axes), size - 1 - i, i) for axis, (size, i) in pairs])

    return op.gives(x.sizes, x.dtype, at)


def dilated(size: Num, step: Num) -> Num:
    """The span of so many elements, this far apart."""
    return ite(eq(size, 0), 0, (size - 1) * step + 1)


def padded(
    op: View,
    x: Tensor,
    fill: At,
    low: Sequence[Num],
    high: Sequence[Num],
    steps: Sequence[Num] | None = None,
) -> Tensor:
    """With the elements `steps` apart. A negative edge cuts some off."""
    strides = steps or [1] * x.rank
    spans = [size if steps is None else dilated(size, n) for size, n in zip(x.sizes, strides)]

    def at(index: Index) -> Element:
        offsets = [i - edge for i, edge in zip(index, low)]
        is_hit = every(eq(mod(offset, step), 0) for offset, step in zip(offsets, strides))
        return op.elements.choose(
            every([inside(offsets, spans), is_hit]),
            lambda: x.at(list(map(div, offsets, strides))),
            lambda: fill(index),
        )

    return Tensor([total(parts) for parts in zip(low, spans, high)], x.dtype, at)


def joined(op: View, key: str) -> Tensor:
    first = op.operand(0)
    parts = [
        op.operand(at, first.rank, first.dtype)
        for at in range(op.count([1, 2, 3], "has at most three operands"))
    ]
    axis = op.axis(key, first.rank)
    for part in parts[1:]:
        op.require(same(placed([axis], [0], part.sizes), placed([axis], [0], first.sizes)))

    def at(index: Index, number: int = 0) -> Element:
        part, position = parts[number], pick(index, axis)
        if number == len(parts) - 1:
            return part.at(index)
        size = pick(part.sizes, axis)
        return op.elements.choose(
            lt(position, size),
            lambda: part.at(index),
            lambda: at(placed([axis], [position - size], index), number + 1),
        )

    size = total(pick(part.sizes, axis) for part in parts)
    return op.gives(placed([axis], [size], first.sizes), first.dtype, at)


def clamped(start: Num, size: Num, whole: Num) -> Num:
    """A slice that would reach outside is moved back in."""
    return most(0, least(start, whole - size))


def windows(span: Num, window: Num, stride: Num) -> Num:
    """How many fit."""
    return ite(every([lt(0, span), le(window, span)]), div(span - window, stride) + 1, 0)


def converted(op: View, element: Element, old: Num, new: Num) -> Element:
    convert = op.function("stablehlo.convert", [old], new)
    return op.elements.choose(eq(old, new), lambda: element, lambda: convert(element))


def summed(op: View, dtype: Num, extents: Sequence[Num], term: At) -> Element:
    add = op.function("stablehlo.add", [dtype] * 2, dtype)
    zero = op.elements.number(0, dtype)
    return op.elements.reduce(zero, extents, term, Body(add, Order.ANY))
