"""The place that a rule names for its new ops: beside an op, or at either end of a region."""

from pdlpy.analysis.blocks import terminator_of
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.implied import ImpliedOp
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op, Region
from pdlpy.ir.order import Place
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named


def given_place(plan: Plan, where: str, target: Op | Region) -> Place:
    if where in ("before", "after") and isinstance(target, Op):
        place = Place(target, after=where == "after")
    elif where in ("first", "last") and isinstance(target, Region):
        place = _in_region(target, where == "first")
    else:
        raise MalformedError("ops go before or after an op, or first or last in a region")
    op = place.op
    if op.erased or op in plan.made or op.part is not plan.root.part or isinstance(op, ImpliedOp):
        raise RefusedError(f"{named(op)} is not written in this module, so nothing goes beside it")
    if place.after and _ends_its_block(op):
        raise RefusedError(f"{named(op)} may end its block, so nothing goes after it")
    return place


def _in_region(region: Region, is_first: bool) -> Place:
    block = region.blocks[0]
    if len(region.blocks) > 1 and not is_first:
        raise RefusedError(f"the region of {named(region.parent)} has several blocks to end in")
    if block.first is None or block.last is None:
        raise RefusedError(f"the region of {named(region.parent)} has no op to stand beside")
    if is_first:
        return Place(block.first)
    return Place(block.last, after=not _ends_its_block(block.last))


def _ends_its_block(op: Op) -> bool:
    needs_one = op.parent is not None and definition_of(op.parent).traits.needs_terminator
    return needs_one and terminator_of(op.block) is op
