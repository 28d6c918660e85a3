"""Chooses the ops to draft patterns for."""

from collections.abc import Callable, Iterator

from pdlpy.ir.module import Module, source_of
from pdlpy.ir.nodes import Op
from pdlpy.ir.places import starts_at
from pdlpy.records import frozen
from pdlpy.reports.coverage.compute import Weighed, weigh
from pdlpy.reports.outcomes import Recorder
from pdlpy.reports.suggest.subject import Subject
from pdlpy.rules.rule import PatternSet, Rule
from pdlpy.source import PdlError


@frozen
class Target:
    """An op, which stands for all those of its shape. `taker` is the rule that has it now."""

    op: Op
    runs: int
    flops: int
    taker: Rule | None
    split: tuple[Module, Op] | None = None  # what IREE will make of it

    @property
    def seen(self) -> Op:
        """The op that a draft is for."""
        return self.split[1] if self.split else self.op


class Trial:
    """What patterns do to a copy of the module, told of the module's own ops."""

    def __init__(self, patterns: PatternSet, module: Module) -> None:
        copy = module.copy()
        self._twins = dict(zip(module.walk(), copy.walk()))
        self._recorder = Recorder(patterns)
        result = self._recorder.run(copy)
        self._refusals: dict[Op, dict[str, str]] = {}
        for refusal in result.refused:
            self._refusals.setdefault(refusal.op, {})[refusal.pattern] = refusal.reason
        if result.stop_reason == "unconverted":
            raise PdlError(f"{result.failure}")
        if not result.settled:
            raise PdlError(f"the rewrites of {patterns.name} do not settle on {module.name}")

    def taker(self, op: Op) -> Rule | None:
        return self._recorder.taker(self._twins[op])

    def is_covered(self, op: Op) -> bool:
        return self._recorder.covers(self._twins[op])

    def refusals(self, op: Op) -> dict[str, str]:
        return self._refusals.get(self._twins[op], {})


def uncovered(module: Module, trial: Trial, describe: Callable[[Op], Subject]) -> Iterator[Target]:
    """One op of each shape, costliest first."""
    groups: dict[object, dict[Op, Weighed]] = {}
    for op, weighed in weigh(list(module.walk())).items():
        if weighed.runs.counted and not trial.is_covered(op):
            shape = op.name if op.opaque else describe(op)
            groups.setdefault((shape, trial.taker(op)), {})[op] = weighed
    for group in sorted(groups.values(), key=_cost, reverse=True):
        op = max(group, key=lambda member: group[member].flops)
        flops, _, runs = _cost(group)
        yield Target(op, runs, flops, trial.taker(op))


def _cost(group: dict[Op, Weighed]) -> tuple[int, int, int]:
    """As `coverage` ranks them."""
    ops = group.values()
    most = sum(op.most_flops or 0 for op in ops)
    return sum(op.flops for op in ops), most, sum(op.runs.counted for op in ops)


def at_line(module: Module, trial: Trial, line: int) -> Target:
    """Inside the body of a contraction or the like, that op is meant."""
    ops = list(module.walk())
    starts, weighed = starts_at(source_of(module), ops, line), weigh(ops)
    there = [op for op in ops if op.location.line and op.location.offset in starts]
    starting = [op for op in there if op.location.line == line]
    op = next((candidate for candidate in there if candidate in weighed), None) or next(
        iter(starting), None
    )
    if op is None:
        raise PdlError(f"no op starts on line {line} of {module.name}")
    cost = weighed.get(op)
    return Target(op, cost.runs.counted if cost else 0, cost.flops if cost else 0, trial.taker(op))
