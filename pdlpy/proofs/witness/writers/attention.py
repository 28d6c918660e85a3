"""Writes an attention op for a witness, as IREE or as PyTorch has it."""

from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.text.writer import entries_text
from pdlpy.proofs.witness.writers.common import (
    ExampleOp,
    Generic,
    Writer,
    Written,
    listed,
    loop_sizes,
    result_type,
    shaped_like,
    torch_constant,
    with_results,
)
from pdlpy.rules.meanings.attention.iree import OUTPUTS, UNMASKED_INPUTS
from pdlpy.rules.meanings.nest import Axis, loops_in
from pdlpy.rules.meanings.structured import items_of_maps, picked_loops


def _write_iree(op: ExampleOp) -> Written:
    layout, attributes = op.form, dict(op.attributes)
    given = attributes.pop("indexing_maps", None)
    outputs = OUTPUTS[op.name]
    count = len(items_of_maps(given)) or UNMASKED_INPUTS + bool(op.fact("masked")) + outputs
    rows = [loop for loop in layout.maps[3] if layout.role(loop) != "n"]
    masks: list[list[Axis]] = [rows + layout.loops_of("k2")] * (count - outputs - UNMASKED_INPUTS)
    others = [[], *masks, layout.maps[3], *[rows] * (outputs - 1)]
    maps = (
        layout.affine_map(f"d{n}" for n in loops_in(indexing))
        for indexing in (*layout.maps[:3], *others)
    )
    indexing = given or parse_attribute(f"[{', '.join(maps)}]")
    operands = [op.operand(index) for index in range(3)]
    sizes, query = loop_sizes(layout, operands), operands[0].type
    for index, item in enumerate(items_of_maps(indexing)[3:], 3):
        shape = [sizes.get(loop) for loop in picked_loops(item)]
        usual = parse_type("f32") if index == 3 else shaped_like(query, shape, query.dtype)
        operands.append(op.operand(index, usual))
    config = attributes.pop("decomposition_config", None)
    own = {"indexing_maps": indexing, **({"decomposition_config": config} if config else {})}
    text = f"{op.name} <{entries_text(own)}>" + (
        f" {{{entries_text(attributes)}}}" if attributes else ""
    )
    text += f" ins({listed(operands[:-outputs])}) outs({listed(operands[-outputs:])})"
    text += " {\n^bb0(%score: f32):\n  iree_linalg_ext.yield %score : f32\n}"
    return with_results(text, operands[-outputs:], around="{}")


def _write_torch(op: ExampleOp) -> Generic:
    inputs = [op.operand(index) for index in range(3)]
    others = None, 0.0, bool(op.fact("masked")), None, False
    constants = [torch_constant(op, at, value) for at, value in enumerate(others, 3)]
    return Generic(inputs + constants, result_type(op, inputs), {})


WRITERS: dict[str, Writer] = {
    **dict.fromkeys(OUTPUTS, _write_iree),
    "torch.aten.scaled_dot_product_attention": _write_torch,
}
