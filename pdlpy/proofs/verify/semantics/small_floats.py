"""The floats of 8 bits or fewer that z3 cannot compute in: most do not follow IEEE 754.

Their values are held exactly in a wider float, the carrier. An op is computed there and its result
is rounded, which for + - * / and the square root equals rounding the exact result once.
"""

import math
from functools import cache
from typing import Any

import z3

from pdlpy.ir import floats
from pdlpy.ir.types import Type, is_float

CARRIER = z3.FPSort(10, 17)  # which has each integer up to the largest of these floats
_CARRIER_BIAS = (1 << CARRIER.ebits() - 1) - 1
Formula = Any  # an expression of z3, which has no type annotations


@cache
def is_emulated(dtype: Type) -> bool:
    if not is_float(dtype):
        return False
    return not floats.has_infinity(dtype) or floats.fields(dtype).exponent > floats.precision(dtype)


def _as_ieee(dtype: Type) -> Formula:
    """For a type with infinities. z3 can convert to and from this, but not add in it."""
    return z3.FPSort(floats.fields(dtype).exponent, floats.precision(dtype))


def _number(value: float, sort: Formula = CARRIER) -> Formula:
    if not math.isfinite(value) or value == 0:
        return z3.FPVal(value, sort)
    return z3.simplify(z3.fpRealToFP(z3.RNE(), z3.RatVal(*value.as_integer_ratio()), sort))


def rounded(value: Formula, dtype: Type, mode: Formula) -> Formula:
    """A float of any sort, as `floats.round_to` has it. With no NaN to give, it gives a zero."""
    exponent, mantissa, bias = floats.fields(dtype)
    if floats.has_infinity(dtype):
        return z3.fpFPToFP(mode, z3.fpFPToFP(mode, value, _as_ieee(dtype)), CARRIER)
    if not mantissa:
        return _power_of_two(value, dtype)
    roomy = z3.FPSort(max(value.ebits(), CARRIER.ebits()) + 1, max(value.sbits(), CARRIER.sbits()))
    value = z3.fpFPToFP(mode, value, roomy)
    if mantissa == 1:  # z3 has no float so short
        return _in_range(z3.fpFPToFP(mode, _by_binade(value, dtype, mode), CARRIER), dtype)
    # Scaled so, the type's subnormal numbers are those of an IEEE type with room for its largest.
    ieee = z3.FPSort(exponent + 1, mantissa + 1)
    power = bias + 1 - (1 << exponent)
    nearest = z3.fpFPToFP(mode, z3.fpFPToFP(mode, _scaled(value, power), ieee), CARRIER)
    return _in_range(_scaled(nearest, -power), dtype)


def _by_binade(value: Formula, dtype: Type, mode: Formula) -> Formula:
    """Between two powers of two, a float is a whole number of steps."""
    exponent, mantissa, bias = floats.fields(dtype)
    nearest = value
    for power in reversed(range(1 - bias, (1 << exponent) - bias)):
        steps = z3.fpRoundToIntegral(mode, _scaled(value, mantissa - power))
        is_below = z3.fpLT(z3.fpAbs(value), _number(2.0 ** (power + 1), value.sort()))
        nearest = z3.If(is_below, _scaled(steps, power - mantissa), nearest)
    return nearest


def _in_range(value: Formula, dtype: Type) -> Formula:
    largest = _number(floats.largest(dtype))
    if dtype.text.endswith("UZ"):
        value = z3.If(z3.fpIsZero(value), _number(0.0), value)
    if floats.has_nan(dtype):
        return z3.If(z3.fpGT(z3.fpAbs(value), largest), _number(math.nan), value)
    saturated = z3.If(z3.fpIsNegative(value), z3.fpNeg(largest), largest)
    finite = z3.If(z3.fpGT(z3.fpAbs(value), largest), saturated, value)
    return z3.If(z3.fpIsNaN(value), _number(0.0), finite)


