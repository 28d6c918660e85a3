"""StableHLO's ops that are not elementwise, as its specification defines them."""

from collections.abc import Callable, Sequence
from functools import partial

from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors.integers import (
    Num,
    div,
    eq,
    every,
    is_in,
    ite,
    le,
    lt,
    mod,
    neg,
    others_than,
    pick,
    placed,
    same,
    some,
)
from pdlpy.proofs.verify.tensors.meanings import moves
from pdlpy.proofs.verify.tensors.tensor import At, Element, Index, Tensor
from pdlpy.proofs.verify.tensors.view import Meaning, View


def _transpose(op: View) -> Tensor:
    x = op.operand(0)
    return moves.transposed(op, x, op.axes("permutation", x.rank, x.rank))


def _reshape(op: View) -> Tensor:
    return moves.reshaped(op, op.operand(0), op.result_sizes())


def _broadcast_in_dim(op: View) -> Tensor:
    x, sizes = op.operand(0), op.result_sizes()
    axes = op.axes("broadcast_dimensions", len(sizes), x.rank)
    op.require(every(is_in(size, [1, pick(sizes, axis)]) for size, axis in zip(x.sizes, axes)))
    return op.gives(sizes, x.dtype, lambda i: moves.stretched(x, [pick(i, axis) for axis in axes]))


def _broadcast(op: View) -> Tensor:
    x, new = op.operand(0), op.integers("broadcast_sizes")
    return op.gives([*new, *x.sizes], x.dtype, lambda index: x.at(index[len(new) :]))


def _slice(op: View) -> Tensor:
    x = op.operand(0)
    starts, limits = (op.integers(key, x.rank) for key in ("start_indices", "limit_indices"))
    steps = op.positive("strides", x.rank)
    for start, limit, size in zip(starts, limits, x.sizes):
        op.require(every([le(0, start), le(start, limit), le(limit, size)]))
    sizes = [
        div(limit - start + step - 1, step) for start, limit, step in zip(starts, limits, steps)
    ]
    return op.gives(sizes, x.dtype, moves.sliced(x, starts, steps))


def _pad(op: View) -> Tensor:
    x = op.operand(0)
    fill = op.operand(1, 0, x.dtype)
    keys = "edge_padding_low", "edge_padding_high", "interior_padding"
    low, high, gaps = (op.integers(key, x.rank) for key in keys)
    op.require(every(le(0, gap) for gap in gaps))
    found = moves.padded(op, x, lambda _: fill.at(()), low, high, [gap + 1 for gap in gaps])
    return op.gives(found.sizes, x.dtype, found.at)


def _reverse(op: View) -> Tensor:
    x = op.operand(0)
    return moves.reversed_along(op, x, op.axes("dimensions", x.rank))


def _iota(op: View) -> Tensor:
    sizes, dtype = op.result_sizes(), op.result_dtype()
    axis = op.axis("iota_dimension", len(sizes))
    return op.gives(sizes, dtype, lambda index: op.elements.number(pick(index, axis), dtype))


def _get_dimension_size(op: View) -> Tensor:
    x, dtype = op.operand(0), op.result_dtype()
    size = pick(x.sizes, op.axis("dimension", x.rank))
    return op.gives((), dtype, lambda _: op.elements.number(size, dtype))


def _starts(op: View, first: int, sizes: Sequence[Num], x: Tensor) -> Callable[[], list[Num]]:
    op.require(op.count([first + x.rank]) == first + x.rank)
    op.require(every(map(le, sizes, x.sizes)))
    starts = [op.index(first + axis, 0) for axis in range(x.rank)]
    op.require(every(eq(start.dtype, starts[0].dtype) for start in starts))
    return lambda: [
        moves.clamped(op.elements.as_integer(start.at(())), size, whole)
        for start, size, whole in zip(starts, sizes, x.sizes)
    ]


