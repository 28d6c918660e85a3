"""A tool that rejects the IR, is missing, fails or hangs gets a clear error. Nothing is written."""

import os
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import pdlpy
from tests.dialects.mlir_opt.cases import (
    ADD_ZERO,
    IREE,
    LOCATED,
    SUMS,
    TOOLS,
    only_when_printing,
    script,
)
from tests.support import TIME_LIMIT, cli


def failure(folder, *flags, rules=ADD_ZERO, text=SUMS):
    """Standard error of an `apply` in place, which must fail and change nothing."""
    (folder / "r.pdl").write_text(rules)
    (folder / "sums.mlir").write_text(text)
    before = set(folder.iterdir())
    done = cli("apply", "r.pdl", "sums.mlir", "-o", "sums.mlir", *flags, cwd=folder)
    assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (2, "", False)
    assert ((folder / "sums.mlir").read_text(), set(folder.iterdir())) == (text, before)
    return done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("text", [SUMS, LOCATED], ids=["plain", "located"])
def test_a_rejected_op_names_the_pattern_that_made_it(tmp_path, tool, text):
    wrong = "pattern wrong priority 2 { o = arith.muli(x, y) -> T replace o with llvm.add(llvm.fadd(x, y) -> T, y) -> T }"
    lines = failure(tmp_path, "--opt", tool, rules=ADD_ZERO + wrong, text=text).split("\n")
    assert lines[0].startswith("sums.mlir:8:3: error: ")
    assert "rejects the result: 'llvm.fadd' op operand #0 must be floating" in lines[0]
    assert lines[1] == "  pattern wrong made this llvm.fadd"
    assert lines[2] == "  pattern add_zero replaced an operand of this llvm.fadd"
    assert "%twice = arith.muli %sum," in lines[-3]


CALLS = """func.func private @callee()
func.func @caller() {
  func.call @callee() : () -> ()
  return
}
"""


@pytest.mark.parametrize(
    ("rule", "place", "blame"),
    [
        (
            "o = func.call() annotate o {gpu.container_module = `unit`}",
            "3:3",
            "pattern p annotated this func.call",
        ),
        (
            "o = func.return() annotate o {gpu.container_module = `unit`}",
            "4:3",
            "pattern p annotated this func.return",
        ),
    ],
)
def test_a_rejected_annotation_names_its_pattern(rule, place, blame):
    module = pdlpy.parse_ir(CALLS, name="m", opt=IREE)
    assert pdlpy.apply(pdlpy.parse_patterns(f"pattern p priority 1 {{ {rule} }}"), module).applied
    with pytest.raises(pdlpy.PdlError) as caught:
        str(module)
    assert (str(caught.value.location), caught.value.message.split("\n")[1]) == (
        f"m:{place}",
        f"  {blame}",
    )


@pytest.mark.llvm
def test_a_fault_that_shows_far_away_lists_the_patterns():
    layout = '#dlti.dl_spec<"dlti.endianness" = "{}">'.format
    text = f"module @outer {{ module {{ module attributes {{dlti.dl_spec = {layout('big')}}} {{}} }} }}"
    rules = f"""pattern p priority 1 {{
      o = builtin.module() {{sym_name = "outer"}} annotate o {{dlti.dl_spec = `{layout("little")}`}}
    }}"""
    module = pdlpy.parse_ir(text, opt="mlir-opt-22")
    pdlpy.apply(pdlpy.parse_patterns(rules), module)
    with pytest.raises(pdlpy.PdlError, match="the patterns that were applied: p"):
        str(module)


LANDING = """llvm.func @personality(...) -> i32
llvm.mlir.global @g() : i8
llvm.func @f() attributes {personality = @personality} {
  %g = llvm.mlir.addressof @g : !llvm.ptr
  %c = llvm.bitcast %g : !llvm.ptr to !llvm.ptr
  %l = llvm.landingpad (catch %c : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  llvm.return
}"""


def test_a_fault_that_shows_at_a_neighbour_names_the_pattern(tmp_path):
    rules = "pattern p priority 1 { o = llvm.mlir.addressof() replace o with llvm.mlir.zero() -> `!llvm.ptr` }"
    told = failure(tmp_path, "--opt", IREE, rules=rules, text=LANDING)
    assert told.startswith("sums.mlir:6:3: error: ")
    assert "pattern p replaced an operand of the llvm.bitcast that defines an operand" in told


@pytest.mark.parametrize("text", [SUMS, LOCATED], ids=["plain", "located"])
def test_invalid_input_is_reported_at_the_users_line(tmp_path, text):
    text = text.replace("arith.addi %x, %zero", "arith.addf %x, %zero")
    told = failure(tmp_path, "--opt", IREE, text=text)
    assert told.startswith("sums.mlir:7:10: error: ")
    assert "rejects this file: 'arith.addf' op" in told
    assert "<stdin>" not in told


def test_broken_bytecode_is_reported_under_its_own_name():
    with pytest.raises(pdlpy.PdlError, match=r"\n  m\.mlirbc: error: "):
        pdlpy.parse_ir(b"ML\xefR\r", name="m.mlirbc", opt=IREE)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["no-such-opt"], "cannot run no-such-opt: it is not on PATH"),
        (["./r.pdl"], "cannot run ./r.pdl: it is not an executable file"),
        ([""], "--opt needs a program"),
        (["'iree-opt"], "No closing quotation"),
        ([f"{IREE} --nonsense"], "Unknown command line argument '--nonsense'"),
        ([f"{IREE} -o other.mlir"], "give -o to pdlpy"),
        ([f"{IREE} --verify-diagnostics"], "would leave invalid IR out"),
        ([IREE, "--opt-timeout", "nan"], "--opt-timeout must be above 0"),
    ],
)
def test_a_command_that_cannot_work(tmp_path, flags, words):
    assert words in failure(tmp_path, "--opt", *flags)


