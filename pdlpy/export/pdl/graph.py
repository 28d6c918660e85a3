"""The ops, values, types and attributes of one PDL pattern, with those that must be equal merged.

PDL has no conditions. It can only give a place a constant, or use one name in two places. So this
is a union-find with congruence closure: to merge two nodes merges their parts too, and two values
that are one have one type. Unlike `rule.graph` it draws conclusions, and grows as a case is split.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from attrs import define, field

from pdlpy import limits
from pdlpy.dialects.definition import UNKNOWN, OpDefinition
from pdlpy.dialects.registry import Catalog
from pdlpy.export.converted import UnsayableError
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.ops import OPERAND_SIDE, RESULT_SIDE, Side
from pdlpy.rules.builtins.sizes import sized_value
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.rule import Test
from pdlpy.rules.sorts import OP
from pdlpy.rules.terms import literal, make_term

SIDES = OPERAND_SIDE, RESULT_SIDE
_OF_A_TYPE = (fn.RANK, fn.DTYPE, fn.DIM, fn.CONTAINER)
_OF_AN_OP = (fn.NAME, fn.OPERAND_COUNT, fn.RESULT_COUNT, fn.OPERAND, fn.RESULT, fn.ATTR_OF)
_PARTS = (*_OF_A_TYPE, *_OF_AN_OP, fn.DEFINER, fn.RESULT_INDEX, fn.TYPE_OF, fn.ATTR_TYPE)

Key = tuple[Builtin, Any]  # a built-in, and its index or name if it takes one


class NeverError(Exception):
    """What this case asks for contradicts itself."""


@define(eq=False, repr=False)
class PdlNode:
    """One thing in the IR. `term` reaches it, and `cause` is the test that first spoke of it."""

    term: Term
    cause: Test
    constant: Any = None
    parts: dict[Key, PdlNode] = field(factory=dict)
    merged_into: PdlNode | None = None
    is_shared: bool = False

    @property
    def leader(self) -> PdlNode:
        """The node that stands for all those that were merged with this one."""
        node = self
        while node.merged_into:
            node = node.merged_into
        return node

    def get(self, builtin: Builtin, key: object = None) -> PdlNode | None:
        part = self.leader.parts.get((builtin, key))
        return part.leader if part else None

    def known(self, builtin: Builtin, key: object = None) -> Any:
        """The constant of a part, or None."""
        part = self.get(builtin, key)
        return part.constant if part else None

    def all(self, builtin: Builtin) -> dict[Any, PdlNode]:
        return {
            key: part.leader for (kind, key), part in self.leader.parts.items() if kind is builtin
        }

    def listed(self, side: Side) -> int:
        """How many operands or results PDL must list one by one."""
        count = self.known(side.length)
        return max(self.all(side.one), default=-1) + 1 if count is None else int(count)


def is_place(term: Term) -> bool:
    """Whether the term names something that a node can stand for."""
    term = _by_type(term)
    if term.constant:
        return term.value is not None and not term.sort.item
    if term.builtin is None:
        return term.sort is OP
    if term.builtin not in _PARTS or not is_place(term.args[0]):
        return False
    return all(key.constant and _is_key(key.value) for key in term.args[1:])


def _is_key(key: object) -> bool:
    return isinstance(key, str) or (isinstance(key, int) and key >= 0)


def _by_type(term: Term) -> Term:
    """PDL knows a size only as its type spells it."""
    if term.constant or term.builtin not in fn.SIZES:
        return term
    return make_term(fn.DIM, make_term(fn.TYPE_OF, sized_value(term)), term.args[-1])


def _key(term: Term) -> Key:
    assert term.builtin
    return term.builtin, term.args[1].value if term.args[1:] else None


class PdlGraph:
    """`cause` is the test or action that is being taken in, which new nodes remember."""

    def __init__(self, catalog: Catalog, cause: Test) -> None:
        self.catalog = catalog
        self.cause = cause
        self.changes = 0
        self._nodes: list[PdlNode] = []
        self._by_term: dict[Term, PdlNode] = {}

    def nodes(self) -> Iterator[PdlNode]:
        return (node for node in list(self._nodes) if not node.merged_into)

    def ops(self) -> Iterator[PdlNode]:
        return (node for node in self.nodes() if node.term.sort is OP)

    def definition(self, op: PdlNode) -> OpDefinition:
        name = op.known(fn.NAME)
        return self.catalog.find(name) if name else UNKNOWN

    def new(self, reached_by: Term) -> PdlNode:
        node = PdlNode(reached_by, self.cause, reached_by.value if reached_by.constant else None)
        self._nodes.append(node)
        return node

    def node(self, place: Term) -> PdlNode:
        """The node of a place, which the pattern from now on needs to be there."""
        place = _by_type(place)
        if place.constant:
            return self.new(place)
        if place not in self._by_term:
            made = self.part(self.node(place.args[0]), *_key(place)) if place.args else None
            self._by_term[place] = made or self.new(place)
        return self._by_term[place].leader

    def find(self, place: Term) -> PdlNode | None:
        """The node of a place, if the pattern already needs it."""
        if place.constant or not is_place(place):
            return None
        place = _by_type(place)
        if place in self._by_term:
            return self._by_term[place].leader
        whole = self.find(place.args[0]) if place.args else None
        return whole.get(*_key(place)) if whole else None

    def part(self, whole: PdlNode, builtin: Builtin, key: object = None) -> PdlNode:
        whole = whole.leader
        if known := whole.get(builtin, key):
            return known
        keys = () if key is None else (key,)
        made = whole.parts[builtin, key] = self.new(make_term(builtin, whole.term, *keys))
        self.changes += 1
        if builtin is fn.RESULT:
            made.parts[fn.DEFINER, None] = whole
            made.parts[fn.RESULT_INDEX, None] = self.new(literal(key))
        return made

    def type_of(self, value: PdlNode) -> PdlNode:
        return self.part(value, fn.TYPE_OF)

    def values(self, op: PdlNode, side: Side) -> list[PdlNode]:
        count = op.listed(side)
        if count > limits.PDL_VALUES:
            problem = f"an op has more than the limit of {limits.PDL_VALUES:,} operands or results"
            raise UnsayableError(problem, op.cause.location)
        return [self.part(op, side.one, index) for index in range(count)]

    def fix(self, node: PdlNode, constant: object) -> None:
        node = node.leader
        if constant is None or node.constant not in (None, constant):
            raise NeverError
        if node.constant is None:
            node.constant = constant
            self.changes += 1

    def merge(self, first: PdlNode, second: PdlNode) -> None:
        pending = [(first, second)]
        while pending:
            kept, gone = (node.leader for node in pending.pop())
            if kept is gone:
                continue
            if gone.constant is not None:
                self.fix(kept, gone.constant)
            gone.merged_into, kept.is_shared = kept, True
            self.changes += 1
            for key, part in gone.parts.items():
                pending.append((kept.parts.setdefault(key, part), part))

    def settle(self) -> None:
        """Draws the conclusions that hold for any op."""
        before = -1
        while before != self.changes:
            before = self.changes
            for node in self.nodes():
                self._as_result(node)
                self._within_counts(node)
                self._from_constant(node)

    def _as_result(self, value: PdlNode) -> None:
        definer, index = value.get(fn.DEFINER), value.known(fn.RESULT_INDEX)
        if definer is None or value.term.sort.item:
            return
        if index is None and definer.known(fn.RESULT_COUNT) == 1:
            index = 0
        if index is not None and index < 0:
            raise NeverError
        if index is not None:
            self.merge(value, self.part(definer, fn.RESULT, index))

    def _within_counts(self, op: PdlNode) -> None:
        for side in SIDES:
            count = op.known(side.length)
            if count is not None and count <= max(op.all(side.one), default=-1):
                raise NeverError

    def _from_constant(self, node: PdlNode) -> None:
        constant = node.leader.constant
        if constant is None:
            return
        for (builtin, key), part in list(node.leader.parts.items()):
            found = builtin.evaluate(constant, *(() if key is None else (key,)))
            if found is None and builtin is fn.DIM and key < len(constant.shape or ()):
                problem = f"PDL cannot ask what is proved of a `?` in {constant}"
                raise UnsayableError(problem, part.cause.location)
            self.fix(part, found)
