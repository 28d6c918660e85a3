"""Arithmetic on numbers of which only bounds and a divisor are known.

`analysis/numbers.py` states the same rules for the solver. Change the two together.
"""

from collections.abc import Hashable
from math import gcd, lcm
from typing import NamedTuple

LARGEST = (1 << 63) - 1


class Size(NamedTuple):
    """A dynamic number: a multiple of `step` from `low` to `high`.

    Two sizes that share an identity are the same number.
    """

    low: int
    high: int
    step: int = 1
    identities: frozenset[Hashable] = frozenset()

    def __str__(self) -> str:
        return "?"


Number = int | Size
ANY_SIZE = Size(0, LARGEST)
ANY_INDEX = Size(-LARGEST - 1, LARGEST)


def parts(number: Number) -> tuple[int, int, int]:
    return (number, number, abs(number)) if isinstance(number, int) else number[:3]


def between(low: int, high: int, step: int = 1) -> Number:
    return low if low == high else Size(low, high, step or 1)


def meet(first: Number, second: Number) -> Number:
    """What is known of a number that is both. Contradictions leave the first as it is."""
    if isinstance(first, int):
        return first
    low, high, step = parts(second)
    if isinstance(second, int):
        return second if first.low <= second <= first.high and second % first.step == 0 else first
    step = lcm(first.step, step)
    low, high = -(-max(first.low, low) // step) * step, min(first.high, high) // step * step
    return between(low, high, step) if low <= high else first


def either(first: Number, second: Number) -> Number:
    (a, b, s), (c, d, t) = parts(first), parts(second)
    return between(min(a, c), max(b, d), gcd(s, t))


def add(first: Number, second: Number) -> Number:
    (a, b, s), (c, d, t) = parts(first), parts(second)
    return between(a + c, b + d, gcd(s, t))


def subtract(first: Number, second: Number) -> Number:
    (a, b, s), (c, d, t) = parts(first), parts(second)
    return between(a - d, b - c, gcd(s, t))


def multiply(first: Number, second: Number) -> Number:
    (a, b, s), (c, d, t) = parts(first), parts(second)
    corners = a * c, a * d, b * c, b * d
    return between(min(corners), max(corners), s * t)


def minimum(first: Number, second: Number) -> Number:
    (a, b, s), (c, d, t) = parts(first), parts(second)
    return between(min(a, c), min(b, d), gcd(s, t))


def maximum(first: Number, second: Number) -> Number:
    (a, b, s), (c, d, t) = parts(first), parts(second)
    return between(max(a, c), max(b, d), gcd(s, t))


def divide(number: Number, divisor: int) -> Number:
    """Rounds down. The divisor must be positive."""
    low, high, step = parts(number)
    return between(low // divisor, high // divisor, 1 if step % divisor else step // divisor)


def remainder(number: Number, divisor: int) -> Number:
    if isinstance(number, int):
        return number % divisor
    return between(0, divisor - 1) if number.step % divisor else 0


def _identical(first: Number, second: Number) -> bool:
    both_dynamic = isinstance(first, Size) and isinstance(second, Size)
    return both_dynamic and not first.identities.isdisjoint(second.identities)  # type: ignore[union-attr]


def equal(first: Number, second: Number) -> bool | None:
    """None where neither answer is proved."""
    (a, b, _), (c, d, _) = parts(first), parts(second)
    if a == b == c == d or _identical(first, second):
        return True
    return False if b < c or d < a else None


def at_most(first: Number, second: Number) -> bool | None:
    (a, b, _), (c, d, _) = parts(first), parts(second)
    if b <= c or _identical(first, second):
        return True
    return False if d < a else None
