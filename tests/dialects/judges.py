"""Asks MLIR and IREE about thousands of small modules, some of which crash their verifiers."""

import re
import subprocess
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

import iree.compiler

from tests.dialects.samples import NO_STACK_TRACES, SPLIT, TOOLS

# The `iree-opt` on PATH is a Python script that takes ten times as long to start.
_PROGRAMS = {"iree-opt": Path(iree.compiler.__file__).parent / "_mlir_libs" / "iree-opt"}
_FLAGS = (
    *("--split-input-file", "--allow-unregistered-dialect", "--mlir-disable-threading"),
    *("--mlir-print-op-on-diagnostic=false", "--print-op-stats"),
)
_ERROR = re.compile(r"<stdin>:(\d+).*?error: (.*)")
_PASSED = re.compile(r"passed\.n(\d+) *,")
_BATCH = 300
# A tool lets any op of a dialect that it lacks pass.
_UNREGISTERED = {
    "iree-opt": r'"index\.',
    "mlir-opt-22": r'"(stablehlo|chlo|torch|torch_c|iree_\w+)\.',
}


def complaints(tool, texts):
    """The tool's first error for each text, or "" for one that it accepts.

    A crash loses what was printed, so the verdicts are read from standard error. Each text gets
    a numbered op, which shows in the statistics there if the text passes.
    """
    found = []
    while len(found) < len(texts):
        waiting = texts[len(found) : len(found) + _BATCH]
        batch = [f'{text}\n"passed.n{at}"() : () -> ()' for at, text in enumerate(waiting)]
        done = subprocess.run(
            [_PROGRAMS.get(tool, tool), *_FLAGS],
            input=SPLIT.join(batch),
            capture_output=True,
            text=True,
            errors="replace",
            env=NO_STACK_TRACES,
        )
        ends = list(accumulate(text.count("\n") + 2 for text in batch))
        errors = reversed(_ERROR.findall(done.stderr))
        said = {bisect_right(ends, int(line)): message for line, message in errors}
        said |= dict.fromkeys(map(int, _PASSED.findall(done.stderr)), "")
        # After a crash, the next run starts at the first text that got no answer.
        count = len(batch) if done.returncode in (0, 1) else max(said, default=0) + 1
        found += [said.get(at, "it crashes, or names no place") for at in range(count)]
    return found


def knows(tool, text):
    return not re.search(_UNREGISTERED[tool], text)


def verdicts(texts, ask=complaints):
    """For each, "" if either tool accepts it, and else what they say."""
    found = [None] * len(texts)
    for tool in TOOLS:
        asked = [at for at, text in enumerate(texts) if found[at] != "" and knows(tool, text)]
        for at, complaint in zip(asked, ask(tool, [texts[at] for at in asked]), strict=True):
            found[at] = complaint and " / ".join(
                filter(None, dict.fromkeys([found[at], complaint]))
            )
    return found
