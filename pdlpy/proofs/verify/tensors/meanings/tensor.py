"""The `tensor` dialect, where the offsets and sizes are attributes."""

from collections.abc import Sequence

from pdlpy.ir.literals.parse import parse_type
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors.integers import (
    Num,
    Truth,
    eq,
    every,
    inside,
    le,
    product,
    same,
    some,
)
from pdlpy.proofs.verify.tensors.meanings import moves
from pdlpy.proofs.verify.tensors.tensor import Element, Index, Tensor, code_of
from pdlpy.proofs.verify.tensors.view import Meaning, View

_INDEX = code_of(parse_type("index"))


def _require_static(op: View, operands: int) -> None:
    if op.count([operands], "has its sizes and offsets as attributes") != operands:
        raise NotModelledError(f"a {op.name} with operands for its sizes is not modelled")


def _cast(op: View) -> Tensor:
    x = op.operand(0, op.wanted_rank)
    return op.gives(x.sizes, x.dtype, x.at)


def _empty(op: View) -> Tensor:
    _require_static(op, 0)
    return op.gives(op.result_sizes(), op.result_dtype(), op.elements.anything())


def _splat(op: View) -> Tensor:
    _require_static(op, 1)
    x = op.operand(0, container=None)
    return op.gives(op.result_sizes(), x.dtype, lambda _: x.at(()))


def _merged(op: View, sizes: Sequence[Num]) -> list[Num]:
    groups = op.groups("reassociation", len(sizes))
    op.require(bool(groups) or same(sizes, [1] * len(sizes)))
    return [product(sizes[axis] for axis in group) for group in groups]


def _collapse_shape(op: View) -> Tensor:
    x = op.operand(0)
    return moves.reshaped(op, x, _merged(op, x.sizes))


def _expand_shape(op: View) -> Tensor:
    _require_static(op, 1)
    sizes = op.integers("static_output_shape", op.wanted_rank)
    merged = _merged(op, sizes)
    x = op.operand(0, len(merged))
    op.require(same(x.sizes, merged))
    return moves.reshaped(op, x, sizes)


def _reshape(op: View) -> Tensor:
    x, sizes = op.operand(0), op.result_sizes()
    op.lists(1, sizes)
    return moves.reshaped(op, x, sizes)


def _window(op: View, whole: Tensor) -> tuple[list[Num], list[Num], list[Num]]:
    starts, sizes = (op.integers(f"static_{key}", whole.rank) for key in ("offsets", "sizes"))
    steps = op.integers("static_strides", whole.rank)
    op.assume(every(le(1, step) for step in steps), f"the strides of each {op.name} are positive")
    for start, size, step, limit in zip(starts, sizes, steps, whole.sizes):
        op.require(every([le(0, start), le(0, size)]))
        op.require(some([eq(size, 0), inside([start + (size - 1) * step], [limit])]))
    return starts, sizes, steps


def _without_ones(op: View, sizes: Sequence[Num], fewer: Sequence[Num]) -> None:
    """A slice may leave out dimensions of size 1."""

    def fits(old: Sequence[Num], new: Sequence[Num]) -> Truth:
        if len(old) <= len(new):
            return same(old, new)
        kept = bool(new) and every([eq(old[0], new[0]), fits(old[1:], new[1:])])
        return some([kept, every([eq(old[0], 1), fits(old[1:], new)])])

    op.require(fits(sizes, fewer))


def _resized(op: View, index: Index, sizes: Sequence[Num], new_sizes: Sequence[Num]) -> Index:
    return index if len(sizes) == len(new_sizes) else op.elements.moved(index, sizes, new_sizes)


def _extract_slice(op: View) -> Tensor:
    _require_static(op, 1)
    x = op.operand(0)
    (starts, sizes, steps), fewer = _window(op, x), op.result_sizes()
    _without_ones(op, sizes, fewer)
    at = moves.sliced(x, starts, steps)
    return op.gives(fewer, x.dtype, lambda index: at(_resized(op, index, fewer, sizes)))


def _insert_slice(op: View) -> Tensor:
    _require_static(op, 2)
    x = op.operand(1, op.wanted_rank)
    (starts, sizes, steps), part = _window(op, x), op.operand(0, dtype=x.dtype)
    _without_ones(op, sizes, part.sizes)
    whole = Tensor(sizes, x.dtype, lambda index: part.at(_resized(op, index, sizes, part.sizes)))
    return op.gives(x.sizes, x.dtype, moves.padded(op, whole, x.at, starts, starts, steps).at)


def _pad(op: View) -> Tensor:
    _require_static(op, 1)
    x = op.operand(0, op.wanted_rank)
    low, high = op.integers("static_low", x.rank), op.integers("static_high", x.rank)
    op.assume(every(le(0, edge) for edge in (*low, *high)), f"no {op.name} has a negative edge")
    body = op.body([_INDEX] * x.rank, x.dtype, None)

    def fill(index: Index) -> Element:
        return body.call(*(op.elements.number(at, _INDEX) for at in index))

    found = moves.padded(op, x, fill, low, high)
    return op.gives(found.sizes, x.dtype, found.at)


MEANINGS: dict[str, Meaning] = {
    "cast": _cast,
    "collapse_shape": _collapse_shape,
    "concat": lambda op: moves.joined(op, "dim"),
    "empty": _empty,
    "expand_shape": _expand_shape,
    "extract_slice": _extract_slice,
    "insert_slice": _insert_slice,
    "pad": _pad,
    "reshape": _reshape,
    "splat": _splat,
}
