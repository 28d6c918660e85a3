"""Notation: the record of one directive."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple

NONE, FIRST, SECOND, ALL = slice(0), slice(1), slice(1, 2), slice(None)


class Notation(NamedTuple):
    """How a directive is read, and what its arguments name. `read` takes a Reading, then those."""

    read: Callable[..., None]
    least: int = 0
    most: int | None = 0
    groups: slice = NONE  # which of its arguments are groups of operands that it reads
    declared: slice = NONE  # groups of a region's arguments that it reads
    typed: slice = NONE  # groups whose types it reads
    keys: slice = NONE  # attributes that it spells
    kind: str = ""  # of those attributes
    fixed_keys: tuple[str, ...] = ()  # the attributes that it spells without being told
    merges: bool = False  # a value that it meets twice is one operand
    interleaves: bool = False  # it reads its groups in turns
    names_a_body: bool = False
    words: Mapping[str, str] = MappingProxyType({})  # those that it reads, with their attributes
