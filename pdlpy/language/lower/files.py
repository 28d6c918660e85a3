"""Compiles a file of the pattern language: its includes, parameters, families and patterns."""

import os
import re
from collections.abc import Mapping, Sequence

from pdlpy import limits
from pdlpy.ir.literals.cursor import integer, unquote
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import SCALAR
from pdlpy.language.libraries import open_patterns
from pdlpy.language.lower.expressions import Expressions, blaming
from pdlpy.language.lower.patterns import compile_pattern
from pdlpy.language.lower.scope import Declaration, Loading, Scope
from pdlpy.language.lower.unused import check_names
from pdlpy.language.parse import Node, parse_file
from pdlpy.rules.model import Parameter, Rule
from pdlpy.rules.natives import Natives
from pdlpy.rules.terms import Term, literal, parameter
from pdlpy.source import PdlError, Source, require_text, suggestion

_INTEGER = re.compile(r"-?(?:0x[0-9a-fA-F]{1,30}|[0-9]{1,30})")


def read_items(source: Source) -> list[Node]:
    """The file's items with those of its includes. A file is included once, however often named."""
    seen: set[str] = set()

    def expand(source: Source, chain: list[str]) -> list[Node]:
        items: list[Node] = []
        for node in parse_file(source):
            if node.kind != "include":
                items.append(node)
                continue
            try:
                with blaming(node):
                    wanted = unquote(node.children[0].text)
                included = open_patterns(wanted, os.path.dirname(source.name))
            except PdlError as error:
                raise node.error(error.message) from None
            path = os.path.realpath(included.name)
            if path in chain:
                raise node.error(f"{included.name} includes itself")
            if len(chain) > limits.INCLUDE_DEPTH:
                raise node.error(f"includes nest deeper than the limit of {limits.INCLUDE_DEPTH}")
            if path not in seen:
                seen.add(path)
                require_text(included)
                items += expand(included, [*chain, path])
        return items

    return expand(source, [os.path.realpath(source.name)])


class PatternFile:
    def __init__(self, items: Sequence[Node], given: Mapping[str, str], natives: Natives) -> None:
        self.parameters: list[Parameter] = []
        self._patterns: dict[str, list[Rule]] = {}
        self._instances: list[tuple[Node, Scope]] = []  # counted before any is compiled
        self._family_steps = 0
        self._expressions = Expressions()
        scope = Scope(Loading(natives))
        sources = {node.location.source for node in items}
        scope.loading.steps_left += sum(len(source.text) for source in sources)
        for node in items:
            if node.kind == "param":
                self._parameter(node, given, scope)
        self._items([node for node in items if node.kind != "param"], scope)
        for node, inner in self._instances:
            self._pattern(node, inner)
        self.rules = [rule for rules in self._patterns.values() for rule in rules]
        for rule in self.rules:
            for name in rule.shadowed_by:
                if name not in self._patterns:
                    problem = f"shadowed_by names '{name}', which is not a pattern here"
                    raise PdlError(problem + suggestion(name, self._patterns), rule.location)

    def _parameter(self, node: Node, given: Mapping[str, str], scope: Scope) -> None:
        name, listed, default = node.children
        with blaming(node):
            choices = dict(map(_choice, listed.children))
            spelt, value = _choice(default)
        if choices and spelt not in choices:
            raise default.error(f"the default must be one of {', '.join(choices)}")
        for one in (*listed.children, default):
            if one.kind == "NAME" and not SCALAR.fullmatch(one.text):
                scope.loading.words[one.text] = _choice(one)[1]
        spelt = given.get(name.text, spelt)
        if choices and spelt not in choices:
            raise name.error(f"{name.text} cannot be '{spelt}'; use one of {', '.join(choices)}")
        if name.text in given:
            chosen = choices.get(spelt) or _word(spelt)
            if not choices and value.sort == "str":
                chosen = literal(spelt)
            elif not choices and chosen.sort != value.sort:
                raise name.error(f"{name.text} cannot be '{spelt}'; give a value like its default")
            value = chosen
        scope.declare(name, parameter(name.text, value))
        self.parameters.append(Parameter(name.text, spelt, tuple(choices), name.text in given))

    def _items(self, items: Sequence[Node], scope: Scope) -> None:
        for node in items:
            if node.kind in ("const", "def", "constraint"):
                scope.declare(node.children[0], Declaration(node, scope))
        for node in items:
            parts = node.children
            match node.kind:
                case "const":
                    self._expressions.name(parts[0], scope)
                case "def" | "constraint":
                    check_names(node, scope)
                case "pattern":
                    self._instances.append((node, scope))
                    if len(self._instances) > limits.PATTERNS:
                        raise node.error(
                            f"this goes past the limit of {limits.PATTERNS:,} patterns"
                        )
                case "family":
                    for row in self._expressions.rows(parts[1], scope):
                        self._count_step(node)
                        scope.loading.steps_left += limits.EXPANSION_PER_ROW
                        inner = scope.inner()
                        inner.bind_row(parts[0], row)
                        self._items(parts[2].children, inner)
                case "guard":
                    holds = self._expressions.constant(parts[0], scope, "bool").value is True
                    self._items(parts[1 if holds else 2].children, scope.inner())
                case _:
                    raise node.error(f"`{node.kind}` belongs at the top level of a file")

    def _count_step(self, node: Node) -> None:
        self._family_steps += 1
        if self._family_steps > limits.FAMILY_STEPS:
            raise node.error(f"families expand past the limit of {limits.FAMILY_STEPS:,} rows")

    def _pattern(self, node: Node, scope: Scope) -> None:
        scope.loading.steps_left += limits.EXPANSION_PER_PATTERN
        with blaming(node):
            rules = compile_pattern(node, scope)
        name = rules[0].name
        if name in self._patterns:
            first = self._patterns[name][0].location
            cure = (
                "put ${...} in its name" if first == node.location else f"the first is at {first}"
            )
            raise node.error(f"duplicate pattern '{name}'; {cure}")
        self._patterns[name] = rules


def _word(text: str) -> Term:
    if _INTEGER.fullmatch(text):
        return literal(integer(text))
    if text in ("true", "false"):
        return literal(text == "true")
    return literal(parse_type(text) if SCALAR.fullmatch(text) else text)


def _choice(node: Node) -> tuple[str, Term]:
    if node.kind == "STRING":
        return unquote(node.text), literal(unquote(node.text))
    text = node.text or f"-{node.children[0].text}"
    return text, _word(text)
