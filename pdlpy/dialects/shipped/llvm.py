"""The LLVM dialect's functions and branches."""

from pdlpy.dialects.definition import Dialect

OPS = Dialect()

OPS.define("func", isolated=True, function=True, affine_scope=True)
OPS.define("return unreachable br cond_br switch invoke resume", terminator=True)
