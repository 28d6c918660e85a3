"""The kinds of attribute whose values are written as words."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping, Sequence
from functools import reduce
from operator import or_

from pdlpy.dialects.attribute_kinds.plain import AttributeKind, Number
from pdlpy.ir.attributes import Attribute, items_of, mnemonic, string_of
from pdlpy.ir.literals.cursor import (
    QUOTED,
    WORD,
    Cursor,
)
from pdlpy.ir.literals.parameters import FLAG_SETS
from pdlpy.ir.literals.parse import parse_attribute

_WORDS = re.compile(r"\w+(?:[|,] ?\w+)*")
_NEXT_WORD = re.compile(r"[|,]\s*(\w+)")
_QUOTED_WORD = re.compile(r'"(\w+)"')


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


def _in_newest_dialect(name: str) -> str:
    """After MLIR 22, the enums of amdgpu moved to rocdl. Each version takes only its own."""
    return name.replace("amdgpu.", "rocdl.")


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
        self.description = f"a {self.spell('...' if many or not cases else '|'.join(cases))}"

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
        own, given = mnemonic(parse_attribute(self.spell("case"))) or "", mnemonic(attribute) or ""
        if _in_newest_dialect(own) != _in_newest_dialect(given):
            return False
        if self.cases and not self.many:
            return string_of(attribute) in self.cases
        names = FLAG_SETS.get(own)
        flags = (items_of(attribute) or ()) if names else ()
        known = (*names.flags, names.everything or "none") if names else ()
        return all(string_of(flag) in known for flag in flags)


class PrefixedArray(AttributeKind):
    """An array of a dialect's enums, which the custom form writes as strings."""

    is_text = is_number = False

    def __init__(self, item: AttributeKind) -> None:
        self.item = item
        self.description = f"an array of {item.description.removeprefix('a ')}"

    def respell(self, text: str) -> str:
        return _QUOTED_WORD.sub(lambda found: self.item.respell(found[1]), text)

    def accepts(self, attribute: Attribute) -> bool:
        return attribute.text.startswith("[") and all(map(self.item.accepts, attribute.value))
