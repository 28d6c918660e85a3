"""What the tensor dialect requires of shapes that its ops are given, and do not work out."""

from pdlpy.dialects.op_view import OpView, need
from pdlpy.dialects.shapes import tensor as shapes
from pdlpy.dialects.shapes.common import spelt


def is_slice(op: OpView, part: str, whole: str) -> None:
    sizes = shapes.slice_(op, whole)
    fits = shapes.kept_dimensions(sizes, op.shape(part)) is not None
    need(fits, f"{part} must have the shape {spelt(sizes)}, but for sizes of 1 that it drops")


def is_gathered(op: OpView, part: str, whole: str, key: str) -> None:
    options = [shapes.gathered(op, whole, key, drops) for drops in (False, True)]
    need(
        op.shape(part) in options, f"{part} must have the shape {' or '.join(map(spelt, options))}"
    )


def knows_rank(op: OpView) -> None:
    fits = op.type("result").shape is None or None not in op.shape("shape")
    need(fits, "for a result with a rank, shape must have a static length")


def has_tiles(op: OpView, packed: str) -> None:
    shape, tiles = op.shape(packed), op.sizes("static_inner_tiles")
    need(
        shape[len(shape) - len(tiles) :] == tiles,
        f"{packed} must end in the tile sizes {spelt(tiles)}",
    )


def fills_tiles(op: OpView) -> None:
    """Without a padding value, a pack has nothing to put into the rest of a tile."""
    shape, tiled = op.shape("source"), op.shape("dest")[len(op.shape("source")) :]
    if op.types("padding"):
        return
    for dim, tile in zip(op.integers("inner_dims_pos"), tiled):
        need((shape[dim] or 0) % (tile or 1) == 0, "with no padding value, each tile must be full")
