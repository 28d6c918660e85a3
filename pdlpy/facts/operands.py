"""The parts that an op's operands play: their segments, and the destinations tied to results."""

import re

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Op, Value

_DESTINATION_LAST = ("linalg.", "iree_linalg_ext.", "iree_codegen.inner_tiled")
_DESTINATION_SECOND = ("tensor.insert_slice", "tensor.insert", "vector.transfer_write")
_DESTINATION_LAST_IN_TEXT = re.compile(r"\b(?:outs\s*\([%,\s]*:|into\s*%)[^%]*$")
_LOOP_DEPTH = 10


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


def tied_operand(value: Value, depth: int = 0) -> Value | None:
    """A value that must have the same shape: a destination, or what a loop starts from."""
    op = value.definition or value.owner.parent
    if op is None:
        return None
    siblings = op._results if value.owner is op else value.owner.arguments  # type: ignore[union-attr]
    operands, from_end = op._operands, value.index - len(siblings)
    if op.name in ("scf.for", "scf.forall"):
        if -from_end > min(len(op._results), len(operands)):
            return None
        keeps_shape = op.name == "scf.forall" or _carries_shape(op, from_end, depth)
        return operands[from_end] if keeps_shape else None
    if value.owner is not op or len(operands) < len(siblings):
        return None
    packs = op.name in ("linalg.pack", "linalg.unpack")
    if op.name in _DESTINATION_SECOND or (packs and op._generic):
        return operands[1] if len(operands) > 1 else None
    if not op.name.startswith(_DESTINATION_LAST):
        return None
    if op.opaque:
        return operands[from_end] if _DESTINATION_LAST_IN_TEXT.search(op._template()) else None
    return operands[from_end] if operands[from_end].type == value.type else None


def _carries_shape(loop: Op, from_end: int, depth: int) -> bool:
    """Whether each turn of an scf.for yields a value of the shape that it began with."""
    if not loop.regions or depth > _LOOP_DEPTH:
        return False
    body = loop.regions[0].blocks[0]
    ops = body.ops
    if not ops or -from_end > min(len(ops[-1]._operands), len(body.arguments)):
        return False
    value: Value | None = ops[-1]._operands[from_end]
    for _ in ops:
        if value is None or value.owner is body or value.definition is None:
            break
        value = tied_operand(value, depth + 1)
    return value is body.arguments[from_end]
