"""The custom forms of the ops that rules are written with: the pdl dialect and tuning specs."""

from pdlpy.ir.formats import OpForm

RULE_FORMS: dict[str, OpForm] = {}


def _add(dialect: str, names: str, *formats: str) -> None:
    RULE_FORMS.update({f"{dialect}.{name}": OpForm(formats) for name in names.split()})


_add(
    "pdl",
    "pattern",
    "[[ $sym_name:symbol ]] : benefit ( $benefit:i16 ) attr-dict(attributes) region",
)
_add("pdl", "operand operands", "[[ : %type ]] attr-dict")
_add("pdl", "type", "attr-dict [[ : $constantType ]]")
_add("pdl", "types", "attr-dict [[ : $constantTypes ]]")
_add("pdl", "attribute", "[[ : %type ]] [[ = $value ]] attr-dict(attributes)")
_add("pdl", "result results", "[[ $index:i32 ]] of %parent [[ -> type(result) ]] attr-dict")
_add("pdl", "range", "[[ %items* : types(items) ]] attr-dict", ": type(result) attr-dict")
_add("pdl", "erase", "%op attr-dict")
_add(
    "pdl",
    "operation",
    "[[ $opName:string ]] [[ ( %operands* : types(operands) ) ]]"
    " [[ named-operands(attributes, attributeValueNames) ]] [[ -> ( %types* : types(types) ) ]]"
    " attr-dict segments(operands, attributes, types)",
)
_add(
    "pdl",
    "replace",
    "%op with [[ ( %values* : types(values) ) ]] [[ %other ]] attr-dict"
    " segments(op, other, values)",
)
_add(
    "pdl",
    "rewrite",
    "[[ %root ]] [[ with $name:string [[ ( %arguments* : types(arguments) ) ]] ]] [[ region ]]"
    " attr-dict(attributes) segments(root, arguments)",
)
_add(
    "pdl",
    "apply_native_constraint apply_native_rewrite",
    "$name:string [[ ( %arguments* : types(arguments) ) ]] [[ : types(result) ]]"
    " [[ is_negated = $isNegated ]] attr-dict",
)
_HANDLE = "attr-dict : type(handle)"
_add(
    "transform",
    "foreach_match",
    "[[ restrict_root $restrict_root:unit ]] [[ flatten_results $flatten_results:unit ]]"
    " in %handles* symbol-pairs(matchers, actions) attr-dict : functional-type",
)
_add(
    "transform",
    "include",
    "$target failures ( $failure_propagation_mode:string ) ( %operands* ) attr-dict"
    " : functional-type",
)
_add("transform", "param.constant", "$value attr-dict -> type(result)")
_add(
    "transform",
    "annotate",
    "%target $name:string attr-dict [[ = %param ]] : type(target) [[ , type(param) ]]",
)
_add(
    "transform",
    "get_operand",
    "%op $raw_position_list:array attr-dict : functional-type",
    "%op [ all $is_all:unit ] attr-dict : functional-type",
)
_add("transform", "match.operation_name", f"%handle $op_names {_HANDLE}")
_add("transform", "iree.match.has_no_lowering_config", f"%handle {_HANDLE}")
_add("transform", "iree.match.cast_compatible_type", f"%handle = $target_type {_HANDLE}")
_add("transform", "iree.match.dims_equal", f"%handle , $expected_values:array {_HANDLE}")
_add("transform", "iree.match.dim_is_multiple_of", f"%handle [ $dim:i64 ] , $size:i64 {_HANDLE}")
_add(
    "transform",
    "iree.match.dim_bounds",
    "%handle [ $dim:i64 ] [[ , umin = $lower_bound:i64 ]] [[ , none ]]"
    f" [[ , umax = $upper_bound:i64 ]] [[ , none ]] {_HANDLE}",
)
_add(
    "transform",
    "iree.match.contraction",
    "%handle , lhs_type = $lhs_type , rhs_type = $rhs_type , output_type = $output_type"
    f" [[ , indexing_maps = $indexing_maps ]] {_HANDLE} -> any-type",
)
