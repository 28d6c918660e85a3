"""Finds an earlier op that gives the same values as this one, such as an equal constant."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from heapq import heappop, heappush

from pdlpy.facts.effects import buffers_among, is_pure
from pdlpy.ir.nodes import Block, Document, Op
from pdlpy.ir.order import enclosing_ops, precedes


def _identity(op: Op) -> Hashable | None:
    """Equal for two copies. None for an op whose value may depend on more than its own text."""
    if op.erased or op.operand_list or op.regions or op.opaque or not is_pure(op):
        return None
    if buffers_among(op.results):
        return None  # each may be a new one, and one of the two be written to
    return op.name, frozenset((op.attributes or {}).items()), *(one.type for one in op.results)


class _InOrder:
    """An op in a heap that has the earliest on top."""

    def __init__(self, op: Op) -> None:
        self.op = op

    def __lt__(self, other: _InOrder) -> bool:
        return precedes(self.op, other.op)


class Copies:
    """The ops of each block by their identity. A block is read once, and then follows rewrites."""

    def __init__(self, document: Document) -> None:
        self._blocks: dict[Block, dict[Hashable, list[_InOrder]]] = {}
        self._identities: dict[Op, Hashable | None] = {}

    def identity(self, op: Op) -> Hashable | None:
        if op not in self._identities:
            self._identities[op] = _identity(op)
        return None if op.erased else self._identities[op]

    def follow(self, ops: Iterable[Op]) -> None:
        """These are new, or have new attributes."""
        for op in ops:
            self._identities.pop(op, None)
            if op.block in self._blocks and (identity := self.identity(op)):
                heappush(self._blocks[op.block].setdefault(identity, []), _InOrder(op))

    def first(self, block: Block, identity: Hashable) -> Op | None:
        if block not in self._blocks:
            self._blocks[block] = {}
            self.follow(block.ops)
        heap = self._blocks[block].get(identity)
        while heap and self.identity(heap[0].op) != identity:
            heappop(heap)
        return heap[0].op if heap else None


def copies_of(op: Op) -> Copies:
    return op.part.document.derived(Copies)


def earlier_copy(op: Op) -> Op | None:
    """The first copy in the op's block or in one around it, if the op could use its results."""
    copies = copies_of(op)
    identity, found = copies.identity(op), None
    for inner in enclosing_ops(op) if identity else ():
        first = copies.first(inner.block, identity)
        if first and precedes(first, inner):
            found = first
        if inner.parent and (inner.parent.kind.isolated or not inner.parent.kind.is_known):
            break
    return found
