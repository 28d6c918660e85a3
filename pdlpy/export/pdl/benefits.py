"""Turns priorities into benefits, which have fewer bits and for which MLIR leaves ties open."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

MOST = (1 << 15) - 1


class Rank(NamedTuple):
    priority: int
    root: str | None  # None for an op of any name


def benefits(ranks: Sequence[Rank]) -> list[int]:
    """For patterns in the order that pdlpy tries them. No two that can share a root are equal."""
    found = _counted(ranks, keep_priorities=True)
    return found if max(found, default=0) <= MOST else _counted(ranks, keep_priorities=False)


def _counted(ranks: Sequence[Rank], keep_priorities: bool) -> list[int]:
    found: list[int] = []
    lowest = 0
    for priority, group in groupby(reversed(ranks), key=lambda rank: rank.priority):
        roots = [rank.root for rank in group]
        if None in roots:
            roots = [None] * len(roots)
        if keep_priorities:
            lowest = max(lowest, priority)
        seen = Counter[str | None]()
        for root in roots:
            found.append(lowest + seen[root])
            seen[root] += 1
        lowest += max(seen.values())
    return found[::-1]
