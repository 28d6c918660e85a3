"""Kernels, their ids, and operations on matrix fragments."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import FUNCTIONAL
from pdlpy.dialects.summaries import RunRule, Runs, SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_MOST = (1 << 32) - 1

OPS.define(
    "module",
    isolated=True,
    symbol_table=True,
    needs_terminator=False,
    runs=RunRule(Runs.EXECUTABLE),
)
OPS.define("func", isolated=True, function=True, affine_scope=True)


def _level(name: str) -> str:
    """`blocks(%x, %y, %z) in (%nx = %a, ...)`: ids, then sizes and the operands that give them."""
    sizes = " , ".join(f"argument({name}_sizes, index) = %{name}_{axis}:index" for axis in "xyz")
    return f"{name} arguments({name}_ids, index) in ( {sizes} )"


_LEVELS = "blocks", "threads", "clusters"
_OPERANDS = ", ".join(
    ["after", *(f"{name}_{axis}" for name in _LEVELS for axis in "xyz"), "shared"]
)
OPS.define(
    "launch",
    None,  # newer versions have further operands
    "[[ async implied(result, !gpu.async.token) ]] [[ [ %after*:!gpu.async.token ] ]]"
    f" [[ {_level('clusters')} ]] {_level('blocks')} {_level('threads')}"
    " [[ dynamic_shared_memory_size %shared:i32 ]]"
    " [[ module ( $module ) ]] [[ function ( $function ) ]]"
    " [[ workgroup typed-arguments(workgroup) ]] [[ private typed-arguments(private) ]]"
    " region attr-dict block(blocks_ids, threads_ids, blocks_sizes, threads_sizes, clusters_ids,"
    " clusters_sizes, workgroup, private)"
    f" order({_OPERANDS}) segments({_OPERANDS})",
    regions=1,
    affine_scope=True,
    sizes=SizeRule(Sizes.LAUNCH),
)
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
