"""IREE's executables, at the stage where work is scheduled."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import EXECUTABLE

OPS = Dialect()

OPS.define(
    "executable", "->", EXECUTABLE, regions=1, isolated=True, ends_with="stream.executable.end"
)
OPS.define("executable.export", isolated=True)
OPS.define("async.func cmd.func", isolated=True, function=True)
OPS.define("return yield executable.end", terminator=True)
