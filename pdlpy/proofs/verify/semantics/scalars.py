"""Integers and floats for z3, and the way to them from attributes and back."""

from __future__ import annotations

import math
import struct
from functools import cache, lru_cache
from typing import Any

import z3

from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals import numbers
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import Type, dense, is_float, is_integer
from pdlpy.proofs.verify.semantics import small_floats
from pdlpy.proofs.verify.semantics.small_floats import is_emulated
from pdlpy.records import frozen
from pdlpy.rules.builtins.bitwise import INDEX_BITS

Formula = Any  # an expression of z3, which has no type annotations

_WIDEST = 2048
TRUE, FALSE = z3.BoolVal(True), z3.BoolVal(False)


class NotModelledError(Exception):
    """Nothing can be proved of this. The message says what it is."""


class IllTypedError(NotModelledError):
    """The op's specification rules out these types, though its signature lets them pass."""


@frozen
class Scalar:
    """One value, or one element of a vector or tensor. If it is poison, `value` means nothing."""

    value: Formula
    poison: Formula = FALSE
    # z3 has one NaN. Where the bits that it would have are fixed, as for an input, these are they.
    nan_bits: Formula | None = None
    has_nan_bits: Formula = TRUE  # when `nan_bits` count: a select may know those of one arm only


def is_modelled(dtype: Type) -> bool:
    is_sized = is_integer(dtype) and 0 < (dtype.bits or 0) <= _WIDEST
    return is_sized or dtype.text == "index" or is_float(dtype)


def width(dtype: Type) -> int:
    return dtype.bits or INDEX_BITS


@cache
def sort_of(dtype: Type) -> Formula:
    if not is_modelled(dtype):
        raise NotModelledError(f"values of type {dtype} are not modelled")
    if not is_float(dtype):
        return z3.BitVecSort(width(dtype))
    if is_emulated(dtype):
        return small_floats.CARRIER
    return z3.FPSort(floats.fields(dtype).exponent, floats.precision(dtype))


def as_nan(bits: Formula, dtype: Type) -> Formula:
    """Any bits, turned into those of a NaN. Each NaN can come out."""
    if not floats.has_infinity(dtype):
        return z3.If(bits < 0, *(_nan_of_sign(sign, dtype) for sign in (-1, 1)))
    fraction = (1 << floats.precision(dtype) - 1) - 1
    infinity, usual = (floats.special_bits(dtype, special) for special in (math.inf, math.nan))
    return z3.If(bits & fraction == 0, bits | usual, bits | infinity)


def _nan_of_sign(sign: int, dtype: Type) -> Formula:
    return z3.BitVecVal(floats.special_bits(dtype, math.copysign(math.nan, sign)), width(dtype))


@lru_cache(maxsize=4096)
def unknown(name: str, dtype: Type, may_be_poison: bool = True) -> Scalar:
    """Any value of the type."""
    poison = z3.Bool(f"{name}.poison") if may_be_poison else FALSE
    if is_emulated(dtype):
        bits = z3.BitVec(name, width(dtype))
        return Scalar(small_floats.from_bits(bits, dtype), poison, as_nan(bits, dtype))
    nan_bits = as_nan(z3.BitVec(f"{name}.nan", width(dtype)), dtype) if is_float(dtype) else None
    return Scalar(z3.Const(name, sort_of(dtype)), poison, nan_bits)


def float_value(number: float, dtype: Type) -> Formula:
    """The nearest value of a float type."""
    number = floats.round_to(dtype, float(number)) if is_emulated(dtype) else number
    return z3.simplify(z3.fpFPToFP(z3.RNE(), _double(number), sort_of(dtype)))


def converted(value: Formula, dtype: Type, mode: Formula) -> Formula:
    """A float of any sort, rounded to this type."""
    # Widening is exact. z3 takes minutes to see that, if it is followed by narrowing.
    if z3.is_app_of(value, z3.Z3_OP_FPA_TO_FP) and z3.is_fp(old := value.children()[-1]):
        value = old if old.ebits() <= value.ebits() and old.sbits() <= value.sbits() else value
    if value.sort() == sort_of(dtype) and not is_emulated(dtype):
        return value
    if is_emulated(dtype):
        return small_floats.rounded(value, dtype, mode)
    return z3.fpFPToFP(mode, value, sort_of(dtype))


