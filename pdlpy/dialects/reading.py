"""The state of reading one op's text by one format."""

from collections.abc import Callable, Mapping, Sequence

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.kinds import Insertion, OpText, Payload
from pdlpy.ir.literals.aliases import Aliases
from pdlpy.ir.literals.cursor import WORD, AttributeText, Cursor, LimitError, MalformedError
from pdlpy.ir.types import CONTAINERS, Type, is_keyword

RESULT = "result"  # in a format, the name of all the op's results together
ALL_OPERANDS = "all_operands"  # and of all its operands, as one list
SEGMENTS = "operandSegmentSizes"
RESULT_SEGMENTS = "resultSegmentSizes"
DYNAMIC = -(1 << 63)  # how MLIR marks an operand in a list of static sizes
MISCOUNTED = "its type does not list one type for each operand"

_CHANGED_IN_PLACE = "groups", "declared", "type_texts", "entries"
_COMPOUND_TYPES = (*CONTAINERS, "complex", "tuple")


class Reading:
    """A cursor in the op's template, and what the format's elements have found so far."""

    def __init__(self, text: OpText, aliases: Aliases, prefixes: Mapping[str, str]) -> None:
        self.cursor = Cursor(text.template)
        self.repeats = text.repeats
        self.aliases = aliases
        self.prefixes = prefixes  # for the groups whose type can be written without its name
        self.mentions = 0  # how many operands the text has named so far
        self.groups: dict[str, tuple[int, ...]] = {}  # operands, by their position in the text
        self.declared: dict[str, tuple[int, ...]] = {}  # a region's arguments, likewise
        self.type_texts: dict[str, list[str]] = {}
        self.entries: dict[str, AttributeText] = {}
        self.dictionary: Insertion | None = None
        self.dictionary_keys: Mapping[str, int] = {}
        self.property_places: Mapping[str, Insertion] = {}
        self.payload: Payload | None = None
        self.missing_region = -1  # where one was looked for, so that a `{` there would open one

    def attempt(self, read: Callable[["Reading"], None]) -> bool:
        """Whether `read` fits the text here. If not, nothing is changed."""
        last = self.cursor.last
        before = vars(self).copy()
        for key in _CHANGED_IN_PLACE:
            before[key] = before[key].copy()
        try:
            read(self)
        except LimitError:
            raise
        except MalformedError:
            vars(self).update(before)
            self.cursor.move(last)
            return False
        return True

    def add_operands(self, group: str, count: int, type_: str = "") -> None:
        start, self.mentions = self.mentions, self.mentions + count
        self.groups[group] = (*self.groups.get(group, ()), *range(start, self.mentions))
        if type_:
            self.type_texts[group] = [type_] * len(self.groups[group])

    def add_arguments(self, group: str, count: int, type_: str = "") -> None:
        start = sum(map(len, self.declared.values()))
        self.declared[group] = (*self.declared.get(group, ()), *range(start, start + count))
        if type_:
            self.type_texts[group] = [type_] * len(self.declared[group])

    def count(self, group: str) -> int:
        """A result's group counts as one. An operand's group that is left out is given no type."""
        members = self.groups.get(group, self.declared.get(group))
        return 1 if members is None else len(members)

    def type(self, group: str) -> str:
        """Step over the type of one of the group's values."""
        if group in self.prefixes and self.cursor.at("<"):
            return self.prefixes[group] + self.cursor.brackets()
        return self.cursor.type()

    def at_type(self, group: str) -> bool:
        cursor = self.cursor
        is_short = group in self.prefixes and cursor.at("<")
        word = WORD.match(cursor.text, cursor.pos)
        is_builtin = word is not None and (word[0] in _COMPOUND_TYPES or is_keyword(word[0]))
        return is_short or is_builtin or cursor.at(("(", "!"))

    def set_types(self, group: str, texts: list[str]) -> None:
        if group in self.groups and len(texts) != self.count(group):
            raise MalformedError(MISCOUNTED)
        self.type_texts[group] = texts

    def share_types(self, groups: Sequence[str], texts: list[str]) -> None:
        """One list of types, for several groups of operands in turn."""
        counts = [len(self.groups.get(group, ())) for group in groups]
        if sum(counts) != len(texts):
            raise MalformedError(MISCOUNTED)
        for group, count in zip(groups, counts):
            self.type_texts[group], texts = texts[:count], texts[count:]

    def types(self, group: str) -> Sequence[Type]:
        return [self.aliases.type(text) for text in self.type_texts.get(group, ())]

    def attribute(self, key: str) -> Attribute | None:
        entry = self.entries.get(key)
        return self.aliases.attribute(entry.text) if entry else None

    def imply(self, key: str, text: str) -> None:
        """Give the op an attribute that does not stand in its text as `key = value`."""
        self.entries[key] = AttributeText(text, -1, -1)
