"""Translates an op's operands and results, and the traits that tie their types together."""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from itertools import product

from pdlpy.dialects.signature import parse_type_rule
from pdlpy.dialects.tablegen.members import Member, Members, Role
from pdlpy.dialects.tablegen.predicates import ANY, UNKNOWN, condition_of
from pdlpy.dialects.tablegen.records import Record, squeezed
from pdlpy.dialects.type_rules import Fixed

_SAME = re.compile(r"\$_self|cast<Type>\(\$_self\)")
_ELEMENT = re.compile(
    r"cast<(?:Shaped|Tensor|RankedTensor|MemRef|BaseMemRef|Vector|Complex)Type>\(\$_self\)"
    r"\.getElementType\(\)"
)
_BOOLS = re.compile(
    r"(?:::)?getI1SameShape\(\$_self\)"
    r"|cast<ShapedType>\(\$_self\)\.clone\(IntegerType::get\(\$_self\.getContext\(\),1\)\)"
)
_REQUIREMENTS = {
    "SameOperandsAndResultElementType": "same_dtype",
    "SameOperandsAndResultShape": "compatible_shape",
    "SameOperandsAndResultType": "same_dtype compatible_shape",
}


class TypeTies:
    """How each group's type follows from another's, and what is left to require.

    `written` names the groups whose types the op's custom form has.
    """

    def __init__(self, members: Members, traits: Sequence[Record], written: Set[str]) -> None:
        self.members = members
        self.rules: dict[str, str] = {}
        self.requirements: list[str] = []
        self.implied: list[str] = []  # words that end the format, to pass a written type on
        self._written = written
        for names in _merged(self._equal_names(traits)):
            self._tie(names)
        for trait in traits:
            self._derive(trait)

    def signature(self, name_for: Callable[[Record], str]) -> str:
        sides = (self.members.of_role(role) for role in (Role.OPERAND, Role.RESULT))
        operands, results = (
            ", ".join(self._group(member, name_for) for member in side) for side in sides
        )
        where = f" where {' '.join(self.requirements)}" if self.requirements else ""
        return f"{operands} -> {results}".strip() + where

    def _group(self, member: Member, name_for: Callable[[Record], str]) -> str:
        own = condition_of(member.constraint)
        if not _is_fixed(own):
            own = self.rules.get(member.name) or name_for(member.constraint)
        return member.name + member.mark + ("" if own in (ANY, UNKNOWN) else f": {own}")

    def _equal_names(self, traits: Sequence[Record]) -> Iterator[list[str]]:
        operands = self.members.of_role(Role.OPERAND)
        ods_names = {member.name: name for name, member in self.members.by_name.items()}
        for trait in traits:
            native = trait.text("trait")
            # That trait allows shapes that differ in a `?`, which only some forms can write.
            can_differ = sum(value.name in self._written for value in self.members.values) > 1
            if native == "SameOperandsAndResultType" and not can_differ:
                yield [ods_names[value.name] for value in self.members.values]
            elif native == "SameTypeOperands":
                yield [ods_names[operand.name] for operand in operands]
            elif native in _REQUIREMENTS:
                self._require(_REQUIREMENTS[native].split())
            elif trait.is_a("AllTypesMatch"):
                yield trait.texts("values")
            elif _SAME.fullmatch(squeezed(trait.text("transformer"))):
                yield [trait.text("lhs"), trait.text("rhs")]

    def _require(self, names: Sequence[str]) -> None:
        operands, results = self.members.of_role(Role.OPERAND), self.members.of_role(Role.RESULT)
        for operand, result, name in product(operands, results, names):
            requirement = f"{name}({operand.name}, {result.name})"
            if requirement not in self.requirements:
                self.requirements.append(requirement)

    def _tie(self, names: set[str]) -> None:
        """All take the type of the first operand, or else of an attribute, or else of a result."""
        tied = [member for name, member in self.members.by_name.items() if name in names]
        keys = [key for key in self.members.attributes if key in names]
        if not tied:
            return
        source = next((member for member in tied if not member.mark), tied[0])
        if keys and source.role is Role.RESULT:
            self.rules |= {member.name: f"${keys[0]}" for member in tied if not member.mark}
            return
        reference = f"each(%{source.name})" if source.mark else f"%{source.name}"
        self.rules |= {member.name: reference for member in tied if member is not source}
        written = [member for member in tied if member.name in self._written]
        if written and source not in written:
            each = ", each" if source.mark else ""
            self.implied.append(f"implied({source.name}, %{written[0].name}{each})")

    def _derive(self, trait: Record) -> None:
        source, target = (self.members.by_name.get(trait.text(side)) for side in ("lhs", "rhs"))
        code = squeezed(trait.text("transformer"))
        if source is None or target is None or source.mark or target.name in self.rules:
            return
        if _ELEMENT.fullmatch(code):
            self.rules[target.name] = f"dtype(%{source.name})"
        elif _BOOLS.fullmatch(code):
            self.rules[target.name] = f"like(%{source.name}, i1)"


def _is_fixed(condition: str) -> bool:
    return " " not in condition and isinstance(parse_type_rule(condition), Fixed)


def _merged(lists: Iterator[list[str]]) -> list[set[str]]:
    """Two sets of equal types that share a member are one."""
    sets: list[set[str]] = []
    for names in map(set, lists):
        sharing = [tied for tied in sets if tied & names]
        sets = [tied for tied in sets if tied not in sharing] + [names.union(*sharing)]
    return sets
