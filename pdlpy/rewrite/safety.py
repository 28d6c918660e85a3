"""Checks that a plan leaves valid IR that means the same, and settles what the plan left open."""

from pdlpy.facts.effects import is_pure
from pdlpy.ir.implied import ImpliedOp
from pdlpy.ir.nodes import GENERIC_HINT, Op
from pdlpy.rewrite import availability, calls, new_regions, validity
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
        if op in plan.made:
            raise RefusedError(f"it erases the {op.name} that it has just made")
    if plan.blocks:
        new_regions.check_scopes(plan)
    validity.check(plan)
    calls.check_lost_names(plan)
    if plan.created or plan.replaced or plan.erased:
        availability.check(plan)
        validity.check_block_ends(plan)
        if plan.created:
            calls.check(plan)
            _check_effects_run_once(plan)
        memory.check(
            plan, [*dict.fromkeys([*matched, *plan.outlined])] if plan.outlined else matched
        )


def _check_effects_run_once(plan: Plan) -> None:
    for op in plan.outlined:
        if not (is_pure(op) or plan.takes_away(op)):
            problem = f"{named(op)} may have an effect, and would run in the outlined function too"
            raise RefusedError(f"{problem}; erase or replace it")


def _erase_what_is_not_wrapped(plan: Plan) -> None:
    """`replace t with probe.tap(t)` keeps t, since the new op uses it."""
    wrapped = {value.definition for op in plan.made for value in op.operand_list}
    for op in plan.replaced:
        if op not in wrapped:
            plan.erased[op] = None


def _check_editable(plan: Plan, op: Op) -> None:
    if op.erased or op.part is not plan.root.part:
        raise RefusedError(f"{named(op)} is not in this module")
    if isinstance(op, ImpliedOp):
        raise RefusedError(f"{named(op)} is implied by a custom form, so it cannot be changed")
    if op.opaque:
        raise RefusedError(f"{named(op)} is in a custom form that was not read; {GENERIC_HINT}")
