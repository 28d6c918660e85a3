"""Which blocks lie around a block, in time that hardly grows with how deep it lies.

No op ever moves, so what is around a block of the module never changes. Each block has a jump
pointer beside its parent, as in Myers's random-access stack, which finds an ancestor in log steps.
"""

from __future__ import annotations

from pdlpy.ir.nodes import Block, Document, Op
from pdlpy.records import frozen


@frozen
class Nesting:
    depth: int
    jump: Block
    isolated: Op | None  # the nearest op around it that is isolated from above
    unknown: Op | None  # the nearest that has no definition, and so may be


class _Levels(dict[Block, Nesting]):
    def __init__(self, document: Document) -> None:
        super().__init__()

    def __missing__(self, block: Block) -> Nesting:
        unseen = [block]
        while (parent := unseen[-1].parent) and parent.block not in self:
            unseen.append(parent.block)
        for inner in reversed(unseen):
            self[inner] = (
                self._below(inner.parent) if inner.parent else Nesting(0, inner, None, None)
            )
        return self[block]

    def _below(self, parent: Op) -> Nesting:
        around = self[parent.block]
        jumped = self[around.jump]
        is_even = around.depth - jumped.depth == jumped.depth - self[jumped.jump].depth
        return Nesting(
            around.depth + 1,
            jumped.jump if is_even else parent.block,
            parent if parent.kind.isolated else around.isolated,
            around.unknown if parent.kind.is_known else parent,
        )


def level_of(block: Block) -> Nesting:
    """Not for the block of a draft, whose place is still open."""
    return block.part.document.derived(_Levels)[block]


def at_depth(op: Op, depth: int) -> Op:
    """The op itself, or the one around it, whose block is no deeper than this."""
    levels = op.part.document.derived(_Levels)
    block = op.block
    if levels[block].depth <= depth:
        return op
    while block.parent and levels[block].depth > depth + 1:
        jump = levels[block].jump
        block = jump if levels[jump].depth > depth else block.parent.block
    assert block.parent is not None
    return block.parent
