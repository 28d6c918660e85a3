"""Reads a file of the pattern language together with all that it includes."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pdlpy import limits
from pdlpy.frontend import syntax
from pdlpy.frontend.libraries import RuleFiles
from pdlpy.frontend.lower.expressions import blaming
from pdlpy.frontend.lower.imported import Imported, MlirFile
from pdlpy.frontend.syntax import Item
from pdlpy.ir.literals.cursor import unquote
from pdlpy.records import frozen
from pdlpy.source import PdlError, Source, require_text


@frozen
class KernelFile:
    """MLIR text with functions for `call`, and no rules."""

    text: str
    names: frozenset[str]


ReadMlir = Callable[[Source], MlirFile | KernelFile | None]
Parse = Callable[[Source], Sequence[Item]]


class FileContents(NamedTuple):
    items: list[Item]
    imports: list[Imported]
    libraries: list[KernelFile]


def read_contents(files: RuleFiles, read_mlir: ReadMlir, parse: Parse) -> FileContents:
    """The file's items with those of its includes. A file is included once, however often named.

    `read_mlir` gives None for a file in the pattern language.
    """
    reader = _Includer(files, read_mlir, parse)
    items = reader.expand(parse(files.main.source), [files.main.real_path], None)
    return FileContents(items, reader.imports, reader.libraries)


class _Includer:
    """Puts the items of each included file in the place of its `include`."""

    def __init__(self, files: RuleFiles, read_mlir: ReadMlir, parse: Parse) -> None:
        self.imports: list[Imported] = []
        self.libraries: list[KernelFile] = []
        self._files = files
        self._read_mlir, self._parse = read_mlir, parse
        self._seen: dict[str, syntax.Phase | None] = {}  # each file, and the phase that has it
        self._with_patterns: set[str] = set()  # in themselves or in what they include

    def expand(
        self, nodes: Sequence[Item], chain: list[str], phase: syntax.Phase | None
    ) -> list[Item]:
        """`chain` has the files that lead here, and ends with that of `nodes`."""
        items: list[Item] = []
        for node in nodes:
            if isinstance(node, syntax.Include):
                items += self._include(node, chain, phase)
            elif isinstance(node, syntax.Phase) and phase is None:
                items += self._phase(node, chain)
            else:
                items.append(node)
            if _has_patterns(node):
                self._with_patterns.update(chain)
        return items

    def _phase(self, phase: syntax.Phase, chain: list[str]) -> list[Item]:
        """Parameters, and the names that an included file declares, belong to the whole file."""
        outside: list[Item] = []
        inside: list[Item] = []
        for node in self.expand(phase.items, chain, phase):
            declares = isinstance(node, syntax.Const | syntax.Def | syntax.Constraint)
            is_included = node.span.source is not phase.span.source
            is_shared = isinstance(node, syntax.Param) or (declares and is_included)
            (outside if is_shared else inside).append(node)
        return [*outside, syntax.changed(phase, items=tuple(inside))]

    def _include(
        self, node: syntax.Include, chain: list[str], phase: syntax.Phase | None
    ) -> list[Item]:
        try:
            with blaming(node.span):
                wanted = unquote(node.path.written)
            included, path = self._files.include(wanted, os.path.dirname(node.span.source.name))
        except PdlError as error:
            raise node.span.error(error.message) from None
        if path in chain:
            raise node.span.error(f"{included.name} includes itself")
        if len(chain) > limits.INCLUDE_DEPTH:
            raise node.span.error(f"includes nest deeper than the limit of {limits.INCLUDE_DEPTH}")
        if path in self._seen:
            self._include_again(node, included.name, path, phase)
            if path in self._with_patterns:
                self._with_patterns.update(chain)
            return []
        self._seen[path] = phase
        require_text(included)
        mlir = self._read_mlir(included)
        if isinstance(mlir, MlirFile):
            self.imports.append(Imported(node, mlir, phase.span if phase else None))
            self._with_patterns.update([*chain, path])
            return []
        if node.priority is not None:
            raise node.span.error("only a tuning spec or a PDL file can be given a priority")
        if mlir:
            for name in sorted(one for other in self.libraries for one in other.names & mlir.names):
                raise node.span.error(f"@{name} is in an earlier library too; rename one of them")
            self.libraries.append(mlir)
            return []
        return self.expand(self._parse(included), [*chain, path], phase)

    def _include_again(
        self, node: syntax.Include, name: str, path: str, phase: syntax.Phase | None
    ) -> None:
        """This adds nothing, so it is refused where it would seem to."""
        first = self._seen[path]
        if path in self._with_patterns and first is not phase:
            place = f"in the phase at {first.span.location}" if first else "outside this phase"
            raise node.span.error(f"{name} is already included {place}; a pattern has one phase")
        if node.priority is not None:
            raise node.span.error(f"{name} is already included, with its priorities")


def _has_patterns(node: Item) -> bool:
    match node:
        case syntax.Family() | syntax.Option():
            return any(map(_has_patterns, node.items))
        case syntax.Guard():
            return any(map(_has_patterns, (*node.then, *node.otherwise)))
    return isinstance(
        node, syntax.Pattern | syntax.Phase | syntax.TypeLine | syntax.OpList | syntax.Cast
    )
