"""A layout: the loops of an op, and which of them runs along each dimension of each operand."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, count
from typing import Any, ClassVar, NamedTuple, Self

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.records import frozen

MOST_LOOPS = 64
_LONGEST_TEXT = 200
_AXIS = re.compile(r"\w|\(\w(?:\+\w)?\)")
_OPERANDS = rf"(?:{_AXIS.pattern}|,)*"
_SPELLING = re.compile(rf"({_OPERANDS})->([\w,]*)(?: loops (\w+))?")


@frozen
class Window:
    """A dimension that is read at `image * stride + filter * dilation`. One loop may be missing."""

    image: int | None
    filter: int | None

    def __iter__(self) -> Iterator[int | None]:
        return iter((self.image, self.filter))


Axis = int | Window  # a number is a loop
Maps = tuple[tuple[Axis, ...], ...]


class OperandDim(NamedTuple):
    """A dimension of one of a layout's operands. The results count as the last operands."""

    operand: int
    dim: int


def loops_in(axes: Iterable[Axis]) -> Iterator[int]:
    for axis in axes:
        parts = axis if isinstance(axis, Window) else (axis,)
        yield from (loop for loop in parts if loop is not None)


@frozen(repr=False, slots=False)
class Nest:
    """What all layouts share. Each meaning has a subclass, which gives the loops their roles."""

    maps: Maps  # the inputs', then the results'

    ROLES: ClassVar[tuple[str, ...]]
    PARTS: ClassVar[tuple[str, ...]]  # what messages call the operands
    EXAMPLE: ClassVar[str]
    HAS_WINDOWS: ClassVar[bool] = False

    def role(self, loop: int) -> str | None:
        raise NotImplementedError

    @property
    def problem(self) -> str | None:
        """Why these maps are not those of the meaning."""
        raise NotImplementedError

    @property
    def slip(self) -> str | None:
        """What is so unusual that a rule must list the loops to show that it is meant."""
        return None

    @property
    def own_letters(self) -> Mapping[int, str]:
        """The letters that are usual for some of the loops."""
        raise NotImplementedError

    @classmethod
    def with_counts(cls, counts: Mapping[str, int]) -> Iterator[Self]:
        """Layouts for a witness, with so many loops of each role that is named."""
        yield cls.parse(cls.EXAMPLE)

    @property
    def may_regroup(self) -> bool:
        """Whether an op can have this layout though it holds two of its dimensions as one."""
        return False

    @property
    def counts_as(self) -> str | None:
        """The kind of work that it is, if that is not its meaning's."""
        return None

    def unlike(self, wanted: Any) -> str | None:
        """How the other layout is of another kind, which no transposing would make up for."""
        return None

    @property
    def input_count(self) -> int:
        return len(self.maps) - 1

    @property
    def parts(self) -> Sequence[str]:
        return self.PARTS

    @property
    def usual_order(self) -> list[int]:
        """The results' loops, then the reduced ones as they come."""
        inputs, results = self.maps[: self.input_count], self.maps[self.input_count :]
        return list(dict.fromkeys(loops_in(chain(*results, *inputs))))

    @property
    def products(self) -> list[Sequence[int]]:
        """The loops around each multiply and add."""
        return [self.loops]

    @cached_property
    def loops(self) -> range:
        return range(len(set(loops_in(chain(*self.maps)))))

    def loops_of(self, role: str) -> list[int]:
        return [loop for loop in self.loops if self.role(loop) == role]

    def places(self, loop: int) -> list[OperandDim]:
        """The dimensions that are as long as the loop. IREE takes its size from the first."""
        maps = enumerate(self.maps)
        return [OperandDim(index, axes.index(loop)) for index, axes in maps if loop in axes]

    def standing_in(self, loop: int) -> str:
        """A digit for each operand: "101" for a loop that the first and the third have."""
        return "".join(str(int(loop in axes)) for axes in self.maps)

    def renumbered(self, order: Sequence[int]) -> Self:
        """With its loops in that order."""
        numbers = {loop: number for number, loop in enumerate(order)}

        def moved(axis: Axis) -> Axis:
            if isinstance(axis, Window):
                return Window(*(None if loop is None else numbers[loop] for loop in axis))
            return numbers[axis]

        return type(self)(tuple(tuple(map(moved, axes)) for axes in self.maps))

    @classmethod
    def in_usual_order(cls, *operands: Iterable[Axis]) -> Self:
        """For an op that has no loops of its own. Any distinct numbers may stand for them."""
        unordered = cls(tuple(map(tuple, operands)))
        return unordered.renumbered(unordered.usual_order)

    @cached_property
    def letters(self) -> str:
        chosen = self.own_letters
        usual = "bcdefghijlopqrstuvwxyza"
        spare = chain(
            (letter for letter in usual if letter not in chosen.values()), map(chr, count(0x4E00))
        )
        return "".join(chosen.get(loop) or next(spare) for loop in self.loops)

    def spelt_axes(self, operand: int) -> list[str]:
        spelt = []
        for axis in self.maps[operand]:
            letters = "+".join(self.letters[loop] for loop in loops_in([axis]))
            spelt.append(f"({letters})" if isinstance(axis, Window) else letters)
        return spelt

    def spell(self, operand: int) -> str:
        return "".join(self.spelt_axes(operand))

    def __str__(self) -> str:
        operands = list(map(self.spell, range(len(self.maps))))
        inputs, results = operands[: self.input_count], operands[self.input_count :]
        text = f"{','.join(inputs)}->{','.join(results)}"
        is_usual = self.usual_order == list(self.loops) and not self.slip
        return text if is_usual else f"{text} loops {self.letters}"

    __repr__ = __str__

    @classmethod
    def parse(cls, text: str) -> Self:
        squeezed = " loops ".join("".join(part.split()) for part in text.split(" loops "))
        found = _SPELLING.fullmatch(squeezed) if len(text) <= _LONGEST_TEXT else None
        unlike = MalformedError(f'a layout has a letter for each dimension, as in "{cls.EXAMPLE}"')
        if cls.HAS_WINDOWS and re.search(r"[\d*]", text) and found is None:
            raise MalformedError("a window has no numbers; ask for strides(op) and dilations(op)")
        if found is None or ("(" in text and not cls.HAS_WINDOWS):
            raise unlike
        inputs, results, order = found[1].split(","), found[2].split(","), found[3]
        letters = list(dict.fromkeys(re.findall(r"\w", found[2] + found[1])))
        nest = cls(tuple(_axes(operand, letters, found[2]) for operand in (*inputs, *results)))
        if not cls.has_so_many(len(inputs), len(results)):
            raise unlike
        if problem := (None if order else nest.slip) or nest.problem:
            raise MalformedError(problem)
        if order and sorted(order) != sorted(letters):
            raise MalformedError(f"'loops' must list each of the letters {''.join(letters)} once")
        return nest.renumbered(list(map(letters.index, order)) if order else nest.usual_order)

    @classmethod
    def has_so_many(cls, inputs: int, results: int) -> bool:
        return (inputs, results) == (len(cls.PARTS) - 1, 1)

    @classmethod
    def of_maps(cls, maps: Sequence[Attribute]) -> Self | None:
        """None unless the affine maps pick loops, use them all, and are those of the meaning."""
        picked, loop_counts = [], set()
        for item in maps:
            affine_map = affine_map_of(item)
            dims = affine_map.picked_dimensions if affine_map else None
            if affine_map is None or dims is None or len(set(dims)) < len(dims):
                return None
            if affine_map.symbols or affine_map.dimensions > MOST_LOOPS:
                return None
            picked.append(dims)
            loop_counts.add(affine_map.dimensions)
        nest = cls(tuple(picked))
        is_whole = cls.has_so_many(nest.input_count, len(picked) - nest.input_count)
        return nest if is_whole and loop_counts == {len(nest.loops)} and not nest.problem else None

    def affine_map(self, results: Iterable[str]) -> str:
        head = ", ".join(f"d{loop}" for loop in self.loops)
        return f"affine_map<({head}) -> ({', '.join(results)})>"

    def affine_maps(self) -> str:
        maps = (self.affine_map(f"d{loop}" for loop in loops_in(axes)) for axes in self.maps)
        return f"[{', '.join(maps)}]"

    @property
    def iterators(self) -> list[str]:
        return ["parallel" if loop in self.maps[-1] else "reduction" for loop in self.loops]


def _axes(text: str, letters: list[str], result: str) -> tuple[Axis, ...]:
    written = re.findall(r"\w", text)
    if len(set(written)) < len(written):
        raise MalformedError("a letter can stand only once in each operand of a layout")
    axes: list[Axis] = []
    for spelt in _AXIS.findall(text):
        if len(spelt) == 1:
            axes.append(letters.index(spelt))
            continue
        inside = spelt[1:-1].split("+")
        by_kind = {letter in result: letters.index(letter) for letter in inside}
        if len(by_kind) < len(inside):
            raise MalformedError(
                f"in the window {spelt}, one letter must be the result's, and one not"
            )
        axes.append(Window(image=by_kind.get(True), filter=by_kind.get(False)))
    return tuple(axes)


def count_off(counts: Iterable[int]) -> list[list[int]]:
    """Distinct numbers for loops, in groups of these sizes."""
    numbers = count()
    return [[next(numbers) for _ in range(size)] for size in counts]
