"""Runs the patterns, and records from the run's events what became of each op."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from attrs import define, field

from pdlpy.ir.module import Module
from pdlpy.ir.nodes import Op
from pdlpy.matcher.misses import Miss, Misses
from pdlpy.matcher.tree import Match, Matcher
from pdlpy.records import frozen
from pdlpy.reports.reasons import Reasons
from pdlpy.rewrite import driver
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.result import Observer, Result
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.table import MEANINGS
from pdlpy.rules.rule import PatternSet, Rule
from pdlpy.source import Location

DRAFT_MARK = "pdlpy.draft"  # what `suggest` sets where it has no config to start from
RETYPED = "retyped, with no pattern"

Choice = Callable[[list[Miss]], Sequence[Miss]]


@frozen
class Failure:
    """A condition that an op failed. `location` is the condition's, in the rule file."""

    reason: str
    location: Location
    via: str | None
    advice: str | None


class NearMiss(NamedTuple):
    """A pattern that did not match an op, and why."""

    pattern: str
    failures: tuple[Failure, ...]


@define
class Outcome:
    """What matched at one op, and what came of it."""

    matched: dict[str, Rule] = field(factory=dict)
    winner: Rule | None = None
    erased_by: str | None = None
    refused: dict[str, str] = field(factory=dict)
    conversion: str | None = None  # what a conversion did with it, beside its patterns


class Recorder(Observer):
    """`outcomes` and `misses` are about one phase: that which is running, or else the last.

    `before_change` sees each op that is about to be rewritten, while it is still whole.
    `after_phase` is called while the IR is as the phase left it.
    """

    hears_every_match = True

    def __init__(self, patterns: PatternSet, only: str | None = None) -> None:
        self.vetoed: dict[Op, Rule] = {}  # taken or erased by a veto, and by no later phase
        self.winners: dict[Op, Rule] = {}  # the last to take each op, in any phase
        self.before_change: Callable[[Op, Outcome], None] = lambda op, outcome: None
        self.after_phase: Callable[[], None] = lambda: None
        self._served: set[Op] = set()  # roots of the rewrites that did something
        self.is_undone = False  # whether the last phase was a conversion that failed
        self._patterns = patterns
        self._only = only

    def starting(self, phase: PatternSet) -> None:
        self.phase = phase
        self.outcomes: dict[Op, Outcome] = {}
        self._rules: dict[str, dict[Rule, Meaning | None]] = {}  # by the name of their root
        self._meanings: dict[str, list[Meaning]] = {}
        self._misses: dict[tuple[str, tuple[str, ...]], Misses | None] = {}
        self._facts = size_facts()
        self._before = (self._served.copy(), self.winners.copy()) if phase.conversion else None

    def run(self, module: Module) -> Result:
        return driver.run(self._patterns, module, observer=self)

    def finished(self, result: Result) -> None:
        if self._before and not result.settled:  # the conversion has been undone
            self._served, self.winners = self._before
        self.is_undone = bool(self._before and not result.settled)
        for left in result.left:
            self.outcomes.setdefault(left.op, Outcome()).conversion = f"left: it {left.reason}"
        for refusal in result.refused:
            if refusal.op in self.outcomes:  # or it is a cast at a border
                self.outcomes[refusal.op].refused[refusal.pattern] = refusal.reason
        for op, outcome in self.outcomes.items():
            if result.settled and not (outcome.winner or outcome.refused or op.erased):
                outcome.matched.clear()  # a rewrite elsewhere came first, and undid the match
        self.after_phase()

    def retyping(self, ops: Sequence[Op]) -> None:
        for op in ops:
            outcome = self.outcomes.setdefault(op, Outcome())
            outcome.conversion = RETYPED
            self.before_change(op, outcome)

    def matched(self, matches: Sequence[Match]) -> None:
        outcome = self.outcomes.setdefault(matches[0].op, Outcome())
        outcome.matched |= {match.rule.name: match.rule for match in matches}

    def taking(self, winner: Match, matches: Sequence[Match]) -> None:
        outcome = self.outcomes[winner.op]
        outcome.winner = self.winners[winner.op] = winner.rule
        if winner.rule.veto:
            self.vetoed[winner.op] = winner.rule
        elif winner.op in self.vetoed and self.vetoed[winner.op].phase != winner.rule.phase:
            del self.vetoed[winner.op]
        self.before_change(winner.op, outcome)

    def planned(self, winner: Match, plan: Plan) -> None:
        keys = {key for attributes in plan.annotated.values() for key in attributes}
        if keys - {DRAFT_MARK} or plan.created or plan.replaced or plan.erased:
            self._served.add(winner.op)

    def erased(self, ops: Sequence[Op], by: Match) -> None:
        for op in ops:
            if by.rule.veto:
                self.vetoed[op] = by.rule
            else:
                self.vetoed.pop(op, None)
            for value in op.results:
                self._facts.forget(value)
            if op in self.outcomes and not self.outcomes[op].winner:
                self.outcomes[op].erased_by = by.rule.name

    def covers(self, op: Op) -> bool:
        return op not in self.vetoed and (op.erased or op in self._served)

    def taker(self, op: Op) -> Rule | None:
        """Of those in several phases, the last."""
        return self.vetoed.get(op) or self.winners.get(op)

    def misses(self, op: Op, choose: Choice, always: bool = False) -> list[NearMiss] | None:
        """None if no rule is meant for such an op. `always` counts the rules for any meaning."""
        if op.name not in self._rules:
            rules = self.phase.derived(Matcher).candidates(op.name)
            chosen = (rule for rule in rules if self._only in (None, rule.name))
            self._rules[op.name] = {rule: rule.graph.root_meaning for rule in chosen}
            self._meanings[op.name] = [m for m in MEANINGS if m in self._rules[op.name].values()]
        unlike = tuple(
            m.keyword for m in self._meanings[op.name] if not (always or m.resembles(op))
        )
        if (op.name, unlike) not in self._misses:
            asked = self._rules[op.name].items()
            rules = [rule for rule, meaning in asked if not (meaning and meaning.keyword in unlike)]
            self._misses[op.name, unlike] = Misses(rules, self._facts) if rules else None
        ranker = self._misses[op.name, unlike]
        if ranker is None:
            return None
        ranked, env = ranker.at(op)
        near = []
        for miss in choose(ranked):
            rule, failed = miss.rule, miss.told()
            words = Reasons(rule, env, self._rules[op.name])
            failures = (
                Failure(words.reason(t), t.location, t.via, words.advice(t)) for t in failed
            )
            near.append(NearMiss(rule.name, tuple(dict.fromkeys(failures))))
        return near


def why_uncovered(taker: Rule) -> str:
    """Of an op that this rule took, and that is not covered all the same."""
    return "vetoes this op" if taker.veto else "only claims this op, or marks it as a draft"
