"""Branches between blocks."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.summaries import RunRule, Runs

OPS = Dialect()

OPS.amend("br", runs=RunRule(Runs.JUMP))
OPS.amend("cond_br", runs=RunRule(Runs.FORK))
