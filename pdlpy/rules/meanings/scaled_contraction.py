"""Scaled contractions, as in mxfp4: each block of an input is multiplied by a scale of its own."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Op, Value
from pdlpy.rules.meanings.contraction.layout import ROLE_OF, innermost_letters
from pdlpy.rules.meanings.found import MISFIT, Examined, Found, LookAlike
from pdlpy.rules.meanings.functions import Functions
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.multiply_add import OTHER_BODY, accumulation, inner_names, mentions_both
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.meanings.spellings import Spelling, Spellings
from pdlpy.rules.meanings.structured import GENERIC, is_typed, items_of_maps, loops_fit
from pdlpy.rules.sorts import Sort

SCALING = "arith.scaling_extf"


class ScaledLayout(Nest):
    """A reduced loop that no scale has runs inside a block."""

    ROLES = ("batch", "m", "n", "k", "block")
    PARTS = ("left input", "right input", "left scale", "right scale", "accumulator")
    EXAMPLE = "mkb,nkb,mk,nk->mn"

    def role(self, loop: int) -> str | None:
        lhs, rhs, lhs_scale, rhs_scale, result = list(self.standing_in(loop))
        role = ROLE_OF.get(lhs + rhs + result)
        return "block" if role == "k" and lhs_scale == rhs_scale == "0" else role

    @property
    def problem(self) -> str | None:
        lhs, rhs, lhs_scale, rhs_scale, _ = map(set, self.maps)
        if not (lhs_scale <= lhs and rhs_scale <= rhs):
            return "each letter of a scale must stand in its input too"
        if all(map(self.role, self.loops)) and "reduction" in self.iterators:
            return None
        return "each letter must stand in both inputs, or in one and the result; one is reduced"

    @property
    def own_letters(self) -> Mapping[int, str]:
        return innermost_letters(self) | dict.fromkeys(self.loops_of("block")[-1:], "b")


@lru_cache(maxsize=1024)
def layout_of_maps(maps: Attribute) -> ScaledLayout | None:
    return ScaledLayout.of_maps(items_of_maps(maps))


def _may_be(op: Op) -> bool:
    return len(op.operand_list) == 5 and mentions_both(op) and SCALING in inner_names(op)


def _examine(op: Op) -> Examined:
    maps = op.attribute("indexing_maps") if len(op.operand_list) == 5 and op.regions else None
    layout = layout_of_maps(maps) if maps else None
    if layout is None or not (is_typed(op) and loops_fit(op, layout)):
        return None
    body = op.regions[0].blocks[0]
    if len(body.arguments) != 5 or not body.last or len(body.last.operand_list) != 1:
        return OTHER_BODY
    lhs, rhs, lhs_scale, rhs_scale, accumulator = body.arguments
    scaled: dict[Value, Value] = {}
    for inner in body.ops:
        if inner.name == SCALING and inner.operands in ((lhs, lhs_scale), (rhs, rhs_scale)):
            scaled.setdefault(inner.operands[0], inner.results[0])
    if len(scaled) < 2:
        return LookAlike(f"its body does not scale each input with {SCALING}")
    casts = accumulation(body, body.last.operand_list[0], accumulator, (scaled[lhs], scaled[rhs]))
    found = Found(layout, op.operand_list)
    return casts if isinstance(casts, LookAlike) else found if found.shapes_fit() else MISFIT


_A_LAYOUT = Sort("scaled", "a scaled contraction's layout", ScaledLayout, parse=ScaledLayout.parse)
_SPELLINGS = Spellings({GENERIC: Spelling(_examine, _may_be)})

SCALED_CONTRACTION = Meaning(
    keyword="scaled_contraction",
    kind="contraction",
    noun="a scaled contraction",
    sought="a scaled contraction",
    layout=ScaledLayout,
    functions=Functions("scaled_", _A_LAYOUT, _SPELLINGS, has_results=True),
    usual_name="mm",
    operand_names=("lhs", "rhs", "lhs_scale", "rhs_scale", "acc"),
    operands_wanted="five operands: two inputs, their two scales and an accumulator",
    usual_dtypes=("f4E2M1FN", "f4E2M1FN", "f8E8M0FNU", "f8E8M0FNU", "f32"),
)
