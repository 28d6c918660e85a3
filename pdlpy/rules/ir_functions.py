"""The built-in functions that look at the IR."""

from collections.abc import Callable
from typing import Any

from pdlpy.facts import operands
from pdlpy.facts.contraction import contraction, might_contract
from pdlpy.facts.layout import Layout
from pdlpy.facts.sizes.inference import SizeFacts
from pdlpy.facts.sizes.intervals import ANY_INDEX, Number
from pdlpy.facts.strides import strides_and_offset
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import Type, extras_of
from pdlpy.rules.terms import UNPROVED, Unproved
from pdlpy.rules.value_functions import item, rest


def of_read_op(function: Callable[..., Any]) -> Callable[..., Any]:
    """What was not read is unknown, which is different from absent."""
    return lambda op, *others: Unproved(op) if op.parsed() is None else function(op, *others)


def operand(op: Op, index: Number) -> Any:
    return Unproved(op) if op.parsed() is None else item(op.operand_list, index)


def operands_from(op: Op, start: Number) -> Any:
    return rest(op.operand_list, start)


def operand_group(op: Op, index: Number) -> Any:
    """A range as MLIR's PDL takes it: a segment if the op has those, else all the rest."""
    if not isinstance(index, int):
        return UNPROVED
    if op.attribute("operandSegmentSizes") is None:
        return rest(op.operand_list, index)
    group = operands.segment(op, index)
    return None if group is None else tuple(group)


def use_count(value: Value) -> int:
    return value.use_count


def enclosing(op: Op, name: str) -> Op | None:
    outer = op.parent
    while outer is not None and outer.name != name:
        outer = outer.parent
    return outer


def inherited(op: Op, *keys: str) -> Attribute | Unproved | None:
    holder: Op | None = op
    while holder is not None:
        for spelt in keys:
            op_name, _, key = spelt.rpartition(":")
            if op_name and holder.name != op_name:
                continue
            if not holder.opaque:
                if found := holder.attribute(key):
                    return found
            elif "." not in key or key in holder.template():
                # No custom form implies a dialect's attribute, so an op has it only in writing.
                return Unproved(holder)
        holder = holder.parent
    return None


def type_of(value: Value) -> Type | Unproved:
    return value.type or Unproved(value)


def types_of(values: tuple[Value, ...]) -> tuple[Type | None, ...] | Unproved:
    untyped = next((value for value in values if value.type is None), None)
    return Unproved(untyped) if untyped else tuple(value.type for value in values)


def encoding(type_: Type) -> Attribute | None:
    text = extras_of(type_).encoding
    return parse_attribute(text) if text else None


def memory_space(type_: Type) -> Attribute | None:
    return (
        parse_attribute(extras_of(type_).memory_space or "0")
        if type_.container == "memref"
        else None
    )


def stride(type_: Type, dim: Number) -> Any:
    found = strides_and_offset(type_)
    return item([ANY_INDEX if n is None else n for n in found.strides], dim) if found else None


def offset(type_: Type) -> Number | None:
    found = strides_and_offset(type_)
    return (ANY_INDEX if found.offset is None else found.offset) if found else None


def _written_size(value: Value, dim: Number) -> Any:
    """The size in the type, or `...` where that is `?`."""
    type_ = value.type
    if type_ is None or not isinstance(dim, int):
        return Unproved(None if type_ else value)
    shape = type_.shape
    if shape is None or not 0 <= dim < len(shape):
        return None
    return ... if shape[dim] is None else shape[dim]


def size(facts: SizeFacts, value: Value, dim: int) -> Any:
    written = _written_size(value, dim)
    return facts.size(value, dim) if written is ... else written


def operand_size(facts: SizeFacts, op: Op, index: int, dim: int) -> Any:
    value = operand(op, index)
    written = _written_size(value, dim) if isinstance(value, Value) else value
    return facts.operand_size(op, index, dim) if written is ... else written


def layout(op: Op) -> Layout | Unproved | None:
    found = contraction(op)
    if found is None:
        return Unproved(op) if might_contract(op) and op.opaque else None
    return found.layout


def cast(op: Op, index: Number) -> Any:
    found = contraction(op)
    return item(found.casts, index) if found else layout(op)


def loop_count(op: Op, role: str) -> Any:
    found = layout(op)
    return list(map(found.role, found.loops)).count(role) if isinstance(found, Layout) else found


def loop_dim(op: Op, role: str, index: Number) -> Any:
    """The written size of a loop, from the first operand that it runs along, as MLIR takes it."""
    found = layout(op)
    if not isinstance(found, Layout):
        return found
    loop = item([loop for loop in found.loops if found.role(loop) == role], index)
    if not isinstance(loop, int):
        return loop
    position, dim = found.places(loop)[0]
    written = _written_size(op.operand_list[position], dim)
    return None if written is ... else written
