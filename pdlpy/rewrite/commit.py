"""Carries out a plan that has been checked. This is the only caller of `ir/mutation.py`.

Invariant: a commit cannot fail, so the module is never left half rewritten. It inserts the new
ops, sets attributes, moves the uses to the replacements, and erases last, when no use is left.

An op that the pattern matched goes too if it is pure and has lost its last user. After
`addi(x, constant 0) -> x` that is the constant, unless something else uses it. No other op is
cleaned up, so text that no rule looked at stays as it is.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from operator import attrgetter

from attrs import define

from pdlpy.analysis.calls import only_computes
from pdlpy.analysis.copies import copies_of, equals_of
from pdlpy.analysis.effects import is_pure
from pdlpy.ir import mutation
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.order import Place
from pdlpy.rewrite import outlining, symbols
from pdlpy.rewrite.plan import Plan

_USE_COUNT = attrgetter("use_count")


@define(eq=False, weakref_slot=False)
class Changes:
    """What a commit did, from which the driver works out what to match again."""

    created: list[Op]
    rewired: list[Op]  # those with a new operand
    annotated: dict[Op, list[str]]
    recounted: list[Value]  # those that gained or lost a use
    erased: list[Op]
    moved: list[tuple[Value, list[Op]]]  # each replacement, with the users that it gained
    overtaken: Sequence[Op] = ()  # those that an earlier op has become equal to


def commit(
    plan: Plan,
    can_delay_move: Callable[[Value, Value], bool] | None = None,
) -> Changes:
    """The matched and outlined ops that this leaves unused are erased too, if they are pure.

    Where `can_delay_move(old, new)`, the uses move only when something looks at them, and are not
    listed as rewired. Along a chain of replacements, each use then moves once.
    """
    changes = Changes([], [], {}, [], [], [])
    plan.root.part.document.revision += 1
    latest: dict[Place, Place] = {}  # each op goes after the one before it
    for op in plan.created:
        place = plan.place_of(op)
        mutation.insert(op, latest.get(place, place))
        if place.after:
            latest[place] = Place(op, after=True)
        changes.created.extend(op.walk() if op.regions else (op,))
    for op in plan.made:
        changes.recounted.extend(op.operand_list)
    for function in plan.functions:
        mutation.declare(function, before=plan.holder)
        outlining.remember(plan.table, function)
        changes.created.extend(function.walk())
    for op, attributes in plan.annotated.items():
        if new := {
            key: attribute
            for key, attribute in attributes.items()
            if op.attribute(key) != attribute
        }:
            mutation.set_attributes(op, new)
            changes.annotated[op] = list(new)
    for op in plan.reprinted:
        mutation.print_in_generic_form(op)
    for op, values in plan.replaced.items():
        for old, value in zip(op.results, values):
            if value is old:
                continue
            if (
                can_delay_move
                and not plan.made
                and op in plan.erased
                and can_delay_move(old, value)
            ):
                mutation.replace_uses_later(old, value)
            else:
                users = mutation.replace_uses(old, value, but=plan.made)
                changes.rewired.extend(users)
                changes.moved.append((value, users))
        changes.recounted.extend(values if op in plan.erased else (*values, *op.results))
    for old, value in plan.replaced_arguments.items():
        users = mutation.replace_uses(old, value, but=plan.made)
        changes.rewired += users
        changes.moved.append((value, users))
        changes.recounted += old, value
    if changed := [*changes.created, *changes.annotated]:
        symbols.tables_of(plan.root).follow(changed)
        copies_of(plan.root).follow(changed)
    _erase(plan, changes)
    changes.overtaken = equals_of(plan.root).follow_with_parents(
        chain(changed, changes.rewired, changes.erased)
    )
    return changes


def _erase(plan: Plan, changes: Changes) -> None:
    """The plan's ops go first, and then, wave by wave, the matched ones that lost their users."""
    unused = list(plan.erased)
    for op in plan.replaced:
        if op not in plan.erased and _is_dead(op, plan):
            unused.append(op)  # only the results that were replaced had users
    candidates = {*plan.matched, *plan.outlined}
    while unused:
        released: list[Value] = []
        for op in unused:
            if not op.erased:
                released += mutation.erase(op)
                changes.erased.append(op)
        changes.recounted += released
        unused = []
        for value in released:
            source = value.definition
            if source is not None and source in candidates and _is_dead(source, plan):
                unused.append(source)


def _is_dead(op: Op, plan: Plan) -> bool:
    if op.erased or any(map(_USE_COUNT, op.results)):
        return False
    return only_computes(op) if op in plan.outlined else is_pure(op)
