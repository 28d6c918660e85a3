"""Arithmetic on shapes, and the rules that several dialects have in common."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from math import prod

from pdlpy.dialects.op_view import OpView, Shape, need
from pdlpy.ir.attributes import Attribute, integers_of

Size = int | None


def agree(first: Sequence[Size] | None, second: Sequence[Size] | None) -> bool:
    """Whether two shapes can be the same when the program runs."""
    if first is None or second is None:
        return True
    return len(first) == len(second) and all(map(sizes_agree, first, second))


def sizes_agree(first: Size, second: Size) -> bool:
    return first is None or second is None or first == second


def total(sizes: Iterable[Size]) -> Size:
    listed = list(sizes)
    return None if None in listed else sum(size or 0 for size in listed)


def product(sizes: Iterable[Size] | None) -> Size:
    listed = [None] if sizes is None else list(sizes)
    return None if None in listed else prod(size or 0 for size in listed)


def ceil_div(size: int, divisor: int) -> int:
    return -(-size // divisor)


def spelt(shape: Sequence[Size]) -> str:
    return f"[{', '.join('?' if size is None else str(size) for size in shape)}]"


def with_size(shape: Shape, dim: int, size: Size) -> Shape:
    return (*shape[:dim], size, *shape[dim + 1 :])


def picked(shape: Shape, dims: Iterable[int]) -> Shape:
    return tuple(shape[dim] for dim in dims)


def without(shape: Shape, dims: Sequence[int]) -> Shape:
    return tuple(size for dim, size in enumerate(shape) if dim not in dims)


def one_size(sizes: Iterable[Size], wording: str) -> Size:
    known = set(sizes) - {None}
    need(len(known) < 2, wording)
    return known.pop() if known else None


def merged(shapes: Iterable[Shape | None], wording: str) -> Shape | None:
    """The one shape that all of these stand for."""
    ranked = [shape for shape in shapes if shape is not None]
    need(len(set(map(len, ranked))) < 2, wording)
    return tuple(one_size(sizes, wording) for sizes in zip(*ranked)) if ranked else None


def broadcast_together(shapes: Iterable[Shape]) -> Shape:
    """As in NumPy: the shapes line up at their ends, and a size of 1 stretches."""
    found: list[Size] = []
    for sizes in zip_longest(*map(reversed, shapes), fillvalue=1):
        stretched = [size for size in sizes if size != 1]
        found.append(one_size(stretched or [1], "the operands must broadcast to one shape"))
    return tuple(reversed(found))


def need_dimensions(dims: Sequence[int], rank: int, name: str) -> None:
    is_inside = all(0 <= dim < rank for dim in dims)
    need(is_inside, f"{name} must be at least 0, and below the rank of {rank}")
    need(len(set(dims)) == len(dims), f"{name} must name no dimension twice")


def dimension(op: OpView, key: str, shape: Shape) -> int:
    """An attribute that names one dimension of the shape."""
    need_dimensions([op.integer(key)], len(shape), key)
    return op.integer(key)


def for_each_dimension(op: OpView, key: str, rank: int) -> tuple[int, ...]:
    need(len(op.integers(key)) == rank, f"{key} must have {rank} numbers")
    return op.integers(key)


def known_integers(op: OpView, group: str) -> tuple[int, ...] | None:
    """The elements of an operand of rank 1, if a constant gives it."""
    return integers_of(op.constant(group))


def field(numbers: Attribute | None, key: str) -> tuple[int, ...]:
    """A list among an attribute's parameters, such as the `offset_dims` of a gather."""
    return (numbers and integers_of(numbers.get(key))) or ()


# The rules.


def same(op: OpView, *groups: str) -> Shape | None:
    shapes = (type_.shape for group in groups for type_ in op.types(group))
    return merged(shapes, f"the values of {' and '.join(groups)} must have one shape")


def scalar(op: OpView) -> Shape:
    return ()


def transposed(op: OpView, group: str, key: str) -> Shape | None:
    order, shape = op.integers(key), op.type(group).shape
    is_whole = sorted(order) == list(range(len(order if shape is None else shape)))
    need(is_whole, f"{key} must be a permutation of the dimensions of {group}")
    return None if shape is None else picked(shape, order)


def joined(op: OpView, group: str, key: str) -> Shape | None:
    """The operands lie end to end along one dimension."""
    need(op.types(group), f"{group} must have a value")
    shapes = [type_.shape for type_ in op.types(group)]
    ranked = [shape for shape in shapes if shape is not None]
    if not ranked:
        return None
    dim = min(dimension(op, key, shape) for shape in ranked)
    others = (with_size(shape, dim, None) for shape in ranked)
    rest = merged(others, f"the values of {group} can differ only in dimension {dim}") or ()
    return with_size(rest, dim, total(shape[dim] if shape else None for shape in shapes))


def reduced(op: OpView, group: str, key: str) -> Shape | None:
    need(op.types(group), f"{group} must have a value")
    shape = same(op, group)
    if shape is None:
        return None
    need_dimensions(op.integers(key), len(shape), key)
    return without(shape, op.integers(key))
