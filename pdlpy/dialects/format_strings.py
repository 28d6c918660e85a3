"""Parses a format string to a syntax tree, and checks the names in it. See docs/reading.md."""

import re
from collections.abc import Iterable

from pdlpy.dialects import syntax
from pdlpy.dialects import type_rules as rules
from pdlpy.dialects.attribute_kinds import kind_spelt
from pdlpy.dialects.directives import NOTATIONS
from pdlpy.dialects.reading import RESULT
from pdlpy.dialects.signature import parse_type_rule
from pdlpy.dialects.syntax import Element, Syntax, flattened
from pdlpy.ir.literals.cursor import MalformedError

_WORD = re.compile(r"[a-z-]+\([^()]*\)|\S+")
_LEAST_ARGUMENTS = {"implied": 2, "type": 1, "types": 1, "tensors": 1, "each-result": 1}
_LISTS = ("order", "segments")


def parse_format(text: str, results: Iterable[str] = ()) -> Syntax:
    """`results` names the groups of results that the op's signature has."""
    nested: list[list[Element]] = [[]]
    lists: dict[str, tuple[str, ...]] = {}
    for word in _WORD.findall(text):
        name, arguments = _split(word)
        if word == "[[":
            nested.append([])
        elif word == "]]" and len(nested) > 1:
            if elements := tuple(nested.pop()):
                nested[-1].append(syntax.OptionalPart(elements))
        elif name in _LISTS and arguments:
            lists[name] = arguments
        else:
            nested[-1].append(_element(word))
    if len(nested) > 1:
        raise MalformedError("'[[' is never closed")
    parsed = Syntax(tuple(nested[0]), **lists)
    _check_names(parsed, results)
    return parsed


def _split(word: str) -> tuple[str, tuple[str, ...]]:
    name, _, listed = word.removesuffix(")").partition("(")
    return name, tuple(part.strip() for part in listed.split(",") if part.strip())


def _element(word: str) -> Element:
    if word[0] in "%$":
        name, _, detail = word[1:].partition(":")
        if not re.fullmatch(r"\w+\*?", name) or word[-1] in ",)]":
            raise MalformedError(f"'{word}' is not one word; put spaces around punctuation")
        if word[0] == "$":
            return syntax.AttributeValue(name, kind_spelt(detail))
        return syntax.Operands(name.rstrip("*"), name.endswith("*"), detail)
    name, arguments = _split(word)
    if name not in (*NOTATIONS, *_LEAST_ARGUMENTS, "region", "any-type"):
        if name and "(" in word:
            raise MalformedError(f"'{name}' is not a directive; put spaces around literal brackets")
        return syntax.Word(word)
    if "(" in word and not word.endswith(")"):
        raise MalformedError(f"'{name}(' is never closed")
    notation = NOTATIONS.get(name)
    if len(arguments) < (notation.least if notation else _LEAST_ARGUMENTS.get(name, 0)):
        raise MalformedError(f"{word} needs more arguments")
    if notation:
        return syntax.Directive(notation, arguments[: notation.most])
    return _about_types(name, arguments)


def _about_types(name: str, arguments: tuple[str, ...]) -> Element:
    match name, arguments:
        case "type" | "any-type", _:
            return syntax.OneType(arguments)
        case "types", _:
            return syntax.TypeList(arguments)
        case "tensors" | "each-result", (group, *_):
            return syntax.Implied(RESULT, rules.EachOf(group, only_tensors=name == "tensors"))
        case "implied", (group, source, "dtype"):
            return syntax.Implied(group, rules.ElementOf(source[1:]))
        case "implied", (group, source, element) if source.startswith("%"):
            return syntax.Implied(group, rules.ShapedLike(source[1:], element))
        case "implied", (group, source, *_):
            return syntax.Implied(group, parse_type_rule(source))
    return syntax.RegionSlot()


def _check_names(parsed: Syntax, results: Iterable[str]) -> None:
    elements = [found.element for found in flattened(parsed.elements)]
    declared = {f"%{group}" for group in (*parsed.groups, *results, RESULT)}
    declared |= {f"${one.key}" for one in elements if isinstance(one, syntax.AttributeValue)}
    used = [f"%{group}" for group in parsed.order]
    for element in elements:
        if isinstance(element, syntax.OneType | syntax.TypeList):
            used += [f"%{group}" for group in element.groups]
        elif isinstance(element, syntax.Directive) and element.notation is NOTATIONS["spread"]:
            used.append(f"${element.arguments[0]}")
        elif isinstance(element, syntax.Implied):
            used.append(f"%{element.group}")
            if isinstance(element.rule, rules.TypeOfAttribute):
                used.append(f"${element.rule.key}")
            elif not isinstance(element.rule, rules.Fixed | rules.Constraint):
                used.append(f"%{element.rule.group}")
    for name in used:
        if name not in declared:
            raise MalformedError(f"a directive needs {name}, which the format does not have")
