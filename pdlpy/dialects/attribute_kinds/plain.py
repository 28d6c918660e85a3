"""The kinds of attribute that are not enums: numbers, arrays, strings, flags and constants."""

from __future__ import annotations

import re

from pdlpy.dialects.type_rules import Constraint
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.arrays import dense_elements
from pdlpy.ir.literals.cursor import (
    NUMBER,
    QUOTED,
    SYMBOL,
    WORD,
    Cursor,
    quote,
)
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import spell

INTEGER = re.compile(r"-?\d+")
_FLOAT = re.compile(NUMBER)
_ARRAY_ITEM = re.compile(rf"{NUMBER}|true|false")
_INTEGERS = re.compile(r"\[[-\d\s,]*+\]")
_ARRAY_ELEMENT = re.compile(r"array ?< ?(\w+)")


class AttributeKind:
    """Any attribute, written as MLIR writes attributes. Each subclass narrows that."""

    description = "an attribute"
    is_text: bool | None = None  # whether a rule can read it as a string; None if that depends
    is_number: bool | None = None

    def read(self, cursor: Cursor) -> str:
        """Step over its spelling in a custom form, and give the attribute's usual text."""
        return cursor.attribute()

    def respell(self, text: str) -> str:
        """The usual text for a short one, such as a custom form has in its dictionary."""
        return text

    def usual(self, attribute: Attribute) -> Attribute:
        """What an op holds when a rule gives it this attribute, perhaps in a short spelling."""
        text = self.respell(attribute.text)
        return attribute if text == attribute.text else parse_attribute(text)

    def accepts(self, attribute: Attribute) -> bool:
        return True

    def word_for(self, attribute: Attribute) -> str | None:
        """The custom form's word for a number."""
        return None


class Number(AttributeKind):
    """A number of one type, written without that type."""

    is_text, is_number = False, True

    def __init__(self, type_: str) -> None:
        self.type = type_
        self.is_float = type_.startswith(("f", "bf"))
        self.description = f"a number of type {type_}"

    def read(self, cursor: Cursor) -> str:
        if self.type == "i1" and cursor.at(("true", "false")):
            return cursor.attribute()
        digits = _FLOAT if self.is_float else INTEGER
        return f"{cursor.need(digits, 'a number')} : {self.type}"

    def usual(self, attribute: Attribute) -> Attribute:
        """A bare number takes the type."""
        if not _FLOAT.fullmatch(attribute.text):
            return super().usual(attribute)
        digits = spell(float(attribute.value)) if self.is_float else attribute.text
        return parse_attribute(f"{digits} : {self.type}")

    def accepts(self, attribute: Attribute) -> bool:
        return attribute.kind in ("integer", "float") and str(attribute.type) == self.type


class DenseArray(AttributeKind):
    """An `array<i64: 1, 2>`, written as `[1, 2]`."""

    is_text = is_number = False

    def __init__(self, element: str) -> None:
        self.element = element
        self.description = f"an array<{element}: ...>"

    def read(self, cursor: Cursor) -> str:
        if cursor.at(("array", "#")):
            return cursor.attribute()
        items = cursor.separated("[", lambda: cursor.need(_ARRAY_ITEM, "a number"))
        return array_text(self.element, items)

    def respell(self, text: str) -> str:
        is_list = self.element[0] == "i" and self.element != "i1" and _INTEGERS.fullmatch(text)
        return array_text(self.element, INTEGER.findall(text)) if is_list else text

    def accepts(self, attribute: Attribute) -> bool:
        found = _ARRAY_ELEMENT.match(attribute.text)
        return found is not None and found[1] == self.element


class Elements(AttributeKind):
    """A `dense<...>` of one element type, which a rule can give as a list."""

    def __init__(self, element: str) -> None:
        self.element = element
        self.description = f"a dense<...> of {element}"

    def accepts(self, attribute: Attribute) -> bool:
        is_dense = attribute.text.startswith(("dense<", "dense <"))
        return is_dense and attribute.type is not None and attribute.type.dtype.text == self.element

    def usual(self, attribute: Attribute) -> Attribute:
        is_list = attribute.text.startswith("[")
        return dense_elements(parse_type(self.element), attribute) if is_list else attribute


class Text(AttributeKind):
    """A string, written as a string or a bare word."""

    description = "a string"
    is_text, is_number = True, False

    def read(self, cursor: Cursor) -> str:
        return cursor.take(QUOTED) or quote(cursor.need(WORD, "a keyword"))

    def accepts(self, attribute: Attribute) -> bool:
        return attribute.kind == "string"


class Quoted(Text):
    """A string, written as one."""

    def read(self, cursor: Cursor) -> str:
        return cursor.attribute() if cursor.at("#") else cursor.need(QUOTED, "a string")


class SymbolName(Text):
    """A string, written as `@name`."""

    def read(self, cursor: Cursor) -> str:
        name = cursor.need(SYMBOL, "a symbol")[1:]
        return name if QUOTED.fullmatch(name) else quote(name)


class Unit(AttributeKind):
    """A flag, which the words around it in the custom form stand for."""

    description = "a flag with no value"
    is_text = is_number = False

    def read(self, cursor: Cursor) -> str:
        return "unit"

    def accepts(self, attribute: Attribute) -> bool:
        return attribute.kind == "unit"


class Flag(Unit):
    """A flag that a generic form can write as `false`. Then the op does not have it."""

    def accepts(self, attribute: Attribute) -> bool:
        return attribute.kind == "unit" or attribute.text in ("true", "false")


class Constant(AttributeKind):
    """An attribute with a type of its own: a number, or the elements of a shaped value."""

    description = "a number or a dense<...>"
    is_text = False

    def accepts(self, attribute: Attribute) -> bool:
        return attribute.kind in ("integer", "float", "other") and attribute.type is not None


class Constrained(AttributeKind):
    """An attribute that meets a constraint, written as MLIR writes attributes."""

    def __init__(self, constraint: Constraint) -> None:
        self.constraint = constraint
        self.description = constraint.description

    def read(self, cursor: Cursor) -> str:
        if self.constraint.prefix and cursor.at("<"):
            return self.constraint.prefix + cursor.brackets()
        return cursor.attribute()

    def accepts(self, attribute: Attribute) -> bool:
        return attribute.kind != "keyword" and self.constraint.accepts(attribute)


ANY_KIND = AttributeKind()


def array_text(element: str, items: list[str] | tuple[int, ...]) -> str:
    return f"array<{element}: {', '.join(map(str, items))}>" if items else f"array<{element}>"
