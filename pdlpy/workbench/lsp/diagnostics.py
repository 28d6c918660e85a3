"""Keeps an open file's diagnostics up to date, in three steps of which none blocks the editor.

    at a keystroke     its syntax errors, and the problems of the patterns on the changed lines
    after a pause      the problems of the whole file
    once it is saved   the verdicts of `check` and `verify`

Invariant: a verdict is shown only for the text that it was reached on. Any edit takes it away.
"""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import takewhile
from typing import Any

from pdlpy.dialects.registry import Catalog
from pdlpy.source import LINE_END, PdlError
from pdlpy.workbench.lsp.documents import Workspace
from pdlpy.workbench.lsp.problems import Analysis, OutdatedError, Problem, syntax_errors
from pdlpy.workbench.lsp.verdicts import verdicts

_PAUSE = 0.4  # seconds
_loader = ThreadPoolExecutor(1)


class Diagnostics:
    """`root` is the file that this one is loaded with: itself, unless it is only a part."""

    def __init__(
        self,
        workspace: Workspace,
        catalog: Catalog,
        path: str,
        publish: Callable[[Sequence[Problem]], None],
    ) -> None:
        self._workspace, self._catalog, self._path = workspace, catalog, path
        self._publish, self.root = publish, path
        self._problems: list[Problem] = []
        self._verdicts: list[Problem] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._text: str | None = None
        self._version = 0

    def changed(self) -> None:
        """It, or a file that it may depend on."""
        self.stop()
        old, document = self._text, self._workspace.document(self._path)
        self._text, self._verdicts = document.text, []
        lines = None if old in (None, document.text) else _changed_lines(old or "", document.text)
        self._start(self._load(lines))

    def saved(self, flags: Sequence[str]) -> None:
        self.changed()
        self._start(self._prove(self._tasks[0], flags))

    def stop(self) -> None:
        self._version += 1
        while self._tasks:
            self._tasks.pop().cancel()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.append(asyncio.ensure_future(work))

    async def _analysed(self, root: str, lines: range | None = None) -> list[Problem]:
        version = self._version
        for document in self._workspace.with_included([root]):
            _ = document.chunks  # here, so that the other thread only reads them
        analysis = Analysis(
            self._workspace, self._catalog, self._path, lambda: self._version != version, lines
        )
        return await asyncio.wrap_future(_loader.submit(analysis.problems, root))

    async def _load(self, lines: range | None) -> None:
        with suppress(OutdatedError):
            if lines is not None:
                document = self._workspace.document(self._path)
                kept = [one for one in self._problems if one.location.source in document.chunks]
                new = syntax_errors(document) or await self._analysed(self.root, lines)
                self._show(list(dict.fromkeys([*kept, *new])))
                await asyncio.sleep(_PAUSE)
            root, found = self._path, await self._analysed(self._path)
            for outer in self._workspace.includers(self._path)[::-1][:3] if _errors(found) else ():
                if _errors(there := await self._analysed(outer)) < _errors(found):
                    root, found = outer, there
            self.root = root
            self._show(found)

    async def _prove(self, loading: asyncio.Task[None], flags: Sequence[str]) -> None:
        await asyncio.shield(loading)
        document = self._workspace.document(self._path)
        if _errors(self._problems) or not self._workspace.is_saved(self.root):
            return
        for command in "check", "verify":
            try:
                self._verdicts += await verdicts(command, self.root, document, flags)
            except PdlError as error:
                self._verdicts.append(Problem("warning", error.message, document.locate(0)))
            self._show(self._problems)

    def _show(self, problems: list[Problem]) -> None:
        self._problems = problems
        self._publish([*problems, *self._verdicts])


def _errors(problems: Sequence[Problem]) -> int:
    return sum(problem.level == "error" for problem in problems)


def _changed_lines(old: str, new: str) -> range:
    before, after = (LINE_END.split(text) for text in (old, new))
    start = _common(before, after)
    end = len(after) - _common(before[start:][::-1], after[start:][::-1])
    return range(start + 1, max(end, start + 1) + 1)


def _common(first: Sequence[str], second: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(str.__eq__, first, second)))
