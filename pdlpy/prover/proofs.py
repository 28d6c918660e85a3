"""The questions that `check` asks about patterns, each answered by the solver or the matcher."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from attrs import evolve

from pdlpy.dialects.registry import shipped
from pdlpy.facts.sizes.inference import SizeFacts
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.module import read_module
from pdlpy.matcher.tree import Matcher
from pdlpy.prover.query import Prover, Query
from pdlpy.prover.smt import FALSE, UndecidedError, both, either, neg
from pdlpy.rules import model
from pdlpy.rules.functions import term
from pdlpy.rules.model import PatternSet, Rule, Test
from pdlpy.rules.terms import ROOT, Term, subterms
from pdlpy.source import PdlError, Source
from pdlpy.witness.example import find_example
from pdlpy.witness.module import write_witness

_FULLY_MODELLED = {
    *("root", "is_read", "name", "operand", "operand_count", "result", "result_count", "definer"),
    *("result_index", "type", "dtype", "rank", "container", "dim", "size", "operand_size"),
    *("layout", "attr", "int", "is_number", "present", "or_else", "if", "and", "or", "not"),
    *("same", "eq", "le", "lt", "add", "sub", "mul", "div", "mod", "min", "max", "exact"),
    *("loop_count", "loop_dim", "cast", "float", "float_le", "float_lt"),
}


def is_modelled(test: Test) -> bool:
    return not test.term.late


class Pattern(NamedTuple):
    """A pattern's rules: one for each way in which it can match."""

    name: str
    priority: int
    rules: tuple[Rule, ...]

    @property
    def unmodelled(self) -> Test | None:
        tests = (test for rule in self.rules for test in rule.tests)
        return next((test for test in tests if not is_modelled(test)), None)

    @property
    def loosely_modelled(self) -> bool:
        """Whether the solver may think up IR for it that cannot exist."""
        terms = subterms(test.term for rule in self.rules for test in rule.tests)
        return any(not one.constant and one.fn not in _FULLY_MODELLED for one in terms)

    def may_match(self, query: Query) -> str:
        """True wherever it matches. What the solver cannot model is taken to hold."""
        return either(*(_holds(rule, query) for rule in self.rules))

    def must_match(self, query: Query) -> str:
        """True only where it matches."""
        return FALSE if self.unmodelled else self.may_match(query)


def _holds(rule: Rule, query: Query) -> str:
    return both(*(query.use(test.term).true for test in rule.tests if is_modelled(test)))


def live_patterns(patterns: PatternSet) -> dict[str, Pattern]:
    """Those that no parameter switches off, highest priority first."""
    live = (_with_refusal(rule) for rule in patterns.rules if not rule.switched_off)
    groups = groupby(live, lambda rule: (rule.name, rule.priority))
    return {name: Pattern(name, priority, tuple(rules)) for (name, priority), rules in groups}


def _with_refusal(rule: Rule) -> Rule:
    """Erasing an op that is used is refused, so such a rule takes only unused ops."""
    removals = [
        a for a in model.all_actions(rule.actions) if isinstance(a, model.Erase | model.Replace)
    ]
    if len(removals) != 1 or not isinstance(removals[0], model.Erase) or removals[0].op is not ROOT:
        return rule
    unused = Test(term("eq", term("op_uses", ROOT), 0), removals[0].location)
    return evolve(rule, tests=(*rule.tests, unused))


class Proofs:
    def __init__(self, timeout: float) -> None:
        self._prover = Prover(timeout)
        self._possible: set[frozenset[Term]] = set()

    def contradiction(self, rule: Rule) -> list[Test] | None:
        """Tests of the rule that no op can pass together, or None if some op may."""
        tests = list(filter(is_modelled, rule.tests))
        if never := [test for test in tests if test.term.constant and test.term.value is not True]:
            return never[:1]
        key = frozenset(test.term for test in tests if not test.term.constant)
        if key in self._possible:
            return None
        query = Query(self._prover)
        switches = {query.switch(query.use(test.term).true): test for test in tests}
        query.complete()
        if query.solve(switches):
            self._possible.add(key)
            return None
        return [switches[name] for name in query.smallest_core(list(switches))]

    def can_match(self, together: Sequence[Pattern], without: Sequence[Pattern] = ()) -> bool:
        query = self._query(together, without)
        query.complete()
        return query.solve()

    def overlaps(self, pattern: Pattern, rivals: Sequence[Pattern]) -> bool:
        query = self._query([pattern])
        query.require(either(*(rival.may_match(query) for rival in rivals)))
        query.complete()
        return query.solve()

    def cover(
        self, pattern: Pattern, rivals: Sequence[Pattern], hopeful: bool = False
    ) -> list[Pattern] | None:
        """A fewest rivals of which one matches wherever the pattern does, or None.

        `hopeful` takes what the solver cannot model to hold in the rivals too: that is no proof.
        """
        query = self._query([pattern])
        matches = Pattern.may_match if hopeful else Pattern.must_match
        switches = {query.switch(neg(matches(rival, query))): rival for rival in rivals}
        query.complete()
        if query.solve(switches):
            return None
        needed = query.smallest_core(list(switches))
        if len(needed) > 1:
            needed = next(([name] for name in switches if not query.solve([name])), needed)
        return [switches[name] for name in needed]

    def witness(self, together: Sequence[Pattern], without: Sequence[Pattern]) -> str:
        """A module on whose root the matcher finds all of `together` and none of `without`."""
        wanted = [test.term for one in together for test in one.rules[0].tests]
        facts = find_example(self._query(together, without, Pattern.may_match), wanted)
        matcher = Matcher([rule for one in (*together, *without) for rule in one.rules])
        for apart in (False, True) if facts else ():
            try:
                text, offset = write_witness(facts or {}, apart)
                module = read_module(Source(text, "<witness>"), shipped)
                root = next(op for op in module.walk() if op.location.offset == offset)
                names = [match.rule.name for match in matcher.matches(root, SizeFacts())]
            except (MalformedError, PdlError):
                continue
            all_match = all(one.name in names for one in together)
            if all_match and not any(one.name in names for one in without):
                return text
        raise UndecidedError("no example that the matcher confirms could be built")

    def _query(
        self,
        together: Sequence[Pattern],
        without: Sequence[Pattern] = (),
        matches: Callable[[Pattern, Query], str] = Pattern.must_match,
    ) -> Query:
        query = Query(self._prover)
        for pattern in together:
            query.require(pattern.may_match(query))
        for pattern in without:
            query.require(neg(matches(pattern, query)))
        return query
