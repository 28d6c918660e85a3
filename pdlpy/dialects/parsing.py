"""Reads an op's text, in generic form or by the custom forms of its definition."""

from collections.abc import Mapping, Sequence, Sized

from attrs import evolve

from pdlpy.dialects.attribute_kinds import Flag, array_text
from pdlpy.dialects.directives.common import read_generic
from pdlpy.dialects.format_strings import Attributes
from pdlpy.dialects.reading import MISCOUNTED, RESULT, RESULT_SEGMENTS, SEGMENTS, Reading
from pdlpy.dialects.signature import Group, Signature, divide, grouped
from pdlpy.dialects.syntax import Choice, Directive, Element, Syntax, groups_typed_by
from pdlpy.dialects.traits import Traits
from pdlpy.dialects.type_rules import Constraint, EachOf, Fixed, SameAs, implied_types
from pdlpy.ir.kinds import OpText, ParsedText
from pdlpy.ir.literals.aliases import Aliases
from pdlpy.ir.literals.cursor import AttributeText, LimitError, MalformedError


class CustomForm:
    """A syntax, with the signature that gives the order of its operands and its unwritten types."""

    def __init__(self, syntax: Syntax, signature: Signature | None, traits: Traits) -> None:
        self.syntax = syntax
        self.signature = signature or Signature((), ())
        self.has_signature = signature is not None
        self.traits = traits
        named = tuple(group.name for group in self.signature.operands)
        written, leaves = syntax.groups, syntax.leaves
        # A form may list all operands as one group, where the signature names each.
        self.order = syntax.order or (named if set(named).issuperset(written) else written)
        self.lists_all_as_one = bool(named) and len(written) == 1 and written[0] not in named
        self.segments = self.order if traits.segmented else syntax.segments
        notations = [leaf.notation for leaf in leaves if isinstance(leaf, Directive)]
        self.names_a_body = any(notation.names_a_body for notation in notations)
        self.merges_operands = any(notation.merges for notation in notations)
        self.reorders_operands = (
            tuple(name for name in self.order if name in written) != written
            or any(notation.merges or notation.interleaves for notation in notations)
            or (len(written) > 1 and any(map(_is_in_any_order, syntax.elements)))
        )
        self.typed = {group for element in leaves for group in groups_typed_by(element)}
        self.prefixes = {
            group.name: prefix for group in self.signature.groups if (prefix := _prefix(group))
        }

    def read(self, reading: Reading) -> None:
        for element in self.syntax.elements:
            element.read(reading)
        _finish(reading)
        self._name_each_type(reading)
        for group in self.signature.operands:
            count = len(reading.groups.get(group.name, ()))
            if group.name in reading.groups and not group.holds(count):
                raise MalformedError(f"{group.name} cannot be {count} values")
        self._imply_types(reading)
        if RESULT not in reading.type_texts and self.has_signature:
            self._gather_results(reading)
        if self.segments:
            reading.imply(SEGMENTS, _sizes(reading.groups, self.segments))
        if self.traits.segmented_results:
            names = [group.name for group in self.signature.results]
            reading.imply(RESULT_SEGMENTS, _sizes(reading.type_texts, names))

    def _name_each_type(self, reading: Reading) -> None:
        """Where the text has one list of types, the signature's rules need them by group."""
        lists = [(self.signature.results, RESULT)]
        if self.lists_all_as_one:
            lists.append((self.signature.operands, self.order[0]))
        for groups, name in lists:
            texts = reading.type_texts.get(name, [])
            by_group = grouped(groups, texts, divide(groups, len(texts), evenly=True))
            if by_group and name in reading.type_texts:
                named = {key: list(types) for key, types in by_group.items()}
                reading.type_texts = named | reading.type_texts

    def _imply_types(self, reading: Reading) -> None:
        """One unwritten type can follow from another, so this goes on while it learns any."""
        counts = {
            operand.name: len(reading.groups.get(operand.name, ()))
            for operand in self.signature.operands
        }
        groups = [operand for operand in self.signature.operands if counts[operand.name]]
        groups += self.signature.results
        while waiting := [untyped for untyped in groups if untyped.name not in reading.type_texts]:
            for group in waiting:
                is_counted = group.name in counts or group.least == group.most
                if not (is_counted or isinstance(group.type, EachOf)):
                    continue
                texts = _unwritten_types(group, counts.get(group.name, group.least), reading)
                if texts is not None:
                    reading.type_texts[group.name] = texts
            if not any(group.name in reading.type_texts for group in waiting):
                break

    def _gather_results(self, reading: Reading) -> None:
        """A result's type can stay unknown, but only as long as their number is known."""
        texts: list[str] = []
        for group in self.signature.results:
            if group.name in reading.type_texts:
                texts += reading.type_texts[group.name]
            elif group.least == group.most:
                texts += [""] * group.least
            elif group.name not in self.typed:
                return
        reading.type_texts[RESULT] = texts


