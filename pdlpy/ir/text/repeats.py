"""Recognises a region whose text has been read before, so that reading it again can wait.

A model has the same few bodies thousands of times:

    ^bb0(%in: f16, %out: f16):
      %0 = arith.mulf %in, %scale : f16
      linalg.yield %0 : f16

Invariant: a region is left unread only if reading it could not fail, and would give what it gave
before. So its text is the same, and so is all else that reading depends on: its `Setting`, and
which of its names mean a value outside it, as %scale does. Those values are noted at once, and
`Region.blocks` reads the text when something first asks.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from attrs import define

from pdlpy import limits
from pdlpy.ir.literals.cursor import VALUE
from pdlpy.ir.nodes import Op, Region, RegionText, Value, walk
from pdlpy.ir.spans import Span, plain_name

_VALUE = re.compile(VALUE)
_LONGEST_TEXT = 20_000  # so that comparing nested regions takes linear time


class Setting(NamedTuple):
    """What the op around a region adds to its text."""

    arguments: tuple[str, ...]  # those that the op's own syntax declares
    dialect: str  # of bare names
    isolated: bool


@define(eq=False, repr=False)
class Repeat:
    """A text that has come twice. Most never do, so only then is it studied."""

    text: str
    setting: Setting
    names: frozenset[str]  # all that it mentions
    captured: set[str]  # those that mean a value outside it
    known: RegionText | None = None  # once the second has been read


class Repeats:
    """The regions of one part of a file, by how their text begins."""

    def __init__(self, text: str, read: Callable[[Repeats, Region, Setting], None]) -> None:
        self._text = text
        self._read = read
        self._latest: dict[tuple[int, Setting], Span | Repeat] = {}

    def meet(
        self, span: Span, setting: Setting, visible: Mapping[str, Value], depth: int
    ) -> Repeat | None:
        """At a region's `{`. If what it repeats is `known`, it need not be read."""
        text, start = self._text, span.start
        # Where the region ends is not known yet. The first `}` is no later.
        key = hash(text[start : text.find("}", start, start + _LONGEST_TEXT) + 1]), setting
        earlier = self._latest.setdefault(key, span)
        if isinstance(earlier, Repeat):
            same = earlier.text
        else:
            is_short = earlier.end - earlier.start <= _LONGEST_TEXT
            same = text[earlier.start : earlier.end] if is_short else ""  # empty while it is open
        is_same = same and text.startswith(same, start)
        if not is_same or depth + same.count("{") > limits.REGION_DEPTH:
            self._latest[key] = span
            return None
        names = earlier.names if isinstance(earlier, Repeat) else _names_in(same)
        captured = visible.keys() & names
        if not (isinstance(earlier, Repeat) and captured == earlier.captured):
            earlier = self._latest[key] = Repeat(same, setting, names, captured)
        return earlier

    def learn(self, repeat: Repeat, region: Region) -> None:
        """At the region's `}`, if each name that it uses has been found."""
        ops = read_ops_in(region)
        inner = [inner._unread for op in ops for inner in op.regions if inner._unread]
        repeat.known = RegionText(
            read=lambda unread: self._read(self, unread, repeat.setting),
            op_count=len(ops) + sum(text.op_count for text in inner),
            op_names=frozenset(op.name for op in ops).union(*(text.op_names for text in inner)),
            captures=bool(repeat.captured),
            facts=None if repeat.captured or repeat.setting.arguments else {},
        )


def read_ops_in(region: Region) -> list[Op]:
    """At any depth, but for those in unread regions."""
    return list(walk([op for block in region._blocks for op in block.ops], lambda _: False))


def _names_in(text: str) -> frozenset[str]:
    """In both spellings that a scope is asked for. One from a string or a comment does no harm."""
    names = _VALUE.findall(text)
    return frozenset((*names, *map(plain_name, names)))
