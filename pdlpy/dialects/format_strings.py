"""Parses a format string to a syntax tree, and checks the names in it. See docs/dialects.md."""

import re
from collections.abc import Iterable, Mapping

from attrs import Factory, define, evolve

from pdlpy import limits
from pdlpy.dialects import syntax
from pdlpy.dialects import type_rules as rules
from pdlpy.dialects.attribute_kinds import AttributeDefinition, kind_spelt
from pdlpy.dialects.directives import BARE_NAMES, notation_named
from pdlpy.dialects.reading import RESULT
from pdlpy.dialects.signature import Group, Signature
from pdlpy.dialects.syntax import Element, Syntax
from pdlpy.ir.literals.cursor import LimitError, MalformedError

Attributes = Mapping[str, AttributeDefinition]

_WORD = re.compile(r"(?<!\S)[a-z-]++\([^()]*+\)|\S+")
_LEAST_ARGUMENTS = {"implied": 2, "type": 1, "types": 1, "tensors": 1, "each-result": 1}
_OWN_WORDS = (*_LEAST_ARGUMENTS, "region", "any-type")
_LISTS = ("order", "segments", "block")
_CLOSERS = {"[[": ("]]",), "{{": ("}}", "}}*")}


@define
class _OpenGroup:
    """A `[[` or a `{{` whose end has not come yet. Only a `{{` can have several parts."""

    opener: str
    parts: list[list[Element]] = Factory(lambda: [[]])

    def closed(self, closer: str) -> Element:
        parts = tuple(syntax.OptionalPart(tuple(part)) for part in self.parts)
        return parts[0] if closer == "]]" else syntax.Choice(parts, closer == "}}*")


def parse_format(
    text: str, groups: Iterable[str] = (), attributes: Attributes | None = None
) -> Syntax:
    """`groups` are those of the op's signature. `attributes` give the kind of a plain `$key`."""
    nested = [_OpenGroup("")]
    lists: dict[str, tuple[str, ...]] = {}
    for word in _WORD.findall(text):
        name, arguments = _split(word)
        if word in _CLOSERS:
            nested.append(_OpenGroup(word))
            if len(nested) > limits.FORMAT_DEPTH:
                raise LimitError(f"a format nests deeper than the limit of {limits.FORMAT_DEPTH}")
        elif word in _CLOSERS.get(nested[-1].opener, ()):
            element = nested.pop().closed(word)
            nested[-1].parts[-1].append(element)
        elif word == "||" and nested[-1].opener == "{{":
            nested[-1].parts.append([])
        elif name in _LISTS and arguments:
            lists[name] = arguments
        else:
            nested[-1].parts[-1].append(_element(word, attributes or {}))
    if len(nested) > 1:
        raise MalformedError(f"'{nested[-1].opener}' is never closed")
    parsed = Syntax(tuple(nested[0].parts[0]), **lists)
    _check_names(parsed, groups, attributes or {})
    return parsed


def is_literal(word: str) -> bool:
    """Whether a word of a format stands for itself. Any other must be put in backticks."""
    is_directive = word in BARE_NAMES or word in _OWN_WORDS
    return not (is_directive or word[0] in "%$`" or word in ("[[", "]]", "{{", "}}", "||"))


def _split(word: str) -> tuple[str, tuple[str, ...]]:
    name, _, listed = word.removesuffix(")").partition("(")
    parts = listed.replace("->", ", ->,") if name == "functional-type" else listed
    return name, tuple(part.strip() for part in parts.split(",") if part.strip())


def _element(word: str, attributes: Attributes) -> Element:
    if len(word) > 2 and word[0] == word[-1] == "`":
        return syntax.Word(word[1:-1])
    if word[0] in "%$":
        return _value(word, attributes)
    name, arguments = _split(word)
    if "(" not in word and is_literal(word):
        return syntax.Word(word)
    notation = notation_named(name) if name and name not in _OWN_WORDS else None
    if notation is None and name not in _OWN_WORDS:
        if name:
            raise MalformedError(f"'{name}' is not a directive; put spaces around literal brackets")
        return syntax.Word(word)
    if "(" in word and not word.endswith(")"):
        raise MalformedError(f"'{name}(' is never closed")
    if len(arguments) < (notation.least if notation else _LEAST_ARGUMENTS.get(name, 0)):
        raise MalformedError(f"{word} needs more arguments")
    if notation:
        return syntax.Directive(notation, arguments[: notation.most])
    return _about_types(name, arguments)


