"""Runs tasks in several processes, and ends those promptly on Ctrl-C."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from threading import Thread
from typing import Any, TypeVar

from pdlpy.source import PdlError

Result = TypeVar("Result")
_worker_tasks: Sequence[Callable[[], Any]] = ()


def perform(tasks: Sequence[Callable[[], Result]], jobs: int) -> Iterator[tuple[int, Result]]:
    # Workers are forked, because a pattern set holds closures, which cannot be pickled.
    if jobs < 2 or "fork" not in multiprocessing.get_all_start_methods():
        yield from enumerate(task() for task in tasks)
        return
    others = multiprocessing.active_children()
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_worker, (tasks,))
    try:
        futures = {pool.submit(_work, number): number for number in range(len(tasks))}
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BrokenExecutor:
        raise PdlError("a worker process was killed, perhaps for memory; try --jobs 1") from None
    except BaseException:
        for worker in set(multiprocessing.active_children()) - set(others):
            worker.terminate()
        raise
    finally:
        pool.shutdown()


def _start_worker(tasks: Sequence[Callable[[], Any]]) -> None:
    global _worker_tasks
    _worker_tasks = tasks
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports an interrupt, once
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    """One that is killed has no chance to end its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _work(number: int) -> Any:
    return _worker_tasks[number]()
