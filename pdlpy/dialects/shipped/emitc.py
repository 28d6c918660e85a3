"""C as MLIR. In its regions, its ops are written without the dialect's name."""

from pdlpy.dialects.definition import Dialect

OPS = Dialect()

OPS.define("func", isolated=True, function=True, default_dialect="emitc")
OPS.define("return yield", terminator=True)
OPS.define("assign call call_opaque for if switch verbatim", default_dialect="emitc")
OPS.define("do", default_dialect="emitc", needs_terminator=False)
