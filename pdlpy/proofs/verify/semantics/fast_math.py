"""What the fast-math flags add to a float op, as Alive2 reads them."""

from collections.abc import Callable, Container

import z3
from attrs import evolve

from pdlpy.proofs.verify.semantics.formulas import (
    all_of,
    any_of,
    is_plainly_not_zero,
    poison_of,
    values_of,
)
from pdlpy.proofs.verify.semantics.options import has_flag
from pdlpy.proofs.verify.semantics.records import Instance, Trace
from pdlpy.proofs.verify.semantics.scalars import Formula, Scalar

_LICENCES = ("reassoc", "arcp", "contract", "afn")

# From the op, its trace and each operand, to the result. Poison is not its concern.
Strict = Callable[..., Scalar]


def with_fast_math(
    strict: Strict, op: Instance, trace: Trace, signed_zeros: Container[int] = ()
) -> list[Scalar]:
    """`signed_zeros` are the operands in which a zero's sign decides more than a zero's sign.

    For the others, the choice of the result's sign covers that of theirs.
    """
    for name in _LICENCES:
        if not z3.is_false(is_set := has_flag(op, "fastmath", name)):
            trace.licences[name] = is_set
    nnan, ninf, nsz = (has_flag(op, "fastmath", name) for name in ("nnan", "ninf", "nsz"))
    operands = [
        _with_either_zero(operand, nsz, trace) if place in signed_zeros else operand
        for place, operand in enumerate(op.operands)
    ]
    result = strict(op, trace, *operands)
    floats = [value for value in values_of([*op.operands, result]) if z3.is_fp(value)]
    poison = any_of(
        poison_of(op.operands),
        all_of(nnan, any_of(*map(z3.fpIsNaN, floats))),
        all_of(ninf, any_of(*map(z3.fpIsInf, floats))),
    )
    return [evolve(_with_either_zero(result, nsz, trace), poison=poison)]


def _with_either_zero(scalar: Scalar, nsz: Formula, trace: Trace) -> Scalar:
    value = scalar.value
    if z3.is_false(nsz) or not z3.is_fp(value) or is_plainly_not_zero(value):
        return scalar
    flips = all_of(nsz, z3.fpIsZero(value), trace.choose(z3.BoolSort()))
    return evolve(scalar, value=z3.If(flips, z3.fpNeg(value), value))
