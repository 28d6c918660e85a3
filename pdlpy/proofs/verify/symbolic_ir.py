"""The ops at which a rule is tried, with symbolic constants and flags.

They are initialized lazily: a value is an input until a test asks for its definer.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cache, lru_cache

import z3
from attrs import Factory, define

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import Catalog
from pdlpy.dialects.type_equations import count_bounds
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.cases import Symbolic, SymbolicNumber
from pdlpy.proofs.verify.decisions import Decisions
from pdlpy.proofs.verify.integers import SymbolicInt, of_bits
from pdlpy.proofs.verify.semantics import scalars
from pdlpy.proofs.verify.semantics.records import Alternative, Semantics
from pdlpy.proofs.verify.semantics.scalars import TRUE, Formula, NotModelledError
from pdlpy.proofs.verify.semantics.table import semantics_of
from pdlpy.proofs.verify.typings import Shaping, Typing, typings

ANOTHER = ""  # the name of an op that is none of those which the rule names
NO_OP = None  # in its place among the names: the value is a block's argument


class SymbolicValue(Symbolic):
    """Until a test asks for its definer, it is an input: any value of its type."""

    def __init__(self, label: str, type_: Type, definer: SymbolicOp | None = None, index: int = 0):
        self.label = label
        self.type = type_
        self.definer = definer
        self.index = index
        self.is_settled = definer is not None  # whether it is decided what defines it
        self.same_as: SymbolicValue | None = None

    @property
    def itself(self) -> SymbolicValue:
        """The representative, as in union-find, of the values that tests have found to be one."""
        return self.same_as.itself if self.same_as else self


class SymbolicOp(Symbolic):
    """An op that is matched or made. With no `semantics`, only its name is known."""

    def __init__(self, label: str, name: str, definition: OpDefinition) -> None:
        self.label = label
        self.name = name
        self.definition = definition
        self.semantics = semantics_of(definition)
        self.is_new = False
        self.operand_places: list[SymbolicValue] = []
        self.results: list[SymbolicValue] = []
        self.attributes: dict[str, Sequence[Alternative]] = {}  # those that were asked for or set
        self.constant: SymbolicNumber | None = None
        self.chosen_dtypes: frozenset[Type] = frozenset()

    @property
    def operands(self) -> tuple[SymbolicValue, ...]:
        return tuple(value.itself for value in self.operand_places)

    def modelled(self) -> Semantics:
        if self.semantics is None:
            raise NotModelledError(f"{self.name or 'an op of any name'} has no semantics")
        return self.semantics

    def assume_first_option(self, key: str) -> None:
        """Unless the rule has asked for the attribute, or set it."""
        self.attributes.setdefault(key, [Alternative(TRUE, self.modelled().options[key][0])])

    def alternatives(self, key: str) -> Sequence[Alternative]:
        """Each value that the attribute can have."""
        if key not in self.attributes:
            options = tuple(self.modelled().options[key])
            self.attributes[key] = _one_of(f"{self.label}.{key}", options)
        return self.attributes[key]


@cache
def _one_of(name: str, options: tuple[Attribute | None, ...]) -> Sequence[Alternative]:
    if len(options) == 1:
        return [Alternative(TRUE, options[0])]
    selector = z3.BitVec(name, (len(options) - 1).bit_length())
    conditions = [selector == at for at in range(len(options) - 1)]
    conditions.append(z3.UGE(selector, len(options) - 1))
    return list(map(Alternative, conditions, options))


def upstream(ops: Sequence[SymbolicOp]) -> list[SymbolicOp]:
    """These ops and the modelled ones that they need, each before its users."""
    ordered: dict[SymbolicOp, None] = {}

    def visit(op: SymbolicOp) -> None:
        if op not in ordered and op.semantics:
            for value in op.operands:
                if value.definer:
                    visit(value.definer)
            ordered[op] = None

    for op in ops:
        visit(op)
    return list(ordered)


def definers(values: Sequence[SymbolicValue]) -> Iterator[SymbolicOp]:
    return (value.definer for value in values if value.definer)


@define(eq=False)
class SymbolicIR:
    """One choice of ops, types and equal values. Constants and flags stay open, for z3."""

    decisions: Decisions
    catalog: Catalog
    shaping: Shaping
    dtypes: tuple[Type, ...]
    shapes_may_differ: bool  # among the operands and results of one op
    premises: list[Formula] = Factory(list)  # the path condition
    # Pairs that a test has found to be one value, though each has its own defining op here.
    twins: list[tuple[SymbolicValue, SymbolicValue]] = Factory(list)
    use_counts: dict[SymbolicValue, Formula] = Factory(dict)  # those that were asked for
    sought: list[SymbolicOp] = Factory(list)  # found among some value's users, or as copies
    doubts: list[str] = Factory(list)  # why a condition was left open
    _distinct: set[frozenset[SymbolicValue]] = Factory(set)

    def root(self, names: Sequence[str]) -> SymbolicOp:
        op = self._op("root", self.decisions.among(names))
        if op.semantics:
            # The other typings come up with other shapings.
            self._type(op, 0, None)
        return op

    def user(self, names: Sequence[str]) -> SymbolicOp:
        """The tests that follow tie its operands to the other ops."""
        op = self._op(f"user{len(self.sought)}", self.decisions.among(names))
        op.modelled()
        self._type(op, None, None)
        self.sought.append(op)
        return op

    def definer(self, value: SymbolicValue, names: Sequence[str | None]) -> SymbolicOp | None:
        if value.is_settled:
            return value.definer
        value.is_settled = True
        name = self.decisions.among(names)
        if name is NO_OP:
            return None
        op = value.definer = self._op(value.label, name)
        if op.semantics:
            signature = op.definition.signature
            count = count_bounds(signature.results)[0] if signature else 1
            value.index = self.decisions.among(range(count))
            self._type(op, value.index, value.type)
            op.results[value.index] = value
        return op

    def use_count(self, value: SymbolicValue) -> SymbolicInt:
        """Any number. It matters to a proof only that no one sees a value which has no use."""
        self.doubts.append("uses(...) is not modelled")
        count = self.use_counts.setdefault(value.itself, z3.BitVec(f"{value.label}.uses", 64))
        return of_bits(count, is_signed=False)

    def earlier_copy(self, op: SymbolicOp) -> SymbolicOp | None:
        """It shares the op's constant and attributes, and so its value."""
        op.modelled()
        is_there = self.decisions.among([False] if op.operands else [True, False])
        if not is_there:
            return None
        twin = copy(op)
        twin.label = f"{op.label}.copy"
        twin.results = [
            SymbolicValue(f"{twin.label}#{result.index}", result.type, twin, result.index)
            for result in op.results
        ]
        self.sought.append(twin)
        return twin

    def _op(self, label: str, name: str) -> SymbolicOp:
        return SymbolicOp(label, name, self.catalog.find(name))

    def _type(self, op: SymbolicOp, position: int | None, result: Type | None) -> None:
        shaping = self.shaping
        if result and result.container and result != shaping.of(result.dtype):
            shaping = Shaping(Shaping(result).of(self.dtypes[0]))
        typing = self.decisions.among(
            _giving(op.definition, shaping, self.dtypes, position, result)
        )
        op.chosen_dtypes = typing.chosen
        for at, type_ in enumerate(typing.operands):
            op.operand_places.append(SymbolicValue(f"{op.label}.{at}", type_))
        for at, type_ in enumerate(typing.results):
            op.results.append(SymbolicValue(f"{op.label}#{at}", type_, op, at))
        if op.modelled().constant_key:
            type_ = typing.results[0]
            is_splat = z3.Bool(f"{op.label}.splat") if set(type_.shape or ()) - {1} else TRUE
            scalar = scalars.unknown(op.label, type_.dtype, may_be_poison=False)
            op.constant = SymbolicNumber(scalar, type_, is_splat)

    def are_same(self, first: SymbolicValue, second: SymbolicValue) -> bool:
        first, second = first.itself, second.itself
        if first is second:
            return True
        pair = frozenset((first, second))
        if pair in self._distinct or not _may_be_same(first, second):
            return False
        if not self.decisions.among([True, False]):
            self._distinct.add(pair)
            return False
        if first.definer and second.definer:
            self.twins.append((first, second))
        elif second.is_settled and not first.is_settled:
            first.same_as = second
        else:
            second.same_as = first
        return True


@lru_cache(maxsize=1024)
def _giving(
    definition: OpDefinition,
    shaping: Shaping,
    dtypes: tuple[Type, ...],
    at: int | None,
    result: Type | None,
) -> list[Typing]:
    """Those with this result, or with none given any that has the shaping, or else all."""
    every = typings(definition, shaping, dtypes)
    if at is None:
        return list(every)
    return [
        one for one in every if one.results[at] == (result or shaping.of(one.results[at].dtype))
    ]


def _may_be_same(first: SymbolicValue, second: SymbolicValue) -> bool:
    if first.type != second.type:
        return False
    for side, other in (first, second), (second, first):
        if side.definer and side.definer.is_new:
            return False
        if any(other in op.operands for op in upstream(list(definers([side])))):
            return False
    if not (first.is_settled and second.is_settled):
        return True
    a, b = first.definer, second.definer
    if a is None or b is None:
        return a is b
    return a is not b and a.name == b.name and (first.index == second.index or not a.semantics)
