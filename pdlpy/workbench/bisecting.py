"""Finds the rewrite after which a command starts to fail, by binary search.

A run is deterministic, so the IR after n rewrites is made by running again, and stopping there.
"""

import json
import os
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache
from tempfile import TemporaryDirectory

from pdlpy import files, programs
from pdlpy.ir.module import Module
from pdlpy.records import frozen
from pdlpy.rewrite import driver
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError, plural, printable, printable_lines
from pdlpy.workbench.trace import TracedRewrite, Tracer

_HOLE = "{}"


@frozen
class BisectReport:
    """The command passes just before the culprit, and fails just after it."""

    rewrite: TracedRewrite | None
    conversion: str | None
    """In place of a rewrite: the conversion whose retyping is to blame."""
    rewrites: int
    runs: int
    failure: str | None

    @property
    def found(self) -> bool:
        return self.failure is not None

    def to_json(self) -> str:
        rewrite = self.rewrite and self.rewrite.as_data()
        counts = {"rewrites": self.rewrites, "runs": self.runs}
        found = {"found": self.found, "rewrite": rewrite, "conversion": self.conversion}
        return json.dumps({**found, **counts, "failure": self.failure}, indent=2)

    def __str__(self) -> str:
        if not self.failure:
            return f"The command still passes after all {plural(self.rewrites, 'rewrite')}."
        culprit = str(self.rewrite or printable(f"conversion {self.conversion} retypes its ops"))
        failure = printable_lines(self.failure)
        tally = f"Found among {plural(self.rewrites, 'rewrite')} in {plural(self.runs, 'run')}."
        if self.rewrite:
            tally += f" `apply --stop-after {self.rewrite.number}` writes the IR that fails."
        return f"{culprit}\nAfter that, {failure}\n{tally}"


@programs.cleanup_on_sigterm()
def bisect_run(
    patterns: PatternSet,
    module: Module,
    command: Sequence[str],
    seconds: float,
    max_rewrites: int | None,
) -> BisectReport:
    if not any(_HOLE in word for word in command[1:]):
        raise PdlError("the command needs `{}` for the IR's path, as in: -- mlir-opt {}")
    programs.require(command[0])
    whole, final = Tracer(), module.copy()
    result = driver.run(patterns, final, max_rewrites, whole)
    if result.stop_reason == "unconverted":
        raise PdlError(f"{result.failure}; `pdlpy explain` says why")
    # A step is a number of rewrites, and whether a conversion has retyped its ops since.
    steps = sorted(
        [*((n, False) for n in range(whole.count + 1)), *((n, True) for n in whole.retyped_at)]
    )
    heard: dict[int, TracedRewrite] = {}

    def after(count: int, is_retyped: bool) -> Module:
        copy = module.copy()
        tracer = Tracer(lambda last: heard.update({last.number: last}), count, only_last=True)
        tracer.stops_before_retyping = not is_retyped
        driver.run(patterns, copy, max_rewrites, tracer)
        return copy

    with TemporaryDirectory(prefix="pdlpy-") as folder:
        name = os.path.basename(module.name)
        path = os.path.join(folder, name if "." in name else "model.mlir")

        @cache
        def failure_at(step: int) -> str | None:
            after(*steps[step]).save(path)
            return _failure(command, path, seconds)

        if failure := failure_at(0):
            raise PdlError(f"the command fails before any rewrite: {failure}")
        step = _first(failure_at, len(steps) - 1) if failure_at(len(steps) - 1) else None
        runs = failure_at.cache_info().misses
        if step is None:
            return BisectReport(None, None, whole.count, runs, None)
        count, is_retyped = steps[step]
        rewrite, conversion = (
            (None, whole.retyped_at[count]) if is_retyped else (heard[count], None)
        )
        return BisectReport(rewrite, conversion, whole.count, runs, failure_at(step))


def _first(fails: Callable[[int], object], last: int) -> int:
    return bisect_left(range(last), True, lo=1, key=lambda step: bool(fails(step)))


def _failure(command: Sequence[str], path: str, seconds: float) -> str | None:
    words = [word.replace(_HOLE, files.as_argument(path)) for word in command]
    try:
        done = programs.run(words, "", seconds, "--timeout")
    except programs.TimeLimitError as error:
        return error.message
    return done.failure() if done.status else None
