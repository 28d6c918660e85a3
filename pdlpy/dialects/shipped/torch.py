"""The torch ops that have a syntax of their own. torch.dialect has PyTorch's operators."""

from functools import partial

from pdlpy.dialects.attribute_kinds import required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import FUNCTIONAL, YIELD, YIELDED
from pdlpy.dialects.summaries import RunRule, Runs, SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_pure = partial(OPS.define, effects=Effects.NONE)
_ends = partial(_pure, terminator=True)

_MANY = "operands* -> result*"
_ONE = "in -> result"
_ARROW = "%operands* attr-dict [[ : types(operands) ]] [[ -> types(result) ]]"

# Constants
for _name, _type, _kind in (
    ("bool", "bool", "i1"),
    ("device", "Device", "quoted"),
    ("float", "float", "f64"),
    ("int", "int", "i64"),
    ("str", "str", "quoted"),
):
    _pure(
        f"constant.{_name}",
        f"-> result: !torch.{_type}",
        f"$value:{_kind} attr-dict",
        runs=RunRule(Runs.NUMBER, "value"),
    )
_pure("constant.none", "-> result: !torch.none", "attr-dict")
_pure("constant.number", "-> result: !torch.number", attributes={"value": required()})
_LITERAL = "-> result", "( $value ) attr-dict : type(result)"
_pure("vtensor.literal", *_LITERAL)
OPS.define("tensor.literal", *_LITERAL, effects=Effects.ALLOCATES)
_pure("prim.Uninitialized", "-> result", "attr-dict : type(result)")
_pure(
    "symbolic_int",
    "-> result: !torch.int",
    "$symbol_name:quoted { min_val = $min_val:i64 , max_val = $max_val:i64 } attr-dict"
    " : type(result)",
    sizes=SizeRule(Sizes.SYMBOLIC),
)
OPS.define(
    "bind_symbolic_shape",
    "operand, symbols*: !torch.int ->",
    "%operand , [ %symbols* ] , $shape_expressions attr-dict : type(operand)",
    sizes=SizeRule(Sizes.BINDS_SHAPE),
)

# Lists, tuples and dictionaries
_pure("prim.ListConstruct", "operands* -> result: !torch.list<...>", FUNCTIONAL)
_pure("prim.TupleConstruct", "operands* -> result: !torch.tuple<...>", _ARROW)
OPS.define("prim.ListUnpack prim.TupleUnpack", "operands[1] -> result*", _ARROW)
OPS.define(
    "prim.DictConstruct",
    "keys*, values* -> result: !torch.dict<...>",
    "keys ( [[ %keys+ : types(keys) ]] ) values ( [[ %values+ : types(values) ]] ) attr-dict"
    " -> type(result)",
)
OPS.define("prim.tolist", _MANY, "( %operands* ) attr-dict : types(operands) -> types(result)")

# Casts and copies
_pure("derefine tensor_static_info_cast", _ONE, "%in attr-dict : type(in) to type(result)")
_COPY = "%in attr-dict : type(result) torch-kind(in, result, {})"
OPS.define("copy.to_tensor", _ONE, _COPY.format("vtensor"), effects=Effects.ALLOCATES)
OPS.define("copy.to_vtensor", _ONE, _COPY.format("tensor"), effects=Effects.READS)
OPS.define(
    "overwrite.tensor.contents",
    "value, dest ->",
    "%value overwrites %dest attr-dict : type(value) , type(dest)",
    effects=Effects.WRITES,
    written="dest",
)

# Control flow
_pure(
    "prim.If",
    "condition: !torch.bool -> result*",
    "%condition [[ -> types(result) ]] region else region attr-dict",
    regions=2,
    runs_once=True,
    ends_with="torch.prim.If.yield",
    runs=RunRule(Runs.IF),
)
_ends("prim.If.yield", YIELDED, "attr-dict [[ %operands+ : types(operands) ]]")
OPS.define(
    "prim.Loop",
    "most: !torch.int, condition: !torch.bool, initial* -> result*",
    "%most , %condition , init ( %initial* ) region attr-dict : functional-type",
    regions=1,
    ends_with="torch.prim.Loop.condition",
    runs=RunRule(Runs.LIMITED_WHILE),
)
_ends(
    "prim.Loop.condition",
    "condition: !torch.bool, operands* ->",
    "%condition , iter ( [[ %operands+ : types(operands) ]] ) attr-dict",
)
for _name, _word in ("shape", "shapes"), ("dtype", "dtypes"):
    OPS.define(
        f"{_name}.calculate",
        "-> result*",
        f"region {_word} region attr-dict [[ : types(result) ]]",
        regions=2,
        runs_once=True,
    )
    _ends(
        f"{_name}.calculate.yield {_name}.calculate.yield.{_word}",
        YIELDED,
        "attr-dict [[ %operands+ : types(operands) ]]",
    )
