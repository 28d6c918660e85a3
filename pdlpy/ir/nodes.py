"""Ops, values, blocks and regions. They are read-only; `mutation` alone changes them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.directives import REGION_MARK
from pdlpy.ir.formats import Syntax
from pdlpy.ir.literals.cursor import COMMENT, STRING, VALUE, Cursor, MalformedError
from pdlpy.ir.types import Type
from pdlpy.source import Location, PdlError

if TYPE_CHECKING:
    from pdlpy.ir.module import Part

GENERIC_HINT = "print the IR with --mlir-print-op-generic"  # the cure for an opaque op
NAMES = re.compile(rf"{STRING}|{COMMENT}|({VALUE})")
_VALUE = re.compile(VALUE)
_UNREAD = Syntax()


class Value:
    """An op's result, or a block's argument, whose `definition` is None."""

    __slots__ = ("_type", "_use_count", "definition", "index", "name", "owner")

    def __init__(self, name: str, owner: Op | Block, index: int) -> None:
        self.name = name
        self.owner = owner
        self.definition = owner if isinstance(owner, Op) else None
        self.index = index
        self._type: Type | str | None = None  # text, until it is asked for
        self._use_count = 0

    @property
    def type(self) -> Type | None:
        """None if only opaque ops state it."""
        known = self._type
        if type(known) is Type:
            return known
        if known is None:
            self._find_type()
        if isinstance(self._type, str):
            try:
                self._type = self.owner._part.aliases.type(self._type)
            except MalformedError as error:
                message = f"cannot read the type of {self.name}: {error}"
                raise self.owner._part.source.error(self.owner._start, message) from None
        return self._type

    @property
    def uses(self) -> list[tuple[Op, int]]:
        """Each op that takes this value, with the index of that operand."""
        return self.owner._part.module._def_use.uses(self)

    def _find_type(self) -> None:
        if isinstance(self.owner, Op):
            self.owner._read()
        else:
            self.owner._read_argument_types()
        if self._type is None:
            for user, _ in self.uses:
                user._read()

    def __repr__(self) -> str:
        return f"<Value {self.name}>"


class Op:
    """An operation. Its types and attributes are parsed when first asked for."""

    __slots__ = (
        "_anchor",
        "_body",
        "_changes",
        "_end",
        "_erased",
        "_generic",
        "_operands",
        "_part",
        "_previous",
        "_rank",
        "_results",
        "_start",
        "_syntax",
        "_written_operands",
        "block",
        "name",
        "regions",
    )

    def __init__(self, name: str, block: Block, start: int, body: int, generic: bool) -> None:
        self.name = name
        self.block = block
        self.regions: tuple[Region, ...] = ()
        self._part: Part = block._part
        self._operands: list[Value] = []
        self._results: tuple[Value, ...] = ()
        self._start = start
        self._body = self._end = body  # the text after the name
        self._generic = generic
        self._syntax: Syntax | None = _UNREAD
        # What rewrites did. New ops hang in a chain before a written op, their anchor.
        self._changes: dict[str, Attribute] | None = None
        self._written_operands: tuple[Value, ...] | None = None
        self._erased = False
        self._anchor: Op | None = None
        self._previous: Op | None = None
        self._rank = 0

    @property
    def operands(self) -> tuple[Value, ...]:
        """For an opaque op, the values that its text mentions."""
        return tuple(self._ordered_operands())

    @property
    def results(self) -> tuple[Value, ...]:
        if not self._results:
            self._read()  # results need not be named
        return self._results

    @property
    def parent(self) -> Op | None:
        return self.block.parent

    @property
    def opaque(self) -> bool:
        """Whether the op is in a custom form that the reader does not know."""
        return self._read() is None

    @property
    def attributes(self) -> Mapping[str, Attribute] | None:
        """Properties, attributes and the form's defaults, or None if the op is opaque."""
        syntax = self._read()
        if syntax is None:
            return None
        keys = [*syntax.entries, *(self._changes or ())]
        return {key: found for key in keys if (found := self._attribute(key))}

    @property
    def location(self) -> Location:
        """For an op that a rewrite made, the place of the op that it came from."""
        return Location(self._part.source, self._start)

    def walk(self) -> Iterator[Op]:
        """This op and those inside it, in the order of the text."""
        return walk((self,))

    def _ordered_operands(self) -> list[Value]:
        if self._syntax is _UNREAD and self._part.form(self.name)._operand_order:
            self._read()
        return self._operands

    def _attribute(self, key: str) -> Attribute | None:
        if self._changes and key in self._changes:
            return self._changes[key]
        syntax = self._read()
        entry = syntax.entries.get(key) if syntax else None
        try:
            return self._part.aliases.attribute(entry.text) if entry else None
        except MalformedError as error:
            raise PdlError(f"cannot read the attribute '{key}': {error}", self.location) from None

    def _own_spans(self) -> list[tuple[int, int]]:
        """The stretches of text after the name that lie outside the regions."""
        edges = [self._body]
        for region in self.regions:
            edges += region._start, region._end
        return list(zip(edges[::2], [*edges[1::2], self._end]))

    def _template(self) -> str:
        """The op's own text with `%` for each name, so that like ops are parsed once."""
        source = self._part.source.text
        if self.regions:
            text = REGION_MARK.join([source[start:end] for start, end in self._own_spans()])
        else:
            text = source[self._body : self._end]
        if "%" not in text:
            return text
        if '"' not in text and "//" not in text:
            return _VALUE.sub("%", text)
        return NAMES.sub(lambda found: "%" if found[1] else found[0], text)

    def _read(self) -> Syntax | None:
        if self._syntax is _UNREAD:
            try:
                self._syntax = self._bind(self._part.syntax(self))
            except MalformedError as error:
                raise PdlError(f"cannot read this {self.name}: {error}", self.location) from None
        return self._syntax

    def _bind(self, syntax: Syntax | None) -> Syntax | None:
        if syntax is None:
            return None
        operand_types, result_types = syntax.operand_types, syntax.result_types
        if len(operand_types) != len(self._operands) or (
            self._results and result_types is not None and len(result_types) != len(self._results)
        ):
            if self._generic:
                raise MalformedError("its type does not list one type for each operand and result")
            return None
        if syntax.operand_order:
            self._operands = [self._operands[index] for index in syntax.operand_order]
        if result_types and not self._results:
            self._results = tuple(Value("", self, index) for index in range(len(result_types)))
        known_types = self._part.aliases.types
        for values, texts in (self._operands, operand_types), (self._results, result_types or ()):
            for value, text in zip(values, texts):
                if value._type is None and text:
                    value._type = known_types.get(text) or text
        return syntax

    def __repr__(self) -> str:
        return f"<Op {self.name} at {self.location}>"