def _dynamic_slice(op: View) -> Tensor:
    x = op.operand(0)
    sizes = op.integers("slice_sizes", x.rank)
    starts = _starts(op, 1, sizes, x)
    return op.gives(sizes, x.dtype, lambda index: moves.sliced(x, starts())(index))


def _dynamic_update_slice(op: View) -> Tensor:
    x = op.operand(0)
    update = op.operand(1, x.rank, x.dtype)
    starts = _starts(op, 2, update.sizes, x)
    return op.gives(
        x.sizes, x.dtype, lambda i: moves.padded(op, update, x.at, starts(), [0] * x.rank).at(i)
    )


def _gather(op: View) -> Tensor:
    if op.has("indices_are_sorted", is_flag=True):
        raise NotModelledError("a promise that the indices are sorted is not modelled")
    x, indices, of = op.operand(0), op.index(1), "dimension_numbers."
    window = op.integers("slice_sizes", x.rank)
    op.require(every(every([le(0, size), le(size, whole)]) for size, whole in zip(window, x.sizes)))
    own_batch = op.axes(f"{of}operand_batching_dims", x.rank)
    their_batch = op.axes(f"{of}start_indices_batching_dims", indices.rank, len(own_batch))
    collapsed = op.axes(f"{of}collapsed_slice_dims", x.rank)
    mapped = op.axes(f"{of}start_index_map", x.rank)
    op.as_axes([*mapped, *own_batch], x.rank)
    kept = others_than(op.as_axes([*collapsed, *own_batch], x.rank), x.rank)
    dropped = [pick(window, axis) for axis in (*collapsed, *own_batch)]
    op.require(every(le(size, 1) for size in dropped))
    op.assume(neg(is_in(0, dropped)), f"no {op.name} collapses a dimension of size 0")
    for own, theirs in zip(own_batch, their_batch):
        op.require(eq(pick(x.sizes, own), pick(indices.sizes, theirs)))
    # The axis of `indices` that lists the coordinates of one start. It may be one past the last.
    vector = op.axis(f"{of}index_vector_dim", indices.rank + 1)
    op.require(neg(is_in(vector, their_batch)))
    op.require(eq(pick([*indices.sizes, 1], vector), len(mapped)))
    has_vector = op.decide(lt(vector, indices.rank))
    listing = others_than([vector] * has_vector, indices.rank)
    rank = len(kept) + len(listing)
    offsets = op.axes(f"{of}offset_dims", rank, len(kept))
    for axes in offsets, collapsed, own_batch:
        op.require(every(map(lt, axes, axes[1:])))
    batch = others_than(offsets, rank)
    parts = [*(pick(window, axis) for axis in kept), *(pick(indices.sizes, a) for a in listing)]

    def at(index: Index) -> Element:
        place = placed(listing, [pick(index, axis) for axis in batch], [0] * indices.rank)
        read = (indices.at(placed([vector], [n], place)) for n in range(len(mapped)))
        starts = placed(mapped, list(map(op.elements.as_integer, read)), [0] * x.rank)
        starts = list(map(moves.clamped, starts, window, x.sizes))
        starts = placed(own_batch, [pick(place, axis) for axis in their_batch], starts)
        within = placed(kept, [pick(index, axis) for axis in offsets], [0] * x.rank)
        return moves.sliced(x, starts)(within)

    return op.gives(placed([*offsets, *batch], parts, [0] * rank), x.dtype, at)


def _reducer(op: View) -> tuple[Tensor, Tensor, Num, Callable[[Sequence[Num], At], Element]]:
    """The body may have a wider dtype than the input."""
    if op.count([2], "has one input") != 2:
        raise NotModelledError(f"a {op.name} of several inputs is not modelled")
    x = op.operand(0)
    start, dtype = op.operand(1, 0, x.dtype), op.result_dtype(x.dtype)
    op.prefer(eq(dtype, x.dtype))
    body = op.body([dtype, dtype], dtype)

    def reduced(extents: Sequence[Num], term: At) -> Element:
        first = moves.converted(op, start.at(()), x.dtype, dtype)
        return op.elements.reduce(
            first, extents, lambda k: moves.converted(op, term(k), x.dtype, dtype), body
        )

    return x, start, dtype, reduced


