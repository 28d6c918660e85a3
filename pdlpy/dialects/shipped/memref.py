"""Buffers: allocating, viewing, reading and writing them."""

from functools import partial

from pdlpy.dialects.attribute_kinds import Alignment, AttributeDefinition
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import (
    CAST,
    COLLAPSE,
    DIM,
    EXPAND,
    INDICES,
    PREFETCH,
    SLICE,
    SLICE_OPERANDS,
)
from pdlpy.dialects.runs import RunRule, Runs
from pdlpy.dialects.sizes import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_view = partial(OPS.define, view=True, effects=Effects.NONE)

_RESHAPED = "result: memref where same_dtype(in, result)"
# MLIR 22 has these options in the dictionary. Later versions spell them before it.
_ALLOCATION = "( %sizes* ) [[ [ %symbols* ] ]] {} attr-dict : type(result)"
_ACCESS = (
    "[ %indices* ] [[ alignment ( $alignment:i64 ) ]] [[ nontemporal ( $nontemporal ) ]]"
    " [[ invariant ( $invariant ) ]] attr-dict"
)

OPS.define(
    "alloc alloca",
    "sizes*: index, symbols*: index -> result: memref where sizes(sizes, result)",
    _ALLOCATION.format(""),
    _ALLOCATION.format("alignment = $alignment:i64"),
    attributes={"alignment": AttributeDefinition(Alignment())},
    segmented=True,
    effects=Effects.ALLOCATES,
    sizes=SizeRule(Sizes.SEGMENT, 0),
)
OPS.define(
    "dealloc", "buffer: memref ->", "%buffer attr-dict : type(buffer)", effects=Effects.WRITES
)
OPS.define(
    "load",
    "source: memref, indices*: index -> result: dtype(%source) where indexes(indices, source)",
    f"%source {INDICES} : type(source)",
    f"%source {_ACCESS} : type(source)",
    effects=Effects.READS,
)
OPS.define(
    "store",
    "value: dtype(%dest), dest: memref, indices*: index -> where indexes(indices, dest)",
    f"%value , %dest {INDICES} : type(dest)",
    f"%value , %dest {_ACCESS} : type(dest)",
    effects=Effects.WRITES,
    written="dest",
)
OPS.define(
    "copy",
    "source: memref, dest: memref -> where same_dtype(source, dest) compatible_shape(source, dest)",
    "%source , %dest attr-dict : type(source) to type(dest)",
    effects=Effects.READS_AND_WRITES,
    written="dest",
)
OPS.amend("realloc", options="[[ alignment = $alignment ]]", effects=Effects.READS_AND_WRITES)
OPS.amend(
    "generic_atomic_rmw",
    "%memref [ %indices* ] : type(memref) region attr-dict",
    effects=Effects.READS_AND_WRITES,
)
OPS.define(
    "dma_start",
    None,
    "%source [ %from*:index ] , %dest [ %to*:index ] , %count:index , %tag [ %at*:index ]"
    " [[ , %strides+:index ]] : type(source) , type(dest) , type(tag)",
    effects=Effects.READS_AND_WRITES,
)
OPS.amend("prefetch", f"%memref [ %indices* ] , {PREFETCH} extra-dict : type(memref)")
OPS.amend(
    "global",
    "[[ $sym_visibility ]] [[ constant $constant ]] $sym_name : $type"
    " [[ = {{ uninitialized set(initial_value, unit) || memref-elements(initial_value, type) }} ]]"
    " [[ alignment = $alignment ]] attr-dict",
)
OPS.define(
    "dim",
    "source: memref, index: index -> result: index",
    DIM,
    effects=Effects.NONE,
    sizes=SizeRule(Sizes.DIMENSION),
)
OPS.amend("rank", sizes=SizeRule(Sizes.RANK))

_view(
    "cast",
    f"in: memref -> {_RESHAPED} compatible_shape(in, result)",
    CAST,
    sizes=SizeRule(Sizes.SAME_SHAPE),
)
_view(
    "subview",
    f"in: memref, {SLICE_OPERANDS} -> {_RESHAPED}",
    f"%in {SLICE} : type(in) to type(result)",
    segmented=True,
    sizes=SizeRule(Sizes.SEGMENT, 2),
)
_view("collapse_shape", f"in: memref -> {_RESHAPED}", COLLAPSE, sizes=SizeRule(Sizes.COLLAPSED))
_view(
    "expand_shape",
    f"in: memref, sizes*: index -> {_RESHAPED}",
    EXPAND,
    sizes=SizeRule(Sizes.EXPANDED),
)
OPS.amend("memory_space_cast assume_alignment", view=True, sizes=SizeRule(Sizes.SAME_SHAPE))
OPS.amend("view", view=True, sizes=SizeRule(Sizes.LAST_OPERANDS))
OPS.amend("extract_strided_metadata", view=True, sizes=SizeRule(Sizes.STRIDED_METADATA))
OPS.amend("reinterpret_cast reshape", view=True)
OPS.amend(
    "transpose", "%in memref-map(permutation) attr-dict : type(in) to type(result)", view=True
)
OPS.amend("distinct_objects", signature="operands*: memref -> result*: each(%operands)")
OPS.amend(
    "alloca_scope",
    "[[ -> types(results) ]] region attr-dict",
    runs_once=True,
    runs=RunRule(Runs.ONCE),
)
