"""IREE's attention ops. They take query, key, value, scale, a mask or none, and outputs."""

from functools import lru_cache

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Op
from pdlpy.rules.meanings.attention.layout import AttentionLayout
from pdlpy.rules.meanings.found import MISFIT, Examined, Found, LookAlike
from pdlpy.rules.meanings.spellings import Spelling
from pdlpy.rules.meanings.structured import is_typed, items_of_maps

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


SPELLINGS = dict.fromkeys(OUTPUTS, Spelling(_examine))
