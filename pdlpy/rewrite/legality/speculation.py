"""Keeps an op that can trap from running where the ops that it stands for did not.

    scf.if %is_not_zero { %r = arith.remui %x, %y }

A `divui` that takes the place of this `remui` must stay under the `if`. An `addi` may go anywhere.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pdlpy.analysis.effects import buffers_among
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.nodes import Op
from pdlpy.ir.order import Place, is_inside, precedes, reaches
from pdlpy.rewrite.legality.memory_order import MemoryOrder
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named

AnyOp = TypeVar("AnyOp")


def may_trap(definition: OpDefinition) -> bool:
    """Only an op whose value is known for all operands is known not to."""
    return definition.value is None or definition.value.trap is not None


def sure_to_run(
    removed: Sequence[AnyOp], definition: Callable[[AnyOp], OpDefinition]
) -> list[AnyOp]:
    """Those that must run wherever a new op that can trap does. `verify` relies on them."""
    return [op for op in removed if may_trap(definition(op))]


def check(plan: Plan, place: Place, memory: MemoryOrder) -> None:
    removed = [*plan.replaced, *plan.erased, *plan.outlined]
    if all(op is place.op for op in removed):
        return
    risky = [op for op in plan.created if may_trap(definition_of(op))]
    if not risky:
        return
    doubts = {op: _why_it_may_not_run(op, place, memory) for op in removed}
    running = [op for op, doubt in doubts.items() if not doubt]
    risky = [new for new in risky if not any(_trap_alike(new, old) for old in running)]
    if not risky:
        return
    needed = sure_to_run(removed, definition_of)
    if not any(op in running for op in plan.replaced or removed):
        needed.append(removed[0])
    for op in needed:
        if doubts[op]:
            problem = f"the new {risky[0].name} could run where {named(op)} does not"
            raise RefusedError(f"{problem}, {doubts[op]}")


def check_guarded(plan: Plan, matched: Sequence[Op]) -> None:
    """An op in a region that goes may never have run, so no copy of it may stand outside."""
    for outer in (op for op in plan.erased if op.regions):
        for old in (op for op in matched if op is not outer and is_inside(op, outer)):
            for new in plan.created:
                if _repeats(new, old):
                    problem = f"the new {new.name} could run where {named(old)} does not"
                    raise RefusedError(f"{problem}, since that is inside {named(outer)}")


def _repeats(new: Op, old: Op) -> bool:
    """Whether it divides by the same value, or is the same op on the same buffer."""
    rules = definition_of(new).value, definition_of(old).value
    if all(rule and rule.trap for rule in rules):
        return new.operand_list[-1:] == old.operand_list[-1:]
    shares_a_buffer = not set(buffers_among(new.operand_list)).isdisjoint(old.operand_list)
    is_same = new.name == old.name and (shares_a_buffer or new.operands == old.operands)
    return is_same and may_trap(definition_of(new))


def _why_it_may_not_run(op: Op, place: Place, memory: MemoryOrder) -> str | None:
    if op is place.op or reaches(Place(op, after=True), place.op):
        return None
    if op.block is not place.op.block or not precedes(place.op, op):
        return "since that is in another block"
    # Between ops that have no definitions, one more such op says nothing.
    barrier = memory.may_stop_between(place, op) if definition_of(op).is_known else None
    return f"since {named(barrier)} may stop the program first" if barrier else None


def _trap_alike(new: Op, old: Op) -> bool:
    rules = definition_of(new).value, definition_of(old).value
    traps = [rule and (rule.function, rule.trap) for rule in rules]
    return traps[0] is not None and traps[0] == traps[1] and new.operands == old.operands
