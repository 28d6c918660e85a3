"""Follows a rule to those that match what it makes, until it matches again itself."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

from attrs import evolve

from pdlpy.dialects.registry import FindDefinition
from pdlpy.matcher.tree import question
from pdlpy.proofs.check.cycles.supply import growth, is_outlining, spares_its_root
from pdlpy.proofs.check.cycles.symbolic import AnyOp, MadeOp, SymbolicRewrite, SymbolicState
from pdlpy.records import frozen
from pdlpy.rules import build
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Rule
from pdlpy.rules.terms import ROOT

_MOST_CHAINS = 100  # that are followed from one rule
_MOST_OUTCOMES = 8  # of one rewrite with branches
_MOST_REPEATS = 2  # of a rule in a chain


@frozen
class Chain:
    """Rules that fire one after another, with the state before each and after the last."""

    rules: tuple[Rule, ...] = ()
    states: tuple[SymbolicState, ...] = (SymbolicState(),)
    growth: float = 0

    @property
    def tests(self) -> tuple[Term, ...]:
        return self.states[-1].tests


class Chains:
    """The chains that some rules of one phase can form."""

    def __init__(self, rules: Sequence[Rule], find: FindDefinition) -> None:
        self._find = find
        self._rules = rules
        self._growth = {rule: growth(rule) for rule in rules}

    def closed(self, start: Rule) -> Iterator[Chain]:
        """Those that come back to this rule's pattern with no less IR, shortest first."""
        pending = deque(self._longer(Chain(), start, ROOT))
        for _ in range(_MOST_CHAINS):
            if not pending:
                return
            chain = pending.popleft()
            for rule, op in self._next(chain):
                if rule.name == start.name:
                    if chain.growth >= 0:
                        yield from islice(self._longer(chain, rule, op), 1)
                elif self._is_worth_following(chain, rule):
                    pending += self._longer(chain, rule, op)

    def _is_worth_following(self, chain: Chain, rule: Rule) -> bool:
        """Whether the chain can be part of a cycle, and has not shrunk the IR below its input.

        A whole cycle does not shrink the IR. Started where the IR is smallest, no prefix of it does
        either, and every rule is tried as a start. So a prefix that shrinks it can be dropped.
        """
        added = self._growth[rule]
        is_affordable = chain.growth + added >= 0 or added >= 0
        return is_affordable and chain.rules.count(rule) < _MOST_REPEATS

    def _next(self, chain: Chain) -> Iterator[tuple[Rule, AnyOp]]:
        for op in chain.states[-1].roots:
            if not isinstance(op, MadeOp):
                yield from ((rule, op) for rule in chain.rules[:1] if spares_its_root(rule))
            elif op.name is None:
                is_a_copy = is_outlining(chain.rules[-1])
                yield from ((r, op) for r in self._rules if not (is_a_copy and is_outlining(r)))
            else:
                for rule in self._rules:
                    if op.name in (rule.graph.root_names or [op.name]):
                        yield rule, op

    def _longer(self, chain: Chain, rule: Rule, op: AnyOp) -> Iterator[Chain]:
        state = chain.states[-1]
        rewrite = SymbolicRewrite(state, op, self._find)
        tests = _tests(rule, rewrite)
        if tests is None:
            return
        together = tuple(dict.fromkeys([*state.tests, *filter(None, tests)]))
        if _contradict(together):
            return
        others = (root for root in state.roots if root is not op or spares_its_root(rule))
        rewrite.state = evolve(state, tests=together, roots=tuple(others))
        for outcome in islice(rewrite.outcomes(rule.actions), _MOST_OUTCOMES):
            total = chain.growth + self._growth[rule]
            yield Chain((*chain.rules, rule), (*chain.states, outcome), total)

    def keeping_out(self, chain: Chain, intruder: Rule) -> Iterator[Term]:
        """Tests of the input, for this rule to match nowhere along the chain."""
        matched = [(chain.states[0], op) for op in chain.rules[0].ops if not op.late]
        made = [(state, op) for state in chain.states[1:-1] for op in state.roots]
        for state, op in matched + made:
            if tests := _tests(intruder, SymbolicRewrite(state, op, self._find)):
                yield build.negate(build.all_of(filter(None, tests)))


def _tests(rule: Rule, rewrite: SymbolicRewrite) -> list[Term | None] | None:
    """The rule's conditions as tests of the input, or None if one of them cannot hold."""
    tests = []
    for test in rule.conditions:
        found = rewrite.on_input(test.term)
        if found and found.constant and found.value is not True:
            return None
        tests.append(found)
    return tests


def _contradict(tests: Sequence[Term]) -> bool:
    """As far as that shows without the solver."""
    answers: dict[Term, object] = {}
    questions = (question(test) for test in tests)
    return any(answers.setdefault(asked, answer) != answer for asked, answer in questions)
