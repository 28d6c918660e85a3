"""Runs a rule's actions at a match, to make a plan."""

from collections.abc import Sequence
from typing import Any

from pdlpy import limits
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op, Value
from pdlpy.matcher.evaluate import REWRITER, evaluate
from pdlpy.matcher.tree import Match
from pdlpy.rewrite.plan import Plan, Rewriter
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rules import model
from pdlpy.rules.build import describe_sort
from pdlpy.rules.natives import NativeError
from pdlpy.rules.printer import Printer
from pdlpy.rules.terms import Term, Unproved
from pdlpy.rules.value_functions import spliced
from pdlpy.source import shorten


def make_plan(match: Match) -> Plan:
    runner = _ActionRunner(match)
    try:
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

    def run(self, actions: Sequence[model.Action]) -> None:
        rewriter, env, value = self._rewriter, self._env, self._value
        for action in actions:
            self.location = action.location
            match action:
                case model.Create():
                    types = None if action.types is None else spliced(map(value, action.types))
                    operands = spliced(map(value, action.operands))
                    attributes = self._attributes(action.attributes)
                    env[action.variable] = rewriter.create(
                        value(action.name), operands, types, attributes
                    )
                case model.Replace():
                    rewriter.replace(value(action.op), spliced(map(value, action.values)))
                case model.Erase():
                    rewriter.erase(value(action.op))
                case model.Annotate():
                    rewriter.annotate(value(action.op), self._attributes(action.attributes))
                case model.Assign():
                    env[action.variable] = evaluate(action.value, env)
                    self._sources[action.variable] = action.value
                case model.Branch():
                    self.run(action.then if value(action.condition) else action.otherwise)
                case model.Loop():
                    for item in value(action.items):
                        env[action.variable] = item
                        self._count_step()
                        self.run(action.body)

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > limits.LOOP_STEPS:
            raise RefusedError(f"its loops take more than the limit of {limits.LOOP_STEPS:,} steps")

    def _attributes(self, entries: model.Attributes) -> dict[str, Any]:
        return {self._value(key): self._value(value) for key, value in entries}

    def _value(self, term: Term) -> Any:
        value = evaluate(term, self._env)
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
        if source and source.function and source.fn == "python":
            return f"{source.function.spelling} returned None"
        if term.fn in ("int", "float", "string", "as_type", "items", "ints"):
            found = shorten(str(evaluate(term.args[0], self._env)))
            return f"{printer.text(term.args[0])} is {found}, not {describe_sort(term.sort)}"
        return f"{shorten(printer.text(term))} does not exist here"
