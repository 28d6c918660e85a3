"""The errors and warnings of a file. Unlike a real load, this goes on after the first error."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from pdlpy.dialects.registry import Catalog
from pdlpy.frontend import syntax
from pdlpy.frontend.formats import Request
from pdlpy.frontend.libraries import Library, Opened, RuleFiles, path_of
from pdlpy.frontend.lint import warnings_about
from pdlpy.frontend.lower.files import PatternFile
from pdlpy.frontend.lower.includes import FileContents
from pdlpy.frontend.parse import parse_file
from pdlpy.rules.natives import Natives
from pdlpy.source import Location, PdlError, Source
from pdlpy.workbench.lsp.documents import Document, Workspace

_DECLARED = re.compile(r"\b(?:param|const|def|constraint|pattern)\s+(\w+)")
_FEW_ROWS = 3  # of a family, in a quick look


class Problem(NamedTuple):
    level: str
    message: str
    location: Location
    end: int | None = None


class OutdatedError(Exception):
    """The file has changed since this work began."""


def syntax_errors(document: Document) -> list[Problem]:
    errors = filter(None, (chunk.fault for chunk in document.chunks))
    return [
        Problem("error", error.message, error.location or document.locate(0)) for error in errors
    ]


class Analysis:
    """Loads the file `root`, which is or includes the one at `path`.

    With `lines`, only the patterns on those lines are lowered.
    """

    def __init__(
        self,
        workspace: Workspace,
        catalog: Catalog,
        path: str,
        is_outdated: Callable[[], bool],
        lines: range | None = None,
    ) -> None:
        self._workspace, self._natives = workspace, Natives({}, {}, catalog)
        self._document, self._lines = workspace.document(path), lines
        self._is_outdated, self._rows = is_outdated, Counter[syntax.Pattern]()
        self._missing: set[str] = set()  # names whose items do not parse

    def problems(self, root: str) -> list[Problem]:
        request = Request(self._workspace.document(root), {}, self._natives, False)
        request.files = _Buffers(request.source, self._workspace)
        errors: list[tuple[PdlError, syntax.Pattern | None]] = []
        found = syntax_errors(self._document)
        try:
            if not self._document.is_patterns:
                request.rules()
                return []
            file = _Lenient(request.read(self._items), self._natives, self._wants, errors)
            for warning in *file.warnings, *warnings_about(file.rules, self._natives.catalog):
                if warning.location.file == self._document.name:
                    found.append(Problem("warning", warning.message, warning.location, warning.end))
        except PdlError as error:
            errors.append((error, None))
        found += (problem for pair in errors for problem in self._told(*pair))
        return list(dict.fromkeys(found))

    def _items(self, source: Source) -> Sequence[syntax.Item]:
        if not isinstance(source, Document):
            return _of_library(source.name, source.text)
        for chunk in source.chunks:
            self._missing.update(_DECLARED.findall(chunk.text) if chunk.fault else ())
        return source.items

    def _wants(self, pattern: syntax.Pattern) -> bool:
        if self._is_outdated():
            raise OutdatedError
        if self._lines is None:
            return True
        source, start, end = pattern.span
        if source.name != self._document.name:
            return False
        self._rows[pattern] += 1
        first, last = source.locate(start).line, source.locate(end).line + 1
        is_there = first < self._lines.stop and self._lines.start <= last
        return is_there and self._rows[pattern] <= _FEW_ROWS

    def _told(self, error: PdlError, pattern: syntax.Pattern | None) -> Iterator[Problem]:
        """An error in another file is told at the pattern that ran into it."""
        name, place = self._document.name, error.location
        if not self._missing.isdisjoint(re.findall(r"'(\w+)'", error.message)[:1]):
            return
        if place and place.file == name:
            yield Problem("error", error.message, place)
        elif pattern is None or pattern.span.source.name == name:
            at = pattern.span.location if pattern else self._document.locate(0)
            yield Problem("error", f"{place}: {error.message}" if place else error.message, at)


@lru_cache(maxsize=64)
def _of_library(name: str, text: str) -> Sequence[syntax.Item]:
    return parse_file(Library(text, name))


class _Buffers(RuleFiles):
    """Includes a file as the editor has it, saved or not."""

    def __init__(self, source: Source, workspace: Workspace) -> None:
        super().__init__(source)
        self._workspace = workspace

    def include(self, wanted: str, folder: str) -> Opened:
        source = super().include(wanted, folder).source
        path = os.path.realpath(path_of(source))
        is_as_shipped = isinstance(source, Library) and path not in self._workspace.buffers
        return Opened(source if is_as_shipped else self._workspace.document(path), path)


class _Lenient(PatternFile):
    """Lowers only the patterns that are wanted, and goes on after an error in one."""

    def __init__(
        self,
        contents: FileContents,
        natives: Natives,
        wants: Callable[[syntax.Pattern], bool],
        errors: list[tuple[PdlError, syntax.Pattern | None]],
    ) -> None:
        self._wants, self._errors, self._has_all = wants, errors, True
        super().__init__(contents, {}, natives)

    def _pattern(self, node: syntax.Pattern, *place: Any) -> None:
        try:
            if self._wants(node):
                return super()._pattern(node, *place)
        except PdlError as error:
            self._errors.append((error, node))
        self._has_all = False
        return None

    def _check_shadows(self) -> None:
        try:
            if self._has_all:
                super()._check_shadows()
        except PdlError as error:
            self._errors.append((error, None))
