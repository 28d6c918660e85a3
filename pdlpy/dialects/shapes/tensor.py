"""The shapes of the results of the tensor dialect's ops, and of their twins on buffers."""

from collections.abc import Sequence

from pdlpy.dialects.op_view import OpView, Shape, need
from pdlpy.dialects.shapes.common import (
    ceil_div,
    need_dimensions,
    picked,
    product,
    total,
    with_size,
)
from pdlpy.ir.attributes import integers_of


def slice_(op: OpView, whole: str) -> Shape:
    """Before any size of 1 is dropped."""
    shape, lists = (
        op.shape(whole),
        [op.sizes(f"static_{x}") for x in ("offsets", "sizes", "strides")],
    )
    fits = all(len(numbers) == len(shape) for numbers in lists)
    need(fits, f"offsets, sizes and strides must each have a number for each dimension of {whole}")
    for room, offset, size, stride in zip(shape, *lists):
        need(min(offset or 0, size or 0) >= 0, "offsets and sizes must not be negative")
        last = total([offset, product([total([size, -1]), stride])]) if size else offset
        is_inside = room is None or all(
            0 <= (at or 0) < room + (size == 0) for at in (offset, last)
        )
        need(is_inside or offset is None, f"the slice must lie inside {whole}")
    return lists[1]


def kept_dimensions(full: Shape, reduced: Shape) -> list[int] | None:
    """Those of `full` that are left in `reduced`, if only sizes of 1 were dropped."""
    kept: list[int] = []
    for dim, size in enumerate(full):
        if len(kept) < len(reduced) and reduced[len(kept)] == size:
            kept.append(dim)
        elif size != 1:
            return None
    return kept if len(kept) == len(reduced) else None


def reassociation(op: OpView, rank: int) -> list[tuple[int, ...]]:
    groups = [integers_of(group) or () for group in op.items("reassociation")]
    is_whole = all(groups) and [dim for group in groups for dim in group] == list(range(rank))
    need(is_whole or not groups, "the reassociation must list each expanded dimension, in order")
    return groups


def collapsed(op: OpView, expanded: str) -> Shape:
    shape = op.shape(expanded)
    groups = reassociation(op, len(shape))
    need(groups or set(shape) <= {1}, "only sizes of 1 can collapse into rank 0")
    return tuple(product(picked(shape, group)) for group in groups)


def expanded(op: OpView) -> Shape:
    return op.sizes("static_output_shape")


def reshape(op: OpView) -> Shape | None:
    (length,) = op.shape("shape")
    return None if length is None else (None,) * length


def pad(op: OpView) -> Shape:
    shape, low, high = op.shape("in"), op.sizes("static_low"), op.sizes("static_high")
    need(
        len(shape) == len(low) == len(high),
        "low and high must each have a number for each dimension",
    )
    return tuple(map(total, zip(shape, low, high)))


def gathered(op: OpView, whole: str, key: str, drops: bool = False) -> Shape:
    """A slice for each index. An indexed dimension has size 1 in it, or is dropped."""
    shape, indices, dims = op.shape(whole), op.shape("indices"), op.integers(key)
    need_dimensions(dims, len(shape), key)
    need(dims and list(dims) == sorted(dims), f"{key} must ascend")
    need(indices[-1:] == (len(dims),), f"an index must have a number for each of {key}")
    kept = (
        1 if dim in dims else size for dim, size in enumerate(shape) if not (drops and dim in dims)
    )
    return *indices[:-1], *kept


def packed(op: OpView, plain: str) -> Shape:
    """The grid of tiles, and then one tile."""
    shape, dims, tiles = (
        op.shape(plain),
        op.integers("inner_dims_pos"),
        op.sizes("static_inner_tiles"),
    )
    need_dimensions(dims, len(shape), "inner_dims_pos")
    need(len(dims) == len(tiles), "there must be a tile size for each of inner_dims_pos")
    need(all(tile is None or tile > 0 for tile in tiles), "a tile size must be positive")
    for dim, tile in zip(dims, tiles):
        size = shape[dim]
        shape = with_size(
            shape, dim, None if size is None or tile is None else ceil_div(size, tile)
        )
    order: Sequence[int] = op.integers("outer_dims_perm") or range(len(shape))
    need(sorted(order) == list(range(len(shape))), "outer_dims_perm must be a permutation")
    return *picked(shape, order), *tiles
