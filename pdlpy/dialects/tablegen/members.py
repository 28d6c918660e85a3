"""An op's operands, results, attributes, regions and successors, by the names that ODS gives."""

from collections.abc import Callable
from enum import Enum, auto

from pdlpy.dialects.reading import RESULT
from pdlpy.dialects.tablegen.attributes import OdsAttribute, translate_attribute
from pdlpy.dialects.tablegen.records import DagArgument, Record
from pdlpy.records import frozen


class Role(Enum):
    OPERAND = auto()
    RESULT = auto()
    REGION = auto()
    SUCCESSOR = auto()


@frozen
class Member:
    """`mark` is as in a signature: empty for one value, `?` for none or one, `*` for any number."""

    name: str
    role: Role
    mark: str
    constraint: Record
    effects: tuple[str, ...] = ()  # such as `Read`
    lengths_key: str = ""  # for a list of lists, the attribute that holds their lengths


class Members:
    """`by_name` has ODS's names. A member's own name differs where pdlpy needs another."""

    def __init__(self, op: Record, name_for: Callable[[Record], str]) -> None:
        self.by_name: dict[str, Member] = {}
        self.attributes: dict[str, OdsAttribute] = {}
        self._results = op.count("results")
        for item in op.named("arguments"):
            constraint = item.record.get("constraint") or item.record
            if constraint.is_a("Attr", "Property"):
                self.attributes[item.name] = translate_attribute(constraint, name_for)
            else:
                self._add(item, Role.OPERAND)
        for field, role in ("results", Role.RESULT), ("regions", Role.REGION):
            for item in op.named(field):
                self._add(item, role)
        for item in op.named("successors"):
            self._add(item, Role.SUCCESSOR)

    def of_role(self, role: Role) -> list[Member]:
        return [member for member in self.by_name.values() if member.role is role]

    @property
    def values(self) -> list[Member]:
        return self.of_role(Role.OPERAND) + self.of_role(Role.RESULT)

    def _add(self, item: DagArgument, role: Role) -> None:
        constraint = item.record.get("constraint") or item.record
        is_only_result = role is Role.RESULT and self._results == 1
        position = len(self.of_role(role))
        name = item.name or (RESULT if is_only_result else f"{role.name.lower()}{position}")
        own_name = f"{name}_" if name == RESULT and not is_only_result else name
        mark, lengths_key = "", constraint.text("segmentAttrName")
        if constraint.is_a("Variadic", "VariadicRegion", "VariadicSuccessor"):
            mark = "*"
        elif constraint.is_a("Optional"):
            mark = "?"
        if mark:
            constraint = constraint.get("baseType") or constraint
        decorators = item.record.all("decorators")
        effects = tuple(decorator.text("effect").rpartition("::")[2] for decorator in decorators)
        self.by_name[name] = Member(own_name, role, mark, constraint, effects, lengths_key)
