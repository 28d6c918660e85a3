"""Ops that are not in a module yet. Making one changes nothing; `mutation` puts it in."""

from collections.abc import Sequence

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Block, Op, Region, Value
from pdlpy.ir.types import Type

_UNNAMED = "%new"


def draft_op(
    name: str,
    block: Block,
    offset: int,
    operands: list[Value],
    attributes: dict[str, Attribute],
    types: Sequence[Type],
) -> Op:
    op = Op(name, block, offset, None)
    op._operands = operands
    op._changes = attributes
    op._parsed = op.kind.unwritten
    op._results = tuple([Value(_UNNAMED, op, index, one) for index, one in enumerate(types)])
    return op


def add_region(draft: Op, argument_types: Sequence[Type]) -> Block:
    """Give a draft one more region, and return the region's one block."""
    region = Region(draft, None)
    block = Block(draft.part, region, draft.offset)
    block.label = "^bb0"
    block.arguments = tuple(
        Value(_UNNAMED, block, index, one) for index, one in enumerate(argument_types)
    )
    region.blocks.append(block)
    draft.regions += (region,)
    return block


def append(draft: Op) -> None:
    """Put a draft at the end of its block, which `add_region` made."""
    last = draft.block.last
    draft.rank = last.rank + 1 if last else 0
    draft.block._link(draft, last)
