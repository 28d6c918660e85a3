"""Compiles a rule's actions, and runs them at a match to make a plan.

Each action becomes a *step*: a closure that reads the action's values in one call of compiled code,
and hands them to the `Rewriter` just as a rewrite in Python would. A rule is compiled when it first
matches. A value that is absent or unproved refuses the rewrite: nothing is guessed.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from attrs import define

from pdlpy import limits
from pdlpy.dialects.registry import definition_named
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Block, Value
from pdlpy.ir.types import Type
from pdlpy.matcher import compiler
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.environment import REWRITER, Environment, MissingValueError, Reader
from pdlpy.matcher.requirements import first_unmet, why_unmet
from pdlpy.matcher.tree import Match
from pdlpy.rewrite.missing_values import Blame
from pdlpy.rewrite.new_ops import argument_types, passed_on
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rewrite.rewriter import Rewriter
from pdlpy.rules.builtins.lists import spliced
from pdlpy.rules.model import Term
from pdlpy.rules.natives import NativeError
from pdlpy.rules.rule import (
    Action,
    Annotate,
    Assign,
    Branch,
    Create,
    Erase,
    Loop,
    NewRegion,
    Replace,
    Rule,
)
from pdlpy.source import Location, plural


@define(eq=False, weakref_slot=False)
class _Run:
    """One run of a rule's actions."""

    env: Environment
    rewriter: Rewriter
    location: Location  # of the action that is running
    sources: dict[Term, Term]  # what each variable was last assigned
    loop_steps: int = 0

    def take(self, steps: "_Steps") -> None:
        for location, step in steps:
            self.location = location
            step(self)


_Step = Callable[[_Run], None]
_Steps = list[tuple[Location, _Step]]


class Planner:
    """Makes plans. `reader` is how it works out terms: compiled, or as the naive matcher does."""

    def __init__(self, reader: Callable[..., Reader] = compiler.reader) -> None:
        self._reader = reader
        self._compiled: dict[Rule, tuple[_Steps, Reader]] = {}

    @classmethod
    def for_rules(cls, rules: Sequence[Rule]) -> "Planner":
        """A set of patterns keeps it, so that each rule is compiled once."""
        return cls()

    def plan(self, match: Match) -> Plan:
        rule, root, env = match
        if rule not in self._compiled:
            self._compiled[rule] = self._steps(rule.actions), self._reader(rule.ops[1:])
        steps, inner_ops = self._compiled[rule]
        plan = Plan(root)
        rewriter = Rewriter(plan, rule.conversion)
        run = _Run({**env, REWRITER: rewriter}, rewriter, rule.location, {})
        try:
            if rule.requires and (unmet := first_unmet(rule, env)):
                reason = why_unmet(rule, unmet, env)
                raise RefusedError(f"a requirement is unmet: {reason} ({unmet.location})")
            try:
                run.take(steps)
                if plan.restructures:
                    plan.matched = [root, *inner_ops(env)[0]]
            except MissingValueError as missing:
                raise RefusedError(Blame(rule, run.env, run.sources).reason(missing)) from None
        except MalformedError as error:
            raise RefusedError(f"{error} ({run.location})") from None
        except NativeError as error:
            if isinstance(error.__cause__, RefusedError):
                raise error.__cause__ from None
            raise error.report(rule.name, root) from error.__cause__
        if plan.replaced:
            _erase_what_is_not_kept(plan)
        return plan

    def _steps(self, actions: Sequence[Action]) -> _Steps:
        return [(action.location, self._step(action)) for action in actions]

    def _step(self, action: Action) -> _Step:
        match action:
            case Create():
                return self._create(action)
            case Replace():
                return self._replace(action)
            case Erase():
                read = self._reader([action.op])
                return lambda run: run.rewriter.erase(read(run.env)[0][0])
            case Annotate():
                return self._annotate(action)
            case Assign():
                return self._assign(action)
            case Branch():
                read = self._reader([action.condition])
                then, otherwise = self._steps(action.then), self._steps(action.otherwise)
                return lambda run: run.take(then if read(run.env)[0][0] else otherwise)
            case Loop():
                return self._loop(action)

    def _replace(self, action: Replace) -> _Step:
        read = self._reader([action.op], action.values)

        def replace(run: _Run) -> None:
            (op,), values = read(run.env)
            run.rewriter.replace(op, spliced(values))

        return replace

    def _annotate(self, action: Annotate) -> _Step:
        read = self._reader([action.op], action.passed_on, _keys_and_values(action))

        def annotate(run: _Run) -> None:
            (op,), dictionaries, entries = read(run.env)
            attributes = _attributes(run, op.name, op.operand_list, dictionaries, entries)
            run.rewriter.annotate(op, attributes)

        return annotate

    def _assign(self, action: Assign) -> _Step:
        def assign(run: _Run) -> None:
            run.env[action.variable] = evaluate(action.value, run.env)
            run.sources[action.variable] = action.value

        return assign

    def _loop(self, action: Loop) -> _Step:
        read, body = self._reader([action.items]), self._steps(action.body)

        def loop(run: _Run) -> None:
            for item in read(run.env)[0][0]:
                run.env[action.variable] = item
                run.loop_steps += 1
                if run.loop_steps > limits.LOOP_STEPS:
                    limit = f"the limit of {limits.LOOP_STEPS:,} steps"
                    raise RefusedError(f"its loops take more than {limit}")
                run.take(body)

        return loop

    def _create(self, action: Create) -> _Step:
        entries = _keys_and_values(action)
        read = self._reader(
            action.types or (), [action.name], action.operands, entries, action.passed_on
        )
        regions = [
            (
                region,
                self._reader([region.kept] if region.kept else [*filter(None, region.types)]),
                self._steps(region.actions),
            )
            for region in action.regions
        ]

        def create(run: _Run) -> None:
            given, (name,), values, entries, dictionaries = read(run.env)
            types, operands = None if action.types is None else spliced(given), spliced(values)
            attributes = {}
            if entries or dictionaries:
                attributes = _attributes(run, name, operands, dictionaries, entries)
            blocks = []
            for index, (region, read_types, steps) in enumerate(regions):
                (written,) = read_types(run.env)
                if region.kept:
                    blocks += written
                    continue
                if len(written) < len(region.types):
                    root = run.rewriter.root
                    implied = argument_types(name, root, operands, attributes, types, index)
                    written = _completed(name, region, written, implied)
                blocks.append(_fill(run, region, written, steps))
                run.location = action.location
            run.env[action.variable] = run.rewriter.create(
                name, operands, types, attributes, blocks
            )

        return create


