"""Checks the regions of a plan's new ops: what their blocks see, take and give."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from pdlpy.dialects.blocks import BlockType
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.sizes import SizeRule, Sizes
from pdlpy.ir import drafts
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.ir.order import dominates, enclosing_ops, is_inside
from pdlpy.ir.places import value_name
from pdlpy.ir.types import Type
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
            if value.block in plan.blocks and not dominates(value, op):
                raise RefusedError(f"the new {op.name} would use a value outside its region")
    for op, values in plan.replaced.items():
        if any(value.block in plan.blocks for value in values):
            raise RefusedError(f"the replacement of {op.name} is a value inside a new region")


def _wall(plan: Plan, value: Value, user: Op) -> Op | None:
    holder = value.block.parent
    for outer in enclosing_ops(user)[1:]:
        if outer not in plan.made or (holder and is_inside(holder, outer)):
            return None
        if outer.kind.isolated:
            return outer
    return None


def check_regions(op: Op, definition: OpDefinition) -> None:
    """Holds the regions that a rewrite gave an op against the op's definition."""
    traits = definition.traits
    if definition.is_exact and definition.signature and not traits.has_regions:
        raise RefusedError(f"the new {op.name} cannot have a region")
    if traits.regions and len(op.regions) > traits.regions and not traits.runs_once:
        raise RefusedError(f"the new {op.name} can have only {plural(traits.regions, 'region')}")
    expected = block_types(definition, op.operand_list, op.set_attributes, known_types(op.results))
    for index, region in enumerate(op.regions):
        wanted = expected[min(index, len(expected) - 1)] if expected else None
        _check_block(op, region.blocks[0], wanted)
    # A branch that gives nothing can do without its `else`.
    while traits.optional_else and not op.results and len(op.regions) < traits.regions:
        drafts.add_empty_region(op)
    if len(op.regions) < traits.regions:
        raise RefusedError(f"the new {op.name} needs {plural(traits.regions, 'region')}")


def _check_block(owner: Op, block: Block, wanted: BlockType | None) -> None:
    traits, ops = definition_of(owner).traits, block.ops
    for op in ops:
        check_parent(op, owner)
        if definition_of(op).traits.terminator and op is not block.last:
            raise RefusedError(f"the new {op.name} must be the last op of its block")
    if traits.holds_one_op and len(ops) != 1 + traits.needs_terminator:
        raise RefusedError(f"the new {owner.name} must hold exactly one op")
    if traits.needs_terminator:
        _check_ending(owner, block.last, (wanted and wanted.ends_with) or traits.ends_with)
    if wanted and block.last:
        place = f"a region of the new {owner.name}"
        _check_types(f"{place} must take", wanted.arguments, block.arguments)
        _check_types(f"{place} must pass on", wanted.passed, block.last.operand_list)


def check_parent(op: Op, parent: Op | None) -> None:
    needed = definition_of(op).traits.only_inside
    if needed and not (parent and fnmatchcase(parent.name, needed)):
        raise RefusedError(f"the new {op.name} can stand only directly inside {needed}")


def check_loop_index(op: Op, attributes: Mapping[str, Attribute], parent: Op | None) -> None:
    """An op that gives the index of a loop must name a loop that its parent has."""
    if parent is None or definition_of(op).sizes != SizeRule(Sizes.LOOP_INDEX):
        return
    loops, dim = _loop_count(parent), attributes.get("dim")
    if loops is not None and dim is not None and dim.value not in range(loops):
        raise RefusedError(
            f"{op.name} cannot have dim {dim.value}: its {parent.name} has {plural(loops, 'loop')}"
        )


def _loop_count(op: Op) -> int | None:
    if maps := op.attribute("indexing_maps"):
        first = affine_map_of(maps.get(0))
        return first.dimensions if first else None
    if definition_of(op).body is not None or not op.operand_list:
        return None
    type_ = op.operand_list[0].type  # an op with a body but no maps runs over its first operand
    return len(type_.shape) if type_ and type_.shape is not None else None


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
