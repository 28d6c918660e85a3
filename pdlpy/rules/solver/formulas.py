"""SMT-LIB formulas as text, which z3 takes far faster than objects built through its API."""

import math
from collections.abc import Iterable
from typing import ClassVar

from pdlpy import limits

TRUE, FALSE = "true", "false"
_INFINITY = 1 << 4 * limits.NUMBER_DIGITS + 1  # beyond every number that can be written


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
    return f"(<= {' '.join(link if isinstance(link, str) else number(link) for link in chain)})"


def number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def real(value: float) -> str:
    is_infinite = isinstance(value, float) and math.isinf(value)
    finite = (_INFINITY if value > 0 else -_INFINITY) if is_infinite else value
    numerator, denominator = finite.as_integer_ratio()
    return f"(/ (to_real {number(numerator)}) {denominator}.0)"


def lt(first: str, second: str) -> str:
    return f"(< {first} {second})"


def in_range(index: str, count: str) -> str:
    return both(le(0, index), lt(index, count))


class Relation:
    """A function of integers, about which the solver knows only what the axioms say."""

    declared: ClassVar[dict[str, str]] = {}

    def __init__(self, name: str, arity: int, result: str = "Int") -> None:
        self._name = name
        self.declared[name] = declaration(name, arity, result)

    def __call__(self, *arguments: str) -> str:
        return f"({self._name} {' '.join(arguments)})"


def declaration(name: str, arity: int, result: str) -> str:
    return f"(declare-fun {name} ({'Int ' * arity}) {result})"
