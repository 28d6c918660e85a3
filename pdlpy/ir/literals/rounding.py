"""Rounds a constant of any size to another float type, each element once and to the nearest."""

from __future__ import annotations

import math
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.dense import DenseElements
from pdlpy.ir.literals.elementwise import constant_of, nested
from pdlpy.ir.literals.numbers import exact_value, number_attribute
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import Type, is_float

if TYPE_CHECKING:
    from fractions import Fraction


def nearest(constant: Attribute, type_: Type) -> Attribute | None:
    """`type_` has the constant's shape. None if an element has no such value, as a NaN in f4."""
    old, new, contents = constant.type, type_.dtype, constant.contents
    if old is None or old.shape != type_.shape or not (is_float(old.dtype) and is_float(new)):
        return None
    if constant.kind == "float":
        bits = _nearest_bits(new, exact_value(constant))
        return None if bits is None else constant_of(_digits(new, bits), type_)
    if not isinstance(contents, DenseElements):
        return None
    rounded = list(map(cache(partial(_of_text, old.dtype, new)), contents.written()))
    elements = [bits for bits in rounded if bits is not None]
    if len(elements) < len(rounded):
        return None
    if len(set(elements)) <= 1:
        return constant_of(_digits(new, elements[0]) if elements else "", type_)
    if contents.as_hex() and new.bits in (8, 16, 32, 64):  # so weights stay compact
        data = b"".join([bits.to_bytes(new.bits // 8, "little") for bits in elements])
        return constant_of(f'"0x{data.hex().upper()}"', type_)
    shape = [size or 0 for size in type_.shape or ()]
    return constant_of(nested([_digits(new, bits) for bits in elements], shape), type_)


def _of_text(old: Type, new: Type, digits: str) -> int | None:
    if digits.startswith("0x"):
        return _nearest_bits(new, floats.exactly(old, int(digits, 16)))
    return _nearest_bits(new, exact_value(number_attribute(digits, digits.replace(" ", ""), old)))


def _nearest_bits(type_: Type, value: float | Fraction) -> int | None:
    if isinstance(value, float) and math.isnan(value) and not floats.has_nan(type_):
        return None
    if (type_.bits or 0) > 64 and (not isinstance(value, float) or math.isfinite(value)):
        return floats.nearest_bits(type_, _exact_decimal(value))
    if not isinstance(value, float):
        value = floats.nearest_double(value) if type_.bits == 64 else _to_odd(value)
    return floats.bits_of(type_, floats.round_to(type_, value))


def _to_odd(value: Fraction) -> float:
    """A double from which any narrower type rounds as it would from the value itself."""
    near = floats.nearest_double(value)
    if math.isinf(near) or near == value or int(near / math.ulp(near)) % 2:
        return near
    return math.nextafter(near, math.inf if value > near else -math.inf)


def _exact_decimal(value: float | Fraction) -> str:
    from decimal import Decimal

    if isinstance(value, float):
        return str(Decimal(value))
    places = value.denominator.bit_length() - 1
    return f"{Decimal(value.numerator * 5**places)}e-{places}"


@lru_cache(maxsize=1024)
def _digits(type_: Type, bits: int) -> str:
    """The shortest decimal that is this value, where there is one."""
    value = floats.exactly(type_, bits)
    if not isinstance(value, float) or not math.isfinite(value) or (type_.bits or 0) > 64:
        return f"0x{bits:X}"
    return spell(floats.shortest(type_, value))
