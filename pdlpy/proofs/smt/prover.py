"""The questions that `check` asks about patterns, each answered by the solver.

The solver cannot say exactly which ops a pattern takes. A test may call Python, and a rewrite may
be refused. So each pattern has two formulas, with the truth between them:

    under-approximation (`must_match`)  =>  it takes the op  =>  over-approximation (`may_match`)

Invariant: in a query whose "unsatisfiable" counts as a proof, a pattern is asserted only by its
over-approximation and negated only by its under-approximation. Both can then only add solutions,
so if there is none, there is no real op either. The other way round would prove false claims.

For example, "a shadows b" is proved if `may_match(b) and not must_match(a)` has no solution. Let a
be `M >= 64 and my_python(op)`, and b be `M == 128`. The over-approximation of a is `M >= 64`, whose
negation would give a proof, though b wins wherever `my_python` fails. The under-approximation of a
is false, so nothing is proved.

"Satisfiable" proves nothing, since the solution may be IR that cannot exist. That takes a witness.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import chain, groupby

from attrs import evolve

from pdlpy.dialects.registry import SHIPPED, Catalog
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.proofs.smt.acceptance import acceptance
from pdlpy.proofs.smt.query import Prover, Query
from pdlpy.records import frozen
from pdlpy.rules.model import Term
from pdlpy.rules.rule import PatternSet, Rule, Test
from pdlpy.rules.solver.formulas import FALSE, UndecidedError, both, either, neg
from pdlpy.rules.terms import literal, plain, subterms

_RULES_FOR_A_SOLVER = 50  # with more, each answer takes longer


def is_modelled(test: Test) -> bool:
    return not test.term.is_beyond_proof


@frozen
class Pattern:
    """A pattern as the prover sees it. Each tuple has a rule for each way in which it can match."""

    name: str
    priority: int
    rules: tuple[Rule, ...]
    """As they are written."""
    over_approximation: tuple[Rule, ...]
    """With the tests without which the rewrite is always refused."""
    under_approximation: tuple[Rule, ...]
    """And with those that it needs on some paths only. `certainty` has the other refusals."""

    @classmethod
    def of_matches(cls, name: str, priority: int, rules: Iterable[Rule]) -> Pattern:
        """One that takes every op that it matches, whatever its rewrite needs."""
        exact = tuple(rules)
        return cls(name, priority, exact, exact, exact)

    @classmethod
    def of_one(cls, rule: Rule) -> Pattern:
        return cls.of_matches(rule.name, rule.priority, [rule])

    @property
    def as_written(self) -> Pattern:
        return self.of_matches(self.name, self.priority, self.rules)

    @property
    def unmodelled(self) -> Test | None:
        tests = (test for rule in self.rules for test in rule.conditions)
        return next((test for test in tests if not is_modelled(test)), None)

    @property
    def has_a_comprehension(self) -> bool:
        tests = (test for rule in self.over_approximation for test in rule.tests)
        return any(test.term.variables and is_modelled(test) for test in tests)

    @property
    def loosely_modelled(self) -> bool:
        """Whether the solver may think up IR for it that cannot exist."""
        terms = subterms(test.term for rule in self.over_approximation for test in rule.tests)
        return any(
            term.builtin and not (term.constant or term.builtin.model.is_complete) for term in terms
        )

    @property
    def conditions(self) -> Hashable:
        """All that a proof asks of it, with the parameters' values written in."""
        rules = (*self.rules, *self.over_approximation, *self.under_approximation)
        return tuple(
            tuple(
                tuple(plain(test.term) for test in tests) for tests in (rule.tests, rule.requires)
            )
            for rule in rules
        )

    def may_match(self, query: Query) -> str:
        """True wherever it can take an op. What the solver cannot model is taken to hold."""
        return either(*(_holds(rule, query) for rule in self.over_approximation))

    def must_match(self, query: Query) -> str:
        """True only where it matches, and has all that its rewrite needs."""
        if self.unmodelled:
            return FALSE
        return either(*(_holds(rule, query) for rule in self.under_approximation))


def _holds(rule: Rule, query: Query) -> str:
    return both(*(query.use(test.term).true for test in rule.tests if is_modelled(test)))


def live_patterns(patterns: PatternSet) -> dict[str, Pattern]:
    """Those that no parameter switches off, highest priority first."""
    live = (rule for rule in patterns.rules if not rule.switched_off)
    return {name: _pattern(tuple(rules)) for name, rules in groupby(live, lambda rule: rule.name)}


