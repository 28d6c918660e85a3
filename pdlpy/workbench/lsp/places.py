"""Between pdlpy's places and the protocol's, whose columns count units of the client's encoding."""

import os
import re
from bisect import bisect_left
from collections.abc import Container

from lsprotocol import types as lsp
from pygls import uris
from pygls.workspace import PositionCodec

from pdlpy.source import BOM, Location, Source

_LINE = re.compile(r"[^\r\n]*")
_WORD = re.compile(r"[\w$.]+|\S|")


def path_of_uri(uri: str) -> str:
    """A buffer with no file goes by its URI."""
    path = uris.to_fs_path(uri) if uri.startswith("file:") else None
    return os.path.realpath(path) if path else uri


def line_of(source: Source, number: int) -> str:
    """They count from 0. One past the end is empty."""
    starts = source.line_starts
    return next(_LINE.finditer(source.text, starts[number]))[0] if number < len(starts) else ""


class Places:
    def __init__(self, codec: PositionCodec, buffers: Container[str]) -> None:
        self._codec, self._buffers = codec, buffers

    def _mark(self, source: Source, line: int) -> int:
        """The units of a byte-order mark, which count only if the editor itself sent it."""
        is_there = source.start and not line and source.name in self._buffers
        return self._codec.client_num_units(BOM) if is_there else 0

    def position(self, location: Location) -> lsp.Position:
        line = max(location.line - 1, 0)
        before = line_of(location.source, line)[: max(location.column - 1, 0)]
        return lsp.Position(
            line, self._mark(location.source, line) + self._codec.client_num_units(before)
        )

    def range(self, start: Location, end: int | None = None) -> lsp.Range:
        """With no `end`, it is the word that starts there."""
        source = start.source
        end = end or next(_WORD.finditer(source.text, start.offset)).end()
        return lsp.Range(self.position(start), self.position(source.locate(end)))

    def location(self, source: Source, position: lsp.Position) -> Location:
        if position.line >= len(source.line_starts):
            return source.locate(len(source.text))
        line, units = line_of(source, position.line), self._codec.client_num_units
        wanted = position.character - self._mark(source, position.line)
        column = bisect_left(range(len(line)), wanted, key=lambda n: units(line[:n]))
        return source.locate(source.line_starts[position.line] + column)
