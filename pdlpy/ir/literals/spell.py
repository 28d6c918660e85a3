"""Writes plain Python values as MLIR attributes."""

import math

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError, quote, spell_key
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type


def spell(value: object) -> str:
    """The MLIR text of an attribute, a type or a plain Python value. A str stays a string."""
    match value:
        case bool():
            return str(value).lower()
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
    return value if isinstance(value, Attribute) else parse_attribute(spell(value))


def symbol(name: str) -> Attribute:
    return parse_attribute(f"@{spell_key(name)}")
