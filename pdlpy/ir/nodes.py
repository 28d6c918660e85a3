"""The IR: ops, values, blocks and regions. They are read-only; `mutation` alone changes them.

    %sum = arith.addi %x, %y : i32

is an `Op` with two `operands` and one result. That `Value` has the op as its `definition`, and its
`uses` are pairs (user, operand index). An op stands in a `Block`, a block in a `Region`, and a
region belongs to an op. A `Document` holds what the ops of one file share.

Invariant: `(op, i)` is in `value.uses` exactly if `op` is in the module and `op.operands[i]` is
that value. The matcher walks the graph both ways, and `module.graph` is a view of the two.

Most ops of a model are never looked into, so four things wait until someone asks: reading a region
whose text has been seen before (`Region.blocks`), parsing an op's types and attributes
(`Op.parsed`), finding the uses (`Document.find_uses`), and moving the uses of a replaced value
(`Move`). The properties catch up first, and the fields with `_` do not.

The members that docs/embedding.md lists are public. The others serve the rest of the engine.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from attrs import Factory, define

from pdlpy import collector
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.kinds import REGION_MARK, FindKind, OpKind, ParsedText
from pdlpy.ir.literals.aliases import Aliases
from pdlpy.ir.literals.cursor import Cursor, MalformedError
from pdlpy.ir.parse_cache import ParseCache
from pdlpy.ir.spans import OpSpan, Span, Spelling, value_names, without_names
from pdlpy.ir.types import Type
from pdlpy.source import Location, PdlError, Source

# The cure for an opaque op.
GENERIC_HINT = "read the IR with --opt TOOL, or print it with --mlir-print-op-generic"
_UNREAD = ParsedText()
_Derived = TypeVar("_Derived")


class Value:
    """An op's result, or a block's argument, whose `definition` is None."""

    __slots__ = ("_type", "_uses", "definition", "index", "name", "owner")

    def __init__(self, name: str, owner: Op | Block, index: int, type_: Type | None = None) -> None:
        self.name = name
        self.owner = owner
        self.definition = owner if isinstance(owner, Op) else None
        self.index = index
        self._type: Type | str | None = type_  # text, until it is asked for
        self._uses: dict[tuple[Op, int], None] | None = None  # an ordered set, once it has any

    @classmethod
    def of_type(cls, type_: Type) -> Value:
        """One that is in no module, for what asks only about its type."""
        value = cls.__new__(cls)
        value._type = type_
        return value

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
                self._type = self.owner.part.aliases.type(self._type)
            except MalformedError as error:
                message = f"cannot read the type of {self.name}: {error}"
                raise self.owner.part.source.error(self.owner.offset, message) from None
        return self._type

    @property
    def uses(self) -> list[tuple[Op, int]]:
        """Each op that takes this value, with the index of that operand."""
        document = self.owner.part.document
        if not document._has_uses:
            document.find_uses()
        if document._moves and self in document._moves:
            document._moves[self].finish()
        return list(self._uses or ())

    @property
    def use_count(self) -> int:
        document = self.owner.part.document
        if not document._has_uses:
            document.find_uses()
        count = len(self._uses or ())
        if document._moves and (move := document._moves.get(self)) and move.target is self:
            count += move.count
        return count

    @property
    def block(self) -> Block:
        return self.owner if isinstance(self.owner, Block) else self.owner.block

    def _find_type(self) -> None:
        if isinstance(self.owner, Op):
            self.owner.parsed()
        else:
            self.owner._read_argument_types()
            if self._type is None and self.owner.parent:
                self.owner.parent.parsed()
        if self._type is None:
            for user, _ in self.uses:
                user.parsed()

    def __repr__(self) -> str:
        return f"<Value {self.name}>"


class Op:
    """An operation. Its types and attributes are parsed when first asked for.

    An op that a rewrite made has no `span`. It is printed beside a written op, its anchor, and has
    that op's `offset`. `rank` orders the ops of one offset.
    """

    __slots__ = (
        *("_anchor", "_changes", "_kind", "_next", "_operands", "_parsed", "_previous", "_results"),
        *("_spelling", "block", "erased", "name", "offset", "part", "rank", "regions", "span"),
    )

    def __init__(self, name: str, block: Block, offset: int, span: OpSpan | None) -> None:
        self.name = name
        self.block = block
        self.regions: tuple[Region, ...] = ()
        self.part: Part = block.part
        self.span = span
        self.offset = offset
        self.rank = 0
        self.erased = False
        self._operands: list[Value] = []
        self._results: tuple[Value, ...] = ()
        self._kind: OpKind | None = None
        self._parsed: ParsedText | None = _UNREAD
        self._changes: dict[str, Attribute] | None = None  # the attributes that rewrites set
        self._spelling: Spelling | None = None  # if its text is not that of its span
        self._anchor: Op | None = None
        self._previous: Op | None = None
        self._next: Op | None = None

    @property
    def operands(self) -> tuple[Value, ...]:
        """For an opaque op, the values that its text mentions."""
        return tuple(self.operand_list)

    @property
    def operand_list(self) -> Sequence[Value]:
        """The operands without the cost of a copy."""
        if self._parsed is _UNREAD and self.kind.reorders_operands:
            self.parsed()
        if moves := self.part.document._moves:
            for value in self._operands:
                if value in moves and moves[value].target is not value:
                    moves[value].finish()
        return self._operands

    @property
    def results(self) -> tuple[Value, ...]:
        if not self._results and self._parsed is _UNREAD:
            self.parsed()  # results need not be named
        return self._results

    @property
    def parent(self) -> Op | None:
        return self.block.parent

    @property
    def previous(self) -> Op | None:
        return self._previous

    @property
    def kind(self) -> OpKind:
        if self._kind is None:
            self._kind = self.part.document.find_kind(self.name)
        return self._kind

    @property
    def opaque(self) -> bool:
        """Whether the op is in a custom form that the reader does not know."""
        return self.parsed() is None

    @property
    def attributes(self) -> Mapping[str, Attribute] | None:
        """Properties, attributes and the form's defaults, or None if the op is opaque."""
        parsed = self.parsed()
        if parsed is None:
            return None
        keys = [*parsed.entries, *(self._changes or ())]
        return {key: found for key in keys if (found := self.attribute(key))}

    @property
    def set_attributes(self) -> Mapping[str, Attribute]:
        """Those that rewrites have given it."""
        return self._changes or {}

    @property
    def written(self) -> Op | None:
        """The op in the source whose text it has: itself, or for a copy the original."""
        return self if self.span else None

    @property
    def location(self) -> Location:
        """For an op that a rewrite made, the place of the op that it came from."""
        return self.part.source.locate(self.offset)

    def walk(self) -> Iterator[Op]:
        """This op and those inside it, in the order of the text."""
        return walk((self,))

    def attribute(self, key: str) -> Attribute | None:
        if self._changes and key in self._changes:
            return self._changes[key]
        parsed = self.parsed() if self._parsed is _UNREAD else self._parsed
        if parsed is None or key not in parsed.entries:
            return None
        try:
            return self.part.aliases.attribute(parsed.entries[key].text)
        except MalformedError as error:
            raise PdlError(f"cannot read the attribute '{key}': {error}", self.location) from None

    def fact(self, find: Callable[[Op], _Derived]) -> _Derived:
        """`find(self)`, shared by like ops. It must look only at the op's name and attributes."""
        parsed = self.parsed()
        if parsed is None or self._changes or self.span is None:
            return find(self)
        if find not in parsed.facts:
            parsed.facts[find] = find(self)
        return parsed.facts[find]  # type: ignore[no-any-return]

    def template(self) -> str:
        """The op's own text with `%` for each name, so that like ops are parsed once."""
        if self._spelling:
            return self._spelling.template
        source = self.part.source.text
        if self.regions or self.span is None:
            text = REGION_MARK.join([source[start:end] for start, end in self._own_spans()])
        else:
            text = source[self.span.body : self.span.end]
        return without_names(text, len(self._operands))

    def parsed(self) -> ParsedText | None:
        """What the op's text says, or None if it is opaque."""
        if self._parsed is _UNREAD:
            try:
                self._parsed = self._parse()
            except MalformedError as error:
                raise PdlError(f"cannot read this {self.name}: {error}", self.location) from None
        return self._parsed

    def _own_spans(self) -> list[tuple[int, int]]:
        """The stretches of text after the name that lie outside the regions."""
        if self.span is None:
            return []
        if not self.regions:
            return [(self.span.body, self.span.end)]
        edges = [self.span.body]
        for region in self.regions:
            assert region.span is not None
            edges += region.span.start, region.span.end
        return list(zip(edges[::2], [*edges[1::2], self.span.end]))

    def _parse(self) -> ParsedText | None:
        """Also hands the types in the text to the values."""
        part, span, kind = self.part, self.span, self.kind
        assert span is not None
        if not (span.generic or kind.has_custom_form):
            return None
        repeats: tuple[int, ...] = ()
        if kind.merges_operands:
            first: dict[Value, int] = {}
            repeats = tuple(first.setdefault(value, at) for at, value in enumerate(self._operands))
        parsed = part._parses.parse(self.name, kind, self.template(), span.generic, repeats)
        if parsed is None:
            return None
        operand_types, result_types = parsed.operand_types, parsed.result_types
        if parsed.mentions != len(self._operands) or (
            self._results and result_types is not None and len(result_types) != len(self._results)
        ):
            if span.generic:
                raise MalformedError("its type does not list one type for each operand and result")
            return None
        if parsed.operand_order:
            self._operands = [self._operands[index] for index in parsed.operand_order]
        if result_types and not self._results:
            self._results = tuple(Value("", self, index) for index in range(len(result_types)))
        known_types = part.aliases.types
        _give_types(self._operands, operand_types, known_types)
        if result_types:
            _give_types(self._results, result_types, known_types)
        if parsed.argument_types:
            for arguments in self._declared_arguments(parsed):
                _give_types(arguments, parsed.argument_types, known_types)
        return parsed

    def _declared_arguments(self, parsed: ParsedText) -> Iterator[tuple[Value, ...]]:
        """Those of each region that takes its arguments from the op's syntax, in MLIR's order."""
        for region in self.regions:
            block = region.blocks[0]
            if block.label is None and len(block.arguments) == len(parsed.argument_types):
                if parsed.argument_order:
                    block.arguments = tuple(block.arguments[at] for at in parsed.argument_order)
                    for index, value in enumerate(block.arguments):
                        value.index = index
                yield block.arguments

    def __repr__(self) -> str:
        return f"<Op {self.name} at {self.location}>"


