"""The pattern files that an editor can see: as open buffers, or else as they are on disk."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from glob import escape, iglob
from itertools import islice
from typing import Any

from pdlpy import files
from pdlpy.frontend import syntax
from pdlpy.frontend.formats import is_mlir
from pdlpy.frontend.libraries import library_path
from pdlpy.frontend.parse import parse_file
from pdlpy.ir.literals.cursor import COMMENT, STRING
from pdlpy.source import PdlError, Source

NOT_CODE = rf"{STRING}|{COMMENT}|`[^`]*+`"
_KEYWORD = (
    r"(?<![^\r\n])(?:param|const|def|include|constraint|pattern|for|phase|conversion)(?= +[\w\"($])"
)
_LANDMARK = re.compile(rf"{NOT_CODE}|[][{{}}()]|(?P<item>{_KEYWORD})")
_INCLUDE = re.compile(rf'\binclude\s*"([^"\\\n]*)"|{NOT_CODE}')
_MOST_FILES = 1_000  # in a folder that the editor has open


class Chunk(Source):
    """One or a few items of a file. It is parsed once, and keeps its nodes when lines move."""

    def __init__(self, text: str, name: str) -> None:
        super().__init__(text, name)
        self._own_starts = self.line_starts
        self.names: Any = None  # what `names` has found in it
        self.fault: PdlError | None = None
        self.items: tuple[syntax.Item, ...] = ()
        try:
            self.items = parse_file(self)
        except PdlError as error:
            self.fault = error

    def move(self, lines_above: int) -> None:
        self.line_starts = [0] * lines_above + self._own_starts


def _item_starts(text: str) -> list[int]:
    """Where brackets do not pair up, each item that starts a line counts as an outermost one."""
    depth, outermost, every = 0, [0], [0]
    for found in _LANDMARK.finditer(text):
        depth += (found[0] in ("{", "[", "(")) - (found[0] in ("}", "]", ")"))
        if found.lastgroup and found.start():
            every.append(found.start())
            outermost += [found.start()] * (depth == 0)
    return every if depth else outermost


class Document(Source):
    """A whole file. `known` has the chunks of its last version, by their text and its count."""

    def __init__(self, text: str, path: str, known: dict[tuple[str, int], Chunk]) -> None:
        super().__init__(text, path)
        self.known = known

    @cached_property
    def is_patterns(self) -> bool:
        with suppress(PdlError):
            return not is_mlir(self)
        return False

    @cached_property
    def chunks(self) -> list[Chunk]:
        starts = _item_starts(self.text) if self.is_patterns else []
        known, self.known, times = self.known, {}, Counter[str]()
        for start, end in zip(starts, [*starts[1:], len(self.text)]):
            text = self.text[start:end]
            times[text] += 1
            chunk = known.get((text, times[text])) or Chunk(text, self.name)
            chunk.move(self.locate(start).line - 1)
            self.known[text, times[text]] = chunk
        return list(self.known.values())

    @property
    def items(self) -> list[syntax.Item]:
        return [item for chunk in self.chunks for item in chunk.items]

    @cached_property
    def _wanted(self) -> list[str]:
        return list(filter(None, _INCLUDE.findall(self.text))) if self.is_patterns else []

    @property
    def includes(self) -> list[str]:
        """The real path of each file that it names, also where it does not parse."""
        return list(filter(None, (included_path(name, self.name) for name in self._wanted)))


def included_path(wanted: str, by: str) -> str | None:
    folder = os.path.dirname(by)
    path = library_path(wanted, folder) or os.path.join(folder, wanted)
    return os.path.realpath(path) if os.path.isfile(path) else None


def _on_disk(path: str) -> str:
    source = files.read_source(path)
    return source.text[source.start :]


class Workspace:
    """Each file goes by its real path."""

    def __init__(self) -> None:
        self.buffers: dict[str, str] = {}
        self.folders: list[str] = []
        self._documents: dict[str, Document] = {}

    def document(self, path: str) -> Document:
        text, known = self.buffers.get(path), self._documents.get(path)
        if text is None:
            try:
                text = files.read_source(path).text
            except PdlError:
                text = ""
        if known is None or known.text != text:
            known = self._documents[path] = Document(text, path, known.known if known else {})
        return known

    def is_saved(self, path: str) -> bool:
        """With all that it includes."""
        with suppress(PdlError):
            own = self.with_included([path])
            return all(one.text[one.start :] == _on_disk(one.name) for one in own)
        return False

    def with_included(self, paths: Iterable[str]) -> list[Document]:
        found = dict.fromkeys(paths)
        pending = list(found)
        while pending:
            new = [path for path in self.document(pending.pop(0)).includes if path not in found]
            found |= dict.fromkeys(new)
            pending += new
        return list(map(self.document, found))

    def includers(self, path: str) -> list[str]:
        """The files nearby that include this one, directly or not. The outermost come last."""
        others = {one: self.document(one).includes for one in dict.fromkeys(self._nearby(path))}
        found = [path]
        for known in found:
            found += [one for one, own in others.items() if known in own and one not in found]
        return found[1:]

    def _nearby(self, path: str) -> Iterator[str]:
        folder = escape(os.path.dirname(path))
        globs = [f"{folder}/*.pdl", f"{folder}/../*.pdl"]
        globs += [f"{escape(root)}/**/*.pdl" for root in self.folders]
        yield from list(self.buffers)
        for pattern in globs:
            found = sorted(islice(iglob(pattern, recursive=True), _MOST_FILES))
            yield from map(os.path.realpath, filter(os.path.isfile, found))
