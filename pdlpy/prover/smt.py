"""SMT-LIB formulas as text, which z3 takes far faster than objects built through its API."""

from collections.abc import Iterable
from fractions import Fraction

TRUE, FALSE = "true", "false"


class UndecidedError(Exception):
    """The prover gives up. That is reported as "unknown", and never as a proof."""


def _junction(word: str, parts: Iterable[str], neutral: str, decisive: str) -> str:
    kept = [part for part in dict.fromkeys(parts) if part != neutral]
    if decisive in kept:
        return decisive
    return f"({word} {' '.join(kept)})" if len(kept) > 1 else kept[0] if kept else neutral


def both(*parts: str) -> str:
    return _junction("and", parts, TRUE, FALSE)


def either(*parts: str) -> str:
    return _junction("or", parts, FALSE, TRUE)


def neg(part: str) -> str:
    return {TRUE: FALSE, FALSE: TRUE}.get(part) or f"(not {part})"


def implies(condition: str, *consequences: str) -> str:
    return either(neg(condition), both(*consequences))


def ite(condition: str, then: str, otherwise: str) -> str:
    if condition in (TRUE, FALSE) or then == otherwise:
        return otherwise if condition == FALSE else then
    return f"(ite {condition} {then} {otherwise})"


def eq(first: str, second: str | int) -> str:
    second = second if isinstance(second, str) else number(second)
    return TRUE if first == second else f"(= {first} {second})"


def le(*chain: str | int) -> str:
    return f"(<= {' '.join(one if isinstance(one, str) else number(one) for one in chain)})"


def number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def real(value: float | Fraction) -> str:
    ratio = Fraction(value)
    return f"(/ (to_real {number(ratio.numerator)}) {ratio.denominator}.0)"
