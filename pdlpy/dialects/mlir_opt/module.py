"""A module that was read through a tool, and is printed through it."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from pdlpy.dialects.mlir_opt.diagnostics import without_excerpts
from pdlpy.dialects.mlir_opt.origins import GenericPrint
from pdlpy.dialects.mlir_opt.printing import Authors, rejection, require_mlir
from pdlpy.dialects.mlir_opt.tool import Tool
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.module import Module, Rewritten
from pdlpy.ir.nodes import Document, Op
from pdlpy.ir.text import reader, writer
from pdlpy.source import PdlError, Unplaced


class ToolModule(Module):
    """Rewrites edit the tool's generic print. Asking for the text runs the tool on that."""

    keeps_records = True

    def __init__(self, document: Document, tool: Tool, has_locations: bool) -> None:
        super().__init__(document)
        self._tool = tool
        self._has_locations = has_locations
        self._authors = Authors()

    def walk(self, sought: Collection[str] | None = None) -> Iterator[Op]:
        """All but those in a body that a custom form only names, and so would print unchanged."""
        for op in super().walk(sought):
            if op.parent is None or not _has_unwritten_body(op.parent):
                yield op

    def record(self, pattern: str, changes: Rewritten) -> None:
        self._authors.record(pattern, changes)

    def remark(self, messages: str) -> None:
        if messages.strip() and messages.rstrip() not in self.remarks:
            self.remarks.append(messages.rstrip())

    def copy(self) -> Module:
        old = self._document
        assert isinstance(old.source, GenericPrint)
        printed = GenericPrint(self._generic_text(), self.name)
        new = reader.read_document(printed, old.find_kind)
        printed.origins = old.source.origins
        for new_op, old_op in zip(new.walk(), old.walk()):
            if twin := old.source.twins.get(old_op.offset):
                printed.twins[new_op.offset] = twin
        return ToolModule(new, self._tool, self._has_locations)

    def pieces(self, as_text: bool = False) -> Iterator[str]:
        """No generator: the tool must have its say before any file is opened."""
        text, source = self._generic_text(), self._document.source
        try:
            done = self._tool.print(text, with_locations=self._has_locations, as_text=as_text)
        except PdlError as error:
            raise Unplaced(source, 0).error(error.message) from None
        if done.status:
            raise rejection(self._tool, done, text, self._document, self._authors)
        require_mlir(done, source)
        self.remark(without_excerpts(done.messages))
        return iter([done.output])

    def _generic_text(self) -> str:
        return "".join(writer.pieces(self._document))


def _has_unwritten_body(op: Op) -> bool:
    definition = definition_of(op)
    if definition.body is not None:
        return True
    block = op.regions[0].blocks[0]
    is_one_op = definition.can_name_its_body and len(block.ops) == 2
    return is_one_op and all(value.owner is block for value in block.ops[0].operands)
