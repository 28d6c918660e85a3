"""Small builders of formulas. They leave out what is plainly true or false, so that the same
computation gives the same formula and z3 need not look inside it."""

from collections.abc import Callable, Iterable, Sequence

import z3

from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, Formula, Scalar


def any_of(*conditions: Formula) -> Formula:
    return _joined(z3.Z3_mk_or, conditions, neutral=FALSE, decisive=TRUE)


def all_of(*conditions: Formula) -> Formula:
    return _joined(z3.Z3_mk_and, conditions, neutral=TRUE, decisive=FALSE)


def _joined(
    make: Callable[..., Formula], conditions: Sequence[Formula], neutral: Formula, decisive: Formula
) -> Formula:
    """z3's own `And` and `Or` spend far longer on checking sorts in Python than on their work.
    It keeps one copy of each formula, so equal addresses mean equal formulas."""
    open_ = [condition for condition in conditions if condition.ast.value != neutral.ast.value]
    if any(formula.ast.value == decisive.ast.value for formula in open_):
        return decisive
    if len(open_) < 2:
        return open_[0] if open_ else neutral
    parts = (z3.Ast * len(open_))(*(formula.ast for formula in open_))
    return z3.BoolRef(make(neutral.ctx_ref(), len(open_), parts), neutral.ctx)


def negated(condition: Formula) -> Formula:
    return FALSE if condition is TRUE else TRUE if condition is FALSE else z3.Not(condition)


def ite(condition: Formula, then: Formula, otherwise: Formula) -> Formula:
    if z3.is_true(condition) or then.eq(otherwise):
        return then
    return otherwise if z3.is_false(condition) else z3.If(condition, then, otherwise)


def first_that_holds(cases: Iterable[tuple[Formula, Formula]], otherwise: Formula) -> Formula:
    """Each case is a condition and a value."""
    for condition, value in reversed(list(cases)):
        otherwise = ite(condition, value, otherwise)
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
    return z3.Function(name, *(argument.sort() for argument in arguments), sort)(*arguments)


def values_of(scalars: Iterable[Scalar]) -> list[Formula]:
    return [scalar.value for scalar in scalars]


def poison_of(scalars: Iterable[Scalar]) -> Formula:
    return any_of(*(scalar.poison for scalar in scalars))
