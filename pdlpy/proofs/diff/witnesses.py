"""Turns a counterexample of the solver's into a module on which two rule sets really differ."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from pdlpy.proofs.diff.cases import DiffCase
from pdlpy.proofs.diff.contest import Contest, Lemma, Winners
from pdlpy.proofs.diff.parameters import described
from pdlpy.proofs.diff.report import Difference
from pdlpy.proofs.diff.rivals import Sides
from pdlpy.proofs.diff.runs import changes
from pdlpy.proofs.smt.query import Prover, Query
from pdlpy.proofs.witness.builder import first_confirmed, witnesses
from pdlpy.proofs.witness.module import Witness
from pdlpy.proofs.witness.variants import is_valid, with_unnamed_parts
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import PatternSet
from pdlpy.rules.solver.formulas import UndecidedError, neg
from pdlpy.rules.terms import ROOT, make_term
from pdlpy.rules.walks import substitute

_MOST_REWRITES = 500
_MOST_RETRIES = 6
_MOST_MOVED_PAIRS = 100


class Witnesses:
    """Each method gives a difference only once both sets have been run on its module."""

    def __init__(self, old: PatternSet, new: PatternSet, prover: Prover) -> None:
        self._sets = old, new
        self._prover = prover

    def of_winners(
        self, sides: Sides, winners: Winners, lemmas: Sequence[Lemma], latest: Sequence[Lemma]
    ) -> Difference | None:
        """An op that these cases take, with different outcomes.

        `latest` are the lemmas for the numbers at which the solver last saw a difference.
        """

        def asked() -> Contest:
            contest = Contest(self._prover, sides, lemmas)
            contest.query.require(contest.won_by(winners))
            contest.query.require(contest.outcomes_differ())
            contest.query.require(contest.none_is_refused())
            return contest

        cases = list(filter(None, winners))
        wanted = [test for case in cases for test in case.condition.tests]
        found = self._from_query(asked().query, wanted)
        if not (found and found.witness and is_valid(self._witness(found.witness))):
            found = self._from_sketches(cases) or found
        if found:
            return found
        if latest:
            query = asked().query
            for size, number in (pair for lemma in latest for pair in lemma.numbers):
                query.require(query.use(make_term(fn.EQ, size, number)).true)
            if found := self._from_query(query, wanted):
                return found
        written = (self._witness(text) for case in cases for text in case.rule.examples)
        if found := first_confirmed(written, self._confirmed):
            return found
        # The solver's reason for a loser to fail may be one that no IR has. Others are tried.
        losers = (case for side in sides for case in side if case not in winners)
        tests = dict.fromkeys(t for case in losers for t in case.condition.tests if t not in wanted)
        simplest = sorted(tests, key=lambda test: test.size)
        probe = asked().query
        failures = {probe.switch(neg(probe.use(test).true)): test for test in simplest}
        possible = (test for name, test in failures.items() if probe.solve([name]))
        for test in islice(possible, _MOST_RETRIES):
            query = asked().query
            query.require(neg(query.use(test).true))
            if found := self._from_query(query, wanted):
                return found
        return None

    def of_order(self, cases: Sequence[DiffCase]) -> Difference | None:
        """A module in which one of these cases matches an op that another has in its match."""
        nested = (
            _nested(outer, op, inner)
            for outer in cases
            for op in _inner_ops(outer)
            for inner in cases
        )
        return self._first_of(islice(nested, _MOST_RETRIES))

    def of_moved_pairs(self, pairs: Iterable[tuple[DiffCase, DiffCase]]) -> Difference | None:
        """A module in which it matters whether two cases share a phase, or which is first."""
        ways = (
            tuple(way) for pair in islice(pairs, _MOST_MOVED_PAIRS) for way in _interactions(*pair)
        )
        return self._first_of(dict.fromkeys(ways))

    def of_modules(self, texts: Iterable[str]) -> Difference | None:
        return next(filter(None, map(self._confirmed, map(self._witness, texts))), None)

    def _witness(self, text: str) -> Witness:
        return Witness(text, self._prover.catalog.find)

    def _from_sketches(self, cases: Sequence[DiffCase]) -> Difference | None:
        """These know what makes a tensor op valid, which the solver does not."""
        from pdlpy.proofs.verify.tensors.search import first_shown

        def confirm(text: str) -> Difference | None:
            return self._confirmed(self._witness(text))

        found = (first_shown(case.rule, self._prover.catalog, confirm) for case in cases)
        return next(filter(None, found), None)

    def _first_of(self, candidates: Iterable[Sequence[Term]]) -> Difference | None:
        for wanted in candidates:
            query = Query(self._prover)
            for test in wanted:
                query.require(query.use(test).true)
            if found := self._from_query(query, wanted):
                return found
        return None

    def _from_query(self, query: Query, wanted: Sequence[Term]) -> Difference | None:
        with suppress(UndecidedError):
            return first_confirmed(witnesses(query, wanted, with_unnamed_parts), self._confirmed)
        return None

    def _confirmed(self, witness: Witness) -> Difference | None:
        try:
            found = changes(*self._sets, witness.read(), _MOST_REWRITES)
        except UndecidedError:
            return None
        if not found:
            return None
        at_root = (change for change in found if change.op.offset == witness.root_offset)
        shown, params = next(at_root, found[-1]), described(*self._sets)
        return Difference(
            shown.old, shown.new, witness.text, None, shown.op.name, shown.details, params
        )


def _inner_ops(case: DiffCase) -> list[Term]:
    return [op for op in case.rule.ops[1:] if not op.late]


def _nested(outer: DiffCase, op: Term, inner: DiffCase) -> list[Term]:
    at_op = (substitute(test, {ROOT: op}.get) for test in inner.condition.tests)
    return [*outer.condition.tests, *at_op]


def _interactions(moved: DiffCase, other: DiffCase) -> Iterator[Sequence[Term]]:
    """Both want one op, or the other makes an op for the first, or one is in the other's match."""
    yield [*moved.condition.tests, *other.condition.tests]
    yield other.condition.tests
    for outer, inner in (moved, other), (other, moved):
        yield from (_nested(outer, op, inner) for op in _inner_ops(outer))
