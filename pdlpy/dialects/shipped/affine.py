"""Loops, conditions and accesses whose bounds and indices are affine maps."""

from functools import partial

from attrs import evolve

from pdlpy.dialects import blocks
from pdlpy.dialects.attribute_kinds import required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import ALIGNMENT, CARRIED, MAP, PREFETCH, PREFETCHED, RETURN, YIELDED
from pdlpy.dialects.summaries import RunRule, Runs, SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

REDUCTIONS = (
    *("addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu"),
    *("minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori"),
)

_pure = partial(OPS.define, effects=Effects.NONE)
_with_body = partial(_pure, regions=1, ends_with="affine.yield")

_MAPPED = "inputs*: index -> result: index where map_inputs(inputs, map)"
_INPUTS = "( %inputs* ) [[ [ %inputs* ] ]]"
_MAP = required(where=MAP)
for _name, _results, _sizes in (
    ("apply", "gives_one()", Sizes.AFFINE_MINIMUM),
    ("min", "gives_some(map)", Sizes.AFFINE_MINIMUM),
    ("max", "gives_some(map)", Sizes.AFFINE_MAXIMUM),
):
    _pure(
        _name,
        f"{_MAPPED} affine.{_results}",
        f"$map {_INPUTS} attr-dict",
        attributes={"map": _MAP},
        affine_maps="map" if _name == "apply" else None,
        sizes=SizeRule(_sizes),
    )
# In newer versions these also take vectors of indices.
_BASIS, _INDEX = "dynamic_basis*: index", "index | vector & of(index)"
OPS.amend(
    "linearize_index",
    signature=f"multi_index*: %linear_index, {_BASIS} -> linear_index: {_INDEX}",
    where="affine.basis(multi_index)",
    sizes=SizeRule(Sizes.LINEARIZED),
)
_pure(
    "delinearize_index",
    f"linear_index: {_INDEX}, {_BASIS} -> result*: %linear_index where affine.basis(result)",
    "%linear_index into mixed(dynamic_basis, static_basis, round) attr-dict : types(result)"
    " implied(linear_index, %result)",
    sizes=SizeRule(Sizes.DELINEARIZED),
)

_with_body(
    "for",
    "lower*: index, upper*: index, initial* -> result*: each(%initial)"
    " where map_inputs(lower, lowerBoundMap) map_inputs(upper, upperBoundMap)"
    " affine.gives_some(lowerBoundMap, upperBoundMap)",
    "argument(counter, index) = affine-bound(lower, lowerBoundMap)"
    " to affine-bound(upper, upperBoundMap) [[ step $step:index ]]"
    f" [[ iter_args {CARRIED} ]] region attr-dict",
    attributes={
        "step": evolve(required("index", "value(>=1)"), default="1 : index"),
        **dict.fromkeys(("lowerBoundMap", "upperBoundMap"), _MAP),
    },
    segmented=True,
    affine_maps="lowerBoundMap upperBoundMap",
    blocks=blocks.index_loop,
    sizes=SizeRule(Sizes.AFFINE_LOOP),
)
_with_body(
    "parallel",
    "inputs*: index -> result* where affine.grid()",
    "arguments(counters, index) = affine-bounds(inputs, lowerBoundsMap, lowerBoundsGroups)"
    " to affine-bounds(inputs, upperBoundsMap, upperBoundsGroups) affine-steps(steps, counters)"
    f" affine-reductions(reductions, {', '.join(REDUCTIONS)})"
    " [[ -> types(result) ]] region attr-dict",
    attributes={
        **dict.fromkeys(("lowerBoundsMap", "upperBoundsMap"), _MAP),
        **dict.fromkeys(("lowerBoundsGroups", "upperBoundsGroups"), required("dense<i32>")),
        **dict.fromkeys(("steps", "reductions"), required(where="array_attr & items(typed(i64))")),
    },
    affine_maps="lowerBoundsMap upperBoundsMap",
    blocks=blocks.grid("steps"),
    runs=RunRule(Runs.AFFINE_GRID),
)
_with_body(
    "if",
    "inputs*: index -> result* where map_inputs(inputs, condition)",
    f"$condition {_INPUTS} [[ -> types(result) ]] region [[ else region ]] attr-dict",
    attributes={"condition": required(where="affine_set_attr")},
    affine_maps="condition",
    regions=2,
    runs_once=True,
    optional_else=True,
    blocks=blocks.branches,
)
_pure("yield", YIELDED, RETURN, terminator=True, only_inside="affine.*")

_ACCESS = "%buffer affine-indices(indices, map)"
_TYPE = "attr-dict : type(buffer)"
_PLACE = "buffer: memref, indices*: index"
_ADDRESSED = "where map_inputs(indices, map) affine.addresses()"
_VECTOR = "vector & rank(>=1)"
_OWN = {"map": _MAP, **ALIGNMENT}
_accesses = partial(OPS.define, attributes=_OWN, affine_maps="map")
_reads = partial(_accesses, effects=Effects.READS)
_writes = partial(_accesses, effects=Effects.WRITES, written="buffer")
_reads("load", f"{_PLACE} -> result: dtype(%buffer) {_ADDRESSED}", f"{_ACCESS} {_TYPE}")
_reads(
    "vector_load",
    f"{_PLACE} -> result: {_VECTOR} {_ADDRESSED} same_dtype(buffer, result)",
    f"{_ACCESS} {_TYPE} , type(result)",
)
_writes("store", f"value: dtype(%buffer), {_PLACE} -> {_ADDRESSED}", f"%value , {_ACCESS} {_TYPE}")
_writes(
    "vector_store",
    f"value: {_VECTOR}, {_PLACE} -> {_ADDRESSED} same_dtype(buffer, value)",
    f"%value , {_ACCESS} {_TYPE} , type(value)",
)
# As for memref.prefetch, MLIR counts it as a write so that it is not erased.
_writes(
    "prefetch",
    f"{_PLACE} -> {_ADDRESSED}",
    f"{_ACCESS} , {PREFETCH} attr-dict : type(buffer)",
    attributes={"map": _MAP, **PREFETCHED},
)
OPS.define(
    "dma_start",
    "operands* -> where memref.transfers(src_map, dst_map, tag_map)",
    "%source affine-indices(from, src_map) , %dest affine-indices(to, dst_map)"
    " , %tag affine-indices(at, tag_map) , %counts+:index"
    " : type(source) , type(dest) , type(tag)",
    attributes=dict.fromkeys(("src_map", "dst_map", "tag_map"), _MAP),
    affine_maps="src_map dst_map tag_map",
    effects=Effects.READS_AND_WRITES,
)
# A transfer writes until it has been waited for, to a buffer that the wait does not name.
OPS.define(
    "dma_wait",
    "operands* -> where memref.transfers(tag_map)",
    "%tag affine-indices(at, tag_map) , %count:index : type(tag)",
    attributes={"tag_map": _MAP},
    affine_maps="tag_map",
)
