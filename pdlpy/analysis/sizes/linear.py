"""Index values as sums of unknowns, so that `x + (256 * q - x)` is seen to be `256 * q`."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import reduce
from itertools import count
from math import gcd
from typing import NamedTuple

from attrs import define, field
from attrs.setters import NO_OP

from pdlpy.analysis.sizes import intervals
from pdlpy.analysis.sizes.intervals import ANY_INDEX, Number, Size

_MOST_UNKNOWNS = 16  # longer sums become one unknown, which keeps long chains linear
_MOST_ELIMINATIONS = 100  # for one bound of one sum, for the same reason
_FAR = 1 << 60  # a tie with this much slack says nothing
_ANY_SUM = Size(-1 << 192, 1 << 192)


def _useful(ties: Iterable[Tie]) -> tuple[Tie, ...]:
    return tuple([(n, rest) for n, rest in ties if rest.terms and rest.constant < _FAR])


@define(unsafe_hash=True, cache_hash=True, on_setattr=NO_OP, weakref_slot=False)
class Atom:
    """An unknown integer. It equals another only if both were made from the same key.

    Each of its `ties` is a pair (n, rest) of which `n * self + rest >= 0` is known. The rest holds
    only older unknowns.
    """

    key: Hashable
    bounds: Size = field(eq=False)
    ties: tuple[Tie, ...] = field(eq=False, converter=_useful)
    age: int = field(eq=False, init=False, factory=count().__next__)


class Sum(NamedTuple):
    terms: frozenset[tuple[Atom, int]]
    constant: int
    bounds: Number

    @property
    def low(self) -> int:
        return intervals.parts(self.bounds)[0]

    @property
    def high(self) -> int:
        return intervals.parts(self.bounds)[1]


Tie = tuple[int, Sum]


def constant(value: int) -> Sum:
    return Sum(frozenset(), value, value) if abs(value) < 1 << 64 else unknown(ANY_INDEX)


def unknown(bounds: Number, key: Hashable = None, ties: Iterable[Tie] = ()) -> Sum:
    if isinstance(bounds, int):
        return constant(bounds)
    low, high, step = bounds.low, bounds.high, bounds.step
    if max(-low, high) >> 192:
        # Unbounded sizes multiply to huge bounds. Cutting those off keeps the numbers small.
        low, high = max(low, -1 << 128), min(high, 1 << 128)
        bounds = Size(low, high) if low < high else ANY_INDEX
        bounds = intervals.meet(
            bounds, Size(bounds.low, bounds.high, step if step < 1 << 64 else 1)
        )
        return unknown(bounds)
    atom = Atom(object() if key is None else key, bounds, ties)
    return Sum(frozenset({(atom, 1)}), 0, bounds)


def at_least(limit: Sum) -> Tie:
    return 1, negate(limit)


def at_most(limit: Sum) -> Tie:
    return -1, limit


def below(limit: Sum) -> Sum:
    """Some index from zero up to, but not including, the limit."""
    last = shifted(limit, -1)
    return unknown(intervals.between(0, max(0, last.high)), ties=[at_most(last)])


def _least(terms: dict[Atom, int], offset: int, budget: list[int]) -> int:
    """A lower bound, found by trading the youngest unknown for each of its ties in turn."""
    ends = {atom: n * (atom.bounds.low if n > 0 else atom.bounds.high) for atom, n in terms.items()}
    best = offset + sum(ends.values())
    tied = [atom for atom in terms if atom.ties]
    # What its ties show of an unknown on its own is in its bounds already.
    if len(terms) < 2 or not tied or budget[0] <= 0:
        return best
    budget[0] -= 1
    atom = max(tied, key=lambda factor: factor.age)
    others = dict(terms)
    factor = others.pop(atom)
    for n, rest in atom.ties:
        if (n > 0) == (factor > 0):
            without = {other: weight * abs(n) for other, weight in others.items()}
            for other, weight in rest.terms:
                without[other] = without.get(other, 0) - weight * abs(factor)
            without = {other: weight for other, weight in without.items() if weight}
            scaled = _least(without, offset * abs(n) - rest.constant * abs(factor), budget)
            best = max(best, -(-scaled // abs(n)))
    return max(best, _least(others, offset + ends[atom], budget))


def _sum(terms: dict[Atom, int], offset: int, bounds: Number) -> Sum:
    kept = frozenset(item for item in terms.items() if item[1])
    scaled = (intervals.multiply(atom.bounds, factor) for atom, factor in kept)
    bounds = intervals.meet(reduce(intervals.add, [offset, *scaled]), bounds)
    too_large = any(abs(factor) >> 64 for _, factor in kept) or abs(offset) >> 64
    if isinstance(bounds, int) or len(kept) > _MOST_UNKNOWNS or too_large:
        return unknown(bounds)
    if len(kept) > 1 and any(atom.ties for atom, _ in kept):
        low = _least(dict(kept), offset, [_MOST_ELIMINATIONS])
        high = -_least({atom: -n for atom, n in kept}, -offset, [_MOST_ELIMINATIONS])
        bounds = intervals.meet(bounds, Size(low, high))
    return constant(bounds) if isinstance(bounds, int) else Sum(kept, offset, bounds)


def narrowed(value: Sum, bounds: Number) -> Sum:
    bounds = intervals.meet(value.bounds, bounds)
    return constant(bounds) if isinstance(bounds, int) else Sum(value.terms, value.constant, bounds)


def add(first: Sum, second: Sum) -> Sum:
    terms = dict(first.terms)
    for atom, factor in second.terms:
        terms[atom] = terms.get(atom, 0) + factor
    return _sum(terms, first.constant + second.constant, intervals.add(first.bounds, second.bounds))


def subtract(first: Sum, second: Sum) -> Sum:
    return add(first, negate(second))


def negate(value: Sum) -> Sum:
    terms = frozenset((atom, -n) for atom, n in value.terms)
    return Sum(terms, -value.constant, intervals.multiply(value.bounds, -1))


def shifted(value: Sum, by: int) -> Sum:
    return Sum(value.terms, value.constant + by, intervals.add(value.bounds, by))


def _key(name: str, *arguments: Sum) -> Hashable:
    # Only sums of plain unknowns make keys, so that comparing keys never recurses far.
    plain = all(type(atom.key) is not tuple for value in arguments for atom, _ in value.terms)
    return (name, arguments if name == "/" else frozenset(arguments)) if plain else None


def multiply(first: Sum, second: Sum) -> Sum:
    bounds = intervals.multiply(first.bounds, second.bounds)
    if first.terms and second.terms:
        return unknown(bounds, _key("*", first, second))
    value, factor = (first, second.constant) if first.terms else (second, first.constant)
    return _sum({atom: n * factor for atom, n in value.terms}, value.constant * factor, bounds)


def floor_divide(value: Sum, divisor: Sum) -> Sum:
    if divisor.high < 0:
        value, divisor = negate(value), negate(divisor)
    if divisor.low <= 0:
        return unknown(ANY_INDEX)
    if divisor.terms and value[:2] == divisor[:2]:
        return constant(1)
    if divisor.terms:
        corners = [
            top // by for top in (value.low, value.high) for by in (divisor.low, divisor.high)
        ]
        ties = [at_most(value)] if value.low >= 0 else []
        return unknown(
            intervals.between(min(corners), max(corners)), _key("/", value, divisor), ties
        )
    by = divisor.constant
    bounds = intervals.divide(value.bounds, by)
    if all(factor % by == 0 for _, factor in value.terms):
        return _sum({atom: n // by for atom, n in value.terms}, value.constant // by, bounds)
    least, most = _remainders(value, by)
    if least == most:
        whole = _sum(
            dict(value.terms), value.constant - least, intervals.subtract(value.bounds, least)
        )
        bounds = intervals.divide(whole.bounds, by)
    ties = [(-by, shifted(value, -least)), (by, shifted(negate(value), most))]
    return unknown(bounds, _key("/", value, divisor), ties)


def _remainders(value: Sum, by: int) -> tuple[int, int]:
    """The least and the greatest that can be left over: `8 * x + 3` by 16 leaves 3 or 11."""
    period = gcd(by, *(n * atom.bounds.step for atom, n in value.terms))
    least = value.constant % period
    return least, min(by - period + least, by - gcd(by, intervals.parts(value.bounds)[2]))


def ceil_divide(value: Sum, divisor: Sum) -> Sum:
    if divisor.terms or divisor.constant <= 0:
        return negate(floor_divide(negate(value), divisor))
    exact = intervals.remainder(value.bounds, divisor.constant) == 0
    return floor_divide(value if exact else shifted(value, divisor.constant - 1), divisor)


def truncating_divide(value: Sum, divisor: Sum) -> Sum:
    if divisor.high < 0:
        value, divisor = negate(value), negate(divisor)
    down, up = floor_divide(value, divisor), ceil_divide(value, divisor)
    if value.low >= 0 or value.high <= 0:
        return down if value.low >= 0 else up
    bounds = intervals.meet(intervals.join(down.bounds, up.bounds), Size(up.low, down.high))
    return unknown(bounds, ties=[at_least(down), at_most(up)])


def modulo(value: Sum, divisor: Sum) -> Sum:
    if divisor.low <= 0:
        return unknown(ANY_INDEX)
    if value.low >= 0 and subtract(divisor, value).low > 0:
        return value
    if divisor.terms:
        most = shifted(divisor, -1)
        return below(shifted(minimum(most, value) if value.low >= 0 else most, 1))
    rest = subtract(value, multiply(floor_divide(value, divisor), divisor))
    return narrowed(rest, intervals.remainder(value.bounds, divisor.constant))


def truncating_remainder(value: Sum, divisor: Sum) -> Sum:
    """It has the sign of the value."""
    if divisor.high < 0:
        divisor = negate(divisor)
    if divisor.low <= 0:
        return unknown(ANY_INDEX)
    if value.low >= 0:
        return modulo(value, divisor)
    if value.high <= 0:
        return negate(modulo(negate(value), divisor))
    most = shifted(divisor, -1)
    step = gcd(intervals.parts(value.bounds)[2], intervals.parts(divisor.bounds)[2])
    bounds = intervals.meet(
        intervals.between(-most.high, most.high), Size(value.low, value.high, step)
    )
    return unknown(bounds, ties=[at_most(most), at_least(negate(most))])


def join(first: Sum, second: Sum, anchors: Iterable[Sum] = ()) -> Sum:
    """A number that is one of the two, as the result of a branch is.

    What is known of each may hold only when it is the one that is taken. So the result is tied
    only to what they share, and to `anchors`, whose facts always hold.
    """
    bounds = intervals.join(first.bounds, second.bounds)
    if first[:2] == second[:2]:
        return first._replace(bounds=bounds)
    shared = _sum(dict(first.terms & second.terms), 0, _ANY_SUM)
    ties = [tie for anchor in (shared, *anchors) for tie in _near(anchor, first, second)]
    return unknown(bounds, ties=ties)


def minimum(first: Sum, second: Sum) -> Sum:
    gap, bounds = subtract(first, second), intervals.minimum(first.bounds, second.bounds)
    if gap.high <= 0 or gap.low >= 0:
        return narrowed(first if gap.high <= 0 else second, bounds)
    floors = [at_least(shifted(first, -gap.high)), at_least(shifted(second, gap.low))]
    return unknown(bounds, _key("min", first, second), [at_most(first), at_most(second), *floors])


def maximum(first: Sum, second: Sum) -> Sum:
    return negate(minimum(negate(first), negate(second)))


def _near(anchor: Sum, first: Sum, second: Sum) -> list[Tie]:
    gaps = subtract(first, anchor), subtract(second, anchor)
    low, high = min(gap.low for gap in gaps), max(gap.high for gap in gaps)
    return [at_least(shifted(anchor, low)), at_most(shifted(anchor, high))]
