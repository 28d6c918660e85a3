"""A file of MLIR, as users of the library see it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pdlpy import files
from pdlpy.ir.kinds import FindKind
from pdlpy.ir.nodes import Document, Op
from pdlpy.ir.text import reader, writer
from pdlpy.source import Source

if TYPE_CHECKING:
    from networkx import MultiDiGraph


class Module:
    """What `parse_ir` returns. `str(module)` is its text, as changed by rewrites."""

    def __init__(self, document: Document) -> None:
        self._document = document

    @property
    def name(self) -> str:
        return self._document.source.name

    def walk(self) -> Iterator[Op]:
        """Every op, in the order of the text."""
        return self._document.walk()

    @property
    def graph(self) -> MultiDiGraph[Any]:
        """Def-use: an edge from each definition to each user, keyed by operand index.

        This is the only record of a value's users, and rewrites keep it current.
        """
        return self._document.def_use.graph

    def save(self, path: files.Path) -> None:
        """Write the text to a file, atomically."""
        files.replace_file(path, text_pieces(self))

    def __str__(self) -> str:
        return "".join(text_pieces(self))

    def __repr__(self) -> str:
        return f"<Module {self.name}>"


def read_module(source: Source, find_kind: FindKind) -> Module:
    return Module(reader.read_document(source, find_kind))


def copy_of(module: Module) -> Module:
    document = module._document
    source = Source(str(module), module.name) if document._touched else document.source
    return read_module(source, document.find_kind)


def source_of(module: Module) -> Source:
    """The text as it was read."""
    return module._document.source


def text_pieces(module: Module) -> Iterator[str]:
    """The text in pieces, so that writing a large file needs no second copy of it."""
    return writer.pieces(module._document)
