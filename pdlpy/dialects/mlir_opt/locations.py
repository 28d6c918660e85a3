"""MLIR's `loc(...)` as text: where each one stands, and which line of which file it names."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from pdlpy import files
from pdlpy.ir.literals.cursor import COMMENT, STRING, quote, unquote
from pdlpy.ir.nodes import Document, Op, Part, Value
from pdlpy.source import Source

PIPED = "<stdin>"  # what a tool calls the text that pdlpy sends it

_OPENING = re.compile(rf"{STRING}|{COMMENT}|(?P<loc>loc(?<![\w$.#!@%^]loc)\s*+\()")
_PARENTHESIS = re.compile(rf"{STRING}|{COMMENT}|[()]")
_BEFORE_ATTRIBUTE = ("=", ",", "[", "<", "(")
_ALIAS = re.compile(r"^(#[\w$.-]++) = (loc\(.*)", re.MULTILINE)
_FILE_OR_ALIAS = re.compile(rf"({STRING})(?::(\d++)(?::(\d++))?)?|(#[\w$.-]++)")
_PIPED_PLACE = re.compile(rf'"{PIPED}"(?=:\d)')


class FilePlace(NamedTuple):
    """MLIR's `"file":line:column`. Its columns count bytes."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


def trailing_locations(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The spans of the locations of ops and arguments, but not of aliases or attributes."""
    pos = start
    while found := _OPENING.search(text, pos, end):
        pos = found.end()
        if found["loc"]:
            pos = _after_closing(text, pos)
            before = text[max(0, found.start() - 200) : found.start()].rstrip()
            if not before.endswith(_BEFORE_ATTRIBUTE):
                yield found.start(), pos


def _after_closing(text: str, pos: int) -> int:
    depth = 1
    for found in _PARENTHESIS.finditer(text, pos):
        depth += {"(": 1, ")": -1}.get(found[0], 0)
        if depth == 0:
            return found.end()
    return len(text)


def without_locations(text: str) -> str:
    """Blanks take their place, so a tool locates each op where it stands in the original."""
    pieces: list[str] = []
    pos = 0
    for start, end in trailing_locations(text, 0, len(text)):
        pieces += text[pos:start], re.sub(r"[^\r\n]", " ", text[start:end])
        pos = end
    return "".join([*pieces, text[pos:]])


def with_file_name(printed: str, name: str) -> str:
    """Make the locations that the tool gave name the user's file, as if it had opened that."""
    return _PIPED_PLACE.sub(lambda _: quote(name), printed)


class ToolLines:
    """Turns a tool's line and column into an offset in the text that it was sent."""

    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def _starts(self) -> list[int]:
        # Unlike pdlpy, MLIR does not end a line at a carriage return.
        ends = re.finditer(r"\n", self._source.text)
        return [self._source.start, *(found.end() for found in ends)]

    def offset(self, line: int, column: int) -> int | None:
        if not (0 < line <= len(self._starts) and column > 0):
            return None
        start = self._starts[line - 1]
        before = files.encode(self._source.text[start : start + column - 1])[: column - 1]
        return start + len(files.decode(before))


class PrintedLocations:
    """Reads the locations of a document that a tool printed in generic form, each on demand."""

    def __init__(self, document: Document) -> None:
        self._text = document.source.text
        self._part_starts = [part.body.offset for part in document.parts]
        self._aliases: dict[Part, dict[str, str]] = {}

    def of_op(self, op: Op) -> FilePlace | None:
        assert op.span is not None
        last_region = op.regions[-1].span if op.regions else None
        start = last_region.end if last_region else op.span.body
        spans = list(trailing_locations(self._text, start, op.span.end))
        return self._first_place(op.part, *spans[-1]) if spans else None

    def of_argument(self, value: Value) -> FilePlace | None:
        block = value.block
        header_end = self._text.find("\n", block.offset)
        spans = list(trailing_locations(self._text, block.offset, header_end))
        if len(spans) != len(block.arguments):
            return None
        return self._first_place(block.part, *spans[value.index])

    def _first_place(self, part: Part, start: int, end: int) -> FilePlace | None:
        """Of a fused location that is the first, and of a call site the callee's."""
        aliases = self._aliases_of(part)
        pending = _FILE_OR_ALIAS.findall(self._text, start, end)[::-1]
        seen = set()
        while pending:
            file, line, column, alias = pending.pop()
            if line:
                return FilePlace(unquote(file), int(line), int(column or 0))
            if alias in aliases and alias not in seen:
                seen.add(alias)
                pending += _FILE_OR_ALIAS.findall(aliases[alias])[::-1]
        return None

    def _aliases_of(self, part: Part) -> dict[str, str]:
        if part not in self._aliases:
            start = part.body.offset
            ends = [*self._part_starts, len(self._text)]
            end = ends[bisect_right(self._part_starts, start)]
            self._aliases[part] = dict(_ALIAS.findall(self._text, start, end))
        return self._aliases[part]
