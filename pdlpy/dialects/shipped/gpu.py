"""Kernels, their ids, and operations on matrix fragments."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import FUNCTIONAL
from pdlpy.dialects.sizes import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_MOST = (1 << 32) - 1

OPS.define("module", isolated=True, needs_terminator=False)
OPS.define("func", isolated=True, function=True)
OPS.define("launch", regions=1, sizes=SizeRule(Sizes.LAUNCH))
OPS.define("return terminator yield", terminator=True)

OPS.define(
    "thread_id block_id subgroup_id cluster_id cluster_block_id", sizes=SizeRule(Sizes.ID, _MOST)
)
OPS.define(
    "block_dim grid_dim num_subgroups cluster_dim cluster_dim_blocks",
    sizes=SizeRule(Sizes.COUNT, _MOST),
)
OPS.define("global_id", sizes=SizeRule(Sizes.ID))
OPS.define("lane_id", sizes=SizeRule(Sizes.ID, 128))
OPS.define("subgroup_size", sizes=SizeRule(Sizes.COUNT, 128))
OPS.define("subgroup_broadcast", sizes=SizeRule(Sizes.SAME_VALUE))

OPS.define(
    "subgroup_mma_elementwise",
    "operands* -> result",
    f"$opType:#gpu<mma_element_wise> {FUNCTIONAL}",
)
OPS.define("subgroup_mma_load_matrix", effects=Effects.READS)
OPS.define("subgroup_mma_store_matrix memset", effects=Effects.WRITES)
OPS.define("memcpy", effects=Effects.READS_AND_WRITES)
