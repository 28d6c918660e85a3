"""A pattern file as a search space: a *point* has one of the listed values for each parameter."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice, product
from math import prod
from random import Random

from pdlpy.iree.model import annotating
from pdlpy.rules.parameters import open_choices, with_values
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError

Point = tuple[int, ...]  # for each parameter, the place of its value in its list
_MOST_SORTED = 20_000  # points at one distance


class Space:
    def __init__(self, patterns: PatternSet) -> None:
        self._patterns = patterns
        self._lists = {name: one for name, one in open_choices(patterns).items() if len(one) > 1}
        self.start = tuple(one.index(patterns.params[name]) for name, one in self._lists.items())
        self.rules_at = lru_cache(maxsize=256)(self._load)

    def __len__(self) -> int:
        return min(prod(map(len, self._lists.values())), 1 << 62)

    def values(self, point: Point) -> dict[str, str]:
        return {name: values[at] for (name, values), at in zip(self._lists.items(), point)}

    def _load(self, point: Point) -> PatternSet | None:
        """None where the values make no valid file, as by a division by zero."""
        try:
            return annotating(with_values(self._patterns, self.values(point)))
        except PdlError:
            return None

    def around(self, centre: Point) -> Iterator[Point]:
        """Every point, those that differ in fewest parameters first, and then the nearest."""
        random = Random(0)

        def distance(point: Point) -> tuple[int, float]:
            return sum(abs(one - other) for one, other in zip(point, centre)), random.random()

        for count in range(len(centre) + 1):
            ring = (
                point
                for changed in combinations(range(len(centre)), count)
                for point in self._differing_in(centre, changed)
            )
            while some := list(islice(ring, _MOST_SORTED)):
                yield from sorted(some, key=distance)

    def _differing_in(self, centre: Point, changed: Sequence[int]) -> Iterator[Point]:
        return product(
            *(
                [other for other in range(len(values)) if other != at] if axis in changed else [at]
                for axis, (values, at) in enumerate(zip(self._lists.values(), centre))
            )
        )
