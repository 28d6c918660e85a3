"""Guesses, without reading a module, where to cut its text into shares of about one size.

A cut goes before a line that looks like the start of an op that is isolated from above. It takes
the layout that MLIR prints for granted, and may be wrong: `share` checks it.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from pdlpy.ir.kinds import FindKind
from pdlpy.records import frozen
from pdlpy.source import Source

# A process costs about as much as reading half of this many characters.
LEAST_SHARE = 100_000
_LONGEST_LINE = 200_000  # a longer one has weights, which cost more to send than to read
_SAMPLES = 8
_NAME_ROOM = 100  # a search must go on this far to see the name of an op that starts just in time

_FIRST_OP = re.compile(r'(?:^|\A\ufeff)(?=["%\w])', re.MULTILINE)
_MODULE = re.compile(r'(?:"?builtin\.)?module\b.*\{\r?\n(?>[ \t\r]*+(?://.*)?\n)*+(?=( *)\S)')
_AFTER_OPS = re.compile(r"\n(?=[#!]|\{-#)|\Z")


@frozen
class Cuts:
    """Share n is the text from `edges[n]` to the next edge. The rest is the head and the tail."""

    edges: tuple[int, ...]
    in_module: bool  # or else the shares are at the top level


def guess_cuts(source: Source, find_kind: FindKind, jobs: int) -> Cuts | None:
    """None if more processes would not pay."""
    text = source.text
    if len(text) < 2 * LEAST_SHARE or _is_mostly_weights(text):
        return None
    first = _FIRST_OP.search(text)
    if first is None:
        return None
    closing = text.rfind("\n}") + 1
    if module := _MODULE.match(text, first.end()):
        start, indent = module.end(), module[1]
        edges = _edges(text, start, closing, indent, find_kind, jobs)
        is_one_of_several = indent and text.rfind("\n}", start, closing) >= 0
        if not is_one_of_several:
            return Cuts(edges, in_module=True) if edges else None
    end = _AFTER_OPS.search(text, closing).end()  # type: ignore[union-attr]
    edges = _edges(text, first.end(), end, "", find_kind, jobs)
    return Cuts(edges, in_module=False) if edges and "// -----" not in text else None


def _is_mostly_weights(text: str) -> bool:
    places = (len(text) * n // _SAMPLES for n in range(_SAMPLES))
    return sum(text.find("\n", at, at + _LONGEST_LINE) < 0 for at in places) > _SAMPLES // 2


def _edges(
    text: str, start: int, end: int, indent: str, find_kind: FindKind, jobs: int
) -> tuple[int, ...]:
    line = re.compile(rf'\n{indent}"?(\w++\.[\w.]++|module)[ "]')

    def candidates(low: int, high: int) -> Iterator[int]:
        for found in line.finditer(text, low, high):
            if find_kind(found[1] if "." in found[1] else "builtin.module").isolated:
                yield found.start() + 1

    edges = [start]
    # What is left is divided anew each time, since a large function may have overshot.
    while (left := min(jobs + 1 - len(edges), (end - edges[-1]) // LEAST_SHARE)) > 1:
        ideal = edges[-1] + (end - edges[-1]) // left
        after = next(candidates(ideal, end), end)
        before = candidates(max(edges[-1], 2 * ideal - after), min(ideal + _NAME_ROOM, after))
        nearest = max(before, default=after)
        if nearest - edges[-1] < LEAST_SHARE // 2:
            nearest = after
        if end - nearest < LEAST_SHARE // 2:
            break
        edges.append(nearest)
    edges.append(end)
    saved = end - start - max(high - low for low, high in pairwise(edges))
    return tuple(edges) if saved >= LEAST_SHARE else ()
