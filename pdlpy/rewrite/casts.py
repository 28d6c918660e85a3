"""The casts by which one rewrite of a conversion keeps the module valid.

    %s = complex.add %a, %b      becomes      %a0, %a1 = cast %a      and likewise for %b
                                              %s0 = arith.addf %a0, %b0 ...
                                              %s = cast %s0, %s1

So the rewrite is checked like any other. When the conversion ends, the casts cancel in pairs.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence

from pdlpy.ir.nodes import Value
from pdlpy.ir.places import value_name
from pdlpy.ir.types import Type
from pdlpy.rewrite.new_ops import known_type, known_types
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rules.conversion import TypeConverter, converted_types

MakeCast = Callable[[Sequence[Value], Sequence[Type]], tuple[Value, ...]]


class Casts:
    def __init__(self, types: TypeConverter, make: MakeCast) -> None:
        self._types, self._make = types, make
        self._made: dict[tuple[Value, Hashable], tuple[Value, ...]] = {}

    def are_new(self, types: Iterable[Type]) -> bool:
        return not any(map(self._types.is_old, types))

    def new_types(self, values: Sequence[Value]) -> list[Type]:
        return list(converted_types(self._types, known_types(values)))

    def converted(self, values: Sequence[Value], place: Hashable) -> tuple[Value, ...]:
        """A value is cast once for each place where new ops go."""
        for value in values:
            if (value, place) not in self._made:
                types = self._types.convert(known_type(value))
                is_same = types == (value.type,)
                self._made[value, place] = (value,) if is_same else self._make([value], types)
        return tuple(new for value in values for new in self._made[value, place])

    def rebuilt(self, old: Sequence[Value], new: Sequence[Value]) -> tuple[Value, ...]:
        """Each old value takes one of its own type, or as many as its type becomes."""
        found: list[Value] = []
        for value in old:
            own = known_type(value)
            wanted = self._types.convert(own)
            if wanted == (own,) or (new and new[0].type == own):
                found += new[:1]
                new = new[1:]
                continue
            parts, new = new[: len(wanted)], new[len(wanted) :]
            if tuple(known_types(parts)) != wanted:
                needed, given = (", ".join(map(str, one)) for one in (wanted, known_types(parts)))
                raise RefusedError(f"{value_name(value)} becomes ({needed}), not ({given})")
            found += self._make(parts, [own])
        return (*found, *new)
