"""Arithmetic on float attributes, with the bits that MLIR's constant folders give.

Each step is done on doubles and then rounded to its type. For a type of at most 24 significant
bits that equals rounding the exact result once, for + - * / and the square root.
"""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute, number_of
from pdlpy.ir.literals.elementwise import constant_of
from pdlpy.ir.literals.numbers import nan_bits
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import Type, is_float

# The others are wider than a double, or have no value for a result that is out of range.
_COMPUTABLE = re.compile(r"b?f16|t?f32|f64|f8E[345]\w+")
_F64 = parse_type("f64")


class NotComputableError(Exception):
    """The operands are not numbers of one type that Python's floats can stand for."""


class FloatValue(NamedTuple):
    """One value of a float type. A NaN keeps its bits, since they are passed on."""

    type: Type
    value: float
    nan_bits: int | None = None

    @property
    def text(self) -> str:
        if math.isfinite(self.value):
            return spell(self.value)
        bits = (
            floats.special_bits(self.type, self.value) if self.nan_bits is None else self.nan_bits
        )
        return f"0x{bits:X}"

    @property
    def has_one_zero(self) -> bool:
        """Such a type uses the bits of -0.0 for its only NaN."""
        return self.type.text.endswith("UZ")


def _rounded(type_: Type, value: float) -> FloatValue:
    nearest = value if math.isnan(value) else floats.round_to(type_, value)
    if math.isnan(nearest):
        return FloatValue(
            type_, math.nan, floats.special_bits(type_, math.copysign(math.nan, value))
        )
    return FloatValue(type_, nearest)


def _from_integer(type_: Type, number: int) -> FloatValue:
    """The bits that a double drops leave a trace in its last one, or rounding twice could err."""
    dropped = abs(number).bit_length() - 53
    if dropped > 0 and type_ != _F64 and number % (1 << dropped):
        number = (number >> dropped | 1) << dropped
    try:
        return _rounded(type_, float(number))
    except OverflowError:
        return _rounded(type_, math.inf if number > 0 else -math.inf)


def _scalar(type_: Type, operand: object) -> FloatValue | None:
    """A plain number takes the type. An attribute must have it already."""
    if type(operand) is int:
        return _from_integer(type_, operand)
    if type(operand) is float:
        return _rounded(type_, operand)
    number = number_of(operand) if isinstance(operand, Attribute) else None
    if number is None or number.type != type_:
        return None
    if math.isnan(number.value):
        return FloatValue(type_, math.nan, nan_bits(number))
    return _rounded(type_, number.value)


def is_computable(type_: Type) -> bool:
    return is_float(type_) and _COMPUTABLE.fullmatch(type_.text) is not None


def rounded(number: object, type_: Type) -> Attribute | None:
    """The nearest value of a float type, or for a shaped type a splat of it."""
    if isinstance(number, Attribute):
        found = number_of(number)
        if found is None or found.type is None or found.value != found.value:
            return None
        if found.kind == "float" and (found.type.bits or 0) > 64:
            return None
        number = found.value
    scalar = _scalar(type_.dtype, number) if is_computable(type_.dtype) else None
    return constant_of(scalar.text, type_) if scalar else None


def compute(operation: Callable[..., FloatValue], *operands: object) -> Attribute | float | None:
    """The result has the type of the attributes among the operands. With none, it is a double."""
    operands = tuple(map(_plain_if_integer, operands))
    types = [operand.type for operand in operands if isinstance(operand, Attribute)]
    shaped = {candidate for candidate in types if candidate and candidate.container}
    type_ = next(iter(shaped or types), _F64)
    if type_ is None or len(shaped) > 1 or not is_computable(type_.dtype):
        raise NotComputableError
    scalars = [_scalar(type_.dtype, operand) for operand in operands]
    if None in scalars:
        raise NotComputableError
    result = operation(*scalars)
    if types:
        return constant_of(result.text, type_)
    return None if math.isnan(result.value) else result.value


def _plain_if_integer(operand: object) -> object:
    number = number_of(operand) if isinstance(operand, Attribute) else None
    return number.value if number and number.kind == "integer" else operand


def _quiet(nan: FloatValue) -> FloatValue:
    assert nan.nan_bits is not None
    if not floats.has_infinity(nan.type):
        return nan
    return nan._replace(nan_bits=nan.nan_bits | floats.special_bits(nan.type, math.nan))


def _binary(
    on_doubles: Callable[[float, float], float], neutral: float | None
) -> Callable[[FloatValue, FloatValue], FloatValue]:
    def operation(first: FloatValue, second: FloatValue) -> FloatValue:
        if neutral is not None and second.value.hex() == neutral.hex():
            return first  # as in MLIR, even a signalling NaN stays as it is
        for scalar in first, second:
            if scalar.nan_bits is not None:
                return _quiet(scalar)
        result = on_doubles(first.value, second.value)
        # The sign of a new NaN depends on the processor. LLVM's is positive.
        return _rounded(first.type, math.nan if math.isnan(result) else result)

    return operation


def _quotient(first: float, second: float) -> float:
    return first / second if second else first * math.copysign(math.inf, second)


def _rest(first: float, second: float) -> float:
    return math.fmod(first, second) if second and math.isfinite(first) else math.nan


def _extreme(
    choose: Callable[..., float], neutral: float
) -> Callable[[FloatValue, FloatValue], FloatValue]:
    def order(value: float) -> tuple[float, float]:
        return value, math.copysign(1, value)  # -0.0 is below 0.0

    of_two = _binary(lambda first, second: choose(first, second, key=order), neutral)
    return lambda first, second: first if first.text == second.text else of_two(first, second)


minimum, maximum = _extreme(min, neutral=math.inf), _extreme(max, neutral=-math.inf)
add = _binary(lambda first, second: first + second, neutral=-0.0)
subtract = _binary(lambda first, second: first - second, neutral=0.0)
multiply = _binary(lambda first, second: first * second, neutral=1.0)
divide = _binary(_quotient, neutral=1.0)
remainder = _binary(_rest, neutral=None)


def _sign_bit(scalar: FloatValue) -> int:
    return 0 if scalar.has_one_zero else floats.sign_bit(scalar.type)


def negate(scalar: FloatValue) -> FloatValue:
    if scalar.nan_bits is None:
        return _rounded(scalar.type, -scalar.value)
    return scalar._replace(nan_bits=scalar.nan_bits ^ _sign_bit(scalar))


def absolute(scalar: FloatValue) -> FloatValue:
    if scalar.nan_bits is None:
        return scalar._replace(value=abs(scalar.value))
    return scalar._replace(nan_bits=scalar.nan_bits & ~_sign_bit(scalar))


def square_root(scalar: FloatValue) -> FloatValue:
    if scalar.nan_bits is not None:
        return _quiet(scalar)
    return _rounded(scalar.type, math.sqrt(scalar.value) if scalar.value >= 0 else math.nan)
