"""Chooses where a plan's new ops go.

They go right before the root if they can, else beside an op that they replace, else before the
first user. A place will do if every value is defined there, no op runs there that could trap where
it did not, and every read and write of memory keeps its order. A place that the rule has given
must do in the same way.
"""

from collections.abc import Iterator, Sequence

from attrs import evolve

from pdlpy.analysis.effects import is_pure
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.traits import Effects
from pdlpy.ir.nodes import Op, walk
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
            for at, part in _by_place(plan, place):
                speculation.check(part, at, memory)
                remaking.check(part, matched, at)
                memory.check(part, matched, at)
        except RefusedError as refusal:
            unsafe.append(refusal)
            continue
        plan.place = place
        return
    raise (unsafe or unavailable)[0]


def _by_place(plan: Plan, usual: Place) -> Iterator[tuple[Place, Plan]]:
    """The plan, once with the new ops of each place."""
    if not plan.pinned:
        yield usual, plan
        return
    groups: dict[Place, list[Op]] = {usual: []}
    for op in plan.created:
        if not (op in plan.pinned and _may_stand_anywhere(plan, op)):
            groups.setdefault(plan.place_of(op, usual), []).append(op)
    for place, ops in groups.items():
        yield place, evolve(plan, created=dict.fromkeys(ops), made=dict.fromkeys(walk(ops)))


def _may_stand_anywhere(plan: Plan, op: Op) -> bool:
    """If the rule says so: a constant, a buffer of a fixed size, and what frees a new buffer."""
    if op.operand_list:
        sources = (value.definition for value in op.operand_list)
        is_on_new_buffers = all(one and one in plan.made and _allocates(one) for one in sources)
        return is_on_new_buffers and definition_of(op).effects is Effects.WRITES and not op.regions
    if _allocates(op):
        left = set(enclosing_ops(plan.root)[1:]) - set(enclosing_ops(plan.pinned[op].op)[1:])
        return all(map(_runs_in_turn, left))
    return is_pure(op) and not op.regions


def _runs_in_turn(op: Op) -> bool:
    """Turns that run side by side cannot share a buffer."""
    return definition_of(op).traits.runs_once or op.name in ("scf.for", "scf.while", "affine.for")


def _allocates(op: Op) -> bool:
    return definition_of(op).effects is Effects.ALLOCATES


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
