"""The shapes of CHLO's results."""

from pdlpy.dialects.op_view import OpView, Shape, need
from pdlpy.dialects.shapes.common import (
    agree,
    broadcast_together,
    field,
    need_dimensions,
    picked,
    sizes_agree,
    without,
)
from pdlpy.dialects.shapes.stablehlo import contracted


def _ranked(op: OpView, *groups: str) -> list[Shape] | None:
    shapes = [type_.shape for group in groups for type_ in op.types(group)]
    return None if None in shapes else [shape or () for shape in shapes]


def broadcast(op: OpView) -> Shape | None:
    shapes = _ranked(op, "operands")
    if shapes is None:
        return None
    small, large = sorted(shapes, key=len)
    if op.attribute("broadcast_dimensions") and len(small) < len(large):
        places = op.integers("broadcast_dimensions")
        need(len(places) == len(small), "broadcast_dimensions must place the operand of lower rank")
        need_dimensions(places, len(large), "broadcast_dimensions")
        small = tuple(dict(zip(places, small)).get(dim, 1) for dim in range(len(large)))
    return broadcast_together([small, large])


def broadcast_select(op: OpView) -> Shape | None:
    shapes = _ranked(op, "condition", "arms")
    return None if shapes is None else broadcast_together(shapes)


def top_k(op: OpView) -> Shape | None:
    shape, k = op.type("operand").shape, op.integer("k")
    if shape is None:
        return None
    fits = shape and k >= 0 and (shape[-1] is None or k <= shape[-1])
    need(fits, "k must be between 0 and the operand's last size")
    return (*shape[:-1], k)


def ragged_dot(op: OpView) -> Shape:
    """One dimension of the left side is cut into groups, which may be rows, summed, or a batch."""
    lhs, rhs, sizes = map(op.shape, ("lhs", "rhs", "group_sizes"))
    numbers = op.attribute("ragged_dot_dimension_numbers")
    ragged, grouped = (
        field(numbers, "lhs_ragged_dimensions"),
        field(numbers, "rhs_group_dimensions"),
    )
    need(len(ragged) == 1 and sizes, "there must be one ragged dimension, and a list of groups")
    need_dimensions(ragged, len(lhs), "lhs_ragged_dimensions")
    batch, rows, _ = contracted(numbers, lhs, rhs)
    kept, summed = (field(numbers, f"lhs_{x}_dimensions") for x in ("batching", "contracting"))
    free = tuple(dim for dim in range(len(lhs)) if dim not in (*kept, *summed))
    order = (*kept, *(summed if ragged[0] in summed else free))
    outer = picked(lhs, order[: order.index(ragged[0])])
    need(len(sizes) == 1 or agree(sizes[:-1], outer), "group_sizes must fit the left side")
    taken = (
        *field(numbers, "rhs_batching_dimensions"),
        *field(numbers, "rhs_contracting_dimensions"),
    )
    need_dimensions((*taken, *grouped), len(rhs), "the dimension numbers of rhs")
    need(
        len(grouped) == (ragged[0] in free), "only ragged rows have a group dimension on the right"
    )
    fits = all(sizes_agree(rhs[dim], sizes[-1]) for dim in grouped)
    need(fits, "the right side must have a matrix for each group")
    groups = sizes[-1:] if ragged[0] in summed else ()
    return (*groups, *batch, *rows, *without(rhs, (*taken, *grouped)))
