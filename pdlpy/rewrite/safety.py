"""Checks that a plan leaves valid IR that means the same, and settles what the plan left open."""

from pdlpy.ir.nodes import GENERIC_HINT, Op
from pdlpy.rewrite import availability, validity
from pdlpy.rewrite.memory_order import MemoryOrder
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named


def check(plan: Plan, matched: list[Op], memory: MemoryOrder) -> None:
    """Raises RefusedError with the reason. `matched` holds the pattern's ops."""
    for op in plan.annotated:
        _check_editable(plan, op)
    if plan.replaced:
        _erase_what_is_not_wrapped(plan)
    for op in (*plan.erased, *plan.replaced):
        _check_editable(plan, op)
        if op in plan.created:
            raise RefusedError(f"it erases the {op.name} that it has just made")
    validity.check(plan)
    if plan.created or plan.replaced or plan.erased:
        availability.check(plan)
        validity.check_block_ends(plan)
        memory.check(plan, matched)


def _erase_what_is_not_wrapped(plan: Plan) -> None:
    """`replace t with probe.tap(t)` keeps t, since the new op uses it."""
    wrapped = {value.definition for op in plan.created for value in op.operand_list}
    for op in plan.replaced:
        if op not in wrapped:
            plan.erased[op] = None


def _check_editable(plan: Plan, op: Op) -> None:
    if op.erased or op.part is not plan.root.part:
        raise RefusedError(f"{named(op)} is not in this module")
    if op.opaque:
        raise RefusedError(f"{named(op)} is in a custom form that was not read; {GENERIC_HINT}")
