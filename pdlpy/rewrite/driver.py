"""Applies rules from a worklist, highest priority first, until none is left to apply."""

from __future__ import annotations

from collections.abc import Iterable
from heapq import heappop, heappush

from pdlpy import collector
from pdlpy.facts.sizes.inference import SizeFacts
from pdlpy.ir.module import Module
from pdlpy.ir.nodes import Op
from pdlpy.matcher.evaluate import evaluate
from pdlpy.matcher.tree import Match, Matcher
from pdlpy.rewrite import safety
from pdlpy.rewrite.commit import Changes, commit
from pdlpy.rewrite.perform import make_plan
from pdlpy.rewrite.plan import RefusedError, Rewriter
from pdlpy.rewrite.reach import Reach
from pdlpy.rewrite.result import Application, Observer, Refusal, Result, Tie
from pdlpy.rules.model import PatternSet

_BASE_REWRITES, _REWRITES_PER_OP = 10_000, 10
_NEW_OPS_PER_REWRITE = 20
_CYCLE_WINDOW = 1_000


def run(
    patterns: PatternSet,
    module: Module,
    max_rewrites: int | None = None,
    observer: Observer | None = None,
) -> Result:
    with collector.paused():
        return _Run(patterns, module, observer or Observer()).finish(max_rewrites)


class _Turn:
    """An op's place in the queue, with what matched there at some epoch."""

    __slots__ = ("epoch", "matches", "op", "priority")

    def __init__(self, op: Op, priority: int, matches: list[Match], epoch: int) -> None:
        self.op, self.priority, self.matches, self.epoch = op, priority, matches, epoch

    def __lt__(self, other: _Turn) -> bool:
        return self.op._rank > other.op._rank


class _Run:
    def __init__(self, patterns: PatternSet, module: Module, observer: Observer) -> None:
        self.module = module
        self.observer = observer
        self.matcher = Matcher.of(patterns)
        if "reach" not in patterns._compiled:
            patterns._compiled["reach"] = Reach(patterns._rules)
        self.reach: Reach = patterns._compiled["reach"]
        self.facts = SizeFacts()
        self.queue: list[tuple[int, int, _Turn]] = []
        self.turns: dict[Op, _Turn] = {}  # the one entry for each op that is not stale
        self.claimed: set[Op] = set()
        self.epoch = 0  # counts the changes that a rule could see
        self.created = 0
        self.applied: list[Application] = []
        self.refused: dict[Op, dict[str, Refusal]] = {}
        self.ties: list[Tie] = []

    def finish(self, limit: int | None) -> Result:
        ops = list(self.module.walk())
        if limit is None:
            limit = _BASE_REWRITES + _REWRITES_PER_OP * len(ops)
        while True:
            swept = self.epoch
            self.consider(ops)
            while self.queue:
                turn = heappop(self.queue)[2]
                if self.turns.get(turn.op) is not turn or turn.op._erased:
                    continue
                del self.turns[turn.op]
                if chosen := self.choose(turn):
                    if len(self.applied) >= limit or self.created > limit * _NEW_OPS_PER_REWRITE:
                        return self.result("limit", chosen[0].rule.name)
                    self.carry_out(*chosen)
            if self.epoch == swept or not (self.reach.far_sighted or self.refused):
                return self.result("fixed_point")
            ops = list(self.module.walk())

    def matches(self, op: Op) -> list[Match]:
        if op._erased or op in self.claimed:
            return []
        matches = self.matcher.matches(op, self.facts)
        if matches:
            self.observer.matched(matches)
        return matches

    def consider(self, ops: Iterable[Op]) -> None:
        is_root = self.matcher.is_root
        for op in ops:
            if not is_root(op.name):
                continue
            if matches := self.matches(op):
                self.enqueue(op, matches[0].rule.priority, matches)
            else:
                self.turns.pop(op, None)
            if self.refused:
                self.refused.pop(op, None)

    def enqueue(self, op: Op, priority: int, matches: list[Match]) -> None:
        turn = self.turns[op] = _Turn(op, priority, matches, self.epoch)
        heappush(self.queue, (-priority, -op._start, turn))

    def choose(self, turn: _Turn) -> tuple[Match, Rewriter, list[Match]] | None:
        """The best match at this op whose plan is safe, if it is that match's turn."""
        op, matches = turn.op, turn.matches
        if turn.epoch < 0 or (turn.epoch != self.epoch and self.reach.far_sighted):
            matches = self.matches(op)
        for match in matches:
            name, priority = match.rule.name, match.rule.priority
            if priority < turn.priority:
                self.enqueue(op, priority, matches)
                break
            try:
                plan = make_plan(match)
                safety.check(plan)
            except RefusedError as error:
                self.refused.setdefault(op, {})[name] = Refusal(name, op, str(error))
            else:
                self.refused.get(op, {}).pop(name, None)
                return match, plan, matches
        return None

    def carry_out(self, match: Match, plan: Rewriter, matches: list[Match]) -> None:
        rule, op = match.rule, match.op
        if len(matches) > 1:
            behind = matches[matches.index(match) :]
            rivals = [one.rule.name for one in behind if one.rule.priority == rule.priority]
            if len(rivals) > 1:
                self.ties.append(Tie(tuple(rivals), op))
        self.observer.taking(match, matches)
        matched = [evaluate(one, match.env) for one in rule.ops[1:]] if plan._erased else []
        if op not in plan._erased:
            matched.append(op)
        changes = commit(plan, matched)
        self.applied.append(Application(rule.name, op))
        self.created += len(plan._created)
        if not op._erased and (plan._annotated or not plan._erased):
            self.claimed.add(op)
        if changes.erased:
            self.observer.erased(changes.erased, match)
        self.follow_up(op, changes)

    def follow_up(self, root: Op, changes: Changes) -> None:
        seen = [op for op, keys in changes.annotated.items() if self.reach.sees(op, keys, root)]
        if not (seen or changes.created or changes.erased):
            return
        self.epoch += 1
        for op in (*seen, *changes.rewired):
            if turn := self.turns.get(op):
                turn.epoch = -1  # it may still match, but not with the values that it had
        if self.reach.far_sighted:
            for op in (*seen, *changes.rewired, *changes.erased):
                for value in op._results:
                    self.facts.forget(value)
        if self.refused:
            # An op that could not be erased may just have lost its last use.
            unused = (value.definition for value in changes.recounted if not value._use_count)
            seen += [op for op in unused if op is not None and op in self.refused]
        self.consider(self.reach.affected([*seen, root], changes))

    def result(self, stop_reason: str, *pending: str) -> Result:
        recent = self.applied[-min(_CYCLE_WINDOW, len(self.applied) // 2 + 1) :] if pending else []
        cycle = sorted({*pending, *(one.pattern for one in recent)})
        refused = tuple(one for at_op in self.refused.values() for one in at_op.values())
        return Result(tuple(self.applied), refused, tuple(self.ties), stop_reason, tuple(cycle))