def _keys_and_values(action: Create | Annotate) -> list[Term]:
    return [term for entry in action.attributes for term in entry]


def _attributes(
    run: _Run, name: str, operands: Sequence[Value], dictionaries: list[Any], entries: list[Any]
) -> dict[str, Any]:
    """Those that are passed on, and over them those of `_keys_and_values`."""
    attributes: dict[str, Any] = {}
    for dictionary in dictionaries:
        definition = definition_named(name, run.rewriter.root)
        attributes |= passed_on(definition, dictionary, len(operands))
    attributes.update(zip(entries[::2], entries[1::2]))
    return attributes


def _completed(
    name: str, region: NewRegion, written: list[Type], implied: Sequence[Type]
) -> list[Type]:
    """The types of a region's arguments, with those that the rule leaves to the definition."""
    given = iter(written)
    types = [next(given) if term else usual for term, usual in zip(region.types, implied)]
    types += implied[len(types) :] if region.is_open else ()
    if len(types) < len(region.types) - region.is_open:
        takes = f"takes only {plural(len(implied), 'argument')}"
        raise RefusedError(f"a region of the new {name} {takes}")
    return types


def _fill(run: _Run, region: NewRegion, types: Sequence[Type], steps: _Steps) -> Block:
    with run.rewriter.region(types) as block:
        run.env.update(zip(region.arguments, block.arguments))
        if region.is_open:
            run.env[region.arguments[-1]] = block.arguments[len(region.arguments) - 1 :]
        run.take(steps)
    return block


def _erase_what_is_not_kept(plan: Plan) -> None:
    """`replace t with probe.tap(t)` keeps t, and `replace m.1 with v` keeps m."""
    wrapped = {value.definition for value in plan.operands} if plan.made else ()
    for op, values in plan.replaced.items():
        if op not in wrapped and not any(map(operator.is_, op.results, values)):
            plan.erased[op] = None
