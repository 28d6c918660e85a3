"""The search for one shape: a climb from the fastest point so far to its neighbours.

Invariant: a candidate has a time only if IREE kept it, and a binary that held it gave the numbers
of IREE's own. Points at which the rules choose the same are one candidate.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from statistics import median

from attrs import Factory, define

from pdlpy.iree import choices
from pdlpy.iree.routes import Router, Wish
from pdlpy.iree.tuning.runtime import Timing
from pdlpy.iree.tuning.space import Point, Space
from pdlpy.reports.suggest.subject import subject_of
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.meanings.work import work_of

_MOST_MISSES = 200  # points in a row at which no rule applies, before a shape is given up


@define(eq=False)
class Candidate:
    """With no `point`, it is IREE's own choice. `problem` says why it was dropped."""

    point: Point | None
    wishes: Mapping[str, Wish]
    times: list[float] = Factory(list)
    problem: str | None = None

    @property
    def time(self) -> float:
        """Noise only ever adds, so of two times the lower counts, and of more the lower middle."""
        return median(sorted(self.times)[: (len(self.times) + 1) // 2])


class Shape:
    """The executables that compute the same on the same sizes. One rule would take them all."""

    def __init__(self, router: Router, space: Space, names: Sequence[str]) -> None:
        self.names = names
        self.dispatches = [export for name in names for export in router.own[name].exports]
        self.own = Candidate(None, {})
        self.candidates: list[Candidate] = []
        self.suspects: deque[Candidate] = deque()  # one in a binary that went wrong
        self.is_exhausted = False
        self._router, self._space = router, space
        self._visited: set[Point] = set()
        self._chosen: set[object] = set()
        self._centre: Point | None = None
        self._nearby: Iterator[Point] = iter(())

    def seconds_in(self, timing: Timing) -> float:
        if not timing.dispatches:
            return timing.total
        return sum(timing.dispatches.get(name, 0.0) for name in set(self.dispatches))

    @property
    def leaders(self) -> list[Candidate]:
        timed = (one for one in self.candidates if one.times and not one.problem)
        return sorted(timed, key=lambda candidate: candidate.time)

    def propose(self, hints: Iterable[Point], is_late: Callable[[], bool]) -> Candidate | None:
        """A new candidate. `hints` have done well for other shapes, and go first."""
        centre = next((one.point for one in self.leaders if one.point), self._space.start)
        if centre != self._centre:
            self._centre, self._nearby = centre, self._space.around(centre)
        misses = 0
        for points in hints, self._nearby:
            for point in points:
                if point in self._visited:
                    continue
                self._visited.add(point)
                if candidate := self._candidate(point):
                    self.candidates.append(candidate)
                    return candidate
                misses += not self.candidates
                if is_late() or misses > _MOST_MISSES:
                    self.is_exhausted = misses > _MOST_MISSES
                    return None
        self.is_exhausted = True
        return None

    def _candidate(self, point: Point) -> Candidate | None:
        rules = self._space.rules_at(point)
        if rules is None:
            return None
        wishes = {}
        for name in self.names:
            early, late = self._router.early.get(name), self._router.late[name]
            wish = Wish(
                choices.choose(rules, early)[0] if early else (), choices.choose(rules, late)[0]
            )
            if wish.early or wish.late:
                wishes[name] = wish
        chosen = tuple(
            (name, choice.place, *choice.settings.items())
            for name, wish in wishes.items()
            for choice in (*wish.early, *wish.late)
        )
        if not chosen or chosen in self._chosen:
            return None
        self._chosen.add(chosen)
        return Candidate(point, wishes)


def shapes_of(router: Router, space: Space) -> list[Shape]:
    groups: dict[object, list[str]] = {}
    for name, late in router.late.items():
        facts, view = size_facts(), router.early.get(name) or late
        subjects = [subject_of(op, facts, set()) for op in view.op.walk() if work_of(op, facts)]
        groups.setdefault(tuple(subjects) or name, []).append(name)
    return [Shape(router, space, names) for names in groups.values()]
