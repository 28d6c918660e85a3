"""Names an op by its shape, which neither renumbering nor respelling changes."""

from pdlpy.ir.nodes import Op
from pdlpy.ir.types import Type
from pdlpy.meanings import MEANINGS

_MOST_VALUES = 8


def _brief(type_: Type | None) -> str:
    if type_ is None or type_.shape is None:
        return str(type_ or "?")
    return "".join(f"{'?' if size is None else size}x" for size in type_.shape) + str(type_.dtype)


def shape_of(op: Op) -> str:
    if op.opaque:
        return op.name
    operands = [_brief(value.type) for value in op.operand_list[:_MOST_VALUES]]
    for meaning in MEANINGS:
        if (form := meaning.form_of(op)) is not None:
            return meaning.describe(form, operands)
    if len(op.operand_list) > _MOST_VALUES:
        operands.append("...")
    results = ", ".join(_brief(value.type) for value in op.results[:_MOST_VALUES])
    return f"{op.name}({', '.join(operands)})" + (f" -> {results}" if results else "")


def stored_shape(op: Op) -> str:
    """The name under which a baseline has an op, which no later release may change."""
    return shape_of(op)
