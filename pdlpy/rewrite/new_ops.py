"""Makes a new op, with what its definition implies: result types, attributes and a body."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from pdlpy.dialects.attribute_kinds import array_text
from pdlpy.dialects.blocks import BlockType, OpTypes
from pdlpy.dialects.bodies import Body, ByCase, block_arguments, spell_body
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.new_attributes import (
    Attributes,
    in_kind,
    typed_lists,
    typed_value,
    with_segments,
)
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.registry import definition_named
from pdlpy.dialects.verify import Candidate, operand_groups
from pdlpy.ir import drafts
from pdlpy.ir.attributes import Attribute, integers_of
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import GENERIC_HINT, Block, Op, Value
from pdlpy.ir.types import Type
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.source import shorten


def make_op(
    name: str,
    near: Op,
    block: Block,
    operands: list[Value],
    attributes: Attributes,
    types: list[Type] | None,
    regions: Sequence[Sequence[Block]] = (),
) -> Op:
    definition = definition_named(name, near)
    if attributes:
        attributes = in_kind(
            definition, attributes | typed_lists(definition, attributes, types or ())
        )
    if definition.traits.segmented and definition.is_exact:
        given = [value.type for value in operands]
        attributes = with_segments(definition, len(operands), attributes, given, types or ())
        if regions and SEGMENTS not in attributes:
            attributes |= _segments_by_body(definition, operands, regions[0][0])
    operand_types = known_types(operands) if types is None else ()
    attributes, types = with_result_types(name, definition, operand_types, attributes, types)
    op = drafts.draft_op(name, block, near.offset, operands, attributes, types)
    if regions:
        op.regions = tuple(drafts.region_of(op, *blocks) for blocks in regions)
    return op


def with_result_types(
    name: str,
    definition: OpDefinition,
    operands: Sequence[Type],
    attributes: Attributes,
    types: list[Type] | None,
) -> tuple[Attributes, list[Type]]:
    """Types that are left out follow from the operands, and a constant's value takes its type."""
    if types is None:
        types = (
            Candidate(definition, operands, attributes).implied_results()
            if attributes
            else _implied_by_operands(definition, *operands)
        )
        if types is None:
            problem = f"the result types of the new {name} are not given"
            raise RefusedError(f"{problem}; write them after `->`")
    if attributes:
        attributes |= typed_value(definition, attributes, types)
    return attributes, list(types)


@lru_cache(maxsize=1024)
def _implied_by_operands(definition: OpDefinition, *operands: Type) -> list[Type] | None:
    return Candidate(definition, operands, {}).implied_results()


def _segments_by_body(definition: OpDefinition, operands: list[Value], body: Block) -> Attributes:
    """Of inputs and then outputs: there is an output for each value that the body gives."""
    groups = definition.signature.operands if definition.signature else ()
    outputs = len(body.last.operand_list) if body.last else 0
    if len(groups) != 2 or groups[1].name != definition.written or outputs > len(operands):
        return {}
    return {SEGMENTS: parse_attribute(array_text("i32", (len(operands) - outputs, outputs)))}


def passed_on(definition: OpDefinition, dictionary: Attribute, operands: int) -> Attributes:
    """The entries of `attrs(op)...`. How that op divided its operands is kept only if it fits."""
    if dictionary.kind != "dictionary":
        raise MalformedError(f"only a dictionary can be passed on, not {shorten(dictionary.text)}")
    entries = dict(dictionary.value)
    can_be_divided = definition.traits.segmented or not definition.is_known
    if not (can_be_divided and sum(integers_of(entries.get(SEGMENTS)) or ()) == operands):
        entries.pop(SEGMENTS, None)
    return entries


def block_types(
    definition: OpDefinition,
    operands: Sequence[Value],
    attributes: Mapping[str, Attribute],
    results: Sequence[Type],
) -> Sequence[BlockType]:
    """Those of the op's regions, or none if its definition does not say."""
    if definition.blocks is None:
        return ()
    types = known_types(operands)
    groups = operand_groups(definition, types, attributes.get(SEGMENTS)) or {}
    # Where nothing divides the operands into groups, each result has an output, or the last is one.
    outputs = groups.get(definition.written or "", types[-max(len(results), 1) :])
    return definition.blocks(OpTypes(types, outputs, results, groups, attributes))


def argument_types(
    name: str,
    near: Op,
    operands: Sequence[Value],
    attributes: Attributes,
    results: Sequence[Type] | None,
    region: int,
) -> Sequence[Type]:
    """What a region of such an op takes, for a rule that does not say."""
    definition = definition_named(name, near)
    if results is None:
        results = Candidate(definition, known_types(operands), attributes).implied_results() or ()
    blocks = block_types(definition, operands, attributes, results)
    if not blocks:
        raise RefusedError(f"the arguments of the new {name}'s region need types, as in `x: f32`")
    return blocks[min(region, len(blocks) - 1)].arguments


def known_type(value: Value) -> Type:
    type_ = value.type
    if type_ is None:
        raise RefusedError(f"the type of {value.name} is not known; {GENERIC_HINT}")
    return type_


def known_types(values: Sequence[Value]) -> list[Type]:
    return list(map(known_type, values))


def give_body(op: Op, body: Body | ByCase, attributes: Mapping[str, Attribute]) -> None:
    """The generic form must write out the body that a named op's custom form leaves unsaid.

    One that the rule wrote must have those ops, since the custom form would drop any others.
    """
    operands = known_types(op.operands)
    try:
        scalar_ops = spell_body(body, operands, attributes.get)
    except MalformedError as error:
        raise RefusedError(f"the new {op.name} cannot have these types: {error}") from None
    if op.regions:
        names = [scalar_op.name for scalar_op in scalar_ops]
        if [inner.name for inner in op.regions[0].blocks[0].ops] != names:
            raise RefusedError(
                f"the body of a {op.name} is {', '.join(names)}; leave the region out"
            )
        return
    block = drafts.add_region(op, block_arguments(operands))
    values = list(block.arguments)
    for name, positions, type_ in scalar_ops:
        used = [values[position] for position in positions]
        scalar_op = Candidate(definition_named(name, op), known_types(used), {})
        if fault := scalar_op.fault([type_] if type_ else []):
            raise RefusedError(f"the new {op.name} cannot have these types: its {name} {fault}")
        inner = drafts.draft_op(name, block, op.offset, used, {}, [type_] if type_ else [])
        drafts.append(inner)
        values += inner.results