class Block:
    __slots__ = ("_header_end", "_ops", "_part", "_start", "arguments", "label", "parent", "region")

    def __init__(self, part: Part, region: Region | None, start: int) -> None:
        self.region = region
        self.parent: Op | None = region.parent if region else None
        self.label: str | None = None
        self.arguments: tuple[Value, ...] = ()
        self._part = part
        self._ops: list[Op] = []  # as written
        self._start = self._header_end = start  # the text that declares the arguments

    @property
    def ops(self) -> list[Op]:
        ops = []
        for written in reversed(self._ops):
            op: Op | None = written
            while op is not None:
                if not op._erased:
                    ops.append(op)
                op = op._previous
        return ops[::-1]

    def _read_argument_types(self) -> None:
        header = self._part.source.text[self._start : self._header_end]
        self._header_end = self._start
        untyped = {value.name: value for value in self.arguments if value._type is None}
        cursor = Cursor(header)
        for found in NAMES.finditer(header):
            if found[1] in untyped:
                cursor.move(found.end())
                try:
                    cursor.expect(":")
                    untyped.pop(found[1])._type = cursor.type()
                except MalformedError:
                    continue

    def __repr__(self) -> str:
        return f"<Block {self.label or '^entry'}>"


class Region:
    __slots__ = ("_dominators", "_end", "_start", "blocks", "parent")

    def __init__(self, parent: Op, start: int) -> None:
        self.parent = parent
        self.blocks: list[Block] = []
        self._start = self._end = start
        self._dominators: dict[Block, Block] | None = None


def walk(ops: Iterable[Op]) -> Iterator[Op]:
    pending = list(ops)[::-1]
    while pending:
        op = pending.pop()
        yield op
        for region in reversed(op.regions):
            for block in reversed(region.blocks):
                pending += block.ops[::-1]
