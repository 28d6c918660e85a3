"""The float ops whose results IEEE 754 fixes. The names are those of arith and math."""

from collections.abc import Callable
from functools import partial

import z3

from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics import bits
from pdlpy.proofs.verify.semantics.fast_math import Strict, with_fast_math
from pdlpy.proofs.verify.semantics.formulas import (
    all_of,
    any_of,
    bit,
    first_that_holds,
    in_order,
    is_plainly_not_zero,
    uninterpreted,
    values_of,
)
from pdlpy.proofs.verify.semantics.options import by_case, has_word
from pdlpy.proofs.verify.semantics.records import Compute, Gap, Instance, Trace
from pdlpy.proofs.verify.semantics.scalars import (
    FALSE,
    TRUE,
    Formula,
    Scalar,
    is_subnormal,
    sort_of,
)
from pdlpy.proofs.verify.semantics.small_floats import is_emulated

_ROUNDINGS = {
    "": z3.RNE(),
    "to_nearest_even": z3.RNE(),
    "downward": z3.RTN(),
    "upward": z3.RTP(),
    "toward_zero": z3.RTZ(),
    "to_nearest_away": z3.RNA(),
}


def rounding_of(op: Instance) -> Formula:
    if "roundingmode" not in op.attributes:
        return z3.RNE()
    return by_case(op, "roundingmode", _ROUNDINGS.__getitem__)


def has_nan(*values: Formula) -> Formula:
    return any_of(*map(z3.fpIsNaN, values))


def is_finite(value: Formula) -> Formula:
    return z3.Not(z3.Or(z3.fpIsNaN(value), z3.fpIsInf(value)))


_ORDERED: dict[str, Callable[[Formula, Formula], Formula]] = {
    "eq": lambda a, b: z3.fpEQ(*in_order(a, b)),
    "gt": lambda a, b: z3.fpLT(b, a),
    "ge": lambda a, b: z3.fpLEQ(b, a),
    "lt": z3.fpLT,
    "le": z3.fpLEQ,
    "ne": lambda a, b: z3.Or(z3.fpLT(a, b), z3.fpLT(b, a)),
}


def compared(predicate: str, a: Formula, b: Formula) -> Formula:
    """By a predicate of `arith.cmpf`."""
    unordered = has_nan(a, b)
    plain = {"false": FALSE, "true": TRUE, "uno": unordered, "ord": z3.Not(unordered)}
    if predicate in plain:
        return plain[predicate]
    ordered = _ORDERED[predicate[1:]](a, b)
    return ordered if predicate.startswith("o") else z3.Or(unordered, ordered)


def _compare(op: Instance, trace: Trace, a: Scalar, b: Scalar) -> Scalar:
    return Scalar(bit(by_case(op, "predicate", lambda word: compared(word, a.value, b.value))))


def _extreme(is_maximum: bool, skips_nan: bool, a: Formula, b: Formula) -> Formula:
    """With -0 less than +0."""
    a, b = in_order(a, b)
    is_less = z3.Or(z3.fpLT(a, b), z3.And(z3.fpIsNegative(a), z3.fpIsPositive(b)))
    low, high = (b, a) if is_maximum else (a, b)
    nans = [(z3.fpIsNaN(a), b if skips_nan else a), (z3.fpIsNaN(b), a if skips_nan else b)]
    return first_that_holds([*nans, (is_less, low)], high)


def _extreme_of_either_zero(
    is_maximum: bool, op: Instance, trace: Trace, *operands: Scalar
) -> Scalar:
    a, b = in_order(*values_of(operands))
    usual = _extreme(is_maximum, True, a, b)
    if a.eq(b) or any(map(is_plainly_not_zero, (a, b))):
        return Scalar(usual)
    takes_other = z3.And(z3.fpIsZero(a), z3.fpIsZero(b), trace.choose(z3.BoolSort()))
    return Scalar(z3.If(takes_other, _extreme(not is_maximum, True, a, b), usual))


def flushed(value: Formula, dtype: Type) -> Formula:
    zeros = z3.fpMinusZero(value.sort()), z3.fpPlusZero(value.sort())
    return z3.If(is_subnormal(value, dtype), z3.If(z3.fpIsNegative(value), *zeros), value)


def _is_normal(op: Instance, trace: Trace, operand: Scalar) -> Scalar:
    is_tiny = is_subnormal(operand.value, op.operand_types[0])
    return Scalar(bit(z3.And(z3.fpIsNormal(operand.value), z3.Not(is_tiny))))


def _clamped(op: Instance, trace: Trace, *operands: Scalar) -> Scalar:
    """MLIR 22 has the bounds the other way round than their names say, and IREE 3.14 has not."""
    value, low, high = values = values_of(operands)
    as_named = _extreme(True, False, _extreme(False, False, value, high), low)
    turned = _extreme(True, False, _extreme(False, False, value, low), high)
    trace.gaps.append(Gap(as_named != turned, "versions of MLIR disagree on math.clampf"))
    return Scalar(z3.If(as_named == turned, turned, uninterpreted("clampf", values, value.sort())))


