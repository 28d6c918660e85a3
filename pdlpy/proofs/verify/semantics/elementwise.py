"""What the tensor dialects share: one op for several kinds of element, and results left open."""

from collections.abc import Callable, Mapping

import z3

from pdlpy.ir.attributes import string_of
from pdlpy.ir.types import Type, is_float
from pdlpy.proofs.verify.semantics import floats, functions, integers
from pdlpy.proofs.verify.semantics.formulas import (
    first_that_holds,
    in_order,
    ite,
    poison_of,
    uninterpreted,
    values_of,
)
from pdlpy.proofs.verify.semantics.records import Gap, Instance, Trace
from pdlpy.proofs.verify.semantics.scalars import Formula, IllTypedError, Scalar, is_signed
from pdlpy.records import frozen

# From the op, its trace and the operands' values, to the result's value.
OnValues = Callable[..., Formula]
OVERFLOW = "an integer overflow"


@frozen
class ByKind:
    """What an op computes for each kind of element that it takes."""

    booleans: OnValues | None = None
    integers: OnValues | None = None
    floats: OnValues | None = None

    def __call__(self, op: Instance, trace: Trace) -> list[Scalar]:
        dtype = op.operand_types[0]
        whole = self.booleans if is_boolean(dtype) else self.integers
        function = self.floats if is_float(dtype) else whole
        if function is None or "index" in map(str, (*op.operand_types, *op.result_types)):
            raise IllTypedError(f"{op.name} does not take elements of type {dtype}")
        return [Scalar(function(op, trace, *values_of(op.operands)), poison_of(op.operands))]


def is_boolean(dtype: Type) -> bool:
    return dtype.text == "i1"


def plain(function: Callable[..., Formula]) -> OnValues:
    return lambda op, trace, *values: function(*values)


def rounded(name: str) -> OnValues:
    return lambda op, trace, *values: floats.ROUNDED[name](z3.RNE(), *values)


def library(name: str) -> OnValues:
    return lambda op, trace, *values: functions.applied(name, op.operand_types[0], values, trace)


def unless(
    op: Instance, trace: Trace, is_open: Formula, case: str, value: Formula, commutes: bool = False
) -> Formula:
    """The value, but for a case in which each implementation has a result of its own."""
    if z3.is_false(is_open):
        return value
    trace.gaps.append(Gap(is_open, f"the result of {op.name} is not fixed for {case}"))
    operands = values_of(op.operands)
    if commutes:
        operands[:2] = in_order(*operands[:2])
    name = " ".join(map(str, (op.name, case, *op.operand_types, *op.result_types)))
    arguments = [*operands, *_modes(op).values()]
    return ite(is_open, uninterpreted(name, arguments, value.sort()), value)


def _modes(op: Instance) -> Mapping[str, Formula]:
    """Each attribute's word, as a number."""
    modes = {}
    for key, alternatives in op.attributes.items():
        words = [
            string_of(attribute) or attribute.text if attribute else ""
            for _, attribute in alternatives
        ]
        numbers = [z3.BitVecVal(int.from_bytes(word.encode()), 128) for word in words]
        modes[key] = first_that_holds(
            zip((alternative.when for alternative in alternatives), numbers), numbers[-1]
        )
    return modes


def checked_sum(op: Instance, trace: Trace, a: Formula, b: Formula) -> Formula:
    overflows = integers.sum_overflows(a, b, is_signed(op.operand_types[0]))
    return unless(op, trace, overflows, OVERFLOW, a + b, commutes=True)


def checked_difference(op: Instance, trace: Trace, a: Formula, b: Formula) -> Formula:
    overflows = integers.difference_overflows(a, b, is_signed(op.operand_types[0]))
    return unless(op, trace, overflows, OVERFLOW, a - b)


def checked_absolute(op: Instance, trace: Trace, a: Formula) -> Formula:
    return unless(op, trace, a == integers.least(a), OVERFLOW, integers.TOTAL["absi"](a))


def checked_division(of_signed: integers.Binary, of_unsigned: integers.Binary) -> OnValues:
    def compute(op: Instance, trace: Trace, a: Formula, b: Formula) -> Formula:
        if is_signed(op.operand_types[0]):
            value = unless(op, trace, integers.quotient_overflows(a, b), OVERFLOW, of_signed(a, b))
        else:
            value = of_unsigned(a, b)
        return unless(op, trace, b == 0, "a divisor of zero", value)

    return compute


def checked_shift(shift: integers.Binary) -> OnValues:
    def compute(op: Instance, trace: Trace, a: Formula, b: Formula) -> Formula:
        return unless(op, trace, integers.shifts_too_far(b), "a shift past the width", shift(a, b))

    return compute


def by_sign(predicate: str, op: Instance) -> str:
    """The predicate of `arith.cmpi` for one such as `lt`."""
    if predicate in ("eq", "ne"):
        return predicate
    return ("s" if is_signed(op.operand_types[0]) else "u") + predicate


def extreme(predicate: str) -> OnValues:
    return lambda op, trace, a, b: integers.extreme(by_sign(predicate, op), a, b)


def are_opposite_zeros(a: Formula, b: Formula) -> Formula:
    return z3.And(z3.fpIsZero(a), z3.fpIsZero(b), a != b)
