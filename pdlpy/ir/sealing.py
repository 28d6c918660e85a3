"""Keeps a run that has read only some of a block's ops from taking those for all of them."""

from typing import NoReturn

from pdlpy.ir.nodes import Block, Op


class SealedError(Exception):
    """The answer depends on ops that were not read."""


def _refuse(_: Block) -> NoReturn:
    raise SealedError


class _SealedBlock(Block):
    __slots__ = ()
    _first = _last = property(_refuse)

    def _link(self, op: Op, previous: Op | None) -> None:
        raise SealedError

    def _unlink(self, op: Op) -> None:
        raise SealedError


def seal(block: Block) -> None:
    """From now on, to list or change the ops of this block, or of its part's, raises SealedError.

    Its ops can still look out, at the op around them. A walk of the document gives just them, with
    all that is inside them, since it starts from a block of its own.
    """
    part, top = block.part, block.part.body
    part.body = Block(part, None, top.offset)
    part.body._first, part.body._last = block._first, block._last
    top.__class__ = block.__class__ = _SealedBlock
