"""Integer ops, as arith, index and math have them. The names are arith's."""

import operator
from collections.abc import Callable
from functools import partial

import z3
from attrs import evolve

from pdlpy.proofs.verify.semantics.formulas import (
    all_of,
    any_of,
    bit,
    first_that_holds,
    in_order,
    poison_of,
    uninterpreted,
    values_of,
)
from pdlpy.proofs.verify.semantics.options import by_case, has_flag, is_present
from pdlpy.proofs.verify.semantics.records import Compute, Gap, Instance, Trace
from pdlpy.proofs.verify.semantics.scalars import FALSE, Formula, Scalar

Binary = Callable[[Formula, Formula], Formula]

COMPARISONS: dict[str, Binary] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "slt": operator.lt,
    "sle": operator.le,
    "sgt": operator.gt,
    "sge": operator.ge,
    "ult": z3.ULT,
    "ule": z3.ULE,
    "ugt": z3.UGT,
    "uge": z3.UGE,
}


def least(like: Formula) -> Formula:
    """The most negative number of a value's width."""
    return z3.BitVecVal(1 << like.size() - 1, like.size())


def resized(value: Formula, bits: int, signed: bool) -> Formula:
    if bits <= value.size():
        return value if bits == value.size() else z3.Extract(bits - 1, 0, value)
    return (z3.SignExt if signed else z3.ZeroExt)(bits - value.size(), value)


def sum_overflows(a: Formula, b: Formula, signed: bool) -> Formula:
    a, b = in_order(a, b)
    return z3.And((a < 0) == (b < 0), (a + b < 0) != (a < 0)) if signed else z3.ULT(a + b, a)


def difference_overflows(a: Formula, b: Formula, signed: bool) -> Formula:
    return z3.And((a < 0) != (b < 0), (a - b < 0) != (a < 0)) if signed else z3.ULT(a, b)


def product_overflows(a: Formula, b: Formula, signed: bool) -> Formula:
    """z3's own tests need no multiplier of twice the width."""
    a, b = in_order(a, b)
    if not signed:
        return z3.Not(z3.BVMulNoOverflow(a, b, False))
    return z3.Not(z3.And(z3.BVMulNoOverflow(a, b, True), z3.BVMulNoUnderflow(a, b)))


def _shift_overflows(a: Formula, b: Formula, signed: bool) -> Formula:
    return ((a << b) >> b if signed else z3.LShR(a << b, b)) != a


def quotient_overflows(a: Formula, b: Formula) -> Formula:
    return z3.And(a == least(a), b == -1)


def shifts_too_far(amount: Formula) -> Formula:
    return z3.UGE(amount, amount.size())


def _wrapping(
    function: Binary,
    overflows: Callable[[Formula, Formula, bool], Formula],
    op: Instance,
    trace: Trace,
) -> list[Scalar]:
    a, b = values_of(op.operands)
    nsw = all_of(has_flag(op, "overflowFlags", "nsw"), overflows(a, b, True))
    nuw = all_of(has_flag(op, "overflowFlags", "nuw"), overflows(a, b, False))
    return [Scalar(function(a, b), any_of(poison_of(op.operands), nsw, nuw))]


def _shift_left(op: Instance, trace: Trace) -> list[Scalar]:
    (result,) = _wrapping(operator.lshift, _shift_overflows, op, trace)
    return [Scalar(result.value, any_of(result.poison, shifts_too_far(op.operands[1].value)))]


def _shift_right(function: Binary, op: Instance, trace: Trace) -> list[Scalar]:
    a, b = values_of(op.operands)
    loses_bits = all_of(is_present(op, "isExact"), function(a, b) << b != a)
    return [Scalar(function(a, b), any_of(poison_of(op.operands), shifts_too_far(b), loses_bits))]


def _dividing(function: Binary, signed: bool, op: Instance, trace: Trace) -> list[Scalar]:
    dividend, divisor = op.operands
    a, b = dividend.value, divisor.value
    # A dividend that is poison might be the least number.
    overflows = z3.And(any_of(dividend.poison, a == least(a)), b == -1) if signed else FALSE
    trace.undefined.append(any_of(divisor.poison, b == 0, overflows))
    has_rest = all_of(is_present(op, "isExact"), (z3.SRem if signed else z3.URem)(a, b) != 0)
    return [Scalar(function(a, b), any_of(dividend.poison, has_rest))]


def _ceiling_unsigned(a: Formula, b: Formula) -> Formula:
    return z3.If(z3.URem(a, b) == 0, z3.UDiv(a, b), z3.UDiv(a, b) + 1)


def _ceiling_signed(a: Formula, b: Formula) -> Formula:
    return z3.If(z3.And(z3.SRem(a, b) != 0, (a < 0) == (b < 0)), a / b + 1, a / b)