def is_subnormal(value: Formula, dtype: Type) -> Formula:
    if not is_emulated(dtype):
        return z3.fpIsSubnormal(value)
    _, mantissa, _ = floats.fields(dtype)
    least_normal = float_value(floats.from_bits(dtype, 1 << mantissa if mantissa else 0), dtype)
    return z3.And(z3.Not(z3.fpIsZero(value)), z3.fpLT(z3.fpAbs(value), least_normal))


def ieee_bits(value: Formula, dtype: Type) -> Formula:
    """Of a float that is no NaN."""
    if is_emulated(dtype):
        return small_floats.to_bits(value, dtype)
    bits = z3.fpToIEEEBV(value)
    if dtype.text != "f80":
        return bits
    leading = z3.If(z3.Extract(77, 63, bits) == 0, z3.BitVecVal(0, 1), z3.BitVecVal(1, 1))
    return z3.Concat(z3.Extract(78, 63, bits), leading, z3.Extract(62, 0, bits))


def of_ieee_bits(bits: Formula, dtype: Type) -> Formula:
    if dtype.text == "f80":
        raise NotModelledError("not all bits are those of an f80")
    if is_emulated(dtype):
        return small_floats.from_bits(bits, dtype)
    return z3.fpBVToFP(bits, sort_of(dtype))


def _double(number: float) -> Formula:
    (bits,) = struct.unpack("<Q", struct.pack("<d", number))
    return z3.fpBVToFP(z3.BitVecVal(bits, 64), z3.Float64())


def known(number: Attribute) -> Scalar:
    """The value of an integer or float attribute."""
    assert number.type is not None
    if number.kind == "integer":
        return Scalar(z3.BitVecVal(number.value, sort_of(number.type)))
    nan_bits = None
    if math.isnan(number.value):
        nan_bits = z3.BitVecVal(numbers.nan_bits(number), width(number.type))
    elif (bits := numbers.wide_bits(number)) is not None:
        if number.type.text == "f80":
            bits = bits >> 64 << 63 | bits & (1 << 63) - 1  # without its leading bit
        sort = sort_of(number.type)
        pattern = z3.BitVecVal(bits, sort.ebits() + sort.sbits())
        return Scalar(z3.simplify(z3.fpBVToFP(pattern, sort)))
    return Scalar(float_value(number.value, number.type), FALSE, nan_bits)


def number_in(value: Formula, dtype: Type) -> int | float:
    """The Python number of a formula with no unknowns. An integer is read as `int(a)` reads it."""
    if is_float(dtype):
        if z3.is_true(z3.simplify(z3.fpIsNaN(value))):
            return math.nan
        return floats.from_bits(dtype, z3.simplify(ieee_bits(value, dtype)).as_long())
    bits = z3.simplify(value)
    return int(bits.as_signed_long() if is_signed(dtype) else bits.as_long())


def is_signed(dtype: Type) -> bool:
    """Whether `int(a)` and the tensor dialects read such an integer with a sign."""
    return not (dtype.text == "i1" or dtype.text.startswith("ui"))


def digits_of(scalar: Scalar, dtype: Type) -> str:
    """As an attribute spells a value with no unknowns."""
    number = number_in(scalar.value, dtype)
    if is_float(dtype) and width(dtype) > 64 and not math.isnan(number):
        return f"0x{z3.simplify(ieee_bits(scalar.value, dtype)).as_long():X}"
    if math.isfinite(number):
        return spell(bool(number) if dtype.text == "i1" else number)
    has_bits = scalar.nan_bits is not None and z3.is_true(z3.simplify(scalar.has_nan_bits))
    if math.isnan(number) and has_bits:
        return f"0x{z3.simplify(scalar.nan_bits).as_long():X}"
    return f"0x{floats.special_bits(dtype, number):X}"


def attribute_of(scalar: Scalar, type_: Type) -> Attribute:
    """A number, or for a shaped type a splat."""
    digits = digits_of(scalar, type_.dtype)
    return parse_attribute(digits if type_.text == "i1" else dense(digits, type_))
