"""Tensors: making, reshaping and slicing them."""

from functools import partial

from pdlpy.dialects import blocks
from pdlpy.dialects.attribute_kinds import required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import (
    CAST,
    COLLAPSE,
    DIM,
    EXPAND,
    INDICES,
    PACK,
    REASSOCIATION,
    SLICE,
    SLICE_OPERANDS,
    UNPACK,
    YIELD,
)
from pdlpy.dialects.summaries import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_pure = partial(OPS.define, effects=Effects.NONE)

_RANKED = "tensor & ranked"
_RESHAPED = f"result: {_RANKED} where same_dtype(in, result)"
_BITS = "tensor & of(integer | float)"
_pure(
    "empty",
    "sizes*: index -> result: tensor where sizes(sizes, result)",
    "( %sizes* ) attr-dict : type(result)",
    sizes=SizeRule(Sizes.LAST_OPERANDS),
)
_pure(
    "from_elements",
    "in*: dtype(%result) -> result: tensor where elements(in, result)",
    "%in* attr-dict : type(result)",
    sizes=SizeRule(Sizes.ELEMENTS),
)
_pure(
    "cast",
    "in: tensor -> result: tensor where same_dtype(in, result) shaped(result, same, in)",
    CAST,
    sizes=SizeRule(Sizes.SAME_SHAPE),
)
_pure(
    "bitcast",
    f"in: {_BITS} -> result: {_BITS} where shaped(result, same, in) same_width(in, result)",
    CAST,
    sizes=SizeRule(Sizes.SAME_SHAPE),
)
_pure(
    "dim",
    "source: tensor & not rank(0), index: index -> result: index",
    DIM,
    sizes=SizeRule(Sizes.DIMENSION),
)
_pure(
    "extract",
    "source: tensor, indices*: index -> result: dtype(%source) where indexes(indices, source)",
    f"%source {INDICES} : type(source)",
    sizes=SizeRule(Sizes.ELEMENT),
)
_pure(
    "insert",
    "scalar: dtype(%dest), dest: tensor, indices*: index -> result: %dest"
    " where indexes(indices, dest)",
    f"%scalar into %dest {INDICES} : type(dest)",
    sizes=SizeRule(Sizes.SECOND_DESTINATION),
)
_pure(
    "extract_slice",
    f"source: tensor, {SLICE_OPERANDS} -> result: tensor"
    " where same_dtype(source, result) tensor.is_slice(result, source)",
    f"%source {SLICE} : type(source) to type(result)",
    segmented=True,
    sizes=SizeRule(Sizes.SEGMENT, 2),
)
_INSERTS = "same_dtype(source, dest) tensor.is_slice(source, dest)"
_pure(
    "insert_slice",
    f"source: tensor, dest: tensor, {SLICE_OPERANDS} -> result: %dest where {_INSERTS}",
    f"%source into %dest {SLICE} : type(source) into type(dest)",
    segmented=True,
    sizes=SizeRule(Sizes.SECOND_DESTINATION),
)
_pure(
    "collapse_shape",
    f"in: tensor -> {_RESHAPED} shaped_exactly(result, tensor.collapsed, in)",
    COLLAPSE,
    attributes=REASSOCIATION,
    sizes=SizeRule(Sizes.COLLAPSED),
)
_pure(
    "expand_shape",
    f"in: tensor, sizes*: index -> {_RESHAPED} shaped_exactly(in, tensor.collapsed, result)"
    " shaped(result, tensor.expanded)",
    EXPAND,
    attributes=REASSOCIATION,
    sizes=SizeRule(Sizes.EXPANDED),
)
_pure(
    "reshape",
    "in: tensor, shape: tensor & rank(1) & of(signless | index) -> result: tensor where"
    " same_dtype(in, result) same_count(in, result) tensor.knows_rank()"
    " shaped(result, tensor.reshape)",
    "%in ( %shape ) attr-dict : functional-type",
)
_pure(
    "concat",
    f"in*: {_RANKED} -> {_RESHAPED} shaped(result, joined, in, dim)",
    "dim ( $dim:i64 ) %in* attr-dict : functional-type",
    sizes=SizeRule(Sizes.JOINED),
)
_pure(
    "pad",
    f"in: tensor, low*: index, high*: index -> {_RESHAPED} shaped_at_least(result, tensor.pad)",
    "%in [[ nofold $nofold:unit ]] low mixed(low, static_low) high mixed(high, static_high)"
    " region attr-dict : type(in) to type(result)",
    segmented=True,
    regions=1,
    ends_with="tensor.yield",
    blocks=blocks.at_each_index,
    sizes=SizeRule(Sizes.PADDED),
)
_pure("yield", "operands ->", YIELD, terminator=True, only_inside="tensor.*")

OPS.amend(
    "generate",
    where="sizes(dynamicExtents, result)",
    blocks=blocks.at_each_index,
    sizes=SizeRule(Sizes.LAST_OPERANDS),
)
OPS.amend("splat", where="sizes(dynamicSizes, aggregate)", sizes=SizeRule(Sizes.LAST_OPERANDS))
OPS.amend(
    "gather",
    where="same_dtype(source, result) same_encoding(source, result)"
    " tensor.is_gathered(result, source, gather_dims)",
)
OPS.amend(
    "scatter",
    where="same_dtype(source, dest) same_dtype(dest, result) same_shape(dest, result)"
    " same_encoding(source, dest) tensor.is_gathered(source, dest, scatter_dims)",
    attributes={"unique": required("unit")},
)
OPS.amend("parallel_insert_slice", where=_INSERTS, only_inside="scf.forall.in_parallel")
OPS.amend("rank", sizes=SizeRule(Sizes.RANK))

# Newer versions of MLIR have these in linalg.
_pure("pack", *PACK, segmented=True, sizes=SizeRule(Sizes.SECOND_DESTINATION))
_pure("unpack", *UNPACK, sizes=SizeRule(Sizes.SECOND_DESTINATION))
