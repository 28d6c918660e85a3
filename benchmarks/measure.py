"""Times commands and functions in turns, so that a busy machine slows both sides alike."""

import gc
import itertools
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

# A child's peak memory starts at its parent's, so a small process in between does the measuring.
_LAUNCHER = """
import json, resource, subprocess, sys, time
with open(sys.argv[1], "wb") as output:
    start = time.perf_counter()
    done = subprocess.run(sys.argv[2:], stdout=output, stderr=subprocess.PIPE)
    seconds = time.perf_counter() - start
if done.returncode:
    sys.exit(done.stderr.decode(errors="replace")[-2000:] or f"exit status {done.returncode}")
print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024]))
"""
_OUTPUTS_KEPT = 4  # the latest, for a benchmark to compare
_outputs = itertools.count()


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: Path

    @property
    def text(self):
        return self.output.read_text()


def program(name):
    beside = Path(sys.executable).parent / name
    return beside if beside.exists() else name


def commands(folder, runs, *command_lines):
    """The median cost of each command. With several runs, one more goes first to warm up."""
    outputs = [folder / f"output{next(_outputs) % _OUTPUTS_KEPT}" for _ in command_lines]
    samples = [[] for _ in command_lines]
    for _ in range(runs + (runs > 1)):
        for line, output, taken in zip(command_lines, outputs, samples):
            launch = [sys.executable, "-c", _LAUNCHER, output, *line]
            taken.append(json.loads(subprocess.check_output(list(map(str, launch)))))
    return [
        Cost(*map(median, zip(*taken[-runs:])), output) for taken, output in zip(samples, outputs)
    ]


def functions(runs, *calls):
    """The median seconds of each call, after one to warm up."""
    samples = [[] for _ in calls]
    for _ in range(runs + 1):
        for call, taken in zip(calls, samples):
            gc.collect()  # or one call pays for freeing the modules of all the others
            start = time.perf_counter()
            call()
            taken.append(time.perf_counter() - start)
    return [median(taken[1:]) for taken in samples]
