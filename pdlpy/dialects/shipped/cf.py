"""Branches between blocks."""

from pdlpy.dialects.definition import Dialect

OPS = Dialect()

OPS.define("br cond_br switch", terminator=True)
