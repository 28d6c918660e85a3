"""The kinds of attribute that a definition can ask for, and how a custom form spells each."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from pdlpy.dialects.type_rules import Constraint
from pdlpy.ir.attributes import Attribute, items_of, mnemonic, string_of
from pdlpy.ir.literals.cursor import (
    NUMBER,
    QUOTED,
    SYMBOL,
    WORD,
    Cursor,
    MalformedError,
    integer,
    quote,
)
from pdlpy.ir.literals.parameters import FLAG_SETS
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.literals.spell import spell

INTEGER = re.compile(r"-?\d+")
_FLOAT = re.compile(NUMBER)
_ARRAY_ITEM = re.compile(rf"{NUMBER}|true|false")
_INTEGERS = re.compile(r"\[[-\d\s,]*+\]")
_ARRAY_ELEMENT = re.compile(r"array ?< ?(\w+)")
_WORDS = re.compile(r"\w+(?:[|,] ?\w+)*")
_NEXT_WORD = re.compile(r"[|,]\s*(\w+)")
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


class Alignment(Number):
    """A number of bytes that is a power of two."""

    def __init__(self) -> None:
        super().__init__("i64")
        self.description = "a power of two of type i64"

    def accepts(self, attribute: Attribute) -> bool:
        is_positive = super().accepts(attribute) and attribute.value > 0
        return is_positive and attribute.value.bit_count() == 1


class Cases(Number):
    """An integer that is written as a word."""

    is_text = True

    def __init__(self, numbers: Mapping[str, int], type_: str) -> None:
        super().__init__(type_)
        self.numbers = numbers
        self.description = f"one of {', '.join(numbers)}"

    def read(self, cursor: Cursor) -> str:
        number = self.numbers.get(cursor.key())
        if number is None:
            raise cursor.fail(self.description)
        return f"{number} : {self.type}"

    def respell(self, text: str) -> str:
        number = self.numbers.get(text[1:-1]) if QUOTED.fullmatch(text) else None
        return text if number is None else f"{number} : {self.type}"

    def accepts(self, attribute: Attribute) -> bool:
        return super().accepts(attribute) and self.word_for(attribute) is not None

    def word_for(self, attribute: Attribute) -> str | None:
        listed = self.numbers.items() if attribute.kind == "integer" else ()
        return next((word for word, number in listed if number == attribute.value), None)


class Bits(Number):
    """An integer that is written as the words of its bits, as in `"read|write"`."""

    def __init__(self, numbers: Mapping[str, int], type_: str) -> None:
        super().__init__(type_)
        self.numbers = numbers

    def read(self, cursor: Cursor) -> str:
        words = re.findall(r"[^\s\"|,]+", _read_words(cursor, self.numbers))
        if not all(word in self.numbers for word in words):
            raise cursor.fail(f"some of {', '.join(self.numbers)}")
        return f"{reduce(or_, (self.numbers[word] for word in words))} : {self.type}"


def _read_words(cursor: Cursor, known: Container[str]) -> str:
    """`a|b` or `a, b`, for as long as the words are known, or all that in quotes."""
    start = cursor.pos
    if not cursor.take(QUOTED) and cursor.need(WORD, "a keyword") not in known:
        raise cursor.fail("a flag")
    while (more := _NEXT_WORD.match(cursor.text, cursor.pos)) and more[1] in known:
        cursor.move(more.end())
    return cursor.text[start : cursor.last]


class Prefixed(AttributeKind):
    """One attribute of a dialect, written without its `#dialect.name`.

    The prefix `#dialect<name>` is for an enum that MLIR reads only as `#dialect<name case>`.
    `cases` are the words that can stand with no brackets, if they are known.
    """

    is_number = False

    def __init__(self, prefix: str, cases: Sequence[str] = (), many: bool = False) -> None:
        self.prefix = prefix
        self.cases = cases
        self.many = many
        self.description = f"a {self.spell('...')}"

    def spell(self, inside: str) -> str:
        if self.prefix.endswith(">"):
            return f"{self.prefix[:-1]} {inside}>"
        return f"{self.prefix}<{inside}>"

    def read(self, cursor: Cursor) -> str:
        if cursor.at("#"):
            return cursor.attribute()
        return self.spell(cursor.brackets()[1:-1] if cursor.at("<") else self._words(cursor))

    def _words(self, cursor: Cursor) -> str:
        if self.many:
            return _read_words(cursor, self.cases)
        start = cursor.pos
        word = cursor.key()
        if self.cases and word not in self.cases:
            raise cursor.fail(f"one of {', '.join(self.cases)}")
        return cursor.text[start : cursor.last]

    def respell(self, text: str) -> str:
        return self.spell(text) if WORD.fullmatch(text) else text

    def usual(self, attribute: Attribute) -> Attribute:
        """A rule can give a case as a string, as it matches one."""
        is_case = attribute.kind == "string" and _WORDS.fullmatch(attribute.value)
        return parse_attribute(self.spell(attribute.value)) if is_case else super().usual(attribute)

    def accepts(self, attribute: Attribute) -> bool:
        """Whatever its dialect, since versions of MLIR move such attributes about."""
        own = mnemonic(parse_attribute(self.spell("case"))) or ""
        if not (mnemonic(attribute) or "").endswith(own[own.find(".") :]):
            return False
        if self.cases and not self.many:
            return string_of(attribute) in self.cases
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
        is_list = self.element[0] == "i" and _INTEGERS.fullmatch(text)
        return array_text(self.element, INTEGER.findall(text)) if is_list else text

    def accepts(self, attribute: Attribute) -> bool:
        found = _ARRAY_ELEMENT.match(attribute.text)
        return found is not None and found[1] == self.element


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
_NAMED_KINDS = {
    "": ANY_KIND,
    "array": DenseArray("i64"),
    "array32": DenseArray("i32"),
    "constant": Constant(),
    "flag": Flag(),
    "quoted": Quoted(),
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
    if spelling.startswith("array<"):
        return DenseArray(spelling[len("array<") : -1])
    many = spelling.startswith("flags:")
    spelling = spelling.removeprefix("flags:")
    if spelling.startswith("#"):
        prefix, _, cases = spelling.partition("=")
        return Prefixed(prefix, cases.split("|") if cases else (), many)
    if "|" in spelling or "=" in spelling:
        words, _, type_ = spelling.partition(":")
        return (Bits if many else Cases)(_numbered(words.split("|")), type_ or "i64")
    return Number(spelling)


def _numbered(cases: Sequence[str]) -> dict[str, int]:
    """A case is `word=4`, or else its number is one more than that of the case before it."""
    numbers, number = {}, -1
    for case in cases:
        word, _, digits = case.partition("=")
        if digits and not INTEGER.fullmatch(digits):
            raise MalformedError(f"expected a whole number after '{word}=', found {digits!r}")
        number = integer(digits) if digits else number + 1
        if word:
            numbers[word] = number
    return numbers


def array_text(element: str, items: list[str] | tuple[int, ...]) -> str:
    return f"array<{element}: {', '.join(map(str, items))}>" if items else f"array<{element}>"


class AttributeDefinition(NamedTuple):
    """An attribute that belongs to the op itself, which MLIR calls inherent."""

    kind: AttributeKind = ANY_KIND
    required: bool = False
    default: str | None = None  # MLIR text, which stands in when the attribute is left out
    is_property: bool = False  # the generic form must have it in `<{...}>`, not in the dictionary


def required(spelling: str = "") -> AttributeDefinition:
    return AttributeDefinition(kind_spelt(spelling), required=True)


def optional(spelling: str = "", default: str | None = None) -> AttributeDefinition:
    return AttributeDefinition(kind_spelt(spelling), default=default)
