"""What the memref dialect requires of layouts and memory spaces."""

from collections.abc import Sequence
from itertools import combinations

from pdlpy.dialects.op_view import OpView, Shape, UnmetError, need
from pdlpy.dialects.requirements.common import map_in
from pdlpy.dialects.requirements.pairwise import pairwise
from pdlpy.dialects.shapes import tensor as shapes
from pdlpy.dialects.shapes.common import Size, agree, picked, product, sizes_agree, spelt, total
from pdlpy.dialects.strides import strides_and_offset
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.literals.parameters import lenient
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.literals.strided import Strided
from pdlpy.ir.types import Type, extras_of, is_integer


def _part(text: str | None) -> object:
    return text and lenient(text, parse_attribute)


same_space = pairwise(
    lambda a, b: _part(extras_of(a).memory_space) == _part(extras_of(b).memory_space),
    "{0} and {1} must be in one memory space",
)
same_layout = pairwise(
    lambda a, b: (
        _part(extras_of(a).layout) == _part(extras_of(b).layout)
        and (a.shape is None) == (b.shape is None)
    ),
    "{0} and {1} must have one layout",
)


def plain(op: OpView, *groups: str) -> None:
    for group in groups:
        need(not extras_of(op.type(group)).layout, f"{group} must have no layout")


def layout_of(op: OpView, group: str) -> Strided:
    found = strides_and_offset(op.type(group))
    if found is None:
        raise UnmetError(f"{group} must have strides")
    return found


def _need_layout(op: OpView, options: Sequence[Shape], offset: Size) -> None:
    own = layout_of(op, "result")
    wording = (
        f"the result must have the strides {spelt(options[0])} and the offset {spelt([offset])}"
    )
    need(own.strides in options and own.offset == offset, wording)


def symbols(op: OpView) -> None:
    """A layout has a symbol for each of its `?`."""
    written = extras_of(op.type("result")).layout
    count = 0
    if written and (affine_map := affine_map_of(lenient(written, parse_attribute))):
        count = affine_map.symbols
    elif written and (layout := strides_and_offset(op.type("result"))):
        count = (*layout.strides, layout.offset).count(None)
    need(len(op.types("symbols")) == count, "symbols must have a value for each ? of the layout")


def casts(op: OpView) -> None:
    old, new = op.type("in"), op.type("result")
    need(old.shape is not None or new.shape is not None, "one side must have a rank")
    if None not in (old.shape, new.shape) and extras_of(old).layout != extras_of(new).layout:
        a, b = layout_of(op, "in"), layout_of(op, "result")
        strides = zip(op.shape("in"), op.shape("result"), a.strides, b.strides)
        fits = all(1 in sizes or sizes_agree(x, y) for *sizes, x, y in strides)
        need(fits and sizes_agree(a.offset, b.offset), "in and result must have the same strides")


def _times(first: Size, second: Size) -> Size:
    return 0 if 0 in (first, second) else product([first, second])


def subview(op: OpView) -> None:
    sizes, (strides, start), rank = (
        shapes.slice_(op, "in"),
        layout_of(op, "in"),
        len(op.shape("result")),
    )
    offset = total([start, *map(_times, op.sizes("static_offsets"), strides)])
    scaled = tuple(map(_times, op.sizes("static_strides"), strides))
    # Where several sizes are 1, only the strides tell which were dropped.
    units = [dim for dim, size in enumerate(sizes) if size == 1]
    drops = combinations(units, max(len(sizes) - rank, 0))
    kept = ([dim for dim in range(len(sizes)) if dim not in gone] for gone in drops)
    options = [picked(scaled, dims) for dims in kept if picked(sizes, dims) == op.shape("result")]
    need(options, f"result must have the shape {spelt(sizes)}, but for sizes of 1 that it drops")
    _need_layout(op, options, offset)