def _pattern(rules: tuple[Rule, ...]) -> Pattern:
    over, under = [], []
    for rule in rules:
        try:
            needed, enough = acceptance(rule)
        except MalformedError:  # the conditions are past the limit of a term's size
            needed, enough = [], [Test(literal(False), rule.location)]
        over.append(evolve(rule, tests=(*rule.tests, *needed)))
        under.append(evolve(rule, tests=(*rule.tests, *needed, *enough)))
    return Pattern(rules[0].name, rules[0].priority, rules, tuple(over), tuple(under))


def _open_tests(tests: Iterable[Term]) -> frozenset[Term]:
    return frozenset(test for test in tests if not test.constant)


def _without_constant(test: Term) -> Hashable:
    """The same for `M == 64` and `M == 128`."""
    return test.builtin, *(None if argument.constant else argument for argument in test.args)


class Proofs:
    """Asks the solver about patterns. Each question may take `timeout` seconds."""

    def __init__(self, timeout: float, catalog: Catalog = SHIPPED) -> None:
        self.catalog, self.timeout = catalog, timeout
        self._prover = Prover(timeout, catalog)
        self._possible: set[frozenset[Term]] = set()
        self._answers: dict[Hashable, bool] = {}

    def try_families(self, rules: Iterable[Rule]) -> None:
        """Saves `contradiction` its work for rules that differ only in constants, as a tuner's do.

        They share one solver, which costs more to set up than to ask. It has the axioms of them
        all, so what passes there passes alone too. Any other rule is left to its own query.
        """
        families: dict[Hashable, dict[frozenset[Term], list[Term]]] = defaultdict(dict)
        for rule in rules:
            tests = [test.term for test in filter(is_modelled, rule.tests)]
            if (key := _open_tests(tests)) not in self._possible:
                families[tuple(map(_without_constant, tests))][key] = tests
        for family in families.values():
            members = list(family.values())
            for first in range(0, len(members) - 1, _RULES_FOR_A_SOLVER):
                with suppress(UndecidedError):
                    self._try_together(members[first : first + _RULES_FOR_A_SOLVER])

    def _try_together(self, members: Sequence[Sequence[Term]]) -> None:
        query = Query(self._prover)
        shared = set(members[0]).intersection(*members)
        switches = {}
        for test in dict.fromkeys(chain(*members)):
            if test in shared:
                query.require(query.use(test).true)
            else:
                switches[test] = query.switch(query.use(test).true)
        for tests in members:
            if query.solve(switches[test] for test in tests if test not in shared):
                self._possible.add(_open_tests(tests))

    def contradiction(self, rule: Rule) -> list[Test] | None:
        """Tests of the rule that no op can pass together, or None if some op may."""
        tests = list(filter(is_modelled, rule.tests))
        if never := [test for test in tests if test.term.constant and test.term.value is not True]:
            return never[:1]
        key = _open_tests(test.term for test in tests)
        if key in self._possible:
            return None
        query = Query(self._prover)
        switches = {query.switch(query.use(test.term).true): test for test in tests}
        if query.solve(switches):
            self._possible.add(key)
            return None
        return [switches[name] for name in query.smallest_core(list(switches))]

    def can_match(self, together: Sequence[Pattern], without: Sequence[Pattern] = ()) -> bool:
        key = tuple(tuple(pattern.conditions for pattern in side) for side in (together, without))
        if key not in self._answers:
            self._answers[key] = self.query(together, without).solve()
        return self._answers[key]

    def overlaps(self, pattern: Pattern, rivals: Sequence[Pattern]) -> bool:
        query = self.query([pattern])
        query.require(either(*(rival.may_match(query) for rival in rivals)))
        return query.solve()

    def cover(
        self, pattern: Pattern, rivals: Sequence[Pattern], hopeful: bool = False
    ) -> list[Pattern] | None:
        """The fewest rivals of which one matches wherever the pattern does, or None.

        `hopeful` takes what the solver cannot model to hold in the rivals too: that is no proof.
        """
        query = self.query([pattern])
        matches = Pattern.may_match if hopeful else Pattern.must_match
        switches = {query.switch(neg(matches(rival, query))): rival for rival in rivals}
        if query.solve(switches):
            return None
        needed = query.smallest_core(list(switches))
        if len(needed) > 1:
            needed = next(([name] for name in switches if not query.solve([name])), needed)
        return [switches[name] for name in needed]

    def query(
        self,
        together: Sequence[Pattern],
        without: Sequence[Pattern] = (),
        matches: Callable[[Pattern, Query], str] = Pattern.must_match,
    ) -> Query:
        """For an op that all of `together` take, and none of `without`.

        With `matches=Pattern.may_match` it asks for less IR than exists, which suits a witness.
        """
        query = Query(self._prover)
        for pattern in together:
            query.require(pattern.may_match(query))
        for pattern in without:
            query.require(neg(matches(pattern, query)))
        return query
