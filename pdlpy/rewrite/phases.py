"""Runs the phases of a pattern set one after another, under one limit on rewrites."""

from collections.abc import Callable

from pdlpy.rewrite.result import Observer, Result
from pdlpy.rules.rule import PatternSet

_BASE_REWRITES, _REWRITES_PER_OP = 10_000, 10
_NEW_OPS_PER_REWRITE = 20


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

    def spend(self, new_ops: int) -> None:
        self._rewrites += 1
        self._new_ops += new_ops

    @property
    def is_spent(self) -> bool:
        limit = self._limit or 0
        return self._rewrites >= limit or self._new_ops > limit * _NEW_OPS_PER_REWRITE


def run_phases(
    patterns: PatternSet, run_phase: Callable[[PatternSet], Result], observer: Observer
) -> Result:
    """Nothing but the IR goes from one phase to the next. One that does not settle is the last."""
    results = []
    for phase in patterns.by_phase:
        observer.starting(phase)
        result = run_phase(phase)
        observer.finished(result)
        results.append(result)
        if not result.settled:
            break
    return Result(
        applied=tuple(application for each in results for application in each.applied),
        refused=tuple(refusal for each in results for refusal in each.refused),
        ties=tuple(tie for each in results for tie in each.ties),
        stop_reason=result.stop_reason,
        cycle=result.cycle,
        unsettled_phase=None if result.settled else phase.phase,
    )
