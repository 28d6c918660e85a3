import os
import resource
import signal
import subprocess
import sys
import time

import pytest

import pdlpy
from benchmarks.inputs import matmuls
from tests.support import EXAMPLE, REPOSITORY, TIME_LIMIT, cli

ANNOTATED = pdlpy.load_ir(EXAMPLE)
pdlpy.apply(pdlpy.load_patterns("rocm"), ANNOTATED)
SEEDS = REPOSITORY / "tests" / "fuzzing" / "seeds"


def test_apply_prints_the_ir_and_a_summary():
    done = cli("apply", REPOSITORY / "patterns" / "rocm.pdl", "-", input=EXAMPLE.read_text())
    assert (done.returncode, done.stdout) == (0, str(ANNOTATED))
    assert "4 ops annotated" in done.stderr


def test_the_output_can_replace_the_input_through_a_link_and_keeps_its_mode(tmp_path):
    model, link = tmp_path / "model.ir", tmp_path / "link.ir"
    model.write_text(EXAMPLE.read_text())
    model.chmod(0o640)
    link.symlink_to(model)
    assert cli("apply", "rocm", link, "-o", link).returncode == 0
    assert (model.read_text(), model.stat().st_mode & 0o777) == (str(ANNOTATED), 0o640)
    assert sorted(tmp_path.iterdir()) == [link, model]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["rocm", "cut.ir"], ["cut.ir:", "cut off"]),
        (["rocm", "undefined.ir"], ["undefined.ir:1:5", "%x is not defined"]),
        (["rocm", "bytecode.ir"], ["bytecode.ir:1:1", "iree-opt bytecode.ir"]),
        ([EXAMPLE, "rules.pdl"], ["model.ir:", "arguments swapped"]),
        ([EXAMPLE, "rocm"], ["model.ir:", "arguments swapped"]),
        (["rocm", "rules.pdl"], ["rules.pdl:1:1", "is this an MLIR file"]),
        (["rocm", "missing.ir"], ["missing.ir", "No such file"]),
        (["rocm", "."], ["Is a directory"]),
        (["rocn", EXAMPLE], ["rocn", "a library: arith, ", "mfma, rocm"]),
        (["rocm", EXAMPLE, "-D", "arhc=gfx942"], ["rocm.pdl", "did you mean 'arch'"]),
        (["rocm", EXAMPLE, "-D", "arch=gfx1"], ["rocm.pdl:", "gfx942, gfx950"]),
        (["rocm", EXAMPLE, "-D", "arch"], ["key=value"]),
    ],
)
def test_bad_input_exits_2_and_leaves_the_output_alone(tmp_path, arguments, words):
    files = {
        "cut.ir": EXAMPLE.read_bytes()[:1200],
        "undefined.ir": b"t.a %x",
        "bytecode.ir": b"ML\xefR\rMLIR",
        "rules.pdl": b"pattern p priority 1 { o = t.a() }",
        "out.ir": b"as it was",
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    done = cli("apply", *arguments, "-o", "out.ir", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "out.ir").read_text()) == (2, "as it was")
    assert [word for word in words if word not in done.stderr] == []
    assert "Traceback" not in done.stderr


def test_rules_that_never_settle_exit_1_and_write_nothing(tmp_path):
    rules = "pattern ab priority 1 { o = t.a() replace o with t.b() } pattern ba priority 1 { o = t.b() replace o with t.a() }"
    (tmp_path / "r.pdl").write_text(rules)
    done = cli("apply", tmp_path / "r.pdl", "-", "--max-rewrites", "50", input='"t.a"() : () -> ()')
    assert (done.returncode, done.stdout) == (1, "")
    assert "still firing: ab, ba" in done.stderr


