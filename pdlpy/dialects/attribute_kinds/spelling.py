"""Reads the short text that names a kind of attribute, such as `i32` or `array<i64>`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pdlpy.dialects.attribute_kinds.enums import Bits, Cases, Prefixed, PrefixedArray
from pdlpy.dialects.attribute_kinds.plain import (
    ANY_KIND,
    INTEGER,
    AttributeKind,
    Constant,
    DenseArray,
    Elements,
    Flag,
    Number,
    Quoted,
    SymbolName,
    Text,
    Unit,
)
from pdlpy.ir.literals.cursor import (
    MalformedError,
    integer,
)
from pdlpy.ir.types import SCALAR

_NAMED_KINDS = {
    "": ANY_KIND,
    "array": DenseArray("i64"),
    "array32": DenseArray("i32"),
    "constant": Constant(),
    "elements64": Elements("i64"),  # as files of version 1 can spell `dense<i64>`
    "flag": Flag(),
    "quoted": Quoted(),
    "string": Text(),
    "symbol": SymbolName(),
    "unit": Unit(),
}
_OTHER_SPELLINGS = (
    rf"{SCALAR.pattern}|(?:array|dense)<\w+>|\[#[\w.<>]+(?:=\S+)?\]"
    r"|(?:flags:)?(?:#[\w.]+|#\w+<\w+>)(?:=\S+)?|(?:flags:)?[^\s()&]*[|=][^\s()&]*"
)


def spells_a_kind(text: str) -> bool:
    """Whether `kind_spelt` is meant for it. A dialect file can have a constraint in its place."""
    return text in _NAMED_KINDS or re.fullmatch(_OTHER_SPELLINGS, text) is not None


def kind_spelt(spelling: str) -> AttributeKind:
    """The kind that follows the colon in a format's `$key:spelling`."""
    if spelling in _NAMED_KINDS:
        return _NAMED_KINDS[spelling]
    if spelling.startswith("[#"):
        prefix, _, cases = spelling[1:-1].partition("=")
        return PrefixedArray(Prefixed(prefix, cases.split("|") if cases else ()))
    if spelling.startswith("dense<"):
        return Elements(spelling[len("dense<") : -1])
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
