"""Chooses where a plan's new ops go.

They go right before the root if they can, else beside an op that they replace, else before the
first user. A place will do if every value is defined there, no op runs there that could trap where
it did not, and every read and write of memory keeps its order.
"""

from collections.abc import Iterator, Sequence

from pdlpy.ir.nodes import Op
from pdlpy.ir.order import Place, enclosing_ops, position
from pdlpy.rewrite.legality import remaking, speculation
from pdlpy.rewrite.legality.dominance import Availability
from pdlpy.rewrite.legality.memory_order import MemoryOrder
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError


def settle(plan: Plan, matched: Sequence[Op], memory: MemoryOrder) -> None:
    """Sets `plan.place`. If no place will do, the refusal is that of the one that came nearest."""
    availability = Availability(plan)
    availability.check_erased_results()
    speculation.check_guarded(plan, matched)
    if plan.outlined:
        matched = [*dict.fromkeys([*matched, *plan.outlined])]
    unavailable: list[RefusedError] = []
    unsafe: list[RefusedError] = []
    for place in _places(plan):
        try:
            availability.check_at(place)
        except RefusedError as refusal:
            unavailable.append(refusal)
            continue
        try:
            speculation.check(plan, place, memory)
            remaking.check(plan, matched, place)
            memory.check(plan, matched, place)
        except RefusedError as refusal:
            unsafe.append(refusal)
            continue
        plan.place = place
        return
    raise (unsafe or unavailable)[0]


def _places(plan: Plan) -> Iterator[Place]:
    yield Place(plan.root)
    replaced = sorted(plan.replaced, key=position) if plan.created else []
    for op in replaced:
        yield Place(op, after=op not in plan.erased)
    users = [user for op in replaced for value in op.results for user, _ in value.uses]
    for block in dict.fromkeys(op.block for op in replaced):
        lifted = [op for user in users for op in enclosing_ops(user) if op.block is block]
        if staying := [op for op in lifted if op not in plan.erased]:
            yield Place(min(staying, key=position))
