"""IREE's data-tiled ops and ukernel calls."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.summaries import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

OPS.define(
    "inner_tiled",
    "ins*, outs* -> result*: each(%outs)",
    "ins ( %ins* ) outs ( %outs* ) prop-dict(permutations) attr-dict : types(ins) into types(outs)",
    segmented=True,
    sizes=SizeRule(Sizes.LAST_DESTINATIONS),
)
OPS.define(
    "ukernel.generic",
    effects=Effects.READS_AND_WRITES,
    sizes=SizeRule(Sizes.SEGMENT_DESTINATIONS, 1),
)
OPS.define("load_from_buffer", effects=Effects.READS, sizes=SizeRule(Sizes.SAME_SHAPE))
OPS.define("store_to_buffer", effects=Effects.WRITES)
