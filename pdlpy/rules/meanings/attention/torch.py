"""PyTorch's attention. Its operands are query, key, value, mask, dropout, is_causal and more."""

from pdlpy.ir.nodes import Op
from pdlpy.rules.meanings import arguments
from pdlpy.rules.meanings.attention.layout import AttentionLayout
from pdlpy.rules.meanings.found import (
    MISFIT,
    NO_RANK,
    Examined,
    Extent,
    Found,
    LookAlike,
    Products,
    are_ranked,
    dimensions,
    product_of,
    shape_of,
)
from pdlpy.rules.meanings.nest import count_off
from pdlpy.rules.meanings.spellings import TORCH, Spelling

_HEADS = -3  # the position of that dimension
_SHARES_HEADS = 7  # the position of the operand `enable_gqa`


def steps_of(op: Op) -> Products | None:
    """Both products, for any op that takes query, key and value first, in PyTorch's layout."""
    if len(op.operand_list) < 3 or not op.results:
        return None
    query, key, _, result = shapes = [
        dimensions(value) for value in (*op.operand_list[:3], op.results[0])
    ]
    if min(map(len, shapes)) < 2:
        return None
    return [*product_of(*result[:-1], key[-2], query[-1]), *product_of(*result, key[-2])]


def _examine(op: Op) -> Examined:
    operands = op.operand_list
    values = *operands[:3], *op.results
    if len(operands) < 6 or len(values) != 4:
        return None
    if not are_ranked(*values):
        return NO_RANK
    steps, rank = steps_of(op), len(shape_of(values[0]))
    if steps is None:
        return MISFIT
    if arguments.constant(operands[4]) != 0:
        return LookAlike("it may drop scores at random", steps)
    heads = [shape_of(value)[_HEADS:-2] for value in values[:3]]
    may_share = any(arguments.constant(operand) != 0 for operand in operands[_SHARES_HEADS:])
    if may_share and (None,) in heads:
        return LookAlike("it may share heads, and their number is dynamic", steps)
    of_query, of_key, of_value = (head[0] if head else None for head in heads)
    shares = of_query and of_key and of_key == of_value != of_query and of_query % of_key == 0
    b, g, m, n, d, s = count_off((rank - 2, int(bool(shares)), 1, 1, 1, 1))
    layout = AttentionLayout.in_usual_order(b + g + m + d, b + s + d, b + s + n, b + g + m + n)
    regrouped: dict[int, list[Extent]] = {}
    if shares and of_query and of_key:
        for at in 0, 3:  # the query and the result
            own = dimensions(values[at])
            regrouped[at] = [*own[:_HEADS], of_key, of_query // of_key, *own[-2:]]
    masks = arguments.is_given(operands[3]), arguments.constant(operands[5])
    masked = True if any(masks) else None if None in masks else False
    scale = next(
        (operand for operand in operands[6:7] if arguments.is_given(operand) is not False), None
    )
    found = Found(layout, values, regrouped=regrouped, masked=masked, scale=scale)
    return found if found.shapes_fit() else LookAlike("it broadcasts an input", steps)


SPELLINGS = {
    "torch.aten.scaled_dot_product_attention": Spelling(_examine, container=TORCH, regroups=True)
}
