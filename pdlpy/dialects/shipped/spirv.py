"""SPIR-V's functions and modules."""

from pdlpy.dialects.definition import Dialect

OPS = Dialect()

OPS.define("func", isolated=True, function=True)
OPS.define("module", isolated=True, needs_terminator=False, holds_only="spirv.*")
OPS.define("Return ReturnValue Unreachable Branch BranchConditional mlir.merge", terminator=True)
