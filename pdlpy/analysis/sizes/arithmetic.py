"""Interval arithmetic, written once for the matcher's numbers and for the solver's formulas.

Of a number, only its bounds and a step that divides it are known. What the prover says of a sum or
a comparison must be exactly what the matcher finds, so both run the code below.
"""

from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, Protocol, Self, TypeVar


class IntegerLike(Protocol):
    def __add__(self, other: Self, /) -> Self: ...
    def __sub__(self, other: Self, /) -> Self: ...
    def __mul__(self, other: Self, /) -> Self: ...
    def __floordiv__(self, other: Self, /) -> Self: ...


Interval = TypeVar("Interval")
Bound = TypeVar("Bound", bound=IntegerLike)
Step = TypeVar("Step")
Truth = TypeVar("Truth")


class Decision(NamedTuple, Generic[Truth]):
    """Whether a comparison is proved, and whether it is refuted. It may be neither."""

    proved: Truth
    refuted: Truth


class Arithmetic(ABC, Generic[Interval, Bound, Step, Truth]):
    """A subclass supplies the plain operations on bounds, steps and truth values."""

    zero: Bound
    one: Bound
    unit_step: Step

    def add(self, first: Interval, second: Interval) -> Interval:
        (a, b, s), (c, d, t) = self.parts(first), self.parts(second)
        return self.between(a + c, b + d, self.common_step(s, t))

    def subtract(self, first: Interval, second: Interval) -> Interval:
        (a, b, s), (c, d, t) = self.parts(first), self.parts(second)
        return self.between(a - d, b - c, self.common_step(s, t))

    def multiply(self, first: Interval, second: Interval) -> Interval:
        (a, b, s), (c, d, t) = self.parts(first), self.parts(second)
        step = self.step_product(s, t)
        if self.is_natural(a) and self.is_natural(c):
            return self.between(a * c, b * d, step)
        least, most = self.least, self.most
        w, x, y, z = a * c, a * d, b * c, b * d
        return self.between(least(least(w, x), least(y, z)), most(most(w, x), most(y, z)), step)

    def minimum(self, first: Interval, second: Interval) -> Interval:
        (a, b, s), (c, d, t) = self.parts(first), self.parts(second)
        return self.between(self.least(a, c), self.least(b, d), self.common_step(s, t))

    def maximum(self, first: Interval, second: Interval) -> Interval:
        (a, b, s), (c, d, t) = self.parts(first), self.parts(second)
        return self.between(self.most(a, c), self.most(b, d), self.common_step(s, t))

    def divide(self, number: Interval, divisor: Bound) -> Interval:
        """Rounds down. The divisor must be positive."""
        low, high, step = self.parts(number)
        return self.between(low // divisor, high // divisor, self.step_quotient(step, divisor))

    def remainder(self, number: Interval, divisor: Bound) -> Interval:
        low, high, step = self.parts(number)
        exact, rest = self.same(low, high), self.modulo(low, divisor, step)
        largest = self.choose(self.divides(divisor, step), self.zero, divisor - self.one)
        bounds = self.choose(exact, rest, self.zero), self.choose(exact, rest, largest)
        return self.between(*bounds, self.unit_step)

    def equal(self, first: Interval, second: Interval) -> Decision[Truth]:
        (a, b, _), (c, d, _) = self.parts(first), self.parts(second)
        one_number = self.both(self.both(self.same(a, b), self.same(c, d)), self.same(a, c))
        proved = self.either(one_number, self.identical(first, second))
        overlap = self.both(self.not_above(a, d), self.not_above(c, b))
        return Decision(proved, self.negate(self.either(proved, overlap)))

    def at_most(self, first: Interval, second: Interval) -> Decision[Truth]:
        (a, b, _), (c, d, _) = self.parts(first), self.parts(second)
        proved = self.either(self.not_above(b, c), self.identical(first, second))
        return Decision(proved, self.negate(self.either(proved, self.not_above(a, d))))

    def less(self, first: Interval, second: Interval) -> Decision[Truth]:
        opposite = self.at_most(second, first)
        return Decision(opposite.refuted, opposite.proved)

    @abstractmethod
    def parts(self, number: Interval) -> tuple[Bound, Bound, Step]: ...
    @abstractmethod
    def between(self, low: Bound, high: Bound, step: Step) -> Interval: ...
    @abstractmethod
    def identical(self, first: Interval, second: Interval) -> Truth:
        """Whether the IR shows two dynamic sizes to be one number, whatever that is."""

    @abstractmethod
    def is_natural(self, bound: Bound) -> bool:
        """True only if it is certainly not negative."""

    @abstractmethod
    def least(self, first: Bound, second: Bound) -> Bound: ...
    @abstractmethod
    def most(self, first: Bound, second: Bound) -> Bound: ...
    @abstractmethod
    def modulo(self, bound: Bound, divisor: Bound, step: Step) -> Bound: ...
    @abstractmethod
    def choose(self, condition: Truth, then: Bound, otherwise: Bound) -> Bound: ...

    @abstractmethod
    def common_step(self, first: Step, second: Step) -> Step: ...
    @abstractmethod
    def step_product(self, first: Step, second: Step) -> Step: ...
    @abstractmethod
    def step_quotient(self, step: Step, divisor: Bound) -> Step: ...
    @abstractmethod
    def divides(self, divisor: Bound, step: Step) -> Truth: ...

    @abstractmethod
    def same(self, first: Bound, second: Bound) -> Truth: ...
    @abstractmethod
    def not_above(self, first: Bound, second: Bound) -> Truth: ...
    @abstractmethod
    def both(self, first: Truth, second: Truth) -> Truth: ...
    @abstractmethod
    def either(self, first: Truth, second: Truth) -> Truth: ...
    @abstractmethod
    def negate(self, truth: Truth) -> Truth: ...
