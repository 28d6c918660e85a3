"""Checks the regions of a plan's new ops: what their blocks see, take and give."""

from collections.abc import Mapping, Sequence

from pdlpy.dialects.blocks import BlockType
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import definition_of
from pdlpy.ir import drafts
from pdlpy.ir.attributes import Attribute, items_of
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.ir.order import dominates, enclosing_ops, is_inside, successors
from pdlpy.ir.places import value_name
from pdlpy.ir.types import Type
from pdlpy.rewrite.copying import ONCE
from pdlpy.rewrite.new_ops import block_types, known_types
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.source import plural


def check_scopes(plan: Plan) -> None:
    """A value of a new block stays in that block, and an isolated op sees none from outside."""
    if any(block.parent is None for block in plan.blocks):
        raise RefusedError("it makes a region, but gives it to no op")
    for op in plan.made:
        for value in op.operand_list:
            if op not in plan.created and (wall := _wall(plan, value, op)):
                raise RefusedError(
                    f"the new {op.name} would use {value_name(value)} from outside, but"
                    f" {wall.name} is isolated from above"
                )
            # What a copy uses of its own region, it has used before.
            is_as_before = (
                op in plan.copies and (value.definition or value.block.parent) in plan.copies
            )
            if value.block in plan.blocks and not (is_as_before or dominates(value, op)):
                raise RefusedError(f"the new {op.name} would use a value outside its region")
    for old, new in plan.replacements.items():
        if new.block in plan.blocks:
            name = old.definition.name if old.definition else value_name(old)
            raise RefusedError(f"the replacement of {name} is a value inside a new region")


def _wall(plan: Plan, value: Value, user: Op) -> Op | None:
    holder = value.block.parent
    for outer in enclosing_ops(user)[1:]:
        if outer not in plan.made or (holder and is_inside(holder, outer)):
            return None
        if outer.kind.isolated:
            return outer
    return None


def region_count(op: Op, attributes: Mapping[str, Attribute]) -> int:
    """How many regions the op must have."""
    traits = definition_of(op).traits
    if traits.region_for_each is None:
        return traits.regions
    listed = attributes.get(traits.region_for_each)
    return traits.regions + len((items_of(listed) if listed else op.operand_list) or ())


def check_regions(op: Op, definition: OpDefinition, attributes: Mapping[str, Attribute]) -> None:
    """Holds the regions that a rewrite gave an op against the op's definition."""
    traits, count = definition.traits, region_count(op, attributes)
    if definition.is_exact and definition.signature and not (count or traits.has_regions):
        raise RefusedError(f"the new {op.name} cannot have a region")
    if count and len(op.regions) > count and not traits.more_regions:
        raise RefusedError(f"the new {op.name} can have only {plural(count, 'region')}")
    expected = block_types(definition, op.operand_list, attributes, known_types(op.results))
    for index, region in enumerate(op.regions):
        wanted = expected[min(index, len(expected) - 1)] if expected else None
        entry, *others = region.blocks
        if others and definition.is_known and not (traits.function or op.name == ONCE):
            raise RefusedError(f"a region of the new {op.name} cannot have several blocks")
        if not (index and entry.last is None and traits.optional_else and not op.results):
            for block in region.blocks:
                _check_block(op, block, wanted)
    # A branch that gives nothing can do without its `else`.
    while traits.optional_else and not op.results and len(op.regions) < count:
        drafts.add_empty_region(op)
    if len(op.regions) < count:
        raise RefusedError(f"the new {op.name} needs {plural(count, 'region')}")


def _check_block(owner: Op, block: Block, wanted: BlockType | None) -> None:
    traits, ops = definition_of(owner).traits, block.ops
    for op in ops:
        if definition_of(op).traits.terminator and op is not block.last:
            raise RefusedError(f"the new {op.name} must be the last op of its block")
    if traits.holds_one_op and len(ops) != 1 + traits.needs_terminator:
        raise RefusedError(f"the new {owner.name} must hold exactly one op")
    leaves = traits.needs_terminator and not (block.last and successors(block.last))
    if leaves:
        _check_ending(owner, block.last, (wanted and wanted.ends_with) or traits.ends_with)
    if wanted:
        place = f"a region of the new {owner.name}"
        if block.region and block is block.region.blocks[0]:
            _check_types(f"{place} must take", wanted.arguments, block.arguments)
        if block.last and leaves:
            _check_types(f"{place} must pass on", wanted.passed, block.last.operand_list)
    if traits.holds_one_op and block.last and tuple(block.last.operand_list) != ops[0].results:
        raise RefusedError(f"the new {owner.name} must pass on the results of the op in it")


def _check_ending(owner: Op, last: Op | None, needed: str | None) -> None:
    if not definition_of(owner).is_known:
        return
    if last and needed in (None, last.name):
        ending = definition_of(last)
        if ending.traits.terminator or needed or not (ending.is_known and ending.is_exact):
            return
    raise RefusedError(f"a region of the new {owner.name} must end with {needed or 'a terminator'}")


def _check_types(what: str, wanted: Sequence[Type], values: Sequence[Value]) -> None:
    given = known_types(values)
    if list(wanted) != given:
        first, second = (", ".join(map(str, types)) for types in (wanted, given))
        raise RefusedError(f"{what} ({first}), not ({second})")