def reinterprets(op: OpView) -> None:
    layout, sizes = layout_of(op, "result"), op.sizes("static_sizes")
    given = (*op.sizes("static_offsets"), *sizes, *op.sizes("static_strides"))
    own = (layout.offset, *op.shape("result"), *layout.strides)
    fits = len(op.sizes("static_offsets")) == 1 and len(sizes) == len(layout.strides)
    fits = fits and len(given) == len(own) and all(a in (None, b) for a, b in zip(own, given))
    need(fits, "the result's type must have the offset, sizes and strides that the op gives")
    need(min(size or 0 for size in given[: len(sizes) + 1]) >= 0, "a size must not be negative")


def transposes(op: OpView) -> None:
    permutation, (strides, offset) = map_in(op.attribute("permutation")), layout_of(op, "in")
    order = permutation.picked_dimensions or ()
    fits = permutation[:2] == (len(strides), 0) and sorted(order) == list(range(len(strides)))
    need(fits, "permutation must be one of the dimensions of in")
    need(op.shape("result") == picked(op.shape("in"), order), "the result must be in, permuted")
    _need_layout(op, [picked(strides, order)], offset)


def _keeps_plain_layout(op: OpView) -> bool:
    is_plain = not extras_of(op.type("in")).layout
    need(
        is_plain != bool(extras_of(op.type("result")).layout), "both or neither must have a layout"
    )
    return is_plain


def collapses(op: OpView) -> None:
    if _keeps_plain_layout(op):
        return
    shape, (strides, offset), merged = op.shape("in"), layout_of(op, "in"), []
    for group in shapes.reassociation(op, len(shape)):
        last = next((dim for dim in reversed(group) if shape[dim] != 1), group[0])
        stride = strides[last] if shape[last] is not None or last == group[0] else None
        merged.append(stride)
        for outer, inner in zip(reversed(group[:-1]), reversed(group)):
            stride = product([stride, shape[inner]])
            is_adjacent = shape[outer] == 1 or sizes_agree(stride, strides[outer])
            need(is_adjacent, "dimensions that collapse must be contiguous")
    _need_layout(op, [tuple(merged)], offset)


def expands(op: OpView) -> None:
    if _keeps_plain_layout(op):
        return
    shape, (strides, offset) = op.shape("result"), layout_of(op, "in")
    split = [
        product([stride, *picked(shape, group[at + 1 :])])
        for stride, group in zip(strides, shapes.reassociation(op, len(shape)))
        for at in range(len(group))
    ]
    _need_layout(op, [tuple(split) or (1,) * len(shape)], offset)


def initial_value(op: OpView) -> None:
    value, written = op.attribute("initial_value"), op.attribute("type")
    buffer: Type = written.value if written else op.type("type")
    need(product(buffer.shape) is not None, "a global must have a static shape")
    if value and value.kind != "unit":
        held = value.type
        fits = (
            held
            and held.container
            and held.dtype == buffer.dtype
            and agree(held.shape, buffer.shape)
        )
        need(fits, "initial_value must have the global's shape and element type")


def atomic(op: OpView) -> None:
    kind, dtype = op.word("kind") or "", op.type("memref").dtype
    need(kind == "assign" or kind.endswith("f") != is_integer(dtype), f"{kind} cannot take {dtype}")


def transfers(op: OpView, *keys: str) -> None:
    """Of a DMA: a buffer and its indices for the source, the target and the tag, among the rest.

    With `keys`, those maps take the indices.
    """
    rest, is_start = list(op.types("operands")), len(keys) != 1
    for at in range(3 if is_start else 1):
        if at == 2 and not keys:
            need(rest and rest.pop(0).text == "index", "the number of elements must be an index")
        need(
            rest and rest[0].container == "memref" and rest[0].shape is not None,
            "a buffer is missing",
        )
        count = sum(map_in(op.attribute(keys[at]))[:2]) if keys else len(rest[0].shape or ())
        indices, rest = rest[1 : count + 1], rest[count + 1 :]
        need([x.text for x in indices] == ["index"] * count, "each buffer must have its indices")
    counts = [1 if keys else 0, *([3 if keys else 2] if is_start else [])]
    fits = len(rest) in counts and all(x.text == "index" for x in rest)
    need(fits, "only a count, or a stride and a count for it, can follow")
