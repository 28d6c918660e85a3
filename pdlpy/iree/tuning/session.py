"""One run of `tune`: measure IREE's own binary, search, hold the finals, and confirm the rules.

Invariant: a rule is written only for a candidate that kept the numbers and beat IREE's own choice
by more than the noise. Unless the run is interrupted, the file as written has been compiled, has
kept the numbers, and is what the time "after" was measured on.
"""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from statistics import median
from tempfile import TemporaryDirectory

from attrs import evolve

from pdlpy.frontend import loader
from pdlpy.iree.build import for_the_target, link, wishes_of
from pdlpy.iree.model import Model, restructures
from pdlpy.iree.routes import Router
from pdlpy.iree.tools import Iree
from pdlpy.iree.tuning.calls import calls_of
from pdlpy.iree.tuning.report import TuneReport, summary_of
from pdlpy.iree.tuning.runtime import RunError, Runtime, device_for
from pdlpy.iree.tuning.search import Candidate, Shape, shapes_of
from pdlpy.iree.tuning.space import Space
from pdlpy.iree.tuning.trials import Binary, Trial, Workshop
from pdlpy.iree.tuning.winners import rules_text
from pdlpy.programs import TimeLimitError
from pdlpy.records import frozen
from pdlpy.rules.natives import Natives
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError, Source

_LEAST_SHARE = 0.01  # of all dispatches' time, for a shape to be worth tuning
_GLANCE, _LOOK = 0.03, 0.1  # seconds for one timing, in the search and at most after it
_CLOSE = 1.1  # a candidate within this of the best is timed twice
_FINALISTS = 4
_LEAST_TURNS, _TURNS = 3, 7
_MARGIN, _HASTY_MARGIN = 0.97, 0.9  # of IREE's time, which a winner must be under
_PATIENCE, _LEAST_PATIENCE = 5, 10.0  # times IREE's own build, and seconds, for any one run


@frozen
class Budget:
    seconds: float
    jobs: int
    progress: Callable[[int, int], None] | None


def tune_model(
    patterns: PatternSet,
    model: Model,
    iree: Iree,
    device: str | None,
    run_flags: Sequence[str],
    budget: Budget,
) -> TuneReport:
    start, notes = time.monotonic(), list[str]()
    if rewriting := next(filter(restructures, patterns.rules), None):
        problem = f"{rewriting.name} rewrites ops, and a search space may only annotate them"
        raise PdlError(problem, rewriting.location)
    router = model.router(iree.quiet)
    device = device_for(iree, router.program, device)
    calls = calls_of(router.program, run_flags)
    space = Space(for_the_target(patterns, router, notes))
    about = os.path.basename(patterns.name), os.path.basename(model.path or "a model"), device
    with TemporaryDirectory(prefix="pdlpy-") as folder:
        own = os.path.join(folder, "own.vmfb")
        link(router, {}, own)
        flags = [flag for flag in run_flags if not flag.startswith("--function=")]
        runtime = Runtime(iree, device, flags, calls, own)
        session = _Session(router, runtime, space, own, budget, start)
        is_interrupted, after = False, None
        try:
            session.search()
            session.hold_finals()
            after = session.confirm(rules_text(router, space, session.winners, about, None), notes)
        except KeyboardInterrupt:
            is_interrupted = True
    before = median(session.totals)
    times = None if after is None else (before, after)
    text = rules_text(router, space, session.winners, about, times)
    tried = [shape for shape in session.shapes if shape.candidates]
    if not (tried or is_interrupted):
        problem = (
            f"no pattern of {patterns.name} takes a costly dispatch, so there is nothing to tune"
        )
        raise PdlError(f"{problem}; `pdlpy explain` says why")
    shapes = tuple(summary_of(shape, session.winners.get(shape), space) for shape in tried)
    return TuneReport(text, before, after, shapes, is_interrupted, tuple(notes))


