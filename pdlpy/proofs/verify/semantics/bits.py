"""The bits of a float, and the ops that keep them even in a NaN."""

import z3
from attrs import evolve

from pdlpy.ir.types import Type, is_float
from pdlpy.proofs.verify.semantics.formulas import any_of, ite
from pdlpy.proofs.verify.semantics.integers import least
from pdlpy.proofs.verify.semantics.records import Instance, Trace
from pdlpy.proofs.verify.semantics.scalars import (
    FALSE,
    Formula,
    IllTypedError,
    Scalar,
    as_nan,
    ieee_bits,
    of_ieee_bits,
    width,
)


def _is_a_number(scalar: Scalar) -> bool:
    return bool(z3.is_fp_value(scalar.value) and not scalar.value.isNaN())


def _nan_bits(scalar: Scalar, dtype: Type, trace: Trace) -> Formula:
    if scalar.nan_bits is not None and z3.is_true(scalar.has_nan_bits):
        return scalar.nan_bits
    chosen = as_nan(trace.choose(z3.BitVecSort(width(dtype))), dtype)
    return chosen if scalar.nan_bits is None else ite(scalar.has_nan_bits, scalar.nan_bits, chosen)


def bits_of(scalar: Scalar, dtype: Type, trace: Trace) -> Formula:
    value = scalar.value
    if not is_float(dtype):
        return value
    if _is_a_number(scalar):
        return z3.simplify(ieee_bits(value, dtype))
    nan_bits = _nan_bits(scalar, dtype, trace)
    if dtype.text != "f80" and value.eq(of_ieee_bits(nan_bits, dtype)):
        return nan_bits  # it was made from them
    return z3.If(z3.fpIsNaN(value), nan_bits, ieee_bits(value, dtype))


def bitcast(op: Instance, trace: Trace) -> list[Scalar]:
    (operand,), (target,) = op.operands, op.result_types
    if op.operand_types[0] == target:
        return [operand]
    bits = bits_of(operand, op.operand_types[0], trace)
    if is_float(target):
        return [Scalar(of_ieee_bits(bits, target), operand.poison, bits)]
    return [Scalar(bits, operand.poison)]


def negated(scalar: Scalar) -> Scalar:
    bits = scalar.nan_bits
    flipped = None if bits is None else bits ^ least(bits)
    return evolve(scalar, value=z3.fpNeg(scalar.value), nan_bits=flipped)


def absolute(scalar: Scalar) -> Scalar:
    bits = scalar.nan_bits
    cleared = None if bits is None else bits & ~least(bits)
    return evolve(scalar, value=z3.fpAbs(scalar.value), nan_bits=cleared)


def copysign(op: Instance, trace: Trace, magnitude: Scalar, sign: Scalar) -> Scalar:
    is_negative = z3.fpIsNegative(sign.value)
    if not _is_a_number(sign):
        nan_is_negative = _nan_bits(sign, op.operand_types[1], trace) < 0
        is_negative = z3.If(z3.fpIsNaN(sign.value), nan_is_negative, is_negative)
    return picked(is_negative, negated(absolute(magnitude)), absolute(magnitude))


def picked(condition: Formula, then: Scalar, otherwise: Scalar) -> Scalar:
    value = ite(condition, then.value, otherwise.value)
    poison = ite(condition, then.poison, otherwise.poison)
    known = [arm.nan_bits for arm in (then, otherwise) if arm.nan_bits is not None]
    if not known:
        return Scalar(value, poison)
    fixed = [
        FALSE if arm.nan_bits is None and not _is_a_number(arm) else arm.has_nan_bits
        for arm in (then, otherwise)
    ]
    return Scalar(value, poison, ite(condition, known[0], known[-1]), ite(condition, *fixed))


def select(op: Instance, trace: Trace) -> list[Scalar]:
    if op.operand_types[0].text != "i1" or len({*op.operand_types[1:], *op.result_types}) > 1:
        raise IllTypedError(f"{op.name} needs an i1, and two values of its result's type")
    condition, then, otherwise = op.operands
    result = picked(condition.value == 1, then, otherwise)
    return [evolve(result, poison=any_of(condition.poison, result.poison))]
