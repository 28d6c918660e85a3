"""What a definition can say of the type of an operand or a result."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import Cursor
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type, is_complex, is_float, is_signless, part_of, with_element
from pdlpy.records import frozen


class PartialOp(Protocol):
    """An op as far as it is known: one that is being read, or one that a rewrite would make."""

    def types(self, group: str) -> Sequence[Type]: ...

    def attribute(self, key: str) -> Attribute | None: ...


@frozen
class Constraint:
    """Any type, or any attribute, of a certain sort. `holds` is None where pdlpy cannot tell."""

    description: str
    holds: Callable[[Any], bool | None]
    prefix: str = ""  # the `!toy.ptr` that all of them begin with, which a custom form may drop
    parts: int = 1
    depth: int = 1

    def accepts(self, subject: Type | Attribute) -> bool:
        return self.holds(subject) is not False


CONSTRAINT_NAME = re.compile(r"(?<![\w.#!])[^\W\d]\w*+(?![.<(])")
FindConstraint = Callable[[str], Constraint | None]


def no_constraints(name: str) -> None:
    return None


@frozen
class Fixed:
    """One type, such as `index`."""

    text: str


@frozen
class SameAs:
    """`%group`: the type of that group's first value."""

    group: str


@frozen
class ElementOf:
    """`dtype(%group)`: the element of a container, or the part of a complex number."""

    group: str


@frozen
class ShapedLike:
    """`like(%group, i1)`: that shape with another element. `part` is a complex element's part."""

    group: str
    element: str


@frozen
class EachOf:
    """`each(%group)`: one value for each of that group. `tensors(%group)` skips other types."""

    group: str
    only_tensors: bool


@frozen
class TypeOfAttribute:
    """`$key`: the type of that attribute."""

    key: str


TypeRule = Constraint | Fixed | SameAs | ElementOf | ShapedLike | EachOf | TypeOfAttribute


def implied_types(rule: TypeRule, count: int, op: PartialOp) -> Sequence[Type] | None:
    """The types that a rule gives a group of `count` values, or None if it leaves them open."""
    if isinstance(rule, EachOf):
        types = op.types(rule.group)
        return [
            candidate
            for candidate in types
            if candidate.container == "tensor" or not rule.only_tensors
        ]
    type_ = _implied_type(rule, op)
    return None if type_ is None else [type_] * count


def _implied_type(rule: TypeRule, op: PartialOp) -> Type | None:
    match rule:
        case Fixed(text):
            return parse_type(text)
        case TypeOfAttribute(key):
            attribute = op.attribute(key)
            return attribute.type if attribute else None
        case SameAs(group) if types := op.types(group):
            return types[0]
        case ElementOf(group) if types := op.types(group):
            return part_of(types[0]) if is_complex(types[0]) else types[0].dtype
        case ShapedLike(group, element) if types := op.types(group):
            if element == "part":
                element = types[0].dtype.text.partition("<")[2][:-1]
            return parse_type(with_element(types[0], element)) if element else None
    return None


def members_of(bundle: Type) -> list[Type]:
    """The types inside a tuple, or inside a dialect's type that lists some in the same way."""
    if bundle.container or "<" not in bundle.text:
        return []
    cursor = Cursor(bundle.text[bundle.text.index("<") :])
    return list(map(parse_type, cursor.separated("<", cursor.type)))


def _elementwise(description: str, accepts: Callable[[Type], bool]) -> Constraint:
    def of_elements(type_: Type) -> bool:
        return type_.container in (None, "tensor", "vector") and accepts(type_.dtype)

    return Constraint(f"{description}, or a vector or tensor of them", of_elements)


def _container(*names: str) -> Constraint:
    return Constraint(f"a {' or a '.join(names)}", lambda type_: type_.container in names)


def _is_integer_or_index(type_: Type) -> bool:
    return is_signless(type_) or type_.text == "index"


ANY_TYPE = Constraint("any type", lambda type_: True)
CONSTRAINTS = {
    "any": ANY_TYPE,
    "any_integers": Constraint("integers", lambda type_: _is_integer_or_index(type_.dtype)),
    "integers": _elementwise("a signless integer or an index", _is_integer_or_index),
    "sized_integers": _elementwise("a signless integer", is_signless),
    "floats": _elementwise("a float", is_float),
    "bools": _elementwise("an i1", lambda type_: type_.text == "i1"),
    "complex": Constraint("a complex number", is_complex),
    "scalar": Constraint("a scalar", lambda type_: type_.container in (None, "vector")),
    "tensor": _container("tensor"),
    "tensor_or_shape": Constraint(
        "a tensor or a shape", lambda type_: type_.container == "tensor" or type_.text[0] == "!"
    ),
    "memref": _container("memref"),
    "vector": _container("vector"),
    "shaped": _container("tensor", "memref"),
}
