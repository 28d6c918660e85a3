"""Symbol tables: which names are taken where, and who uses them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from pdlpy.analysis.trip_counts.symbols import SYMBOL_MENTION, names_in
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.attributes import string_of
from pdlpy.ir.literals.cursor import unquote
from pdlpy.ir.nodes import Block, Document, Op
from pdlpy.ir.order import enclosing_ops
from pdlpy.ir.sealing import SealedError

NAME_KEY = "sym_name"


def name_of(op: Op) -> str | None:
    """The symbol that an op defines. An opaque op is taken to define the first that it mentions."""
    if op.written is None or not op.opaque:
        written = op.attribute(NAME_KEY)
        return string_of(written) if written else None
    mentioned = next(filter(None, SYMBOL_MENTION.findall(op.template())), None)
    if mentioned is None:
        return None
    return unquote(mentioned[1:]) if mentioned.endswith('"') else mentioned[1:]


class SymbolTable:
    """The named ops of one block. It is read once, and then follows the rewrites."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.outlined: dict[object, Op] | None = None  # by body; `outlining` fills it in
        self.copies: dict[object, object] = {}  # and the body that each kind of cut came to
        self._ops: dict[str, Op] = {}
        self._taken_suffixes: dict[str, int] = {}
        for op in block.ops:
            self.add(op)

    def add(self, op: Op) -> None:
        name = name_of(op)
        if name is not None and self.find(name) is None:
            self._ops[name] = op

    def find(self, name: str) -> Op | None:
        op = self._ops.get(name)
        return op if op and not op.erased and name_of(op) == name else None

    def free_name(self, stem: str, planned: Iterable[str | None]) -> str:
        """`stem`, or else `stem_1` and so on. The search goes on from where the last one ended."""
        unavailable = set(planned)
        for number in count(self._taken_suffixes.get(stem, 0)):
            name = f"{stem}_{number}" if number else stem
            if self.find(name) is None and name not in unavailable:
                self._taken_suffixes[stem] = number
                return name
        raise AssertionError("the numbers do not end")


class Tables(dict[Block, SymbolTable]):
    """The symbol tables of one file that a rewrite has asked for, and who uses their names."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.is_sealed = False  # if the document is only some of a module
        self._document = document
        self._mentions: dict[str, list[Op]] | None = None

    def __missing__(self, block: Block) -> SymbolTable:
        table = self[block] = SymbolTable(block)
        return table

    def follow(self, changed: Iterable[Op]) -> None:
        if not self and self._mentions is None:
            return
        for op in changed:
            if op.block in self and not op.erased:
                self[op.block].add(op)
            self._note_mentions(op)

    def _note_mentions(self, op: Op) -> None:
        if self._mentions is not None:
            for name in {name for path in _paths_in(op) for name in path}:
                self._mentions.setdefault(name, []).append(op)

    def users(self, definition: Op, name: str) -> Iterator[Op]:
        """The ops that refer to a symbol, from its own table or by a path such as `@module::@f`."""
        if self.is_sealed:
            raise SealedError
        if self._mentions is None:
            self._mentions = {}
            for op in self._document.walk():
                self._note_mentions(op)
        for op in self._mentions.get(name, ()):
            if not op.erased and any(
                _leads_to(path, op, definition, name) for path in _paths_in(op)
            ):
                yield op


def _paths_in(op: Op) -> list[tuple[str, ...]]:
    """The symbols that an op mentions. A few ops name theirs by a plain string."""
    reference = definition_of(op).refers
    written = op.attribute(reference.key) if reference else None
    return [(written.value,)] if written and written.kind == "string" else names_in(op)


def _leads_to(path: Sequence[str], user: Op, definition: Op, name: str) -> bool:
    if len(path) > 1 and path[-1] == name:
        table = definition.parent
        return user.part is definition.part and table is not None and name_of(table) == path[-2]
    if path[0] != name:
        return False
    for op in enclosing_ops(user):
        if op.block is definition.block:
            return True
        if op.parent and definition_of(op.parent).traits.symbol_table:
            return False
    return False


def tables_of(op: Op) -> Tables:
    return op.part.document.derived(Tables)
