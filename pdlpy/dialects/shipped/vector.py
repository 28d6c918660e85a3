"""Operations on vectors, and between vectors and memory."""

from functools import partial

from pdlpy.dialects.attribute_kinds import optional, required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import CAST, FAST, NOT_FAST
from pdlpy.dialects.runs import RunRule, Runs
from pdlpy.dialects.sizes import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_pure = partial(OPS.define, effects=Effects.NONE)

_ADD = {"kind": optional("#vector.kind", default="#vector.kind<add>")}

_pure(
    "broadcast",
    "in: scalar -> result: vector where same_dtype(in, result) broadcasts(in, result)",
    CAST,
)
OPS.amend("shape_cast", where="same_dtype(source, result)")
OPS.amend("vscale", sizes=SizeRule(Sizes.COUNT))
OPS.amend("multi_reduction", options=FAST, attributes=NOT_FAST)
_pure(
    "contract",
    "lhs: vector, rhs: vector, acc -> result: %acc",
    "$traits %lhs , %rhs , %acc attr-dict : type(lhs) , type(rhs) into type(acc) spread(traits)",
    attributes={
        "indexing_maps": required(),
        "iterator_types": required("[#vector.iterator_type]"),
        **_ADD,
        **NOT_FAST,
    },
)
_pure(
    "outerproduct",
    "lhs: vector, rhs, acc?: %result -> result: vector",
    "%lhs , %rhs [[ , %acc ]] attr-dict : type(lhs) , type(rhs) vector-outer-product(lhs, rhs)",
    attributes=_ADD,
)
_pure(
    "shuffle",
    "v1: vector, v2: vector -> result: vector where same_dtype(v1, v2) same_dtype(v1, result)",
    "%v1 , %v2 $mask:array attr-dict : type(v1) , type(v2) vector-shuffled(v1, mask)",
)
_pure(
    "from_elements",
    "in*: dtype(%result) -> result: vector where elements(in, result)",
    "%in* attr-dict : type(result)",
)
_pure(
    "to_elements",
    "source: vector -> result*: dtype(%source)",
    "%source attr-dict : type(source) vector-elements(source)",
)
_pure(
    "mask",
    "mask: vector, passthru?: %result -> result*",
    "%mask [[ , %passthru ]] region attr-dict : type(mask) [[ -> types(result) ]]",
    regions=1,
    runs_once=True,
    runs=RunRule(Runs.ONCE),
    holds_one_op=True,
    ends_with="vector.yield",
)

_TRANSFER = {"permutation_map": required(), "in_bounds": required()}
OPS.define(
    "transfer_read",
    "base: shaped, indices*: index, padding: dtype(%base), mask?: vector -> result: vector"
    " where indexes(indices, base)",
    "%base [ %indices* ] , %padding [[ , %mask ]] attr-dict : type(base) , type(result)"
    " vector-transfer(base, result)",
    attributes=_TRANSFER,
    segmented=True,
    effects=Effects.READS,
)
OPS.define(
    "transfer_write",
    "value: vector, base: shaped, indices*: index, mask?: vector -> result*: tensors(%base)"
    " where indexes(indices, base)",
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
OPS.amend("gather", options=_ALIGNMENT, effects=Effects.READS)
OPS.amend("scatter", options=_ALIGNMENT, effects=Effects.WRITES, written="base")
OPS.amend("maskedload maskedstore expandload compressstore", options=_ALIGNMENT)
OPS.amend("load store", options="{{ alignment = $alignment || nontemporal = $nontemporal }}*")
OPS.amend("scan", options="[[ reduction_dim = $reduction_dim , inclusive = $inclusive ]]")
OPS.amend("insert_strided_slice", options="[[ offsets = $offsets , strides = $strides ]]")
OPS.amend(
    "extract_strided_slice",
    options="[[ offsets = $offsets , sizes = $sizes , strides = $strides ]]",
)
