"""Says why a value that a rewrite needs is absent or unproved, from the part that is to blame."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pdlpy import limits
from pdlpy.analysis.sizes.intervals import Size
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.nodes import Op, Value
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.environment import Environment, MissingValueError
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term, Unproved
from pdlpy.rules.printer import Prose, converted_from, wording_of
from pdlpy.rules.rule import Rule
from pdlpy.rules.sorts import ROUNDED
from pdlpy.source import shorten


class Blame:
    """`sources` has the term that each variable was last assigned."""

    def __init__(self, rule: Rule, env: Environment, sources: Mapping[Term, Term]) -> None:
        self._printer = Prose(rule.bindings, rule.variable_names)
        self._env = env
        self._sources = sources

    def reason(self, missing: MissingValueError) -> str:
        term, printer = missing.term, self._printer
        if missing.value is None:
            return self._absence(term)
        shown = shorten(printer.text(term))
        if isinstance(missing.value.cause, Op | Value):
            return f"{shown} is not known, because of a custom form that was not read"
        cause = self._innermost(term, lambda found: type(found) is Unproved)
        operands = [evaluate(argument, self._env) for argument in cause.args]
        if cause.builtin is fn.WHOLE:
            return f"{printer.text(cause)} is {shorten(spell(operands[0]))}, not an integer"
        if cause.sort is ROUNDED and not any(isinstance(operand, Size) for operand in operands):
            given = " and ".join(shorten(spell(operand), 60) for operand in operands)
            return f"{shorten(printer.text(cause))} cannot be computed for {given}"
        if cause.builtin in (fn.BODY, fn.CAPTURED, fn.COUNT_INSIDE):
            too_large = f"more than {limits.BODY_OPS:,} ops or {limits.BODY_DEPTH} levels"
            return f"{shown} is not known of a body with several blocks, or {too_large}"
        return f"{shown} depends on a dynamic size"

    def _innermost(self, term: Term, has_failed: Callable[[Any], bool]) -> Term:
        """The part at which a failure starts. A comprehension has stopped at the item to blame."""
        while True:
            source = self._sources.get(term)
            parts = [source] if source and not source.calls_python else self._evaluated_parts(term)
            failed = next((part for part in parts if has_failed(evaluate(part, self._env))), None)
            if failed is None:
                return term
            term = failed

    def _evaluated_parts(self, term: Term) -> Sequence[Term]:
        if term.builtin is fn.IF and type(holds := evaluate(term.args[0], self._env)) is bool:
            return [term.args[1 if holds else 2]]
        return term.args[1:] if term.builtin is fn.EACH else term.args

    def _absence(self, term: Term) -> str:
        printer = self._printer
        term = self._innermost(term, lambda found: found is None)
        source = self._sources.get(term)
        if source and source.calls_python:
            return f"{source.builtin} returned None"
        read = converted_from(term)
        if read is not term and (found := evaluate(read, self._env)) is not None:
            return f"{printer.text(read)} is {shorten(str(found))}, not {term.sort.description}"
        if needs := wording_of(read).needs:
            return f"{shorten(printer.text(read))} has no value here; it needs {needs}"
        return f"{shorten(printer.text(read))} does not exist here"
