"""The value of a term for all IR at once: a few cases, each with its condition.

A case's value is what the matcher would find, or else one of the unknowns here or in `integers`.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import z3

from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics.formulas import any_of
from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, Formula, Scalar


class Case(NamedTuple):
    when: Formula
    value: Any


Cases = list[Case]


class Unknown:
    """A value that depends on the constants of the matched ops, or is one of those ops."""


class Float(Unknown):
    """A plain float, which is never a NaN. It is kept in the type that it was read from."""

    def __init__(self, value: Formula) -> None:
        self.value = value


class Number(Unknown):
    """The attribute of a constant. Of a vector or tensor, `scalar` is the one element followed."""

    def __init__(self, scalar: Scalar, type_: Type, is_splat: Formula = TRUE) -> None:
        self.scalar = scalar
        self.type = type_
        self.is_splat = is_splat


class Bare(Unknown):
    """A computed number as an attribute. It takes the type of the constant that gets it."""

    def __init__(self, number: Unknown) -> None:
        self.number = number


def has_unknown(value: object) -> bool:
    return any(map(has_unknown, value)) if type(value) is tuple else isinstance(value, Unknown)


def negated(condition: Formula) -> Formula:
    return FALSE if condition is TRUE else TRUE if condition is FALSE else z3.Not(condition)


def always(value: object) -> Cases:
    return [Case(TRUE, value)]


def only_if(condition: Formula, value: object, otherwise: object = None) -> Cases:
    cases = Case(condition, value), Case(negated(condition), otherwise)
    return [case for case in cases if case.when is not FALSE]


def truth(condition: Formula) -> Cases:
    return only_if(condition, True, False)


def when_true(cases: Cases) -> Formula:
    return any_of(*(case.when for case in cases if case.value is True))


def merged(cases: Iterable[Case]) -> Cases:
    """One case for each value."""
    groups: dict[object, Cases] = {}
    for case in cases:
        if case.when is not FALSE:
            # By text too, since 0.0 equals -0.0, and 1 equals True.
            groups.setdefault((case.value, repr(case.value)), []).append(case)
    if len(groups) == 1:
        return always(next(iter(groups.values()))[0].value)
    return [Case(any_of(*(twin.when for twin in same)), same[0].value) for same in groups.values()]