def _value(word: str, attributes: Attributes) -> Element:
    name, _, detail = word[1:].partition(":")
    if not re.fullmatch(r"\w+[*+]?", name) or word[-1] in ",)]":
        raise MalformedError(f"'{word}' is not one word; put spaces around punctuation")
    if word[0] == "%":
        many = name.endswith(("*", "+"))
        return syntax.Operands(name.rstrip("*+"), many, name.endswith("*"), detail)
    is_declared = name in attributes and ":" not in word
    return syntax.AttributeValue(name, attributes[name].kind if is_declared else kind_spelt(detail))


def _about_types(name: str, arguments: tuple[str, ...]) -> Element:
    match name, arguments:
        case "type" | "any-type", _:
            return syntax.OneType(arguments)
        case "types", _:
            return syntax.TypeList(arguments)
        case "tensors" | "each-result", (group, *_):
            return syntax.Implied(RESULT, rules.EachOf(group, only_tensors=name == "tensors"))
        case "implied", (group, source, "each"):
            return syntax.Implied(group, rules.EachOf(source[1:], only_tensors=False))
        case "implied", (group, source, "dtype"):
            return syntax.Implied(group, rules.ElementOf(source[1:]))
        case "implied", (group, source, element) if source.startswith("%"):
            return syntax.Implied(group, rules.ShapedLike(source[1:], element))
        case "implied", (group, source) if source.startswith("%"):
            return syntax.Implied(group, rules.SameAs(source[1:]))
        case "implied", (group, source, *_) if source.startswith("$"):
            return syntax.Implied(group, rules.TypeOfAttribute(source[1:]))
        case "implied", (group, source, *_):
            return syntax.Implied(group, rules.Fixed(source))
    return syntax.RegionSlot()


def _check_names(parsed: Syntax, groups: Iterable[str], attributes: Attributes) -> None:
    elements = parsed.leaves
    directives = [directive for directive in elements if isinstance(directive, syntax.Directive)]
    arguments = [
        name
        for directive in directives
        for name in directive.arguments[directive.notation.declared]
    ]
    declared = {f"%{group}" for group in (*parsed.groups, *arguments, *groups, RESULT)}
    declared |= {
        f"${attribute_value.key}"
        for attribute_value in elements
        if isinstance(attribute_value, syntax.AttributeValue)
    }
    declared |= {f"${key}" for key in attributes}
    used = [f"%{group}" for group in (*parsed.order, *parsed.block)]
    for element in elements:
        if isinstance(element, syntax.OneType | syntax.TypeList):
            used += [f"%{group}" for group in element.groups]
        elif isinstance(element, syntax.Directive) and element.notation is notation_named("spread"):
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


def signature_shown_by(trees: Iterable[Syntax]) -> Signature | None:
    """None unless all the formats show the same."""
    signatures = set(map(_signature_of, trees))
    return signatures.pop() if len(signatures) == 1 else None


def _signature_of(tree: Syntax) -> Signature:
    """The operands and results that a format shows."""
    groups: dict[str, Group] = {}
    types: dict[str, rules.TypeRule] = {}
    for element, is_optional in syntax.flattened(tree.elements):
        for name in syntax.groups_declared_by(element):
            single = isinstance(element, syntax.Operands) and not element.many
            groups[name] = Group(name, int(single and not is_optional), 1 if single else None)
        match element:
            case syntax.Operands(group, _, _, written) if written:
                types[group] = rules.Fixed(written)
            case syntax.Implied(group, rule):
                types[group] = rule
            case syntax.OneType(shared) | syntax.TypeList(shared) if len(shared) > 1:
                first = next(group for group in shared if group != RESULT)
                if isinstance(element, syntax.OneType):
                    types |= dict.fromkeys(shared, rules.SameAs(first))
                elif RESULT in shared:
                    types[RESULT] = rules.EachOf(first, only_tensors=False)
    ordered = [groups[name] for name in tree.order or groups]
    operands = tuple(
        evolve(member, type=types.get(member.name, rules.ANY_TYPE)) for member in ordered
    )
    result = types.get(RESULT, rules.ANY_TYPE)
    is_single = RESULT in types and not isinstance(result, rules.EachOf)
    return Signature(operands, (Group(RESULT, int(is_single), 1 if is_single else None, result),))
