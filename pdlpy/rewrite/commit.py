"""Carries out a plan that has been checked."""

from collections.abc import Collection
from typing import NamedTuple

from pdlpy.facts.purity import is_pure
from pdlpy.ir import mutation
from pdlpy.ir.nodes import Op, Value
from pdlpy.rewrite.plan import Rewriter


class Changes(NamedTuple):
    created: list[Op]
    rewired: list[Op]  # those with a new operand
    annotated: dict[Op, list[str]]
    recounted: list[Value]  # those that gained or lost a use
    erased: list[Op]


def commit(plan: Rewriter, matched: Collection[Op]) -> Changes:
    """Those of `matched` that this leaves unused are erased too, if they are pure."""
    changes = Changes(list(plan._created), [], {}, [], [])
    for op in plan._created:
        mutation.insert_before(op, plan.root)
        changes.recounted.extend(op._operands)
    for op, attributes in plan._annotated.items():
        if new := {key: one for key, one in attributes.items() if op._attribute(key) != one}:
            mutation.set_attributes(op, new)
            changes.annotated[op] = list(new)
    for op, values in plan._replaced.items():
        for old, value in zip(op._results, values):
            changes.rewired.extend(mutation.replace_uses(old, value))
        changes.recounted.extend(values)
    unused: Collection[Op] = plan._erased
    while unused:
        released = _erase(unused, changes)
        unused = [op for op in matched if not released.isdisjoint(op._results) and _is_dead(op)]
    return changes


def _erase(ops: Collection[Op], changes: Changes) -> set[Value]:
    """Returns the values that lost a use."""
    released: list[Value] = []
    for op in ops:
        if not op._erased:
            released += mutation.erase(op)
            changes.erased.append(op)
    changes.recounted.extend(released)
    return set(released)


def _is_dead(op: Op) -> bool:
    return not op._erased and not any(value._use_count for value in op._results) and is_pure(op)
