"""A file of MLIR: its ops, its def-use graph and its text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pdlpy import collector, files
from pdlpy.ir.form_table import find_form
from pdlpy.ir.formats import OpForm, Syntax, read_syntax
from pdlpy.ir.graph import DefUse
from pdlpy.ir.literals.aliases import Aliases
from pdlpy.ir.nodes import Block, Op, walk
from pdlpy.ir.text import writer
from pdlpy.source import Source

if TYPE_CHECKING:
    from networkx import MultiDiGraph


class Part:
    """A stretch of a file between `// -----` lines, with names and aliases of its own."""

    def __init__(self, module: Module, start: int) -> None:
        self.module = module
        self.source: Source = module._source
        self.aliases = Aliases(self.source)
        self.body = Block(self, None, start)
        self._forms: dict[str, OpForm] = {}
        self._syntaxes: dict[tuple[str, bool, str], Syntax | None] = {}

    def form(self, name: str) -> OpForm:
        form = self._forms.get(name)
        if form is None:
            form = self._forms[name] = find_form(name, self.module._forms)
        return form

    def syntax(self, op: Op) -> Syntax | None:
        form = self.form(op.name)
        if not (op._generic or form._formats):
            return None
        key = op.name, op._generic, op._template()
        if key not in self._syntaxes:
            self._syntaxes[key] = read_syntax(key[2], form, op._generic, self.aliases)
        return self._syntaxes[key]


class Module:
    """What `parse_ir` returns. `str(module)` is its text, as changed by rewrites."""

    def __init__(self, source: Source, forms: Mapping[str, OpForm]) -> None:
        self._source = source
        self._forms = dict(forms)
        self._parts: list[Part] = []
        self._edited: dict[Op, None] = {}  # written ops whose text must change
        self._next_name: int | None = None

    @property
    def name(self) -> str:
        return self._source.name

    def walk(self) -> Iterator[Op]:
        """Every op, in the order of the text."""
        return walk(op for part in self._parts for op in part.body.ops)

    @property
    def graph(self) -> MultiDiGraph[Any]:
        """Def-use: an edge from each definition to each user, keyed by operand index.

        This is the only record of a value's users, and rewrites keep it current.
        """
        return self._def_use.graph

    def save(self, path: files.Path) -> None:
        """Write the text to a file, atomically."""
        files.replace_file(path, self._pieces())

    @cached_property
    def _def_use(self) -> DefUse:
        with collector.paused():
            def_use = DefUse()
            ops = list(self.walk())
            def_use.add_nodes(ops)
            for block in (b for op in ops for region in op.regions for b in region.blocks):
                def_use.add_nodes(block.arguments)
            for op in ops:
                for index, value in enumerate(op._ordered_operands()):
                    def_use.add_use(value, op, index)
        return def_use

    def _pieces(self) -> Iterator[str]:
        return writer.pieces(self._source, self._edited)

    def __str__(self) -> str:
        return "".join(self._pieces())

    def __repr__(self) -> str:
        return f"<Module {self.name}>"
