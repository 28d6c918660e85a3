"""The table of built-in functions. docs/language.md describes each to rule authors."""

from collections.abc import Callable
from math import prod
from typing import Any

from pdlpy.facts.sizes import intervals
from pdlpy.ir import attributes, types
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.rules import ir_functions as ir
from pdlpy.rules import value_functions as values
from pdlpy.rules.terms import Function, Term, call, literal

FUNCTIONS: dict[str, Function] = {}
SPELLINGS: dict[str, list[Function]] = {}


def _define(signature: str, run: Callable[..., Any], mode: str = "strict") -> None:
    """`name[=spelling] parameters... -> result`. A spelling of `-` hides it from the language."""
    head, *parameters, _, result = signature.split()
    name, _, spelling = head.partition("=")
    shown = None if spelling == "-" else spelling or name
    FUNCTIONS[name] = Function(name, tuple(parameters), result, run, mode, shown)
    if shown:
        SPELLINGS.setdefault(shown, []).append(FUNCTIONS[name])


def term(name: str, *args: Any, sort: str | None = None) -> Term:
    """Apply a built-in function. Arguments that are not terms become literals."""
    terms = (arg if isinstance(arg, Term) else literal(arg) for arg in args)
    return call(FUNCTIONS[name], *terms, sort=sort)


# Ops and values
_define("is_read op -> bool", lambda op: not op.opaque)
_define("name op -> str", lambda op: op.name)
_define("operand_count op -> int", ir.of_read_op(lambda op: len(op.operand_list)))
_define("operand op int -> value", ir.operand)
_define("operands op int -> [value]", ir.of_read_op(ir.operands_from))
_define("operand_group op int -> [value]", ir.of_read_op(ir.operand_group))
_define("result_count op -> int", lambda op: len(op.results))
_define("result op int -> value", lambda op, index: values.item(op.results, index))
_define("results op int -> [value]", lambda op, start: values.rest(op.results, start))
_define("definer value -> op", lambda value: value.definition)
_define("result_index value -> int", lambda value: value.index if value.definition else None)
_define("uses value -> int", ir.use_count)
_define("op_uses=uses op -> int", lambda op: sum(map(ir.use_count, op.results)))
_define("parent op -> op", lambda op: op.parent)
_define("enclosing op str -> op", ir.enclosing)
_define("inherited op str... -> attr", ir.inherited)

# Types and sizes
_define("type value -> type", ir.type_of)
_define("attr_type=type attr -> type", lambda attribute: attribute.type)
_define("types [value] -> [type]", ir.types_of)
_define("dtype type -> type", lambda type_: type_.dtype)
_define("bits type -> int", lambda type_: type_.bits)
_define("is_float type -> bool", types.is_float)
_define("is_integer type -> bool", types.is_integer)
_define("container type -> str", lambda type_: type_.container)
_define("rank type -> int", lambda type_: None if type_.shape is None else len(type_.shape))
_define("dim type int -> int", lambda type_, dim: values.item(type_.shape or (), dim))
_define(
    "elements type -> int",
    lambda type_: None if type_.shape is None or None in type_.shape else prod(type_.shape),
)
_define("encoding type -> attr", ir.encoding)
_define("memory_space type -> attr", ir.memory_space)
_define("stride type int -> int", ir.stride)
_define("offset type -> int", ir.offset)
_define("size value int -> int", ir.size, "contextual")
_define("operand_size op int int -> int", ir.operand_size, "contextual")
_define("exact int -> bool", lambda number: isinstance(number, int))

# Contractions
_define("layout op -> layout", ir.layout)
_define("cast op int -> str", ir.cast)
_define("loop_count op str -> int", ir.loop_count)
_define("loop_dim op str int -> int", ir.loop_dim)

# Attributes
_define("attr op str -> attr", ir.of_read_op(lambda op, key: op.attribute(key)))
_define("entry=- attr str -> attr", lambda attribute, key: attribute.get(key))
_define("item=- attr int -> attr", values.attribute_item)
_define("items attr -> [attr]", attributes.items_of)
_define("int attr -> int", values.integer_of)
_define("float attr -> float", values.float_of)
_define("as_float=- int -> float", lambda number: number)
_define("ints=- attr -> [int]", attributes.integers_of)
_define("string attr -> str", attributes.string_of)
_define("as_type attr -> type", lambda found: found.value if found.kind == "type" else None)
_define("mnemonic attr -> str", attributes.mnemonic)
_define("is_number=- attr any -> bool", values.is_number)
_define("as_attr any -> attr", values.known(to_attribute))
_define("keyword str -> attr", values.keyword)
_define("mlir=- any... -> attr", values.known(values.fill_mlir))

# Logic and comparison
_define("present any -> bool", values.present, "lazy")
_define("or_else=- any any -> any", values.or_else, "lazy")
_define("if=- bool any any -> any", values.choose, "lazy")
_define("and=- bool... -> bool", values.conjunction, "lazy")
_define("or=- bool... -> bool", values.disjunction, "lazy")
_define("some_user=- op value bool -> bool", lambda *_: None, "search")
_define("not=- bool -> bool", lambda truth: not truth)
_define("same=- any any -> bool", lambda first, second: first == second)
_define("eq=- int int -> bool", values.equal)
_define("le=- int int -> bool", values.at_most)
_define("lt=- int int -> bool", values.less)
_define("float_le=- float float -> bool", lambda first, second: first <= second)
_define("float_lt=- float float -> bool", lambda first, second: first < second)
_define("holds=- any [attr] -> bool", values.known(values.holds))
_define("member=- any [any] -> bool", values.known(lambda wanted, items: wanted in items))

# Arithmetic
_define("add=- int int -> int", intervals.add)
_define("sub=- int int -> int", intervals.subtract)
_define("mul=- int int -> int", intervals.multiply)
_define("div=- int int -> int", values.by_divisor(intervals.divide))
_define("mod=- int int -> int", values.by_divisor(intervals.remainder))
_define("min int int -> int", intervals.minimum)
_define("max int int -> int", intervals.maximum)

# Strings and lists
_define("text=- any... -> str", values.known(values.fill_text))
_define("lower str -> str", str.lower)
_define("upper str -> str", str.upper)
_define("starts_with str str -> bool", str.startswith)
_define("ends_with str str -> bool", str.endswith)
_define("contains str str -> bool", str.__contains__)
_define("split str str -> [str]", lambda text, mark: tuple(text.split(mark)) if mark else None)
_define("length=len str -> int", len)
_define("count=len [any] -> int", len)
_define("at=- [any] int -> any", values.item)
_define("index_of any [any] -> int", values.known(values.index_of))
_define("range int -> [int]", values.known(lambda count: tuple(values.steps(count))))
_define("join=- any... -> [any]", lambda *parts: tuple(values.spliced(parts)))
_define("repeat any int -> [any]", values.repeat)
