"""Makes a new op, with what its definition implies: result types, attributes and a body."""

from collections.abc import Mapping

from pdlpy.dialects.bodies import Body, ByCase, block_arguments, spell_body
from pdlpy.dialects.new_attributes import Attributes, in_kind, typed_value, with_segments
from pdlpy.dialects.registry import definition_named
from pdlpy.dialects.verify import Candidate
from pdlpy.ir import drafts
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import GENERIC_HINT, Op, Value
from pdlpy.ir.types import Type
from pdlpy.rewrite.refusal import RefusedError


def make_op(
    name: str, root: Op, operands: list[Value], attributes: Attributes, types: list[Type] | None
) -> Op:
    definition = definition_named(name, root)
    if attributes:
        attributes = in_kind(definition, attributes)
    if definition.traits.segmented and definition.is_exact:
        attributes = with_segments(definition, len(operands), attributes)
    if types is None:
        types = Candidate(definition, known_types(operands), attributes).implied_results()
        if types is None:
            problem = f"the result types of the new {name} are not given"
            raise RefusedError(f"{problem}; write them after `->`")
    if attributes:
        attributes |= typed_value(definition, attributes, types)
    return drafts.draft_op(name, root.block, root.offset, operands, attributes, types)


def known_types(values: list[Value] | tuple[Value, ...]) -> list[Type]:
    types = []
    for value in values:
        type_ = value.type
        if type_ is None:
            raise RefusedError(f"the type of {value.name} is not known; {GENERIC_HINT}")
        types.append(type_)
    return types


def add_body(op: Op, body: Body | ByCase, attributes: Mapping[str, Attribute]) -> None:
    """The generic form must write out the body that a named op's custom form leaves unsaid."""
    operands = known_types(op.operands)
    try:
        scalar_ops = spell_body(body, operands, attributes.get)
    except MalformedError as error:
        raise RefusedError(f"the new {op.name} cannot have these types: {error}") from None
    block = drafts.add_region(op, block_arguments(operands))
    values = list(block.arguments)
    for name, positions, type_ in scalar_ops:
        used = [values[position] for position in positions]
        inner = drafts.draft_op(name, block, op.offset, used, {}, [type_] if type_ else [])
        drafts.append(inner)
        values += inner.results
