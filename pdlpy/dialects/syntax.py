"""An op's custom syntax as a tree. Each element reads one part of the op's text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pdlpy.dialects.attribute_kinds import AttributeKind, Constrained
from pdlpy.dialects.directives.pieces import Notation, read_region, read_types
from pdlpy.dialects.reading import Reading
from pdlpy.dialects.type_rules import TypeRule, implied_types
from pdlpy.ir.literals.cursor import TRIVIA, Cursor, MalformedError
from pdlpy.records import frozen

_MORE_OPERANDS = re.compile(rf",{TRIVIA}%")


@frozen
class Word:
    """Literal text."""

    text: str

    def read(self, reading: Reading) -> None:
        reading.cursor.expect(self.text)


@frozen
class Operands:
    """`%group`; `%group*` for any number; `%group+` for some. `%group:index` gives their type."""

    group: str
    many: bool
    may_be_empty: bool
    type: str

    def read(self, reading: Reading) -> None:
        count = int(reading.cursor.accept("%"))
        if not (count or self.may_be_empty):
            raise reading.cursor.fail("an operand")
        while count and self.many and reading.cursor.take(_MORE_OPERANDS):
            count += 1
        reading.add_operands(self.group, count, self.type)


@frozen
class AttributeValue:
    """`$key`, or `$key:kind`."""

    key: str
    kind: AttributeKind

    def read(self, reading: Reading) -> None:
        text = self.kind.read(reading.cursor)
        # Where the attribute is optional, this tells it from whatever else stands there.
        is_constrained = isinstance(self.kind, Constrained)
        if is_constrained and not self.kind.accepts(reading.aliases.attribute(text)):
            raise reading.cursor.fail(self.kind.description)
        reading.imply(self.key, text)


@frozen
class OneType:
    """`type(a, b)`: one type, for every value of these groups."""

    groups: tuple[str, ...]

    def read(self, reading: Reading) -> None:
        if len(self.groups) > 1 and reading.cursor.at("("):
            # `(A) -> B` is there to say that the operands and the result differ.
            raise reading.cursor.fail("one type")
        text = reading.type(self.groups[0] if self.groups else "")
        for group in self.groups:
            reading.set_types(group, [text] * reading.count(group))


@frozen
class TypeList:
    """`types(a)`: one type for each value of the group."""

    groups: tuple[str, ...]

    def read(self, reading: Reading) -> None:
        first = self.groups[0]
        if first not in reading.groups and _at_enclosed_list(reading.cursor):
            texts = reading.cursor.types()
        else:
            count = len(reading.groups[first]) if first in reading.groups else None
            texts = read_types(reading, first, count)
        for group in self.groups:
            reading.set_types(group, texts)


def _at_enclosed_list(cursor: Cursor) -> bool:
    """`(a, b)`, as opposed to one function type, `(a, b) -> c`."""
    if not cursor.at("("):
        return False
    last = cursor.last
    cursor.brackets()
    is_function = cursor.at("->")
    cursor.move(last)
    return not is_function


@frozen
class Implied:
    """`implied(group, ...)` reads nothing, and gives a type that is not written."""

    group: str
    rule: TypeRule

    def read(self, reading: Reading) -> None:
        types = implied_types(self.rule, reading.count(self.group), reading)
        if types is None:
            raise MalformedError(f"the type of {self.group} is not known")
        reading.set_types(self.group, [type_.text for type_ in types])


@frozen
class RegionSlot:
    """`region`."""

    def read(self, reading: Reading) -> None:
        read_region(reading)


@frozen
class Directive:
    """One of the notations in `directives`."""

    notation: Notation
    arguments: tuple[str, ...]

    def read(self, reading: Reading) -> None:
        self.notation.read(reading, *self.arguments)


@frozen
class OptionalPart:
    """`[[ ... ]]`."""

    elements: tuple[Element, ...]

    def read(self, reading: Reading) -> None:
        if not self.fits(reading) and isinstance(self.elements[0], RegionSlot):
            reading.missing_region = reading.cursor.pos

    def fits(self, reading: Reading) -> bool:
        first = self.elements[0] if self.elements else None
        if type(first) is Word and not reading.cursor.at(first.text):
            return False
        return reading.attempt(self._read_all)

    def _read_all(self, reading: Reading) -> None:
        for element in self.elements:
            element.read(reading)


@frozen
class Choice:
    """`{{ a || b }}` is the first that fits. `{{ a || b }}*` is each at most once, in any order."""

    parts: tuple[OptionalPart, ...]
    in_any_order: bool

    def read(self, reading: Reading) -> None:
        left = list(self.parts)
        while True:
            fitting = next((at for at, part in enumerate(left) if part.fits(reading)), None)
            if fitting is None or not self.in_any_order:
                break
            del left[fitting]
        if fitting is None and not self.in_any_order:
            raise reading.cursor.fail("one of several forms")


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
    | Choice
)


class Leaf(NamedTuple):
    element: Element
    is_optional: bool


def flattened(elements: Sequence[Element], is_optional: bool = False) -> Iterator[Leaf]:
    for element in elements:
        if isinstance(element, OptionalPart):
            yield from flattened(element.elements, is_optional=True)
        elif isinstance(element, Choice):
            yield from flattened(element.parts)
        else:
            yield Leaf(element, is_optional)


def groups_declared_by(element: Element) -> tuple[str, ...]:
    """Groups of operands."""
    if isinstance(element, Directive):
        return element.arguments[element.notation.groups]
    return (element.group,) if isinstance(element, Operands) else ()


def groups_typed_by(element: Element) -> tuple[str, ...]:
    if isinstance(element, Directive):
        return element.arguments[element.notation.typed]
    if isinstance(element, Implied):
        return (element.group,)
    return element.groups if isinstance(element, OneType | TypeList) else ()


@frozen
class Syntax:
    """One custom form. `order`, `segments` and `block` list groups, if its format has them."""

    elements: tuple[Element, ...]
    order: tuple[str, ...] = ()
    segments: tuple[str, ...] = ()
    block: tuple[str, ...] = ()  # a region's arguments, in MLIR's order

    @property
    def leaves(self) -> list[Element]:
        return [found.element for found in flattened(self.elements)]

    @property
    def groups(self) -> tuple[str, ...]:
        """The groups of operands, in the order of the text."""
        return tuple(
            dict.fromkeys(name for leaf in self.leaves for name in groups_declared_by(leaf))
        )