def _power_of_two(value: Formula, dtype: Type) -> Formula:
    """The value if the type has it, and else a NaN."""
    near = z3.fpFPToFP(z3.RNE(), value, CARRIER)
    has_no_fraction = z3.Extract(CARRIER.sbits() - 2, 0, z3.fpToIEEEBV(near)) == 0
    is_exact = z3.fpFPToFP(z3.RNE(), near, value.sort()) == value
    least, largest = _number(floats.from_bits(dtype, 0)), _number(floats.largest(dtype))
    is_there = z3.And(z3.fpLEQ(least, near), z3.fpLEQ(near, largest), has_no_fraction, is_exact)
    return z3.If(is_there, near, _number(math.nan))


def is_unspecified(value: Formula, dtype: Type, mode: Formula) -> Formula | None:
    """Where MLIR's folder and its lowerings differ on what the type makes of the value."""
    if not floats.fields(dtype).mantissa:
        return z3.And(z3.Not(z3.fpIsNaN(value)), z3.fpIsNaN(rounded(value, dtype, mode)))
    return None if floats.has_nan(dtype) else z3.fpIsNaN(value)


def from_bits(bits: Formula, dtype: Type) -> Formula:
    exponent, mantissa, bias = floats.fields(dtype)
    if floats.has_infinity(dtype):
        return z3.fpFPToFP(z3.RNE(), z3.fpBVToFP(bits, _as_ieee(dtype)), CARRIER)
    if mantissa:
        # With one more bit at each end, they are the bits of an IEEE float that is scaled.
        zero, size = z3.BitVecVal(0, 1), bits.size()
        sign, rest = z3.Extract(size - 1, size - 1, bits), z3.Extract(size - 2, 0, bits)
        ieee = z3.fpBVToFP(z3.Concat(sign, zero, rest, zero), z3.FPSort(exponent + 1, mantissa + 2))
        value = _scaled(z3.fpFPToFP(z3.RNE(), ieee, CARRIER), (1 << exponent) - 1 - bias)
    else:
        biased = z3.ZeroExt(CARRIER.ebits() - exponent + 1, bits) + _CARRIER_BIAS - bias
        value = z3.fpBVToFP(z3.Concat(biased, z3.BitVecVal(0, CARRIER.sbits() - 1)), CARRIER)
    nans = {floats.special_bits(dtype, math.copysign(math.nan, sign)) for sign in (1.0, -1.0)}
    is_nan = z3.Or([bits == nan for nan in nans if floats.has_nan(dtype)])
    return z3.If(is_nan, _number(math.nan), value)


def _scaled(value: Formula, power: int) -> Formula:
    """Times a power of two, by its exponent alone. z3 takes far longer over a multiplier."""
    step = z3.BitVecVal(power << value.sbits() - 1, value.ebits() + value.sbits())
    moved = z3.fpBVToFP(z3.fpToIEEEBV(value) + step, value.sort())
    return z3.If(z3.fpIsNormal(value), moved, value)


def to_bits(value: Formula, dtype: Type) -> Formula:
    """Of a value that is no NaN."""
    exponent, mantissa, bias = floats.fields(dtype)
    if floats.has_infinity(dtype):
        return z3.fpToIEEEBV(z3.fpFPToFP(z3.RNE(), value, _as_ieee(dtype)))
    if not mantissa:
        biased = z3.LShR(z3.fpToIEEEBV(value), CARRIER.sbits() - 1) - (_CARRIER_BIAS - bias)
        return z3.Extract(exponent - 1, 0, biased)
    scaled = _scaled(value, bias + 1 - (1 << exponent))
    bits = z3.fpToIEEEBV(z3.fpFPToFP(z3.RNE(), scaled, z3.FPSort(exponent + 1, mantissa + 2)))
    top = bits.size() - 1
    return z3.Concat(z3.Extract(top, top, bits), z3.Extract(top - 2, 1, bits))
