"""Pairs up the phases of two rule sets. If each pair does the same, so do the sets."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from pdlpy.proofs.diff.cases import Case, cases_of
from pdlpy.rules.rule import PatternSet


class Pair(NamedTuple):
    """The phases that have one turn. A set that has run out of phases has no rules here."""

    old: PatternSet
    new: PatternSet

    @property
    def title(self) -> str:
        old, new = map(_title, self)
        return f"in {old}" if old == new else f"between {old} of the old rules and {new} of the new"


def _title(phase: PatternSet) -> str:
    if phase.phase:
        return f"phase {phase.phase}"
    return "the only phase" if phase.rules else "no phase"


def paired(old: PatternSet, new: PatternSet) -> list[Pair]:
    """Names do not count, and nor does a phase that has nothing to do."""
    nothing = replace(new, rules=(), phases=())
    turns = zip_longest(old.live_phases, new.live_phases, fillvalue=nothing)
    return [Pair(*turn) for turn in turns]


def meetings(pairs: list[Pair]) -> Iterator[tuple[Case, Case]]:
    """Each case that has another turn on the other side, or none, with each case of its own set."""
    turns = [(cases_of(old), cases_of(new)) for old, new in pairs]
    for side in 0, 1:
        everyone = [case for turn in turns for case in turn[side]]
        for turn in turns:
            opposite = {case.essence for case in turn[1 - side]}
            for moved in (case for case in turn[side] if case.essence not in opposite):
                yield from ((moved, other) for other in everyone if other is not moved)
