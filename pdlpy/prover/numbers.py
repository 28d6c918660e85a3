"""`facts.sizes`, stated for the solver: what the matcher can prove of a number, not only what is
true of it. A condition that is true but unproved does not match, and so shadows nothing."""

from collections.abc import Callable
from math import isqrt
from typing import NamedTuple

from pdlpy.prover.smt import FALSE, TRUE, UndecidedError, both, either, eq, ite, le, neg, number

_LONGEST_FORMULA = 200_000
_LARGEST_DIVISOR = 1 << 40


class Number(NamedTuple):
    low: str
    high: str
    stepped: Callable[[int], str]  # whether its step is a multiple of this, if it is not exact
    natural: bool = False  # known not to be negative, which keeps products simple
    identity: str | None = None
    has_identity: str = FALSE
    factored: bool = False  # `stepped` holds even if it is exact, which avoids a nonlinear `mod`

    @property
    def exact(self) -> str:
        return eq(self.low, self.high)

    def multiple_of(self, divisor: int) -> str:
        if divisor == 1:
            return TRUE
        divides = eq(f"(mod {self.low} {divisor})", 0)
        if self.factored:
            formula = self.stepped(divisor)
        else:
            formula = (
                divides if self.exact == TRUE else ite(self.exact, divides, self.stepped(divisor))
            )
        if len(formula) > _LONGEST_FORMULA:
            raise UndecidedError("a product is too large to reason about")
        return formula


def exactly(value: str, natural: bool = False) -> Number:
    return Number(value, value, lambda _: FALSE, natural)


def constant(value: int) -> Number:
    return exactly(number(value), value >= 0)


def size(identity: str) -> Number:
    low, high = f"(low {identity})", f"(high {identity})"

    def stepped(divisor: int) -> str:
        return both(*(eq(f"(mod {x} {divisor})", 0) for x in (f"(step {identity})", low, high)))

    return Number(low, high, stepped, True, identity, TRUE)


def _least(first: str, second: str) -> str:
    return ite(le(first, second), first, second)


def _most(first: str, second: str) -> str:
    return ite(le(first, second), second, first)


def _combined(a: Number, b: Number, low: str, high: str, natural: bool) -> Number:
    return Number(low, high, lambda n: both(a.multiple_of(n), b.multiple_of(n)), natural)


def add(a: Number, b: Number) -> Number:
    return _combined(
        a, b, f"(+ {a.low} {b.low})", f"(+ {a.high} {b.high})", a.natural and b.natural
    )


def subtract(a: Number, b: Number) -> Number:
    return _combined(a, b, f"(- {a.low} {b.high})", f"(- {a.high} {b.low})", False)


def minimum(a: Number, b: Number) -> Number:
    return _combined(a, b, _least(a.low, b.low), _least(a.high, b.high), a.natural and b.natural)


def maximum(a: Number, b: Number) -> Number:
    return _combined(a, b, _most(a.low, b.low), _most(a.high, b.high), a.natural or b.natural)


def multiply(a: Number, b: Number) -> Number:
    def stepped(whole: int) -> str:
        if whole > _LARGEST_DIVISOR:
            raise UndecidedError("a divisor is too large to reason about")
        small = [part for part in range(1, isqrt(whole) + 1) if whole % part == 0]
        parts = small + [whole // part for part in small]
        return either(*(both(a.multiple_of(part), b.multiple_of(whole // part)) for part in parts))

    w, x, y, z = (f"(* {p} {q})" for p in (a.low, a.high) for q in (b.low, b.high))
    if a.natural and b.natural:
        return Number(w, z, stepped, natural=True, factored=True)
    return Number(_least(_least(w, x), _least(y, z)), _most(_most(w, x), _most(y, z)), stepped)


def divide(a: Number, divisor: str, multiple_of_product: Callable[[int], str]) -> Number:
    low, high = f"(div {a.low} {divisor})", f"(div {a.high} {divisor})"
    return Number(low, high, multiple_of_product, a.natural)


def remainder(a: Number, divisor: str, divisible: str) -> Number:
    known = f"(mod {a.low} {divisor})"
    if a.factored and divisor.isdigit():
        known = ite(divisible, "0", _most(known, "1"))
    high = ite(a.exact, known, ite(divisible, "0", f"(- {divisor} 1)"))
    return Number(ite(a.exact, known, "0"), high, lambda _: FALSE, natural=True)


def choose(condition: str, a: Number, b: Number) -> Number:
    return Number(
        ite(condition, a.low, b.low),
        ite(condition, a.high, b.high),
        lambda n: ite(condition, a.multiple_of(n), b.multiple_of(n)),
        a.natural and b.natural,
        ite(condition, a.identity or "0", b.identity or "0"),
        ite(condition, a.has_identity, b.has_identity),
    )


def linked(first: str, second: str) -> str:
    """Sizes that the IR shows to be equal, though it proves different bounds for them."""
    return f"(linked {_least(first, second)} {_most(first, second)})"


def _identical(a: Number, b: Number) -> str:
    if a.identity is None or b.identity is None:
        return FALSE
    shown = either(eq(a.identity, b.identity), linked(a.identity, b.identity))
    return both(a.has_identity, b.has_identity, neg(a.exact), neg(b.exact), shown)


def equal(a: Number, b: Number) -> tuple[str, str]:
    """When it is proved true, and when proved false."""
    true = either(both(a.exact, b.exact, eq(a.low, b.low)), _identical(a, b))
    return true, both(neg(true), neg(both(le(a.low, b.high), le(b.low, a.high))))


def at_most(a: Number, b: Number) -> tuple[str, str]:
    true = either(le(a.high, b.low), _identical(a, b))
    return true, both(neg(true), neg(le(a.low, b.high)))
