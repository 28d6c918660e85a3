"""What the IR asks of an op's definition. The `dialects` package answers, from the layer above."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

from pdlpy.ir.literals.aliases import Aliases
from pdlpy.ir.literals.cursor import Entry

REGION_MARK = "\x01"  # stands for a region in an op's template


class Insertion(NamedTuple):
    """Where new attributes go in a template, and the text to put before and after them."""

    offset: int
    before: str
    after: str


class ParsedText:
    """What an op's text says. Offsets count in its template, so like ops share one of these."""

    __slots__ = (
        "dictionary",
        "dictionary_keys",
        "entries",
        "operand_order",
        "operand_types",
        "property_places",
        "result_types",
    )

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}  # the attributes, written or implied
        self.operand_types: list[str | None] = []
        self.result_types: list[str] | None = None
        self.operand_order: list[int] | None = None  # if the text has them in another
        self.dictionary: Insertion | None = None
        self.dictionary_keys: dict[str, int] = {}  # where each key that it already has starts
        self.property_places: dict[str, Insertion] = {}  # for keys that belong elsewhere


class OpKind(Protocol):
    """The part of a definition that reading and scoping need."""

    @property
    def is_known(self) -> bool: ...

    @property
    def isolated(self) -> bool: ...

    @property
    def is_function(self) -> bool: ...

    @property
    def default_dialect(self) -> str | None: ...

    @property
    def has_custom_form(self) -> bool: ...

    @property
    def reorders_operands(self) -> bool: ...

    @property
    def unwritten(self) -> ParsedText: ...

    def parse(self, template: str, generic: bool, aliases: Aliases) -> ParsedText | None: ...


FindKind = Callable[[str], OpKind]