def _ceiling_of_index(op: Instance, trace: Trace) -> list[Scalar]:
    """MLIR 22 overflows on the way: it gives the wrong sign for the least dividend, and its
    lowering traps on the greatest one divided by -1."""
    a, b = values_of(op.operands)
    (result,) = _dividing(_ceiling_signed, True, op, trace)
    is_open = z3.Or(z3.And(a == least(a), b > 1), z3.And(a == ~least(a), b == -1))
    trace.gaps.append(Gap(is_open, f"MLIR overflows in {op.name} of the least or greatest index"))
    return [
        evolve(result, value=z3.If(is_open, uninterpreted(op.name, [a, b], a.sort()), result.value))
    ]


def _floor_signed(a: Formula, b: Formula) -> Formula:
    return z3.If(z3.And(z3.SRem(a, b) != 0, (a < 0) != (b < 0)), a / b - 1, a / b)


def extreme(predicate: str, a: Formula, b: Formula) -> Formula:
    """The operand that stands to the other as a predicate such as `sgt` says."""
    a, b = in_order(a, b)
    return z3.If(COMPARISONS[predicate](a, b), a, b)


def _count_zeros(places: range, value: Formula) -> Formula:
    number = partial(z3.BitVecVal, bv=value.size())
    cases = ((z3.Extract(at, at, value) == 1, number(count)) for count, at in enumerate(places))
    return first_that_holds(cases, number(value.size()))


def _count_ones(value: Formula) -> Formula:
    size = value.size()
    ones = [resized(z3.Extract(at, at, value), size.bit_length(), False) for at in range(size)]
    return resized(sum(ones[1:], ones[0]), size, False)


# Those that have a result for all operands.
TOTAL: dict[str, Callable[..., Formula]] = {
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "maxsi": partial(extreme, "sgt"),
    "maxui": partial(extreme, "ugt"),
    "minsi": partial(extreme, "slt"),
    "minui": partial(extreme, "ult"),
    "absi": lambda a: z3.If(a < 0, -a, a),
    "ctlz": lambda a: _count_zeros(range(a.size())[::-1], a),
    "cttz": lambda a: _count_zeros(range(a.size()), a),
    "ctpop": _count_ones,
}


def _total(function: Callable[..., Formula], op: Instance, trace: Trace) -> list[Scalar]:
    return [Scalar(function(*values_of(op.operands)), poison_of(op.operands))]


def _with_carry(
    function: Binary,
    overflows: Callable[[Formula, Formula, bool], Formula],
    op: Instance,
    trace: Trace,
) -> list[Scalar]:
    (a, b), poison = values_of(op.operands), poison_of(op.operands)
    return [Scalar(function(a, b), poison), Scalar(bit(overflows(a, b, False)), poison)]


def _whole_product(signed: bool, op: Instance, trace: Trace) -> list[Scalar]:
    (a, b), poison = in_order(*values_of(op.operands)), poison_of(op.operands)
    size = a.size()
    whole = resized(a, 2 * size, signed) * resized(b, 2 * size, signed)
    return [Scalar(a * b, poison), Scalar(z3.Extract(2 * size - 1, size, whole), poison)]


def _compare(op: Instance, trace: Trace) -> list[Scalar]:
    (key,) = op.attributes
    holds = by_case(op, key, lambda word: COMPARISONS[word](*values_of(op.operands)))
    return [Scalar(bit(holds), poison_of(op.operands))]


FUNCTIONS: dict[str, Compute] = {
    "addi": partial(_wrapping, operator.add, sum_overflows),
    "subi": partial(_wrapping, operator.sub, difference_overflows),
    "muli": partial(_wrapping, operator.mul, product_overflows),
    "shli": _shift_left,
    "shrsi": partial(_shift_right, operator.rshift),
    "shrui": partial(_shift_right, z3.LShR),
    "divsi": partial(_dividing, operator.truediv, True),
    "divui": partial(_dividing, z3.UDiv, False),
    "remsi": partial(_dividing, z3.SRem, True),
    "remui": partial(_dividing, z3.URem, False),
    "ceildivsi": partial(_dividing, _ceiling_signed, True),
    "ceildivs": _ceiling_of_index,
    "ceildivui": partial(_dividing, _ceiling_unsigned, False),
    "floordivsi": partial(_dividing, _floor_signed, True),
    "addui_extended": partial(_with_carry, operator.add, sum_overflows),
    "subui_extended": partial(_with_carry, operator.sub, difference_overflows),
    "mulsi_extended": partial(_whole_product, True),
    "mului_extended": partial(_whole_product, False),
    "cmpi": _compare,
    **{name: partial(_total, function) for name, function in TOTAL.items()},
}
