"""Buffers: allocating, viewing, reading and writing them."""

from functools import partial

from pdlpy.dialects import blocks
from pdlpy.dialects.attribute_kinds import optional, required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import (
    ALIGNMENT,
    CAST,
    COLLAPSE,
    DIM,
    EXPAND,
    INDICES,
    PREFETCH,
    REASSOCIATION,
    SLICE,
    SLICE_OPERANDS,
)
from pdlpy.dialects.summaries import Reference, RunRule, Runs, SizeRule, Sizes, Use
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_view = partial(OPS.define, view=True, effects=Effects.NONE)

_SAME_MEMORY = "same_dtype({0}, result) memref.same_space({0}, result)"
_RESHAPED = f"result: memref where {_SAME_MEMORY.format('in')}"
_HINTS = {**ALIGNMENT, **dict.fromkeys(("nontemporal", "invariant"), optional("i1"))}
# MLIR 22 has these options in the dictionary. Later versions spell them before it.
_ALLOCATION = "( %sizes* ) [[ [ %symbols* ] ]] {} attr-dict : type(result)"
_ACCESS = (
    "[ %indices* ] [[ alignment ( $alignment:i64 ) ]] [[ nontemporal ( $nontemporal ) ]]"
    " [[ invariant ( $invariant ) ]] attr-dict"
)

OPS.define(
    "alloc alloca",
    "sizes*: index, symbols*: index -> result: memref where sizes(sizes, result) memref.symbols()",
    _ALLOCATION.format(""),
    _ALLOCATION.format("alignment = $alignment:i64"),
    attributes=ALIGNMENT,
    segmented=True,
    effects=Effects.ALLOCATES,
    sizes=SizeRule(Sizes.SEGMENT, 0),
)
OPS.define(
    "dealloc",
    "buffer: memref ->",
    "%buffer attr-dict : type(buffer)",
    effects=Effects.WRITES,
    written="buffer",
)
OPS.define(
    "load",
    "source: memref, indices*: index -> result: dtype(%source) where indexes(indices, source)",
    f"%source {INDICES} : type(source)",
    f"%source {_ACCESS} : type(source)",
    attributes=_HINTS,
    effects=Effects.READS,
)
OPS.define(
    "store",
    "value: dtype(%dest), dest: memref, indices*: index -> where indexes(indices, dest)",
    f"%value , %dest {INDICES} : type(dest)",
    f"%value , %dest {_ACCESS} : type(dest)",
    attributes=_HINTS,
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
OPS.amend(
    "realloc",
    options="[[ alignment = $alignment ]]",
    where=f"{_SAME_MEMORY.format('source')} memref.plain(source, result)"
    " sizes(dynamicResultSize, result)",
    effects=Effects.READS_AND_WRITES,
)
OPS.amend("atomic_rmw", where="indexes(indices, memref) memref.atomic()")
OPS.amend(
    "generic_atomic_rmw",
    "%memref [ %indices* ] : type(memref) region attr-dict",
    where="indexes(indices, memref)",
    blocks=blocks.updater,
    holds_only="pure",
    effects=Effects.READS_AND_WRITES,
)
OPS.define(
    "dma_start",
    "operands* -> where memref.transfers()",
    "%source [ %from*:index ] , %dest [ %to*:index ] , %count:index , %tag [ %at*:index ]"
    " [[ , %strides+:index ]] : type(source) , type(dest) , type(tag)",
    effects=Effects.READS_AND_WRITES,
)
OPS.amend("dma_wait", where="indexes(tagIndices, tagMemRef)")
OPS.amend(
    "prefetch",
    f"%memref [ %indices* ] , {PREFETCH} extra-dict : type(memref)",
    where="indexes(indices, memref)",
)
OPS.amend("get_global", refers=Reference("name", "memref.global", Use.RESULT))
OPS.amend(
    "global",
    "[[ $sym_visibility ]] [[ constant $constant ]] $sym_name : $type"
    " [[ = {{ uninitialized set(initial_value, unit) || memref-elements(initial_value, type) }} ]]"
    " [[ alignment = $alignment ]] attr-dict",
    where="memref.initial_value()",
    attributes=ALIGNMENT,
)
OPS.define(
    "dim",
    "source: memref & not rank(0), index: index -> result: index",
    DIM,
    effects=Effects.NONE,
    sizes=SizeRule(Sizes.DIMENSION),
)
OPS.amend("rank", sizes=SizeRule(Sizes.RANK))

_view(
    "cast",
    f"in: memref -> {_RESHAPED} compatible_shape(in, result) memref.casts()",
    CAST,
    sizes=SizeRule(Sizes.SAME_SHAPE),
)
_view(
    "subview",
    f"in: memref, {SLICE_OPERANDS} -> {_RESHAPED} memref.subview()",
    f"%in {SLICE} : type(in) to type(result)",
    segmented=True,
    sizes=SizeRule(Sizes.SEGMENT, 2),
)
_view(
    "collapse_shape",
    f"in: memref -> {_RESHAPED} shaped_exactly(result, tensor.collapsed, in) memref.collapses()",
    COLLAPSE,
    attributes=REASSOCIATION,
    sizes=SizeRule(Sizes.COLLAPSED),
)
_view(
    "expand_shape",
    f"in: memref, sizes*: index -> {_RESHAPED} shaped_exactly(in, tensor.collapsed, result)"
    " shaped_exactly(result, tensor.expanded) memref.expands()",
    EXPAND,
    attributes=REASSOCIATION,
    sizes=SizeRule(Sizes.EXPANDED),
)
_amend_view = partial(OPS.amend, view=True)
_amend_view(
    "memory_space_cast",
    where="same_shape(source, dest) memref.same_layout(source, dest)",
    sizes=SizeRule(Sizes.SAME_SHAPE),
)
_amend_view(
    "assume_alignment",
    attributes={"alignment": required("i32", "value(power_of_two)")},
    sizes=SizeRule(Sizes.SAME_SHAPE),
)
_amend_view(
    "view",
    where="memref.plain(source, result) memref.same_space(source, result) sizes(sizes, result)",
    sizes=SizeRule(Sizes.LAST_OPERANDS),
)
_amend_view(
    "extract_strided_metadata",
    where="same_dtype(source, base_buffer) memref.same_space(source, base_buffer)"
    " memref.plain(base_buffer) indexes(sizes, source)",
    sizes=SizeRule(Sizes.STRIDED_METADATA),
)
_amend_view("reinterpret_cast", where=f"{_SAME_MEMORY.format('source')} memref.reinterprets()")
_amend_view(
    "reshape",
    where="same_dtype(source, result) memref.plain(source, result) tensor.knows_rank()"
    " shaped(result, tensor.reshape)",
)
_amend_view(
    "transpose",
    "%in memref-map(permutation) attr-dict : type(in) to type(result)",
    where=f"{_SAME_MEMORY.format('in')} memref.transposes()",
)
OPS.amend(
    "distinct_objects",
    signature="operands*: memref & ranked -> result*: each(%operands) where some(operands)",
)
OPS.amend(
    "alloca_scope",
    "[[ -> types(result) ]] region attr-dict",
    runs_once=True,
    blocks=blocks.branches,
    runs=RunRule(Runs.ONCE),
)
