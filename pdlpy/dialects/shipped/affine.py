"""Loops, conditions and accesses whose bounds and indices are affine maps."""

from functools import partial

from pdlpy.dialects import blocks
from pdlpy.dialects.attribute_kinds import optional
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import CARRIED, PREFETCH, RETURN, YIELDED
from pdlpy.dialects.runs import RunRule, Runs
from pdlpy.dialects.sizes import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_pure = partial(OPS.define, effects=Effects.NONE)
_with_body = partial(_pure, regions=1, ends_with="affine.yield")

_MAPPED = "inputs*: index -> result: index where map_inputs(inputs)"
_INPUTS = "( %inputs* ) [[ [ %inputs* ] ]]"
_pure("max", _MAPPED, f"$map {_INPUTS} attr-dict", sizes=SizeRule(Sizes.AFFINE_MAXIMUM))
_pure("apply min", _MAPPED, f"$map {_INPUTS} attr-dict", sizes=SizeRule(Sizes.AFFINE_MINIMUM))
# In newer versions these also take vectors of indices.
_BASIS = "dynamic_basis*: index"
OPS.amend(
    "linearize_index",
    signature=f"multi_index*: %linear_index, {_BASIS} -> linear_index: of(index)",
    sizes=SizeRule(Sizes.LINEARIZED),
)
_pure(
    "delinearize_index",
    f"linear_index: of(index), {_BASIS} -> result*: %linear_index",
    "%linear_index into mixed(dynamic_basis, static_basis, round) attr-dict : types(result)"
    " implied(linear_index, %result)",
    sizes=SizeRule(Sizes.DELINEARIZED),
)

_with_body(
    "for",
    "lower*: index, upper*: index, initial* -> result*: each(%initial)",
    "argument(counter, index) = affine-bound(lower, lowerBoundMap)"
    " to affine-bound(upper, upperBoundMap) [[ step $step:index ]]"
    f" [[ iter_args {CARRIED} ]] region attr-dict",
    attributes={"step": optional(default="1 : index")},
    segmented=True,
    blocks=blocks.index_loop,
    sizes=SizeRule(Sizes.AFFINE_LOOP),
)
_with_body(
    "parallel",
    "inputs*: index -> result*",
    "arguments(counters, index) = affine-bounds(inputs, lowerBoundsMap, lowerBoundsGroups)"
    " to affine-bounds(inputs, upperBoundsMap, upperBoundsGroups) affine-steps(steps, counters)"
    " affine-reductions(reductions, addf, addi, andi, assign, maximumf, maxnumf, maxs, maxu,"
    " minimumf, minnumf, mins, minu, mulf, muli, ori, xori)"
    " [[ -> types(result) ]] region attr-dict",
    runs=RunRule(Runs.AFFINE_GRID),
)
_with_body(
    "if",
    "inputs*: index -> result*",
    f"$condition {_INPUTS} [[ -> types(result) ]] region [[ else region ]] attr-dict",
    regions=2,
    runs_once=True,
    optional_else=True,
    blocks=blocks.branches,
)
_pure("yield", YIELDED, RETURN, terminator=True, only_inside="affine.*")

_ACCESS = "%buffer affine-indices(indices, map)"
_TYPE = "attr-dict : type(buffer)"
_PLACE = "buffer: memref, indices*: index"
_reads = partial(OPS.define, effects=Effects.READS)
_writes = partial(OPS.define, effects=Effects.WRITES, written="buffer")
_reads("load", f"{_PLACE} -> result: dtype(%buffer)", f"{_ACCESS} {_TYPE}")
_reads("vector_load", f"{_PLACE} -> result: vector", f"{_ACCESS} {_TYPE} , type(result)")
_writes("store", f"value: dtype(%buffer), {_PLACE} ->", f"%value , {_ACCESS} {_TYPE}")
_writes("vector_store", f"value: vector, {_PLACE} ->", f"%value , {_ACCESS} {_TYPE} , type(value)")
OPS.define("prefetch", f"{_PLACE} ->", f"{_ACCESS} , {PREFETCH} attr-dict : type(buffer)")
OPS.define(
    "dma_start",
    None,
    "%source affine-indices(from, src_map) , %dest affine-indices(to, dst_map)"
    " , %tag affine-indices(at, tag_map) , %counts+:index"
    " : type(source) , type(dest) , type(tag)",
    effects=Effects.READS_AND_WRITES,
)
OPS.define("dma_wait", None, "%tag affine-indices(at, tag_map) , %count:index : type(tag)")
