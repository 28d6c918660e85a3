"""A contraction's layout, as in "mk,nk->mn"."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache

from pdlpy.ir.attributes import Attribute
from pdlpy.rules.meanings.nest import Nest, count_off
from pdlpy.rules.meanings.structured import items_of_maps

# By whether the left input, the right input and the result have the loop.
ROLE_OF = {"111": "batch", "101": "m", "011": "n", "110": "k"}
_NOTHING_REDUCED = "a layout needs a reduced letter: in both inputs, not in the result"


class Layout(Nest):
    ROLES = ("batch", "m", "n", "k")
    PARTS = ("left input", "right input", "accumulator")
    EXAMPLE = "mk,nk->mn"

    def role(self, loop: int) -> str | None:
        """As MLIR's inferContractionDims sees it."""
        return ROLE_OF.get(self.standing_in(loop))

    @property
    def problem(self) -> str | None:
        return None if len(self.maps[2]) < len(self.loops) else _NOTHING_REDUCED

    @property
    def slip(self) -> str | None:
        """An input that is broadcast: along a loop of the result, or along each reduced one."""
        lhs, rhs, result = map(set, self.maps)
        if not result <= lhs | rhs:
            return "each letter of the result must stand in an input too"
        return None if self.loops_of("k") else _NOTHING_REDUCED

    @property
    def own_letters(self) -> Mapping[int, str]:
        return innermost_letters(self)

    @classmethod
    def with_counts(cls, counts: Mapping[str, int]) -> Iterator[Layout]:
        if not counts:
            yield cls.parse("mk,kn->mn")
            return
        usual = {role: counts.get(role, int(role != "batch")) for role in cls.ROLES}
        varied = [usual | {role: usual[role] + 1} for role in cls.ROLES if role not in counts]
        for chosen in usual, *varied:
            b, m, n, k = count_off(chosen.values())
            if k:
                yield cls.in_usual_order(b + m + k, b + n + k, b + m + n)
                yield cls.in_usual_order(b + k + m, b + k + n, b + m + n)


def innermost_letters(layout: Nest) -> dict[int, str]:
    """m, n and k for the innermost loop of each of those roles."""
    named = {layout.role(loop): loop for loop in layout.loops}
    return {loop: role for role, loop in named.items() if role in ("m", "n", "k")}


@lru_cache(maxsize=1024)
def layout_of_maps(maps: Attribute) -> Layout | None:
    """None unless `maps` is three maps that pick loops, of which one is reduced."""
    return Layout.of_maps(items_of_maps(maps))
