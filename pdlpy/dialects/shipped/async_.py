"""Asynchronous functions."""

from pdlpy.dialects.definition import Dialect

OPS = Dialect()

OPS.define("func", isolated=True, function=True, default_dialect="async")
OPS.define("return yield", terminator=True)