class _Session:
    def __init__(
        self, router: Router, runtime: Runtime, space: Space, own: str, budget: Budget, start: float
    ) -> None:
        self._router, self._runtime, self._own = router, runtime, own
        self._budget, self._start = budget, start
        self._workshop = Workshop(router, runtime, os.path.dirname(own), budget.jobs)
        self._look = max(_GLANCE, min(_LOOK, budget.seconds / 1000))
        self._build_seconds = self._elapsed()  # a first guess, like the next
        timings = [runtime.time(own, self._look) for _ in range(2)]
        self._timing_seconds = (self._elapsed() - self._build_seconds) / len(timings)
        self.totals = [timing.total for timing in timings]
        shapes = shapes_of(router, space)
        for shape in shapes:
            shape.own.times = list(map(shape.seconds_in, timings))
        least = _LEAST_SHARE * (sum(timings[0].dispatches.values()) or timings[0].total)
        costly = (shape for shape in shapes if shape.own.time >= least)
        self.shapes = sorted(costly, key=lambda shape: -shape.own.time)
        self._final: dict[Shape, Candidate] | None = None
        self._turn = 0

    @property
    def winners(self) -> Mapping[Shape, Candidate]:
        """Before the finals, a wider margin makes up for the few timings."""
        return self._winners(_HASTY_MARGIN) if self._final is None else self._final

    def _winners(self, margin: float) -> dict[Shape, Candidate]:
        firsts = {shape: leaders[0] for shape in self.shapes if (leaders := shape.leaders)}
        return {shape: one for shape, one in firsts.items() if one.time < margin * shape.own.time}

    def _elapsed(self) -> float:
        elapsed = time.monotonic() - self._start
        if self._budget.progress:
            total = round(self._budget.seconds * 10)
            self._budget.progress(min(round(elapsed * 10), total), total)
        return elapsed

    def _is_late(self) -> bool:
        """Whether one more round would eat into the time for the finals and the confirmation."""
        builds = 2 + -(-_FINALISTS // self._budget.jobs)
        timings = (_FINALISTS + 2) * (_TURNS - 2) * self._timing_seconds
        needed = min(builds * self._build_seconds + timings, self._budget.seconds / 2)
        return self._elapsed() + needed > self._budget.seconds

    def search(self) -> None:
        usual = self._router.iree
        patience = max(_LEAST_PATIENCE, _PATIENCE * self._build_seconds)
        self._router.iree = self._runtime.iree = evolve(usual, seconds=min(usual.seconds, patience))
        is_first = True
        while is_first or not self._is_late():
            trials = list(filter(None, (self._trial(is_first) for _ in range(self._budget.jobs))))
            if not trials:
                break
            began, is_first = self._elapsed(), False
            binaries = self._workshop.build(trials)
            self._build_seconds = (self._build_seconds + self._elapsed() - began) / 2
            for binary in binaries:
                self._glance(binary)
                os.remove(binary.path)
        self._router.iree = self._runtime.iree = usual

    def _trial(self, is_first: bool) -> Trial:
        for shape in self.shapes:
            if shape.suspects:
                return {shape: shape.suspects.popleft()}
        hints = [one.point for shape in self.shapes for one in shape.leaders[:1] if one.point]
        trial: dict[Shape, Candidate] = {}
        self._turn += not self._runtime.times_dispatches
        first = self._turn % max(len(self.shapes), 1)
        for shape in (*self.shapes[first:], *self.shapes[:first]):
            if shape.is_exhausted or (trial and not self._runtime.times_dispatches):
                continue  # with only the time of the whole, one shape changes at a time
            if candidate := shape.propose(hints, lambda: not is_first and self._is_late()):
                trial[shape] = candidate
        return trial

    def _glance(self, binary: Binary) -> None:
        best = {
            shape: min(one.time for one in (shape.own, *shape.leaders)) for shape in binary.trial
        }
        if self._time(binary, _GLANCE) and any(
            candidate.time < _CLOSE * best[shape] for shape, candidate in binary.trial.items()
        ):
            self._time(binary, _GLANCE)

    def _time(self, binary: Binary, seconds: float) -> bool:
        try:
            timing = self._runtime.time(binary.path, seconds)
        except (RunError, TimeLimitError) as error:
            self._workshop.suspect(binary.trial, error.message.partition("\n")[0])
            return False
        for shape, candidate in binary.trial.items():
            candidate.times.append(shape.seconds_in(timing))
        self._elapsed()
        return True

    def _turns(self, reserved: float) -> Iterator[int]:
        for turn in range(_TURNS):
            if turn < _LEAST_TURNS or self._elapsed() + reserved < self._budget.seconds:
                yield turn

    def hold_finals(self) -> None:
        """The luckiest timings lead after a search. So the leaders start afresh, and take turns."""
        finalists = {
            shape: [one for one in shape.leaders[:_FINALISTS] if one.time < _CLOSE * shape.own.time]
            for shape in self.shapes
        }
        if self._runtime.times_dispatches:
            trials: list[Trial] = [
                {shape: ones[place] for shape, ones in finalists.items() if ones[place:]}
                for place in range(_FINALISTS)
            ]
        else:
            trials = [{shape: one} for shape, ones in finalists.items() for one in ones[:1]]
        binaries = self._workshop.build(list(filter(None, trials)))
        binaries.append(Binary(self._own, {shape: shape.own for shape in self.shapes}))
        fresh = [
            Binary(path, {shape: evolve(one, times=[]) for shape, one in trial.items()})
            for path, trial in binaries
        ]
        confirming = self._build_seconds + 2 * _LEAST_TURNS * self._timing_seconds
        for _ in self._turns(confirming) if binaries[1:] else ():
            for binary in fresh:
                self._time(binary, self._look)
        final = {}
        for shape in self.shapes:
            *rivals, own = (binary.trial[shape] for binary in fresh if shape in binary.trial)
            shape.own.times = own.times or shape.own.times
            timed = [one for one in rivals if one.times and len(one.times) == len(own.times)]
            if timed and (best := min(timed, key=lambda one: one.time)).time < _MARGIN * own.time:
                final[shape] = best
        self._final = final

    def confirm(self, text: str, notes: list[str]) -> float:
        """The time of the model with the rules as they are written. If they fail, none is kept."""
        if not self.winners:
            return median(self.totals)
        rules = loader.load(Source(text, "<tuned rules>"), {}, Natives({}, {}), False)
        tuned = os.path.join(os.path.dirname(self._own), "tuned.vmfb")
        link(self._router, self._router.deliver(wishes_of(rules, self._router, notes)), tuned)
        problem = "did not compile, or changed the numbers"
        with suppress(RunError):
            if os.path.isfile(tuned) and self._runtime.keeps_the_numbers(tuned):
                turns = [
                    [
                        self._runtime.time(one, self._look, by_dispatch=False).total
                        for one in (self._own, tuned)
                    ]
                    for _ in self._turns(2 * self._timing_seconds)
                ]
                self.totals, after = ([turn[n] for turn in turns] for n in (0, 1))
                if median(after) < median(self.totals):
                    return median(after)
                problem = "did not make the whole model faster"
        notes.append(f"pdlpy: warning: together, the winners {problem}; so none is kept")
        self._final = {}
        return median(self.totals)
