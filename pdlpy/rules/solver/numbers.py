"""The matcher's interval arithmetic on formulas.

It states what the matcher can prove of a number, not only what is true of it. A condition that is
true but unproved does not match, and so shadows nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from math import isqrt
from typing import NamedTuple

from pdlpy.analysis.sizes.arithmetic import Arithmetic
from pdlpy.records import frozen
from pdlpy.rules.solver import formulas
from pdlpy.rules.solver.formulas import FALSE, TRUE, Relation, UndecidedError, eq, ite, le, neg

_LONGEST_FORMULA = 200_000
_LARGEST_DIVISOR = 1 << 40

# A dynamic size is an identity, of which these give the bounds and the step.
LOW, HIGH, STEP = Relation("low", 1), Relation("high", 1), Relation("step", 1)
_LINKED = Relation("linked", 2, "Bool")
_DIVISIBLE = Relation("divisible", 2, "Bool")


class Bound:
    """A formula for an interval's end. `natural` says that it cannot be negative."""

    def __init__(self, text: str, natural: bool = False) -> None:
        self.text = text
        self.natural = natural or text.isdigit()

    def __add__(self, other: Bound) -> Bound:
        return Bound(f"(+ {self.text} {other.text})", self.natural and other.natural)

    def __sub__(self, other: Bound) -> Bound:
        return Bound(f"(- {self.text} {other.text})")

    def __mul__(self, other: Bound) -> Bound:
        return Bound(f"(* {self.text} {other.text})", self.natural and other.natural)

    def __floordiv__(self, other: Bound) -> Bound:
        return Bound(f"(div {self.text} {other.text})", self.natural)


class StepFormula(NamedTuple):
    """A step is known only by what it is a multiple of, which keeps the formulas linear."""

    multiple_of: Callable[[int], str]
    is_factored: bool = False  # it is right for an exact number too, with no `mod` of a product


_UNIT_STEP = StepFormula(lambda divisor: FALSE)


@frozen
class Interval:
    """An exact number or a dynamic size. Which of the two, the solver decides."""

    low: str
    high: str
    step: StepFormula = _UNIT_STEP
    natural: bool = False
    identity: str | None = None
    has_identity: str = FALSE

    @property
    def exact(self) -> str:
        return eq(self.low, self.high)

    def multiple_of(self, divisor: int) -> str:
        if divisor == 1:
            return TRUE
        formula = eq(f"(mod {self.low} {divisor})", 0)
        if self.step.is_factored:
            formula = self.step.multiple_of(divisor)
        elif self.exact != TRUE:
            formula = ite(self.exact, formula, self.step.multiple_of(divisor))
        if len(formula) > _LONGEST_FORMULA:
            raise UndecidedError("a product is too large to reason about")
        return formula


def constant(value: int) -> Interval:
    return Interval(formulas.number(value), formulas.number(value), natural=value >= 0)


def size(identity: str, natural: bool = True, has_identity: str = TRUE) -> Interval:
    low, high = LOW(identity), HIGH(identity)

    def multiple_of(divisor: int) -> str:
        parts = STEP(identity), low, high
        return formulas.both(*(eq(f"(mod {part} {divisor})", 0) for part in parts))

    return Interval(low, high, StepFormula(multiple_of), natural, identity, has_identity)


def choose(condition: str, a: Interval, b: Interval) -> Interval:
    return Interval(
        ite(condition, a.low, b.low),
        ite(condition, a.high, b.high),
        StepFormula(lambda n: ite(condition, a.multiple_of(n), b.multiple_of(n))),
        a.natural and b.natural,
        ite(condition, a.identity or "0", b.identity or "0"),
        ite(condition, a.has_identity, b.has_identity),
    )


def linked(first: str, second: str) -> str:
    """Sizes that the IR shows to be equal, though it proves different bounds for them."""
    in_order = le(first, second)
    return _LINKED(ite(in_order, first, second), ite(in_order, second, first))


class OnFormulas(Arithmetic[Interval, Bound, StepFormula, str]):
    """`serial` tells one term from all others, for what is left to the solver to decide."""

    zero, one, unit_step = Bound("0"), Bound("1"), _UNIT_STEP

    def __init__(self, serial: int) -> None:
        self._serial = str(serial)

    def parts(self, number: Interval) -> tuple[Bound, Bound, StepFormula]:
        low, high = Bound(number.low, number.natural), Bound(number.high, number.natural)
        return low, high, StepFormula(number.multiple_of, number.step.is_factored)

    def between(self, low: Bound, high: Bound, step: StepFormula) -> Interval:
        return Interval(low.text, high.text, step, low.natural)

    def identical(self, first: Interval, second: Interval) -> str:
        if first.identity is None or second.identity is None:
            return FALSE
        shown = self.either(
            eq(first.identity, second.identity), linked(first.identity, second.identity)
        )
        are_dynamic = formulas.both(neg(first.exact), neg(second.exact))
        return formulas.both(first.has_identity, second.has_identity, are_dynamic, shown)

    def is_natural(self, bound: Bound) -> bool:
        return bound.natural

    def least(self, first: Bound, second: Bound) -> Bound:
        return self.choose(self.not_above(first, second), first, second)

    def most(self, first: Bound, second: Bound) -> Bound:
        larger = self.choose(self.not_above(first, second), second, first)
        return Bound(larger.text, first.natural or second.natural)

    def modulo(self, bound: Bound, divisor: Bound, step: StepFormula) -> Bound:
        rest = Bound(f"(mod {bound.text} {divisor.text})", natural=True)
        if not (step.is_factored and divisor.text.isdigit()):
            return rest
        # The same number, in a way that lets the solver tell zero from the factors alone.
        return self.choose(self.divides(divisor, step), self.zero, self.most(rest, self.one))

    def choose(self, condition: str, then: Bound, otherwise: Bound) -> Bound:
        text = ite(condition, then.text, otherwise.text)
        return Bound(text, then.natural and otherwise.natural)

    def common_step(self, first: StepFormula, second: StepFormula) -> StepFormula:
        return StepFormula(lambda n: self.both(first.multiple_of(n), second.multiple_of(n)))

    def step_product(self, first: StepFormula, second: StepFormula) -> StepFormula:
        def multiple_of(whole: int) -> str:
            if whole > _LARGEST_DIVISOR:
                raise UndecidedError("a divisor is too large to reason about")
            small = [part for part in range(1, isqrt(whole) + 1) if whole % part == 0]
            parts = small + [whole // part for part in small]
            ways = (self.both(first.multiple_of(n), second.multiple_of(whole // n)) for n in parts)
            return formulas.either(*ways)

        return StepFormula(multiple_of, is_factored=True)

    def step_quotient(self, step: StepFormula, divisor: Bound) -> StepFormula:
        return StepFormula(lambda factor: self._is_multiple(step, divisor, factor))

    def divides(self, divisor: Bound, step: StepFormula) -> str:
        return self._is_multiple(step, divisor, 1)

    def _is_multiple(self, step: StepFormula, divisor: Bound, factor: int) -> str:
        if divisor.text.isdigit() and int(divisor.text) > 0:
            return step.multiple_of(int(divisor.text) * factor)
        return _DIVISIBLE(self._serial, str(factor))

    def same(self, first: Bound, second: Bound) -> str:
        return eq(first.text, second.text)

    def not_above(self, first: Bound, second: Bound) -> str:
        return le(first.text, second.text)

    def both(self, first: str, second: str) -> str:
        return formulas.both(first, second)

    def either(self, first: str, second: str) -> str:
        return formulas.either(first, second)

    def negate(self, truth: str) -> str:
        return neg(truth)