def _is_in_any_order(element: Element) -> bool:
    return isinstance(element, Choice) and element.in_any_order


def _prefix(group: Group) -> str:
    if isinstance(group.type, Fixed) and group.type.text.startswith("!"):
        return group.type.text.partition("<")[0]
    return group.type.prefix if isinstance(group.type, Constraint) else ""


def _sizes(members: Mapping[str, Sized], groups: Sequence[str]) -> str:
    return array_text("i32", [str(len(members.get(group, ()))) for group in groups])


def _unwritten_types(group: Group, count: int, reading: Reading) -> list[str] | None:
    # The first three need no type to be parsed, and most ops have only those.
    match group.type:
        case Fixed(text):
            return [text] * count
        case SameAs(source) if reading.type_texts.get(source):
            return reading.type_texts[source][:1] * count
        case EachOf(source) if reading.groups.get(source) and source not in reading.type_texts:
            return None
        case EachOf(source, only_tensors=False):
            return reading.type_texts.get(source, [])
    types = implied_types(group.type, count, reading)
    return None if types is None else [type_.text for type_ in types]


def _finish(reading: Reading) -> None:
    if reading.cursor.accept("loc"):
        reading.cursor.brackets()
    reading.cursor.finish()
    for group, members in reading.groups.items():
        if members and len(reading.type_texts.get(group, members)) != len(members):
            raise MalformedError(MISCOUNTED)


def parse_text(
    text: OpText, forms: Sequence[CustomForm] | None, attributes: Attributes, aliases: Aliases
) -> ParsedText | None:
    """With `forms` of None, the text is in generic form."""
    if forms is None:
        reading = Reading(text, aliases, {})
        read_generic(reading)
        _finish(reading)
        return with_defaults(_parsed(reading, tuple(reading.groups)), attributes)
    for form in forms:
        reading = Reading(text, aliases, form.prefixes)
        try:
            form.read(reading)
            _respell(reading, attributes)
        except LimitError:
            raise
        except MalformedError:
            continue
        return with_defaults(_parsed(reading, form.order, form.syntax.block), attributes)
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
                reading.entries[key] = evolve(entry, text=usual)


def with_defaults(parsed: ParsedText, attributes: Attributes) -> ParsedText:
    for key, definition in attributes.items():
        entry = parsed.entries.get(key)
        if entry is None and definition.default is not None:
            parsed.entries[key] = AttributeText(definition.default, -1, -1)
        elif entry and isinstance(definition.kind, Flag) and entry.text == "false":
            del parsed.entries[key]
    return parsed


def _parsed(reading: Reading, order: Sequence[str], block: Sequence[str] = ()) -> ParsedText:
    parsed = ParsedText(
        entries=reading.entries,
        mentions=reading.mentions,
        payload=reading.payload,
        dictionary=reading.dictionary,
        dictionary_keys=reading.dictionary_keys,
        property_places=reading.property_places,
    )
    if RESULT in reading.type_texts:
        parsed.result_types = [text or None for text in reading.type_texts[RESULT]]
    parsed.operand_types, parsed.operand_order = _in_order(reading, reading.groups, order)
    if len(parsed.operand_types) != reading.mentions and not parsed.operand_order:
        parsed.operand_order = list(range(len(parsed.operand_types)))
    if reading.declared:
        found = _in_order(reading, reading.declared, block or tuple(reading.declared))
        parsed.argument_types, parsed.argument_order = found
    return parsed


def _in_order(
    reading: Reading, groups: Mapping[str, tuple[int, ...]], order: Sequence[str]
) -> tuple[list[str | None], list[int] | None]:
    """The values' types, and their positions in the text unless those are 0, 1, 2 and so on."""
    types: list[str | None] = []
    positions: list[int] = []
    for group in order:
        if members := groups.get(group):
            types += reading.type_texts.get(group) or [None] * len(members)
            positions += members
    return types, None if positions == list(range(len(positions))) else positions
