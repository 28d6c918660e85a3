"""The state of reading one op's text by one format."""

from collections.abc import Sequence

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.kinds import Insertion
from pdlpy.ir.literals.aliases import Aliases
from pdlpy.ir.literals.cursor import Cursor, Entry, MalformedError
from pdlpy.ir.types import Type

RESULT = "result"  # in a format, the name of all the op's results together
SEGMENTS = "operandSegmentSizes"
DYNAMIC = -(1 << 63)  # how MLIR marks an operand in a list of static sizes


class Reading:
    """A cursor in the op's template, and what the format's elements have found so far."""

    def __init__(self, template: str, aliases: Aliases) -> None:
        self.cursor = Cursor(template)
        self.aliases = aliases
        self.groups: dict[str, tuple[int, ...]] = {}  # operands, by their position in the text
        self.type_texts: dict[str, list[str]] = {}
        self.entries: dict[str, Entry] = {}
        self.dictionary: Insertion | None = None
        self.dictionary_keys: dict[str, int] = {}
        self.property_places: dict[str, Insertion] = {}

    def add_operands(self, group: str, count: int, type_: str = "") -> None:
        start = sum(map(len, self.groups.values()))
        self.groups[group] = (*self.groups.get(group, ()), *range(start, start + count))
        if type_:
            self.type_texts[group] = [type_] * len(self.groups[group])

    def count(self, group: str) -> int:
        """A result's group counts as one. An operand's group that is left out is given no type."""
        return len(self.groups[group]) if group in self.groups else 1

    def set_types(self, group: str, texts: list[str]) -> None:
        if group in self.groups and len(texts) != self.count(group):
            raise MalformedError("its type does not list one type for each operand")
        self.type_texts[group] = texts

    def types(self, group: str) -> Sequence[Type]:
        return [self.aliases.type(text) for text in self.type_texts.get(group, ())]

    def attribute(self, key: str) -> Attribute | None:
        entry = self.entries.get(key)
        return self.aliases.attribute(entry.text) if entry else None

    def imply(self, key: str, text: str) -> None:
        """Give the op an attribute that does not stand in its text as `key = value`."""
        self.entries[key] = Entry(text, -1, -1)
