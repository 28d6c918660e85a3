"""Translates an `assemblyFormat` into a format in pdlpy's notation."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from pdlpy.dialects.format_strings import is_literal
from pdlpy.dialects.reading import ALL_OPERANDS, RESULT
from pdlpy.dialects.tablegen.assembly_syntax import FormatElement, parse_assembly_format
from pdlpy.dialects.tablegen.custom import translate_custom
from pdlpy.dialects.tablegen.members import Member, Members, Role
from pdlpy.dialects.tablegen.records import UntranslatableError

_PLAIN = {
    "attr-dict": "attr-dict",
    "attr-dict-with-keyword": "attr-dict(attributes)",
    "prop-dict": "prop-dict",
}


class _Position(Enum):
    """Where an element stands, which decides whether it may be left out."""

    ANYWHERE = auto()
    FIRST = auto()  # in an optional group, which is there only if this is
    ANCHOR = auto()  # later in such a group, and the reason that the group is printed


class _Argument(NamedTuple):
    """An argument of a custom directive. `is_type` is for `type($name)`."""

    name: str
    is_type: bool = False


class AssemblyFormat:
    """The translation of one op's format.

    An optional clause with a C++ parser is left out, and noted in `dropped`. An op that has that
    clause then fits no form, and stays opaque.
    """

    def __init__(self, text: str, members: Members, dialect: str) -> None:
        self.members = members
        self.dialect = dialect
        self.written: set[str] = set()  # the groups whose types it has
        self.dropped: list[str] = []
        self.lists_all_as_one = False
        self.text = self._sequence(parse_assembly_format(text))

    def _sequence(self, nodes: Sequence[FormatElement], is_group: bool = False) -> str:
        words = []
        for position, node in enumerate(nodes):
            place = _Position.ANCHOR if node.is_anchor else _Position.ANYWHERE
            words.append(
                self._element(node, _Position.FIRST if is_group and not position else place)
            )
        return " ".join(filter(None, words))

    def _element(self, node: FormatElement, place: _Position) -> str:
        head = node.head
        if node.is_literal:
            return head[1:-1] if is_literal(head[1:-1]) else head
        if head.startswith("$"):
            return self._variable(head[1:], place)
        if head.startswith("custom<"):
            arguments = [self._argument(nodes[0]) for nodes in node.arguments if nodes]
            self.written |= {argument.name for argument in arguments if argument.is_type}
            names = [argument.name for argument in arguments]
            return translate_custom(head[len("custom<") : -1], names, self.dialect)
        match head:
            case "(":
                return self._group(node.arguments)
            case "oilist":
                return self._clauses(node.arguments)
            case "qualified":
                word = self._element(inner := _only(node), place)
                return f"{word}:" if inner.head[1:] in self.members.attributes else word
            case "type":
                return self._types(_only(node).head, place)
            case "functional-type" if len(node.arguments) == 2:
                inputs, outputs = (self._groups(nodes[0].head) for nodes in node.arguments)
                return f"functional-type({', '.join(inputs)} -> {', '.join(outputs)})"
            case "operands":
                return self._all_operands(place)
            case "regions" | "successors":
                return f"{head}()"
        if head not in _PLAIN:
            raise UntranslatableError(f"its assemblyFormat has '{head}'")
        return _PLAIN[head]

    def _group(self, branches: Sequence[Sequence[FormatElement]]) -> str:
        if branches[1:]:
            first, second = self._sequence(branches[0], True), self._sequence(branches[1])
            return f"{{{{ {first} || {second} }}}}"
        clause = self._clause(branches[0])
        return f"[[ {clause} ]]" if clause else ""

    def _clauses(self, clauses: Sequence[Sequence[FormatElement]]) -> str:
        # A flag that is all of its clause is not printed. `a` would also match the start of `a2`.
        anchored = [
            [*clause[:-1], clause[-1]._replace(is_anchor=len(clause) == 2)]
            for clause in clauses
            if clause
        ]
        anchored.sort(key=lambda nodes: nodes[0].head[-2].isdigit(), reverse=True)
        parts = list(filter(None, map(self._clause, anchored)))
        return f"{{{{ {' || '.join(parts)} }}}}*" if parts else ""

    def _clause(self, nodes: Sequence[FormatElement]) -> str:
        try:
            return self._sequence(nodes, is_group=True)
        except UntranslatableError as error:
            if not nodes[0].is_literal:
                raise
            self.dropped.append(str(error))
            return ""

    def _member(self, name: str) -> Member:
        if name not in self.members.by_name:
            raise UntranslatableError(f"its assemblyFormat names ${name}, which it does not have")
        return self.members.by_name[name]

    def _variable(self, name: str, place: _Position) -> str:
        if name in self.members.attributes:
            return self._attribute(name, place)
        member = self._member(name)
        if member.role is Role.REGION:
            return "regions()" if member.mark else "region"
        if member.role is Role.SUCCESSOR:
            return "successors()" if member.mark else "successor()"
        if member.lengths_key:
            return f"nested({member.name}, {member.lengths_key})"
        if member.mark == "*":
            return f"%{member.name}{'+' if place is _Position.FIRST else '*'}"
        may_be_missing = member.mark and place is _Position.ANYWHERE
        return f"[[ %{member.name} ]]" if may_be_missing else f"%{member.name}"

    def _attribute(self, key: str, place: _Position) -> str:
        attribute = self.members.attributes[key]
        if not attribute.is_readable:
            raise UntranslatableError(f"the attribute {key} has a syntax of its own")
        word = f"{attribute.keyword} < ${key} >" if attribute.keyword else f"${key}"
        if attribute.kind in ("unit", "flag") and place is not _Position.ANCHOR:
            word = f"unit {word}"
        may_be_missing = attribute.is_optional and place is _Position.ANYWHERE
        return f"[[ {word} ]]" if may_be_missing else word

    def _all_operands(self, place: _Position) -> str:
        operands = self.members.of_role(Role.OPERAND)
        if any(operand.mark for operand in operands[:-1]):
            self.lists_all_as_one = True
            return f"%{ALL_OPERANDS}{'+' if place is _Position.FIRST else '*'}"
        names = list(self.members.by_name)
        words = " , ".join(f"%{operand.name}" for operand in operands if not operand.mark)
        if not (operands and operands[-1].mark):
            return words
        if not words:
            return self._variable(names[0], place)
        return f"{words} [[ , %{operands[-1].name}{'+' if operands[-1].mark == '*' else ''} ]]"

    def _groups(self, head: str) -> list[str]:
        """The groups that `$name`, `operands` or `results` stands for. Their types get written."""
        role = {"operands": Role.OPERAND, "results": Role.RESULT}.get(head)
        members = self.members.of_role(role) if role else [self._member(head[1:])]
        self.written |= {member.name for member in members}
        if role is Role.RESULT:
            return [RESULT]
        return (
            [ALL_OPERANDS]
            if role and self.lists_all_as_one
            else [member.name for member in members]
        )

    def _types(self, head: str, place: _Position) -> str:
        groups = self._groups(head)
        if not head.startswith("$"):
            listed = ", ".join(groups)
            return f"all-types({listed})" if groups[1:] else f"types({listed})" if groups else ""
        member = self._member(head[1:])
        if member.lengths_key:
            return f"nested-types({member.name})"
        is_one = not member.mark or (member.mark == "?" and place is not _Position.ANYWHERE)
        return f"type({member.name})" if is_one else f"types({member.name})"

    def _argument(self, node: FormatElement) -> _Argument:
        if node.head in ("type", "ref", "qualified"):
            inner = self._argument(_only(node))
            is_type = node.head != "ref" and (inner.is_type or node.head == "type")
            return inner._replace(is_type=is_type)
        member = self.members.by_name.get(node.head[1:]) if node.head.startswith("$") else None
        return _Argument(member.name if member else node.head.strip('$"'))


def _only(node: FormatElement) -> FormatElement:
    if len(node.arguments) != 1 or len(node.arguments[0]) != 1:
        raise UntranslatableError(f"its assemblyFormat needs one argument for '{node.head}'")
    return node.arguments[0][0]
