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
can meet, and a peephole just those that its ops' definitions leave open.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from operator import attrgetter

from attrs import define

from pdlpy.analysis.calls import only_computes
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.implied import ImpliedOp, ImpliedValue
from pdlpy.ir.nodes import GENERIC_HINT, Op
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.tree import Match
from pdlpy.rewrite.commit import Changes
from pdlpy.rewrite.legality import (
    affine_indices,
    constant_operands,
    definitions,
    new_regions,
    oversight,
    parents,
    peepholes,
    placement,
    references,
)
from pdlpy.rewrite.legality.dominance import Availability
from pdlpy.rewrite.legality.memory_order import MemoryOrder
from pdlpy.rewrite.legality.reliance import reached_by_chance
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import FinalRefusalError, RefusedError, named
from pdlpy.rules.awareness import Awareness
from pdlpy.rules.model import Term
from pdlpy.rules.refusals import Ground, grounds_of
from pdlpy.rules.rule import Rule

_NAME = attrgetter("name")


@define(eq=False, weakref_slot=False)
class _Attempt:
    match: Match
    plan: Plan
    terms: Sequence[Term]  # of the matched ops, and of those of the pattern's constraints
    relied_on: list[Op]  # those ops


_Check = Callable[["Checker", _Attempt], None]


class Checker:
    """Checks the plans of one run, and remembers what its checks need of those that were made.

    Unless it `settles`, a peephole gets all checks too.
    """

    def __init__(self, settles: bool = True) -> None:
        self._settles = settles
        self._memory = MemoryOrder()
        self._setters: dict[tuple[Op, str], Rule] = {}  # who set each attribute
        self._of_rules: dict[Rule, list[_Check]] = {}
        self._awareness = cache(Awareness)
        self._of_peepholes: dict[tuple[object, ...], list[_Check] | None] = {}

    def check(self, match: Match, plan: Plan) -> None:
        """Raises RefusedError with the reason."""
        rule = match.rule
        attempt = _Attempt(match, plan, rule.ops, plan.matched)
        if plan.matched and len(terms := self._awareness(rule).ops) > len(rule.ops):
            found = {term: evaluate(term, match.env) for term in terms}
            attempt.terms = [term for term, op in found.items() if isinstance(op, Op)]
            attempt.relied_on = [found[term] for term in attempt.terms]
        for check in self._left_open(attempt) or self._all_checks(rule):
            check(self, attempt)

    def _all_checks(self, rule: Rule) -> list[_Check]:
        if rule not in self._of_rules:
            grounds = grounds_of(rule)
            self._of_rules[rule] = [CHECKS[ground] for ground in grounds if ground in CHECKS]
        return self._of_rules[rule]

    def _left_open(self, attempt: _Attempt) -> list[_Check] | None:
        """The checks of a peephole, or None if the plan is none."""
        plan, relied_on, root = attempt.plan, attempt.relied_on, attempt.plan.root
        if not (self._settles and peepholes.has_the_shape(plan, relied_on)):
            return None
        if not root.part.document.derived(parents.Limits).are_none(root.block.parent):
            return None
        rule = attempt.match.rule
        names = rule, *attempt.terms, *map(_NAME, relied_on), *map(_NAME, plan.made)
        if names not in self._of_peepholes:
            self._of_peepholes[names] = _checks_of_peephole(attempt, self._awareness(rule))
        return self._of_peepholes[names]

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
        for old in plan.replaced_arguments:
            is_new = old.block in plan.blocks or old.owner.part is not plan.root.part
            if is_new or isinstance(old, ImpliedValue):
                raise RefusedError("it replaces an argument that is not written in this module")

    def check_definitions(self, attempt: _Attempt) -> None:
        """New and annotated ops must fit their definitions, and replacements keep their types."""
        plan = attempt.plan
        for op in plan.made:
            if op in plan.erased or op in plan.replaced:
                raise RefusedError(f"it erases the {op.name} that it has just made")
        if plan.blocks:
            new_regions.check_scopes(plan)
        definitions.check(plan)

    def check_oversight(self, attempt: _Attempt) -> None:
        """The rule must not drop an attribute or an accumulator that it never mentioned."""
        plan, awareness = attempt.plan, self._awareness(attempt.match.rule)
        ops = dict(zip(attempt.terms, attempt.relied_on))
        if len(ops) > 1:  # the check of the place needs these too
            plan.by_chance = reached_by_chance(ops, awareness, attempt.match.env)
            plan.written_order = [
                ops[term] for term in attempt.match.rule.written_order if term in ops
            ]
        oversight.check(plan, ops, awareness)

    def check_place(self, attempt: _Attempt) -> None:
        """Some place must keep dominance, the order of memory accesses, and guards on traps."""
        plan = attempt.plan
        for op in plan.outlined:
            if plan.created and not (only_computes(op) or plan.takes_away(op)):
                problem = "may have an effect, and would run in the outlined function too"
                raise RefusedError(f"{named(op)} {problem}; erase or replace it")
        if plan.restructures:
            placement.settle(plan, list(dict.fromkeys(attempt.relied_on)), self._memory)

    def check_dominance(self, attempt: _Attempt) -> None:
        """All that the place of a peephole's root must keep. If it does not, another may do."""
        try:
            Availability(attempt.plan).check_in_place()
        except RefusedError:
            self.check_place(attempt)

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

    def check_users(self, attempt: _Attempt) -> None:
        """All that a peephole can do to its surroundings is to give their ops another value."""
        try:
            constant_operands.check_users(attempt.plan)
            affine_indices.check(attempt.plan)
        except RefusedError as refusal:
            raise FinalRefusalError(str(refusal)) from None


def _checks_of_peephole(attempt: _Attempt, awareness: Awareness) -> list[_Check] | None:
    """It depends only on the rule and on the names of the ops."""
    if not all(peepholes.is_ordinary(op.name, definition_of(op)) for op in attempt.plan.made):
        return None
    checks: list[_Check] = [Checker.check_definitions, Checker.check_dominance, Checker.check_users]
    matched = zip(attempt.terms, attempt.relied_on)
    if any(oversight.can_refuse(term, op, awareness) for term, op in matched):
        checks.insert(1, Checker.check_oversight)
    return checks


CHECKS: dict[Ground, _Check] = {
    Ground.TEXT: Checker.check_text,
    Ground.DEFINITIONS: Checker.check_definitions,
    Ground.OVERSIGHT: Checker.check_oversight,
    Ground.PLACE: Checker.check_place,
    Ground.TERMINATORS: Checker.check_terminators,
    Ground.SYMBOLS: Checker.check_symbols,
    Ground.PRIORITY: Checker.check_priority,
    Ground.SURROUNDINGS: Checker.check_surroundings,
}
