"""Operations on vectors, and between vectors and memory."""

from functools import partial

from pdlpy.dialects import blocks
from pdlpy.dialects.attribute_kinds import optional, required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import CAST, FAST, MAP, MAPS, NOT_FAST
from pdlpy.dialects.summaries import RunRule, Runs, SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_pure = partial(OPS.define, effects=Effects.NONE)

_KINDS = "add|mul|minui|minsi|minnumf|maxui|maxsi|maxnumf|and|or|xor|maximumf|minimumf"
_ADD = {"kind": optional(f"#vector.kind={_KINDS}", default="#vector.kind<add>")}

_pure(
    "broadcast",
    "in: scalar -> result: vector where same_dtype(in, result) vector.broadcast()",
    CAST,
)
OPS.amend("shape_cast", where="same_dtype(source, result) vector.shape_cast()")
OPS.amend("bitcast", where="vector.bitcast()")
OPS.amend("transpose", where="same_dtype(vector, result) vector.transpose()")
OPS.amend("interleave", where="same_dtype(lhs, result) vector.interleaved(result, lhs)")
OPS.amend("deinterleave", where="same_dtype(source, res1) vector.interleaved(source, res1)")
OPS.amend("extract", where="same_dtype(source, result) vector.is_part(result, source)")
OPS.amend("insert", where="same_dtype(valueToStore, dest) vector.is_part(valueToStore, dest)")
OPS.amend("scalable.extract", where="same_dtype(source, result) vector.aligned_with(result)")
OPS.amend(
    "scalable.insert", where="same_dtype(valueToStore, dest) vector.aligned_with(valueToStore)"
)
OPS.amend("constant_mask", where="vector.constant_mask()")
OPS.amend("create_mask", where="vector.create_mask()")
OPS.amend("type_cast", where="memref.same_space(memref, result) vector.type_cast()")
OPS.amend("reduction", where="vector.to_element() combines(kind, vector)")
OPS.amend("print", where="vector.prints()")
# Newer versions can count in integers too.
OPS.amend("step", signature="-> result: vector & rank(1) & of(index | signless & width(>=8))")
OPS.amend("vscale", sizes=SizeRule(Sizes.COUNT))
OPS.amend(
    "multi_reduction",
    options=FAST,
    where="same_dtype(source, dest) combines(kind, source)"
    " vector.reduces(source, reduction_dims, dest)",
    attributes=NOT_FAST,
)
_pure(
    "contract",
    "lhs: vector, rhs: vector, acc -> result: %acc"
    " where same_dtype(lhs, rhs) combines(kind, acc) vector.contracts()",
    "$traits %lhs , %rhs , %acc attr-dict : type(lhs) , type(rhs) into type(acc) spread(traits)",
    attributes={
        "indexing_maps": required(where=MAPS),
        "iterator_types": required("[#vector.iterator_type=parallel|reduction]"),
        **_ADD,
        **NOT_FAST,
    },
)
_pure(
    "outerproduct",
    "lhs: vector, rhs, acc?: %result -> result: vector where same_dtype(lhs, rhs)"
    " same_dtype(lhs, result) combines(kind, result) vector.outer_product()",
    "%lhs , %rhs [[ , %acc ]] attr-dict : type(lhs) , type(rhs) vector-outer-product(lhs, rhs)",
    attributes=_ADD,
)
_pure(
    "shuffle",
    "v1: vector, v2: vector -> result: vector where same_dtype(v1, v2) same_dtype(v1, result)"
    " vector.shuffle()",
    "%v1 , %v2 $mask:array attr-dict : type(v1) , type(v2) vector-shuffled(v1, mask)",
)
_pure(
    "from_elements",
    "in*: dtype(%result) -> result: vector where elements(in, result)",
    "%in* attr-dict : type(result)",
)
_pure(
    "to_elements",
    "source: vector -> result*: dtype(%source) where elements(result, source)",
    "%source attr-dict : type(source) vector-elements(source)",
)
_pure(
    "mask",
    "mask: vector & of(i1), passthru?: %result -> result*",
    "%mask [[ , %passthru ]] region attr-dict : type(mask) [[ -> types(result) ]]",
    regions=1,
    runs_once=True,
    runs=RunRule(Runs.ONCE),
    holds_one_op=True,
    holds_only="vector.*reduction|vector.transfer_*|vector.contract|vector.outerproduct|vector.gather",
    blocks=blocks.branches,
    ends_with="vector.yield",
)

_TRANSFER = {
    "permutation_map": required(where=MAP),
    "in_bounds": required(where="array_attr & items(typed(i1))"),
}
OPS.define(
    "transfer_read",
    "base: shaped, indices*: index, padding: dtype(%base), mask?: vector & of(i1) -> result: vector"
    " where indexes(indices, base) vector.transfers(result)",
    "%base [ %indices* ] , %padding [[ , %mask ]] attr-dict : type(base) , type(result)"
    " vector-transfer(base, result)",
    attributes=_TRANSFER,
    segmented=True,
    effects=Effects.READS,
)
OPS.define(
    "transfer_write",
    "value: vector, base: shaped, indices*: index, mask?: vector & of(i1)"
    " -> result*: tensors(%base) where indexes(indices, base) vector.transfers(value)",
    "%value , %base [ %indices* ] [[ , %mask ]] attr-dict : type(value) , type(base)"
    " vector-transfer(base, value)",
    attributes=_TRANSFER,
    segmented=True,
    effects=Effects.WRITES,
    written="base",
    sizes=SizeRule(Sizes.SECOND_DESTINATION),
)

# MLIR 22 has these attributes in the dictionary. Later versions spell them before it.
_ALIGNMENT = "[[ alignment = $alignment ]]"
_HINTS = "{{ alignment = $alignment || nontemporal = $nontemporal }}*"
OPS.amend("load", options=_HINTS, where="indexes(indices, base) vector.accesses(result)")
OPS.amend("store", options=_HINTS, where="indexes(indices, base) vector.accesses(valueToStore)")
_MASKED = "indexes({1}, base) same_dtype(base, {0}) same_shape(mask, {0})"
_PASSES = "same_shape(pass_thru, result) same_dtype(pass_thru, result)"
OPS.amend(
    "maskedload expandload",
    options=_ALIGNMENT,
    where=f"{_MASKED.format('result', 'indices')} {_PASSES}",
)
OPS.amend(
    "maskedstore compressstore", options=_ALIGNMENT, where=_MASKED.format("valueToStore", "indices")
)
OPS.amend(
    "gather",
    options=_ALIGNMENT,
    where=f"{_MASKED.format('result', 'offsets')} same_shape(indices, mask) {_PASSES}",
    effects=Effects.READS,
)
# MLIR keeps an unused one even on a tensor, so its effects are left unknown.
OPS.amend(
    "scatter",
    options=_ALIGNMENT,
    where=f"{_MASKED.format('valueToStore', 'offsets')} same_shape(indices, mask)",
)
OPS.amend(
    "scan",
    options="[[ reduction_dim = $reduction_dim , inclusive = $inclusive ]]",
    where="same_dtype(source, initial_value) combines(kind, source)"
    " vector.reduces(source, reduction_dim, initial_value)",
)
OPS.amend(
    "insert_strided_slice",
    options="[[ offsets = $offsets , strides = $strides ]]",
    where="same_dtype(valueToStore, dest) vector.strided_slice_into()",
)
OPS.amend(
    "extract_strided_slice",
    options="[[ offsets = $offsets , sizes = $sizes , strides = $strides ]]",
    where="same_dtype(source, result) vector.strided_slice_of()",
)