def _give_types(
    values: Sequence[Value], texts: Sequence[str | None], known_types: Mapping[str, Type]
) -> None:
    for value, text in zip(values, texts):
        if value._type is None and text:
            value._type = known_types.get(text) or text


class Block:
    """Owns its ops, as a linked list, so that a rewrite adds or removes one in constant time."""

    __slots__ = (
        *("_first", "_header_end", "_last", "arguments", "label"),
        *("offset", "parent", "part", "region"),
    )

    def __init__(self, part: Part, region: Region | None, offset: int) -> None:
        self.region = region
        self.parent: Op | None = region.parent if region else None
        self.label: str | None = None
        self.arguments: tuple[Value, ...] = ()
        self.part = part
        self.offset = self._header_end = offset  # the text that declares the arguments
        self._first: Op | None = None
        self._last: Op | None = None

    @property
    def ops(self) -> list[Op]:
        ops, op = [], self._first
        while op is not None:
            ops.append(op)
            op = op._next
        return ops

    @property
    def first(self) -> Op | None:
        return self._first

    @property
    def last(self) -> Op | None:
        return self._last

    def _link(self, op: Op, previous: Op | None) -> None:
        """Put an op after another, or first."""
        following = previous._next if previous else self._first
        op._previous, op._next = previous, following
        if previous:
            previous._next = op
        else:
            self._first = op
        if following:
            following._previous = op
        else:
            self._last = op

    def _unlink(self, op: Op) -> None:
        if op._previous:
            op._previous._next = op._next
        else:
            self._first = op._next
        if op._next:
            op._next._previous = op._previous
        else:
            self._last = op._previous

    def _read_argument_types(self) -> None:
        header = self.part.source.text[self.offset : self._header_end]
        self._header_end = self.offset
        untyped = {value.name: value for value in self.arguments if value._type is None}
        cursor = Cursor(header)
        for found in value_names(header, 0, len(header)):
            if found[0] in untyped:
                cursor.move(found.end())
                try:
                    cursor.expect(":")
                    untyped.pop(found[0])._type = cursor.type()
                except MalformedError:
                    continue

    def __repr__(self) -> str:
        return f"<Block {self.label or '^entry'}>"


