"""Applies rules from a worklist, highest priority first, until none is left to apply."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from typing import Any

from attrs import frozen

from pdlpy import collector
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.module import Module
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.order import user_names
from pdlpy.matcher.evaluate import USERS, Environment, environment, evaluate
from pdlpy.matcher.tree import Match, Matcher
from pdlpy.matcher.users import UserIndexes
from pdlpy.rewrite.commit import Changes, commit
from pdlpy.rewrite.dependencies import Horizon
from pdlpy.rewrite.legality.checker import Safety
from pdlpy.rewrite.perform import make_plan, matched_ops
from pdlpy.rewrite.phases import Budget, run_phases
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.precedents import Precedents
from pdlpy.rewrite.refusal import FinalRefusalError, RefusedError
from pdlpy.rewrite.result import Application, Observer, Refusal, Result, Tie
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Erase, PatternSet, Replace, Rule

_CYCLE_WINDOW = 1_000
_QUICK_TO_MOVE = 8  # uses
_NEVER = -1  # an epoch that is always stale


def run(
    patterns: PatternSet,
    module: Module,
    max_rewrites: int | None = None,
    observer: Observer | None = None,
) -> Result:
    budget, observer = Budget(max_rewrites), observer or Observer()

    def run_phase(phase: PatternSet) -> Result:
        return _Run(phase, module, observer, budget).finish()

    with collector.paused():
        return run_phases(patterns, run_phase, observer)


def _only_priority(rules: Sequence[Rule]) -> int | None:
    """The priority of rules that all have the same, and that all replace or erase an op.

    Rules that see far are matched again at their turn, after any such rewrite. For these, that can
    be the only time. Python constraints are left out, since their calls can be watched.
    """
    priorities = {rule.priority for rule in rules}
    for rule in rules:
        takes_an_op_out = any(isinstance(action, Replace | Erase) for action in rule.actions)
        if not takes_an_op_out or any(test.term.uses_python for test in rule.tests):
            return None
    return priorities.pop() if len(priorities) == 1 else None


class _Queued:
    """An op's place in the queue, with what matched there at some epoch."""

    __slots__ = ("epoch", "matches", "op", "priority")

    def __init__(self, op: Op, priority: int, matches: list[Match], epoch: int) -> None:
        self.op, self.priority, self.matches, self.epoch = op, priority, matches, epoch

    def __lt__(self, other: _Queued) -> bool:
        return self.op.rank > other.op.rank


@frozen
class _Chosen:
    """The match that gets an op, with its checked plan, its ops, and all matches at that op."""

    match: Match
    plan: Plan
    ops: list[Op]
    matches: list[Match]


