"""Runs a rule's actions at a match, to make a plan."""

from collections.abc import Sequence
from typing import Any

from pdlpy import limits
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op, Value
from pdlpy.matcher.evaluate import REWRITER, evaluate
from pdlpy.matcher.requirements import first_unmet, why_unmet
from pdlpy.matcher.tree import Match
from pdlpy.rewrite.plan import Plan, Rewriter
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rules.builtins.lists import spliced
from pdlpy.rules.model import Term, Unproved
from pdlpy.rules.natives import NativeError
from pdlpy.rules.printer import Printer, converted_from
from pdlpy.rules.rule import (
    Action,
    Annotate,
    Assign,
    Attributes,
    Branch,
    Create,
    Erase,
    Loop,
    Replace,
)
from pdlpy.source import shorten


def make_plan(match: Match) -> Plan:
    runner = _ActionRunner(match)
    try:
        if unmet := first_unmet(match.rule, match.env):
            reason = why_unmet(match.rule, unmet, match.env)
            raise RefusedError(f"a requirement is unmet: {reason} ({unmet.location})")
        runner.run(match.rule.actions)
    except MalformedError as error:
        raise RefusedError(f"{error} ({runner.location})") from None
    except NativeError as error:
        if isinstance(error.__cause__, RefusedError):
            raise error.__cause__ from None
        raise error.report(match.rule.name, match.op) from error.__cause__
    return runner.plan


class _ActionRunner:
    """Interprets a rule's actions, and calls a Rewriter as a Python rewrite would."""

    def __init__(self, match: Match) -> None:
        self.plan = Plan(match.op)
        self.location = match.rule.location  # of the action that is running
        self._rewriter = Rewriter(self.plan)
        self._rule = match.rule
        self._env = {**match.env, REWRITER: self._rewriter}
        self._sources: dict[Term, Term] = {}  # what each variable was last assigned
        self._steps = 0

    def run(self, actions: Sequence[Action]) -> None:
        rewriter, env, value = self._rewriter, self._env, self._value
        for action in actions:
            self.location = action.location
            match action:
                case Create():
                    types = None if action.types is None else spliced(map(value, action.types))
                    operands = spliced(map(value, action.operands))
                    attributes = self._attributes(action.attributes) if action.attributes else None
                    env[action.variable] = rewriter.create(
                        value(action.name), operands, types, attributes
                    )
                case Replace():
                    rewriter.replace(value(action.op), spliced(map(value, action.values)))
                case Erase():
                    rewriter.erase(value(action.op))
                case Annotate():
                    rewriter.annotate(value(action.op), self._attributes(action.attributes))
                case Assign():
                    env[action.variable] = evaluate(action.value, env)
                    self._sources[action.variable] = action.value
                case Branch():
                    self.run(action.then if value(action.condition) else action.otherwise)
                case Loop():
                    for item in value(action.items):
                        env[action.variable] = item
                        self._count_step()
                        self.run(action.body)

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > limits.LOOP_STEPS:
            raise RefusedError(f"its loops take more than the limit of {limits.LOOP_STEPS:,} steps")

    def _attributes(self, entries: Attributes) -> dict[str, Any]:
        return {self._value(key): self._value(value) for key, value in entries}

    def _value(self, term: Term) -> Any:
        value = term.value if term.constant else evaluate(term, self._env)
        if value is not None and type(value) is not Unproved:
            return value
        printer = Printer(self._rule.bindings)
        if value is None:
            raise RefusedError(self._absence(term, printer))
        shown = shorten(printer.text(term))
        if isinstance(value.cause, Op | Value):
            raise RefusedError(f"{shown} is not known, because of a custom form that was not read")
        raise RefusedError(f"{shown} depends on a dynamic size")

    def _absence(self, term: Term, printer: Printer) -> str:
        """Names the innermost part that is missing, which is the cause."""
        while inner := [arg for arg in term.args if evaluate(arg, self._env) is None]:
            term = inner[0]
        source = self._sources.get(term)
        if source and source.calls_python:
            return f"{source.builtin} returned None"
        read = converted_from(term)
        if read is not term and (found := evaluate(read, self._env)) is not None:
            return f"{printer.text(read)} is {shorten(str(found))}, not {term.sort.description}"
        term = read
        return f"{shorten(printer.text(term))} does not exist here"