def _reduce(op: View) -> Tensor:
    x, _, dtype, reduced = _reducer(op)
    axes = op.axes("dimensions", x.rank)
    kept, extents = others_than(axes, x.rank), [pick(x.sizes, axis) for axis in axes]

    def at(index: Index) -> Element:
        return reduced(extents, lambda k: x.at(placed([*kept, *axes], [*index, *k], [0] * x.rank)))

    return op.gives([pick(x.sizes, axis) for axis in kept], dtype, at)


def _reduce_window(op: View) -> Tensor:
    x, start, dtype, reduced = _reducer(op)
    window, edges = op.positive("window_dimensions", x.rank), op.integers("padding", x.rank, 0, 2)
    keys = "window_strides", "base_dilations", "window_dilations"
    strides, base_steps, steps = (op.positive(key, x.rank, 1) for key in keys)
    base = moves.padded(op, x, lambda _: start.at(()), edges[::2], edges[1::2], base_steps)
    op.prefer(every(le(0, size) for size in base.sizes))  # or the reference interpreter aborts

    def at(index: Index) -> Element:
        corner = [i * stride for i, stride in zip(index, strides)]
        return reduced(window, moves.sliced(base, corner, steps))

    spans = map(moves.dilated, window, steps)
    return op.gives(list(map(moves.windows, base.sizes, spans, strides)), dtype, at)


def _sum_of_products(
    op: View, lhs: Tensor, rhs: Tensor
) -> tuple[Num, Callable[[Sequence[Num], At, At], Element]]:
    """The factors are first converted to the result's type."""
    if op.has("algorithm"):
        raise NotModelledError(f"the algorithm of a {op.name} is not modelled")
    dtype = op.result_dtype()
    op.prefer(same([lhs.dtype, rhs.dtype], [dtype, dtype]))
    multiply = op.function("stablehlo.multiply", [dtype] * 2, dtype)

    def term(left: At, right: At, k: Index) -> Element:
        factors = (left(k), lhs.dtype), (right(k), rhs.dtype)
        return multiply(*(moves.converted(op, *factor, dtype) for factor in factors))

    return dtype, lambda extents, left, right: moves.summed(
        op, dtype, extents, partial(term, left, right)
    )


def _dot_general(op: View) -> Tensor:
    lhs, rhs, of = op.operand(0), op.operand(1), "dot_dimension_numbers."
    left_batch = op.axes(f"{of}lhs_batching_dimensions", lhs.rank)
    right_batch = op.axes(f"{of}rhs_batching_dimensions", rhs.rank, len(left_batch))
    left_sum = op.axes(f"{of}lhs_contracting_dimensions", lhs.rank)
    right_sum = op.axes(f"{of}rhs_contracting_dimensions", rhs.rank, len(left_sum))
    left = op.as_axes([*left_batch, *left_sum], lhs.rank)
    right = op.as_axes([*right_batch, *right_sum], rhs.rank)
    shared = [pick(lhs.sizes, axis) for axis in left]
    op.require(same(shared, [pick(rhs.sizes, axis) for axis in right]))
    rows, columns, batches = (
        others_than(left, lhs.rank),
        others_than(right, rhs.rank),
        len(left_batch),
    )
    dtype, summed = _sum_of_products(op, lhs, rhs)

    def at(index: Index) -> Element:
        batch, row, column = (
            index[:batches],
            index[batches:][: len(rows)],
            index[batches + len(rows) :],
        )
        return summed(
            shared[batches:],
            lambda k: lhs.at(placed([*left, *rows], [*batch, *k, *row], [0] * lhs.rank)),
            lambda k: rhs.at(placed([*right, *columns], [*batch, *k, *column], [0] * rhs.rank)),
        )

    own = [*(pick(lhs.sizes, axis) for axis in rows), *(pick(rhs.sizes, axis) for axis in columns)]
    return op.gives([*shared[:batches], *own], dtype, at)


