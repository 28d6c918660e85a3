"""Functions that z3 is told little of: they have no formula, or none that it can afford."""

from collections.abc import Callable, Sequence
from functools import partial

import z3

from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics import libm
from pdlpy.proofs.verify.semantics.fast_math import with_fast_math
from pdlpy.proofs.verify.semantics.floats import has_nan
from pdlpy.proofs.verify.semantics.formulas import (
    first_that_holds,
    poison_of,
    uninterpreted,
    values_of,
)
from pdlpy.proofs.verify.semantics.records import Compute, Gap, Instance, Trace, UninterpretedCall
from pdlpy.proofs.verify.semantics.scalars import Formula, Scalar, float_value, number_in, width

Cases = list[tuple[Formula, Formula]]

# What annex F of the C standard fixes at zero and at one. It has expm1 and log1p keep a zero too,
# but MLIR lowers them to exp and log, which lose its sign.
_KEEP_ZERO = [
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cbrt",
    "erf",
    "sin",
    "sinh",
    "tan",
    "tanh",
]
_ONE_AT_ZERO = ["cos", "cosh", "exp", "exp2"]
_ZERO_AT_ONE = ["acos", "acosh", "log", "log10", "log2"]


def _known_cases(name: str, dtype: Type, x: Formula, y: Formula = None) -> Cases:
    zero, one, nan = float_value(0, dtype), float_value(1, dtype), z3.fpNaN(x.sort())
    if name == "powf":
        return [(z3.Or(z3.fpIsZero(y), x == one), one), (y == one, x), (has_nan(x, y), nan)]
    if name == "fpowi":
        return [(z3.Or(y == 0, x == one), one), (z3.And(y > 0, y == 1), x), (has_nan(x), nan)]
    if name == "remf":
        is_invalid = z3.Or(has_nan(x, y), z3.fpIsInf(x), z3.fpIsZero(y))
        return [(is_invalid, nan), (z3.fpLT(z3.fpAbs(x), z3.fpAbs(y)), x)]
    cases = [(has_nan(x) if y is None else has_nan(x, y), nan)]
    if name in _KEEP_ZERO or name in _ONE_AT_ZERO:
        cases.append((z3.fpIsZero(x), x if name in _KEEP_ZERO else one))
    if name in _ZERO_AT_ONE:
        cases.append((x == one, zero))
    return cases


def _evaluate(name: str, dtype: Type, arguments: Sequence[Formula]) -> Formula:
    numbers = [
        number_in(argument, dtype) if z3.is_fp(argument) else z3.simplify(argument).as_signed_long()
        for argument in arguments
    ]
    return float_value(libm.FUNCTIONS[name](*numbers), dtype)


def applied(name: str, dtype: Type, arguments: Sequence[Formula], trace: Trace) -> Formula:
    """A function of `libm`. It is the same function in each dialect."""
    result = uninterpreted(name, arguments, arguments[0].sort())
    evaluate = partial(_evaluate, name, dtype)
    trace.applications.append(
        UninterpretedCall(name, arguments, result, evaluate, name == "remf" and width(dtype) <= 64)
    )
    return first_that_holds(_known_cases(name, dtype, *arguments), result)


def _float_function(name: str, op: Instance, trace: Trace, *operands: Scalar) -> Scalar:
    if name == "atan2":
        are_zeros = z3.And([z3.fpIsZero(operand.value) for operand in operands])
        trace.gaps.append(Gap(are_zeros, "MLIR folds atan2 of two zeros to NaN, unlike C"))
    return Scalar(applied(name, op.operand_types[0], values_of(operands), trace))


def _evaluate_power(arguments: Sequence[Formula]) -> Formula:
    base, exponent = (z3.simplify(argument) for argument in arguments)
    return z3.BitVecVal(pow(base.as_long(), exponent.as_long(), 1 << base.size()), base.size())


def wrapped_power(base: Formula, exponent: Formula, trace: Trace) -> Formula:
    """For an exponent that is read as unsigned."""
    result = uninterpreted("ipowi", [base, exponent], base.sort())
    trace.applications.append(
        UninterpretedCall("ipowi", [base, exponent], result, _evaluate_power, True)
    )
    cases = [
        (z3.Or(exponent == 0, base == 1), z3.BitVecVal(1, base.size())),
        (z3.Or(exponent == 1, base == 0), base),
        (exponent == 2, base * base),
    ]
    return first_that_holds(cases, result)


def _integer_power(op: Instance, trace: Trace) -> list[Scalar]:
    (base, exponent), poison = values_of(op.operands), poison_of(op.operands)
    # A negative power divides, and what is poison might be any number.
    might_be_zero = z3.Or(op.operands[0].poison, base == 0)
    trace.undefined.append(z3.And(might_be_zero, z3.Or(op.operands[1].poison, exponent < 0)))
    of_unit = z3.If(exponent & 1 == 1, base, 1)
    inverse = z3.If(z3.Or(base == 1, base == -1), of_unit, 0)
    return [Scalar(z3.If(exponent < 0, inverse, wrapped_power(base, exponent, trace)), poison)]


def _of_floats(name: str) -> Compute:
    strict: Callable[..., Scalar] = partial(_float_function, name)
    return partial(with_fast_math, strict, signed_zeros=() if name == "remf" else (0, 1))


def _sine_and_cosine(op: Instance, trace: Trace) -> list[Scalar]:
    return [*_of_floats("sin")(op, trace), *_of_floats("cos")(op, trace)]


FUNCTIONS: dict[str, Compute] = {
    **{name: _of_floats(name) for name in libm.FUNCTIONS},
    "sincos": _sine_and_cosine,
    "ipowi": _integer_power,
}
