"""Refuses to make an op anew where the new one would not stand for the old.

Two equal `arith.addi` give one value. Two equal `memref.alloc` give two buffers, and a
`linalg.index` counts the loops of whichever op it is in.
"""

from collections.abc import Sequence

from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.traits import Effects
from pdlpy.ir.nodes import Op
from pdlpy.ir.order import Place
from pdlpy.ir.places import value_name
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named


def check(plan: Plan, matched: Sequence[Op], place: Place) -> None:
    for new in plan.created:
        definition = definition_of(new)
        if definition.effects is Effects.ALLOCATES:
            kept = plan.builds_on(plan.used, matched)
            for old in matched:
                if definition_of(old).effects is Effects.ALLOCATES and old not in kept:
                    _check_allocation(plan, old, new, place)
        elif definition.traits.only_inside and new.results:
            for old in matched:
                if old.name == new.name and old.parent is not place.op.parent:
                    problem = f"would not be in the same op as {named(old)}, so its value differs"
                    raise RefusedError(f"the new {new.name} {problem}")


def _check_allocation(plan: Plan, old: Op, new: Op, place: Place) -> None:
    if old.block is not place.op.block:
        raise RefusedError(f"the new {new.name} may not run just as often as {named(old)}")
    if old in plan.replaced:
        return
    for buffer in old.results:
        for user, _ in buffer.uses:
            if not plan.takes_away(user):
                problem = f"{named(user)} would still use the old buffer, {value_name(buffer)}"
                raise RefusedError(f"beside the new {new.name}, {problem}")
