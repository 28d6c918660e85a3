"""Several contractions in one op, which share their left input: "mk,nk,nk->mn,mn"."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Op
from pdlpy.rules.meanings.contraction.layout import Layout, innermost_letters
from pdlpy.rules.meanings.found import MISFIT, Examined, Found, LookAlike
from pdlpy.rules.meanings.functions import Functions
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.multiply_add import OTHER_BODY, accumulation, mentions_both
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.meanings.spellings import Spelling, Spellings
from pdlpy.rules.meanings.structured import GENERIC, is_typed, items_of_maps, loops_fit
from pdlpy.rules.sorts import Sort


class MultiLayout(Nest):
    """The shared input, then a right input for each result, then the results."""

    ROLES = Layout.ROLES
    EXAMPLE = "mk,nk,nk->mn,mn"

    @classmethod
    def has_so_many(cls, inputs: int, results: int) -> bool:
        return results > 1 and inputs == results + 1

    @property
    def input_count(self) -> int:
        return len(self.maps) // 2 + 1

    @property
    def parts(self) -> Sequence[str]:
        numbers = range(1, self.input_count)
        others = (f"{part} number {n}" for part in ("right input", "accumulator") for n in numbers)
        return ["shared input", *others]

    @cached_property
    def singles(self) -> list[Layout]:
        pairs = zip(self.maps[1 : self.input_count], self.maps[self.input_count :])
        return [Layout((self.maps[0], rhs, result)) for rhs, result in pairs]

    def role(self, loop: int) -> str | None:
        roles = {single.role(loop) for single in self.singles}
        return roles.pop() if len(roles) == 1 else None

    @property
    def problem(self) -> str | None:
        if all(map(self.role, self.loops)) and self.loops_of("k"):
            return None
        return "each letter must play the same part for every result, and one must be reduced"

    @property
    def products(self) -> list[Sequence[int]]:
        return [self.loops] * len(self.singles)

    @property
    def own_letters(self) -> Mapping[int, str]:
        return innermost_letters(self)


@lru_cache(maxsize=1024)
def _layout_of_maps(maps: Attribute) -> MultiLayout | None:
    return MultiLayout.of_maps(items_of_maps(maps))


def _may_be(op: Op) -> bool:
    last = op.regions[0].blocks[0].last if op.regions else None
    return last is not None and len(last.operand_list) > 1 and mentions_both(op)


def _examine(op: Op) -> Examined:
    maps = op.attribute("indexing_maps") if op.regions else None
    layout = _layout_of_maps(maps) if maps else None
    if layout is None or len(layout.maps) != len(op.operand_list):
        return None
    if not (is_typed(op) and loops_fit(op, layout)):
        return None
    body, count = op.regions[0].blocks[0], layout.input_count
    yielded = body.last.operand_list if body.last else ()
    if len(body.arguments) != len(layout.maps) or len(yielded) != count - 1:
        return OTHER_BODY
    lhs, *others = body.arguments[:count]
    for value, rhs, accumulator in zip(yielded, others, body.arguments[count:]):
        casts = accumulation(body, value, accumulator, (lhs, rhs))
        if isinstance(casts, LookAlike):
            return casts
    found = Found(layout, op.operand_list)
    return found if found.shapes_fit() else MISFIT


_A_LAYOUT = Sort(
    "multi", "the layout of several contractions", MultiLayout, parse=MultiLayout.parse
)
_SPELLINGS = Spellings({GENERIC: Spelling(_examine, _may_be)})

MULTI_CONTRACTION = Meaning(
    keyword="multi_contraction",
    kind="contraction",
    noun="a contraction with several results",
    sought="a contraction with several results",
    layout=MultiLayout,
    functions=Functions("multi_", _A_LAYOUT, _SPELLINGS, has_results=True),
    usual_name="mm",
    operand_names=(),
    operands_wanted="an operand for each part of its layout",
)
