"""Casts to and from integers."""

from functools import partial

import z3

from pdlpy.proofs.verify.semantics.bits import bitcast
from pdlpy.proofs.verify.semantics.formulas import all_of, any_of
from pdlpy.proofs.verify.semantics.integers import resized
from pdlpy.proofs.verify.semantics.options import has_flag, is_present
from pdlpy.proofs.verify.semantics.records import Compute, Instance, Trace
from pdlpy.proofs.verify.semantics.scalars import Formula, Scalar, sort_of, width


def _operand_poison(op: Instance) -> Formula:
    (operand,) = op.operands
    return any_of(operand.poison, all_of(is_present(op, "nonNeg"), operand.value < 0))


def _resize(signed: bool, op: Instance, trace: Trace) -> list[Scalar]:
    value = op.operands[0].value
    result = resized(value, width(op.result_types[0]), signed)
    lost = (
        all_of(has_flag(op, "overflowFlags", flag), resized(result, value.size(), sign) != value)
        for flag, sign in (("nsw", True), ("nuw", False))
    )
    return [Scalar(result, any_of(_operand_poison(op), *lost))]


def to_float(value: Formula, sort: Formula, signed: bool) -> Formula:
    return (z3.fpSignedToFP if signed else z3.fpUnsignedToFP)(z3.RNE(), value, sort)


def _to_float(signed: bool, op: Instance, trace: Trace) -> list[Scalar]:
    result = to_float(op.operands[0].value, sort_of(op.result_types[0]), signed)
    return [Scalar(result, _operand_poison(op))]


def truncated(value: Formula, bits: int, signed: bool) -> Formula:
    """The whole part of a float. It means nothing unless it `fits`."""
    return (z3.fpToSBV if signed else z3.fpToUBV)(z3.RTZ(), value, z3.BitVecSort(bits))


def fits(value: Formula, bits: int, signed: bool) -> Formula:
    """Whether an integer can hold the whole part of a float."""
    too_low, too_high = (-(1 << bits - 1) - 1, 1 << bits - 1) if signed else (-1, 1 << bits)
    below = z3.simplify(z3.fpRealToFP(z3.RTN(), z3.RealVal(too_low), value.sort()))
    above = z3.simplify(z3.fpRealToFP(z3.RTP(), z3.RealVal(too_high), value.sort()))
    return z3.And(z3.fpLT(below, value), z3.fpLT(value, above))


def _to_integer(signed: bool, op: Instance, trace: Trace) -> list[Scalar]:
    (operand,), bits = op.operands, width(op.result_types[0])
    poison = any_of(operand.poison, z3.Not(fits(operand.value, bits, signed)))
    return [Scalar(truncated(operand.value, bits, signed), poison)]


FUNCTIONS: dict[str, Compute] = {
    "signed": partial(_resize, True),
    "unsigned": partial(_resize, False),
    "sitofp": partial(_to_float, True),
    "uitofp": partial(_to_float, False),
    "fptosi": partial(_to_integer, True),
    "fptoui": partial(_to_integer, False),
    "bitcast": bitcast,
}