class _Run:
    """One application of a phase's rules to a module.

    Each op where something matches waits in a heap. The first is taken, its rewrite is planned,
    checked and committed, and the ops that this can affect are matched again.
    """

    def __init__(
        self, patterns: PatternSet, module: Module, observer: Observer, budget: Budget
    ) -> None:
        self.module = module
        self.observer = observer
        self.matcher = patterns.derived(Matcher)
        self.horizon = patterns.derived(Horizon)
        self.only_priority = patterns.derived(_only_priority) if self.horizon.is_unbounded else None
        self.facts = size_facts()
        self.queue: list[tuple[int, int, _Queued]] = []
        self.turns: dict[Op, _Queued] = {}  # the one entry for each op that is not stale
        self.claimed: set[Op] = set()
        self.safety = Safety()
        self.precedents = Precedents()
        self.epoch = 0  # counts the changes that a rule could see
        self.stale_before = 0  # a match of an earlier epoch may hold a value that was replaced
        self.users = UserIndexes()
        # The ops that match nothing, with the answers to the far-reaching questions that they got.
        self.failures: dict[Op, list[tuple[Term, Any]]] = {}
        self.budget = budget
        self.applied: list[Application] = []
        self.refused: dict[Op, dict[str, Refusal]] = {}  # each is tried again after a change
        self.passed_over: list[Refusal] = []  # at ops that a lower priority has then taken
        self.ties: list[Tie] = []

    def finish(self) -> Result:
        ops = list(self.module.walk())
        self.budget.allow_for(len(ops))
        while True:
            swept = self.epoch
            self.consider(ops)
            while self.queue:
                turn = heappop(self.queue)[2]
                if self.turns.get(turn.op) is not turn or turn.op.erased:
                    continue
                del self.turns[turn.op]
                if chosen := self.choose(turn):
                    if self.budget.is_spent:
                        return self.result("limit", chosen.match.rule.name)
                    self.carry_out(chosen)
            if self.epoch == swept or not (self.horizon.is_unbounded or self.refused):
                return self.result("fixed_point")
            ops = list(self.module.walk())

    def matches(self, op: Op) -> list[Match]:
        if op.erased or op in self.claimed:
            return []
        env = environment(op, self.facts)
        env[USERS] = self.users
        if op in self.failures:
            if self.still_fails(op, env):
                return []
            del self.failures[op]
        matches = self.matcher.attempt(op, env)
        if matches:
            self.observer.matched(matches)
        elif matches is None and self.horizon.is_unbounded:
            far = self.matcher.far_questions(op.name)
            self.failures[op] = [(asked, env[asked]) for asked in far if asked in env]
        return matches or []

    def still_fails(self, op: Op, env: Environment) -> bool:
        """A change near the op would have struck it from the failures, so only a far one counts."""
        wanted = self.matcher.far_questions(op.name)
        try:
            for asked, old in self.failures[op]:
                answer = evaluate(asked, env)
                if answer != old and answer in wanted[asked]:
                    return False
        except MalformedError:
            return False  # the matcher reports it
        return True

    def consider(self, ops: Iterable[Op]) -> None:
        is_root = self.matcher.is_root
        for op in ops:
            if not is_root(op.name):
                continue
            if self.only_priority is not None:
                self.enqueue_unmatched(op, self.only_priority)
            elif matches := self.matches(op):
                self.enqueue(op, matches[0].rule.priority, matches)
            else:
                self.turns.pop(op, None)
            if self.refused:
                self.refused.pop(op, None)

    def enqueue(self, op: Op, priority: int, matches: list[Match]) -> None:
        turn = self.turns[op] = _Queued(op, priority, matches, self.epoch)
        heappush(self.queue, (-priority, -op.offset, turn))

    def enqueue_unmatched(self, op: Op, priority: int) -> None:
        """Its place in the queue does not depend on what matches, so that can wait for its turn."""
        if op not in self.turns:
            op.parsed()  # text that cannot be read is reported before anything is changed
            self.enqueue(op, priority, [])
        self.turns[op].epoch = _NEVER
        if self.observer.hears_every_match:
            self.matches(op)

    def choose(self, turn: _Queued) -> _Chosen | None:
        """The best match at this op whose plan is safe, if it is that match's turn."""
        op, matches = turn.op, turn.matches
        if turn.epoch < (self.epoch if self.horizon.is_unbounded else self.stale_before):
            matches = self.matches(op)
        for match in matches:
            name, priority = match.rule.name, match.rule.priority
            if priority < turn.priority:
                self.enqueue(op, priority, matches)
                break
            try:
                plan, ops = self.checked_plan(match)
            except RefusedError as error:
                self.refused.setdefault(op, {})[name] = Refusal(name, op, str(error))
                if isinstance(error, FinalRefusalError):
                    break
            else:
                if op in self.refused:
                    self.refused[op].pop(name, None)
                return _Chosen(match, plan, ops, matches)
        return None

    def checked_plan(self, match: Match) -> tuple[Plan, list[Op]]:
        """The plan and the pattern's ops. Raises RefusedError."""
        rule, op, _ = match
        circumstances = self.precedents.circumstances(rule, op)
        if circumstances and (plan := self.precedents.copy(circumstances, op)):
            return plan, [op]
        plan = make_plan(match)
        ops = matched_ops(match, plan)
        self.safety.check(match, plan, ops)
        if circumstances:
            self.precedents.remember(circumstances, plan)
        return plan, ops

    def carry_out(self, chosen: _Chosen) -> None:
        match, plan, ops, matches = chosen.match, chosen.plan, chosen.ops, chosen.matches
        rule, op = match.rule, match.op
        if len(matches) > 1:
            behind = matches[matches.index(match) :]
            rivals = [rival.rule.name for rival in behind if rival.rule.priority == rule.priority]
            if len(rivals) > 1:
                self.ties.append(Tie(tuple(rivals), op))
        self.observer.taking(match, matches)
        self.observer.planned(match, plan)
        changes = self.commit(plan, ops)
        self.module.record(rule.name, changes)
        self.safety.follow(rule, plan, changes)
        restructured = bool(plan.erased or plan.created)
        self.applied.append(Application(rule.name, op, restructured, rule.phase))
        self.budget.spend(len(plan.made) + len(plan.outlined))
        if not op.erased and (plan.annotated or not plan.erased or op in plan.replaced):
            self.claimed.add(op)
        if op.erased or op in self.claimed:
            self.passed_over += self.refused.pop(op, {}).values()
        if changes.erased:
            self.observer.erased(changes.erased, match)
        self.follow_up(op, changes)

    def commit(self, plan: Plan, ops: list[Op]) -> Changes:
        if not self.users:
            return commit(plan, ops, self.can_wait)
        replaced = {
            old: new for op, values in plan.replaced.items() for old, new in zip(op.results, values)
        }
        moved = [(new, user) for old, new in replaced.items() for user, _ in old.uses]
        changes = commit(plan, ops)
        made = [(value, op) for op in changes.created for value in op.operand_list]
        gone = [inner for op in changes.erased for inner in op.walk()]
        self.users.follow(replaced, [*made, *moved], [*changes.rewired, *changes.annotated, *gone])
        return changes

    def can_wait(self, old: Value, new: Value) -> bool:
        """Whether the run has no need to hear which ops get the new value."""
        if old.use_count <= _QUICK_TO_MOVE or self.refused:
            return False
        if self.module.keeps_records or (self.horizon.is_unbounded and not self.facts.is_empty):
            return False
        if any(self.horizon.could_gain(name, new) for name in user_names(old)):
            return False
        self.stale_before = self.epoch + 1
        return True

    def follow_up(self, root: Op, changes: Changes) -> None:
        seen = []
        for op, keys in changes.annotated.items():
            if self.horizon.sees(op, keys, root):
                seen.append(op)
        if not (seen or changes.created or changes.erased or changes.rewired):
            return
        self.epoch += 1
        for op in (*seen, *changes.rewired):
            if turn := self.turns.get(op):
                turn.epoch = _NEVER  # it may still match, but not with the values that it had
        if self.horizon.is_unbounded:
            for op in (*seen, *changes.rewired, *changes.erased):
                for value in op.results:
                    self.facts.forget(value)
        if self.refused:
            # An op that could not be erased may just have lost its last use.
            unused = (value.definition for value in changes.recounted if not value.use_count)
            seen += [op for op in unused if op is not None and op in self.refused]
        seen.append(root)
        near = self.horizon.near(seen, changes)
        for op in near if self.failures else ():
            self.failures.pop(op, None)
        counts_uses = self.horizon.counts_uses
        self.consider(self.horizon.affected(seen, changes) if counts_uses else near)

    def result(self, stop_reason: str, *pending: str) -> Result:
        recent = self.applied[-min(_CYCLE_WINDOW, len(self.applied) // 2 + 1) :] if pending else []
        cycle = sorted({*pending, *(application.pattern for application in recent)})
        standing = (refusal for at_op in self.refused.values() for refusal in at_op.values())
        refused = (*self.passed_over, *standing)
        return Result(tuple(self.applied), refused, tuple(self.ties), stop_reason, tuple(cycle))
