"""Affine index arithmetic and loops."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import RETURN, YIELDED
from pdlpy.dialects.sizes import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_MAPPED = "inputs*: index -> result: index where map_inputs(inputs)"
_MAP = "$map ( %inputs* ) [[ [ %inputs* ] ]] attr-dict"
OPS.define("max", _MAPPED, _MAP, sizes=SizeRule(Sizes.AFFINE_MAXIMUM))
OPS.define("apply min", _MAPPED, _MAP, sizes=SizeRule(Sizes.AFFINE_MINIMUM))
OPS.define("linearize_index", sizes=SizeRule(Sizes.LINEARIZED))
OPS.define("delinearize_index", sizes=SizeRule(Sizes.DELINEARIZED))

OPS.define("for", regions=1, ends_with="affine.yield", sizes=SizeRule(Sizes.AFFINE_LOOP))
OPS.define("parallel", regions=1, ends_with="affine.yield")
OPS.define("if", regions=2, ends_with="affine.yield", runs_once=True)
OPS.define("yield", YIELDED, RETURN, terminator=True, only_inside="affine.*")
OPS.define("load vector_load", effects=Effects.READS)
OPS.define("store vector_store", effects=Effects.WRITES)
