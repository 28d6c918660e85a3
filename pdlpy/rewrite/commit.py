"""Carries out a plan that has been checked."""

from collections.abc import Iterable
from typing import NamedTuple

from pdlpy.facts.purity import is_pure
from pdlpy.ir import mutation
from pdlpy.ir.nodes import Op, Value
from pdlpy.rewrite.plan import Rewriter


class Changes(NamedTuple):
    rewired: list[Op]  # new ops, and ops with a new operand
    annotated: dict[Op, list[str]]
    recounted: list[Value]  # values that gained or lost a use
    erased: list[Op]


def commit(plan: Rewriter, matched: Iterable[Op]) -> Changes:
    changes = Changes([], {}, [], [])
    for op in plan._created:
        mutation.insert_before(op, plan.root)
        changes.rewired.append(op)
        changes.recounted.extend(op._operands)
    for op, attributes in plan._annotated.items():
        if new := {key: one for key, one in attributes.items() if op._attribute(key) != one}:
            mutation.set_attributes(op, new)
            changes.annotated[op] = list(new)
    for op, values in plan._replaced.items():
        for old, value in zip(op._results, values):
            for user, index in old.uses:
                mutation.set_operand(user, index, value)
                changes.rewired.append(user)
        changes.recounted.extend(values)
    released = _erase(plan._erased, changes)
    if released:
        leftovers = set(matched)
        while unused := [op for op in released if op in leftovers and _is_dead(op)]:
            released = _erase(unused, changes)
    return changes


def _erase(ops: Iterable[Op], changes: Changes) -> list[Op]:
    """Returns the ops that lost a user."""
    released: list[Value] = []
    for op in ops:
        if not op._erased:
            released += mutation.erase(op)
            changes.erased.append(op)
    changes.recounted.extend(released)
    return [value.owner for value in released if isinstance(value.owner, Op)]


def _is_dead(op: Op) -> bool:
    return not op._erased and not any(value._use_count for value in op._results) and is_pure(op)
