"""Index values as sums of unknowns, so that `x + (256 * q - x)` is seen to be `256 * q`."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from typing import NamedTuple

from pdlpy import limits
from pdlpy.facts import sizes
from pdlpy.facts.sizes import ANY_INDEX, Number, Size
from pdlpy.ir.cursor import WORD, Cursor, MalformedError, integer

_MOST_UNKNOWNS = 16  # longer sums become one unknown, which keeps long chains linear
_DIGITS = re.compile(r"\d+")
_MAP_NAME = re.compile(r"[^\W\d][\w$]*")


class _Unknown:
    """Equal to another only if both were made from the same key."""

    __slots__ = ("_hash", "bounds", "key")

    def __init__(self, key: Hashable, bounds: Size) -> None:
        self.key, self.bounds, self._hash = key, bounds, hash(key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Unknown) and self.key == other.key


class Sum(NamedTuple):
    terms: frozenset[tuple[_Unknown, int]]
    constant: int
    bounds: Number


def constant(value: int) -> Sum:
    return Sum(frozenset(), value, value) if abs(value) < 1 << 64 else unknown(ANY_INDEX)


def unknown(bounds: Number, key: Hashable = None) -> Sum:
    if isinstance(bounds, int):
        return constant(bounds)
    low, high, step, _ = bounds
    if max(-low, high) >> 192:
        # Unbounded sizes multiply to huge bounds. Cutting those off keeps the numbers small.
        low, high = max(low, -1 << 128), min(high, 1 << 128)
        bounds = Size(low, high) if low < high else ANY_INDEX
        bounds = sizes.meet(bounds, Size(bounds.low, bounds.high, step if step < 1 << 64 else 1))
        return unknown(bounds)
    atom = _Unknown(object() if key is None else key, bounds)
    return Sum(frozenset({(atom, 1)}), 0, bounds)


def _sum(terms: dict[_Unknown, int], offset: int, bounds: Number) -> Sum:
    kept = frozenset(item for item in terms.items() if item[1])
    scaled = (sizes.multiply(atom.bounds, factor) for atom, factor in kept)
    bounds = sizes.meet(reduce(sizes.add, [offset, *scaled]), bounds)
    too_large = any(abs(factor) >> 64 for _, factor in kept) or abs(offset) >> 64
    if isinstance(bounds, int) or len(kept) > _MOST_UNKNOWNS or too_large:
        return unknown(bounds)
    return Sum(kept, offset, bounds)


def narrowed(value: Sum, bounds: Number) -> Sum:
    bounds = sizes.meet(value.bounds, bounds)
    return constant(bounds) if isinstance(bounds, int) else value._replace(bounds=bounds)


def add(first: Sum, second: Sum) -> Sum:
    terms = dict(first.terms)
    for atom, factor in second.terms:
        terms[atom] = terms.get(atom, 0) + factor
    return _sum(terms, first.constant + second.constant, sizes.add(first.bounds, second.bounds))


def subtract(first: Sum, second: Sum) -> Sum:
    return add(first, multiply(second, constant(-1)))


def _key(name: str, *arguments: Sum) -> Hashable:
    # Only sums of plain unknowns make keys, so that comparing keys never recurses far.
    plain = all(type(atom.key) is not tuple for value in arguments for atom, _ in value.terms)
    return (name, arguments if name == "/" else frozenset(arguments)) if plain else None


def multiply(first: Sum, second: Sum) -> Sum:
    bounds = sizes.multiply(first.bounds, second.bounds)
    if first.terms and second.terms:
        return unknown(bounds, _key("*", first, second))
    value, factor = (first, second.constant) if first.terms else (second, first.constant)
    return _sum({atom: n * factor for atom, n in value.terms}, value.constant * factor, bounds)


def floor_divide(value: Sum, divisor: Sum) -> Sum:
    by = divisor.bounds
    if not isinstance(by, int) or by <= 0:
        return unknown(ANY_INDEX)
    bounds = sizes.divide(value.bounds, by)
    if all(factor % by == 0 for _, factor in value.terms):
        return _sum({atom: n // by for atom, n in value.terms}, value.constant // by, bounds)
    return unknown(bounds, _key("/", value, divisor))


def ceil_divide(value: Sum, divisor: Sum) -> Sum:
    if sizes.remainder(value.bounds, max(1, divisor.constant)) == 0:
        return floor_divide(value, divisor)
    return floor_divide(add(value, subtract(divisor, constant(1))), divisor)


def modulo(value: Sum, divisor: Sum) -> Sum:
    by = divisor.bounds
    if not isinstance(by, int) or by <= 0:
        return unknown(ANY_INDEX)
    rest = subtract(value, multiply(floor_divide(value, divisor), divisor))
    return narrowed(rest, sizes.remainder(value.bounds, by))


def _choice(bounds: Callable[[Number, Number], Number], name: str) -> Callable[[Sum, Sum], Sum]:
    def choose(first: Sum, second: Sum) -> Sum:
        low, high, _ = sizes.parts(subtract(first, second).bounds)
        if low == high == 0:
            return first._replace(bounds=sizes.either(first.bounds, second.bounds))
        if name != "either" and (high <= 0 or low >= 0):
            return first if (high <= 0) == (name == "min") else second
        key = None if name == "either" else _key(name, first, second)
        return unknown(bounds(first.bounds, second.bounds), key)

    return choose


either = _choice(sizes.either, "either")
minimum = _choice(sizes.minimum, "min")
maximum = _choice(sizes.maximum, "max")
_PRODUCTS = {"*": multiply, "floordiv": floor_divide, "ceildiv": ceil_divide, "mod": modulo}


def apply_map(text: str, operands: Sequence[Sum]) -> list[Sum]:
    """The results of an `affine_map<...>`, or none if it cannot be read."""
    cursor = Cursor(text)

    def factor() -> Sum:
        negative = False
        while cursor.accept("-"):
            negative = not negative
        if cursor.accept("("):
            value = total()
            cursor.expect(")")
        elif digits := cursor.take(_DIGITS):
            value = constant(integer(digits))
        elif (name := cursor.take(_MAP_NAME)) in values:
            value = values[name]
        else:
            raise cursor.fail("a dimension")
        return multiply(value, constant(-1)) if negative else value

    def product() -> Sum:
        value = factor()
        while operator := next((word for word in _PRODUCTS if cursor.accept(word)), None):
            value = _PRODUCTS[operator](value, factor())
        return value

    def total() -> Sum:
        value = product()
        while cursor.at(("+", "-")):
            cursor.accept("+")
            value = add(value, negated_product() if cursor.accept("-") else product())
        return value

    def negated_product() -> Sum:
        return multiply(product(), constant(-1))

    try:
        cursor.expect("affine_map")
        cursor.expect("<")
        names = WORD.findall(cursor.brackets() + (cursor.brackets() if cursor.at("[") else ""))
        cursor.expect("->")
        if len(names) != len(operands) or text.count("(") > limits.ATTRIBUTE_DEPTH:
            return []
        values = dict(zip(names, operands))
        return cursor.separated("(", total)
    except MalformedError:
        return []
