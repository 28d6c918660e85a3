"""Small builders of formulas. They leave out what is plainly true or false, so that the same
computation gives the same formula and z3 need not look inside it."""

from collections.abc import Iterable, Sequence

import z3

from pdlpy.semantics.scalars import FALSE, TRUE, Formula, Scalar


def any_of(*conditions: Formula) -> Formula:
    open_ = [one for one in conditions if not z3.is_false(one)]
    if any(map(z3.is_true, open_)):
        return TRUE
    return z3.Or(open_) if len(open_) > 1 else open_[0] if open_ else FALSE


def all_of(*conditions: Formula) -> Formula:
    open_ = [one for one in conditions if not z3.is_true(one)]
    if any(map(z3.is_false, open_)):
        return FALSE
    return z3.And(open_) if len(open_) > 1 else open_[0] if open_ else TRUE


def either(condition: Formula, then: Formula, otherwise: Formula) -> Formula:
    if z3.is_true(condition) or then.eq(otherwise):
        return then
    return otherwise if z3.is_false(condition) else z3.If(condition, then, otherwise)


def first_that_holds(cases: Iterable[tuple[Formula, Formula]], otherwise: Formula) -> Formula:
    """Each case is a condition and a value."""
    for condition, value in reversed(list(cases)):
        otherwise = either(condition, value, otherwise)
    return otherwise


def bit(condition: Formula) -> Formula:
    """A condition as an i1."""
    return z3.If(condition, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))


def in_order(*values: Formula) -> list[Formula]:
    """The operands of a commutative function, in an order that does not depend on the op's."""
    return sorted(values, key=lambda value: value.get_id())


def is_plainly_not_zero(value: Formula) -> bool:
    return bool(z3.is_fp_value(value) and not value.isZero())


def uninterpreted(name: str, arguments: Sequence[Formula], sort: Formula) -> Formula:
    """z3 takes functions of the same name and sorts for one."""
    return z3.Function(name, *(one.sort() for one in arguments), sort)(*arguments)


def values_of(scalars: Iterable[Scalar]) -> list[Formula]:
    return [scalar.value for scalar in scalars]


def poison_of(scalars: Iterable[Scalar]) -> Formula:
    return any_of(*(scalar.poison for scalar in scalars))
