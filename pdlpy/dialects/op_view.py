"""An op as the rules of its definition see it: types by group, attributes, and constants."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeVar

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.reading import DYNAMIC
from pdlpy.dialects.signature import Group, divide, fit, grouped
from pdlpy.ir.attributes import Attribute, integers_of, items_of, string_of
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type

Item = TypeVar("Item")
Shape = tuple[int | None, ...]
"""None stands for a size that is known only when the program runs."""


class UnmetError(Exception):
    """An op breaks a rule of its definition. The message says what must hold."""


def need(holds: object, wording: str) -> None:
    if not holds:
        raise UnmetError(wording)


def divided(
    groups: Sequence[Group], items: Sequence[Item], is_segmented: bool, segments: Attribute | None
) -> dict[str, Sequence[Item]] | None:
    """The items by the name of their group, or None if they do not fit the groups."""
    counts = integers_of(segments)
    if not is_segmented or counts is None:
        return grouped(groups, items, divide(groups, len(items), evenly=not is_segmented))
    return grouped(groups, items, counts if fit(groups, counts, len(items)) else None)


class OpView:
    """A rule runs only once each attribute has its kind and each type meets its constraint."""

    def __init__(
        self,
        definition: OpDefinition,
        groups: Mapping[str, Sequence[Type]],
        attributes: Mapping[str, Attribute],
        constants: Mapping[str, Sequence[Attribute | None]] | None = None,
    ) -> None:
        self.definition = definition
        self._groups = groups
        self._attributes = attributes
        self._constants = constants or {}

    def types(self, group: str) -> Sequence[Type]:
        return self._groups.get(group, ())

    def type(self, group: str) -> Type:
        """Of the group's first value."""
        need(self.types(group), f"{group} must have a value")
        return self.types(group)[0]

    def shape(self, group: str) -> Shape:
        shape = self.type(group).shape
        if shape is None:
            raise UnmetError(f"{group} must have a rank")
        return shape

    def attribute(self, key: str) -> Attribute | None:
        if key in self._attributes or key not in self.definition.attributes:
            return self._attributes.get(key)
        default = self.definition.attributes[key].default
        return parse_attribute(default) if default else None

    def integer(self, key: str) -> int:
        """0 if it is left out, and 1 for `true`."""
        attribute = self.attribute(key)
        return int(attribute.value) if attribute else 0

    def integers(self, key: str) -> tuple[int, ...]:
        return integers_of(self.attribute(key)) or ()

    def sizes(self, key: str) -> Shape:
        """A list in which some numbers are given by operands."""
        return tuple(None if number == DYNAMIC else number for number in self.integers(key))

    def items(self, key: str) -> tuple[Attribute, ...]:
        attribute = self.attribute(key)
        return (attribute and items_of(attribute)) or ()

    def word(self, key: str) -> str | None:
        """A string, or the case of an enum."""
        attribute = self.attribute(key)
        if attribute is None:
            return None
        return self.definition.kind_of(key).word_for(attribute) or string_of(attribute)

    def constant(self, group: str, position: int = 0) -> Attribute | None:
        """The value of an operand, if a constant gives it."""
        assert self.definition.traits.reads_constants, "without the trait, none are looked up"
        values = self._constants.get(group, ())
        return values[position] if position < len(values) else None
