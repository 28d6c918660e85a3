"""IREE's executables and commands, at the stage where work is scheduled."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import EXECUTABLE
from pdlpy.dialects.summaries import RunRule, Runs

OPS = Dialect()

OPS.define(
    "executable",
    "->",
    EXECUTABLE,
    regions=1,
    isolated=True,
    ends_with="stream.executable.end",
    runs=RunRule(Runs.EXECUTABLE),
)
OPS.define("executable.export", isolated=True, runs=RunRule(Runs.EXPORT, "function_ref"))
OPS.define("tensor.dispatch async.dispatch cmd.dispatch", runs=RunRule(Runs.CALL, "entry_points"))
OPS.define(
    "async.execute async.concurrent cmd.execute cmd.concurrent cmd.serial", runs=RunRule(Runs.ONCE)
)
OPS.define("async.func cmd.func", isolated=True, function=True)
OPS.define("return yield executable.end", terminator=True)
