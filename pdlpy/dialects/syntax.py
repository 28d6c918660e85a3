"""An op's custom syntax as a tree. Each element reads one part of the op's text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pdlpy.dialects.attribute_kinds import AttributeKind
from pdlpy.dialects.directives import Notation
from pdlpy.dialects.reading import RESULT, Reading
from pdlpy.dialects.type_rules import TypeRule, implied_types
from pdlpy.ir.kinds import REGION_MARK
from pdlpy.ir.literals.cursor import TRIVIA, LimitError, MalformedError

_MORE_OPERANDS = re.compile(rf",{TRIVIA}%")


class Word(NamedTuple):
    """Literal text."""

    text: str

    def read(self, reading: Reading) -> None:
        reading.cursor.expect(self.text)


class Operands(NamedTuple):
    """`%group`, or `%group*` for any number. `%group:index` also gives their type."""

    group: str
    many: bool
    type: str

    def read(self, reading: Reading) -> None:
        count = int(reading.cursor.accept("%"))
        if not (count or self.many):
            raise reading.cursor.fail("an operand")
        while count and self.many and reading.cursor.take(_MORE_OPERANDS):
            count += 1
        reading.add_operands(self.group, count, self.type)


class AttributeValue(NamedTuple):
    """`$key`, or `$key:kind`."""

    key: str
    kind: AttributeKind

    def read(self, reading: Reading) -> None:
        reading.imply(self.key, self.kind.read(reading.cursor))


class OneType(NamedTuple):
    """`type(a, b)`: one type, for every value of these groups."""

    groups: tuple[str, ...]

    def read(self, reading: Reading) -> None:
        if len(self.groups) > 1 and reading.cursor.at("("):
            # `(A) -> B` is there to say that the operands and the result differ.
            raise reading.cursor.fail("one type")
        text = reading.cursor.type()
        for group in self.groups:
            reading.set_types(group, [text] * reading.count(group))


class TypeList(NamedTuple):
    """`types(a)`: one type for each value of the group."""

    groups: tuple[str, ...]

    def read(self, reading: Reading) -> None:
        cursor = reading.cursor
        if cursor.at("(") and self.groups == (RESULT,):
            texts = cursor.types()
        else:
            texts = [cursor.type()]
            while cursor.accept(","):
                texts.append(cursor.type())
        for group in self.groups:
            reading.set_types(group, texts)


class Implied(NamedTuple):
    """`implied(group, ...)` reads nothing, and gives a type that is not written."""

    group: str
    rule: TypeRule

    def read(self, reading: Reading) -> None:
        types = implied_types(self.rule, reading.count(self.group), reading)
        if types is None:
            raise MalformedError(f"the type of {self.group} is not known")
        reading.set_types(self.group, [one.text for one in types])


class RegionSlot(NamedTuple):
    """`region`."""

    def read(self, reading: Reading) -> None:
        reading.cursor.expect(REGION_MARK)


class Directive(NamedTuple):
    """One of `directives.NOTATIONS`."""

    notation: Notation
    arguments: tuple[str, ...]

    def read(self, reading: Reading) -> None:
        self.notation.read(reading, *self.arguments)


class OptionalPart(NamedTuple):
    """`[[ ... ]]`."""

    elements: tuple[Element, ...]

    def read(self, reading: Reading) -> None:
        cursor, first = reading.cursor, self.elements[0]
        if type(first) is Word and not cursor.at(first.text):
            return
        last = cursor.last
        before = dict(reading.groups), dict(reading.type_texts), dict(reading.entries)
        try:
            for element in self.elements:
                element.read(reading)
        except LimitError:
            raise
        except MalformedError:
            reading.groups, reading.type_texts, reading.entries = before
            cursor.move(last)


Element = (
    Word
    | Operands
    | AttributeValue
    | OneType
    | TypeList
    | Implied
    | RegionSlot
    | Directive
    | OptionalPart
)


class Found(NamedTuple):
    element: Element
    is_optional: bool


def flattened(elements: Sequence[Element], is_optional: bool = False) -> Iterator[Found]:
    for element in elements:
        if isinstance(element, OptionalPart):
            yield from flattened(element.elements, is_optional=True)
        else:
            yield Found(element, is_optional)


def group_declared_by(element: Element) -> str | None:
    if isinstance(element, Directive) and element.notation.declares_group:
        return element.arguments[0]
    return element.group if isinstance(element, Operands) else None


class Syntax(NamedTuple):
    """One custom form. `order` and `segments` list groups, for a format that has those words."""

    elements: tuple[Element, ...]
    order: tuple[str, ...] = ()
    segments: tuple[str, ...] = ()

    @property
    def groups(self) -> tuple[str, ...]:
        """The groups of operands, in the order of the text."""
        declared = (group_declared_by(found.element) for found in flattened(self.elements))
        return tuple(dict.fromkeys(filter(None, declared)))
