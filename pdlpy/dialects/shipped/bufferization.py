"""The passage between tensors and buffers."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.summaries import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

OPS.define("to_tensor", effects=Effects.READS, sizes=SizeRule(Sizes.SAME_SHAPE))
OPS.define("to_buffer", effects=Effects.NONE, sizes=SizeRule(Sizes.SAME_SHAPE))
OPS.define("alloc_tensor", effects=Effects.ALLOCATES, sizes=SizeRule(Sizes.SEGMENT, 0))
OPS.define("clone", effects=Effects.READS)
OPS.define("dealloc", effects=Effects.WRITES)
OPS.define(
    "materialize_in_destination", effects=Effects.WRITES, sizes=SizeRule(Sizes.SECOND_DESTINATION)
)
