"""What an op's definition makes of the attributes that a rule gives it."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product, takewhile

from attrs import evolve

from pdlpy.dialects.attribute_kinds import Cases, array_text
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.op_view import OpView, UnmetError
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.signature import Group, divide
from pdlpy.dialects.type_rules import TypeOfAttribute
from pdlpy.ir.attributes import Attribute, number_of
from pdlpy.ir.literals import arrays
from pdlpy.ir.literals.cursor import NUMBER, MalformedError
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import Type, dense, is_complex, is_float, part_of

Attributes = dict[str, Attribute]

# Where a definition allows several, the first is taken.
_ELEMENTS = (
    *("i64", "i32", "index", "i16", "i8", "i1", "si64", "si32", "si16", "si8"),
    *("ui64", "ui32", "ui16", "ui8", "f64", "f32", "f16", "bf16"),
)


def in_kind(definition: OpDefinition, attributes: Attributes) -> Attributes:
    """The attributes as the op holds them. A comparison's `"eq"`, for one, is a number."""
    held = dict(attributes)
    for key, value in attributes.items():
        wanted = definition.attribute_named(key)
        if wanted.typed_like_result and _is_untyped(value):
            continue  # `typed_value` gives it its type
        # An OpForm shows only how an attribute is usually written, so a rule's own type stays.
        if definition.is_exact or isinstance(wanted.kind, Cases):
            held[key] = wanted.kind.usual(value)
        if definition.is_exact and not wanted.accepts(held[key]):
            held[key] = next(filter(wanted.accepts, _spellings(value)), held[key])
    return held


def _is_untyped(value: Attribute) -> bool:
    return value.is_plain_number or value.text.startswith("[")


def _spellings(value: Attribute) -> Iterator[Attribute]:
    """The attributes that a bare number or a list can stand for."""
    writers: Sequence[Callable[[Type, Attribute], Attribute]] = ()
    if re.fullmatch(NUMBER, value.text):
        writers = [arrays.typed_number]
    elif value.text.startswith("["):
        writers = [arrays.dense_array, arrays.typed_list, arrays.dense_elements, _dense_vector]
    for write, element in product(writers, _ELEMENTS):
        try:
            yield write(parse_type(element), value)
        except MalformedError:
            continue


def _dense_vector(element: Type, numbers: Attribute) -> Attribute:
    return arrays.dense_elements(parse_type(f"vector<{len(numbers.value)}x{element}>"), numbers)


def with_segments(
    definition: OpDefinition,
    operands: int,
    attributes: Attributes,
    operand_types: Sequence[Type | None] = (),
    results: Sequence[Type] = (),
) -> Attributes:
    """The sizes of its segments, where its operands can be divided in only one way."""
    signature = definition.signature
    if SEGMENTS in attributes or signature is None:
        return attributes
    counts = divide(signature.operands, operands)
    if counts is None:
        leading = takewhile(lambda group: group.least == group.most == 1, signature.operands)
        known = [*zip(leading, operand_types), *zip(signature.results, results)]
        op = OpView(definition, {group.name: [t] for group, t in known if t}, attributes)
        counts = divide([_counted(group, op) for group in signature.operands], operands)
    if counts is None:
        return attributes
    return attributes | {SEGMENTS: parse_attribute(array_text("i32", tuple(counts)))}


def _counted(group: Group, op: OpView) -> Group:
    """With the number of values that a requirement asks of it, such as one for each dimension."""
    from pdlpy.dialects.requirements.common import COUNTS

    for name, arguments in op.definition.requirements:
        if name in COUNTS and arguments[0] == group.name:
            with suppress(UnmetError):
                count = COUNTS[name](op, *arguments[1:])
                return evolve(group, least=count, most=count)
    return group


def bare_value(definition: OpDefinition, attributes: Attributes) -> str | None:
    """The key of a bare number that gives a new op its type, as a constant's value does."""
    results = definition.signature.results if definition.signature else ()
    rule = results[0].type if len(results) == 1 else None
    if not (isinstance(rule, TypeOfAttribute) and rule.key in attributes):
        return None
    return rule.key if attributes[rule.key].is_plain_number else None


def _splat_value(definition: OpDefinition, attributes: Attributes, types: list[Type]) -> str | None:
    """Likewise for any constant of a shaped type, which `true` or `false` can fill too."""
    rule = definition.value
    if not (rule and rule.function == "constant" and types and types[0].container):
        return None
    given = attributes.get(rule.detail)
    is_bare = given and (given.is_plain_number or given.text in ("true", "false"))
    return rule.detail if is_bare else None


def typed_lists(
    definition: OpDefinition, attributes: Attributes, types: Sequence[Type]
) -> Attributes:
    """A list that is the value of a constant takes the result's type."""
    rule = definition.value
    given = attributes.get(rule.detail) if rule and rule.function == "constant" else None
    if rule and given and given.text.startswith("[") and len(types) == 1 and types[0].container:
        return {rule.detail: arrays.dense_elements(types[0], given)}
    return {}


def typed_value(definition: OpDefinition, attributes: Attributes, types: list[Type]) -> Attributes:
    """Such a number takes the result's type, or that of its elements."""
    if len(types) != 1:
        return {}
    key = bare_value(definition, attributes) or _splat_value(definition, attributes, types)
    if key is None:
        return {
            key: _as_element(value, types[0])
            for key, value in attributes.items()
            if definition.attribute_named(key).typed_like_result and _is_untyped(value)
        }
    shape = types[0].shape
    if types[0].container in ("tensor", "memref") and (shape is None or None in shape):
        raise MalformedError(f"a constant needs a static shape, and {types[0]} has none")
    number = attributes[key]
    digits = number.text.partition(" ")[0]
    if is_float(types[0].dtype):
        digits = spell(float(digits if digits.lstrip("-").isdigit() else number.value))
    typed = parse_attribute(dense(digits, types[0]))
    number_of(typed)  # raises if the number of a splat does not fit the type
    return {key: typed}


def _as_element(value: Attribute, result: Type) -> Attribute:
    """A list is the two parts of a complex number."""
    from pdlpy.dialects.quantized import stored_type

    if value.kind == "array":
        return arrays.typed_list(part_of(result), value) if is_complex(result) else value
    return arrays.typed_number(stored_type(result.dtype), value)
