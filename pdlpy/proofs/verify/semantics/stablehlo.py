"""The elementwise ops of StableHLO. What its specification leaves to an implementation is a gap."""

import operator
from functools import partial

import z3

from pdlpy.ir.types import is_float
from pdlpy.proofs.verify.semantics import bits, casts, floats, integers
from pdlpy.proofs.verify.semantics.elementwise import (
    OVERFLOW,
    ByKind,
    OnValues,
    are_opposite_zeros,
    by_sign,
    checked_absolute,
    checked_difference,
    checked_division,
    checked_shift,
    checked_sum,
    extreme,
    is_boolean,
    library,
    plain,
    rounded,
    unless,
)
from pdlpy.proofs.verify.semantics.formulas import all_of, bit
from pdlpy.proofs.verify.semantics.functions import wrapped_power
from pdlpy.proofs.verify.semantics.options import by_case, has_word
from pdlpy.proofs.verify.semantics.records import Compute, Instance, Trace
from pdlpy.proofs.verify.semantics.scalars import (
    FALSE,
    Formula,
    IllTypedError,
    NotModelledError,
    Scalar,
    converted,
    float_value,
    is_signed,
    sort_of,
    width,
)
from pdlpy.proofs.verify.semantics.small_floats import is_emulated

_INEXACT = "a value that the result's type cannot hold"


def _boolean_sum(op: Instance, trace: Trace, a: Formula, b: Formula) -> Formula:
    """The specification says `or`, but IREE wraps around."""
    return unless(op, trace, a & b == 1, "two operands that are true", a | b, commutes=True)


def _product(op: Instance, trace: Trace, a: Formula, b: Formula) -> Formula:
    overflows = integers.product_overflows(a, b, is_signed(op.operand_types[0]))
    return unless(op, trace, overflows, OVERFLOW, a * b, commutes=True)


def _square(product: OnValues) -> OnValues:
    return lambda op, trace, a: product(op, trace, a, a)


def _negate(op: Instance, trace: Trace, a: Formula) -> Formula:
    """An unsigned number is negated as the signed one with its bits."""
    return unless(op, trace, a == integers.least(a), OVERFLOW, -a)


def _signed_only(function: OnValues) -> OnValues:
    def compute(op: Instance, trace: Trace, a: Formula) -> Formula:
        if not is_signed(op.operand_types[0]):
            raise IllTypedError(f"{op.name} does not take unsigned elements")
        return function(op, trace, a)

    return compute


def _integer_sign(a: Formula) -> Formula:
    return z3.If(a == 0, a, z3.If(a < 0, z3.BitVecVal(-1, a.size()), 1))


def _float_sign(op: Instance, trace: Trace, a: Formula) -> Formula:
    units = (float_value(number, op.operand_types[0]) for number in (-1, 1))
    return z3.If(z3.Or(z3.fpIsNaN(a), z3.fpIsZero(a)), a, z3.If(z3.fpIsNegative(a), *units))


def _integer_power(op: Instance, trace: Trace, base: Formula, exponent: Formula) -> Formula:
    """A power fits if its base is no larger than the root of the limit."""
    size, signed = base.size(), is_signed(op.operand_types[0])
    magnitude = integers.TOTAL["absi"](base) if signed else base
    # IREE reads six bits of the exponent, so that it has 0 to the power of 64 for 1.
    fitting = [z3.ULE(exponent, 1), magnitude == 1, z3.And(base == 0, z3.LShR(exponent, 6) == 0)]
    for power in range(2, size):
        root = _root((1 << size - signed) - 1, power)
        fitting.append(z3.And(exponent == power, z3.ULE(magnitude, root)))
    is_open = z3.Or(z3.Not(z3.Or(fitting)), exponent < 0 if signed else FALSE)
    value = wrapped_power(base, exponent, trace)
    return unless(op, trace, is_open, f"a negative or large exponent, or {OVERFLOW}", value)


