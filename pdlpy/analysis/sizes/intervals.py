"""Numbers of which only bounds and a divisor are known, as the matcher computes with them."""

import operator
from collections.abc import Hashable
from math import gcd, lcm

from pdlpy.analysis.sizes.arithmetic import Arithmetic
from pdlpy.records import frozen

LARGEST = (1 << 63) - 1


@frozen
class Size:
    """A dynamic number: a multiple of `step` from `low` to `high`.

    Two sizes that share an identity are the same number.
    """

    low: int
    high: int
    step: int = 1
    identities: frozenset[Hashable] = frozenset()

    def same_as(self, identities: frozenset[Hashable]) -> "Size":
        return Size(self.low, self.high, self.step, identities)

    def __str__(self) -> str:
        return "?"


Number = int | Size
ANY_SIZE = Size(0, LARGEST)
ANY_INDEX = Size(-LARGEST - 1, LARGEST)


def parts(number: Number) -> tuple[int, int, int]:
    if isinstance(number, int):
        return number, number, abs(number)
    return number.low, number.high, number.step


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


def join(first: Number, second: Number) -> Number:
    (a, b, s), (c, d, t) = parts(first), parts(second)
    return between(min(a, c), max(b, d), gcd(s, t))


class _OnNumbers(Arithmetic[Number, int, int, bool]):
    zero, one, unit_step = 0, 1, 1
    # Python's own functions, for speed. mypy does not see that they fit the abstract methods.
    parts, between = staticmethod(parts), staticmethod(between)
    least, most, common_step, step_product = min, max, gcd, operator.mul  # type: ignore[assignment]
    same, not_above = operator.eq, operator.le  # type: ignore[assignment]
    both, either, negate = operator.and_, operator.or_, operator.not_  # type: ignore[assignment]

    def identical(self, first: Number, second: Number) -> bool:
        if isinstance(first, int) or isinstance(second, int):
            return False
        return not first.identities.isdisjoint(second.identities)

    def is_natural(self, bound: int) -> bool:
        return bound >= 0

    def modulo(self, bound: int, divisor: int, step: int) -> int:
        return bound % divisor

    def choose(self, condition: bool, then: int, otherwise: int) -> int:
        return then if condition else otherwise

    def step_quotient(self, step: int, divisor: int) -> int:
        return 1 if step % divisor else step // divisor

    def divides(self, divisor: int, step: int) -> bool:
        return step % divisor == 0


ON_NUMBERS: Arithmetic[Number, int, int, bool] = _OnNumbers()
add, subtract, multiply = ON_NUMBERS.add, ON_NUMBERS.subtract, ON_NUMBERS.multiply
minimum, maximum = ON_NUMBERS.minimum, ON_NUMBERS.maximum
divide, remainder = ON_NUMBERS.divide, ON_NUMBERS.remainder
