"""Leads from the ops that a tool printed back to the lines and names of the user's file."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

from pdlpy.dialects.mlir_opt.locations import PIPED, FilePlace, PrintedLocations, ToolLines
from pdlpy.ir import places
from pdlpy.ir.literals.cursor import VALUE
from pdlpy.ir.nodes import Block, Document, Op, Value
from pdlpy.ir.text import reader
from pdlpy.source import Location, PdlError, Source, Unplaced

_VALUE = re.compile(VALUE)


class Origins:
    """Where the ops of `located` come from. A tool printed that, with locations, from `sent`.

    `sent` is the user's file with its own locations blanked out, or its bytecode.
    """

    def __init__(self, file: Source, sent: Source, located: Document) -> None:
        self.file = file
        self._located = located
        self._locations = PrintedLocations(located)
        self._lines = ToolLines(sent)

    def location(self, op: Op) -> Location | None:
        """An op that the file only implies, such as a body's, has the place of its parent."""
        holder: Op | None = op
        while holder is not None:
            offset = self._offset(self._locations.of_op(holder))
            if offset is not None:
                written = self._written_at(offset, holder.name)
                return Location(self.file, written.offset if written else offset)
            holder = holder.parent
        return None

    def recorded(self, op: Op) -> str | None:
        """What bytecode says of where an op came from."""
        place = self._locations.of_op(op) if self.file.is_bytecode else None
        return str(place) if place and place.line else None

    def result_name(self, op: Op, index: int) -> str | None:
        offset = self._offset(self._locations.of_op(op))
        written = None if offset is None else self._written_at(offset, op.name)
        # A pass among the tool's flags may have put another op in the written one's place.
        if written and written.name == op.name and len(written.results) == len(op.results):
            return written.results[index].name
        return None

    def argument_name(self, argument: Value) -> str | None:
        offset = self._offset(self._locations.of_argument(argument))
        found = None if offset is None else _VALUE.match(self.file.text, offset)
        return found[0] if found else None

    def starts_at(self, line: int) -> set[int]:
        if self.file.is_bytecode:
            raise PdlError(f"{self.file.name} is bytecode, which has no lines; try --pattern NAME")
        starts = places.starts_at(self.file, self._written, line)
        # The tool also knows of the ops that pdlpy's reader could not make out.
        locations = map(self.location, self._located.walk())
        return starts | {
            location.offset for location in locations if location and location.line == line
        }

    def _offset(self, place: FilePlace | None) -> int | None:
        if self.file.is_bytecode or place is None or place.file not in (PIPED, self.file.name):
            return None
        return self._lines.offset(place.line, place.column)

    @cached_property
    def _written(self) -> list[Op]:
        """The file as pdlpy reads it alone, for its ops' extents and the names of their results."""
        try:
            return list(reader.read_document(self.file, self._located.find_kind).walk())
        except PdlError:
            return []  # the tool may know syntax that pdlpy does not

    def _written_at(self, offset: int, name: str) -> Op | None:
        """pdlpy points at an op's first result. A tool points at its name, or further in."""
        index = bisect_right(self._written, offset, key=lambda op: op.offset)
        op = self._written[index - 1] if index else None
        if op is None or op.span is None:
            return None
        end = op.span.end if op.name == name else op.span.body
        return op if offset < end else None


class GenericPrint(places.Reprint):
    """The text that a module is read from under `--opt`."""

    origins: Origins | None = None  # known only once the text has been read

    def __init__(self, text: str, name: str) -> None:
        super().__init__(text, name)
        self.twins: dict[int, Op] = {}  # by an op's offset, the same op as `origins` knows it

    def locate(self, offset: int) -> Location:
        twin = self.twins.get(offset)
        if twin is None or self.origins is None:
            return Unplaced(self, offset)
        location = self.origins.location(twin)
        return location or Unplaced(self, offset).came_from(self.origins.recorded(twin))

    def starts_at(self, line: int) -> set[int]:
        assert self.origins is not None
        return self.origins.starts_at(line)

    def value_name(self, value: Value) -> str:
        """The tool's own name would mislead: the user's `%3` is another value."""
        if isinstance(owner := value.owner, Op):
            number = f"result {value.index}" if len(owner.results) > 1 else "the result"
            return self._result_name(owner, value.index) or f"{number} of {owner.name}"
        assert owner.parent is not None
        described = f"argument {value.index} of a block of {owner.parent.name}"
        return self._argument_name(owner, value.index) or described

    def _twin(self, op: Op) -> Op | None:
        twin = self.twins.get(op.offset) if op.span else None
        return twin if twin and twin.name == op.name else None

    def _result_name(self, op: Op, index: int) -> str | None:
        twin = self._twin(op)
        if not (twin and self.origins and len(twin.results) == len(op.results)):
            return None
        return self.origins.result_name(twin, index)

    def _argument_name(self, block: Block, index: int) -> str | None:
        region = block.region
        assert region is not None
        twin = self._twin(region.parent)
        if not (twin and self.origins):
            return None
        twin_region = twin.regions[region.parent.regions.index(region)]
        twin_block = twin_region.blocks[region.blocks.index(block)]
        return self.origins.argument_name(twin_block.arguments[index])
