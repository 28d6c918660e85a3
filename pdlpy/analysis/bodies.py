"""The body that an op's custom form implies, and does not write out."""

from pdlpy.dialects.bodies import ScalarOp, block_arguments, spell_body
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.nodes import Op


def implied_body(op: Op) -> list[ScalarOp] | None:
    """Its ops, with the terminator last. None if the body is written, or is not known."""
    definition, parsed = definition_of(op), op.parsed()
    types = [value.type for value in op.operand_list if value.type]
    if op.regions or parsed is None or not types or len(types) != len(op.operand_list):
        return None
    if parsed.payload is None:
        body = definition.body
        try:
            return None if body is None else spell_body(body, types, op.attribute)
        except MalformedError:
            return None
    payload, count = parsed.payload, len(types)
    output = block_arguments(types)[-1]
    if payload.has_tensors:
        operands, output = tuple(range(count)), parse_type(f"tensor<{output}>")
    else:
        inputs = tuple(range(count - 1))
        operands = (count - 1, *inputs) if payload.output_first else inputs
    terminator = ScalarOp(definition.traits.ends_with or "", (count,), None)
    return [ScalarOp(payload.name, operands, output), terminator]
