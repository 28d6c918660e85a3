"""IREE's attention ops. They take query, key, value, scale, a mask or none, and outputs."""

from functools import lru_cache

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.nodes import Op
from pdlpy.ir.text.writer import entries_text
from pdlpy.rules.meanings.attention.layout import AttentionLayout
from pdlpy.rules.meanings.examples import (
    ExampleOp,
    Written,
    listed,
    loop_sizes,
    shaped_like,
    with_results,
)
from pdlpy.rules.meanings.found import MISFIT, Examined, Found, LookAlike
from pdlpy.rules.meanings.nest import Axis, loops_in
from pdlpy.rules.meanings.spellings import Spelling
from pdlpy.rules.meanings.structured import is_typed, items_of_maps, picked_loops

PLAIN, ONLINE = "iree_linalg_ext.attention", "iree_linalg_ext.online_attention"
OUTPUTS = {PLAIN: 1, ONLINE: 3}  # the second also gives each row's maximum and sum
UNMASKED_INPUTS = 4


@lru_cache(maxsize=1024)
def layout_of_maps(maps: Attribute, name: str) -> AttentionLayout | None:
    items = items_of_maps(maps)
    if len(items) - OUTPUTS[name] not in (UNMASKED_INPUTS, UNMASKED_INPUTS + 1):
        return None
    return AttentionLayout.of_maps([*items[:3], items[-OUTPUTS[name]]])


def _examine(op: Op) -> Examined:
    maps, operands = op.attribute("indexing_maps"), op.operand_list
    layout = layout_of_maps(maps, op.name) if maps else None
    if layout is None or len(items_of_maps(maps)) != len(operands) or not is_typed(op):
        return LookAlike("its indexing maps are not those of attention")
    has_mask = len(operands) - OUTPUTS[op.name] > UNMASKED_INPUTS
    values = *operands[:3], operands[-OUTPUTS[op.name]]
    found = Found(layout, values, masked=has_mask or _changes_scores(op), scale=operands[3])
    return found if found.shapes_fit() else MISFIT


def _changes_scores(op: Op) -> bool:
    """The body is given each score, and can mask it or shift it."""
    body = op.regions[0].blocks[0] if op.regions else None
    return bool(body and body.last and list(body.last.operand_list) != list(body.arguments[:1]))


def _write(op: ExampleOp) -> Written:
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


SPELLINGS = dict.fromkeys(OUTPUTS, Spelling(_examine, _write))
