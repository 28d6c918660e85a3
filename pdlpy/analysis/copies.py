"""Finds an earlier op that gives the same values as this one, such as an equal constant."""

from __future__ import annotations

from bisect import insort
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from heapq import heappop, heappush

from attrs import define

from pdlpy.analysis.effects import buffers_among, is_pure
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.nesting import at_depth, level_of
from pdlpy.ir.nodes import Block, Document, Op
from pdlpy.ir.order import precedes


def _identity(op: Op) -> Hashable | None:
    """Equal for two copies. None for an op whose value may depend on more than its own text."""
    if op.erased or op.operand_list or op.regions or op.opaque or not is_pure(op):
        return None
    if definition_of(op).traits.only_inside:
        return None  # it asks about the op around it, as `linalg.index` does
    if buffers_among(op.results):
        return None  # two such ops may give two buffers, of which only one is written to
    return (
        op.name,
        frozenset((op.attributes or {}).items()),
        *(result.type for result in op.results),
    )


@define(eq=False)
class _InOrder:
    """An op in a heap that has the earliest on top."""

    op: Op

    def __lt__(self, other: _InOrder) -> bool:
        return precedes(self.op, other.op)


class Copies:
    """The ops of each block by their identity. A block is read once, and then follows rewrites."""

    def __init__(self, document: Document) -> None:
        self._blocks: dict[Block, dict[Hashable, list[_InOrder]]] = {}
        self._identities: dict[Op, Hashable | None] = {}
        # For an identity in a scope: the blocks that have had such an op, the outermost first.
        self._holders: dict[Hashable, list[Block]] = {}
        self._scope = cache(_scope)
        self._numbers: dict[Hashable, int] = {}  # for the identities, which are slow to hash

    def identity(self, op: Op) -> Hashable | None:
        if op not in self._identities:
            whole, numbers = _identity(op), self._numbers
            self._identities[op] = whole and numbers.setdefault(whole, len(numbers) + 1)
        return None if op.erased else self._identities[op]

    def follow(self, ops: Iterable[Op]) -> None:
        """These are new, or have new attributes."""
        for op in ops:
            self._identities.pop(op, None)
            if op.block not in self._blocks or op.operand_list:
                continue
            if identity := self.identity(op):
                heaps = self._blocks[op.block]
                if identity not in heaps:
                    holders = self._holders.setdefault((identity, self._scope(op.block)), [])
                    insort(holders, op.block, key=lambda block: level_of(block).depth)
                heappush(heaps.setdefault(identity, []), _InOrder(op))

    def first(self, block: Block, identity: Hashable) -> Op | None:
        heap = self._blocks[block].get(identity)
        while heap and self.identity(heap[0].op) != identity:
            heappop(heap)
        return heap[0].op if heap else None

    def blocks_around(self, op: Op, identity: Hashable) -> Iterator[Op]:
        """The op and those around it in its scope, the outermost first, if their blocks matter."""
        self._read_outwards(op.block)
        scope = self._scope(op.block)
        if scope is op.block.parent:
            yield op
            return
        depth, holders = level_of(op.block).depth, self._holders.get((identity, scope), [])
        outermost = level_of(scope.block).depth + 1 if scope else 0
        # Either list may be long: the blocks around the op, or those that have such an op.
        depths = (level_of(block).depth for block in holders)
        for wanted in depths if len(holders) < depth - outermost else range(outermost, depth + 1):
            yield at_depth(op, wanted)

    def _read_outwards(self, block: Block) -> None:
        while block not in self._blocks:
            self._blocks[block] = {}
            self.follow(block.ops)
            if block.parent and block.parent is not self._scope(block):
                block = block.parent.block


def _scope(block: Block) -> Op | None:
    """The nearest op around the block that a value from outside may not be able to enter."""
    level = level_of(block)
    walls = filter(None, (level.isolated, level.unknown))
    return max(walls, key=lambda wall: level_of(wall.block).depth, default=None)


def copies_of(op: Op) -> Copies:
    return op.part.document.derived(Copies)


def earlier_copy(op: Op) -> Op | None:
    """The first copy in the op's block or in one around it, if the op could use its results."""
    copies = copies_of(op)
    identity = copies.identity(op)
    if identity is None:
        return None
    for outer in copies.blocks_around(op, identity):
        first = copies.first(outer.block, identity)
        if first and precedes(first, outer):
            return first
    return None
