"""The parts that an op's operands play: their segments, and the destinations tied to results."""

import re
from collections.abc import Iterator, Sequence

from pdlpy.dialects.reading import DYNAMIC, SEGMENTS
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.summaries import Sizes
from pdlpy.ir.attributes import Attribute, integers_of
from pdlpy.ir.literals.cursor import COMMENT, STRING
from pdlpy.ir.nodes import Op, Value

_DESTINATIONS = Sizes.LAST_DESTINATIONS, Sizes.SECOND_DESTINATION, Sizes.SEGMENT_DESTINATIONS
_DESTINATIONS_IN_TEXT = re.compile(r"\b(?:outs\s*\(|into\s*)(%[%,\s]*)")
_NOT_CODE = re.compile(f"{STRING}|{COMMENT}")


def integers(array: Attribute | None) -> list[int]:
    return list(integers_of(array) or ())


def size_kind(op: Op | None) -> Sizes | None:
    """Which rule for sizes the op's definition has."""
    rule = definition_of(op).sizes if op else None
    return rule.kind if rule else None


def segment(op: Op, index: int) -> Sequence[Value] | None:
    """One group of the operands, if the op divides them with `operandSegmentSizes`."""
    counts = integers(op.attribute(SEGMENTS))
    if not 0 <= index < len(counts):
        return None
    start = sum(counts[:index])
    return op.operand_list[start : start + counts[index]]


def bare_text(op: Op) -> str:
    """The op's own text with `%` for each name, and without strings and comments."""
    return _NOT_CODE.sub(" ", op.template())


def mixed_list(op: Op, key: str, operands: Iterator[Value]) -> list[Value | int] | None:
    """A list of numbers and values, such as `(4, %n)`. It takes its values from `operands`."""
    items = integers_of(op.attribute(key))
    if items is None:
        return None
    mixed = [next(operands, None) if item == DYNAMIC else item for item in items]
    return None if None in mixed else [item for item in mixed if item is not None]


def destination(value: Value) -> Value | None:
    """The operand that a result is written into, and so has the shape of."""
    op = value.definition or value.owner.parent
    if op is None:
        return None
    rule = definition_of(op).sizes
    if rule is None or rule.kind not in (*_DESTINATIONS, Sizes.PARALLEL_LOOP):
        return None
    siblings = op.results if value.owner is op else value.block.arguments
    operands, from_end = op.operand_list, value.index - len(siblings)
    if -from_end > min(len(op.results), len(operands)):
        return None
    if rule.kind is Sizes.PARALLEL_LOOP:
        return operands[from_end]
    if value.owner is not op:
        return None
    if op.opaque and (found := _DESTINATIONS_IN_TEXT.search(text := bare_text(op))):
        candidates = operands[text.count("%", 0, found.start()) :][: found[1].count("%")]
    elif rule.kind is Sizes.SECOND_DESTINATION:
        candidates = operands[1:2]
    elif isinstance(rule.detail, int):
        candidates = segment(op, rule.detail) or []
    else:
        candidates = [] if op.opaque else operands[-len(siblings) :]
    if len(candidates) != len(siblings):
        return None
    tied = candidates[value.index]
    return tied if op.opaque or tied.type == value.type else None