@pytest.mark.slow
@pytest.mark.parametrize("when", [str, only_when_printing], ids=["reading", "printing"])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("kill -SEGV $$", "was killed by signal 11"),
        (
            "echo 'module {}'; printf 'bad \\033[2J\\377' >&2; exit 3",
            "exit status 3\n  bad \\x1b[2J\\udcff",
        ),
        ("seq 1000 >&2; exit 1", "  20\n  ... and 980 more lines"),
        ("exit 0", "printed nothing"),
        ("echo Hello there", "not MLIR:\n  Hello there"),
    ],
)
def test_a_tool_that_misbehaves(tmp_path, when, body, words):
    assert words in failure(tmp_path, "--opt", script(tmp_path, when(body)))


@pytest.mark.parametrize(
    ("body", "words"),
    [("cat", "did not print generic form"), ("""echo '"t.a"() ({'""", "cannot read what")],
)
def test_a_tool_must_print_whole_generic_form(tmp_path, body, words):
    assert words in failure(tmp_path, "--opt", script(tmp_path, body))


def test_a_tools_warnings_are_passed_on_once(tmp_path):
    tool = script(tmp_path, f'echo careful >&2; exec {IREE} "$@"')
    done = cli("apply", "rocm", "-", "--opt", tool, input=SUMS)
    assert (done.returncode, done.stderr.count("careful\n")) == (0, 1)


def test_coverage_goes_on_after_a_file_that_the_tool_rejects(tmp_path):
    (tmp_path / "a.mlir").write_text("no.such_op")
    (tmp_path / "b.mlir").write_text(SUMS)
    report = pdlpy.coverage(pdlpy.load_patterns("rocm"), tmp_path, opt=IREE, jobs=2)
    assert [model.path for model in report.models] == [str(tmp_path / "b.mlir")]
    assert "a.mlir:1:1: error: " in report.errors[str(tmp_path / "a.mlir")]


class Hanging:
    """A tool whose child process hangs, and holds a pipe open for as long as it lives."""

    def __init__(self, folder, when=str):
        os.mkfifo(folder / "pipe")
        self._pipe = os.open(folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.path = script(folder, when(f"(echo; exec sleep 100) > '{folder}/pipe' &\nwait"))

    def read(self):
        """A byte for each child that has started, and then none once they have all ended."""
        assert select.select([self._pipe], [], [], 60)[0]
        return os.read(self._pipe, 1)


def test_a_tool_that_hangs_is_stopped_with_its_children(tmp_path):
    tool = Hanging(tmp_path)
    told = failure(tmp_path, "--opt", tool.path, "--opt-timeout", "2")
    assert "did not finish in 2 s, and was stopped; --opt-timeout" in told
    assert [tool.read(), tool.read()] == [b"\n", b""]


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    ("arguments", "when", "started"),
    [
        (["apply", "rocm", "a.mlir"], str, 1),
        (["apply", "rocm", "a.mlir"], only_when_printing, 1),
        (["coverage", "rocm", ".", "-j", "2"], str, 2),
    ],
    ids=["reading", "printing", "workers"],
)
def test_an_interrupt_stops_the_tool_too(tmp_path, how, arguments, when, started):
    tool = Hanging(tmp_path, when)
    for name in "abc":
        (tmp_path / f"{name}.mlir").write_text(SUMS)
    command = [sys.executable, "-m", "pdlpy", *arguments, "--opt", tool.path, "-o", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        assert [tool.read() for _ in range(started)] == [b"\n"] * started
        process.send_signal(how)
        assert process.communicate(timeout=TIME_LIMIT)[1] == b"pdlpy: interrupted\n"
    assert (process.returncode, tool.read(), (tmp_path / "out").exists()) == (130, b"", False)


def test_an_interrupt_while_the_tool_starts_stops_it_too(tmp_path, monkeypatch):
    tool, start = Hanging(tmp_path), subprocess.Popen

    def interrupted_start(*arguments, **options):
        process = start(*arguments, **options)
        assert tool.read() == b"\n"
        signal.raise_signal(signal.SIGINT)
        return process

    monkeypatch.setattr(subprocess, "Popen", interrupted_start)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            pdlpy.parse_ir(SUMS, opt=tool.path)
    finally:
        signal.signal(signal.SIGINT, before)
    assert tool.read() == b""


def test_a_tool_runs_from_any_thread():
    with ThreadPoolExecutor(1) as pool:
        assert "arith.muli" in pool.submit(lambda: str(pdlpy.parse_ir(SUMS, opt=IREE))).result()


def test_a_terminated_script_leaves_no_tool_and_no_copy_of_its_bytecode(tmp_path):
    tool, temporary = Hanging(tmp_path), tmp_path / "temporary"
    temporary.mkdir()
    program = f"import pdlpy; pdlpy.parse_ir(b'ML\\xefR', opt={str(tool.path)!r})"
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen([sys.executable, "-c", program], env=environment) as process:
        assert (tool.read(), len(os.listdir(temporary))) == (b"\n", 1)
        process.terminate()
    assert (process.returncode, tool.read(), os.listdir(temporary)) == (-signal.SIGTERM, b"", [])