def _root(limit: int, power: int) -> int:
    root = 0
    for place in reversed(range(limit.bit_length() // power + 1)):
        if (root | 1 << place) ** power <= limit:
            root |= 1 << place
    return root


def _clamp(maximum: OnValues, minimum: OnValues) -> OnValues:
    return lambda op, trace, low, a, high: minimum(op, trace, maximum(op, trace, a, low), high)


def _compare_integers(op: Instance, trace: Trace, a: Formula, b: Formula) -> Formula:
    def holds(word: str) -> Formula:
        return integers.COMPARISONS[by_sign(word.lower(), op)](a, b)

    return bit(by_case(op, "comparison_direction", holds))


def _compare_floats(op: Instance, trace: Trace, a: Formula, b: Formula) -> Formula:
    def holds(word: str) -> Formula:
        return floats.compared("une" if word == "NE" else f"o{word.lower()}", a, b)

    is_special = z3.Or(floats.has_nan(a, b), are_opposite_zeros(a, b))
    is_open = all_of(has_word(op, "compare_type", "TOTALORDER"), is_special)
    value = bit(by_case(op, "comparison_direction", holds))
    return unless(op, trace, is_open, "NaNs and zeros in a total order", value)


def _convert_integer(op: Instance, trace: Trace, a: Formula) -> Formula:
    (source,), (target,) = op.operand_types, op.result_types
    if is_boolean(target):
        return bit(a != 0)
    size, signed = max(width(source), width(target)) + 1, is_signed(source)
    if is_float(target):
        value = casts.to_float(a, sort_of(target), signed)
        if is_emulated(target):
            value = converted(value, target, z3.RNE())
        elif width(source) <= value.sbits():
            return value
        back = casts.truncated(value, size, signed)
        is_lost = z3.Or(z3.Not(floats.is_finite(value)), back != integers.resized(a, size, signed))
    else:
        value = integers.resized(a, width(target), signed)
        back = integers.resized(value, size, is_signed(target))
        is_lost = z3.simplify(back != integers.resized(a, size, signed))
    return unless(op, trace, is_lost, _INEXACT, value)


def _convert_float(op: Instance, trace: Trace, a: Formula) -> Formula:
    (target,) = op.result_types
    if is_boolean(target):
        return bit(z3.Not(z3.fpIsZero(a)))
    if not is_float(target):
        size, signed = width(target), is_signed(target)
        is_lost = z3.Not(casts.fits(a, size, signed))
        return unless(op, trace, is_lost, _INEXACT, casts.truncated(a, size, signed))
    source = op.operand_types[0]
    if source == target:
        return a
    value = converted(a, target, z3.RNE())
    if not is_emulated(target):  # the specification is silent, but every tool rounds to the nearest
        return value
    in_full = (z3.fpFPToFP(z3.RNE(), number, z3.Float128()) for number in (value, a))
    return unless(op, trace, operator.ne(*in_full), _INEXACT, value)


def _bitcast(op: Instance, trace: Trace) -> list[Scalar]:
    if width(op.operand_types[0]) != width(op.result_types[0]):
        raise NotModelledError(f"{op.name} to another width is not elementwise")
    return bits.bitcast(op, trace)


def _bitwise(function: OnValues) -> ByKind:
    return ByKind(plain(function), plain(function))


def _unrounded(name: str) -> OnValues:
    return plain(floats.UNROUNDED[name])


_OR, _AND = plain(operator.or_), plain(operator.and_)
_MAXIMUM = _OR, extreme("gt"), _unrounded("maximumf")
_MINIMUM = _AND, extreme("lt"), _unrounded("minimumf")
_IN_LIBRARY = "atan2 cbrt cos exp expm1 log log1p logistic rsqrt sin tan tanh"
_of_integers = partial(ByKind, None)

FUNCTIONS: dict[str, Compute] = {
    "add": ByKind(_boolean_sum, checked_sum, rounded("addf")),
    "subtract": ByKind(None, checked_difference, rounded("subf")),
    "multiply": ByKind(_AND, _product, rounded("mulf")),
    "square": ByKind(floats=_square(rounded("mulf"))),
    "divide": ByKind(None, checked_division(operator.truediv, z3.UDiv), rounded("divf")),
    "remainder": ByKind(None, checked_division(z3.SRem, z3.URem), library("remf")),
    "power": ByKind(None, _integer_power, library("powf")),
    "negate": ByKind(None, _negate, plain(z3.fpNeg)),
    "abs": ByKind(None, _signed_only(checked_absolute), plain(z3.fpAbs)),
    "sign": ByKind(None, _signed_only(plain(_integer_sign)), _float_sign),
    "maximum": ByKind(*_MAXIMUM),
    "minimum": ByKind(*_MINIMUM),
    "clamp": ByKind(*map(_clamp, _MAXIMUM, _MINIMUM)),
    "and": _bitwise(operator.and_),
    "or": _bitwise(operator.or_),
    "xor": _bitwise(operator.xor),
    "not": _bitwise(operator.invert),
    "shift_left": _of_integers(checked_shift(operator.lshift)),
    "shift_right_arithmetic": _of_integers(checked_shift(operator.rshift)),
    "shift_right_logical": _of_integers(checked_shift(z3.LShR)),
    "count_leading_zeros": _of_integers(plain(integers.TOTAL["ctlz"])),
    "popcnt": _of_integers(plain(integers.TOTAL["ctpop"])),
    "compare": ByKind(_compare_integers, _compare_integers, _compare_floats),
    "convert": ByKind(_convert_integer, _convert_integer, _convert_float),
    "bitcast_convert": _bitcast,
    "sqrt": ByKind(floats=rounded("sqrt")),
    **{name: ByKind(floats=library(name)) for name in _IN_LIBRARY.split()},
    **{
        name: ByKind(floats=_unrounded(name))
        for name in ("ceil", "floor", "round", "roundeven", "isfinite")
    },
}
