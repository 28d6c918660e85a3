"""The elementwise ops of TOSA. Where a REQUIRE of its specification fails, there is a gap."""

import operator
from functools import partial

import z3
from attrs import evolve

from pdlpy.dialects.definition import OpDefinition
from pdlpy.ir.types import Type, is_float
from pdlpy.proofs.verify.semantics import casts, floats, integers
from pdlpy.proofs.verify.semantics.elementwise import (
    OVERFLOW,
    ByKind,
    OnValues,
    are_opposite_zeros,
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
from pdlpy.proofs.verify.semantics.formulas import all_of, bit, first_that_holds, in_order, ite
from pdlpy.proofs.verify.semantics.integers import resized
from pdlpy.proofs.verify.semantics.options import has_word, is_true, steered
from pdlpy.proofs.verify.semantics.records import Compute, Gap, Instance, Semantics, Trace
from pdlpy.proofs.verify.semantics.scalars import (
    Formula,
    IllTypedError,
    NotModelledError,
    Scalar,
    converted,
    is_subnormal,
    sort_of,
    width,
)

_SHIFT, _ZERO_POINT = "a shift that is out of range", "a zero point other than zero"


def _may_flush(
    op: Instance, trace: Trace, flushes: Formula, value: Formula, dtype: Type
) -> Formula:
    if not z3.is_fp(value) or not is_float(dtype):
        return value
    is_tiny = is_subnormal(value, dtype)
    if z3.is_fp_value(value) and z3.is_false(z3.simplify(is_tiny)):
        return value
    trace.gaps.append(Gap(is_tiny, f"{op.name} may take a subnormal number for zero"))
    return z3.If(flushes, floats.flushed(value, dtype), value)


def _flushing(function: OnValues) -> OnValues:
    def compute(op: Instance, trace: Trace, *values: Formula) -> Formula:
        flush = partial(_may_flush, op, trace, trace.choose(z3.BoolSort()))
        return flush(function(op, trace, *map(flush, values, op.operand_types)), op.result_types[0])

    return compute


def _numeric(of_integers: OnValues | None, of_floats: OnValues) -> ByKind:
    return ByKind(None, of_integers, _flushing(of_floats))


def _integer_product(op: Instance, trace: Trace, a: Formula, b: Formula, shift: Formula) -> Formula:
    size = width(op.result_types[0])
    if is_float(op.result_types[0]) or size < a.size() or not z3.is_bv(shift):
        raise IllTypedError(
            f"{op.name} needs an integer shift, and a result as wide as its operands"
        )
    a, b = in_order(a, b)
    low = resized(a, size, True) * resized(b, size, True)
    if a.size() != 32 or size != 32 or z3.is_true(z3.simplify(shift == 0)):
        return unless(op, trace, z3.simplify(shift != 0), _SHIFT, low, commutes=True)
    amount = resized(shift, 64, True)
    whole = (resized(a, 64, True) * resized(b, 64, True) + (1 << amount - 1)) >> amount
    scaled = resized(whole, size, True)
    scaled = unless(
        op, trace, all_of(shift != 0, resized(scaled, 64, True) != whole), OVERFLOW, scaled
    )
    return unless(op, trace, z3.UGT(amount, 63), _SHIFT, z3.If(shift == 0, low, scaled))


def _float_product(op: Instance, trace: Trace, a: Formula, b: Formula, shift: Formula) -> Formula:
    if op.result_types[0] != op.operand_types[0] or not z3.is_bv(shift):
        raise IllTypedError(f"{op.name} needs an integer shift, and a result like its operands")
    return unless(op, trace, z3.simplify(shift != 0), _SHIFT, rounded("mulf")(op, trace, a, b))


def _negate_integer(op: Instance, trace: Trace, a: Formula, *zero_points: Formula) -> Formula:
    if a.size() == 8:
        value, before, after = (resized(operand, 10, True) for operand in (a, *zero_points))
        whole = before - value + after
        return resized(z3.If(whole > 127, 127, z3.If(whole < -128, -128, whole)), 8, True)
    is_least = a == integers.least(a)
    # Narrow numbers are negated in 32 bits, and then clipped.
    value = z3.If(is_least, ~a, -a) if a.size() < 32 else unless(op, trace, is_least, OVERFLOW, -a)
    return unless(op, trace, z3.Or([point != 0 for point in zero_points]), _ZERO_POINT, value)


def _negate_float(op: Instance, trace: Trace, a: Formula, *zero_points: Formula) -> Formula:
    is_open = z3.Not(z3.And([z3.fpIsZero(point) for point in zero_points]))
    return unless(op, trace, is_open, _ZERO_POINT, z3.fpNeg(a))


def _shift_right(op: Instance, trace: Trace, a: Formula, b: Formula) -> Formula:
    rounds_up = all_of(is_true(op, "round"), b != 0, (a >> b - 1) & 1 == 1)
    return checked_shift(lambda a, b: ite(rounds_up, (a >> b) + 1, a >> b))(op, trace, a, b)


def _float_extreme(name: str, op: Instance, trace: Trace, a: Formula, b: Formula) -> Formula:
    skipping, passing = (floats.UNROUNDED[name + end](a, b) for end in ("numf", "f"))
    value = ite(has_word(op, "nan_mode", "IGNORE"), skipping, passing)
    return unless(op, trace, are_opposite_zeros(a, b), "zeros of both signs", value, commutes=True)


def _power(op: Instance, trace: Trace, a: Formula, b: Formula) -> Formula:
    zero = z3.fpPlusZero(a.sort())
    is_allowed = z3.Or(a > zero, z3.And(z3.fpIsZero(a), b > zero))
    is_open = z3.Not(z3.And(is_allowed, floats.is_finite(a), floats.is_finite(b)))
    case = "a negative base, zero to a power that is not positive, or what is not finite"
    return unless(op, trace, is_open, case, library("powf")(op, trace, a, b))


def _comparison(of_integers: str, of_floats: str) -> ByKind:
    return _numeric(
        plain(lambda a, b: bit(integers.COMPARISONS[of_integers](a, b))),
        plain(lambda a, b: bit(floats.compared(of_floats, a, b))),
    )


def _cast_integer(op: Instance, trace: Trace, a: Formula) -> Formula:
    (target,), signed = op.result_types, not is_boolean(op.operand_types[0])
    if is_float(target):
        value = casts.to_float(a, sort_of(target), signed)
    else:
        value = bit(a != 0) if is_boolean(target) else resized(a, width(target), signed)
    is_open = all_of(is_true(op, "input_unsigned"), a < 0)
    return unless(op, trace, is_open, "an unsigned input, which TOSA 1.0 lacks", value)


def _cast_float(op: Instance, trace: Trace, a: Formula) -> Formula:
    (target,) = op.result_types
    if is_float(target):
        return converted(a, target, z3.RNE())
    if is_boolean(target):
        return bit(z3.Not(z3.fpIsZero(a)))
    whole, size = floats.UNROUNDED["roundeven"](a), width(target)
    value = casts.truncated(whole, size, True)
    least = integers.least(value)
    cases = [(casts.fits(whole, size, True), value), (z3.fpIsNegative(a), least)]
    return unless(op, trace, z3.fpIsNaN(a), "a NaN", first_that_holds(cases, ~least))


_of_integers = partial(ByKind, None)
_BITWISE: dict[str, OnValues] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": operator.invert,
}
_IN_LIBRARY = "cos erf exp log logistic reciprocal rsqrt sin tanh"

