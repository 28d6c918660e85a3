"""Buffers: allocating, viewing, reading and writing them."""

from functools import partial

from pdlpy.dialects.attribute_kinds import Alignment, AttributeDefinition
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import CAST, COLLAPSE, DIM, EXPAND, INDICES, SLICE, SLICE_OPERANDS
from pdlpy.dialects.sizes import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_view = partial(OPS.define, view=True)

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
OPS.define("atomic_rmw generic_atomic_rmw dma_start realloc", effects=Effects.READS_AND_WRITES)
OPS.define(
    "dim", "source: memref, index: index -> result: index", DIM, sizes=SizeRule(Sizes.DIMENSION)
)
OPS.define("rank", sizes=SizeRule(Sizes.RANK))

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
_view("memory_space_cast assume_alignment", sizes=SizeRule(Sizes.SAME_SHAPE))
_view("view", sizes=SizeRule(Sizes.LAST_OPERANDS))
_view("extract_strided_metadata", sizes=SizeRule(Sizes.STRIDED_METADATA))
_view("reinterpret_cast reshape transpose")

OPS.define("alloca_scope", regions=1, runs_once=True, ends_with="memref.alloca_scope.return")
OPS.define("alloca_scope.return atomic_yield", terminator=True)
