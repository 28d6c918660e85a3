"""Checks that the parts of a definition from a dialect file name only what the others have."""

import re

from pdlpy.dialects import type_rules as rules
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.format_strings import parse_format
from pdlpy.dialects.reading import ALL_OPERANDS, RESULT
from pdlpy.dialects.requirements.pairwise import PAIRWISE
from pdlpy.dialects.signature import Requirement, Signature
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_type

_LIKE_A_DIRECTIVE = re.compile(r"(attr|prop)_?(dict)|(functional)_?(type)")


def check_signature(signature: Signature, definition: OpDefinition) -> None:
    names = [group.name for group in signature.groups]
    shares_result = RESULT in names and [result.name for result in signature.results] != [RESULT]
    if shares_result:
        raise MalformedError("'result' stands for all the results; give this group another name")
    for group in signature.groups:
        if names.count(group.name) > 1:
            raise MalformedError(f"two groups are called {group.name}; rename one of them")
        _check_rule(group.type, names, definition)
    if definition.written and definition.written not in names[: len(signature.operands)]:
        raise MalformedError(f"the op writes to {definition.written}, which is not an operand")
    if definition.traits.usual_result not in (None, "same"):
        parse_type(definition.traits.usual_result or "")
    for requirement in signature.requirements:
        _check_requirement(requirement, names)


def _check_rule(rule: rules.TypeRule, names: list[str], definition: OpDefinition) -> None:
    if isinstance(rule, rules.Fixed):
        parse_type(rule.text)
    elif isinstance(rule, rules.TypeOfAttribute):
        if rule.key not in definition.declared_attributes:
            raise MalformedError(f"${rule.key} needs an 'attribute' line")
    elif not isinstance(rule, rules.Constraint) and rule.group not in names:
        raise MalformedError(f"%{rule.group} is not a group of this signature")
    if isinstance(rule, rules.ShapedLike) and rule.element != "part":
        parse_type(rule.element)


def _check_requirement(requirement: Requirement, names: list[str]) -> None:
    name, arguments = requirement
    if name not in PAIRWISE:
        raise MalformedError(f"'{name}' is not a requirement; there are {', '.join(PAIRWISE)}")
    if len(arguments) != 2 or not set(arguments).issubset(names):
        raise MalformedError(f"{name} needs two groups of this signature")


def check_format(text: str, definition: OpDefinition) -> None:
    signature = definition.signature
    groups = [member.name for member in signature.groups] if signature else []
    written = parse_format(text, groups, definition.declared_attributes).groups
    for word in text.split():
        if re.fullmatch(r"\$\w+", word) and word[1:] not in definition.declared_attributes:
            raise MalformedError(f"{word} needs an 'attribute' line, or a kind, as in {word}:i32")
        if slip := _LIKE_A_DIRECTIVE.fullmatch(word):
            raise MalformedError(
                f"'{word}' would be literal text; write {'-'.join(filter(None, slip.groups()))}"
            )
    if signature is None:
        return
    operands = [group.name for group in signature.operands]
    if written == (ALL_OPERANDS,) and ALL_OPERANDS not in groups:
        return
    for name in written:
        if name not in operands:
            raise MalformedError(f"%{name} is not an operand in the op's signature")
    for group in signature.operands:
        if group.least and group.name not in written:
            raise MalformedError(f"the syntax leaves out the operand %{group.name}")
