"""Runs a rule's actions at a match, to make a plan.

Each action evaluates its terms in the match's environment, and calls the `Rewriter` just as a
rewrite in Python would. A value that is absent or unproved refuses the rewrite: nothing is guessed.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from pdlpy import limits
from pdlpy.analysis.sizes.intervals import Size
from pdlpy.dialects.registry import definition_named
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.ir.types import Type
from pdlpy.matcher.evaluate import REWRITER, evaluate
from pdlpy.matcher.requirements import first_unmet, why_unmet
from pdlpy.matcher.tree import Match
from pdlpy.rewrite.new_ops import argument_types, passed_on
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rewrite.rewriter import Rewriter
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.lists import spliced
from pdlpy.rules.model import Term, Unproved
from pdlpy.rules.natives import NativeError
from pdlpy.rules.printer import Printer, Prose, converted_from, wording_of
from pdlpy.rules.rule import (
    Action,
    Annotate,
    Assign,
    Attributes,
    Branch,
    Create,
    Erase,
    Loop,
    NewRegion,
    Replace,
)
from pdlpy.rules.sorts import ROUNDED
from pdlpy.source import plural, shorten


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
    plan = runner.plan
    if plan.replaced:
        _erase_what_is_not_kept(plan)
    if plan.restructures:
        plan.matched = [match.op, *[evaluate(op, match.env) for op in match.rule.ops[1:]]]
    return plan


def _erase_what_is_not_kept(plan: Plan) -> None:
    """`replace t with probe.tap(t)` keeps t, and `replace m.1 with v` keeps m."""
    wrapped = {value.definition for value in plan.operands}
    for op, values in plan.replaced.items():
        if op not in wrapped and not any(map(operator.is_, op.results, values)):
            plan.erased[op] = None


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
                    env[action.variable] = self._create(action)
                case Replace():
                    rewriter.replace(value(action.op), spliced(map(value, action.values)))
                case Erase():
                    rewriter.erase(value(action.op))
                case Annotate():
                    op = value(action.op)
                    inherited = self._passed_on(action.passed_on, op.name, op.operand_list)
                    rewriter.annotate(op, inherited | self._attributes(action.attributes))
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

    def _create(self, action: Create) -> Op:
        value = self._value
        types = None if action.types is None else spliced(map(value, action.types))
        name, operands = value(action.name), spliced(map(value, action.operands))
        attributes = self._attributes(action.attributes) if action.attributes else {}
        if action.passed_on:
            attributes = self._passed_on(action.passed_on, name, operands) | attributes
        blocks = []
        for index, region in enumerate(action.regions):
            written = region.types
            given = [value(term) for term in written if term is not None]
            if len(given) < len(written):
                root = self.plan.root
                implied = argument_types(name, root, operands, attributes, types, index)
                given = [value(term) if term else usual for term, usual in zip(written, implied)]
                given += implied[len(given) :] if region.is_open else ()
                if len(given) < len(written) - region.is_open:
                    takes = f"takes only {plural(len(implied), 'argument')}"
                    raise RefusedError(f"a region of the new {name} {takes}")
            blocks.append(self._fill(region, given))
        self.location = action.location
        return self._rewriter.create(name, operands, types, attributes, blocks)

    def _fill(self, region: NewRegion, types: Sequence[Type]) -> Block:
        with self._rewriter.region(types) as block:
            self._env.update(zip(region.arguments, block.arguments))
            if region.is_open:
                self._env[region.arguments[-1]] = block.arguments[len(region.arguments) - 1 :]
            self.run(region.actions)
        return block

    def _passed_on(
        self, dictionaries: Sequence[Term], name: str, operands: Sequence[Value]
    ) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for dictionary in dictionaries:
            definition = definition_named(name, self.plan.root)
            entries |= passed_on(definition, self._value(dictionary), len(operands))
        return entries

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
        printer = Prose(self._rule.bindings, self._rule.variable_names)
        if value is None:
            raise RefusedError(self._absence(term, printer))
        shown = shorten(printer.text(term))
        if isinstance(value.cause, Op | Value):
            raise RefusedError(f"{shown} is not known, because of a custom form that was not read")
        cause = self._innermost(term, lambda found: type(found) is Unproved)
        operands = [evaluate(argument, self._env) for argument in cause.args]
        if cause.builtin is fn.WHOLE:
            raise RefusedError(
                f"{printer.text(cause)} is {shorten(spell(operands[0]))}, not an integer"
            )
        if cause.sort is ROUNDED and not any(isinstance(operand, Size) for operand in operands):
            given = " and ".join(shorten(spell(operand), 60) for operand in operands)
            raise RefusedError(f"{shorten(printer.text(cause))} cannot be computed for {given}")
        raise RefusedError(f"{shown} depends on a dynamic size")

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

    def _absence(self, term: Term, printer: Printer) -> str:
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
