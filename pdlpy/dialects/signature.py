"""An op's operands and results, in named groups, and the rules for their types.

A signature is written `lhs: integers, rhs: %lhs -> result: %lhs`. After a group's name, `*` is
any number of values, `?` none or one, and `[2]` exactly two. After `where` come the requirements
that tie groups together, as in `where wider(result, in)`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from pdlpy.dialects import type_rules as rules
from pdlpy.dialects.type_rules import (
    ANY_TYPE,
    CONSTRAINTS,
    Constraint,
    FindConstraint,
    TypeRule,
    no_constraints,
)
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.types import is_keyword
from pdlpy.records import frozen

Item = TypeVar("Item")

_GROUP = re.compile(r"(\w+)(?:([*?])|\[(\d{1,4})\])?(?:\s*:\s*(\S.*))?")
_CALL = re.compile(r"([\w.]+)\(([^()]*)\)")
_DERIVED = re.compile(r"(dtype|like|each|tensors)\(%(\w+)(?:,\s*(.+))?\)")
_MARK = re.compile(r"[<>]=|->|\bwhere\b|[,()<>]")


@frozen
class Group:
    name: str
    least: int
    most: int | None
    type: TypeRule = ANY_TYPE

    def holds(self, count: int) -> bool:
        """Whether it can have that many values."""
        return self.least <= count and (self.most is None or count <= self.most)


class Requirement(NamedTuple):
    """A function in `requirements`, with the groups, keys or numbers that it is about."""

    name: str
    arguments: tuple[str, ...]


class Signature(NamedTuple):
    operands: tuple[Group, ...]
    results: tuple[Group, ...]
    requirements: tuple[Requirement, ...] = ()

    @property
    def groups(self) -> tuple[Group, ...]:
        return (*self.operands, *self.results)


def parse_signature(text: str, find: FindConstraint = no_constraints) -> Signature:
    """`find` gives the constraints that a dialect file has named."""
    groups, *conditions = _split(text, "where")
    sides = _split(groups, "->")
    if len(sides) != 2:
        raise MalformedError("a signature needs one '->', between its operands and its results")
    operands, results = (
        tuple(_group(part, find) for part in _split(side, ",") if part) for side in sides
    )
    listed = " ".join(conditions)
    if rest := _CALL.sub("", listed).strip():
        raise MalformedError(f"expected requirements such as same_shape(a, b), found {rest!r}")
    calls = _CALL.findall(listed)
    requirements = (
        Requirement(name, tuple(filter(None, _split(inside, ",")))) for name, inside in calls
    )
    return Signature(operands, results, tuple(requirements))


def _split(text: str, separator: str) -> list[str]:
    """At each separator that stands outside brackets."""
    parts, start, depth = [], 0, 0
    for mark in _MARK.finditer(text):
        depth += (mark[0] in ("(", "<")) - (mark[0] in (")", ">"))
        if mark[0] == separator and not depth:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*parts, text[start:].strip()]


def _group(text: str, find: FindConstraint) -> Group:
    found = _GROUP.fullmatch(text)
    if found is None:
        raise MalformedError(f"expected a group such as 'lhs: tensor', found {text!r}")
    name, mark, count, rule = found.groups()
    least = 0 if mark else int(count or 1)
    most = {"*": None, "?": 1}.get(mark, least)
    return Group(name, least, most, parse_type_rule(rule, find) if rule else ANY_TYPE)


def parse_type_rule(text: str, find: FindConstraint = no_constraints) -> TypeRule:
    if text.startswith("%"):
        return rules.SameAs(text[1:])
    if text.startswith("$"):
        return rules.TypeOfAttribute(text[1:])
    if derived := _DERIVED.fullmatch(text):
        name, group, element = derived.groups()
        if name == "dtype":
            return rules.ElementOf(group)
        if name == "like":
            return rules.ShapedLike(group, element or "")
        return rules.EachOf(group, only_tensors=name == "tensors")
    if text in CONSTRAINTS:
        return CONSTRAINTS[text]
    if _is_one_type(text):
        return rules.Fixed(text)
    if named := find(text):
        return named
    # A file's conditions are parsed now, so that a mistake is reported with its line.
    can_wait = find is no_constraints and "<...>" not in text
    return deferred(text) if can_wait else _parsed(text, find)


def _parsed(condition: str, find: FindConstraint) -> Constraint:
    from pdlpy.dialects.constraints import parse_constraint  # few runs need it

    return parse_constraint(condition, find)


@cache
def deferred(condition: str, description: str = "") -> Constraint:
    """A condition that is parsed when it is first asked. Reading an op never asks."""
    parsed = cache(lambda: _parsed(condition, no_constraints))
    return Constraint(description or condition, lambda subject: parsed().holds(subject))


def _is_one_type(text: str) -> bool:
    is_compound = text.startswith("!") or text.endswith(">")
    return is_keyword(text) or (is_compound and not re.search(r"[&|]|<\.\.\.>|^not ", text))


def divide(groups: Sequence[Group], total: int, evenly: bool = False) -> list[int] | None:
    """How many of `total` values each group has, or None unless there is just one way.

    Where no attribute gives the sizes, MLIR shares the values `evenly` among the open groups.
    """
    counts = [group.least for group in groups]
    spare = total - sum(counts)
    open_ones = [at for at, group in enumerate(groups) if group.most != group.least]
    if spare > 0 and (evenly or len(open_ones) == 1):
        for at in open_ones:
            counts[at] += spare // len(open_ones)
    return counts if fit(groups, counts, total) else None


def grouped(
    groups: Sequence[Group], items: Sequence[Item], counts: Sequence[int] | None
) -> dict[str, Sequence[Item]] | None:
    if counts is None:
        return None
    found, start = {}, 0
    for group, count in zip(groups, counts):
        found[group.name] = items[start : start + count]
        start += count
    return found


def fit(groups: Sequence[Group], counts: Sequence[int], total: int) -> bool:
    if len(counts) != len(groups) or sum(counts) != total:
        return False
    return all(group.holds(count) for group, count in zip(groups, counts))
