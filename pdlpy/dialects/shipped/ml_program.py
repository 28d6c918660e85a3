"""The functions of a model."""

from pdlpy.dialects.definition import Dialect

OPS = Dialect()

OPS.define("func subgraph", isolated=True, function=True)
OPS.define("return output", terminator=True)
