"""Integers and truths that are either known or formulas, so that one meaning both runs and proves.

Every function here folds what it can. On plain Python numbers it never makes a formula.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce
from typing import Any, TypeAlias

import z3

from pdlpy.proofs.verify.semantics.scalars import Formula


class Sym:
    """A formula. Equal ones are one object, so that a replayed path makes none anew."""

    __slots__ = ("formula", "is_truth")

    def __init__(self, formula: Formula) -> None:
        self.formula, self.is_truth = formula, z3.is_bool(formula)

    def __bool__(self) -> bool:
        raise TypeError("a formula is neither true nor false")

    def __add__(self, other: Num) -> Num:
        return self if _is(other, 0) else _call(operator.add, self, other)

    def __sub__(self, other: Num) -> Num:
        return 0 if other is self else self if _is(other, 0) else _call(operator.sub, self, other)

    def __rsub__(self, other: Num) -> Num:
        return _call(operator.sub, other, self)

    def __mul__(self, other: Num) -> Num:
        return 0 if _is(other, 0) else self if _is(other, 1) else _call(operator.mul, self, other)

    __radd__, __rmul__ = __add__, __mul__


Num: TypeAlias = int | Sym
Truth: TypeAlias = bool | Sym
_made: dict[Hashable, Sym] = {}


def forget_formulas() -> None:
    _made.clear()


def _is(number: object, value: int) -> bool:
    return type(number) is int and number == value


def formula_of(value: Num | Truth) -> Formula:
    if isinstance(value, Sym):
        return value.formula
    return z3.BoolVal(value) if isinstance(value, bool) else z3.IntVal(value)


def _call(function: Callable[..., Formula], *arguments: Num | Truth) -> Sym:
    key = function, *arguments
    if key not in _made:
        _made[key] = Sym(function(*map(formula_of, arguments)))
    return _made[key]


def unknown(name: str, *arguments: Num, is_truth: bool = False) -> Sym:
    """An unknown, or with arguments a call of an unknown function."""
    key = name, is_truth, *arguments
    if key not in _made:
        result = z3.BoolSort() if is_truth else z3.IntSort()
        function = z3.Function(name, *[z3.IntSort()] * len(arguments), result)
        _made[key] = Sym(function(*map(formula_of, arguments)))
    return _made[key]


def eq(a: Num, b: Num) -> Truth:
    if a is b or (isinstance(a, int) and isinstance(b, int)):
        return a == b
    return _call(operator.eq, a, b)


def le(a: Num, b: Num) -> Truth:
    return a <= b if isinstance(a, int) and isinstance(b, int) else _call(operator.le, a, b)


def lt(a: Num, b: Num) -> Truth:
    return a < b if isinstance(a, int) and isinstance(b, int) else _call(operator.lt, a, b)


def neg(truth: Truth) -> Truth:
    return _call(z3.Not, truth) if isinstance(truth, Sym) else not truth


def _junction(join: Callable[..., Formula], decisive: bool, truths: Iterable[Truth]) -> Truth:
    open_ = dict.fromkeys(truth for truth in truths if truth is not (not decisive))
    if decisive in open_ or not open_:
        return decisive if open_ else not decisive
    return _call(join, *open_) if len(open_) > 1 else next(iter(open_))


def every(truths: Iterable[Truth]) -> Truth:
    return _junction(z3.And, False, truths)


def some(truths: Iterable[Truth]) -> Truth:
    return _junction(z3.Or, True, truths)


def implies(premise: Truth, conclusion: Truth) -> Truth:
    return some([neg(premise), conclusion])


def ite(condition: Truth, then: Num, otherwise: Num) -> Num:
    if not isinstance(condition, Sym):
        return then if condition else otherwise
    return then if eq(then, otherwise) is True else _call(z3.If, condition, then, otherwise)


def div(a: Num, b: Num) -> Num:
    """Rounds down. It is only used where the divisor is above zero."""
    if isinstance(a, int) and isinstance(b, int):
        return a // b if b else 0
    return a if _is(b, 1) else _call(operator.truediv, a, b)


def mod(a: Num, b: Num) -> Num:
    if isinstance(a, int) and isinstance(b, int):
        return a % b if b else 0
    return 0 if _is(b, 1) else _call(operator.mod, a, b)


def least(a: Num, b: Num) -> Num:
    return ite(le(a, b), a, b)


def most(a: Num, b: Num) -> Num:
    return ite(le(a, b), b, a)


def total(numbers: Iterable[Num]) -> Num:
    return reduce(operator.add, numbers, 0)


def product(numbers: Iterable[Num]) -> Num:
    return reduce(operator.mul, numbers, 1)


def pick(items: Sequence[Num], position: Num) -> Num:
    """`items[position]`, and anything if there is no such item."""
    found = items[-1] if items else 0
    for at in reversed(range(len(items) - 1)):
        found = ite(eq(position, at), items[at], found)
    return found


def placed(positions: Sequence[Num], items: Sequence[Num], others: Sequence[Num]) -> list[Num]:
    """`others`, with each of the items at its position instead."""
    found = list(others)
    for position, item in zip(positions, items):
        found = [ite(eq(position, at), item, old) for at, old in enumerate(found)]
    return found


def is_in(number: Num, numbers: Iterable[Num]) -> Truth:
    return some(eq(number, other) for other in numbers)


def others_than(axes: Sequence[Num], rank: int) -> list[Num]:
    """The axes that are not listed, in order."""
    return [
        pick_nth([neg(is_in(axis, axes)) for axis in range(rank)], n)
        for n in range(rank - len(axes))
    ]


def pick_nth(truths: Sequence[Truth], n: int) -> Num:
    """The position of the truth that holds, after `n` others that do."""
    before = [total(ite(truth, 1, 0) for truth in truths[:at]) for at in range(len(truths))]
    return total(ite(every([truths[at], eq(before[at], n)]), at, 0) for at in range(len(truths)))


def inside(index: Sequence[Num], sizes: Sequence[Num]) -> Truth:
    return every(every([le(0, at), lt(at, size)]) for at, size in zip(index, sizes))


def same(first: Sequence[Any], second: Sequence[Any]) -> Truth:
    return len(first) == len(second) and every(map(eq, first, second))


def linear(index: Sequence[Num], sizes: Sequence[Num]) -> Num:
    """The position of an index in row-major order."""
    position: Num = 0
    for at, size in zip(index, sizes):
        position = position * size + at
    return position
