"""What the vector dialect requires of shapes, positions and maps."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from pdlpy.dialects.op_view import OpView, need
from pdlpy.dialects.requirements.common import map_in
from pdlpy.dialects.requirements.memref import layout_of
from pdlpy.dialects.shapes.common import need_dimensions
from pdlpy.ir.affine import AffineMap, Input
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type, extras_of, is_float, is_integer, sizes_as_written

_POISON = -1  # as a position or in a mask


class VectorSize(NamedTuple):
    """One size of a vector. A scalable one is multiplied by a factor that the hardware has."""

    number: int
    is_scalable: bool = False

    def __str__(self) -> str:
        return f"[{self.number}]" if self.is_scalable else str(self.number)


def _lanes(type_: Type) -> list[VectorSize]:
    written = sizes_as_written(type_) if type_.container == "vector" else ()
    return [VectorSize(int(size.strip("[]")), size[0] == "[") for size in written]


def _of(op: OpView, group: str) -> list[VectorSize]:
    return _lanes(op.type(group))


def _need_shape(
    op: OpView, group: str, shape: Sequence[VectorSize], is_scalar: bool = False
) -> None:
    """With `is_scalar`, no sizes stand for an element, and not for a vector of rank 0."""
    fits = _of(op, group) == list(shape)
    if is_scalar:
        fits = fits and op.type(group).container == ("vector" if shape else None)
    need(fits, f"{group} must have the shape [{', '.join(map(str, shape))}]")


def _with_last(shape: Sequence[VectorSize], times: int, over: int = 1) -> list[VectorSize]:
    number, is_scalable = shape[-1] if shape else VectorSize(1)
    need(number * times % over == 0, "the last size must divide evenly")
    return [*shape[:-1], VectorSize(number * times // over, is_scalable)]


# Reshaping.


def broadcast(op: OpView) -> None:
    narrow, wide = _of(op, "in"), _of(op, "result")
    fits = all(a in (b, VectorSize(1)) for a, b in zip(reversed(narrow), reversed(wide)))
    need(fits and len(narrow) <= len(wide), "in must broadcast to the shape of result")


def bitcast(op: OpView) -> None:
    old, new = (op.type(x).dtype.bits or 64 for x in ("source", "result"))
    shape = _of(op, "source")
    need(shape or old == new, "a vector of rank 0 must keep its width")
    _need_shape(op, "result", shape and _with_last(shape, old, new))


def shape_cast(op: OpView) -> None:
    shapes = _of(op, "source"), _of(op, "result")
    counts = {
        (prod(x.number for x in shape), sum(x.is_scalable for x in shape)) for shape in shapes
    }
    need(len(counts) == 1, "source and result must have as many elements")


def transpose(op: OpView) -> None:
    shape, order = _of(op, "vector"), op.integers("permutation")
    need(sorted(order) == list(range(len(shape))), "permutation must be one of the dimensions")
    _need_shape(op, "result", [shape[dim] for dim in order])


def interleaved(op: OpView, whole: str, half: str) -> None:
    _need_shape(op, whole, _with_last(_of(op, half), 2))


def shuffle(op: OpView) -> None:
    first, second = (_of(op, x) or [VectorSize(1)] for x in ("v1", "v2"))
    mask, is_fixed = op.integers("mask"), None not in (*op.shape("v1"), *op.shape("v2"))
    fits = first[1:] == second[1:] and len(op.shape("v1")) == len(op.shape("v2"))
    need(is_fixed and fits, "v1 and v2 must have fixed sizes, and differ only in the first")
    count = first[0].number + second[0].number
    need(all(_POISON <= at < count for at in mask), f"the mask must pick from {count} rows")
    _need_shape(op, "result", [VectorSize(len(mask)), *first[1:]])


def type_cast(op: OpView) -> None:
    old, new = op.type("memref"), op.type("result")
    inner = old.dtype.shape or ()
    fits = new.shape is not None and not (extras_of(old).layout or extras_of(new).layout)
    fits = fits and old.dtype.dtype == new.dtype.dtype
    is_same = (*op.shape("memref"), *inner) == (*op.shape("result"), *(new.dtype.shape or ()))
    need(fits and is_same, "both must have the same elements and sizes, and no layout")


# Parts of a vector.


def is_part(op: OpView, part: str, whole: str) -> None:
    shape, position = _of(op, whole), op.sizes("static_position")
    need(len(position) <= len(shape), "the position cannot have more numbers than the rank")
    is_inside = all(_POISON <= (at or 0) < size.number for at, size in zip(position, shape))
    need(is_inside, f"the position must be inside {whole}")
    _need_shape(op, part, shape[len(position) :], is_scalar=True)


def _need_window(
    shape: Sequence[VectorSize], offsets: Sequence[int], sizes: Sequence[VectorSize]
) -> None:
    for whole, offset, size in zip(shape, offsets, sizes):
        need(0 <= offset <= whole.number - size.number and size.number > 0, "the slice must fit")
        need(
            size == whole or not (size.is_scalable or whole.is_scalable),
            "a scalable size stays whole",
        )


def strided_slice_of(op: OpView) -> None:
    shape, offsets, sizes = _of(op, "source"), op.integers("offsets"), op.integers("sizes")
    fits = len(offsets) == len(sizes) <= len(shape) and op.integers("strides") == (1,) * len(sizes)
    need(fits, "there must be an offset, a size and a stride of 1 for each leading dimension")
    taken = [whole._replace(number=size) for whole, size in zip(shape, sizes)]
    _need_window(shape, offsets, taken)
    _need_shape(op, "result", [*taken, *shape[len(taken) :]])


def strided_slice_into(op: OpView) -> None:
    part, shape, offsets = _of(op, "valueToStore"), _of(op, "dest"), op.integers("offsets")
    fits = len(part) <= len(shape) == len(offsets) and op.integers("strides") == (1,) * len(part)
    need(fits, "dest needs an offset for each dimension, and the value a stride of 1 for each")
    leading = [VectorSize(size.number) for size in shape[: len(shape) - len(part)]]
    _need_window([*leading, *shape[len(leading) :]], offsets, [VectorSize(1)] * len(leading) + part)


def aligned_with(op: OpView, part: str) -> None:
    need(
        op.integer("pos") % _of(op, part)[0].number == 0, f"pos must be a multiple of {part}'s size"
    )


def constant_mask(op: OpView) -> None:
    shape, counts = _of(op, "result") or [VectorSize(1)], op.integers("mask_dim_sizes")
    need(len(counts) == len(shape), "mask_dim_sizes must have a number for each dimension")
    for size, count in zip(shape, counts):
        allowed = (0, size.number) if size.is_scalable else range(size.number + 1)
        need(count in allowed, "mask_dim_sizes must fit the result's shape")
    need(all(counts) or not any(counts), "if one of mask_dim_sizes is 0, all must be")


def create_mask(op: OpView) -> None:
    fits = len(op.types("operands")) == max(len(op.shape("result")), 1)
    need(fits, "there must be an operand for each dimension")


# Arithmetic.


def reduces(op: OpView, source: str, key: str, target: str) -> None:
    shape, attribute = _of(op, source), op.attribute(key)
    dims = op.integers(key) if attribute and attribute.kind == "array" else [op.integer(key)]
    need_dimensions(dims, len(shape), key)
    kept = [size for dim, size in enumerate(shape) if dim not in dims]
    _need_shape(op, target, kept, is_scalar=key == "reduction_dims")


def to_element(op: OpView) -> None:
    need(len(op.shape("vector")) <= 1, "the vector must have at most one dimension")
    need(op.type("dest") == op.type("vector").dtype, "the result must be one element")


def outer_product(op: OpView) -> None:
    rows, columns = _of(op, "lhs"), _of(op, "rhs")
    is_scalar = op.type("rhs").container is None
    need(len(rows) == 1 and (is_scalar or len(columns) == 1), "each vector must have one dimension")
    fits = is_scalar or columns[0].is_scalable or not rows[0].is_scalable
    need(fits, "if lhs is scalable, rhs must be too")
    _need_shape(op, "result", rows + columns)


def contracts(op: OpView) -> None:
    maps, kinds = list(map(map_in, op.items("indexing_maps"))), op.items("iterator_types")
    shapes = [_of(op, group) for group in ("lhs", "rhs", "acc")]
    loops = [map_.picked_dimensions if map_[:2] == (len(kinds), 0) else None for map_ in maps]
    fits = [picked and len(set(picked)) == len(picked) and len(picked) for picked in loops]
    need(
        [x or 0 for x in fits] == list(map(len, shapes)) and None not in loops,
        "the maps must pick loops",
    )
    sizes: dict[int, VectorSize] = {}
    for picked, shape in zip(loops, shapes):
        for loop, size in zip(picked or (), shape):
            need(sizes.setdefault(loop, size) == size, "the shapes must fit the indexing maps")
    lhs, rhs, out = (set(picked or ()) for picked in loops)
    summed = {loop for loop, kind in enumerate(kinds) if "reduction" in kind.text}
    fits_kinds = lhs & rhs & summed and out == (lhs | rhs) - (lhs & rhs & summed)
    need(
        fits_kinds and len(lhs | rhs) == len(kinds),
        "the result must have the loops that are not summed",
    )
    _need_shape(op, "acc", shapes[2], is_scalar=True)
    dtypes = [op.type(group).dtype for group in ("lhs", "acc")]
    need(not any(is_integer(x) and x.text[0] != "i" for x in dtypes), "integers must be signless")


def prints(op: OpView) -> None:
    is_alone = not op.types("source") and op.word("punctuation") == "newline"
    need(is_alone or not op.attribute("stringLiteral"), "a string is printed by itself")


# Memory.


def accesses(op: OpView, group: str) -> None:
    """A load or a store of whole rows."""
    moved, base = op.type(group), op.type("base")
    is_single = all(size == VectorSize(1) for size in _lanes(moved))
    is_dense = not base.shape or layout_of(op, "base").strides[-1] == 1
    need(is_single or is_dense, "the last dimension of base must be contiguous")
    if base.dtype.container == "vector":
        need(base.dtype == moved, f"{group} must be an element of base")
    else:
        need(base.dtype == moved.dtype, f"base and {group} must have one element type")
        need(
            len(op.shape(group)) <= len(op.shape("base")),
            f"{group} cannot have a higher rank than base",
        )


def transfers(op: OpView, group: str) -> None:
    """The map picks a dimension of the base for each of the vector's. A 0 repeats a value."""
    permutation, element = map_in(op.attribute("permutation_map")), op.type("base").dtype
    shape, inner = _of(op, group), len(_lanes(element))
    rank = max(len(shape) - inner, 0)
    fits = permutation[:2] == (len(op.shape("base")), 0) and len(permutation.results) == rank
    need(
        fits and inner <= len(shape),
        f"permutation_map must lead from the dimensions of base to {group}'s",
    )
    need(
        len(op.items("in_bounds")) == rank,
        "in_bounds must have an entry for each result of the map",
    )
    dims = [result for result in permutation.results if result != 0 or group == "value"]
    is_plain = all(isinstance(dim, Input) for dim in dims) and len(set(dims)) == len(dims)
    need(is_plain, "permutation_map must only pick dimensions, and each only once")
    row, unit = (_row_bits(type_) for type_ in (op.type(group), element))
    need(unit and row % unit == 0, f"a row of {group} must be a whole number of base's elements")
    if op.types("mask"):
        need(not inner, "a base of vectors cannot be masked")
        _need_shape(op, "mask", _by_dimension([permutation], [shape]))


