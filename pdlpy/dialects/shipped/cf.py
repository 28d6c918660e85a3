"""Branches between blocks."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.runs import RunRule, Runs

OPS = Dialect()

OPS.amend("br", runs=RunRule(Runs.JUMP))
OPS.amend("cond_br", runs=RunRule(Runs.FORK))
