"""Bounds and divisors of arithmetic on sizes. A spec has no arithmetic, and asks of each size."""

from collections.abc import Iterator, Mapping
from math import gcd, isqrt

from pdlpy import limits
from pdlpy.analysis.sizes.intervals import LARGEST
from pdlpy.export.converted import UnsayableError
from pdlpy.export.tuning_spec.steps import (
    ALWAYS,
    NEVER,
    Alternatives,
    Bounded,
    Multiple,
    all_of,
    any_of,
    handle,
    too_many,
)
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.sizes import sized_value
from pdlpy.rules.model import Term

_ONLY_PRODUCTS = "a spec can bound a size, or a product of sizes, and nothing else that is computed"


def place_of(size: Term) -> tuple[Term, int]:
    """The value and the dimension."""
    dim = size.args[-1]
    if not dim.constant or dim.value < 0:
        raise UnsayableError("a spec needs the number of the dimension")
    return handle(sized_value(size)), dim.value


def _with_constant(number: Term) -> tuple[Term, int] | None:
    """The two sides of `x * 2` or `2 * x`."""
    left, right = number.args if len(number.args) == 2 else (number, number)
    if right.constant:
        return left, right.value
    return (right, left.value) if left.constant and number.builtin in (fn.ADD, fn.MUL) else None


def _is_natural(number: Term) -> bool:
    if number.constant or number.builtin in fn.SIZES:
        return not number.constant or number.value >= 0
    return number.builtin in (fn.MUL, fn.DIV) and all(map(_is_natural, number.args))


def _ceiling(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


class SizeSteps:
    """Gives the steps that bound a number.

    `divisors` holds what the rule demands anyway, which spares a product many of its entries.
    """

    def __init__(self, divisors: Mapping[Term, int]) -> None:
        self._divisors = divisors

    def at_least(self, number: Term, bound: int) -> Alternatives:
        if number.builtin in fn.SIZES:
            if bound > LARGEST:
                return NEVER
            return [(Bounded(*place_of(number), low=bound),)] if bound > 0 else ALWAYS
        if number.constant:
            return ALWAYS if number.value >= bound else NEVER
        match number.builtin, _with_constant(number):
            case fn.MIN | fn.MAX, _:
                join = all_of if number.builtin is fn.MIN else any_of
                return join(self.at_least(argument, bound) for argument in number.args)
            case fn.ADD | fn.SUB, (other, amount):
                return self.at_least(
                    other, bound + (amount if number.builtin is fn.SUB else -amount)
                )
            case fn.DIV, (other, divisor):
                return self.at_least(other, bound * divisor)
            case fn.MUL, (other, factor) if factor > 0:
                return self.at_least(other, _ceiling(bound, factor))
            case fn.MUL, None if _is_natural(number):
                return any_of(self._stairs_up_to(number, bound)) if bound > 0 else ALWAYS
        raise UnsayableError(_ONLY_PRODUCTS)

    def at_most(self, number: Term, bound: int) -> Alternatives:
        if number.builtin in fn.SIZES:
            if bound >= LARGEST:
                return ALWAYS
            return [(Bounded(*place_of(number), high=bound),)] if bound >= 0 else NEVER
        if number.constant:
            return ALWAYS if number.value <= bound else NEVER
        match number.builtin, _with_constant(number):
            case fn.MIN | fn.MAX, _:
                join = any_of if number.builtin is fn.MIN else all_of
                return join(self.at_most(argument, bound) for argument in number.args)
            case fn.ADD | fn.SUB, (other, amount):
                return self.at_most(
                    other, bound + (amount if number.builtin is fn.SUB else -amount)
                )
            case fn.DIV, (other, divisor):
                return self.at_most(other, bound * divisor + divisor - 1)
            case fn.MUL, (other, factor) if factor > 0:
                return self.at_most(other, bound // factor)
            case fn.MUL, None if _is_natural(number):
                return any_of(self._stairs_down_from(number, bound)) if bound >= 0 else NEVER
        raise UnsayableError(_ONLY_PRODUCTS)

    def multiple_of(self, number: Term, divisor: int) -> Alternatives:
        if divisor == 1 or number.constant:
            return ALWAYS if divisor == 1 or number.value % divisor == 0 else NEVER
        if divisor > limits.EXPORTED_DIVISOR:
            raise UnsayableError(f"the divisor is past the limit of {limits.EXPORTED_DIVISOR:,}")
        if number.builtin in fn.SIZES:
            return [(Multiple(*place_of(number), divisor),)]
        if number.builtin is not fn.MUL:
            raise UnsayableError("a spec can ask for a divisor of a size, or of a product of sizes")
        if scaled := _with_constant(number):
            return self.multiple_of(scaled[0], divisor // gcd(divisor, scaled[1]))
        small = [factor for factor in range(1, isqrt(divisor) + 1) if divisor % factor == 0]
        shares = sorted({*small, *(divisor // factor for factor in small)})
        return any_of(
            all_of(map(self.multiple_of, number.args, (share, divisor // share)))
            for share in shares
        )

    def _coarse_last(self, product: Term) -> tuple[Term, Term, int]:
        fine, coarse = sorted(product.args, key=lambda term: self._divisors.get(term, 1))
        return fine, coarse, self._divisors.get(coarse, 1)

    def _stairs_up_to(self, product: Term, bound: int) -> Iterator[Alternatives]:
        """For each least value of one factor, the least that the other must have."""
        fine, coarse, step = self._coarse_last(product)
        count = 1  # of steps in the coarse factor
        for _ in range(limits.EXPORTED_ENTRIES):
            needed = _ceiling(bound, count * step)
            # With its divisor this is as much as `count * step`, and IREE proves it more often.
            least = (count - 1) * step + 1
            rounded = needed - (needed - 1) % self._divisors.get(fine, 1)
            yield all_of([self.at_least(fine, rounded), self.at_least(coarse, least)])
            if needed == 1:
                return
            count = _ceiling(bound, (needed - 1) * step)
        raise too_many()

    def _stairs_down_from(self, product: Term, bound: int) -> Iterator[Alternatives]:
        fine, coarse, step = self._coarse_last(product)
        for factor in fine, coarse:  # where it is 0
            yield self.at_most(factor, self._divisors.get(factor, 1) - 1)
        count = 1
        while allowed := bound // (count * step):
            count = bound // (allowed * step)
            most = (count + 1) * step - 1
            rounded = allowed + (-allowed - 1) % self._divisors.get(fine, 1)
            yield all_of([self.at_most(fine, rounded), self.at_most(coarse, most)])
            count += 1