def _by_dimension(
    maps: Sequence[AffineMap], shapes: Sequence[Sequence[VectorSize]]
) -> list[VectorSize]:
    """The size of each dimension that the maps pick, in the order of their inputs."""
    pairs = (pair for map_, shape in zip(maps, shapes) for pair in zip(map_.results, shape))
    sizes = {dim: size for dim, size in pairs if isinstance(dim, Input)}
    return [sizes[dim] for dim in sorted(sizes)] or [VectorSize(1)]


def mask_for(op: OpView) -> Type:
    """The type of the mask that a `vector.mask` around this op must have."""
    if permutation := op.attribute("permutation_map"):
        shape = _by_dimension(
            [map_in(permutation)], [_of(op, "value" if op.types("value") else "result")]
        )
    elif maps := op.items("indexing_maps"):
        shape = _by_dimension(list(map(map_in, maps)), [_of(op, "lhs"), _of(op, "rhs")])
    else:
        shape = _of(op, next(group for group in ("source", "vector", "result") if op.types(group)))
    return parse_type(f"vector<{''.join(f'{size}x' for size in shape)}i1>")


def _row_bits(type_: Type) -> int:
    dtype = type_.dtype
    is_number = is_float(dtype) or is_integer(dtype) or dtype.text == "index"
    return (dtype.bits or 64) * (_lanes(type_) or [VectorSize(1)])[-1].number if is_number else 0
