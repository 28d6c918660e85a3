"""Makes a new op, with what its definition implies: result types, attributes and a body."""

import re
from collections.abc import Mapping

from pdlpy.dialects.attribute_kinds import Cases, array_text
from pdlpy.dialects.bodies import Body, ByCase, block_arguments, spell_body
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.registry import definition_named
from pdlpy.dialects.signature import divide
from pdlpy.dialects.type_rules import TypeOfAttribute
from pdlpy.dialects.verify import Candidate
from pdlpy.ir import drafts
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import NUMBER, MalformedError
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.nodes import GENERIC_HINT, Op, Value
from pdlpy.ir.types import Type, is_float
from pdlpy.rewrite.refusal import RefusedError

Attributes = dict[str, Attribute]


def make_op(
    name: str, root: Op, operands: list[Value], attributes: Attributes, types: list[Type] | None
) -> Op:
    definition = definition_named(name, root)
    if attributes:
        attributes = in_kind(definition, attributes)
    if definition.traits.segmented and definition.is_exact:
        attributes = _with_segments(definition, len(operands), attributes)
    if types is None:
        types = Candidate(definition, known_types(operands), attributes).implied_results()
        if types is None:
            problem = f"the result types of the new {name} are not given"
            raise RefusedError(f"{problem}; write them after `->`")
    if attributes:
        attributes |= _typed_value(definition, attributes, types)
    return drafts.draft_op(name, root.block, root.offset, operands, attributes, types)


def known_types(values: list[Value] | tuple[Value, ...]) -> list[Type]:
    types = []
    for value in values:
        type_ = value.type
        if type_ is None:
            raise RefusedError(f"the type of {value.name} is not known; {GENERIC_HINT}")
        types.append(type_)
    return types


def in_kind(definition: OpDefinition, attributes: Attributes) -> Attributes:
    """The attributes as the op holds them. A comparison's `"eq"`, for one, is a number."""
    held = dict(attributes)
    for key, value in attributes.items():
        kind = definition.kind_of(key)
        # An OpForm shows only how an attribute is usually written, so a rule's own type stays.
        if definition.is_exact or isinstance(kind, Cases):
            held[key] = kind.usual(value)
    return held


def _with_segments(definition: OpDefinition, operands: int, attributes: Attributes) -> Attributes:
    """The sizes of its segments, where its operands can be divided in only one way."""
    signature = definition.signature
    counts = divide(signature.operands, operands) if signature else None
    if SEGMENTS in attributes or counts is None:
        return attributes
    return attributes | {SEGMENTS: parse_attribute(array_text("i32", tuple(counts)))}


def _typed_value(definition: OpDefinition, attributes: Attributes, types: list[Type]) -> Attributes:
    """A bare number that gives a new op its type, as a constant's does, takes the result's."""
    results = definition.signature.results if definition.signature else ()
    rule = results[0].type if len(results) == len(types) == 1 else None
    number = attributes.get(rule.key) if isinstance(rule, TypeOfAttribute) else None
    if not (isinstance(rule, TypeOfAttribute) and number and re.fullmatch(NUMBER, number.text)):
        return {}
    digits = spell(float(number.value)) if is_float(types[0].dtype) else number.text
    value = f"dense<{digits}>" if types[0].container else digits
    return {rule.key: parse_attribute(f"{value} : {types[0]}")}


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
