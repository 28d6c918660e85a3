"""Checks an op against its definition, and works out the result types that it implies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.op_view import Item, OpView, UnmetError, divided
from pdlpy.dialects.reading import RESULT_SEGMENTS, SEGMENTS
from pdlpy.dialects.signature import Group
from pdlpy.dialects.type_rules import Constraint, implied_types
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type, with_element
from pdlpy.source import plural, shorten


def operand_groups(
    definition: OpDefinition, operands: Sequence[Item], segments: Attribute | None
) -> dict[str, Sequence[Item]] | None:
    """The operands by the name of their group, or None if they do not fit the signature."""
    if definition.signature is None:
        return None
    return divided(definition.signature.operands, operands, definition.traits.segmented, segments)


class Candidate(OpView):
    """The types and attributes that an op would have, to be held against its definition.

    `constants` has, for each operand, the value of the constant that gives it, or None.
    """

    def __init__(
        self,
        definition: OpDefinition,
        operands: Sequence[Type],
        attributes: Mapping[str, Attribute],
        constants: Sequence[Attribute | None] = (),
    ) -> None:
        segments = attributes.get(SEGMENTS)
        groups = operand_groups(definition, operands, segments)
        known = operand_groups(definition, constants, segments) if constants else None
        super().__init__(definition, groups or {}, attributes, known)
        self._operands = operands
        self._operands_fit = groups is not None

    def implied_results(self) -> list[Type] | None:
        signature = self.definition.signature
        if signature is None or not self._operands_fit:
            return None
        usual = self.definition.traits.usual_result
        if usual and len(set(self._operands)) == 1:
            type_ = self._operands[0]
            return [type_ if usual == "same" else parse_type(with_element(type_, usual))]
        found = [implied_types(group.type, 1, self) for group in signature.results]
        return None if None in found else [member for types in found for member in types or ()]

    def fault(self, results: Sequence[Type]) -> str | None:
        """How the op would break its definition, in words that follow its name."""
        definition, signature = self.definition, self.definition.signature
        if definition.is_exact and (fault := self._attribute_fault()):
            return fault
        if definition.traits.segmented and SEGMENTS not in self._attributes:
            return f"needs the attribute {SEGMENTS}"
        if signature is None:
            return None
        segments = self._attributes.get(RESULT_SEGMENTS)
        if definition.traits.segmented_results and segments is None:
            return f"needs the attribute {RESULT_SEGMENTS}"
        by_group = divided(signature.results, results, segments is not None, segments)
        if not self._operands_fit or by_group is None:
            return self._count_fault(results) if definition.is_exact else None
        self._groups = {**self._groups, **by_group}
        for group in signature.groups:
            if fault := self._type_fault(group, is_result=group.name in by_group):
                return fault
        return self._unmet_requirement(results) if definition.requirements else None

    def _unmet_requirement(self, results: Sequence[Type]) -> str | None:
        from pdlpy.dialects.requirements import requirement_named  # most runs make no op

        try:
            for name, arguments in self.definition.requirements:
                requirement_named(name)(self, *arguments)
        except (UnmetError, MalformedError) as error:
            types = f"({_listed(self._operands)}) -> ({_listed(results)})"
            return f"cannot have the type {types}: {error}"
        return None

    def _attribute_fault(self) -> str | None:
        definition = self.definition
        for key, wanted in definition.attributes.items():
            if wanted.required and key not in self._attributes:
                return f"needs the attribute {key}"
        for key, attribute in self._attributes.items():
            if fault := definition.attribute_named(key).fault(key, attribute):
                return fault
        if not definition.traits.only_prefixed:
            return None
        for key in self._attributes:
            if "." not in key and key not in definition.attributes:
                return f"cannot have '{key}'; it needs a name with a dialect, such as 'my.{key}'"
        return None

    def _count_fault(self, results: Sequence[Type]) -> str:
        if not self._operands_fit:
            how = " as its segments divide them" if self.definition.traits.segmented else ""
            return f"cannot have {plural(len(self._operands), 'operand')}{how}"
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