OPS.define("runtime.assert", "condition: !torch.bool ->", "%condition , $message:quoted attr-dict")

# Operators that take any number of operands, or have no definition in torch-mlir
_LISTED = "( %operands* ) attr-dict : types(operands) [[ -> types(result) ]]"
OPS.define("prim.Print", "operands* ->", _LISTED)
OPS.define("aten.format", "operands* -> result: !torch.str", _LISTED)
OPS.define("promote_dtypes", "operands[2] -> result: !torch.int", FUNCTIONAL)
OPS.define("operator", _MANY, "$name:quoted ( %operands* ) attr-dict : functional-type regions()")
OPS.define("operator_terminator", YIELDED, YIELD, terminator=True)
OPS.define(
    "onnx.rotary_embedding",
    "operands[9] -> result",
    "%operands* : types(operands) -> type(result)",
    effects=Effects.READS,
)
OPS.define("hop_flex_attention", "operands[6] -> result[3]", _ARROW, effects=Effects.READS)
OPS.define("linear_params.create", "operands* -> result: !torch.LinearParams", YIELD)

# Modules and their slots
_NAME = "$name:quoted"
OPS.define(
    "class_type",
    "->",
    "[[ $sym_visibility:string ]] $sym_name:symbol region attr-dict",
    regions=1,
    ends_with="torch.class_type_terminator",
    holds_only="torch.attr|torch.method",
)
OPS.define(
    "nn_module",
    "-> result: !torch.nn.Module<...>",
    "region attr-dict : type(result)",
    regions=1,
    ends_with="torch.nn_module_terminator",
    holds_only="torch.slot",
)
OPS.define("class_type_terminator nn_module_terminator", "->", "attr-dict", terminator=True)
OPS.define("attr", "->", f"[[ private $isPrivate:unit ]] {_NAME} : $type attr-dict")
OPS.define("method", "->", f"[[ private $isPrivate:unit ]] {_NAME} , $function attr-dict")
OPS.define("slot", "value ->", f"{_NAME} , %value attr-dict : type(value)")
OPS.define("prim.CreateObject", "-> result", "attr-dict type(result)")
OPS.define("prim.GetAttr", _ONE, f"%in [ {_NAME} ] attr-dict : type(in) -> type(result)")
OPS.define(
    "prim.SetAttr", "in, value ->", f"%in [ {_NAME} ] = %value attr-dict : type(in) , type(value)"
)
OPS.define(
    "prim.CallMethod",
    "in, operands* -> result",
    f"%in [ {_NAME} ] ( %operands* ) attr-dict : type(in) , functional-type(operands -> result)",
)
OPS.define("prim.Load", "-> result", f"{_NAME} attr-dict : type(result)")
OPS.define("prim.Store", "value ->", f"{_NAME} , %value attr-dict : type(value)")
OPS.define("prim.Enter", "in -> result: !torch.none", "%in attr-dict : type(in)")
OPS.define(
    "global_slot",
    "->",
    "[[ $sym_visibility:quoted ]] $sym_name:symbol attr-dict : $typeBound",
)
OPS.define("global_slot.get", "-> result", "$slot attr-dict : type(result)")
OPS.define("global_slot.set", "value ->", "$slot = %value attr-dict : type(value)")
OPS.define("global_slot.init", "value ->", "%value attr-dict : type(value)", terminator=True)
OPS.define(
    "global_slot.module_initializer",
    "->",
    "region attr-dict",
    regions=1,
    isolated=True,
    ends_with="torch.initialize.global_slots",
    holds_only="torch.constant.*|torch.*tensor.literal|torch.prim.*Construct|torch.derefine"
    "|torch.tensor_static_info_cast|torch.copy.*|torch.linear_params.create|torch.per_tensor_affine.create",
)
OPS.define(
    "initialize.global_slots",
    YIELDED,
    "attr-dict torch-slots(operands, slotSymNames)",
    attributes={"slotSymNames": required()},
    terminator=True,
)
