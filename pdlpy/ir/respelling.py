"""Gives an op's text other types, and keeps all else: its custom form, comments and location.

It knows no op's syntax. It replaces whatever reads as a type, and where one value becomes several,
it repeats what MLIR's lists have for each. With `complex<f32>` as two `f32`:

    iter_args(% = %) -> complex<f32>    becomes    iter_args(% = %, % = %) -> (f32, f32)

So its answer is only a candidate. The caller takes it if it reads back as it should.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from pdlpy.ir.literals.aliases import Aliases
from pdlpy.ir.literals.cursor import COMMENT, STRING, Cursor, MalformedError
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.spans import Spelling
from pdlpy.ir.spelling import holes
from pdlpy.ir.types import CONTAINERS, Type, extras_of, held_by, is_keyword

Convert = Callable[[Type], Sequence[Type]]

_TOKEN = re.compile(rf"{STRING}|{COMMENT}|[#@^][\w$.-]*+|\d[\w.]*+|!?[^\W\d][\w$.]*+|\{{")
_WORD = re.compile(rf"{STRING}|[#@][\w$.-]*+|(?:\d++|[?*\]])x|!?[^\W\d][\w$.]*+")  # 4x is a size
_COMPOUND = (*CONTAINERS, "complex", "tuple")
_BINDING = re.compile(r"\s*=\s*%")


def types_in(template: str, aliases: Aliases) -> Iterator[tuple[int, int, Type]]:
    """Each type outside the dictionaries and locations, with its start and its end."""
    cursor, pos = Cursor(template), 0
    while found := _TOKEN.search(template, pos):
        word, pos = found[0], found.end()
        with suppress(MalformedError):
            if word[0] == "!" or word in _COMPOUND or is_keyword(word):
                cursor.move(found.start())
                type_, pos = aliases.type(cursor.type()), cursor.last
                yield found.start(), pos, type_
            elif word in ("{", "loc") or (word[0] != "@" and template.startswith("<", pos)):
                cursor.move(found.start() if word == "{" else pos)
                cursor.brackets()
                pos = cursor.last


def parameters_of(type_: Type) -> Iterator[Type]:
    """Whatever reads as a type in a dialect's type, a complex number, or a tensor's encoding."""
    text = extras_of(type_).encoding or ""
    if not held_by(type_):
        text = type_.text.partition("<")[2]
    for found in _WORD.finditer(text):
        if found[0][0] == "!" or found[0] in _COMPOUND or is_keyword(found[0]):
            with suppress(MalformedError):
                cursor = Cursor(text)
                cursor.move(found.start())
                yield parse_type(cursor.type())


class Style(NamedTuple):
    is_function: bool  # so its text declares names with types
    has_bare_results: bool  # `-> f32, f32`, with no parentheses


def respelt(
    old: Spelling, aliases: Aliases, convert: Convert, new_slots: Sequence[range], style: Style
) -> Spelling:
    """`new_slots` has those that each slot becomes."""
    types = {
        start: (end, [new.text for new in convert(type_)])
        for start, end, type_ in types_in(old.template, aliases)
        if list(convert(type_)) != [type_]
    }
    return _Respeller(old, types, new_slots, style.is_function).spelling(not style.has_bare_results)


class _Respeller:
    def __init__(
        self,
        old: Spelling,
        types: dict[int, tuple[int, list[str]]],
        new_slots: Sequence[range],
        declares: bool,
    ) -> None:
        self._text, self._types, self._declares = old.template, types, declares
        self._names: dict[int, Sequence[int | str]] = {
            at: [slot] if isinstance(slot, str) else new_slots[slot]
            for at, slot in zip(holes(old.template), old.slots)
        }
        self._slots: list[int | str] = []

    def spelling(self, encloses_results: bool) -> Spelling:
        pieces, pos = [], 0
        for start in sorted([*self._types, *self._names]):
            if start < pos:
                continue
            pieces.append(self._text[pos:start])
            items, pos = self._named(start) if start in self._names else self._typed(start)
            is_compound = len(items) > 1 or items[0].startswith("(")
            is_result = is_compound and pieces[-1].rstrip().endswith("->")
            pieces.append(
                ("({})" if is_result and encloses_results else "{}").format(", ".join(items))
            )
        return Spelling("".join([*pieces, self._text[pos:]]), tuple(self._slots))

    def _named(self, start: int) -> tuple[list[str], int]:
        """`%`, `% = %`, or in a signature `%: T {attributes}`."""
        names, end, cursor = self._names[start], start + 1, Cursor(self._text)
        cursor.move(end)
        if len(names) > 1 and (binding := _BINDING.match(self._text, end)):
            pairs = zip(names, self._names.get(binding.end() - 1, ()))
            self._slots += [slot for pair in pairs for slot in pair]
            return [self._text[start : binding.end()]] * len(names), binding.end()
        if self._declares and cursor.accept(":") and cursor.pos in self._types:
            types, end = self._typed(cursor.pos)
            if isinstance(first := names[0], str) and types[1:]:  # of a function with no body
                names = [f"%_{first[1:]}.{number}" for number in range(len(types))]
            self._slots += names
            return [self._text[start : cursor.pos] + type_ for type_ in types], end
        self._slots += names
        return ["%"] * len(names), end

    def _typed(self, start: int) -> tuple[list[str], int]:
        """In a signature, each new type gets the old one's attributes and location."""
        end, types = self._types[start]
        cursor = Cursor(self._text)
        cursor.move(end)
        is_listed = self._declares and not self._text[:start].rstrip().endswith("->")
        while is_listed and (cursor.at("{") or cursor.accept("loc")):
            cursor.brackets()
        return [type_ + self._text[end : cursor.last] for type_ in types], cursor.last