def _layout(op: View, side: str, first: str, second: str, rank: int) -> list[Num]:
    """The axes of its batch or output features, of its features, and of space."""
    two = [op.integer(f"dimension_numbers.{side}_{name}_dimension") for name in (first, second)]
    space = op.integers(f"dimension_numbers.{side}_spatial_dimensions", rank - 2)
    return op.as_axes([*two, *space], rank)


def _convolution(op: View) -> Tensor:
    lhs = op.operand(0)
    rank, spatial = lhs.rank, lhs.rank - 2
    op.require(rank >= 2)
    rhs, zeros = op.operand(1, rank), [0] * rank
    inputs = _layout(op, "input", "batch", "feature", rank)
    kernel = _layout(op, "kernel", "output_feature", "input_feature", rank)
    outputs = _layout(op, "output", "batch", "feature", rank)
    keys = "window_strides", "lhs_dilation", "rhs_dilation"
    strides, base_steps, steps = (op.positive(key, spatial, 1) for key in keys)
    edges, flips = op.integers("padding", spatial, 0, 2), op.flags("window_reversal", spatial)
    groups, batch_groups = op.integer("feature_group_count"), op.integer("batch_group_count")
    sizes = [pick(lhs.sizes, axis) for axis in inputs]
    filters, depth, *window = (pick(rhs.sizes, axis) for axis in kernel)
    op.require(
        every([le(1, groups), le(1, batch_groups), some([eq(groups, 1), eq(batch_groups, 1)])])
    )
    op.require(every([eq(sizes[1], depth * groups), eq(mod(sizes[0], batch_groups), 0)]))
    op.require(every(eq(mod(filters, count), 0) for count in (groups, batch_groups)))
    op.require(every(le(1, size) for size in window))
    base = moves.padded(
        op,
        Tensor(sizes, lhs.dtype, lambda index: lhs.at(placed(inputs, index, zeros))),
        lambda _: op.elements.number(0, lhs.dtype),
        [0, 0, *edges[::2]],
        [0, 0, *edges[1::2]],
        [1, 1, *base_steps],
    )
    op.prefer(every(le(0, size) for size in base.sizes))
    batches, (dtype, summed) = div(sizes[0], batch_groups), _sum_of_products(op, lhs, rhs)

    def at(index: Index) -> Element:
        batch, feature, *place = (pick(index, axis) for axis in outputs)
        batch += ite(eq(batch_groups, 1), 0, div(feature, div(filters, batch_groups)) * batches)
        first = ite(eq(groups, 1), 0, div(feature, div(filters, groups)) * depth)

        def left(k: Index) -> Element:
            taps = [
                ite(eq(flip, 0), n, size - 1 - n) for flip, n, size in zip(flips, k[1:], window)
            ]
            moved = (
                i * stride + n * step for i, stride, n, step in zip(place, strides, taps, steps)
            )
            return base.at([batch, first + k[0], *moved])

        return summed(
            [depth, *window], left, lambda k: rhs.at(placed(kernel, [feature, *k], zeros))
        )

    counts = map(moves.windows, base.sizes[2:], map(moves.dilated, window, steps), strides)
    return op.gives(placed(outputs, [batches, filters, *counts], zeros), dtype, at)


MEANINGS: dict[str, Meaning] = {
    "broadcast": _broadcast,
    "broadcast_in_dim": _broadcast_in_dim,
    "concatenate": lambda op: moves.joined(op, "dimension"),
    "convolution": _convolution,
    "dot_general": _dot_general,
    "dynamic_slice": _dynamic_slice,
    "dynamic_update_slice": _dynamic_update_slice,
    "gather": _gather,
    "get_dimension_size": _get_dimension_size,
    "iota": _iota,
    "pad": _pad,
    "reduce": _reduce,
    "reduce_window": _reduce_window,
    "reshape": _reshape,
    "reverse": _reverse,
    "slice": _slice,
    "transpose": _transpose,
}