def test_a_disk_that_fills_leaves_the_old_file_and_no_draft(tmp_path):
    out = tmp_path / "out.ir"
    out.write_text("as it was")
    done = cli(
        "apply",
        "rocm",
        EXAMPLE,
        "-o",
        out,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert (done.returncode, out.read_text(), list(tmp_path.iterdir())) == (2, "as it was", [out])
    assert done.stderr == f"pdlpy: error: cannot write {out}: File too large\n"


def test_a_full_standard_output_is_an_error():
    with open("/dev/full", "w") as full:
        done = cli("apply", "rocm", EXAMPLE, stdout=full)
    assert (done.returncode, done.stderr) == (
        2,
        "pdlpy: error: cannot write to standard output: No space left on device\n",
    )


def test_a_closed_pipe_ends_the_run_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = cli("apply", "rocm", EXAMPLE, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("command", ["apply", "coverage"])
def test_an_interrupt_leaves_no_file_and_no_traceback(tmp_path, command, number):
    os.mkfifo(tmp_path / "slow.ir")
    more = [EXAMPLE, "--jobs", "2"] * (command == "coverage")
    line = [
        sys.executable,
        "-m",
        "pdlpy",
        command,
        "rocm",
        tmp_path / "slow.ir",
        *more,
        "-o",
        tmp_path / "out",
    ]
    with (
        subprocess.Popen(
            line,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
        open(tmp_path / "slow.ir", "w"),
    ):
        process.send_signal(number)  # opening the pipe has waited until pdlpy reads it
        assert (process.communicate(timeout=TIME_LIMIT)[1], process.returncode) == (
            "pdlpy: interrupted\n",
            130,
        )
    assert os.listdir(tmp_path) == ["slow.ir"]


def test_an_interrupt_while_saving_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    (tmp_path / "out.ir").write_text("as it was")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ANNOTATED.save(tmp_path / "out.ir")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.ir": "as it was"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        ("apply", SEEDS / "rules.pdl", SEEDS / "structure.mlir"),
        ("explain", "rocm", "-"),
        ("coverage", "rocm", "-", "--format", "html"),
        ("check", "rocm"),
        ("convert", SEEDS / "dialect.mlir"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_output_does_not_depend_on_the_hash_seed(arguments):
    text = EXAMPLE.read_text() + matmuls(20)
    first, second = (
        cli(*arguments, input=text, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert (first.returncode, first.stdout, first.stderr) == (0, second.stdout, second.stderr)


def test_annotating_imports_none_of_the_heavy_libraries():
    imported = cli(
        "apply", "rocm", EXAMPLE, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    ).stderr
    assert " pdlpy.api" in imported
    assert [name for name in ("z3", "networkx", "rich", "jinja2") if f" {name}" in imported] == []


def test_a_report_never_replaces_the_model(tmp_path):
    (tmp_path / "m.ir").write_text("t.a")
    done = cli("explain", "rocm", "m.ir", "-o", "./m.ir", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "m.ir").read_text()) == (2, "t.a")


def test_empty_input_is_pointed_out():
    assert "<stdin> has no ops" in cli("apply", "rocm", "-", input="").stderr


@pytest.mark.parametrize("path", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
def test_output_to_a_redirected_stream_adds_to_the_file_behind_it(tmp_path, path):
    log = tmp_path / "log"
    log.write_text("before\n")
    with open(log, "a") as appended:
        assert cli("apply", "rocm", EXAMPLE, "-o", path, stdout=appended).returncode == 0
        appended.write("after\n")
    assert log.read_text() == f"before\n{ANNOTATED}after\n"


def test_an_interrupt_does_not_wait_for_the_solver(tmp_path):
    rules = tmp_path / "hard.pdl"
    os.mkfifo(rules)
    cubes = "A * A * A + B * B * B == C * C * C, A > 0, B > 0"  # the solver cannot settle this
    line = [sys.executable, "-m", "pdlpy", "check", rules, "--timeout", "3600"]
    with subprocess.Popen(
        line,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            rules.write_text(f"pattern p priority 1 {{ o = t.a(_: f32[A, B, C]) where {cubes} }}")
            while process.poll() is None and len(os.listdir(f"/proc/{process.pid}/task")) < 2:
                time.sleep(0.05)  # the solver runs in a thread of its own
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert (said, process.returncode) == ("pdlpy: interrupted\n", 130)
