"""Integer and float attributes, each with one value however it is written."""

import math

from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError, integer
from pdlpy.ir.types import Type, is_float, is_integer
from pdlpy.source import shorten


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
        value = floats.from_bits(type_, bits)
        # A Python float cannot tell one NaN from another, nor hold all the bits of an f128.
        key = bits if math.isnan(value) or not floats.fits_a_double(type_, bits) else value.hex()
        return Attribute(text, "float", (key, type_), value, type_)
    if "." not in digits:
        raise MalformedError(f"a value of type {type_} needs a decimal point, as in {digits}.0")
    value = floats.round_to(type_, float(digits))
    return Attribute(text, "float", (value.hex(), type_), value, type_)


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
