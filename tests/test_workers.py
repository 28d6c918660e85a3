"""Worker processes give each result once, and none is left behind."""

import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from pdlpy import workers
from pdlpy.source import PdlError, Source
from tests.support import TIME_LIMIT


@pytest.fixture(autouse=True)
def nothing_is_left_behind(monkeypatch):
    started, fork, files = [], os.fork, os.listdir("/dev/fd")
    monkeypatch.setattr(os, "fork", lambda: started.append(fork()) or started[-1])
    yield
    assert os.listdir("/dev/fd") == files
    for pid in started:
        with pytest.raises(ChildProcessError):
            os.waitpid(pid, os.WNOHANG)


def hang():
    time.sleep(TIME_LIMIT)


def test_each_task_is_done_once_in_one_of_the_workers():
    tasks = [lambda n=n: (os.getpid(), str(n) * 100_000) for n in range(9)]
    results = sorted(workers.perform(tasks, 3))
    assert [(n, text) for n, (_, text) in results] == [(n, str(n) * 100_000) for n in range(9)]
    assert len({pid for _, (pid, _) in results} - {os.getpid()}) == 3


def test_an_error_comes_back_with_its_place_and_ends_the_others():
    def fail():
        raise Source("a\nb", "f").error(2, "no")

    with pytest.raises(PdlError, match="f:2:1: error: no"):
        list(workers.perform([hang, fail], 2))


def test_an_error_that_cannot_be_sent_is_described():
    class LocalError(Exception):
        pass

    def fail():
        raise LocalError("why")

    with pytest.raises(RuntimeError, match=r"LocalError\('why'\)"):
        list(workers.perform([fail], 2))


def test_a_killed_worker_is_a_clear_error():
    with pytest.raises(PdlError, match=r"a worker process was killed.*--jobs 1"):
        list(workers.perform([hang, partial(signal.raise_signal, signal.SIGKILL)], 2))


def test_an_interrupt_of_the_parents_own_work_ends_the_workers():
    with pytest.raises(KeyboardInterrupt), workers.started([hang, hang], 2):
        signal.raise_signal(signal.SIGINT)


def test_what_is_printed_comes_out_once():
    program = "from pdlpy.workers import perform; print('a', end='');"
    program += "list(perform([lambda: print('b', end='')] * 2, 2))"
    assert subprocess.check_output([sys.executable, "-c", program], timeout=TIME_LIMIT) == b"abb"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000\n"}, 8),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "2500000 100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
    ],
)
def test_cores_are_those_that_may_be_used(files, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert workers.cores(str(tmp_path)) == expected