class RegionText(NamedTuple):
    """What is known of an unread region, from one with the same text. See `text.repeats`."""

    read: Callable[[Region], None]
    op_count: int  # at any depth, as are the names
    op_names: frozenset[str]
    captures: bool  # whether it names a value outside it
    facts: dict[object, Any] | None  # for `Region.fact`; None if it has values from outside


@define(eq=False, repr=False, weakref_slot=False)
class Region:
    """The blocks between one pair of braces of an op."""

    parent: Op
    span: Span | None
    _blocks: list[Block] = Factory(list)
    _dominators: dict[Block, Block] | None = None  # each block's immediate one, once asked for
    _unread: RegionText | None = None
    # What reading it will need: the outer values that it names, and where its arguments may stand.
    _captured: dict[str, Value] | None = None
    _header_start: int = 0

    @property
    def blocks(self) -> list[Block]:
        if self._unread:
            self._unread.read(self)
        return self._blocks

    def fact(self, find: Callable[[Region], _Derived]) -> _Derived:
        """`find(self)`, which unread regions of one text share, and so stay unread.

        `find` must look only at what is inside, and must not return an op or a value.
        """
        facts = self._unread.facts if self._unread else None
        if facts is None:
            return find(self)
        if find not in facts:
            facts[find] = find(self)
        return facts[find]  # type: ignore[no-any-return]


