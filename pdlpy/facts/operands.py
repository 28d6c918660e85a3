"""The parts that an op's operands play: their segments, and the destinations tied to results."""

import re
from collections.abc import Iterator

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.directives import DYNAMIC
from pdlpy.ir.literals.cursor import COMMENT, STRING
from pdlpy.ir.nodes import Block, Op, Value

_DESTINATION_LAST = ("linalg.", "iree_linalg_ext.", "iree_codegen.inner_tiled")
_DESTINATION_SECOND = (
    *("tensor.insert_slice", "tensor.insert", "vector.transfer_write", "linalg.pack"),
    *("linalg.unpack", "bufferization.materialize_in_destination"),
)
_DESTINATIONS_SEGMENT = "iree_codegen.ukernel.generic"
_DESTINATIONS_IN_TEXT = re.compile(r"\b(?:outs\s*\(|into\s*)(%[%,\s]*)")
_NOT_CODE = re.compile(f"{STRING}|{COMMENT}")
_ITEM = re.compile(r"%|-?\d+")


def integers(array: Attribute | None) -> list[int]:
    if array is None or array.kind != "array":
        return []
    return [item.value for item in array.value if item.kind == "integer"]


def segment(op: Op, index: int) -> list[Value] | None:
    """One group of the operands, if the op divides them with `operandSegmentSizes`."""
    counts = integers(op._attribute("operandSegmentSizes"))
    if not 0 <= index < len(counts):
        return None
    start = sum(counts[:index])
    return op._ordered_operands()[start : start + counts[index]]


def block_of(value: Value) -> Block:
    return value.owner if isinstance(value.owner, Block) else value.owner.block


def outline(op: Op) -> str:
    """The op's own text with `%` for each name, and without strings and comments."""
    return _NOT_CODE.sub(" ", op._template())


def mixed_list(
    op: Op, key: str, pattern: str, operands: Iterator[Value]
) -> list[Value | int] | None:
    """A list of numbers and values, such as `(4, %n)`. It takes its values from `operands`.

    It is read from the attribute `key`, or in an opaque op from the text that `pattern` captures.
    """
    if not op.opaque:
        items = integers(op._attribute(key))
    elif found := re.search(pattern, outline(op)):
        items = [DYNAMIC if item == "%" else int(item[:20]) for item in _ITEM.findall(found[1])]
    else:
        return None
    mixed = [next(operands, None) if item == DYNAMIC else item for item in items]
    return None if None in mixed else [item for item in mixed if item is not None]


def destination(value: Value) -> Value | None:
    """The operand that a result is written into, and so has the shape of."""
    op = value.definition or value.owner.parent
    if op is None:
        return None
    siblings = op._results if value.owner is op else value.owner.arguments  # type: ignore[union-attr]
    operands, from_end = op._ordered_operands(), value.index - len(siblings)
    if -from_end > min(len(op._results), len(operands)):
        return None
    if op.name == "scf.forall":
        return operands[from_end]
    named = op.name in _DESTINATION_SECOND or op.name == _DESTINATIONS_SEGMENT
    if value.owner is not op or not (named or op.name.startswith(_DESTINATION_LAST)):
        return None
    if op.opaque and (found := _DESTINATIONS_IN_TEXT.search(text := outline(op))):
        candidates = operands[text.count("%", 0, found.start()) :][: found[1].count("%")]
    elif op.name in _DESTINATION_SECOND:
        candidates = operands[1:2]
    elif op.name == _DESTINATIONS_SEGMENT:
        candidates = segment(op, 1) or []
    else:
        candidates = [] if op.opaque else operands[-len(siblings) :]
    if len(candidates) != len(siblings):
        return None
    tied = candidates[value.index]
    return tied if op.opaque or tied.type == value.type else None
