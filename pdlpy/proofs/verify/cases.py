"""The value of a term for all IR at once: a few cases, each a value with its guard.

A case's value is either what the matcher would find, or `Symbolic`.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from attrs import define

from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics.formulas import any_of, negated
from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, Formula, Scalar


class Guarded(NamedTuple):
    when: Formula
    value: Any


Cases = list[Guarded]


class Symbolic:
    """A value that depends on the constants of the matched ops, or is one of those ops.

    `merged` groups values by `repr`, so subclasses keep the one that shows only their identity.
    """


@define(eq=False, repr=False)
class SymbolicFloat(Symbolic):
    """A plain float, which is never a NaN. It is kept in the type that it was read from."""

    value: Formula


@define(eq=False, repr=False)
class SymbolicNumber(Symbolic):
    """The attribute of a constant. Of a vector or tensor, `scalar` is the one element followed."""

    scalar: Scalar
    type: Type
    is_splat: Formula = TRUE


@define(eq=False, repr=False)
class UntypedNumber(Symbolic):
    """A computed number as an attribute. It takes the type of the constant that gets it."""

    number: Symbolic


def has_unknown(value: object) -> bool:
    return any(map(has_unknown, value)) if type(value) is tuple else isinstance(value, Symbolic)


def always(value: object) -> Cases:
    return [Guarded(TRUE, value)]


def only_if(condition: Formula, value: object, otherwise: object = None) -> Cases:
    cases = Guarded(condition, value), Guarded(negated(condition), otherwise)
    return [case for case in cases if case.when is not FALSE]


def truth(condition: Formula) -> Cases:
    return only_if(condition, True, False)


def when_true(cases: Cases) -> Formula:
    return any_of(*(case.when for case in cases if case.value is True))


def merged(cases: Iterable[Guarded]) -> Cases:
    """One case for each value."""
    groups: dict[object, Cases] = {}
    for case in cases:
        if case.when is not FALSE:
            # By text too, since 0.0 equals -0.0, and 1 equals True.
            groups.setdefault((case.value, repr(case.value)), []).append(case)
    if len(groups) == 1:
        return always(next(iter(groups.values()))[0].value)
    return [
        Guarded(any_of(*(twin.when for twin in same)), same[0].value) for same in groups.values()
    ]
