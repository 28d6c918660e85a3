"""Integer and float attributes, each with one value however it is written."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, cast

from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError, integer
from pdlpy.ir.types import Type, is_float, is_integer
from pdlpy.source import shorten

if TYPE_CHECKING:
    from fractions import Fraction


def number_attribute(text: str, digits: str, type_: Type) -> Attribute:
    if is_float(type_):
        return _float(text, digits, type_)
    if "." in digits or not (is_integer(type_) or type_.text == "index"):
        raise MalformedError(f"{digits} is not a value of type {type_}")
    value = _integer(digits, type_)
    return Attribute(text, "integer", (value, type_), value, type_)


def _float(text: str, digits: str, type_: Type) -> Attribute:
    if "x" in digits:
        bits = integer(digits)
        exact = floats.exactly(type_, bits)
    elif "." in digits and (type_.bits or 0) > 64:
        bits = floats.nearest_bits(type_, digits)
        exact = floats.exactly(type_, bits)
    elif "." in digits:
        exact = floats.round_to(type_, float(digits))
        bits = floats.special_bits(type_, exact) if math.isnan(exact) else 0
    else:
        raise MalformedError(f"a value of type {type_} needs a decimal point, as in {digits}.0")
    # A Python float cannot tell one NaN from another, nor hold all the bits of an f128.
    key = exact.hex() if isinstance(exact, float) and not math.isnan(exact) else bits
    return Attribute(text, "float", (key, type_), floats.nearest_double(exact), type_)


def exact_value(number: Attribute) -> int | float | Fraction:
    """As `number.value`, but not rounded where the type is wider than a Python float."""
    bits = wide_bits(number)
    return (
        number.value if bits is None or number.type is None else floats.exactly(number.type, bits)
    )


def wide_bits(number: Attribute) -> int | None:
    """The bits of a float whose value no Python float has."""
    key, _ = cast(tuple[int | str, Type], number._key)
    is_wide = number.kind == "float" and isinstance(key, int) and not math.isnan(number.value)
    return cast(int, key) if is_wide else None


def nan_bits(nan: Attribute) -> int:
    return cast(tuple[int, Type], nan._key)[0]


def _integer(digits: str, type_: Type) -> int:
    """A signless integer is read as signed, so `255 : i8` is -1. Only `true` is 1."""
    value = integer(digits)
    bits = 64 if type_.bits is None else type_.bits
    signed_only, unsigned_only = type_.text.startswith("si"), type_.text.startswith("ui")
    signed_width = (~value if value < 0 else value).bit_length() + 1
    fits_signed = signed_width <= bits and not unsigned_only
    fits_unsigned = value >= 0 and value.bit_length() <= bits and not signed_only
    if not (fits_signed or fits_unsigned):
        raise MalformedError(f"{shorten(digits, 30)} does not fit in {type_}")
    if bits <= 1 and not signed_only:
        return abs(value)
    return value if fits_signed or unsigned_only else value - (1 << bits)
