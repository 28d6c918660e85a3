"""Names an op by its shape, which neither renumbering nor respelling changes."""

from pdlpy.ir.nodes import Op
from pdlpy.rules.meanings import computed_by
from pdlpy.rules.meanings.contraction import CONTRACTION
from pdlpy.rules.meanings.found import Found
from pdlpy.rules.meanings.wording import brief, describe

_MOST_VALUES = 8


def shape_of(op: Op) -> str:
    return _shape(op, computed_by(op))


def stored_shape(op: Op) -> str:
    """How a baseline has an op that was matched by name. No later release may change that."""
    return _shape(op, CONTRACTION.found(op))


def _shape(op: Op, found: Found | None) -> str:
    if found:
        return describe(found)
    if op.opaque:
        return op.name
    operands = [brief(value.type) for value in op.operand_list[:_MOST_VALUES]]
    if len(op.operand_list) > _MOST_VALUES:
        operands.append("...")
    results = ", ".join(brief(value.type) for value in op.results[:_MOST_VALUES])
    return f"{op.name}({', '.join(operands)})" + (f" -> {results}" if results else "")
