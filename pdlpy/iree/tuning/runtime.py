"""Runs a model's binaries on a device: for their numbers, and for the time of each dispatch."""

import json
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pdlpy import files
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type
from pdlpy.iree.executables import Program, cut_out
from pdlpy.iree.tools import Iree, succeeded
from pdlpy.iree.tuning import numbers
from pdlpy.iree.tuning.calls import Call
from pdlpy.programs import Finished
from pdlpy.records import frozen
from pdlpy.source import PdlError

RUNNER, TIMER = "iree-run-module", "iree-benchmark-module"

_TARGET = re.compile(r'#hal\.device\.target<"([\w-]+)"')
_USUAL_DEVICE = {"local": "local-task"}  # any other target has a driver of its own name
_RESULT = re.compile(r"^result\[\d+\]: (?:hal\.buffer_view\n(?:\d+x)*([\w<>]+)=)?", re.MULTILINE)
_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
_BY_DISPATCH = "--dispatch_statistics=true"


def device_for(iree: Iree, program: Program, given: str | None) -> str:
    iree.require(RUNNER)
    iree.require(TIMER)
    texts = (line for op in program.devices for line in (*cut_out(op).aliases, cut_out(op).text))
    targets = list(dict.fromkeys(_TARGET.findall("\n".join(texts))))
    present = succeeded(iree.run(RUNNER, ["--list_devices"])).output.split()
    drivers = list(dict.fromkeys(device.partition(":")[0] for device in present))
    fitting = [driver for driver in drivers if driver.partition("-")[0] in targets]
    usual = (driver for driver in fitting if driver in _USUAL_DEVICE.values())
    device = given or next(usual, fitting[0] if fitting else "")
    if device.partition(":")[0] not in fitting:
        wanted = f"{given} is no device" if given else "there is no device"
        problem = f"{wanted} here for the target {', '.join(targets)}, so nothing can be timed"
        raise PdlError(f"{problem}; this machine has {', '.join(drivers) or 'none'}")
    return device


@frozen
class Timing:
    """In seconds, for one call of each function. Not every device tells of its dispatches."""

    total: float
    dispatches: Mapping[str, float]


class RunError(PdlError):
    """A binary did not run to its end."""


@frozen
class _Expected:
    flags: Sequence[str]  # the function and its inputs
    dtypes: Sequence[Type | None]  # of the results; None for one that is no tensor
    results: Sequence[bytes]


class Runtime:
    """Knows what IREE's own binary gives, and holds others to that."""

    def __init__(
        self, iree: Iree, device: str, flags: Sequence[str], calls: Sequence[Call], own: str
    ) -> None:
        self.iree = iree
        self._flags = [f"--device={device}", *flags]
        self._expected = [self._learn(call, own, number) for number, call in enumerate(calls)]
        self._profiling = [_BY_DISPATCH]
        with suppress(RunError):
            if self.time(own, 0.0).dispatches:
                return
        self._profiling = []

    @property
    def times_dispatches(self) -> bool:
        return bool(self._profiling)

    def _run(self, program: str, binary: str, flags: Sequence[str]) -> Finished:
        finished = self.iree.run(program, [*self._flags, f"--module={binary}", *flags])
        if finished.status != 0:
            raise RunError(finished.failure())
        return finished

    def _learn(self, call: Call, own: str, number: int) -> _Expected:
        """A root or a logarithm of a negative input spoils the results, so then none is."""
        folder = f"{own}.inputs{number}"
        os.mkdir(folder)
        for is_signed in True, False:
            flags = call.flags(folder, is_signed)
            shown = self._run(RUNNER, own, [*flags, "--output_max_element_count=0"]).output
            dtypes = list(map(_dtype, _RESULT.findall(shown)))
            results = self._results(own, flags, dtypes)
            if any(map(numbers.is_telling, dtypes, results)):
                return _Expected(flags, dtypes, results)
        problem = f"@{call.function} gives no number but 0 or NaN, so a wrong binary would not show"
        raise PdlError(f"{problem}; give it real data with --input")

    def _results(
        self, binary: str, flags: Sequence[str], dtypes: Sequence[Type | None]
    ) -> list[bytes]:
        paths = [Path(f"{binary}.result{number}.bin") for number in range(len(dtypes))]
        outputs = [f"--output={f'@{path}' if dtype else '-'}" for path, dtype in zip(paths, dtypes)]
        printed = files.encode(self._run(RUNNER, binary, [*flags, *outputs]).output)
        results = [path.read_bytes() if dtype else printed for path, dtype in zip(paths, dtypes)]
        for path in paths:
            path.unlink(missing_ok=True)
        return results

    def keeps_the_numbers(self, binary: str) -> bool:
        return all(
            numbers.agree(dtype, old, new)
            for one in self._expected
            for dtype, old, new in zip(
                one.dtypes, one.results, self._results(binary, one.flags, one.dtypes)
            )
        )

    def time(self, binary: str, seconds: float, by_dispatch: bool = True) -> Timing:
        """Each function is called for at least that long."""
        total, dispatches = 0.0, Counter[str]()
        timing = [f"--benchmark_min_time={seconds}s", "--benchmark_format=json"]
        timing += self._profiling if by_dispatch else ()
        for one in self._expected:
            printed = self._run(TIMER, binary, [*one.flags, *timing]).output
            for row in _rows(printed):
                spent = row["real_time"] * _SECONDS[row["time_unit"]]
                if "calls" in row:
                    dispatches[row["name"].partition("/")[2]] += spent
                else:
                    total += spent
        return Timing(total, dispatches)


def _dtype(spelt: str) -> Type | None:
    with suppress(MalformedError):
        return parse_type(spelt) if spelt else None
    return parse_type("i8")  # one that only the runtime knows is compared byte by byte


def _rows(printed: str) -> list[dict[str, Any]]:
    with suppress(ValueError, KeyError, TypeError):
        rows: list[dict[str, Any]] = json.loads(printed[printed.find("{") :])["benchmarks"]
        if rows and not any(row.get("error_occurred") for row in rows):
            return rows
    raise RunError(f"{TIMER} printed no times")
