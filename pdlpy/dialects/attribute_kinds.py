"""The kinds of attribute that a definition can ask for, and how a custom form spells each."""

from __future__ import annotations

import re
from typing import NamedTuple

from pdlpy.ir.attributes import Attribute, integers_of, items_of, mnemonic, string_of
from pdlpy.ir.literals.cursor import NUMBER, QUOTED, SYMBOL, WORD, Cursor, quote
from pdlpy.ir.literals.parameters import FLAG_SETS
from pdlpy.ir.literals.parse import parse_attribute

INTEGER = re.compile(r"-?\d+")
_FLOAT = re.compile(NUMBER)
_QUOTED_WORD = re.compile(r'"(\w+)"')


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
        self.description = f"a number of type {type_}"

    def read(self, cursor: Cursor) -> str:
        digits = _FLOAT if self.type.startswith(("f", "bf")) else INTEGER
        return f"{cursor.need(digits, 'a number')} : {self.type}"

    def accepts(self, attribute: Attribute) -> bool:
        return attribute.kind in ("integer", "float") and str(attribute.type) == self.type


class Alignment(Number):
    """A number of bytes that is a power of two."""

    def __init__(self) -> None:
        super().__init__("i64")
        self.description = "a power of two of type i64"

    def accepts(self, attribute: Attribute) -> bool:
        is_positive = super().accepts(attribute) and attribute.value > 0
        return is_positive and attribute.value.bit_count() == 1


class Cases(Number):
    """An integer that is written as a word: `eq` is 0, the next word 1, and so on."""

    is_text = True

    def __init__(self, words: tuple[str, ...], type_: str) -> None:
        super().__init__(type_)
        self.words = words
        self.description = f"one of {', '.join(filter(None, words))}"

    def read(self, cursor: Cursor) -> str:
        word = cursor.key()
        if word not in self.words:
            raise cursor.fail(self.description)
        return f"{self.words.index(word)} : {self.type}"

    def respell(self, text: str) -> str:
        word = text[1:-1] if QUOTED.fullmatch(text) else None
        return f"{self.words.index(word)} : {self.type}" if word and word in self.words else text

    def accepts(self, attribute: Attribute) -> bool:
        return super().accepts(attribute) and self.word_for(attribute) is not None

    def word_for(self, attribute: Attribute) -> str | None:
        is_listed = attribute.kind == "integer" and 0 <= attribute.value < len(self.words)
        return self.words[attribute.value] or None if is_listed else None


class Prefixed(AttributeKind):
    """One attribute of a dialect, written without its `#dialect.name`.

    The prefix `#dialect<name>` is for an enum that MLIR reads only as `#dialect<name case>`.
    """

    is_number = False

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.description = f"a {self.spell('...')}"

    def spell(self, inside: str) -> str:
        if self.prefix.endswith(">"):
            return f"{self.prefix[:-1]} {inside}>"
        return f"{self.prefix}<{inside}>"

    def read(self, cursor: Cursor) -> str:
        if cursor.at("#"):
            return cursor.attribute()
        inside = cursor.brackets()[1:-1] if cursor.at("<") else cursor.need(WORD, "a keyword")
        return self.spell(inside)

    def respell(self, text: str) -> str:
        return self.spell(text) if WORD.fullmatch(text) else text

    def accepts(self, attribute: Attribute) -> bool:
        """Whatever its dialect, since versions of MLIR move such attributes about."""
        own = mnemonic(parse_attribute(self.spell("case"))) or ""
        if not (mnemonic(attribute) or "").endswith(own[own.find(".") :]):
            return False
        names = FLAG_SETS.get(own)
        flags = (items_of(attribute) or ()) if names else ()
        return all(names and string_of(flag) in (*names.flags, names.everything) for flag in flags)


class PrefixedArray(AttributeKind):
    """An array of a dialect's enums, which the custom form writes as strings."""

    is_text = is_number = False

    def __init__(self, prefix: str) -> None:
        self.item = Prefixed(prefix)
        self.description = f"an array of {prefix}<...>"

    def respell(self, text: str) -> str:
        return _QUOTED_WORD.sub(lambda found: self.item.respell(found[1]), text)

    def accepts(self, attribute: Attribute) -> bool:
        return attribute.kind == "array" and all(map(self.item.accepts, attribute.value))


class IntegerArray(AttributeKind):
    """An `array<i64: 1, 2>`, written as `[1, 2]`."""

    is_text = is_number = False

    def __init__(self, element: str) -> None:
        self.element = element
        self.description = f"an array<{element}: ...>"

    def read(self, cursor: Cursor) -> str:
        items = cursor.separated("[", lambda: cursor.need(INTEGER, "an integer"))
        return array_text(self.element, items)

    def accepts(self, attribute: Attribute) -> bool:
        items = integers_of(attribute)
        return items is not None and attribute == parse_attribute(array_text(self.element, items))


class Text(AttributeKind):
    """A string, written as a string or a bare word."""

    description = "a string"
    is_text, is_number = True, False

    def read(self, cursor: Cursor) -> str:
        return cursor.take(QUOTED) or quote(cursor.need(WORD, "a keyword"))

    def accepts(self, attribute: Attribute) -> bool:
        return attribute.kind == "string"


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


class Constant(AttributeKind):
    """An attribute with a type of its own: a number, or the elements of a shaped value."""

    description = "a number or a dense<...>"
    is_text = False

    def accepts(self, attribute: Attribute) -> bool:
        return attribute.kind in ("integer", "float", "other") and attribute.type is not None


ANY_KIND = AttributeKind()
_NAMED_KINDS = {
    "": ANY_KIND,
    "array": IntegerArray("i64"),
    "array32": IntegerArray("i32"),
    "constant": Constant(),
    "string": Text(),
    "symbol": SymbolName(),
    "unit": Unit(),
}


def kind_spelt(spelling: str) -> AttributeKind:
    """The kind that follows the colon in a format's `$key:spelling`."""
    if spelling in _NAMED_KINDS:
        return _NAMED_KINDS[spelling]
    if spelling.startswith("[#"):
        return PrefixedArray(spelling[1:-1])
    if spelling.startswith("#"):
        return Prefixed(spelling)
    if "|" in spelling:
        words, _, type_ = spelling.partition(":")
        return Cases(tuple(words.split("|")), type_ or "i64")
    return Number(spelling)


def array_text(element: str, items: list[str] | tuple[int, ...]) -> str:
    return f"array<{element}: {', '.join(map(str, items))}>" if items else f"array<{element}>"


class AttributeDefinition(NamedTuple):
    """An attribute that belongs to the op itself, which MLIR calls inherent."""

    kind: AttributeKind = ANY_KIND
    required: bool = False
    default: str | None = None  # MLIR text, which stands in when the attribute is left out


def required(spelling: str = "") -> AttributeDefinition:
    return AttributeDefinition(kind_spelt(spelling), required=True)


def optional(spelling: str = "", default: str | None = None) -> AttributeDefinition:
    return AttributeDefinition(kind_spelt(spelling), default=default)