# These take a rounding mode, and then the operands.
ROUNDED: dict[str, Callable[..., Formula]] = {
    "addf": lambda mode, a, b: z3.fpAdd(mode, *in_order(a, b)),
    "subf": z3.fpSub,
    "mulf": lambda mode, a, b: z3.fpMul(mode, *in_order(a, b)),
    "divf": z3.fpDiv,
    "sqrt": z3.fpSqrt,
    "fma": lambda mode, a, b, c: z3.fpFMA(mode, *in_order(a, b), c),
}
UNROUNDED: dict[str, Callable[..., Formula]] = {
    "maximumf": partial(_extreme, True, False),
    "minimumf": partial(_extreme, False, False),
    "maximumnumf": partial(_extreme, True, True),
    "minimumnumf": partial(_extreme, False, True),
    "ceil": partial(z3.fpRoundToIntegral, z3.RTP()),
    "floor": partial(z3.fpRoundToIntegral, z3.RTN()),
    "trunc": partial(z3.fpRoundToIntegral, z3.RTZ()),
    "round": partial(z3.fpRoundToIntegral, z3.RNA()),
    "roundeven": partial(z3.fpRoundToIntegral, z3.RNE()),
    "isnan": lambda a: bit(z3.fpIsNaN(a)),
    "isinf": lambda a: bit(z3.fpIsInf(a)),
    "isfinite": lambda a: bit(is_finite(a)),
}


def _rounded(
    function: Callable[..., Formula], op: Instance, trace: Trace, *operands: Scalar
) -> Scalar:
    return Scalar(function(rounding_of(op), *values_of(operands)))


def _sum(name: str, op: Instance, trace: Trace, a: Scalar, b: Scalar) -> Scalar:
    """Zeros that cancel give -0 when rounding downward, but MLIR's folder gives +0."""
    result = _rounded(ROUNDED[name], op, trace, a, b)
    is_downward = has_word(op, "roundingmode", "downward")
    if z3.is_false(is_downward) or any(map(is_plainly_not_zero, (a.value, b.value))):
        return result
    x, y = in_order(a.value, b.value)
    cancel = z3.And(z3.fpIsZero(x), z3.fpIsZero(y), x != y if name == "addf" else x == y)
    is_folded = all_of(is_downward, cancel, trace.choose(z3.BoolSort()))
    return Scalar(z3.If(is_folded, z3.fpPlusZero(x.sort()), result.value))


def _unrounded(
    function: Callable[..., Formula], op: Instance, trace: Trace, *operands: Scalar
) -> Scalar:
    return Scalar(function(*values_of(operands)))


def _fused(op: Instance, trace: Trace, *operands: Scalar) -> Scalar:
    values = values_of(operands)
    if is_emulated(op.result_types[0]):  # the sum can have more bits than the carrier
        values = [z3.fpFPToFP(z3.RNE(), value, z3.Float64()) for value in values]
    return Scalar(ROUNDED["fma"](rounding_of(op), *values))


def _converted(op: Instance, trace: Trace, operand: Scalar) -> Scalar:
    return Scalar(to_result(operand.value, op.result_types[0], rounding_of(op)))


def to_result(value: Formula, dtype: Type, mode: Formula) -> Formula:
    """`table.results_of` rounds each result of a small type, and twice would be wrong."""
    return value if is_emulated(dtype) else z3.fpFPToFP(mode, value, sort_of(dtype))


_STRICT: dict[str, Strict] = {
    **{name: partial(_rounded, function) for name, function in ROUNDED.items()},
    **{name: partial(_unrounded, function) for name, function in UNROUNDED.items()},
    "addf": partial(_sum, "addf"),
    "subf": partial(_sum, "subf"),
    "maxnumf": partial(_extreme_of_either_zero, True),
    "minnumf": partial(_extreme_of_either_zero, False),
    "negf": lambda op, trace, a: bits.negated(a),
    "absf": lambda op, trace, a: bits.absolute(a),
    "copysign": bits.copysign,
    "flush_denormals": lambda op, trace, a: Scalar(flushed(a.value, op.operand_types[0])),
    "isnormal": _is_normal,
    "clampf": _clamped,
    "fma": _fused,
    "convertf": _converted,
    "cmpf": _compare,
}
_SIGNED_ZEROS = {"divf": (1,), "copysign": (1,)}

FUNCTIONS: dict[str, Compute] = {
    name: partial(with_fast_math, strict, signed_zeros=_SIGNED_ZEROS.get(name, ()))
    for name, strict in _STRICT.items()
}
