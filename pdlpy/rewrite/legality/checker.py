"""Decides whether a plan is legal, and settles where its new ops go.

Invariant: a plan that passes leaves IR that is valid as far as the definitions say, and moves no
read, write or trap to where it acts differently. What is not known counts against a plan: an op
with no definition may do all three. Whether the new ops compute what the old ones and their
regions did is the rule's own promise, which `verify` proves.

For `replace r with x`, the check of *definitions* finds that the two types are equal, and that of
*place* that x dominates each use of r. If either fails, RefusedError says why, and the plan is
dropped. The checks only read the IR.

There is a check for each ground of `rules/refusals.py` but unmet requirements and absent values,
which are found while the plan is made. A plan gets the checks of just the grounds that its rule
can meet.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from pdlpy.analysis.calls import only_computes
from pdlpy.ir.implied import ImpliedOp
from pdlpy.ir.nodes import GENERIC_HINT, Op
from pdlpy.matcher.evaluate import evaluate
from pdlpy.matcher.tree import Match
from pdlpy.rewrite.commit import Changes
from pdlpy.rewrite.legality import (
    affine_indices,
    constant_operands,
    definitions,
    new_regions,
    oversight,
    parents,
    placement,
    references,
)
from pdlpy.rewrite.legality.memory_order import MemoryOrder
from pdlpy.rewrite.legality.reliance import reached_by_chance
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import FinalRefusalError, RefusedError, named
from pdlpy.rules.awareness import Awareness
from pdlpy.rules.refusals import Ground, grounds_of
from pdlpy.rules.rule import Rule


class _Attempt(NamedTuple):
    match: Match
    plan: Plan
    relied_on: list[Op]  # the matched ops, and those of the pattern's constraints


class Checker:
    """Checks the plans of one run, and remembers what its checks need of those that were made."""

    def __init__(self) -> None:
        self._memory = MemoryOrder()
        self._setters: dict[tuple[Op, str], Rule] = {}  # who set each attribute
        self._checks: dict[Rule, list[Callable[[Checker, _Attempt], None]]] = {}
        self._awareness: dict[Rule, Awareness] = {}

    def check(self, match: Match, plan: Plan) -> None:
        """Raises RefusedError with the reason."""
        rule, attempt = match.rule, _Attempt(match, plan, list(plan.matched))
        if rule not in self._checks:
            self._checks[rule] = [CHECKS[ground] for ground in grounds_of(rule) if ground in CHECKS]
        for check in self._checks[rule]:
            check(self, attempt)

    def follow(self, rule: Rule, plan: Plan, changes: Changes) -> None:
        """Hears of a plan that has been committed."""
        self._memory.follow(changes)
        for op, attributes in plan.annotated.items():
            for key in attributes:
                if self._setters.setdefault((op, key), rule).priority < rule.priority:
                    self._setters[op, key] = rule

    def check_text(self, attempt: _Attempt) -> None:
        """The ops that change must be written in this module, in a form that was read."""
        plan = attempt.plan
        for op in (*plan.annotated, *plan.erased, *plan.replaced):
            if op.erased or op.part is not plan.root.part:
                raise RefusedError(f"{named(op)} is not in this module")
            if isinstance(op, ImpliedOp):
                problem = "is implied by a custom form, so it cannot be changed"
                raise RefusedError(f"{named(op)} {problem}")
            if op.opaque:
                problem = "is in a custom form that was not read"
                raise RefusedError(f"{named(op)} {problem}; {GENERIC_HINT}")

    def check_definitions(self, attempt: _Attempt) -> None:
        """New and annotated ops must fit their definitions, and replacements keep their types."""
        plan = attempt.plan
        for op in (*plan.erased, *plan.replaced):
            if op in plan.made:
                raise RefusedError(f"it erases the {op.name} that it has just made")
        if plan.blocks:
            new_regions.check_scopes(plan)
        definitions.check(plan)

    def check_oversight(self, attempt: _Attempt) -> None:
        """The rule must not drop an attribute or an accumulator that it never mentioned.

        This also finds the ops that the rewrite relies on, for the check of its place.
        """
        rule, _, env = attempt.match
        if rule not in self._awareness:
            self._awareness[rule] = Awareness(rule)
        awareness = self._awareness[rule]
        ops = {term: op for term in awareness.ops if isinstance(op := evaluate(term, env), Op)}
        if len(ops) > 1:
            attempt.plan.by_chance = reached_by_chance(ops, awareness, env)
            attempt.plan.written_order = [ops[term] for term in rule.written_order if term in ops]
            attempt.relied_on.extend([op for op in ops.values() if op not in attempt.relied_on])
        oversight.check(attempt.plan, ops, awareness)

    def check_place(self, attempt: _Attempt) -> None:
        """Some place must keep dominance, the order of memory accesses, and guards on traps."""
        plan = attempt.plan
        for op in plan.outlined:
            if plan.created and not (only_computes(op) or plan.takes_away(op)):
                problem = "may have an effect, and would run in the outlined function too"
                raise RefusedError(f"{named(op)} {problem}; erase or replace it")
        if plan.restructures:
            placement.settle(plan, attempt.relied_on, self._memory)

    def check_terminators(self, attempt: _Attempt) -> None:
        """Each block must still end in its terminator."""
        definitions.check_terminators(attempt.plan)

    def check_symbols(self, attempt: _Attempt) -> None:
        """Symbols must stay unique and defined, and each call must fit its callee."""
        references.check_symbols(attempt.plan)
        if attempt.plan.created:
            references.check_calls(attempt.plan)

    def check_priority(self, attempt: _Attempt) -> None:
        """What a pattern has set on an op that is not its root, no lower priority may change."""
        priority = attempt.match.rule.priority
        for op, attributes in attempt.plan.annotated.items():
            for key, value in attributes.items():
                setter = self._setters.get((op, key))
                if setter and setter.priority > priority and op.attribute(key) != value:
                    higher = f"{setter.name}, which has a higher priority"
                    raise RefusedError(f"'{key}' of {named(op)} was set by {higher}")

    def check_surroundings(self, attempt: _Attempt) -> None:
        """The ops around must stay valid, as one that needs a constant operand."""
        plan = attempt.plan
        try:
            constant_operands.check_users(plan)
            references.check_users(plan)
            if plan.restructures:
                parents.check(plan)
                affine_indices.check(plan)
        except RefusedError as refusal:
            raise FinalRefusalError(str(refusal)) from None


CHECKS: dict[Ground, Callable[[Checker, _Attempt], None]] = {
    Ground.TEXT: Checker.check_text,
    Ground.DEFINITIONS: Checker.check_definitions,
    Ground.OVERSIGHT: Checker.check_oversight,
    Ground.PLACE: Checker.check_place,
    Ground.TERMINATORS: Checker.check_terminators,
    Ground.SYMBOLS: Checker.check_symbols,
    Ground.PRIORITY: Checker.check_priority,
    Ground.SURROUNDINGS: Checker.check_surroundings,
}
