"""Arranges a rule's tests as the nested ops of a pattern. Those that fit no op are left over."""

from __future__ import annotations

from typing import Any, NamedTuple

from attrs import evolve

from pdlpy.records import frozen
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.ops import OPERAND_SIDE, RESULT_SIDE, Side
from pdlpy.rules.consequences import consequences
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.nest import Nest, OperandDim, Window
from pdlpy.rules.meanings.table import MEANINGS
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Rule
from pdlpy.rules.terms import ROOT, make_term


@frozen
class Slot:
    """A place in an op. It must equal a constant or an earlier place, or else it is free."""

    term: Term
    same_as: Term | None = None
    usual_name: str = ""


@frozen
class Shape:
    dtype: Term | None
    sizes: tuple[Slot, ...] | None  # None for any rank


@frozen
class Operand:
    """With a `definer`, it is that op's result. For an open list it stands for all the rest."""

    slot: Slot
    definer: MatchedOp | None = None
    result_index: int = 0
    type: Slot | Shape | None = None


@frozen
class MatchedOp:
    """An op with a name, or with a meaning and perhaps a form, or with neither."""

    term: Term
    name: str | None
    meaning: Meaning | None
    form: Any
    operands: tuple[Operand, ...]
    more_operands: Operand | None
    attributes: dict[str, Slot]
    results: tuple[Slot, ...]
    more_results: Slot | None


class Structure(NamedTuple):
    ops: tuple[MatchedOp, ...]  # the root, then those that are sought among a value's users
    conditions: list[Term]


def structure_of(rule: Rule) -> Structure:
    recovery = _Recovery(rule)
    ops = tuple(map(recovery.op, (ROOT, *rule.graph.searches)))
    return Structure(ops, recovery.left_over())


