"""Reads an op's text, in generic form or by the custom forms of its definition."""

from collections.abc import Mapping, Sequence

from pdlpy.dialects.attribute_kinds import AttributeDefinition, array_text
from pdlpy.dialects.directives import read_generic
from pdlpy.dialects.reading import RESULT, SEGMENTS, Reading
from pdlpy.dialects.signature import Group, Signature
from pdlpy.dialects.syntax import Syntax
from pdlpy.dialects.type_rules import EachOf, Fixed, SameAs, implied_types
from pdlpy.ir.kinds import ParsedText
from pdlpy.ir.literals.aliases import Aliases
from pdlpy.ir.literals.cursor import Entry, LimitError, MalformedError

Attributes = Mapping[str, AttributeDefinition]


class CustomForm:
    """A syntax, with the signature that gives the order of its operands and its unwritten types."""

    def __init__(self, syntax: Syntax, signature: Signature | None, segmented: bool) -> None:
        self.syntax = syntax
        self.signature = signature or Signature((), ())
        named = tuple(group.name for group in self.signature.operands)
        written = syntax.groups
        # A form may list all operands as one group, where the signature names each.
        self.order = syntax.order or (named if set(named).issuperset(written) else written)
        self.segments = self.order if segmented else syntax.segments
        self.reorders_operands = tuple(name for name in self.order if name in written) != written

    def read(self, reading: Reading) -> None:
        for element in self.syntax.elements:
            element.read(reading)
        _finish(reading)
        for group in self.signature.operands:
            count = len(reading.groups.get(group.name, ()))
            if group.name in reading.groups and not _holds(group, count):
                raise MalformedError(f"{group.name} cannot be {count} values")
            if count and group.name not in reading.type_texts:
                reading.type_texts[group.name] = _unwritten_types(group, count, reading) or []
        if RESULT not in reading.type_texts:
            found = [
                reading.type_texts.get(group.name) or _unwritten_types(group, 1, reading)
                for group in self.signature.results
            ]
            if found and None not in found:
                reading.type_texts[RESULT] = [text for texts in found for text in texts or ()]
        if self.segments:
            counts = [str(len(reading.groups.get(group, ()))) for group in self.segments]
            reading.imply(SEGMENTS, array_text("i32", counts))


def _holds(group: Group, count: int) -> bool:
    return group.least <= count and (group.most is None or count <= group.most)


def _unwritten_types(group: Group, count: int, reading: Reading) -> list[str] | None:
    # The first three need no type to be parsed, and most ops have only those.
    match group.type:
        case Fixed(text):
            return [text] * count
        case SameAs(source) if reading.type_texts.get(source):
            return reading.type_texts[source][:1] * count
        case EachOf(source, only_tensors=False):
            return reading.type_texts.get(source, [])
    types = implied_types(group.type, count, reading)
    return None if types is None else [one.text for one in types]


def _finish(reading: Reading) -> None:
    if reading.cursor.accept("loc"):
        reading.cursor.brackets()
    reading.cursor.finish()


def parse_text(
    template: str, forms: Sequence[CustomForm] | None, attributes: Attributes, aliases: Aliases
) -> ParsedText | None:
    """With `forms` of None, the text is in generic form."""
    if forms is None:
        reading = Reading(template, aliases)
        read_generic(reading)
        _finish(reading)
        return with_defaults(_parsed(reading, tuple(reading.groups)), attributes)
    for form in forms:
        reading = Reading(template, aliases)
        try:
            form.read(reading)
            _respell(reading, attributes)
        except LimitError:
            raise
        except MalformedError:
            continue
        return with_defaults(_parsed(reading, form.order), attributes)
    return None


def _respell(reading: Reading, attributes: Attributes) -> None:
    """A custom form can have short spellings in its dictionary, such as `nan_mode = IGNORE`."""
    for key, definition in attributes.items():
        if entry := reading.entries.get(key):
            text = entry.text
            if text.startswith("#") and "<" not in text:
                text = reading.aliases.attribute(text).text
            usual = definition.kind.respell(text)
            if usual != text:
                reading.entries[key] = entry._replace(text=usual)


def with_defaults(parsed: ParsedText, attributes: Attributes) -> ParsedText:
    for key, definition in attributes.items():
        if definition.default is not None and key not in parsed.entries:
            parsed.entries[key] = Entry(definition.default, -1, -1)
    return parsed


def _parsed(reading: Reading, order: Sequence[str]) -> ParsedText:
    parsed = ParsedText()
    parsed.entries = reading.entries
    parsed.dictionary, parsed.dictionary_keys = reading.dictionary, reading.dictionary_keys
    parsed.property_places = reading.property_places
    parsed.result_types = reading.type_texts.get(RESULT)
    positions: list[int] = []
    for group in order:
        members = reading.groups.get(group, ())
        if members:
            parsed.operand_types += reading.type_texts.get(group) or [None] * len(members)
            positions += members
    if positions != sorted(positions):
        parsed.operand_order = positions
    return parsed
