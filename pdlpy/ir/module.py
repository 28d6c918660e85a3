"""A file of MLIR, as users of the library see it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Protocol

from pdlpy import collector, files
from pdlpy.arguments import PATH, checked
from pdlpy.ir.kinds import FindKind
from pdlpy.ir.nodes import Document, Op
from pdlpy.ir.text import reader, writer
from pdlpy.source import Source

if TYPE_CHECKING:
    from networkx import MultiDiGraph


class Rewritten(Protocol):
    """The ops that one rewrite changed."""

    @property
    def created(self) -> Iterable[Op]: ...

    @property
    def annotated(self) -> Iterable[Op]: ...

    @property
    def rewired(self) -> Iterable[Op]: ...

    @property
    def erased(self) -> Iterable[Op]: ...


class Module:
    """What `parse_ir` returns. `str(module)` is its text, as changed by rewrites."""

    keeps_records = False  # whether `record` does anything

    def __init__(self, document: Document) -> None:
        self._document = document
        self.remarks: list[str] = []  # what a tool said of it, in runs that succeeded

    @property
    def name(self) -> str:
        return self._document.source.name

    def walk(self, sought: Collection[str] | None = None) -> Iterator[Op]:
        """Every op, in the order of the text.

        Given the names of some ops, it may leave out others, where that saves reading them.
        """
        return self._document.walk(sought)

    @property
    def unread_ops(self) -> int:
        """How many ops the last such walk has left out."""
        return self._document.unread_ops

    @property
    def graph(self) -> MultiDiGraph[Any]:
        """Def-use: an edge from each definition to each user, keyed by operand index.

        It is a read-only view of the IR, so it follows rewrites.
        """
        from pdlpy.ir.graph import def_use_graph

        return self._document.derived(def_use_graph)

    @checked(path=PATH)
    def save(self, path: files.Path) -> None:
        """Write the text to a file, atomically."""
        files.replace_file(path, self.pieces())

    def pieces(self, as_text: bool = False) -> Iterator[str]:
        """The text in pieces, so that writing a large file needs no second copy of it.

        Unless `as_text`, a tool may give bytecode.
        """
        return writer.pieces(self._document)

    def copy(self) -> Module:
        document = self._document
        source = Source(str(self), self.name) if document._touched else document.source
        return read_module(source, document.find_kind)

    def record(self, pattern: str, changes: Rewritten) -> None:
        """Hears of each rewrite. Only a module that a tool will verify needs to remember."""

    def __str__(self) -> str:
        return "".join(self.pieces(as_text=True))

    def __repr__(self) -> str:
        return f"<Module {self.name}>"


def read_module(source: Source, find_kind: FindKind) -> Module:
    collector.make_room(len(source.text))
    return Module(reader.read_document(source, find_kind))


def document_of(module: Module) -> Document:
    return module._document


def source_of(module: Module) -> Source:
    """The text as it was read."""
    return module._document.source
