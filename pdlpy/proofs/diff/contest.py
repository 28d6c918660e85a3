"""The fate of one op under each of two rule sets, as formulas for the solver."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.proofs.diff.cases import Conjunction, DiffCase
from pdlpy.proofs.diff.effects import NOTHING, Effect
from pdlpy.proofs.diff.rivals import Sides
from pdlpy.proofs.smt.query import Prover, Query
from pdlpy.proofs.smt.valid_ir import assume_valid_ir
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.solver.formulas import FALSE, Relation, both, either, eq, implies, ite, neg
from pdlpy.rules.solver.models import agree
from pdlpy.rules.sorts import ATTR, BOOL, INT, OP, STR, TYPE, VALUE
from pdlpy.rules.terms import ROOT, literal, make_term, subterms, with_args

# A test or a refusal that is beyond the solver is an unknown predicate, the same in both sets.
_PASSES, _ACCEPTED = (Relation(name, 1, "Bool") for name in ("passes", "accepted"))
_NAMED_BY_IDENTITY = OP, VALUE, TYPE, ATTR, STR
_SPELLING = fn.AS_ATTR, fn.TEXT, fn.MLIR, fn.LIST_OF
_NONE = "(- 1)"


class Winners(NamedTuple):
    """The case that gets an op in each set, if any does."""

    old: DiffCase | None
    new: DiffCase | None


class Lemma(NamedTuple):
    """A refinement lemma: what a term comes to for these numbers.

    The solver cannot spell an attribute, so it takes spelling for an unknown function. Each answer
    that rests on a wrong spelling gives a lemma, and the query is asked again with it.
    """

    spelt: Term
    numbers: tuple[tuple[Term, int], ...]
    value: Any


class Contest:
    """One query, about the ops at which none but these cases can hold."""

    def __init__(self, prover: Prover, sides: Sides, lemmas: Iterable[Lemma] = ()) -> None:
        self.query = query = Query(prover)
        self._sides = sides
        self._cases = [*sides.old, *sides.new]
        self._winners = [self._first_to_hold(cases) for cases in sides]
        self._effects = list(dict.fromkeys(case.effect for case in self._cases))
        self._keys = sorted({key for effect in self._effects for key, _ in effect.attributes})
        self._outcomes = {effect: self._outcome(effect) for effect in self._effects}
        values = [value for effect in self._effects for value in _values(effect)]
        self._spelt = [subterm for subterm in subterms(values) if _is_spelt(subterm)]
        for formula in (*self._about_refusals(), *self._about_spelling()):
            query.require(formula)
        for spelt, numbers, value in lemmas:
            if spelt in query.terms:
                given = (query.use(make_term(fn.EQ, *pair)).true for pair in numbers)
                query.require(
                    implies(both(*given), query.use(make_term(fn.SAME, spelt, value)).true)
                )
        assume_valid_ir(query)

    def holds(self, case: DiffCase) -> str:
        earlier = (neg(self._is_met(condition)) for condition in case.unless)
        return both(self._is_met(case.condition), *earlier)

    def won_by(self, winners: Winners) -> str:
        places = [
            -1 if winner is None else side.index(winner)
            for winner, side in zip(winners, self._sides)
        ]
        return both(*map(eq, self._winners, places))

    def none_is_refused(self) -> str:
        return both(*map(self._accepted, self._effects))

    def outcomes_differ(self) -> str:
        unchanged = self._outcome(NOTHING)
        differences = []
        for part in dict.fromkeys(part for outcome in self._outcomes.values() for part in outcome):
            found = []
            for winner, cases in zip(self._winners, self._sides):
                usual = unchanged.get(part, "0")
                values = [self._outcomes[case.effect].get(part, "0") for case in cases]
                chosen = self.query.unknown()
                for place, value in enumerate([usual, *values], -1):
                    self.query.require(implies(eq(winner, place), eq(chosen, value)))
                found.append(chosen)
            differences.append(neg(eq(*found)))
        return either(*differences)

    def winners(self) -> Winners:
        """In the solver's answer."""
        model = self.query.model()
        places = (int(model[name]) for name in self._winners)
        return Winners(*(side[at] if at >= 0 else None for side, at in zip(self._sides, places)))

    def lemmas(self) -> Iterator[Lemma]:
        """What the computed attributes really are, for the numbers in the solver's answer."""
        model = self.query.model()
        for spelt in self._spelt:
            numbers: dict[Term, int] = {}
            try:
                folded = self._folded(spelt, model, numbers)
            except MalformedError:
                continue
            if isinstance(folded.value, Attribute | str):
                yield Lemma(spelt, tuple(numbers.items()), folded.value)

    def _folded(self, term: Term, model: dict[str, Any], numbers: dict[Term, int]) -> Term:
        if not term.constant and term.sort is INT:
            return literal(numbers.setdefault(term, model.get(self.query.use(term).value, 0)))
        if not _is_spelt(term):
            return term
        return with_args(term, (self._folded(arg, model, numbers) for arg in term.args))

    def _is_met(self, condition: Conjunction) -> str:
        opaque = (_PASSES(self.query.identity(("test", hashable))) for hashable in condition.opaque)
        return both(*(self.query.use(test).true for test in condition.tests), *opaque)

    def _accepted(self, effect: Effect) -> str:
        return _ACCEPTED(self.query.identity(effect))

    def _first_to_hold(self, cases: Sequence[DiffCase]) -> str:
        """The name of its place in the list, which is -1 if there is none."""
        first = self.query.unknown()
        place = first
        for number, case in enumerate(cases):
            takes, later = both(self.holds(case), self._accepted(case.effect)), self.query.unknown()
            self.query.require(eq(place, ite(takes, str(number), later)))
            place = later
        self.query.require(eq(place, _NONE))
        return first

    def _outcome(self, effect: Effect) -> dict[Hashable, str]:
        """The parts of an op's fate, each as an integer. A part that is left out is 0."""
        parts: dict[Hashable, str] = {"shape": self.query.identity(("shape", effect.shape))}
        given = dict(effect.attributes)
        held = {key: given.get(key) or make_term(fn.ATTR_OF, ROOT, key) for key in self._keys}
        for place, value in (*held.items(), *enumerate(effect.values)):
            own, is_plain = self.query.use(value), self._is_plain(value)
            # A value that no integer stands for is equal only to the very same term.
            parts[place, "term"] = ite(is_plain, "0", self.query.identity(value))
            number = ite(own.value, "1", "0") if value.sort is BOOL else own.value
            parts[place, "value"] = ite(is_plain, number, "0")
        return parts

    def _is_plain(self, value: Term) -> str:
        own = self.query.use(value)
        if own.number:
            return both(own.known, own.number.exact)
        has_identity = value.sort is BOOL or value.sort.innermost in _NAMED_BY_IDENTITY
        return own.known if has_identity else FALSE

    def _about_refusals(self) -> Iterator[str]:
        """Whether a rewrite is refused depends only on the op and on the rewrite's effect."""
        for case in self._cases:
            if not case.may_be_refused:
                yield implies(self.holds(case), self._accepted(case.effect))
        if not any(case.may_be_refused for case in self._cases):
            return
        computed = [
            effect for effect in self._effects if not all(v.constant for v in _values(effect))
        ]
        for first in computed:
            for second in self._effects:
                if first.shape == second.shape and _keys(first) == _keys(second):
                    parts = self._outcomes[first].values(), self._outcomes[second].values()
                    are_alike = eq(self._accepted(first), self._accepted(second))
                    yield implies(both(*map(eq, *parts)), are_alike)

    def _about_spelling(self) -> Iterator[str]:
        """Only exact numbers can be spelt, and equal ones are spelt alike."""
        use = self.query.use
        alike: dict[Hashable, list[Term]] = {}
        for term in self._spelt:
            if term.builtin is not fn.LIST_OF:
                yield implies(use(term).known, *(use(n).as_number.exact for n in _numbers_in(term)))
            written = (INT if arg.sort is INT else arg for arg in term.args)
            if term.builtin in (fn.TEXT, fn.MLIR):
                alike.setdefault((term.builtin, *written), []).append(term)
        for first, second in (pair for ones in alike.values() for pair in combinations(ones, 2)):
            pairs = [pair for pair in zip(first.args, second.args) if pair[0].sort is INT]
            are_equal = both(*(use(make_term(fn.EQ, *pair)).true for pair in pairs))
            are_exact = both(*(use(n).as_number.exact for pair in pairs for n in pair))
            yield implies(both(are_equal, are_exact), agree(use(first), use(second)))
        for term in self._spelt:
            if all(leaf.constant or leaf.sort is INT for leaf in _leaves(term)):
                are_known = both(*(use(leaf).known for leaf in _leaves(term)))
                are_exact = both(*(use(n).as_number.exact for n in _numbers_in(term)))
                yield implies(both(are_known, are_exact), use(term).known)


def _is_spelt(term: Term) -> bool:
    return term.builtin in _SPELLING and not (term.constant or term.is_beyond_proof)


def _leaves(spelt: Term) -> Iterator[Term]:
    for argument in spelt.args:
        yield from _leaves(argument) if _is_spelt(argument) else [argument]


def _numbers_in(spelt: Term) -> list[Term]:
    return [term for term in _leaves(spelt) if term.sort is INT]


def _keys(effect: Effect) -> set[str]:
    return {key for key, _ in effect.attributes}


def _values(effect: Effect) -> list[Term]:
    return [*(value for _, value in sorted(effect.attributes)), *effect.values]
