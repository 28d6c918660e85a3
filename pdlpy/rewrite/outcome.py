"""What came of a run, as text and numbers. Unlike a Result it has no op, so workers can make it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from attrs import Factory

from pdlpy import files
from pdlpy.arguments import PATH, checked
from pdlpy.ir.module import Module
from pdlpy.records import frozen
from pdlpy.rewrite.result import Result
from pdlpy.source import Location


class Step(NamedTuple):
    """An Application without its op."""

    pattern: str
    restructured: bool
    phase: str | None


@frozen
class Notice:
    """A warning about one op."""

    location: Location
    message: str

    def __str__(self) -> str:
        return f"{self.location}: warning: {self.message}"


@frozen(eq=False, repr=False)
class Outcome:
    """What `apply_to_text` returns. `str(outcome)` is the new text."""

    name: str
    pieces: Callable[[], Iterable[str]]
    steps: Mapping[Step, int]  # how often each was taken, in the order of their first times
    ties: tuple[Notice, ...]  # in the order of the text
    refused: tuple[Notice, ...]  # likewise
    has_ops: bool
    settled: bool = True
    cycle: tuple[str, ...] = ()
    unsettled_phase: str | None = None
    left: tuple[Notice, ...] = ()
    retyped: Mapping[str, int] = Factory(dict)

    @property
    def counts(self) -> dict[str, int]:
        """How often each pattern was applied, most often first."""
        return counts_of(self.steps)

    @checked(path=PATH)
    def save(self, path: files.Path) -> None:
        """Write the text to a file, atomically."""
        files.replace_file(path, self.pieces())

    def __str__(self) -> str:
        return "".join(self.pieces())

    def __repr__(self) -> str:
        return f"<Outcome of {self.name}>"


def counts_of(steps: Mapping[Step, int]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for step, times in steps.items():
        counts[step.pattern] += times
    return dict(counts.most_common())


def outcome_of(module: Module, result: Result) -> Outcome:
    steps = Counter((done.pattern, done.restructured, done.phase) for done in result.applied)
    tie = "tie at equal priority; the first in sort order wins"
    ties = [Notice(one.op.location, f"{' and '.join(one.patterns)} {tie}") for one in result.ties]
    refused = [
        Notice(refusal.op.location, f"{refusal.pattern} was not applied: {refusal.reason}")
        for refusal in result.refused
    ]
    return Outcome(
        module.name,
        module.pieces,
        {Step(*step): times for step, times in steps.items()},
        _in_order(ties),
        _in_order(refused),
        bool(steps) or any(module.walk()),
        result.settled,
        result.cycle,
        result.unsettled_phase,
        tuple(Notice(one.op.location, str(one)) for one in result.left),
        result.retyped,
    )


def _in_order(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    return tuple(sorted(notices, key=lambda notice: notice.location.offset))
