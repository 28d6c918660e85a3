"""Writes plain Python values as MLIR attributes."""

import math
from functools import lru_cache

from attrs import evolve

from pdlpy import limits
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import LimitError, MalformedError, quote, spell_key
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type


def spell(value: object) -> str:
    """The MLIR text of an attribute, a type or a plain Python value. A str stays a string."""
    match value:
        case bool():
            return str(value).lower()
        case int() if value.bit_length() > 4 * limits.NUMBER_BITS:
            raise LimitError(f"a number is longer than the limit of {limits.NUMBER_DIGITS} digits")
        case int():
            return str(value)
        case float() if math.isfinite(value):
            mantissa, mark, exponent = repr(value).partition("e")
            return f"{mantissa if '.' in mantissa else mantissa + '.0'}{mark}{exponent}"
        case str():
            return quote(value)
        case tuple() | list():
            return f"[{', '.join(map(spell, value))}]"
        case Attribute() | Type():
            return value.text
    raise MalformedError(f"{value!r} cannot be written as an attribute")


def to_attribute(value: object) -> Attribute:
    if isinstance(value, Attribute):
        return value
    return (
        plain_number(spell(value)) if type(value) in (int, float) else parse_attribute(spell(value))
    )


@lru_cache(maxsize=1024)
def plain_number(digits: str) -> Attribute:
    """An integer that no i64 can hold gets a type that can."""
    whole = int(digits) if digits.lstrip("-").isdigit() else 0
    is_wide = not -(1 << 63) <= whole < 1 << 64
    text = f"{digits} : i{whole.bit_length() // 64 * 64 + 64}" if is_wide else digits
    return evolve(parse_attribute(text), is_plain_number=True)


def symbol(name: str) -> Attribute:
    return parse_attribute(f"@{spell_key(name)}")
