"""Source text, places in it, and the errors that point at them."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

BOM = "\ufeff"
BYTECODE_MARK = "ML\udcefR"  # as `files.decode` gives it
LINE_END = re.compile(r"\r\n?|\n")
_EXCERPT_REACH = 60


class Source:
    """The text of one file, under the name that messages call it by."""

    def __init__(self, text: str, name: str) -> None:
        self.text = text
        self.name = name
        self.start = 1 if text.startswith(BOM) else 0

    @cached_property
    def line_starts(self) -> list[int]:
        return [self.start, *(found.end() for found in LINE_END.finditer(self.text))]

    @cached_property
    def newline(self) -> str:
        feed = self.text.find("\n")
        if feed < 0:
            return "\r" if "\r" in self.text else "\n"
        return "\r\n" if self.text[feed - 1 : feed] == "\r" else "\n"

    @property
    def is_bytecode(self) -> bool:
        return self.text.startswith(BYTECODE_MARK)

    def locate(self, offset: int) -> Location:
        """The place that messages give for an offset in this text."""
        return Location(self, offset)

    def error(self, offset: int, message: str) -> PdlError:
        return self.locate(offset).error(message)


class Location(NamedTuple):
    """A place in a file. Lines and columns count from 1."""

    source: Source
    offset: int

    @property
    def file(self) -> str:
        return self.source.name

    @property
    def line(self) -> int:
        return max(1, bisect_right(self.source.line_starts, self.offset))

    @property
    def column(self) -> int:
        return max(0, self.offset - self.source.line_starts[self.line - 1]) + 1

    def error(self, message: str) -> PdlError:
        return PdlError(message, self)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def __repr__(self) -> str:
        return f"<Location {self}>"


class Unplaced(Location):
    """Somewhere in a file, as for an op in bytecode. As in MLIR, its line and column are 0.

    `offset` only orders such places. `origin` is where the file itself says that the op came from.
    """

    origin: str | None = None

    @property
    def line(self) -> int:
        return 0

    @property
    def column(self) -> int:
        return 0

    def came_from(self, origin: str | None) -> Unplaced:
        self.origin = origin
        return self

    def __str__(self) -> str:
        return f"{self.file} (from {self.origin})" if self.origin else self.file


class PdlError(Exception):
    """Bad input or bad usage. `location` is where, if the fault has a place in a file."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        message = printable_lines(self.message)
        if self.location is None:
            return message
        heading = f"{printable(str(self.location))}: error: {message}"
        return f"{heading}\n{_excerpt(self.location)}" if self.location.line else heading


class Remark(str):
    """A warning with its line of the file, marked from the location up to the offset `end`."""

    message: str
    location: Location
    end: int


def warning_text(message: str, location: Location, end: int) -> Remark:
    marked = re.split(r"[\r\n]", location.source.text[location.offset : end])[0]
    underline = "~" * (min(len(marked), _EXCERPT_REACH) - 1)
    head = printable(f"{location}: warning: {message}")
    remark = Remark(f"{head}\n{_excerpt(location)}{underline}")
    remark.message, remark.location, remark.end = message, location, location.offset + len(marked)
    return remark


def _excerpt(location: Location) -> str:
    text, offset = location.source.text, location.offset
    cut = location.column - 1 > _EXCERPT_REACH
    before = "..." * cut + text[offset - min(location.column - 1, _EXCERPT_REACH) : offset]
    after = re.split(r"[\r\n]", text[offset : offset + _EXCERPT_REACH])[0]
    before, after = (printable(side.replace("\t", " ")) for side in (before, after))
    width = sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in before)
    return f"  {before}{after}\n  {' ' * width}^"


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def shorten(text: str, length: int = 100) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A clause to end a message with, if `name` looks like a slip for a known name."""
    import difflib

    close = difflib.get_close_matches(name[:200], sorted(known), n=1)
    return f"; did you mean '{close[0]}'?" if close else ""


def require_text(source: Source) -> None:
    """Name the cause when a file is not UTF-8 text at all."""
    head = source.text[:200]
    if head.startswith((BYTECODE_MARK, "ML\xefR", "ML\ufffdR")):
        cure = (
            "read it with `--opt iree-opt` or `--opt mlir-opt`,"
            f" or print it as text with `iree-opt {source.name}`"
        )
        raise source.error(0, f"this is MLIR bytecode; {cure}")
    if "\0" in head:
        raise source.error(0, "this is a binary or UTF-16 file; save it as UTF-8 text")
