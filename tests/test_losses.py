"""No input is overwritten, no memory or process is left behind, and no slip is a traceback."""

import gc
import inspect
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

import pdlpy
from pdlpy.frontend import cache
from pdlpy.ir.nodes import Op
from tests.support import EXAMPLE, TIME_LIMIT, cli

RULE = "pattern p priority 1 { r = arith.ori(x, x) replace r with x }"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/a.mlir").write_text(EXAMPLE.read_text())
    (tmp_path / "inner.pdl").write_text(RULE)
    (tmp_path / "rules.pdl").write_text('include "inner.pdl"')
    (tmp_path / "own.dialect").write_text("pdlpy dialect version 1\nop own.op\n")
    (tmp_path / "old.json").write_text(pdlpy.coverage(pdlpy.load_patterns("cpu"), []).to_json())
    (tmp_path / "link").symlink_to("inner.pdl")
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "coverage rules.pdl models -o models/a.mlir",
        "coverage rules.pdl models --jobs 2 -o ./models/../models/a.mlir",
        "diff rules.pdl cpu models -o models/a.mlir",
        "coverage rules.pdl models --baseline old.json -o old.json",
        "apply rules.pdl models/a.mlir -o inner.pdl",
        "apply rules.pdl models/a.mlir -o link",
        "apply rules.pdl models/a.mlir --dialect own.dialect -o own.dialect",
        "check rules.pdl -o inner.pdl",
        "diff cpu rules.pdl -o inner.pdl",
        "suggest rules.pdl models/a.mlir -o inner.pdl",
        "convert rules.pdl --to pdl -o inner.pdl",
    ],
)
def test_the_output_never_replaces_an_input(command, folder):
    def contents():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before = contents()
    done = cli(*command.split(), cwd=folder)
    assert (done.returncode, "-o would replace the input" in done.stderr) == (2, True)
    assert contents() == before


@pytest.mark.slow
def test_modules_that_are_dropped_do_not_pile_up():
    def live_ops():
        return sum(isinstance(thing, Op) for thing in gc.get_objects())

    text = "".join(f"%v{n} = arith.constant {n} : i32\n" for n in range(5000))
    gc.collect()
    before, patterns = live_ops(), pdlpy.parse_patterns(RULE)
    for _ in range(60):
        pdlpy.apply(patterns, pdlpy.parse_ir(text))
    assert live_ops() - before < 20 * 5000


def verifying(jobs):
    """A run of `verify` that is past its start."""
    command = [sys.executable, "-m", "pdlpy", "verify", "arith", "--jobs", str(jobs)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    wait_until(lambda: "libz3" in Path(f"/proc/{process.pid}/maps").read_text())
    return process


def wait_until(condition):
    deadline = time.monotonic() + TIME_LIMIT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.slow
@pytest.mark.parametrize("delay", [0.3, 0.7, 1.1, 1.6])
def test_one_interrupt_stops_a_proof(delay):
    with verifying(jobs=1) as process:
        time.sleep(delay)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=TIME_LIMIT)
    assert (process.returncode, output, "Traceback" in errors) == (130, "", False), errors


def test_workers_end_with_a_parent_that_is_killed():
    def is_running(pid):
        with suppress(OSError):
            return "(zombie)" not in Path(f"/proc/{pid}/status").read_text()
        return False

    with verifying(jobs=2) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        wait_until(lambda: len(children.read_text().split()) == 2)
        workers = children.read_text().split()
        process.kill()
    wait_until(lambda: not any(map(is_running, workers)))
    assert process.returncode == -signal.SIGKILL


@pytest.mark.slow
def test_the_library_writes_no_cache_unless_it_is_given_one(tmp_path):
    def files_after(**variables):
        kept = {key: value for key, value in os.environ.items() if "CACHE" not in key}
        program = [sys.executable, "-c", "import pdlpy; pdlpy.load_patterns('cpu')"]
        subprocess.run(program, env=kept | {"HOME": str(tmp_path)} | variables, check=True)
        return {path.parent.name for path in tmp_path.rglob("*") if path.is_file()}

    assert files_after() == files_after(PDLPY_CACHE="") == set()
    assert files_after(PDLPY_CACHE=str(tmp_path / "given")) == {"given"}


@pytest.mark.parametrize("danger", ["another owner", "an open folder", "an open entry"])
def test_a_cache_that_another_user_could_write_is_not_read(danger, tmp_path, monkeypatch):
    monkeypatch.setenv("PDLPY_CACHE", str(tmp_path / "cache"))
    cache.keep("entry", b"source", b"contents")
    assert cache.recall("entry", b"source") == b"contents"
    if danger == "another owner":
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    else:
        (entry,) = (tmp_path / "cache").iterdir()
        (entry.parent if "folder" in danger else entry).chmod(0o777)
    assert cache.recall("entry", b"source") is None


SLIPS = [None, 10**400, -1, 1.5, float("nan"), b"\xff", "\0", [object()], {1: 2}, object()]
FUNCTIONS = [name for name in pdlpy.__all__ if inspect.isfunction(getattr(pdlpy, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_any_argument_gives_a_result_or_a_pdl_error(name, folder):
    function, patterns = getattr(pdlpy, name), pdlpy.load_patterns(folder / "inner.pdl")
    paths = {"load_patterns": folder / "inner.pdl", "dialect": folder / "none.td"}
    texts = {"parse_patterns": RULE, "parse_ir": ""}
    usual = {"patterns": patterns, "old": patterns, "new": patterns, "module": pdlpy.parse_ir("")}
    usual |= {"path": paths.get(name, EXAMPLE), "text": texts.get(name, "i1")}
    parameters = inspect.signature(function).parameters
    needed = {
        key: usual.get(key, []) for key, one in parameters.items() if one.default is one.empty
    }
    errors = 0
    for key in parameters:
        for slip in SLIPS:
            try:
                function(**needed | {key: slip})
            except pdlpy.PdlError:
                errors += 1
    assert errors >= len(SLIPS) // 2
