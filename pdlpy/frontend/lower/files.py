"""Lowers a file of the pattern language: its parameters, families, phases and patterns."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from attrs import evolve

from pdlpy import limits
from pdlpy.frontend import syntax
from pdlpy.frontend.libraries import Library
from pdlpy.frontend.lower.conversions import Line, lower_conversion
from pdlpy.frontend.lower.expressions import Expressions, blaming
from pdlpy.frontend.lower.imported import Imported, Placed, imported_rules
from pdlpy.frontend.lower.includes import FileContents
from pdlpy.frontend.lower.matching import constraint_tests
from pdlpy.frontend.lower.patterns import lower_pattern
from pdlpy.frontend.lower.scope import Declaration, Loading, Scope
from pdlpy.frontend.lower.wildcards import check_names
from pdlpy.frontend.syntax import Item
from pdlpy.ir.literals.cursor import MalformedError, integer, unquote
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import SCALAR
from pdlpy.rules.model import Term
from pdlpy.rules.natives import Natives
from pdlpy.rules.rule import Conversion, Parameter, Rule
from pdlpy.rules.sorts import BOOL, STR
from pdlpy.rules.terms import literal, parameter
from pdlpy.source import Location, PdlError, Source, suggestion, warning_text

_INTEGER = re.compile(r"-?(?:0x[0-9a-fA-F]{1,30}|[0-9]{1,30})")


class _Phase(NamedTuple):
    """A phase as it is run: one in a family is several of these."""

    name: str
    span: syntax.Span
    scope: Scope
    lines: list[tuple[Line, Scope]] | None  # of a conversion


class PatternFile:
    """The rules of a file's items, for one choice of its parameters."""

    def __init__(self, contents: FileContents, given: Mapping[str, str], natives: Natives) -> None:
        items, imports, libraries = contents
        self.parameters: list[Parameter] = []
        self.options: list[str] = []
        self.unused_settings: list[tuple[str, str]] = []
        self._patterns: dict[str, list[Rule]] = {}
        self._phases: dict[str, _Phase] = {}
        self._conversions: dict[str | None, Conversion] = {}
        # Patterns are counted before any is lowered.
        self._instances: list[tuple[syntax.Pattern, Scope, _Phase | None]] = []
        self._family_steps = 0
        self._expressions = Expressions()
        scope = self._file_scope = Scope(Loading(natives, constraint_tests))
        scope.loading.libraries = {one.text: one.names for one in libraries}
        in_phases = [
            item for node in items if isinstance(node, syntax.Phase) for item in node.items
        ]
        sources = {node.span.source for node in (*items, *in_phases)}
        scope.loading.steps_left += sum(len(source.text) for source in sources)
        for node in items:
            if isinstance(node, syntax.Param):
                self.parameters.append(self._parameter(node, given, scope))
        # An option takes no name from a file: a plain `param` of that name gets the value.
        plain = {declared.name for declared in self.parameters}
        self._for_options = {name: value for name, value in given.items() if name not in plain}
        toolkits = _toolkits([*items, *in_phases])
        self._items([node for node in items if node.span.source in toolkits], scope.loading.toolkit)
        others = (node for node in items if node.span.source not in toolkits)
        self._items([node for node in others if not isinstance(node, syntax.Param)], scope)
        self.phases = tuple(self._phases)
        self.conversions = tuple(self._conversions.values())
        for node, inner, phase in self._instances:
            self._pattern(node, inner, phase)
        for rule in imported_rules(list(map(self._placed, imports)), self._patterns):
            self._patterns[rule.name] = [evolve(rule, conversion=self._conversions.get(rule.phase))]
        self.rules = [rule for rules in self._patterns.values() for rule in rules]
        self.warnings = tuple(
            warning_text(message, span.location, span.end)
            for span, message in scope.loading.warnings.items()
        )
        self._check_shadows()

    def _check_shadows(self) -> None:
        for rule in self.rules:
            for name in rule.shadowed_by:
                if name not in self._patterns:
                    problem = f"shadowed_by names '{name}', which is not a pattern here"
                    raise PdlError(problem + suggestion(name, self._patterns), rule.location)
                if (other := self._patterns[name][0].phase) != rule.phase:
                    problem = f"shadowed_by names '{name}', which is in phase {other}"
                    raise PdlError(f"{problem}; patterns compete only within one", rule.location)

    def _parameter(self, node: syntax.Param, given: Mapping[str, str], scope: Scope) -> Parameter:
        name, listed, default = node.name, node.choices, node.default
        with blaming(node.span):
            choices = dict(map(_choice, listed))
            spelt, value = _choice(default)
        if choices and spelt not in choices:
            raise default.span.error(f"the default must be one of {', '.join(choices)}")
        for word in (*listed, default):
            if isinstance(word, syntax.Name) and not SCALAR.fullmatch(word.text):
                scope.loading.words[word.text] = _choice(word)[1]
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
        return Parameter(name.text, spelt, tuple(choices), name.text in given)

    def _option(self, node: syntax.Option, scope: Scope, phase: _Phase | None) -> None:
        self.options.append(node.name.text)
        if node.name.text not in self._for_options:
            with suppress(MalformedError):  # it is reported if the option is set
                self.unused_settings += [
                    (node.name.text, _choice(choice)[0]) for choice in node.choices
                ]
            return
        inner = scope.inner()
        as_plain = syntax.Param(node.span, node.name, node.choices, node.choices[0])
        chosen = self._parameter(as_plain, self._for_options, inner)
        # No command tries its other values.
        self.parameters.append(evolve(chosen, choices=(chosen.value,)))
        self._items(node.items, inner, phase)

    def _items(self, items: Sequence[Item], scope: Scope, phase: _Phase | None = None) -> None:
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
                    self._instances.append((node, scope, phase))
                    if len(self._instances) > limits.PATTERNS:
                        problem = f"this goes past the limit of {limits.PATTERNS:,} patterns"
                        raise node.span.error(problem)
                case syntax.Family():
                    for row in self._expressions.rows(node.rows, scope):
                        self._count_step(node)
                        scope.loading.steps_left += limits.EXPANSION_PER_ROW
                        inner = scope.inner()
                        inner.bind_row(node.names, row)
                        self._items(node.items, inner, phase)
                case syntax.Guard():
                    holds = self._expressions.constant(node.condition, scope, BOOL).value is True
                    scope.guarded |= _constants(node.then) & _constants(node.otherwise)
                    self._items(node.then if holds else node.otherwise, scope.inner(), phase)
                case syntax.Phase():
                    self._phase(node, scope, phase)
                case syntax.TypeLine() | syntax.OpList() | syntax.Cast():
                    if phase is None or phase.lines is None:
                        raise node.span.error("this line belongs in `conversion NAME { ... }`")
                    phase.lines.append((node, scope))
                case syntax.Option() if scope is self._file_scope or (
                    phase and scope is phase.scope
                ):
                    self._option(node, scope, phase)
                case _:
                    keyword = "include" if isinstance(node, syntax.Include) else "param"
                    also = ", or right inside a phase that is there" if phase else ""
                    raise node.span.error(f"`{keyword}` belongs at the top level of a file{also}")

    def _phase(self, node: syntax.Phase, scope: Scope, outer: _Phase | None) -> None:
        name = self._expressions.text(node.name, scope).value
        if not isinstance(name, str) or not name:
            raise node.name.span.error("a phase needs a name")
        if outer:
            problem = f"phase {name} is inside phase {outer.name} ({outer.span.location})"
            is_included = node.span.source is not outer.span.source
            cure = "include its file outside any phase" if is_included else "phases do not nest"
            raise node.span.error(f"{problem}; {cure}")
        if first := self._phases.get(name):
            raise _duplicate("phase", name, node.span, first.span.location)
        phase = self._phases[name] = _Phase(
            name, node.span, scope.inner(), [] if node.converts else None
        )
        own = [item for item in node.items if item.span.source is node.span.source]
        included = [item for item in node.items if item.span.source is not node.span.source]
        self._items(own, phase.scope, phase)
        self._items(included, self._file_scope, phase)  # the phase's names must not change these
        if phase.lines is not None:
            self._conversions[name] = lower_conversion(name, node, phase.lines)

    def _require_phase(self, phase: _Phase | None, span: syntax.Span, what: str) -> None:
        if self._phases and phase is None:
            first = next(iter(self._phases.values()))
            problem = f"{what} outside any phase, but there is a phase at {first.span.location}"
            raise span.error(f"{problem}; put it, or the `include` that brings it, in a phase")

    def _placed(self, imported: Imported) -> Placed:
        phase = next(
            (declared for declared in self._phases.values() if declared.span == imported.phase),
            None,
        )
        self._require_phase(phase, imported.include.span, "this file of rules is")
        is_own = phase and imported.include.span.source is phase.span.source
        scope = phase.scope if phase and is_own else self._file_scope
        return Placed(imported.include, imported.file, phase.name if phase else None, scope)

    def _count_step(self, node: syntax.Family) -> None:
        self._family_steps += 1
        if self._family_steps > limits.FAMILY_STEPS:
            raise node.span.error(f"families expand past the limit of {limits.FAMILY_STEPS:,} rows")

    def _pattern(self, node: syntax.Pattern, scope: Scope, phase: _Phase | None) -> None:
        self._require_phase(phase, node.span, "this pattern is")
        scope.loading.steps_left += limits.EXPANSION_PER_PATTERN
        conversion = scope.loading.conversion = self._conversions.get(phase.name if phase else None)
        with blaming(node.span):
            rules = lower_pattern(node, scope)
        name = rules[0].name
        if name in self._patterns:
            raise _duplicate("pattern", name, node.span, self._patterns[name][0].location)
        self._patterns[name] = (
            [evolve(rule, phase=phase.name, conversion=conversion) for rule in rules]
            if phase
            else rules
        )


def _constants(items: Sequence[Item]) -> set[str]:
    return {item.name.text for item in items if isinstance(item, syntax.Const)}


def _duplicate(kind: str, name: str, span: syntax.Span, first: Location) -> PdlError:
    cure = "put ${...} in its name" if first == span.location else f"the first is at {first}"
    return span.error(f"duplicate {kind} '{name}'; {cure}")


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
