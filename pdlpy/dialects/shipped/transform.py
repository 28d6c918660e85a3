"""The ops that IREE's tuning specs are written with."""

from functools import partial

from pdlpy.dialects.attribute_kinds import optional
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import FUNCTION, YIELD, YIELDED

OPS = Dialect()

_op = partial(OPS.define, default_dialect="transform")

_ANY = "operands* -> result*"
_HANDLE = "attr-dict : type(handle)"

_op(
    "named_sequence",
    "->",
    FUNCTION,
    regions=1,
    isolated=True,
    function=True,
    ends_with="transform.yield",
)
_op("yield", YIELDED, YIELD, terminator=True)
_op("sequence print")
_op(
    "foreach_match",
    _ANY,
    "[[ restrict_root $restrict_root:unit ]] [[ flatten_results $flatten_results:unit ]]"
    " in %operands* symbol-pairs(matchers, actions) attr-dict : functional-type",
)
_op(
    "include",
    _ANY,
    "$target failures ( $failure_propagation_mode:|propagate|suppress:i32 ) ( %operands* )"
    " attr-dict : functional-type",
)
_op("param.constant", "-> result", "$value attr-dict -> type(result)")
_op(
    "annotate",
    "target, param? ->",
    "%target $name:string attr-dict [[ = %param ]] : type(target) [[ , type(param) ]]",
)
_op(
    "get_operand get_result",
    "op -> result",
    "%op $raw_position_list:array attr-dict : functional-type",
    "%op [ all $is_all:unit ] attr-dict : functional-type",
    attributes={"raw_position_list": optional(default="array<i64>")},
)
_op(
    "get_producer_of_operand",
    "op -> result",
    "%op [ $operand_number:i64 ] attr-dict : functional-type",
)
_op(
    "match.param.cmpi",
    "param, reference: %param ->",
    "$predicate:eq|ne|lt|le|gt|ge:i32 %param , %reference attr-dict : type(param)",
)
_op(
    "merge_handles",
    "handles* -> result",
    "[[ deduplicate $deduplicate:unit ]] %handles* attr-dict : type(result)",
)
_op(
    "foreach",
    "targets* -> result*",
    "%targets* : types(targets) [[ -> types(result) ]] region attr-dict",
    regions=1,
    ends_with="transform.yield",
)
_op(
    "match.structured",
    "handle ->",
    "%handle : type(handle) attr-dict(attributes) region",
    regions=1,
    ends_with="transform.match.structured.yield",
)
_op("match.structured.yield", YIELDED, YIELD, terminator=True)
_op("match.structured.body", "handle ->", f"%handle [[ contraction = $contraction ]] {_HANDLE}")
_op("num_associations", "handle -> result", "%handle attr-dict : functional-type")
_op(
    "structured.match",
    "target -> result",
    "[[ ops { $ops } ]]"
    " [[ interface { $interface:LinalgOp|TilingInterface|LoopLikeInterface:i32 } ]]"
    " [[ attributes $op_attrs ]] [[ filter_result_type = $filter_result_type ]]"
    " [[ filter_operand_types = $filter_operand_types ]] in %target attr-dict : functional-type",
)
_with_example = partial(_op, regions=1, isolated=True, ends_with="transform.yield")
_with_example("iree.match.regions", "handle ->", f"%handle {_HANDLE} region")
_with_example(
    "iree.match.cast_compatible_dag_from_root",
    "handle -> inputs, outputs",
    "%handle attr-dict(attributes) region : functional-type",
)
_op("match.operation_name", "handle ->", f"%handle $op_names {_HANDLE}")
_op("iree.match.has_no_lowering_config", "handle ->", f"%handle {_HANDLE}")
_op("iree.match.cast_compatible_type", "handle ->", f"%handle = $target_type {_HANDLE}")
_op("iree.match.dims_equal", "handle ->", f"%handle , $expected_values:array {_HANDLE}")
_op("iree.match.dim_is_multiple_of", "handle ->", f"%handle [ $dim:i64 ] , $size:i64 {_HANDLE}")
_op(
    "iree.match.dim_bounds",
    "handle ->",
    "%handle [ $dim:i64 ] [[ , umin = $lower_bound:i64 ]] [[ , none ]]"
    f" [[ , umax = $upper_bound:i64 ]] [[ , none ]] {_HANDLE}",
)
for _name, _operands, _results in (
    ("contraction", "lhs rhs output", "m n k"),
    ("convolution", "lhs rhs output", "image features filter channels depth strides dilations"),
    ("attention", "query key value output", "m n k1 k2"),
    ("online_attention", "query key value scale output max sum", "m n k1 k2"),
):
    _types = "".join(f" , {operand}_type = ${operand}_type" for operand in _operands.split())
    _op(
        f"iree.match.{_name}",
        "handle -> batch" + "".join(f", {result}: %batch" for result in _results.split()),
        f"%handle{_types} [[ , indexing_maps = $indexing_maps ]] {_HANDLE} -> type(batch)",
    )
