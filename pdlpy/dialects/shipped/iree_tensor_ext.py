"""The tensors inside IREE's dispatches."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import (
    DIMS,
    DISPATCH_LOAD,
    DISPATCH_LOADED,
    DISPATCH_STORE,
    DISPATCH_STORED,
    ORDINAL,
)
from pdlpy.dialects.summaries import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect(complete=True)

OPS.define(
    "dispatch.workload.ordinal",
    "in: index -> result: index",
    ORDINAL,
    effects=Effects.NONE,
    sizes=SizeRule(Sizes.SAME_VALUE),
)
OPS.define(
    "dispatch.tensor.load",
    DISPATCH_LOADED,
    DISPATCH_LOAD,
    segmented=True,
    sizes=SizeRule(Sizes.SEGMENT, 3),
)
OPS.define("dispatch.tensor.store", DISPATCH_STORED, DISPATCH_STORE, segmented=True)
OPS.define(
    "dispatch.workgroup_count_from_slice",
    "workload*: index -> result[3]: index",
    "attr-dict ( %workload* )",
    "attr-dict %workload*",
    effects=Effects.NONE,
)
OPS.define(
    "dispatch.workgroup_count_split_reduction_modifier",
    "counts[3]: index, workload*: index -> result[3]: index",
    "attr-dict [[ workgroups ]] ( %counts* ) [[ workload ( %workload* ) ]] [[ , %workload+ ]]",
    effects=Effects.NONE,
)
OPS.define(
    "compute_barrier.start compute_barrier.end",
    "in: tensor, dims*: index -> result: %in where sizes(dims, in)",
    f"%in : type(in) {DIMS} -> type(result) attr-dict(attributes)",
    effects=Effects.NONE,
    sizes=SizeRule(Sizes.LAST_OPERANDS),
)
OPS.define(
    "bitcast",
    "in: tensor, dims*: index, sizes*: index -> result: tensor"
    " where sizes(dims, in) sizes(sizes, result)",
    f"%in : type(in) {DIMS} -> type(result) [[ {{ %sizes* }} ]] attr-dict(attributes)",
    segmented=True,
    effects=Effects.NONE,
)
OPS.define(
    "cast_to_ragged_shape",
    "in: shaped, lengths: shaped, rows?: index, dims*: index -> result: shaped",
    "%in ragged_dim ( $raggedDim:index ) column_lengths ( %lengths )"
    " [[ num_ragged_rows ( %rows ) ]] attr-dict"
    f" : ( type(in) {DIMS} , type(lengths) ) -> type(result)",
    segmented=True,
)
OPS.define(
    "linearize_ragged_dims",
    "in: shaped, dims*: index -> result: shaped",
    f"%in attr-dict : type(in) -> type(result) {DIMS}",
)
