"""Checks an op against its definition, and works out the result types that it implies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeVar

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.reading import RESULT_SEGMENTS, SEGMENTS
from pdlpy.dialects.requirements import REQUIREMENTS
from pdlpy.dialects.signature import Group, divide, fit, grouped
from pdlpy.dialects.type_rules import Constraint, implied_types
from pdlpy.ir.attributes import Attribute, integers_of
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.types import Type, with_element
from pdlpy.source import plural, shorten

Item = TypeVar("Item")


def operand_groups(
    definition: OpDefinition, operands: Sequence[Item], segments: Attribute | None
) -> dict[str, Sequence[Item]] | None:
    """The operands by the name of their group, or None if they do not fit the signature."""
    if definition.signature is None:
        return None
    is_segmented = definition.traits.segmented
    return _divided(definition.signature.operands, operands, is_segmented, segments)


def _divided(
    groups: Sequence[Group], items: Sequence[Item], is_segmented: bool, segments: Attribute | None
) -> dict[str, Sequence[Item]] | None:
    counts = integers_of(segments)
    if not is_segmented or counts is None:
        return grouped(groups, items, divide(groups, len(items), evenly=not is_segmented))
    return grouped(groups, items, counts if fit(groups, counts, len(items)) else None)


class Candidate:
    """The types and attributes that an op would have, to be held against its definition."""

    def __init__(
        self,
        definition: OpDefinition,
        operands: Sequence[Type],
        attributes: Mapping[str, Attribute],
    ) -> None:
        self._definition = definition
        self._operands = operands
        self._attributes = attributes
        self._groups = operand_groups(definition, operands, attributes.get(SEGMENTS))

    def types(self, group: str) -> Sequence[Type]:
        return (self._groups or {}).get(group, ())

    def attribute(self, key: str) -> Attribute | None:
        if key in self._attributes or key not in self._definition.attributes:
            return self._attributes.get(key)
        default = self._definition.attributes[key].default
        return parse_attribute(default) if default else None

    def indexing_maps(self) -> Attribute | None:
        fixed = self._definition.maps
        return parse_attribute(fixed) if fixed else self.attribute("indexing_maps")

    def implied_results(self) -> list[Type] | None:
        signature = self._definition.signature
        if signature is None or self._groups is None:
            return None
        usual = self._definition.traits.usual_result
        if usual and len(set(self._operands)) == 1:
            type_ = self._operands[0]
            return [type_ if usual == "same" else parse_type(with_element(type_, usual))]
        found = [implied_types(group.type, 1, self) for group in signature.results]
        return None if None in found else [one for types in found for one in types or ()]

    def fault(self, results: Sequence[Type]) -> str | None:
        """How the op would break its definition, in words that follow its name."""
        definition, signature = self._definition, self._definition.signature
        if definition.traits.segmented and SEGMENTS not in self._attributes:
            return f"needs the attribute {SEGMENTS}"
        if definition.is_exact and (fault := self._attribute_fault()):
            return fault
        if signature is None:
            return None
        segments = self._attributes.get(RESULT_SEGMENTS)
        by_group = _divided(signature.results, results, segments is not None, segments)
        if self._groups is None or by_group is None:
            return self._count_fault(results) if definition.is_exact else None
        self._groups = self._groups | by_group
        for group in signature.groups:
            if fault := self._type_fault(group, is_result=group.name in by_group):
                return fault
        for name, arguments in signature.requirements:
            check = REQUIREMENTS[name]
            if not check.holds(self, *arguments):
                types = f"({_listed(self._operands)}) -> ({_listed(results)})"
                return f"cannot have the type {types}: {check.wording.format(*arguments)}"
        return None

    def _attribute_fault(self) -> str | None:
        for key, (kind, required, *_) in self._definition.attributes.items():
            attribute = self._attributes.get(key)
            if attribute is None and required:
                return f"needs the attribute {key}"
            if attribute is not None and not kind.accepts(attribute):
                return f"needs {kind.description} as {key}, not {shorten(attribute.text)}"
        for key in self._attributes if self._definition.traits.only_prefixed else ():
            if "." not in key and key not in self._definition.attributes:
                return f"cannot have '{key}'; it needs a name with a dialect, such as 'my.{key}'"
        return None

    def _count_fault(self, results: Sequence[Type]) -> str:
        if self._groups is None:
            divided = " as its segments divide them" if self._definition.traits.segmented else ""
            return f"cannot have {plural(len(self._operands), 'operand')}{divided}"
        return f"cannot have {plural(len(results), 'result')}"

    def _type_fault(self, group: Group, is_result: bool) -> str | None:
        given = self.types(group.name)
        if isinstance(group.type, Constraint):
            for type_ in given:
                if not group.type.accepts(type_):
                    return f"cannot have {type_} as {group.name}; it needs {group.type.description}"
            return None
        implied = implied_types(group.type, len(given), self)
        if implied is None or list(implied) == list(given):
            return None
        if is_result:
            return f"would have type {_listed(implied) or '()'}, not {_listed(given) or '()'}"
        operands = _listed(self._operands)
        return f"cannot take operands of types {operands}: {group.name} must be {_listed(implied)}"


def _listed(types: Sequence[Type]) -> str:
    return shorten(", ".join(map(str, types)), 200)