_FUNCTIONS: dict[str, Compute] = {
    "identity": lambda op, trace: op.operands,
    "add": _numeric(checked_sum, rounded("addf")),
    "sub": _numeric(checked_difference, rounded("subf")),
    "mul": _numeric(_integer_product, _float_product),
    "negate": _numeric(_negate_integer, _negate_float),
    "abs": _numeric(checked_absolute, plain(z3.fpAbs)),
    "maximum": _numeric(extreme("gt"), partial(_float_extreme, "maximum")),
    "minimum": _numeric(extreme("lt"), partial(_float_extreme, "minimum")),
    "pow": _numeric(None, _power),
    "intdiv": _of_integers(checked_division(operator.truediv, z3.UDiv)),
    "clz": _of_integers(plain(integers.TOTAL["ctlz"])),
    "logical_left_shift": _of_integers(checked_shift(operator.lshift)),
    "logical_right_shift": _of_integers(checked_shift(z3.LShR)),
    "arithmetic_right_shift": _of_integers(_shift_right),
    "equal": _comparison("eq", "oeq"),
    "greater": _comparison("sgt", "ogt"),
    "greater_equal": _comparison("sge", "oge"),
    "cast": ByKind(_cast_integer, _cast_integer, _flushing(_cast_float)),
    **{
        f"bitwise_{name}": ByKind(plain(operation), plain(operation))
        for name, operation in _BITWISE.items()
    },
    **{f"logical_{name}": ByKind(plain(operation)) for name, operation in _BITWISE.items()},
    **{name: _numeric(None, plain(floats.UNROUNDED[name])) for name in ("ceil", "floor")},
    **{name: _numeric(None, library(name)) for name in _IN_LIBRARY.split()},
}


def _of_signless(name: str, op: Instance, trace: Trace) -> list[Scalar]:
    if any(type_.text.startswith("ui") for type_ in (*op.operand_types, *op.result_types)):
        raise NotModelledError(f"{op.name} on unsigned types is not modelled")
    types = op.operand_types
    if (
        (name == "negate" and len({*types, *op.result_types}) > 1)
        or (name == "mul" and (types[0] != types[1] or types[2].text != "i8"))
        or (name == "intdiv" and width(types[0]) < 32)
    ):
        raise IllTypedError(f"{op.name} does not take elements of these types")
    return list(_FUNCTIONS[name](op, trace))


def semantics(definition: OpDefinition, name: str) -> Semantics:
    return evolve(
        steered(
            definition,
            partial(_of_signless, name),
            round="false true",
            input_unsigned="false true",
            nan_mode="#tosa.nan_mode<PROPAGATE> #tosa.nan_mode<IGNORE>",
        ),
        single_operands={"mul": (2,), "negate": (1, 2)}.get(name, ()),
        broadcasts=True,
    )
