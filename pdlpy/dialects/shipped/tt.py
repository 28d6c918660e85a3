"""Triton's functions."""

from pdlpy.dialects.definition import Dialect

OPS = Dialect()

OPS.define("func", isolated=True, function=True)
OPS.define("return", terminator=True)
