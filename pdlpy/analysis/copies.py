"""Finds an earlier op that gives the same values as this one, such as an equal constant."""

from __future__ import annotations

from bisect import insort
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import islice

from attrs import define

from pdlpy.analysis.attributes import attributes_of
from pdlpy.analysis.effects import buffers_among, is_pure
from pdlpy.analysis.liveness import is_erasable
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.traits import Effects
from pdlpy.ir.nesting import at_depth, level_of
from pdlpy.ir.nodes import Block, Document, Op, Value
from pdlpy.ir.order import dominators_of, precedes

_SMALL_REGIONS = 100  # ops. A change inside means that all of them are looked at again
_NEARBY_READS = 200  # ops


def _identity(op: Op, takes_buffers: bool) -> Hashable | None:
    """Equal for two copies. None for an op whose value may depend on more than its own text."""
    inside = list(islice(op.walk(), _SMALL_REGIONS + 2)) if op.regions else [op]
    if op.erased or len(inside) > _SMALL_REGIONS + 1 or not op.results or not is_pure(op):
        return None
    if definition_of(op).traits.only_inside:
        return None  # it asks about the op around it, as `linalg.index` does
    names_its_buffer = definition_of(op).traits.view or definition_of(op).refers
    if buffers_among(op.results) and not (takes_buffers and names_its_buffer):
        return None  # two such ops may give two buffers, of which only one is written to
    if any(_is_a_container(value) for value in (*op.operand_list, *op.results)):
        return None
    return _text(inside)


def _is_a_container(value: Value) -> bool:
    """As in Python, one that is equal to another now can be changed later."""
    return value.type is not None and value.type.text.startswith(("!torch.list", "!torch.dict"))


def _text(ops: Sequence[Op]) -> Hashable | None:
    """Of an op and those inside it. Values from outside stand for themselves."""
    numbers: dict[Value, object] = {}
    parts: list[object] = []
    for op in ops:
        if op.opaque or any(len(region.blocks) > 1 for region in op.regions):
            return None
        operands = tuple([numbers.get(value, value) for value in op.operand_list])
        is_either_way = len(operands) == 2 and definition_of(op).traits.commutative
        blocks = [region.blocks[0] for region in op.regions]
        defined = [*op.results, *(value for block in blocks for value in block.arguments)]
        numbers.update((value, len(numbers)) for value in defined)
        parts += (
            op.name,
            frozenset(operands) if is_either_way else operands,
            frozenset(attributes_of(op).items()),
            tuple([value.type for value in defined]),
            tuple([(len(block.arguments), len(block.ops)) for block in blocks]),
        )
    return tuple(parts)


@define(eq=False)
class _InOrder:
    """An op in a heap that has the earliest on top."""

    op: Op

    def __lt__(self, other: _InOrder) -> bool:
        return precedes(self.op, other.op)


class Copies:
    """The ops of each block by their identity. A block is read once, and then follows rewrites."""

    takes_any_op = False  # or else only those with no operands and no regions

    def __init__(self, document: Document) -> None:
        self._blocks: dict[Block, dict[Hashable, list[_InOrder]]] = {}
        self._identities: dict[Op, Hashable | None] = {}
        # For an identity in a scope: the blocks that have had such an op, the outermost first.
        self._holders: dict[Hashable, list[Block]] = {}
        self._scope = cache(_scope)
        self._numbers: dict[Hashable, int] = {}  # for the identities, which are slow to hash

    def identity(self, op: Op) -> Hashable | None:
        if op not in self._identities:
            whole, numbers = _identity(op, self.takes_any_op), self._numbers
            self._identities[op] = whole and numbers.setdefault(whole, len(numbers) + 1)
        return None if op.erased else self._identities[op]

    def follow(self, ops: Iterable[Op]) -> list[Op]:
        """These are new, or have changed. Returns the ops that now come after a copy."""
        overtaken = []
        for op in ops:
            self._identities.pop(op, None)
            if op.block not in self._blocks or not (self.takes_any_op or _is_plain(op)):
                continue
            if identity := self.identity(op):
                heaps = self._blocks[op.block]
                if identity not in heaps:
                    holders = self._holders.setdefault((identity, self._scope(op.block)), [])
                    insort(holders, op.block, key=lambda block: level_of(block).depth)
                elif (first := self.first(op.block, identity)) and precedes(op, first):
                    overtaken.append(first)
                heappush(heaps.setdefault(identity, []), _InOrder(op))
        return overtaken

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


class Equals(Copies):
    takes_any_op = True

    @property
    def is_in_use(self) -> bool:
        return bool(self._identities)

    def in_a_dominator(self, op: Op) -> Op | None:
        """A copy in another block of a region around the op."""
        identity, scope = self.identity(op), self._scope(op.block)
        outer: Op | None = op if identity else None
        while outer and outer is not scope:
            for block in dominators_of(outer.block):
                self._read_outwards(block)
                if (first := self.first(block, identity)) and first.offset <= op.offset:
                    return first
            outer = outer.parent
        return None

    def follow_with_parents(self, ops: Iterable[Op]) -> list[Op]:
        if not self.is_in_use:
            return []
        changed: dict[Op, None] = {}
        for op in ops:
            outer: Op | None = op
            while outer and outer not in changed and not outer.kind.isolated:
                changed[outer] = None
                outer = outer.parent
        return self.follow(changed)


def _is_plain(op: Op) -> bool:
    return not (op.operand_list or op.regions)


def copies_of(op: Op) -> Copies:
    return op.part.document.derived(Copies)


def equals_of(op: Op | Block) -> Equals:
    return op.part.document.derived(Equals)


def earlier_copy(op: Op) -> Op | None:
    """As `earlier_equal`, for an op with no operands or regions. That is far less to follow."""
    return _earlier(copies_of(op), op) if _is_plain(op) else None


def earlier_equal(op: Op) -> Op | None:
    """The first equal op in the op's block or in one around it, if the op could use its results."""
    if definition_of(op).effects is Effects.READS and not (op.regions or is_pure(op)):
        return _earlier_read(op)
    equals = equals_of(op)
    return None if op.kind.isolated else _earlier(equals, op) or equals.in_a_dominator(op)


def _earlier(copies: Copies, op: Op) -> Op | None:
    identity = copies.identity(op)
    if identity is None:
        return None
    for outer in copies.blocks_around(op, identity):
        first = copies.first(outer.block, identity)
        if first and precedes(first, outer):
            return first
    return None


def _earlier_read(read: Op) -> Op | None:
    """An equal one in its block, with nothing between them that may write."""
    op = read.previous if read.results and not buffers_among(read.results) else None
    for _ in range(_NEARBY_READS):
        if op is None or not (is_pure(op) or is_erasable(op)):
            break
        if op.name == read.name and op.operands == read.operands and _text([op]) == _text([read]):
            return op
        op = op.previous
    return None
