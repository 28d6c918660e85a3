"""Runs an outside program, with a time limit, and leaves none of its processes behind."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from pdlpy import files
from pdlpy.records import frozen
from pdlpy.source import PdlError, shorten

_MOST_LINES = 20
_LONGEST_LINE = 1_000


class TimeLimitError(PdlError):
    """A program did not finish in time."""


@frozen
class Finished:
    """A program that has ended. A `status` below zero is the signal that killed it."""

    program: str
    status: int
    output: str
    messages: str

    def failure(self) -> str:
        """How it failed, with the start of what it said."""
        if self.status < 0:
            how = f"was killed by signal {-self.status} ({signal.strsignal(-self.status)})"
        else:
            how = f"failed with exit status {self.status}"
        return f"{self.program} {how}{quoted(self.messages)}"


def quoted(messages: str) -> str:
    """A program's messages, cut short and indented, to go at the end of one of pdlpy's."""
    lines = [line.rstrip() for line in messages.split("\n") if line.strip()]
    shown = [shorten(line, _LONGEST_LINE) for line in lines[:_MOST_LINES]]
    if lines[_MOST_LINES:]:
        shown.append(f"... and {len(lines) - _MOST_LINES:,} more lines")
    return "".join(f"\n  {line}" for line in shown)


def require(program: str) -> None:
    """Fail early, before any work is done that needs the program."""
    if shutil.which(program) is None:
        problem = "is not an executable file" if os.sep in program else "is not on PATH"
        raise PdlError(f"cannot run {program}: it {problem}")


@contextmanager
def cleanup_on_sigterm() -> Iterator[None]:
    """If SIGTERM would end the process at once, as in a worker, let the block unwind first."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return

    def unwind(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a worker's parent may send one more
        raise SystemExit

    try:
        signal.signal(signal.SIGTERM, unwind)
        yield
    finally:
        has_arrived = signal.signal(signal.SIGTERM, signal.SIG_DFL) == signal.SIG_IGN
        if has_arrived:
            signal.raise_signal(signal.SIGTERM)


@cleanup_on_sigterm()
def run(command: Sequence[str], given: str, seconds: float, timeout_flag: str) -> Finished:
    """`given` is its standard input. `timeout_flag` is how a user allows more `seconds`."""
    program = command[0]
    with ExitStack() as cleanup:
        with _interrupts_held():
            process = cleanup.enter_context(_start(command))
            # Also after Ctrl-C, which the terminal sends only to pdlpy's own group.
            cleanup.callback(_kill, process)
        try:
            output, messages = process.communicate(files.encode(given), seconds)
        except subprocess.TimeoutExpired:
            problem = f"{program} did not finish in {seconds:g} s, and was stopped"
            raise TimeLimitError(f"{problem}; {timeout_flag} allows more time") from None
    return Finished(program, process.returncode, files.decode(output), files.decode(messages))


def _start(command: Sequence[str]) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    try:
        # A group of its own, because many tools are a script that starts the real program.
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, process_group=0)
    except OSError as error:
        raise PdlError(f"cannot run {command[0]}: {error.strerror}") from error


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:  # Windows has no groups of processes
            process.kill()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """An interrupt inside `Popen` would lose the id of a program that is already running."""
    arrived: list[int] = []
    handlers = {}
    if threading.current_thread() is threading.main_thread():  # no other is interrupted
        for number in signal.SIGINT, signal.SIGTERM:
            if callable(signal.getsignal(number)):
                handlers[number] = signal.signal(number, lambda sent, _: arrived.append(sent))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if arrived:
            signal.raise_signal(arrived[0])
