"""Turns the solver's claim that two rule sets differ into a module on which they really do."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.module import read_module
from pdlpy.proofs.diff.cases import Case
from pdlpy.proofs.diff.contest import Contest, Lesson, Winners
from pdlpy.proofs.diff.parameters import described
from pdlpy.proofs.diff.report import Difference
from pdlpy.proofs.diff.rivals import Sides
from pdlpy.proofs.diff.runs import changes
from pdlpy.proofs.smt.query import Prover, Query
from pdlpy.proofs.witness.example import Facts, Unnamed, find_example
from pdlpy.proofs.witness.module import write_witness
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import PatternSet
from pdlpy.rules.solver.formulas import UndecidedError, neg
from pdlpy.rules.sorts import OP
from pdlpy.rules.terms import ROOT, make_term
from pdlpy.rules.walks import substitute
from pdlpy.source import PdlError, Source

_MOST_REWRITES = 500
_MOST_RETRIES = 6
_MOST_MEETINGS = 100
_STRAY_KEY = "test.other"  # with a dialect in its name, any op can have it


class Witnesses:
    def __init__(self, old: PatternSet, new: PatternSet, prover: Prover) -> None:
        self._sets = old, new
        self._prover = prover

    def of_winners(
        self, sides: Sides, winners: Winners, lessons: Sequence[Lesson], latest: Sequence[Lesson]
    ) -> Difference | None:
        """An op that these cases take, with different outcomes.

        `latest` are the lessons for the numbers at which the solver last saw a difference.
        """

        def asked() -> Contest:
            contest = Contest(self._prover, sides, lessons)
            contest.query.require(contest.won_by(winners))
            contest.query.require(contest.outcomes_differ())
            contest.query.require(contest.none_is_refused())
            return contest

        cases = list(filter(None, winners))
        wanted = [test for case in cases for test in case.condition.tests]
        if found := self._from_query(asked().query, wanted):
            return found
        if latest:
            query = asked().query
            for size, number in (pair for lesson in latest for pair in lesson.numbers):
                query.require(query.use(make_term(fn.EQ, size, number)).true)
            if found := self._from_query(query, wanted):
                return found
        for text in (text for case in cases for text in case.rule.examples):
            if found := self._confirmed(text, None):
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

    def of_order(self, cases: Sequence[Case]) -> Difference | None:
        """A module in which one of these cases matches an op that another has in its match."""
        nested = (
            _nested(outer, op, inner)
            for outer in cases
            for op in _inner_ops(outer)
            for inner in cases
        )
        return self._first_of(islice(nested, _MOST_RETRIES))

    def of_meetings(self, pairs: Iterable[tuple[Case, Case]]) -> Difference | None:
        """A module in which it matters whether two cases share a phase, or which is first."""
        ways = (tuple(way) for pair in islice(pairs, _MOST_MEETINGS) for way in _meetings(*pair))
        return self._first_of(dict.fromkeys(ways))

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
            for text, offset in self._modules(query, wanted):
                if found := self._confirmed(text, offset):
                    return found
        return None

    def _modules(self, query: Query, wanted: Sequence[Term]) -> Iterator[tuple[str, int]]:
        if facts := find_example(query, wanted):
            for example, apart in product(_with_more(facts), (False, True)):
                with suppress(PdlError):
                    yield write_witness(example, apart, self._prover.catalog.find)

    def _confirmed(self, text: str, root: int | None) -> Difference | None:
        try:
            module = read_module(Source(text, "<witness>"), self._prover.catalog.find)
            found = changes(*self._sets, module, _MOST_REWRITES)
        except (PdlError, UndecidedError):
            return None
        if not found:
            return None
        shown = next((change for change in found if change.op.offset == root), found[-1])
        return Difference(
            shown.old, shown.new, text, None, shown.op.name, shown.details, described(*self._sets)
        )


def _with_more(facts: Facts) -> Iterator[Facts]:
    """An example has only the attributes and operands that rules name, but they pass on others."""
    yield facts
    ops = {part for fact in facts for part in fact if isinstance(part, Unnamed) and part.sort is OP}
    yield facts | {(fn.ATTR_OF, op, _STRAY_KEY): parse_attribute(str(op.number)) for op in ops}
    for op in sorted(ops, key=lambda op: op.number):
        if isinstance(count := facts.get((fn.OPERAND_COUNT, op), 0), int):
            yield facts | {(fn.OPERAND_COUNT, op): count + 1}


def _inner_ops(case: Case) -> list[Term]:
    return [op for op in case.rule.ops[1:] if not op.late]


def _nested(outer: Case, op: Term, inner: Case) -> list[Term]:
    at_op = (substitute(test, {ROOT: op}.get) for test in inner.condition.tests)
    return [*outer.condition.tests, *at_op]


def _meetings(moved: Case, other: Case) -> Iterator[Sequence[Term]]:
    """Both want one op, or the other makes an op for the first, or one is in the other's match."""
    yield [*moved.condition.tests, *other.condition.tests]
    yield other.condition.tests
    for outer, inner in (moved, other), (other, moved):
        yield from (_nested(outer, op, inner) for op in _inner_ops(outer))
