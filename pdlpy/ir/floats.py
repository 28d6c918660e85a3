"""The values of MLIR's float types, from decimal and from bit patterns."""

import math
import re

from pdlpy.ir.types import Type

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


def _format(type_: Type) -> tuple[int, int, int]:
    """Exponent bits, mantissa bits and bias."""
    name = type_.text
    named = re.search(r"E(\d)M(\d)", name)
    exponent, mantissa = (int(named[1]), int(named[2])) if named else _FIELDS[name]
    bias = 11 if "B11" in name else (1 << exponent - 1) - (not name.endswith("UZ"))
    return exponent, mantissa, bias


def round_to(type_: Type, value: float) -> float:
    """The nearest value that the type can hold. Past its largest, infinity if it has one."""
    exponent, mantissa, bias = _format(type_)
    if mantissa >= 52 or value == 0:
        return value
    if abs(value) < 1e300:
        step = max(math.frexp(value)[1] - 1, 1 - bias) - mantissa
        value = math.copysign(math.ldexp(round(math.ldexp(value, -step)), step), value)
    overflows = "FN" not in type_.text and abs(value) >= 2.0 ** ((1 << exponent) - 1 - bias)
    return math.copysign(math.inf, value) if overflows else value


def fits_a_double(type_: Type, bits: int) -> bool:
    """Whether `from_bits` gives these bits' value exactly."""
    exponent_bits, mantissa_bits, bias = _format(type_)
    if mantissa_bits <= 52:
        return True
    exponent = bits >> mantissa_bits & (1 << exponent_bits) - 1
    fraction = bits & (1 << mantissa_bits) - 1
    if exponent in (0, (1 << exponent_bits) - 1):
        return exponent > 0 or fraction == 0
    dropped = mantissa_bits - (53 if type_.text == "f80" else 52)
    return abs(exponent - bias) <= 1022 and fraction % (1 << dropped) == 0


def from_bits(type_: Type, bits: int) -> float:
    name = type_.text
    exponent_bits, mantissa_bits, bias = _format(type_)
    sign = -1.0 if bits >> exponent_bits + mantissa_bits & 1 else 1.0
    top_exponent, top_mantissa = (1 << exponent_bits) - 1, (1 << mantissa_bits) - 1
    exponent, mantissa = bits >> mantissa_bits & top_exponent, bits & top_mantissa
    if name.endswith("UZ"):
        if sign < 0 and exponent == mantissa == 0:
            return math.nan
    elif "FN" in name:
        if type_.bits == 8 and exponent == top_exponent and mantissa == top_mantissa:
            return math.nan
    elif exponent == top_exponent:
        return math.nan if mantissa else sign * math.inf
    # f80 stores its leading bit, and a type with no mantissa has no subnormals.
    if name == "f80":
        mantissa_bits -= 1
    elif exponent or not mantissa_bits:
        mantissa |= 1 << mantissa_bits
    scale = (exponent or int(mantissa_bits > 0)) - bias - mantissa_bits
    return sign * (math.ldexp(mantissa, scale) if scale + mantissa_bits < 1024 else math.inf)


def has_infinity(type_: Type) -> bool:
    return "FN" not in type_.text


def sign_bit(type_: Type) -> int:
    exponent, mantissa, _ = _format(type_)
    return 1 << exponent + mantissa


def largest(type_: Type) -> float:
    """The largest value of a type that has a NaN and no infinity."""
    return from_bits(type_, sign_bit(type_) - (1 if type_.text.endswith("UZ") else 2))


def special_bits(type_: Type, value: float) -> int:
    """The bits of an infinity, or of the usual NaN, with the sign of `value`."""
    exponent, mantissa, _ = _format(type_)
    if type_.text.endswith("UZ"):
        return sign_bit(type_)
    sign = sign_bit(type_) if math.copysign(1, value) < 0 else 0
    if not has_infinity(type_):
        return sign | sign_bit(type_) - 1
    infinity = sign | (1 << exponent) - 1 << mantissa
    return infinity | 1 << mantissa - 1 if math.isnan(value) else infinity
