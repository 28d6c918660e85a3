"""Ways to run pdlpy and the real tools that judge it."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import pdlpy

REPOSITORY = Path(__file__).parent.parent
EXAMPLE = REPOSITORY / "examples" / "model.ir"
MLIR_HEADERS = Path("/usr/lib/llvm-22/include")
OPENBLAS = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "", "libopenblas.so.0")
TIME_LIMIT = 300  # seconds, so that a tool that hangs fails its test


def located(program):
    """IREE's programs are found beside this Python."""
    beside = Path(sys.executable).parent / program
    return beside if beside.exists() else program


def run(program, *arguments, text=None):
    """The output of a program that must succeed."""
    command = [located(program), *map(str, arguments)]
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=TIME_LIMIT)
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout


def cli(*arguments, **options):
    command = [sys.executable, "-m", "pdlpy", *map(str, arguments)]
    defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.run(command, **defaults | {"timeout": TIME_LIMIT} | options)


def rewrite(patterns, ir, **options):
    """The text and the result after applying a PatternSet, or pattern text, to IR text."""
    if isinstance(patterns, str):
        patterns = pdlpy.parse_patterns(patterns, **options)
    module = pdlpy.parse_ir(ir)
    result = pdlpy.apply(patterns, module)
    return str(module), result
