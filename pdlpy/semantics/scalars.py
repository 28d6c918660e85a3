"""Integers and floats for z3, and the way to them from attributes and back."""

from __future__ import annotations

import math
import struct
from typing import Any, NamedTuple

import z3

from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals import numbers
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import Type, is_float, is_integer
from pdlpy.rules.builtins.bitwise import INDEX_BITS

Formula = Any  # an expression of z3, which has no type annotations

# Bits of exponent and of significand. These follow IEEE 754, as z3's floats do.
_FLOATS = {"f16": (5, 11), "bf16": (8, 8), "f32": (8, 24), "f64": (11, 53)}
_WIDEST = 256
TRUE, FALSE = z3.BoolVal(True), z3.BoolVal(False)


class NotModelledError(Exception):
    """Nothing can be proved of this. The message says what it is."""


class IllTypedError(NotModelledError):
    """The op's specification rules out these types, though its signature lets them pass."""


class Scalar(NamedTuple):
    """One value, or one element of a vector or tensor. If it is poison, `value` means nothing."""

    value: Formula
    poison: Formula = FALSE
    # z3 has one NaN. Where the bits that it would have are fixed, as for an input, these are they.
    nan_bits: Formula | None = None
    has_nan_bits: Formula = TRUE  # when `nan_bits` count: a select may know those of one arm only


def is_modelled(dtype: Type) -> bool:
    is_sized = is_integer(dtype) and 0 < (dtype.bits or 0) <= _WIDEST
    return is_sized or dtype.text == "index" or dtype.text in _FLOATS


def width(dtype: Type) -> int:
    return dtype.bits or INDEX_BITS


def sort_of(dtype: Type) -> Formula:
    if not is_modelled(dtype):
        raise NotModelledError(f"values of type {dtype} are not modelled")
    return z3.FPSort(*_FLOATS[dtype.text]) if is_float(dtype) else z3.BitVecSort(width(dtype))


def as_nan(bits: Formula, dtype: Type) -> Formula:
    """Any bits, turned into those of a NaN. Each NaN can come out."""
    fraction = (1 << _FLOATS[dtype.text][1] - 1) - 1
    infinity, usual = (floats.special_bits(dtype, one) for one in (math.inf, math.nan))
    return z3.If(bits & fraction == 0, bits | usual, bits | infinity)


def unknown(name: str, dtype: Type, may_be_poison: bool = True) -> Scalar:
    """Any value of the type."""
    poison = z3.Bool(f"{name}.poison") if may_be_poison else FALSE
    nan_bits = as_nan(z3.BitVec(f"{name}.nan", width(dtype)), dtype) if is_float(dtype) else None
    return Scalar(z3.Const(name, sort_of(dtype)), poison, nan_bits)


def float_value(number: float, dtype: Type) -> Formula:
    """The nearest value of a float type."""
    exact = z3.fpFPToFP(z3.RNE(), _double(number), sort_of(dtype))
    return z3.simplify(exact)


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
    return Scalar(float_value(number.value, number.type), FALSE, nan_bits)


def number_in(value: Formula, dtype: Type) -> int | float:
    """The Python number of a formula with no unknowns. An integer is read as `int(a)` reads it."""
    if is_float(dtype):
        if z3.is_true(z3.simplify(z3.fpIsNaN(value))):
            return math.nan
        return floats.from_bits(dtype, z3.simplify(z3.fpToIEEEBV(value)).as_long())
    bits = z3.simplify(value)
    return int(bits.as_long() if reads_unsigned(dtype) else bits.as_signed_long())


def reads_unsigned(dtype: Type) -> bool:
    return dtype.text == "i1" or dtype.text.startswith("ui")


def digits_of(scalar: Scalar, dtype: Type) -> str:
    """As an attribute spells a value with no unknowns."""
    number = number_in(scalar.value, dtype)
    if math.isfinite(number):
        return spell(bool(number) if dtype.text == "i1" else number)
    has_bits = scalar.nan_bits is not None and z3.is_true(z3.simplify(scalar.has_nan_bits))
    if math.isnan(number) and has_bits:
        return f"0x{z3.simplify(scalar.nan_bits).as_long():X}"
    return f"0x{floats.special_bits(dtype, number):X}"


def attribute_of(scalar: Scalar, type_: Type) -> Attribute:
    """A number, or for a shaped type a splat."""
    digits = digits_of(scalar, type_.dtype)
    if type_.container:
        return parse_attribute(f"dense<{digits}> : {type_}")
    return parse_attribute(digits if type_.text == "i1" else f"{digits} : {type_}")
