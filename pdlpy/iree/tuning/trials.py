"""Builds and checks binaries that hold one candidate for each of several shapes.

A binary tries all its candidates at once, in the real model and with real data in the caches,
since IREE's runtime tells the time of each dispatch.
"""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

from pdlpy import workers
from pdlpy.iree.build import link
from pdlpy.iree.routes import Delivery, Router
from pdlpy.iree.tuning.runtime import Runtime
from pdlpy.iree.tuning.search import Candidate, Shape
from pdlpy.programs import TimeLimitError
from pdlpy.source import PdlError

Trial = Mapping[Shape, Candidate]
_OTHER_NUMBERS = "it changes the numbers"


class _Built(NamedTuple):
    problems: dict[int, str]  # of the candidates that were left out, by their places in the trial
    fault: str | None = None  # of the binary, which may be that of any candidate in it


class Binary(NamedTuple):
    path: str
    trial: Trial


class Workshop:
    def __init__(self, router: Router, runtime: Runtime, folder: str, jobs: int) -> None:
        self._router, self._runtime, self._jobs = router, runtime, jobs
        self._paths = (os.path.join(folder, f"{number}.vmfb") for number in count())

    def build(self, trials: Sequence[Trial]) -> list[Binary]:
        """The good ones. A candidate that is to blame gets its `problem`."""
        paths = [next(self._paths) for _ in trials]
        tasks = [partial(self._build, trial, path) for trial, path in zip(trials, paths)]
        binaries = []
        for number, (problems, fault) in sorted(workers.perform(tasks, self._jobs)):
            for place, candidate in enumerate(trials[number].values()):
                candidate.problem = problems.get(place)
            held = {shape: one for shape, one in trials[number].items() if not one.problem}
            if fault:
                self.suspect(held, fault)
            elif held:
                binaries.append(Binary(paths[number], held))
        return binaries

    @staticmethod
    def suspect(trial: Trial, fault: str) -> None:
        """One of these spoils its binary. If there are several, each gets a trial of its own."""
        for shape, candidate in trial.items():
            if len(trial) == 1:
                candidate.problem = fault
            else:
                shape.suspects.append(candidate)

    def _build(self, trial: Trial, path: str) -> _Built:
        candidates, problems = list(trial.values()), dict[int, str]()
        places = {name: place for place, one in enumerate(candidates) for name in one.wishes}
        wishes = {name: wish for one in candidates for name, wish in one.wishes.items()}
        try:
            deliveries: Mapping[str, Delivery] = self._router.deliver(wishes)
            while not os.path.isfile(path):
                for name, delivery in deliveries.items():
                    if not delivery.is_kept:
                        problems[places[name]] = delivery.why_not
                deliveries = {
                    one: it for one, it in deliveries.items() if places[one] not in problems
                }
                if not deliveries:
                    return _Built(problems)
                deliveries = link(self._router, deliveries, path)
            return _Built(
                problems, None if self._runtime.keeps_the_numbers(path) else _OTHER_NUMBERS
            )
        except TimeLimitError:
            return _Built(problems, "it takes far longer than IREE's own, to compile or to run")
        except PdlError as error:
            return _Built(problems, error.message.partition("\n")[0])
