"""The passage between tensors and buffers."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.sizes import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

OPS.define("to_tensor", effects=Effects.READS, sizes=SizeRule(Sizes.SAME_SHAPE))
OPS.define("to_buffer", sizes=SizeRule(Sizes.SAME_SHAPE))
OPS.define("alloc_tensor", sizes=SizeRule(Sizes.SEGMENT, 0))
OPS.define(
    "materialize_in_destination", effects=Effects.WRITES, sizes=SizeRule(Sizes.SECOND_DESTINATION)
)
