"""Lowers a file of the pattern language: its includes, parameters, families and patterns."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from pdlpy import limits
from pdlpy.ir.literals.cursor import integer, unquote
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import SCALAR
from pdlpy.language import syntax
from pdlpy.language.libraries import Library, open_patterns
from pdlpy.language.lower.expressions import Expressions, blaming
from pdlpy.language.lower.imported import Imported, MlirFile, imported_rules
from pdlpy.language.lower.matching import constraint_tests
from pdlpy.language.lower.patterns import lower_pattern
from pdlpy.language.lower.scope import Declaration, Loading, Scope
from pdlpy.language.lower.unused import check_names
from pdlpy.language.parse import parse_file
from pdlpy.language.syntax import Item
from pdlpy.rules.model import Term
from pdlpy.rules.natives import Natives
from pdlpy.rules.rule import Parameter, Rule
from pdlpy.rules.sorts import BOOL, STR
from pdlpy.rules.terms import literal, parameter
from pdlpy.source import PdlError, Source, require_text, suggestion, warning_text

_INTEGER = re.compile(r"-?(?:0x[0-9a-fA-F]{1,30}|[0-9]{1,30})")


class Contents(NamedTuple):
    items: list[Item]
    imports: list[Imported]


def read_contents(source: Source, read_mlir: Callable[[Source], MlirFile | None]) -> Contents:
    """The file's items with those of its includes. A file is included once, however often named.

    `read_mlir` gives None for a file in the pattern language.
    """
    seen: set[str] = set()
    imports: list[Imported] = []

    def expand(source: Source, chain: list[str]) -> list[Item]:
        items: list[Item] = []
        for node in parse_file(source):
            if not isinstance(node, syntax.Include):
                items.append(node)
                continue
            try:
                with blaming(node.span):
                    wanted = unquote(node.path.written)
                included = open_patterns(wanted, os.path.dirname(source.name))
            except PdlError as error:
                raise node.span.error(error.message) from None
            path = os.path.realpath(included.name)
            if path in chain:
                raise node.span.error(f"{included.name} includes itself")
            if len(chain) > limits.INCLUDE_DEPTH:
                raise node.span.error(
                    f"includes nest deeper than the limit of {limits.INCLUDE_DEPTH}"
                )
            if path in seen and node.priority is not None:
                raise node.span.error(f"{included.name} is already included, with its priorities")
            if path in seen:
                continue
            seen.add(path)
            require_text(included)
            if mlir := read_mlir(included):
                imports.append(Imported(node, mlir))
            elif node.priority is not None:
                raise node.span.error("only a tuning spec or a PDL file can be given a priority")
            else:
                items += expand(included, [*chain, path])
        return items

    return Contents(expand(source, [os.path.realpath(source.name)]), imports)


class PatternFile:
    """The rules of a file's items, for one choice of its parameters."""

    def __init__(self, contents: Contents, given: Mapping[str, str], natives: Natives) -> None:
        items, imports = contents
        self.parameters: list[Parameter] = []
        self._patterns: dict[str, list[Rule]] = {}
        self._instances: list[tuple[syntax.Pattern, Scope]] = []  # counted before any is lowered
        self._family_steps = 0
        self._expressions = Expressions()
        scope = Scope(Loading(natives, constraint_tests))
        sources = {node.span.source for node in items}
        scope.loading.steps_left += sum(len(source.text) for source in sources)
        for node in items:
            if isinstance(node, syntax.Param):
                self._parameter(node, given, scope)
        toolkits = _toolkits(items)
        self._items([node for node in items if node.span.source in toolkits], scope.loading.toolkit)
        others = (node for node in items if node.span.source not in toolkits)
        self._items([node for node in others if not isinstance(node, syntax.Param)], scope)
        for node, inner in self._instances:
            self._pattern(node, inner)
        for rule in imported_rules(imports, self._patterns, scope):
            self._patterns[rule.name] = [rule]
        self.rules = [rule for rules in self._patterns.values() for rule in rules]
        self.warnings = tuple(
            warning_text(message, span.location, span.end)
            for span, message in scope.loading.warnings.items()
        )
        for rule in self.rules:
            for name in rule.shadowed_by:
                if name not in self._patterns:
                    problem = f"shadowed_by names '{name}', which is not a pattern here"
                    raise PdlError(problem + suggestion(name, self._patterns), rule.location)

    def _parameter(self, node: syntax.Param, given: Mapping[str, str], scope: Scope) -> None:
        _, name, listed, default = node
        with blaming(node.span):
            choices = dict(map(_choice, listed))
            spelt, value = _choice(default)
        if choices and spelt not in choices:
            raise default.span.error(f"the default must be one of {', '.join(choices)}")
        for one in (*listed, default):
            if isinstance(one, syntax.Name) and not SCALAR.fullmatch(one.text):
                scope.loading.words[one.text] = _choice(one)[1]
        spelt = given.get(name.text, spelt)
        if choices and spelt not in choices:
            raise name.span.error(
                f"{name.text} cannot be '{spelt}'; use one of {', '.join(choices)}"
            )
        if name.text in given:
            chosen = choices.get(spelt) or _word(spelt)
            if not choices and value.sort is STR:
                chosen = literal(spelt)
            elif not choices and chosen.sort != value.sort:
                raise name.span.error(
                    f"{name.text} cannot be '{spelt}'; give a value like its default"
                )
            value = chosen
        scope.declare(name, parameter(name.text, value))
        self.parameters.append(Parameter(name.text, spelt, tuple(choices), name.text in given))

    def _items(self, items: Sequence[Item], scope: Scope) -> None:
        for node in items:
            if isinstance(node, syntax.Const | syntax.Def | syntax.Constraint):
                scope.declare(node.name, Declaration(node, scope))
        for node in items:
            match node:
                case syntax.Const():
                    self._expressions.name(node.name, scope)
                case syntax.Def() | syntax.Constraint():
                    check_names(node, scope)
                case syntax.Pattern():
                    self._instances.append((node, scope))
                    if len(self._instances) > limits.PATTERNS:
                        problem = f"this goes past the limit of {limits.PATTERNS:,} patterns"
                        raise node.span.error(problem)
                case syntax.Family():
                    for row in self._expressions.rows(node.rows, scope):
                        self._count_step(node)
                        scope.loading.steps_left += limits.EXPANSION_PER_ROW
                        inner = scope.inner()
                        inner.bind_row(node.names, row)
                        self._items(node.items, inner)
                case syntax.Guard():
                    holds = self._expressions.constant(node.condition, scope, BOOL).value is True
                    self._items(node.then if holds else node.otherwise, scope.inner())
                case _:
                    keyword = "param" if isinstance(node, syntax.Param) else "include"
                    raise node.span.error(f"`{keyword}` belongs at the top level of a file")

    def _count_step(self, node: syntax.Family) -> None:
        self._family_steps += 1
        if self._family_steps > limits.FAMILY_STEPS:
            raise node.span.error(f"families expand past the limit of {limits.FAMILY_STEPS:,} rows")

    def _pattern(self, node: syntax.Pattern, scope: Scope) -> None:
        scope.loading.steps_left += limits.EXPANSION_PER_PATTERN
        with blaming(node.span):
            rules = lower_pattern(node, scope)
        name = rules[0].name
        if name in self._patterns:
            first = self._patterns[name][0].location
            cure = (
                "put ${...} in its name"
                if first == node.span.location
                else f"the first is at {first}"
            )
            raise node.span.error(f"duplicate pattern '{name}'; {cure}")
        self._patterns[name] = rules


def _toolkits(items: Sequence[Item]) -> set[Source]:
    """The libraries that only declare names. They neither see a file's names nor take them."""
    declaring = syntax.Const | syntax.Def | syntax.Constraint
    sources = {node.span.source for node in items}
    sources -= {node.span.source for node in items if not isinstance(node, declaring)}
    return {source for source in sources if isinstance(source, Library)}


def _word(text: str) -> Term:
    if _INTEGER.fullmatch(text):
        return literal(integer(text))
    if text in ("true", "false"):
        return literal(text == "true")
    return literal(parse_type(text) if SCALAR.fullmatch(text) else text)


def _choice(node: syntax.Name | syntax.Integer | syntax.Text) -> tuple[str, Term]:
    """A parameter's value, as `-D` spells it and as a term."""
    if isinstance(node, syntax.Text):
        return unquote(node.written), literal(unquote(node.written))
    text = node.text if isinstance(node, syntax.Name) else node.digits
    return text, _word(text)