class Part:
    """A stretch of a file between `// -----` lines, with names and aliases of its own."""

    def __init__(self, document: Document, start: int) -> None:
        self.document = document
        self.source = document.source
        self.aliases = Aliases(self.source)
        self.body = Block(self, None, start)
        self._parses = ParseCache(self.aliases)


class Move(Protocol):
    """Uses that belong to `target`, though their ops still hold the value that it replaced.

    Whatever reads those operands, or the target's uses, finishes the move first.
    """

    target: Value
    count: int
    user_names: set[str]
    earliest: int  # the least offset of a user

    def finish(self) -> None: ...


class Document:
    """What all the ops of one file share: its text, their definitions, and who uses what."""

    def __init__(self, source: Source, find_kind: FindKind) -> None:
        self.source = source
        self.revision = 0  # counts the rewrites, so that what is kept can tell that it is old
        self.find_kind = find_kind
        self.parts: list[Part] = []
        self.unread_ops = 0  # how many are in regions that have not been read
        self._has_uses = False
        self._moves: dict[Value, Move] = {}  # by each value that they are from, and by their target
        # What the writer needs to know of the rewrites so far.
        self._touched: dict[Op, None] = {}  # made, changed or erased
        self._written_operands: dict[Op, tuple[Value, ...]] = {}
        self._reprinted: set[Op] = set()  # written in custom form, to be printed in generic form
        self._declared: set[Op] = set()  # new functions, to be printed in their custom form
        self._renamed: set[Op] = set()  # written ops whose results have new names
        self._labels: dict[Block, list[str]] = {}  # with new arguments: the ` loc(...)` of each
        self._next_name: int | None = None
        self._derived: dict[object, Any] = {}

    def derived(self, make: Callable[[Document], _Derived]) -> _Derived:
        """What a higher layer keeps about this file, such as its symbols. It is made only once."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return self._derived[make]  # type: ignore[no-any-return]

    def forget(self) -> None:
        """Drops all that was derived, after a change that it has not been told of."""
        self.revision += 1
        self._derived.clear()

    def walk(self, sought: Collection[str] | None = None) -> Iterator[Op]:
        """Given the names of some ops, it passes over each unread region that has none of them."""
        if sought is None:
            return walk(self._outermost())
        return walk(self._outermost(), lambda text: not text.op_names.isdisjoint(sought))

    def _outermost(self) -> list[Op]:
        return [op for part in self.parts for op in part.body.ops]

    @property
    def has_uses(self) -> bool:
        return self._has_uses

    def find_uses(self) -> None:
        """Tell each value of its uses, once. A run that only annotates never asks."""
        if not self._has_uses:
            with collector.paused():
                # Any other unread region uses only its own values, and enters them when it is read.
                enter(list(walk(self._outermost(), lambda text: text.captures)))
            self._has_uses = True

    def finish_moves(self) -> None:
        for move in dict.fromkeys(self._moves.values()):
            move.finish()


def enter(ops: Iterable[Op]) -> None:
    """Record the uses that these ops make."""
    for op in ops:
        for index, value in enumerate(op.operand_list):
            if value._uses is None:
                value._uses = {(op, index): None}
            else:
                value._uses[op, index] = None


def walk(ops: Iterable[Op], reads: Callable[[RegionText], bool] | None = None) -> Iterator[Op]:
    """`reads` says whether to go into an unread region. By default all are read."""
    pending = list(ops)[::-1]
    while pending:
        op = pending.pop()
        yield op
        if not op.regions:
            continue
        for region in reversed(op.regions):
            if region._unread and reads and not reads(region._unread):
                continue
            for block in reversed(region.blocks):
                inner = block._last
                while inner is not None:
                    pending.append(inner)
                    inner = inner._previous
