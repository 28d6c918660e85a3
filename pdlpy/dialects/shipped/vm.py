"""The functions and modules of IREE's virtual machine."""

from pdlpy.dialects.definition import Dialect

OPS = Dialect()

OPS.define("func", isolated=True, function=True)
OPS.define("import", function=True)
OPS.define("module initializer", isolated=True)
OPS.define("return fail br cond_br module_terminator", terminator=True)
