"""Structured control flow."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import RETURN, YIELDED
from pdlpy.dialects.sizes import SizeRule, Sizes

OPS = Dialect()

OPS.define("for", regions=1, ends_with="scf.yield", sizes=SizeRule(Sizes.COUNTED_LOOP))
OPS.define("if", regions=2, ends_with="scf.yield", runs_once=True, sizes=SizeRule(Sizes.BRANCH))
OPS.define("index_switch", regions=1, ends_with="scf.yield", runs_once=True)
OPS.define("execute_region", regions=1, runs_once=True)
OPS.define("while", regions=2)
OPS.define("parallel", regions=1, ends_with="scf.reduce")
OPS.define(
    "forall", regions=1, ends_with="scf.forall.in_parallel", sizes=SizeRule(Sizes.PARALLEL_LOOP)
)

OPS.define("yield", YIELDED, RETURN, terminator=True, only_inside="scf.*")
OPS.define("condition", terminator=True, only_inside="scf.while")
OPS.define("reduce", terminator=True, only_inside="scf.parallel")
OPS.define("reduce.return", terminator=True, only_inside="scf.reduce")
OPS.define("forall.in_parallel", terminator=True, regions=1, needs_terminator=False)
