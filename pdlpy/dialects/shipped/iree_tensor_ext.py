"""The tensors inside IREE's dispatches."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import DISPATCH_LOAD, DISPATCH_LOADED, ORDINAL
from pdlpy.dialects.sizes import SizeRule, Sizes

OPS = Dialect()

OPS.define(
    "dispatch.workload.ordinal",
    "in: index -> result: index",
    ORDINAL,
    sizes=SizeRule(Sizes.SAME_VALUE),
)
OPS.define(
    "dispatch.tensor.load",
    DISPATCH_LOADED,
    DISPATCH_LOAD,
    segmented=True,
    sizes=SizeRule(Sizes.SEGMENT, 3),
)
OPS.define("compute_barrier.start compute_barrier.end", sizes=SizeRule(Sizes.LAST_OPERANDS))
