"""What a run did, and the events that reports are built from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from attrs import Factory, evolve

from pdlpy.ir.nodes import Op
from pdlpy.matcher.tree import Match
from pdlpy.records import frozen
from pdlpy.rewrite.commit import Changes
from pdlpy.rewrite.plan import Plan
from pdlpy.rules.rule import PatternSet
from pdlpy.source import plural


@frozen
class Application:
    """A pattern's rewrite was made at this op, its root."""

    pattern: str
    op: Op
    restructured: bool = False
    """Whether it made or erased ops, and did not only annotate."""
    phase: str | None = None


@frozen
class Refusal:
    """A pattern matched, but its rewrite could not be made safely."""

    pattern: str
    op: Op
    reason: str


@frozen
class Tie:
    """Patterns of one priority matched at one op. The first name in sort order took it."""

    patterns: tuple[str, ...]
    op: Op


@frozen
class Leftover:
    """An op that a conversion could not convert."""

    op: Op
    reason: str
    """It follows the op's name, as "is illegal" does."""
    nearest: str | None = None
    """The pattern that came nearest to taking it, and why it did not."""

    def __str__(self) -> str:
        return f"{self.op.name} {self.reason}" + (f"\n  {self.nearest}" if self.nearest else "")


@frozen
class Result:
    """What `apply` returns."""

    applied: tuple[Application, ...]
    refused: tuple[Refusal, ...]
    ties: tuple[Tie, ...]
    stop_reason: str
    """ "fixed_point"; "limit" if rewriting did not settle; "unconverted" if a conversion failed;
    "stopped" if `stop_after` left work undone."""
    cycle: tuple[str, ...] = ()
    """The patterns that were still firing at the limit."""
    unsettled_phase: str | None = None
    """The phase that did not settle, or failed. The phases after it were not run."""
    left: tuple[Leftover, ...] = ()
    """What made a conversion fail, or else what partial ones have left."""
    retyped: Mapping[str, int] = Factory(dict)
    """For each conversion, how many ops took their new types with no pattern."""

    @property
    def settled(self) -> bool:
        return self.stop_reason == "fixed_point"

    @property
    def failure(self) -> str | None:
        """Why the run stopped early, if it did."""
        if self.stop_reason == "stopped":
            return f"it was stopped after {plural(len(self.applied), 'rewrite')}"
        if self.stop_reason == "unconverted":
            first = self.left[0]
            more = f" (and {plural(len(self.left) - 1, 'more op')})" if self.left[1:] else ""
            left = f"the {first.op.name} at {first.op.location}, which {first.reason}{more}"
            return f"conversion {self.unsettled_phase} fails: it leaves {left}"
        return (
            None
            if self.settled
            else f"rewriting did not settle; still firing: {', '.join(self.cycle)}"
        )

    @property
    def counts(self) -> dict[str, int]:
        """How often each pattern was applied, most often first."""
        return dict(Counter(application.pattern for application in self.applied).most_common())


def joined(phases: Sequence[Result]) -> Result:
    """The result of a whole run, from those of its phases."""
    return evolve(
        phases[-1],
        applied=tuple(application for phase in phases for application in phase.applied),
        refused=tuple(refusal for phase in phases for refusal in phase.refused),
        ties=tuple(tie for phase in phases for tie in phase.ties),
        left=tuple(one for phase in phases for one in phase.left if not one.op.erased)
        if phases[-1].settled
        else phases[-1].left,
        retyped={name: count for phase in phases for name, count in phase.retyped.items()},
    )


class Observer:
    """Hears of a run's events, each while the IR is still as the matcher saw it."""

    hears_every_match = False  # even at an op that is gone before its turn
    has_seen_enough = False  # the run then stops before its next rewrite
    stops_before_retyping = True  # and before a conversion's next step

    def starting(self, phase: PatternSet) -> None:
        """These rules run next. A file with no phases runs as one."""

    def finished(self, result: Result) -> None:
        """The phase is over, and this is what it alone did."""

    def sweeping(self, ops: int) -> None:
        """The worklist takes in all of this many ops, as it does when a phase starts."""

    def turn(self, priority: int) -> None:
        """The next rewrite's root waited at this priority. It may match a higher one by now."""

    def matched(self, matches: Sequence[Match]) -> None:
        """These patterns match at one op. An op can be matched again after a change."""

    def taking(self, winner: Match, matches: Sequence[Match]) -> None:
        """The winner's rewrite is about to be committed."""

    def planned(self, winner: Match, plan: Plan) -> None:
        """This is all that the winner's rewrite is about to do."""

    def committed(self, winner: Match, plan: Plan, changes: Changes) -> None:
        """It has been done. Unlike at the other events, the IR has changed."""

    def erased(self, ops: Sequence[Op], by: Match) -> None:
        """A rewrite has removed these ops."""

    def retyping(self, ops: Sequence[Op]) -> None:
        """A conversion is about to give these ops their new types."""
