"""Vectors, and their loads and stores."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import CAST
from pdlpy.dialects.sizes import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

OPS.define(
    "broadcast",
    "in: scalar -> result: vector where same_dtype(in, result) broadcasts(in, result)",
    CAST,
)
OPS.define("shape_cast", "in: vector -> result: vector where same_dtype(in, result)", CAST)
OPS.define("bitcast", "in: vector -> result: vector", CAST)
OPS.define("fma", "a: vector, b: %a, c: %a -> result: %a", "%a , %b , %c attr-dict : type(a)")
OPS.define("vscale", sizes=SizeRule(Sizes.COUNT))

OPS.define("load maskedload expandload gather transfer_read", effects=Effects.READS)
OPS.define("store maskedstore compressstore scatter", effects=Effects.WRITES)
OPS.define("transfer_write", effects=Effects.WRITES, sizes=SizeRule(Sizes.SECOND_DESTINATION))
OPS.define("mask", regions=1, runs_once=True, ends_with="vector.yield")
OPS.define("yield", terminator=True)
