"""Tensors: making, reshaping and slicing them."""

from functools import partial

from pdlpy.dialects import blocks
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import (
    CAST,
    COLLAPSE,
    DIM,
    EXPAND,
    INDICES,
    PACK,
    SLICE,
    SLICE_OPERANDS,
    UNPACK,
    YIELD,
)
from pdlpy.dialects.sizes import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_pure = partial(OPS.define, effects=Effects.NONE)

_RESHAPED = "result: tensor where same_dtype(in, result)"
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
    f"in: tensor -> {_RESHAPED} compatible_shape(in, result)",
    CAST,
    sizes=SizeRule(Sizes.SAME_SHAPE),
)
_pure(
    "bitcast",
    "in: tensor -> result: tensor where compatible_shape(in, result) same_width(in, result)",
    CAST,
    sizes=SizeRule(Sizes.SAME_SHAPE),
)
_pure("dim", "source: tensor, index: index -> result: index", DIM, sizes=SizeRule(Sizes.DIMENSION))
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
    f"source: tensor, {SLICE_OPERANDS} -> result: tensor where same_dtype(source, result)",
    f"%source {SLICE} : type(source) to type(result)",
    segmented=True,
    sizes=SizeRule(Sizes.SEGMENT, 2),
)
_pure(
    "insert_slice",
    f"source: tensor, dest: tensor, {SLICE_OPERANDS} -> result: %dest"
    " where same_dtype(source, dest)",
    f"%source into %dest {SLICE} : type(source) into type(dest)",
    segmented=True,
    sizes=SizeRule(Sizes.SECOND_DESTINATION),
)
_pure(
    "collapse_shape",
    f"in: tensor -> {_RESHAPED} collapses(in, result)",
    COLLAPSE,
    sizes=SizeRule(Sizes.COLLAPSED),
)
_pure(
    "expand_shape",
    f"in: tensor, sizes*: index -> {_RESHAPED} collapses(result, in)",
    EXPAND,
    sizes=SizeRule(Sizes.EXPANDED),
)
_pure(
    "reshape",
    f"in: tensor, shape: tensor -> {_RESHAPED}",
    "%in ( %shape ) attr-dict : functional-type",
)
_pure(
    "concat",
    f"in*: tensor -> {_RESHAPED}",
    "dim ( $dim:i64 ) %in* attr-dict : functional-type",
    sizes=SizeRule(Sizes.JOINED),
)
_pure(
    "pad",
    f"in: tensor, low*: index, high*: index -> {_RESHAPED}",
    "%in [[ nofold $nofold:unit ]] low mixed(low, static_low) high mixed(high, static_high)"
    " region attr-dict : type(in) to type(result)",
    segmented=True,
    regions=1,
    ends_with="tensor.yield",
    blocks=blocks.at_each_index,
    sizes=SizeRule(Sizes.PADDED),
)
_pure("yield", "operands ->", YIELD, terminator=True, only_inside="tensor.*")

OPS.amend("generate", blocks=blocks.at_each_index, sizes=SizeRule(Sizes.LAST_OPERANDS))
OPS.amend("splat", sizes=SizeRule(Sizes.LAST_OPERANDS))
OPS.amend("rank", sizes=SizeRule(Sizes.RANK))

# Newer versions of MLIR have these in linalg.
_pure("pack", *PACK, segmented=True, sizes=SizeRule(Sizes.SECOND_DESTINATION))
_pure("unpack", *UNPACK, sizes=SizeRule(Sizes.SECOND_DESTINATION))
