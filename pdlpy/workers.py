"""Runs tasks in several processes, and ends those promptly on Ctrl-C.

Workers are forked, because a pattern set holds closures, which cannot be pickled. So a worker needs
only a task's number, and sends back a pickle. `multiprocessing` would do the same, but importing it
takes longer than many a run saves.
"""

import _thread
import os
import pickle
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from math import ceil
from typing import Any, BinaryIO, NoReturn, TypeVar

from pdlpy.source import PdlError

Result = TypeVar("Result")
_Tasks = Sequence[Callable[[], Any]]

_WATCH_EVERY = 0.1  # seconds
_KILLED = "a worker process was killed, perhaps for memory; try --jobs 1"
# A container's share of the processor, as time allowed and a period, in both versions of cgroups.
_QUOTAS = ("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")


def cores(cgroup: str = "/sys/fs/cgroup") -> int:
    """How many this process may use, which `taskset` or a container can make fewer than exist."""
    has_affinity = hasattr(os, "sched_getaffinity")
    count = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    for names in _QUOTAS:
        with suppress(OSError, ValueError):  # "max", like -1, is no limit
            allowed, period = (int(word) for name in names for word in _words(f"{cgroup}/{name}"))
            if allowed > 0 < period:
                count = min(count, ceil(allowed / period))
    return count


def _words(path: str) -> list[bytes]:
    with open(path, "rb") as file:
        return file.read().split()


def can_fork() -> bool:
    return hasattr(os, "fork")


def perform(tasks: Sequence[Callable[[], Result]], jobs: int) -> Iterator[tuple[int, Result]]:
    """Each task's number and result, as they are done."""
    if jobs < 2 or not can_fork():
        yield from enumerate(task() for task in tasks)
        return
    with started(tasks, jobs) as results:
        yield from results


@contextmanager
def started(
    tasks: Sequence[Callable[[], Result]], jobs: int
) -> Iterator[Iterator[tuple[int, Result]]]:
    """As `perform`, but the caller can work too before it asks. No worker outlives the block."""
    numbers = iter(range(len(tasks)))
    with ExitStack() as cleanup:
        workers: list[_Worker] = []
        cleanup.callback(_stop, workers)
        for _ in range(min(jobs, len(tasks))):
            with _interrupts_blocked():  # or a worker could start, and not be in the list
                workers.append(_Worker(tasks))
            workers[-1].give(next(numbers))
        yield _results(workers, numbers)


class _Worker:
    """The parent's handle on one."""

    def __init__(self, tasks: _Tasks) -> None:
        parent = os.getpid()
        _flush()  # or both would write what is in the buffers
        with ExitStack() as own_ends, ExitStack() as its_ends:
            orders, self.orders = _pipe(its_ends, own_ends)
            self.answers, answers = _pipe(own_ends, its_ends)
            self.pid = os.fork()
            if self.pid == 0:
                _serve(tasks, orders, answers, parent)
            self.close = own_ends.pop_all().close

    def give(self, number: int) -> None:
        with suppress(BrokenPipeError):  # then no answer comes, which is the error
            os.write(self.orders.fileno(), pickle.dumps(number))

    def answer(self) -> tuple[int, Any]:
        try:
            number, result, error = pickle.load(self.answers)
        except (EOFError, pickle.UnpicklingError):
            raise PdlError(_KILLED) from None
        if error is not None:
            raise error
        return number, result

    def dismiss(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGTERM)


def _pipe(of_reader: ExitStack, of_writer: ExitStack) -> tuple[BinaryIO, BinaryIO]:
    reading, writing = os.pipe()
    return (
        of_reader.enter_context(os.fdopen(reading, "rb")),
        of_writer.enter_context(os.fdopen(writing, "wb")),
    )


def _results(workers: list[_Worker], numbers: Iterator[int]) -> Iterator[tuple[int, Any]]:
    busy = {worker.answers.fileno(): worker for worker in workers}
    pipes = select.poll()
    for pipe in busy:
        pipes.register(pipe, select.POLLIN)
    while busy:
        # With a time limit, so that an interrupt is noticed even if another thread received it.
        for pipe, _ in pipes.poll(_WATCH_EVERY * 1000):
            answer = busy[pipe].answer()
            if (number := next(numbers, None)) is None:
                pipes.unregister(pipe)
                busy.pop(pipe).dismiss()
            else:
                busy[pipe].give(number)
            yield answer


def _stop(workers: list[_Worker]) -> None:
    for worker in workers:
        worker.dismiss()
    for worker in workers:
        with suppress(ChildProcessError):  # if the program ignores SIGCHLD
            os.waitpid(worker.pid, 0)
        worker.close()


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(tasks: _Tasks, orders: BinaryIO, answers: BinaryIO, parent: int) -> NoReturn:
    """The whole life of a worker. It must never return into its parent's code."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports an interrupt, once
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        _thread.start_new_thread(_end_with, (parent,))  # with the signals blocked, for this one
        signal.pthread_sigmask(signal.SIG_UNBLOCK, (signal.SIGINT, signal.SIGTERM))
        while True:
            answer = _attempt(tasks, pickle.load(orders))
            _flush()
            answers.write(answer)
            answers.flush()
    finally:
        os._exit(1)


def _attempt(tasks: _Tasks, number: int) -> bytes:
    try:
        return pickle.dumps((number, tasks[number](), None))
    except BaseException as error:
        if not isinstance(error, PdlError):
            import traceback

            error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        try:
            pickle.loads(answer := pickle.dumps((number, None, error)))
        except Exception:
            return pickle.dumps((number, None, RuntimeError(repr(error))))
        return answer


def _end_with(parent: int) -> None:
    """One that is killed has no chance to end its workers."""
    while os.getppid() == parent:
        time.sleep(_WATCH_EVERY)
    os.kill(os.getpid(), signal.SIGTERM)


def _flush() -> None:
    for stream in sys.stdout, sys.stderr:
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()
