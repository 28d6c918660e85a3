"""An op's operands and results, in named groups, and the rules for their types.

A signature is written `lhs: integers, rhs: %lhs -> result: %lhs`. After a group's name, `*` is
any number of values, `?` none or one, and `[2]` exactly two. After `where` come the requirements
that tie groups together, as in `where wider(result, in)`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from pdlpy.dialects import type_rules as rules
from pdlpy.dialects.type_rules import ANY_TYPE, CONSTRAINTS, TypeRule

_GROUP = re.compile(r"(\w+)(?:([*?])|\[(\d+)\])?(?:: (\w+\(.*?\)|[^,]+))?")
_CALL = re.compile(r"(\w+)\((.*?)\)")


class Group(NamedTuple):
    name: str
    least: int
    most: int | None
    type: TypeRule = ANY_TYPE


class Requirement(NamedTuple):
    """One of `requirements.REQUIREMENTS`, with the groups or numbers that it is about."""

    name: str
    arguments: tuple[str, ...]


class Signature(NamedTuple):
    operands: tuple[Group, ...]
    results: tuple[Group, ...]
    requirements: tuple[Requirement, ...] = ()


def parse_signature(text: str) -> Signature:
    groups, _, conditions = text.partition("where")
    operands, results = (
        tuple(map(_group, _GROUP.finditer(side))) for side in groups.split("->", 1)
    )
    calls = _CALL.findall(conditions)
    requirements = (Requirement(name, tuple(listed.split(", "))) for name, listed in calls)
    return Signature(operands, results, tuple(requirements))


def _group(found: re.Match[str]) -> Group:
    name, mark, count, rule = found.groups()
    least = 0 if mark else int(count or 1)
    most = {"*": None, "?": 1}.get(mark, least)
    return Group(name, least, most, parse_type_rule(rule.strip()) if rule else ANY_TYPE)


def parse_type_rule(text: str) -> TypeRule:
    if text.startswith("%"):
        return rules.SameAs(text[1:])
    if text.startswith("$"):
        return rules.TypeOfAttribute(text[1:])
    call = _CALL.fullmatch(text)
    if call is None:
        return CONSTRAINTS.get(text) or rules.Fixed(text)
    group, _, element = call[2].removeprefix("%").partition(", ")
    if call[1] == "dtype":
        return rules.ElementOf(group)
    if call[1] == "like":
        return rules.ShapedLike(group, element)
    return rules.EachOf(group, only_tensors=call[1] == "tensors")


def divide(groups: Sequence[Group], total: int) -> list[int] | None:
    """How many of `total` values each group has, or None unless there is just one way."""
    counts = [group.least for group in groups]
    spare = total - sum(counts)
    open_ones = [at for at, group in enumerate(groups) if group.most != group.least]
    if spare > 0 and len(open_ones) == 1:
        counts[open_ones[0]] += spare
    return counts if fit(groups, counts, total) else None


def fit(groups: Sequence[Group], counts: Sequence[int], total: int) -> bool:
    if len(counts) != len(groups) or sum(counts) != total:
        return False
    pairs = zip(groups, counts)
    return all(one.least <= n and (one.most is None or n <= one.most) for one, n in pairs)