class _Recovery:
    """Walks from the root to the operands, and takes each test that it can place on the way."""

    def __init__(self, rule: Rule) -> None:
        self._matched = rule.ops
        self._graph = rule.graph
        self._left = dict.fromkeys(rule.graph.tests)
        self._said: list[Term] = []
        self._implied = consequences(rule.graph.tests)
        self._placed: set[Term] = set()

    def left_over(self) -> list[Term]:
        firm = [test for test in self._left if test.builtin is not fn.PRESENT]
        implied = consequences([*self._said, *firm])
        return [test for test in self._left if test not in implied]

    def op(self, op: Term) -> MatchedOp:
        self._placed.add(op)
        name, more = None, None
        meaning, form = self._meaning(op)
        if meaning and meaning.operand_names:
            operands = self._operands_of_meaning(op, meaning, form)
        else:
            name = None if meaning else self._constant(make_term(fn.NAME, op))
            fixed, is_open = self._arity(op, OPERAND_SIDE)
            operands = tuple(self._operand(make_term(fn.OPERAND, op, n)) for n in range(fixed))
            more = self._more_operands(op, fixed) if is_open else None
        attributes = self._attributes(op)
        fixed, is_open = self._arity(op, RESULT_SIDE)
        results = tuple(
            self._slot(make_term(fn.TYPE_OF, make_term(fn.RESULT, op, n))) for n in range(fixed)
        )
        other_types = make_term(fn.TYPES_OF, make_term(fn.RESULTS, op, fixed))
        more_results = self._slot(other_types, may_be_constant=False) if is_open else None
        return MatchedOp(
            op,
            name.value if name else None,
            meaning,
            form,
            operands,
            more,
            attributes,
            results,
            more_results,
        )

    def _take(self, test: Term) -> bool:
        is_there = test in self._left
        if is_there:
            self._said.append(test)
            del self._left[test]
        return is_there

    def _equalities(self, found: Term) -> list[Term]:
        return [
            test
            for test in self._left
            if test.builtin in (fn.EQ, fn.SAME) and test.args[0] is found
        ]

    def _constant(self, found: Term) -> Term | None:
        test = next((term for term in self._equalities(found) if term.args[1].constant), None)
        return test.args[1] if test and self._take(test) else None

    def _slot(self, found: Term, usual_name: str = "", may_be_constant: bool = True) -> Slot:
        for test in self._equalities(found):
            other = test.args[1]
            whole = other.args[0] if other.builtin in (fn.RESULT, fn.RESULTS) else other
            if whole in self._placed or (may_be_constant and other.is_literal):
                self._take(test)
                return Slot(found, other)
        self._placed.add(found)
        return Slot(found, None, usual_name)

    def _meaning(self, op: Term) -> tuple[Meaning | None, Any]:
        for meaning in MEANINGS:
            asked = make_term(meaning.form, op)
            if form := self._constant(asked):
                return meaning, form.value
            if self._take(make_term(fn.PRESENT, asked)):
                return meaning, None
        return None, None

    def _arity(self, op: Term, side: Side) -> tuple[int, bool]:
        """How many are listed, and whether more may follow."""
        length = make_term(side.length, op)
        if exact := self._constant(length):
            return exact.value, False
        tails = (test.args[0] for test in self._left if test.builtin is fn.SAME)
        starts = [
            tail.args[1].value for tail in tails if tail.builtin is side.rest and tail.args[0] is op
        ]
        least = 0
        while make_term(fn.LE, least + 1, length) in self._implied:
            least += 1
        least = min([least, *starts])
        if side is RESULT_SIDE and make_term(fn.LE, least, length) not in self._left:
            return 0, True
        self._said.append(make_term(fn.LE, least, length))
        self._take(make_term(fn.LE, least, length))
        return least, True

    def _value(self, value: Term, usual_name: str = "") -> Operand:
        op = make_term(fn.DEFINER, value)
        if op in self._matched and (index := self._constant(make_term(fn.RESULT_INDEX, value))):
            definer = self.op(op)
            self._placed.add(value)
            return Operand(Slot(value), definer, index.value)
        return Operand(self._slot(value, usual_name))

    def _operand(self, value: Term) -> Operand:
        rank = self._constant(make_term(fn.RANK, make_term(fn.TYPE_OF, value)))
        operand = self._value(value)
        if rank is None:
            return evolve(operand, type=self._slot(make_term(fn.TYPE_OF, value)))
        sizes = [build.size(value, dim) for dim in range(rank.value)]
        slots = tuple(Slot(size, self._constant(size)) for size in sizes)
        self._placed.update(slot.term for slot in slots if slot.same_as is None)
        return evolve(operand, type=Shape(self._dtype(value), slots))

    def _dtype(self, value: Term) -> Term | None:
        return self._constant(make_term(fn.DTYPE, make_term(fn.TYPE_OF, value)))

    def _operands_of_meaning(self, op: Term, meaning: Meaning, form: Any) -> tuple[Operand, ...]:
        shapes = form.maps if form and not meaning.size_in(form) else None
        operands = []
        for index, usual_name in enumerate(meaning.operand_names):
            value = make_term(fn.OPERAND, op, index)
            operand = self._value(value, usual_name)
            dims = range(len(shapes[index])) if shapes else ()
            sizes = tuple(self._size_in_layout(op, form, OperandDim(index, dim)) for dim in dims)
            self._placed.update(slot.term for slot in sizes if slot.same_as is None)
            if sizes or not shapes:
                operand = evolve(operand, type=Shape(self._dtype(value), sizes or None))
            operands.append(operand)
        return tuple(operands)

    def _size_in_layout(self, op: Term, form: Nest, place: OperandDim) -> Slot:
        axis = form.maps[place.operand][place.dim]
        if isinstance(axis, Window):
            size = make_term(fn.OPERAND_SIZE, op, *place)
            return Slot(size, self._constant(size))
        # The sizes along one loop are equal, so they all go by the first one's name.
        first = make_term(fn.OPERAND_SIZE, op, *min(form.places(axis)))
        return Slot(first, None, form.letters[axis].upper())

    def _more_operands(self, op: Term, start: int) -> Operand:
        values = make_term(fn.OPERANDS, op, start)
        source = make_term(fn.DEFINER, make_term(fn.OPERAND, op, start))
        if source in self._matched and self._take(
            make_term(fn.SAME, values, make_term(fn.RESULTS, source, 0))
        ):
            return Operand(Slot(values), self.op(source))
        return Operand(self._slot(values, "rest" if start else "inputs", may_be_constant=False))

    def _attributes(self, op: Term) -> dict[str, Slot]:
        entries = {}
        for key, found in self._graph.attributes(op).items():
            if self._take(make_term(fn.PRESENT, found)):
                self._placed.add(found)
                entries[key] = Slot(found, None, key.rpartition(".")[2])
            elif (slot := self._slot(found)).same_as:
                entries[key] = slot
            else:
                self._placed.discard(found)
        return entries
