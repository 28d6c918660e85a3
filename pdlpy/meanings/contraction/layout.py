"""A contraction's indexing maps, and their spelling as letters: "mk,nk->mn"."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, count

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.meanings.meaning import OperandDimension

ROLES = ("batch", "m", "n", "k")
_SPELLING = re.compile(r"(\w*),(\w*)->(\w*)(?: loops (\w+))?")


@dataclass(frozen=True, repr=False)
class Layout:
    """For each of lhs, rhs and accumulator, the loop that runs along each dimension."""

    maps: tuple[tuple[int, ...], ...]

    @cached_property
    def loops(self) -> range:
        return range(len(set(chain(*self.maps))))

    def role(self, loop: int) -> str | None:
        """Which of ROLES a loop has, as MLIR's inferContractionDims sees it."""
        places = "".join(str(int(loop in dims)) for dims in self.maps)
        return {"111": "batch", "101": "m", "011": "n", "110": "k"}.get(places)

    def loops_of(self, role: str) -> list[int]:
        return [loop for loop in self.loops if self.role(loop) == role]

    def places(self, loop: int) -> list[OperandDimension]:
        """Each operand and dimension along which the loop runs."""
        maps = enumerate(self.maps)
        return [OperandDimension(index, dims.index(loop)) for index, dims in maps if loop in dims]

    @property
    def is_plain(self) -> bool:
        """False if an input is broadcast: along a loop of the result, or along each reduced one."""
        lhs, rhs, result = map(set, self.maps)
        return result <= lhs | rhs and bool(self.loops_of("k"))

    @cached_property
    def letters(self) -> str:
        """One letter for each loop: m, n and k for the innermost of each role."""
        named = {self.role(loop): loop for loop in self.loops}
        chosen = {loop: role for role, loop in named.items() if role in ("m", "n", "k")}
        spare = chain("bcdefghijlopqrstuvwxyza", map(chr, count(0x4E00)))
        return "".join(chosen.get(loop) or next(spare) for loop in self.loops)

    def spell(self, operand: int) -> str:
        return "".join(self.letters[loop] for loop in self.maps[operand])

    def affine_maps(self) -> str:
        head = ", ".join(f"d{loop}" for loop in self.loops)
        results = (", ".join(f"d{loop}" for loop in dims) for dims in self.maps)
        return f"[{', '.join(f'affine_map<({head}) -> ({dims})>' for dims in results)}]"

    def __str__(self) -> str:
        lhs, rhs, result = map(self.spell, range(3))
        in_order = "".join(dict.fromkeys(result + lhs + rhs)) == self.letters
        return f"{lhs},{rhs}->{result}" + (
            "" if in_order and self.is_plain else f" loops {self.letters}"
        )

    __repr__ = __str__


def parse_layout(text: str) -> Layout:
    found = _SPELLING.fullmatch(" loops ".join("".join(p.split()) for p in text.split(" loops ")))
    if found is None or len(text) > 200:
        raise MalformedError('a layout has a letter for each dimension, as in "mk,nk->mn"')
    lhs, rhs, result, order = found.groups()
    letters = "".join(dict.fromkeys(result + lhs + rhs))
    if any(len(set(operand)) < len(operand) for operand in (lhs, rhs, result)):
        raise MalformedError("a letter can stand only once in each operand of a layout")
    # These two are more often slips than broadcasts, so a broadcast must list its loops.
    if not order and set(result) - set(lhs + rhs):
        raise MalformedError("each letter of the result must stand in an input too")
    if not (set(lhs + rhs) if order else set(lhs) & set(rhs)) - set(result):
        raise MalformedError("a layout needs a reduced letter: in both inputs, not in the result")
    if order and sorted(order) != sorted(letters):
        raise MalformedError(f"'loops' must list each of the letters {letters} once")
    return Layout(tuple(tuple(map((order or letters).index, dims)) for dims in (lhs, rhs, result)))


@lru_cache(maxsize=1024)
def layout_of_maps(maps: Attribute) -> Layout | None:
    """None unless `maps` is three maps that pick loops, of which one is reduced."""
    if maps.kind != "array" or len(maps.value) != 3:
        return None
    picked, loop_counts = [], set()
    for item in maps.value:
        affine_map = affine_map_of(item)
        dims = affine_map.picked_dimensions if affine_map else None
        if affine_map is None or dims is None or len(set(dims)) < len(dims):
            return None
        if affine_map.symbols or affine_map.dimensions > 64:
            return None
        picked.append(dims)
        loop_counts.add(affine_map.dimensions)
    layout = Layout(tuple(picked))
    every_loop_is_used = loop_counts == {len(layout.loops)}
    return layout if every_loop_is_used and len(picked[2]) < len(layout.loops) else None
