"""Fits a layout into lines, after Wadler's "A prettier printer".

A `Group` is printed on one line if it fits there. If not, each `Break` right inside it becomes a
new line, and the groups inside it are asked the same question.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import chain, groupby
from typing import TypeAlias

from pdlpy.frontend.format.tokens import Word
from pdlpy.records import frozen
from pdlpy.source import LINE_END

WIDTH, INDENT = 120, 2


class Break(Enum):
    """Each value is what it comes to within a line."""

    SPACE = " "
    NOTHING = ""
    ALWAYS = "\n"


@frozen
class Comments:
    """Lines of their own. "" is a blank one."""

    lines: Sequence[str]


@frozen
class Indent:
    parts: Sequence[Layout]


class Group:
    """With a comment or an `ALWAYS` inside, it never fits on a line."""

    def __init__(self, *parts: Layout) -> None:
        self.parts = parts
        self.first: Word | None = None
        self.last: Word | None = None
        self.is_broken = False
        for part in _unindented(parts):
            if isinstance(part, Word | Group):
                first, last = (part, part) if isinstance(part, Word) else (part.first, part.last)
                self.is_broken |= part.is_broken if isinstance(part, Group) else "\n" in part.text
                if self.last and first:
                    self.is_broken |= bool(self.last.after or first.above)
                self.first, self.last = self.first or first, last or self.last
            elif part is Break.ALWAYS or (isinstance(part, Comments) and part.lines):
                self.is_broken = True


@frozen
class Hang:
    """A space and a value, or a new line if the value fits there and not here.

    One that fits nowhere starts here if it `may_hug`, as a list may.
    """

    value: Group
    may_hug: bool


Layout: TypeAlias = str | Word | Break | Comments | Indent | Group | Hang
_Pending: TypeAlias = tuple[Layout, int, bool]  # with its indentation, and whether it is flat


def _unindented(parts: Sequence[Layout]) -> Iterator[Layout]:
    for part in parts:
        if isinstance(part, Indent):
            yield from _unindented(part.parts)
        else:
            yield part.value if isinstance(part, Hang) else part


def _fits(group: Group, room: int, rest: Sequence[_Pending]) -> bool:
    """On one line, with what follows it up to the next place for a break."""
    if group.is_broken:
        return False
    for start, _, is_flat in chain([(group, 0, True)], reversed(rest)):
        pending = [start]
        while pending:
            match pending.pop():
                case str(text) | Word(text=text) as part:
                    first, *more = LINE_END.split(text)
                    if isinstance(part, Word) and part.above and part is not group.first:
                        return True
                    room -= len(first)
                    if room < 0 or more or (isinstance(part, Word) and part.after):
                        return room >= 0
                case Break() as gap if is_flat:
                    room -= len(gap.value)
                case Hang(value=value) if is_flat:
                    pending += value, " "
                case Indent(parts=parts) | Group(parts=parts):
                    pending += reversed(parts)
                case Break() | Hang():
                    return True
    return True


class _Lines:
    """The text so far. Spaces and indentation wait for the next token."""

    def __init__(self) -> None:
        self.lines: list[tuple[str, str | None]] = []  # each with the comment at its end
        self._line = self._gap = ""
        self._comment: str | None = None

    def column(self, indent: int) -> int:
        is_new = not self._line or self._comment is not None
        return indent if is_new else len(LINE_END.split(self._line)[-1] + self._gap)

    def space(self, text: str) -> None:
        self._gap += text

    def end(self) -> None:
        if self._line:
            self.lines.append((self._line, self._comment))
        self._line, self._comment, self._gap = "", None, ""

    def comments(self, lines: Sequence[str], indent: int) -> None:
        for line in lines:
            self.end()
            self.lines.append((" " * indent + line if line else "", None))

    def word(self, word: Word, indent: int) -> None:
        self.comments([line.strip() for line in word.above], indent)
        if self._comment:
            self.end()
        self._line = (self._line + self._gap if self._line else " " * indent) + word.text
        self._comment, self._gap = word.after, ""


def render(layout: Layout, newline: str) -> str:
    text, pending = _Lines(), list[_Pending]([(layout, 0, False)])
    while pending:
        part, indent, is_flat = pending.pop()
        match part:
            case str():
                text.space(part)
            case Word():
                text.word(part, indent)
            case Comments():
                text.comments(part.lines, indent)
            case Break() if is_flat:
                text.space(part.value)
            case Break():
                text.end()
            case Indent():
                pending += ((inner, indent + INDENT, is_flat) for inner in reversed(part.parts))
            case Group():
                is_flat = is_flat or _fits(part, WIDTH - text.column(indent), pending)
                pending += ((inner, indent, is_flat) for inner in reversed(part.parts))
            case Hang(value, may_hug):
                is_here = is_flat or _fits(value, WIDTH - text.column(indent) - 1, pending)
                if is_here or (may_hug and not _fits(value, WIDTH - indent - INDENT, pending)):
                    pending += (value, indent, is_flat), (" ", indent, is_flat)
                else:
                    pending.append((Indent([Break.SPACE, value]), indent, False))
    text.end()
    return "".join(line + newline for line in _aligned(text.lines))


def _aligned(lines: Sequence[tuple[str, str | None]]) -> Iterator[str]:
    """The comments at the ends of neighbouring lines start in one column."""
    for has_comment, run in groupby(lines, lambda line: bool(line[1])):
        own = [(code, len(LINE_END.split(code)[-1]), comment) for code, comment in run]
        column = max(width for _, width, _ in own) + 2
        for code, width, comment in own:
            yield f"{code}{' ' * (column - width)}{comment}" if has_comment else code
