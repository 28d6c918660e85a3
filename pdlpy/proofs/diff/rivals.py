"""Narrows a comparison, without the solver, to the cases at which two rule sets could differ."""

from collections.abc import Collection, Hashable, Sequence
from itertools import takewhile
from typing import NamedTuple

from attrs import evolve

from pdlpy.proofs.diff.cases import DiffCase
from pdlpy.proofs.smt.overlap import Overlaps
from pdlpy.proofs.smt.prover import Pattern
from pdlpy.rules.rule import Test


class Sides(NamedTuple):
    """Cases of both rule sets, each in their order."""

    old: Sequence[DiffCase]
    new: Sequence[DiffCase]

    @property
    def size(self) -> int:
        return len(self.old) + len(self.new)

    def without(self, cases: Collection[DiffCase]) -> "Sides":
        return Sides(*([case for case in side if case not in cases] for side in self))


class Rivals:
    """A case is a twin of one in the other set if the two have the same canonical key.

    At an op where only twins hold, in the same order on both sides, the outcome is the same.
    """

    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        self._cases = [*sides.old, *sides.new]
        self._rank = {case: rank for rank, case in enumerate(self._cases)}
        self._patterns = [_as_pattern(case, rank) for case, rank in self._rank.items()]
        self._overlaps = Overlaps(self._patterns)
        unpaired: dict[Hashable, list[DiffCase]] = {}
        for case in reversed(sides.new):
            unpaired.setdefault(case.canonical_key, []).append(case)
        self.twins: dict[DiffCase, DiffCase] = {}  # from old to new
        for case in sides.old:
            if alike := unpaired.get(case.canonical_key):
                self.twins[case] = alike.pop()
        self.suspects = dict.fromkeys(self._suspects())  # one holds wherever the outcomes differ

    def _suspects(self) -> list[DiffCase]:
        paired = {*self.twins, *self.twins.values()}
        suspects = [case for case in self._cases if case not in paired]
        latest = -1
        for old, new in self.twins.items():
            if self._rank[new] < latest and self._overtakes_a_rival(old):
                suspects.append(old)
            latest = max(latest, self._rank[new])
        return suspects

    def _overtakes_a_rival(self, old: DiffCase) -> bool:
        rank, twins = self._rank, self.twins
        before = (case for case in self.around(old).old if case in twins and rank[case] < rank[old])
        return any(rank[twins[case]] > rank[twins[old]] for case in before)

    def behind_twins(self, sides: Sides) -> Sides:
        """Without the twins that lead both lists. Any op that one of them takes has one fate."""
        steady = {old: new for old, new in self.twins.items() if old not in self.suspects}
        kinds = {*steady, *steady.values()}
        leading = {case for side in sides for case in takewhile(kinds.__contains__, side)}
        while True:
            pairs = (pair for pair in steady.items() if leading.issuperset(pair))
            whole = {case for pair in pairs for case in pair}
            if whole == leading:
                return sides.without(leading)
            leading = {case for side in sides for case in takewhile(whole.__contains__, side)}

    def around(self, case: DiffCase) -> Sides:
        """The cases that might hold at an op where this one does, and itself."""
        rivals = self._overlaps.rivals(self._patterns[self._rank[case]])
        ranks = sorted([self._rank[case], *(int(rival.name) for rival in rivals)])
        old = [self._cases[rank] for rank in ranks if rank < len(self._sides.old)]
        return Sides(old, [self._cases[rank] for rank in ranks[len(old) :]])


def _as_pattern(case: DiffCase, rank: int) -> Pattern:
    tests = tuple(Test(test, case.rule.location) for test in case.condition.tests)
    rules = (evolve(case.rule, tests=tests),)
    return Pattern.of_matches(str(rank), case.rule.priority, rules)
