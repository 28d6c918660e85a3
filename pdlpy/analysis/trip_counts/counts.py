"""A number of runs: the figure that reports use, its proved bounds, and why they differ."""

from __future__ import annotations

from enum import Enum, auto

from attrs import evolve

from pdlpy.records import frozen

# Calls that double at each level would otherwise give numbers as long as the file.
_MOST_RUNS = 1 << 64


class Doubt(Enum):
    LOOP = auto()
    BRANCH = auto()
    RECURSION = auto()
    UNKNOWN_OP = auto()
    LAUNCH = auto()
    NO_DISPATCH = auto()
    TOO_OFTEN = auto()
    AT_LOAD = auto()
    OTHER_VARIANT = auto()
    UNREACHED = auto()


@frozen
class RunCount:
    """`least` and `most` are proved bounds, and `counted` is the estimate that reports use.

    That takes every branch, and gives a loop its fewest turns, but at least one.
    """

    counted: int
    least: int
    most: int | None
    doubts: frozenset[Doubt] = frozenset()

    def plus(self, other: RunCount) -> RunCount:
        most = None if self.most is None or other.most is None else self.most + other.most
        doubts = self.doubts | other.doubts
        return _capped(
            RunCount(self.counted + other.counted, self.least + other.least, most, doubts)
        )

    def times(self, other: RunCount) -> RunCount:
        if self.most == 0 or other.most == 0:
            return self if self.most == 0 else other
        most = None if self.most is None or other.most is None else self.most * other.most
        doubts = self.doubts | other.doubts
        return _capped(
            RunCount(self.counted * other.counted, self.least * other.least, most, doubts)
        )


def _capped(count: RunCount) -> RunCount:
    if count.counted > _MOST_RUNS:
        least = min(count.least, _MOST_RUNS)
        return RunCount(_MOST_RUNS, least, None, count.doubts | {Doubt.TOO_OFTEN})
    return evolve(count, most=None) if (count.most or 0) > _MOST_RUNS else count


def exactly(runs: int, *doubts: Doubt) -> RunCount:
    return RunCount(runs, runs, runs, frozenset(doubts))


def turns(least: int, most: int | None) -> RunCount:
    if least == most:
        return exactly(least)
    return RunCount(max(1, least), least, most, frozenset({Doubt.LOOP}))


def tests_for(body: RunCount) -> RunCount:
    """A loop's condition is tested once more than its body runs."""
    return turns(body.least + 1, None if body.most is None else body.most + 1)


def unknown(doubt: Doubt) -> RunCount:
    return RunCount(1, 0, None, frozenset({doubt}))


NEVER, ONCE = exactly(0), exactly(1)
MAYBE = RunCount(1, 0, 1, frozenset({Doubt.BRANCH}))
ANY_TURNS = turns(0, None)
