"""Where ops and the names of values stand in a text. What a rewrite makes has no span."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrs import define

from pdlpy.ir.literals.cursor import COMMENT, DIALECT_HEAD, STRING, VALUE, dialect_body_end

_VALUE = re.compile(VALUE)
_NAME_OR_NOT_CODE = re.compile(rf"{STRING}|{COMMENT}|{DIALECT_HEAD}|{VALUE}")
_RESULT_NUMBER = re.compile(r"(%[\w$.-]++).*#0*(\d*)", re.DOTALL)


def value_names(text: str, pos: int, end: int) -> Iterator[re.Match[str]]:
    """Each %name that is not in a string, a comment, or a dialect's attribute or type."""
    while found := _NAME_OR_NOT_CODE.search(text, pos, end):
        first, pos = text[found.start()], found.end()
        if first == "%":
            yield found
        elif first in "#!":
            pos = dialect_body_end(text, pos - 1) or pos


def without_names(text: str, least: int = 0) -> str:
    """The text with `%` for each of its `value_names`, of which it has at least so many."""
    if text.count("%") == least:  # so none is in a string or the like
        return _VALUE.sub("%", text) if least else text
    pieces, pos = [], 0
    for found in value_names(text, 0, len(text)):
        pieces.append(text[pos : found.start()])
        pos = found.end()
    return "%".join([*pieces, text[pos:]])


def plain_name(name: str) -> str:
    """One spelling for each value: `%r #01` is `%r#1`, and `%r#0` is `%r`."""
    found = _RESULT_NUMBER.fullmatch(name) if "#" in name else None
    if found is None:
        return name
    return f"{found[1]}#{found[2]}" if found[2] else found[1]


@define(eq=False, weakref_slot=False)
class Span:
    """Offsets in the source, from the first character to just after the last."""

    start: int
    end: int


@define(eq=False, weakref_slot=False)
class OpSpan:
    """An op's text. `body` is where its name ends, and `generic` tells the form that it is in."""

    start: int
    body: int
    end: int
    generic: bool


class Spelling(NamedTuple):
    """An op's own text with `%` for each name, and whose name that is. See `ir/spelling.py`."""

    template: str
    slots: tuple[int | str, ...]  # a string is a name that belongs to no value
