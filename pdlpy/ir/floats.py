"""The values of MLIR's float types, from decimal and from bit patterns.

Only f80 and f128 need exact arithmetic, so `decimal` and `fractions` are imported for them alone.
"""

from __future__ import annotations

import math
import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from pdlpy.ir.types import Type

if TYPE_CHECKING:
    from fractions import Fraction

# Bits of exponent and of mantissa, for the types whose names do not say.
_FIELDS = {
    "f16": (5, 10),
    "bf16": (8, 7),
    "tf32": (8, 10),
    "f32": (8, 23),
    "f64": (11, 52),
    "f80": (15, 64),
    "f128": (15, 112),
}


class Fields(NamedTuple):
    exponent: int  # bits
    mantissa: int  # bits
    bias: int


@cache
def fields(type_: Type) -> Fields:
    name = type_.text
    named = re.search(r"E(\d)M(\d)", name)
    exponent, mantissa = (int(named[1]), int(named[2])) if named else _FIELDS[name]
    bias = 11 if "B11" in name else (1 << exponent - 1) - (not name.endswith("UZ"))
    return Fields(exponent, mantissa, bias)


def precision(type_: Type) -> int:
    """The bits of the significand, with the leading one, which only f80 stores."""
    return fields(type_).mantissa + (type_.text != "f80")


def round_to(type_: Type, value: float) -> float:
    """The nearest value that the type can hold, as LLVM's APFloat has it.

    Past the largest, that is an infinity, or else a NaN, or else the largest itself.
    """
    _, mantissa, bias = fields(type_)
    if mantissa >= 52 or math.isnan(value):
        return value
    if 0 < abs(value) < 1e300:
        step = max(math.frexp(value)[1] - 1, 1 - bias - (not mantissa)) - mantissa
        value = math.copysign(math.ldexp(round(math.ldexp(value, -step)), step), value)
    if abs(value) > largest(type_):
        beyond = math.inf if has_infinity(type_) else math.nan if has_nan(type_) else largest(type_)
        return math.copysign(beyond, value)
    if not mantissa:  # such a type has no sign and no zero
        return math.nan if value < 0 else max(value, from_bits(type_, 0))
    return 0.0 if value == 0 and type_.text.endswith("UZ") else value


def nearest_bits(type_: Type, digits: str) -> int:
    """For f80 and f128, which hold more of a decimal number than a Python float does."""
    from decimal import Decimal
    from fractions import Fraction

    written = Decimal(digits)
    exponent_bits, mantissa_bits, bias = fields(type_)
    fraction_bits = precision(type_) - 1
    sign = sign_bit(type_) if written.is_signed() else 0
    if not written or abs(written.adjusted()) > bias:
        return sign | (special_bits(type_, math.inf) if written and written.adjusted() > 0 else 0)
    size = abs(Fraction(written))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent = max(exponent - (size < Fraction(2) ** exponent), 1 - bias)
    # A carry out of the significand moves the exponent up, as it should.
    whole = (exponent + bias - 1 << fraction_bits) + round(
        size / Fraction(2) ** (exponent - fraction_bits)
    )
    biased, fraction = divmod(whole, 1 << fraction_bits)
    if biased >= (1 << exponent_bits) - 1:
        return sign | special_bits(type_, math.inf)
    leading = 1 << fraction_bits if biased and type_.text == "f80" else 0
    return sign | biased << mantissa_bits | leading | fraction


def shortest(type_: Type, value: float) -> float:
    """The number with the fewest digits that rounds to this finite value of the type."""
    shorter = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next(one for one in shorter if round_to(type_, one) == value)


def bits_of(type_: Type, value: float) -> int:
    """Of a value that the type holds. For a number, the type must be no wider than an f64."""
    if not math.isfinite(value):
        return special_bits(type_, value)
    _, mantissa, bias = fields(type_)
    sign, exponent = sign_bit(type_) * (math.copysign(1, value) < 0), math.frexp(value)[1] - 1
    if not (value and mantissa):
        return exponent + bias if value else sign
    exponent = max(exponent, 1 - bias)
    # The leading bit, which a subnormal lacks, adds one to the exponent.
    return sign | (exponent + bias - 1 << mantissa) + int(
        math.ldexp(abs(value), mantissa - exponent)
    )


def from_bits(type_: Type, bits: int) -> float:
    return nearest_double(exactly(type_, bits))


def nearest_double(value: float | Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def exactly(type_: Type, bits: int) -> float | Fraction:
    """The value of these bits. It is a fraction only if no Python float has it."""
    name = type_.text
    exponent_bits, mantissa_bits, bias = fields(type_)
    sign = -1 if bits >> exponent_bits + mantissa_bits & 1 else 1
    top_exponent, top_mantissa = (1 << exponent_bits) - 1, (1 << mantissa_bits) - 1
    exponent, mantissa = bits >> mantissa_bits & top_exponent, bits & top_mantissa
    if name.endswith("UZ"):
        if sign < 0 and exponent == mantissa == 0:
            return math.nan
    elif "FN" in name:
        if has_nan(type_) and exponent == top_exponent and mantissa == top_mantissa:
            return math.nan
    elif exponent == top_exponent:
        is_infinite = mantissa == (1 << 63 if name == "f80" else 0)
        return sign * math.inf if is_infinite else math.nan
    # f80 stores its leading bit, and a type with no mantissa has no subnormals.
    if name == "f80":
        mantissa_bits -= 1
        if exponent and not mantissa >> mantissa_bits:
            return math.nan
    elif exponent or not mantissa_bits:
        mantissa |= 1 << mantissa_bits
    scale = (exponent or int(mantissa_bits > 0)) - bias - mantissa_bits
    if mantissa_bits <= 52 or not mantissa:
        return math.copysign(math.ldexp(mantissa, scale), sign)
    from fractions import Fraction

    value = sign * mantissa * Fraction(2) ** scale
    return nearest_double(value) if nearest_double(value) == value else value


def has_nan(type_: Type) -> bool:
    return (type_.bits or 0) >= 8


def has_infinity(type_: Type) -> bool:
    return "FN" not in type_.text


def sign_bit(type_: Type) -> int:
    exponent, mantissa, _ = fields(type_)
    return 1 << exponent + mantissa


@cache
def largest(type_: Type) -> float:
    """The largest finite value."""
    if has_infinity(type_):
        return from_bits(type_, special_bits(type_, math.inf) - 1)
    is_top_a_nan = has_nan(type_) and not type_.text.endswith("UZ")
    return from_bits(type_, sign_bit(type_) - 1 - is_top_a_nan)


def special_bits(type_: Type, value: float) -> int:
    """The bits of an infinity, or of the usual NaN, with the sign of `value`."""
    exponent, mantissa, _ = fields(type_)
    if type_.text.endswith("UZ"):
        return sign_bit(type_)
    sign = sign_bit(type_) if math.copysign(1, value) < 0 and mantissa else 0
    if not has_infinity(type_):
        return sign | sign_bit(type_) - 1
    infinity = sign | (1 << exponent) - 1 << mantissa
    if type_.text == "f80":  # which stores its leading bit
        mantissa -= 1
        infinity |= 1 << mantissa
    return infinity | 1 << mantissa - 1 if math.isnan(value) else infinity
