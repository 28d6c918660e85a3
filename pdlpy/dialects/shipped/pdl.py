"""The ops that PDL rules are written with."""

from functools import partial

from pdlpy.dialects.attribute_kinds import optional
from pdlpy.dialects.definition import Dialect

OPS = Dialect()

_op = partial(OPS.define, default_dialect="pdl")

_op(
    "pattern",
    "->",
    "[[ $sym_name:symbol ]] : benefit ( $benefit:i16 ) attr-dict(attributes) region",
    regions=1,
    isolated=True,
    ends_with="pdl.rewrite",
    holds_only="pdl.*",
)
_op("operand", "type?: !pdl.type -> result: !pdl.value", "[[ : %type ]] attr-dict")
_op("operands", "type?: !pdl.range<type> -> result: !pdl.range<value>", "[[ : %type ]] attr-dict")
_op("type", "-> result: !pdl.type", "attr-dict [[ : $constantType ]]")
_op("types", "-> result: !pdl.range<type>", "attr-dict [[ : $constantTypes ]]")
_op(
    "attribute",
    "type?: !pdl.type -> result: !pdl.attribute",
    "[[ : %type ]] [[ = $value ]] attr-dict(attributes)",
)
_op("result", "parent: !pdl.operation -> result: !pdl.value", "$index:i32 of %parent attr-dict")
_op(
    "results",
    "parent: !pdl.operation -> result",
    "$index:i32 of %parent -> type(result) attr-dict",
    "of %parent attr-dict implied(result, !pdl.range<value>)",
)
_op(
    "range",
    "items* -> result",
    "[[ %items* : types(items) ]] attr-dict",
    ": type(result) attr-dict",
)
_op("erase", "op: !pdl.operation ->", "%op attr-dict")
_OPERATION = "[[ $opName:string ]] [[ ( %operands* : types(operands) ) ]]"
_RESULT_TYPES = "-> ( %types* : types(types) )"
_op(
    "operation",
    "operands*, attributes*: !pdl.attribute, types* -> result: !pdl.operation",
    f"{_OPERATION} named-operands(attributes, attributeValueNames) [[ {_RESULT_TYPES} ]] attr-dict",
    f"{_OPERATION} {_RESULT_TYPES} attr-dict",
    _OPERATION,  # a dictionary here would be read as the named operands
    attributes={"attributeValueNames": optional(default="[]")},
    segmented=True,
)
_op(
    "replace",
    "op: !pdl.operation, other?: !pdl.operation, values* ->",
    "%op with [[ ( %values* : types(values) ) ]] [[ %other ]] attr-dict",
    segmented=True,
)
_op(
    "rewrite",
    "root?: !pdl.operation, arguments* ->",
    "[[ %root ]] [[ with $name:string [[ ( %arguments* : types(arguments) ) ]] ]] [[ region ]]"
    " attr-dict(attributes)",
    segmented=True,
    terminator=True,
    regions=1,
    needs_terminator=False,
    holds_only="pdl.*",
)
_NATIVE = "$name:string [[ ( %arguments* : types(arguments) ) ]] [[ : types(result) ]]"
_op(
    "apply_native_constraint",
    "arguments* -> result*",
    f"{_NATIVE} [[ is_negated = $isNegated ]] attr-dict",
    attributes={"isNegated": optional(default="false")},
)
_op("apply_native_rewrite", "arguments* -> result*", f"{_NATIVE} attr-dict")
