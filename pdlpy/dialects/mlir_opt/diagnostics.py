"""A tool's messages, with their places turned into those of the user's file."""

import re
from collections.abc import Callable
from typing import NamedTuple

from pdlpy.dialects.mlir_opt.locations import PIPED, ToolLines, with_file_name
from pdlpy.source import Location, Source, shorten

# The tool's excerpts show what it was sent, which the user has never seen.
_EXCERPT = re.compile(r"^.*\n[ \t]*+\^[ ~]*+(?:\n|\Z)", re.MULTILINE)
# An op with regions may be the whole model, and would crowd out the notes that follow it.
_WHOLE_OP = re.compile(
    r"^.*: note: see current operation: ?\n(?:(?!.*: (?:error|warning|note|remark): ).*\n)*",
    re.MULTILINE,
)
_PLACE = re.compile(rf"^{PIPED}:(\d++):(\d++)(?=: )", re.MULTILINE)
_ERROR = re.compile(rf"^(?:{PIPED}:(\d++):(\d++)|<unknown>:0): error: (.*)\n?", re.MULTILINE)
_LONGEST_MESSAGE = 2_000


class ToolError(NamedTuple):
    """The first error in the text that a tool was sent, and all else that the tool said."""

    offset: int | None
    message: str
    rest: str


def without_excerpts(messages: str) -> str:
    return _WHOLE_OP.sub("", _EXCERPT.sub("", messages))


class Diagnostics:
    """What a tool said of `sent`. `locate` gives the user's place for an offset in that text."""

    def __init__(self, messages: str, sent: Source, locate: Callable[[int], Location]) -> None:
        self._messages = with_file_name(without_excerpts(messages), sent.name)
        self._name = sent.name
        self._lines = ToolLines(sent)
        self._locate = locate

    def __str__(self) -> str:
        return _PLACE.sub(self._place, self._messages)

    def first_error(self) -> ToolError | None:
        found = _ERROR.search(self._messages)
        if found is None:
            return None
        offset = self._lines.offset(int(found[1] or 0), int(found[2] or 0))
        rest = self._messages[found.end() :] + self._messages[: found.start()]
        message = shorten(found[3], _LONGEST_MESSAGE)
        return ToolError(offset, message, _PLACE.sub(self._place, rest))

    def _place(self, found: re.Match[str]) -> str:
        offset = self._lines.offset(int(found[1]), int(found[2]))
        return self._name if offset is None else str(self._locate(offset))
