"""Keeps the books of a run: what was applied, refused and claimed, and how much may still be."""

from collections.abc import Sequence

from attrs import evolve

from pdlpy.ir.module import Module
from pdlpy.ir.nodes import Op
from pdlpy.matcher.tree import Match
from pdlpy.rewrite.commit import Changes
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rewrite.result import Application, Observer, Refusal, Result, Tie

_BASE_REWRITES, _REWRITES_PER_OP = 10_000, 10
_NEW_OPS_PER_REWRITE = 20
_CYCLE_WINDOW = 1_000  # the last rewrites, whose patterns are blamed if a run does not settle


class Budget:
    """How much a run may rewrite, in all of its phases together."""

    def __init__(self, limit: int | None) -> None:
        self._limit = limit
        self._rewrites = 0
        self._new_ops = 0

    def allow_for(self, ops: int) -> None:
        """Only the first call counts: the default limit goes by the size of the input."""
        if self._limit is None:
            self._limit = _BASE_REWRITES + _REWRITES_PER_OP * ops

    def spend(self, new_ops: int, rewrites: int = 1) -> None:
        self._rewrites += rewrites
        self._new_ops += new_ops

    @property
    def is_spent(self) -> bool:
        limit = self._limit or 0
        return self._rewrites >= limit or self._new_ops > limit * _NEW_OPS_PER_REWRITE


class Log:
    """What one phase has done so far. It tells the observer too."""

    def __init__(self, module: Module, budget: Budget, observer: Observer) -> None:
        self.budget = budget
        self.observer = observer
        # Roots that outlived their rewrite. They are the root of no other match, or a rule that
        # annotates would fire for ever.
        self.claimed: set[Op] = set()
        # By op and pattern. A driver forgets those of an op when it tries that op afresh.
        self.refused: dict[Op, dict[str, Refusal]] = {}
        self._module = module
        self._passed_over: list[Refusal] = []  # at ops that another pattern has then taken
        self._applied: list[Application] = []
        self._ties: list[Tie] = []

    def refuse(self, match: Match, reason: RefusedError) -> None:
        name, op = match.rule.name, match.op
        self.refused.setdefault(op, {})[name] = Refusal(name, op, str(reason))

    def accept(self, match: Match, plan: Plan, matches: Sequence[Match]) -> None:
        """The plan is about to be committed. `matches` has all those at the op, best first."""
        rule, op = match.rule, match.op
        if op in self.refused:
            self.refused[op].pop(rule.name, None)
        if len(matches) > 1:
            behind = (rival.rule for rival in matches[matches.index(match) :])
            equals = tuple(rival.name for rival in behind if rival.priority == rule.priority)
            if len(equals) > 1:
                self._ties.append(Tie(equals, op))
        self.observer.taking(match, matches)
        self.observer.planned(match, plan)

    def committed(self, match: Match, plan: Plan, changes: Changes) -> None:
        rule, op = match.rule, match.op
        self._module.record(rule.name, changes)
        restructured = bool(plan.erased or plan.created)
        self._applied.append(Application(rule.name, op, restructured, rule.phase))
        self.budget.spend(len(plan.made) + len(plan.outlined))
        if not op.erased and (plan.annotated or not plan.erased or op in plan.replaced):
            self.claimed.add(op)
        if op in self.refused and (op.erased or op in self.claimed):
            self._passed_over += self.refused.pop(op).values()
        self.observer.committed(match, plan, changes)
        if changes.erased:
            self.observer.erased(changes.erased, match)

    def stopped(self, phase: str | None) -> Result:
        return evolve(self.result(), stop_reason="stopped", unsettled_phase=phase)

    def result(self, unsettled: Match | None = None) -> Result:
        """`unsettled` is the match that was next when the budget ran out."""
        standing = (refusal for at_op in self.refused.values() for refusal in at_op.values())
        done = tuple(self._applied), (*self._passed_over, *standing), tuple(self._ties)
        if unsettled is None:
            return Result(*done, "fixed_point")
        recent = self._applied[-min(_CYCLE_WINDOW, len(self._applied) // 2 + 1) :]
        cycle = sorted({unsettled.rule.name, *(application.pattern for application in recent)})
        return Result(*done, "limit", tuple(cycle), unsettled.rule.phase)
