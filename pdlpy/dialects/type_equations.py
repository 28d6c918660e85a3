"""What a signature says of the type of each operand and result, by position.

A signature speaks of named groups, and a rule of positions. This is the one place that goes from
the first to the second. The prover asserts the equations, the witness builder prefers them, and
the linter unifies them.

Every equation holds of every op that fits the signature and has the given counts. So a position
gets one only if its group is certain: without a count, none does from the first group of varying
length on. For `dest: tensor, at*: index -> result: %dest`:

    no count        operand 0 is a tensor; result 0 has the type of operand 0
    two operands    the same, and operand 1 is an index
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pdlpy.dialects.signature import Group, Signature, divide
from pdlpy.dialects.type_rules import EachOf, ElementOf, SameAs, ShapedLike, TypeRule
from pdlpy.records import frozen


class ValueSlot(NamedTuple):
    """The place of one operand or result."""

    side: Literal["operand", "result"]
    position: int


@frozen
class TypeEquation:
    """The type at `slot` follows `rule`.

    `source` is the first value of the group that the rule names, if its place is certain.
    """

    slot: ValueSlot
    group: str
    rule: TypeRule
    source: ValueSlot | None


def type_equations(
    signature: Signature, operands: int | None = None, results: int | None = None
) -> list[TypeEquation]:
    """In order, operands first. The counts are how many the op has, where that is known."""
    groups = {
        ValueSlot("operand", position): group
        for position, group in enumerate(groups_by_position(signature.operands, operands))
    }
    groups |= {
        ValueSlot("result", position): group
        for position, group in enumerate(groups_by_position(signature.results, results))
    }
    first_of = {group.name: slot for slot, group in reversed(groups.items())}
    equations = []
    for slot, group in groups.items():
        rule, source = group.type, None
        if isinstance(rule, SameAs | ElementOf | ShapedLike | EachOf):
            source = first_of.get(rule.group)
        equations.append(TypeEquation(slot, group.name, rule, source))
    return equations


def groups_by_position(groups: Sequence[Group], count: int | None = None) -> list[Group]:
    """The group of each of `count` values, as far as that is certain."""
    sizes = None if count is None else divide(groups, count)
    if sizes is not None:
        return [group for group, size in zip(groups, sizes) for _ in range(size)]
    certain = []
    for group in groups:
        certain += [group] * group.least
        if group.least != group.most:
            break
    return certain


def count_bounds(groups: Sequence[Group]) -> tuple[int, int | None]:
    """The least and the most values that these groups hold together. None is no limit."""
    limits = [group.most for group in groups if group.most is not None]
    most = sum(limits) if len(limits) == len(groups) else None
    return sum(group.least for group in groups), most


def fixed_count(groups: Sequence[Group]) -> int | None:
    """How many values these groups hold, if that is the same for every op."""
    least, most = count_bounds(groups)
    return least if least == most else None
