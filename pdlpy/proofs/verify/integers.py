"""A rule's integers, which have no width, as bit vectors that are as wide as they need to be."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache

import z3

from pdlpy import limits
from pdlpy.proofs.verify.cases import Cases, Symbolic, only_if
from pdlpy.proofs.verify.semantics.formulas import all_of, any_of
from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, Formula


class SymbolicInt(Symbolic):
    """An integer between two bounds. `low_bits(n)` gives its n lowest bits.

    The low bits of a sum or product depend only on those of its operands. So `wrap(a * b, T)`
    becomes the very formula of the op that it folds, and z3 has nothing to search.
    """

    def __init__(self, least: int, most: int, low_bits: Callable[[int], Formula]) -> None:
        self.least, self.most = least, most
        self.low_bits = cache(low_bits)

    @property
    def is_signed(self) -> bool:
        return self.least < 0

    @property
    def width(self) -> int:
        return _width(self.least, self.most)


def _width(least: int, most: int) -> int:
    if least >= 0:
        return max(most.bit_length(), 1)
    return max((~least).bit_length(), max(most, 0).bit_length()) + 1


def of_bits(bits: Formula, is_signed: bool) -> SymbolicInt:
    size = bits.size()
    least = -(1 << size - 1) if is_signed else 0

    def low_bits(count: int) -> Formula:
        if count <= size:
            return bits if count == size else z3.Extract(count - 1, 0, bits)
        return (z3.SignExt if is_signed else z3.ZeroExt)(count - size, bits)

    return SymbolicInt(least, least + (1 << size) - 1, low_bits)


def lifted(number: int | SymbolicInt) -> SymbolicInt:
    if isinstance(number, SymbolicInt):
        return number
    value = int(number)
    return SymbolicInt(value, value, lambda count: z3.BitVecVal(value, count))


def _by_low_bits(
    combine: Callable[[Formula, Formula], Formula],
    a: SymbolicInt,
    b: SymbolicInt,
    least: int,
    most: int,
) -> SymbolicInt:
    return SymbolicInt(least, most, lambda count: combine(a.low_bits(count), b.low_bits(count)))


def add(a: SymbolicInt, b: SymbolicInt) -> SymbolicInt:
    return _by_low_bits(operator.add, a, b, a.least + b.least, a.most + b.most)


def subtract(a: SymbolicInt, b: SymbolicInt) -> SymbolicInt:
    return _by_low_bits(operator.sub, a, b, a.least - b.most, a.most - b.least)


def multiply(a: SymbolicInt, b: SymbolicInt) -> SymbolicInt:
    corners = [x * y for x in (a.least, a.most) for y in (b.least, b.most)]
    return _by_low_bits(operator.mul, a, b, min(corners), max(corners))


def bitwise(
    combine: Callable[[Formula, Formula], Formula], a: SymbolicInt, b: SymbolicInt
) -> SymbolicInt:
    least, most = min(a.least, b.least), max(a.most, b.most)
    span = 1 << _width(least, most)
    start = -span // 2 if least < 0 else 0
    return _by_low_bits(combine, a, b, start, start + span - 1)


def _side_by_side(a: SymbolicInt, b: SymbolicInt) -> tuple[Formula, Formula]:
    count = _width(min(a.least, b.least), max(a.most, b.most))
    return a.low_bits(count), b.low_bits(count)


def less(a: SymbolicInt, b: SymbolicInt) -> Formula:
    if a.most < b.least or a.least >= b.most:
        return TRUE if a.most < b.least else FALSE
    first, second = _side_by_side(a, b)
    return first < second if a.is_signed or b.is_signed else z3.ULT(first, second)


def at_most(a: SymbolicInt, b: SymbolicInt) -> Formula:
    if a.most <= b.least or a.least > b.most:
        return TRUE if a.most <= b.least else FALSE
    return z3.Not(less(b, a))


def equal(a: SymbolicInt, b: SymbolicInt) -> Formula:
    if a.most < b.least or b.most < a.least:
        return FALSE
    first, second = _side_by_side(a, b)
    return first == second


def between(least: int, number: SymbolicInt, most: int) -> Formula:
    return all_of(at_most(lifted(least), number), at_most(number, lifted(most)))


def _chosen(
    condition: Formula, a: SymbolicInt, b: SymbolicInt, least: int, most: int
) -> SymbolicInt:
    return _by_low_bits(lambda x, y: z3.If(condition, x, y), a, b, least, most)


def smaller(a: SymbolicInt, b: SymbolicInt) -> SymbolicInt:
    return _chosen(less(a, b), a, b, min(a.least, b.least), min(a.most, b.most))


def larger(a: SymbolicInt, b: SymbolicInt) -> SymbolicInt:
    count = max(a.width, b.width) + 1
    if a.is_signed and b.low_bits(count).eq(subtract(lifted(0), a).low_bits(count)):
        # This is `abs`. Written so, z3 sees the magnitude that a signed division has.
        bits = a.low_bits(a.width)
        return of_bits(z3.If(bits < 0, -bits, bits), is_signed=False)
    return _chosen(less(a, b), b, a, max(a.least, b.least), max(a.most, b.most))


def divide(a: SymbolicInt, b: SymbolicInt) -> Cases:
    """Rounds down. Below zero that is ~(~a / b), so one unsigned division serves."""
    x, y, sign = _for_division(a, b)
    quotient = of_bits(z3.UDiv(x, y) if sign is None else z3.UDiv(x ^ sign, y) ^ sign, a.is_signed)
    bounded = SymbolicInt(min(a.least, 0), max(a.most, 0), quotient.low_bits)
    return only_if(less(lifted(0), b), bounded)


def remainder(a: SymbolicInt, b: SymbolicInt) -> Cases:
    if b.least == b.most > 1 and b.most.bit_count() == 1:
        return only_if(TRUE, of_bits(a.low_bits(b.most.bit_length() - 1), is_signed=False))
    x, y, sign = _for_division(a, b)
    rest = z3.URem(x, y) if sign is None else (z3.URem(x ^ sign, y) ^ sign) + (y & sign)
    bounded = SymbolicInt(0, max(b.most - 1, 0), of_bits(rest, is_signed=False).low_bits)
    return only_if(less(lifted(0), b), bounded)


def _for_division(a: SymbolicInt, b: SymbolicInt) -> tuple[Formula, Formula, Formula | None]:
    """Both in one width, and all ones where `a` is negative, if it can be."""
    count = max(a.width, b.width)
    x = a.low_bits(count)
    return x, b.low_bits(count), x >> count - 1 if a.is_signed else None


def shift_left(a: SymbolicInt, count: SymbolicInt) -> Cases:
    """Near the limit on a number's length, whether it has a value is left to the solver."""
    longest = max(0, min(count.most, limits.NUMBER_BITS))

    def low_bits(size: int) -> Formula:
        shifted = a.low_bits(size) << count.low_bits(size)
        return z3.If(less(count, lifted(size)), shifted, z3.BitVecVal(0, size))

    result = SymbolicInt(min(a.least, 0) << longest, max(a.most, 0) << longest, low_bits)
    fits = any_of(at_most(count, lifted(limits.NUMBER_BITS - a.width)), z3.FreshBool("fits"))
    return only_if(all_of(between(0, count, limits.NUMBER_BITS), fits), result)


def shift_right(a: SymbolicInt, count: SymbolicInt) -> Cases:
    size = max(a.width, count.width)
    shift = operator.rshift if a.is_signed else z3.LShR
    shifted = of_bits(shift(a.low_bits(size), count.low_bits(size)), a.is_signed)
    result = SymbolicInt(min(a.least, 0), max(a.most, 0), shifted.low_bits)
    return only_if(between(0, count, limits.NUMBER_BITS), result)
