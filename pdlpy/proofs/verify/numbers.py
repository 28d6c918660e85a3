"""Numbers and constants that are symbolic: how they are read, compared and computed with."""

import math
import re
from collections.abc import Callable
from typing import Any

import z3

from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute, number_of
from pdlpy.ir.literals.float_arithmetic import is_computable
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import Type, is_float, is_integer
from pdlpy.proofs.verify import integers
from pdlpy.proofs.verify.cases import (
    Cases,
    Guarded,
    Symbolic,
    SymbolicFloat,
    SymbolicNumber,
    UntypedNumber,
    always,
    merged,
    only_if,
    truth,
)
from pdlpy.proofs.verify.integers import SymbolicInt, lifted
from pdlpy.proofs.verify.semantics import bits, casts, functions, scalars
from pdlpy.proofs.verify.semantics.formulas import all_of, any_of, negated
from pdlpy.proofs.verify.semantics.records import Trace
from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, Formula, NotModelledError, Scalar
from pdlpy.proofs.verify.semantics.small_floats import is_emulated
from pdlpy.proofs.verify.typings import zero_of
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Builtin

F64, F128 = parse_type("f64"), parse_type("f128")
_TYPED_HOLE = re.compile(r"\s*(dense\s*<\s*)?\0(?(1)\s*>)\s*:([^\0]+)")


def _has_integers(type_: Type) -> bool:
    return is_integer(type_.dtype) or type_.dtype.text == "index"


def _integer(attribute: SymbolicNumber) -> SymbolicInt:
    return integers.of_bits(attribute.scalar.value, scalars.is_signed(attribute.type.dtype))


def plain_number(attribute: SymbolicNumber | UntypedNumber, may_be_a_float: bool) -> Cases:
    if isinstance(attribute, UntypedNumber):
        number = attribute.number
        if isinstance(number, SymbolicInt) and number.width + (not number.is_signed) > 64:
            raise NotModelledError("an attribute of more than 64 bits is not modelled")
        return always(number if may_be_a_float or isinstance(number, SymbolicInt) else None)
    if _has_integers(attribute.type):
        return only_if(attribute.is_splat, _integer(attribute))
    value = attribute.scalar.value
    is_number = all_of(attribute.is_splat, z3.Not(z3.fpIsNaN(value)))
    return only_if(is_number if may_be_a_float else FALSE, SymbolicFloat(value))


def as_integer(number: object) -> Cases:
    """Unproved is taken for absent. Under `not`, the rule then seems to match more than it does."""
    if isinstance(number, SymbolicNumber | UntypedNumber):
        return plain_number(number, may_be_a_float=False)
    if type(number) is tuple:
        raise NotModelledError("a list of unknown numbers is not modelled")
    whole = number if isinstance(number, Symbolic) else fn.WHOLE.evaluate(number)
    return always(whole if isinstance(whole, SymbolicInt | int) else None)


def holds_an_integer(number: object) -> Formula:
    return any_of(*(when for when, value in as_integer(number) if value is not None))


def as_attribute(value: object) -> Cases:
    if isinstance(value, SymbolicNumber | UntypedNumber):
        return always(value)
    if isinstance(value, SymbolicInt | SymbolicFloat):
        return always(UntypedNumber(value))
    raise NotModelledError("a list of unknown numbers is not modelled as an attribute")


def in_sort(number: SymbolicInt | SymbolicFloat | float, dtype: Type) -> Formula:
    """A plain number, rounded to a float type."""
    sort = scalars.sort_of(dtype)
    if isinstance(number, float):
        return scalars.float_value(number, dtype)
    if isinstance(number, SymbolicFloat):
        is_that = number.value.sort() == sort and not is_emulated(dtype)
        return number.value if is_that else scalars.converted(number.value, dtype, z3.RNE())
    whole = lifted(number)
    value = casts.to_float(whole.low_bits(whole.width), sort, whole.is_signed)
    return scalars.converted(value, dtype, z3.RNE()) if is_emulated(dtype) else value


def typed(number: Symbolic, type_: Type) -> Cases:
    """A plain number as a constant of this type. It is absent where MLIR would not read it."""
    dtype = type_.dtype
    if is_float(dtype) and scalars.width(dtype) > 64:
        raise NotModelledError(f"a computed number is not modelled as an {dtype}")
    if isinstance(number, SymbolicFloat) and is_float(dtype):
        return only_if(
            z3.Not(z3.fpIsInf(number.value)), SymbolicNumber(Scalar(in_sort(number, dtype)), type_)
        )
    if not isinstance(number, SymbolicInt):
        return always(None)
    if is_float(dtype):
        return always(
            SymbolicNumber(Scalar(in_sort(SymbolicFloat(in_sort(number, F64)), dtype)), type_)
        )
    size = scalars.sort_of(dtype).size()
    least = 0 if dtype.text.startswith("ui") else -(1 << size - 1)
    most = (1 << size - dtype.text.startswith("si")) - 1
    return only_if(
        integers.between(least, number, most), SymbolicNumber(Scalar(number.low_bits(size)), type_)
    )


def filled_in(*pieces: Any) -> Cases:
    """`${n} : i32` and `dense<${n}> : ${T}`."""
    numbers = [piece for piece in pieces[1::2] if isinstance(piece, Symbolic)]
    texts = (
        piece if at % 2 == 0 else "\0" if isinstance(piece, Symbolic) else spell(piece)
        for at, piece in enumerate(pieces)
    )
    text = "".join(texts)
    if text.strip() == "\0":
        return as_attribute(numbers[0])
    found = _TYPED_HOLE.fullmatch(text)
    if found and isinstance(numbers[0], SymbolicInt | SymbolicFloat):
        type_ = parse_type(found[2].strip())
        if bool(found[1]) == bool(type_.container):
            is_misspelt = isinstance(numbers[0], SymbolicInt) and is_float(type_.dtype)
            return always(None) if is_misspelt else typed(numbers[0], type_)
    raise NotModelledError("MLIR text with an unknown number in it is not modelled")


def as_number(attribute: object) -> SymbolicNumber | None:
    """None for an attribute that is no number."""
    if isinstance(attribute, SymbolicNumber):
        return attribute
    if isinstance(attribute, UntypedNumber):
        raise NotModelledError("a number with no type is not modelled here")
    assert isinstance(attribute, Attribute)
    number = number_of(attribute)
    if number is None and attribute.type and attribute.type.container:
        raise NotModelledError("a constant whose elements differ is not modelled here")
    return SymbolicNumber(scalars.known(number), attribute.type or F64) if number else None


def same_attribute(first: object, second: object) -> Formula:
    a, b = as_number(first), as_number(second)
    if a is None or b is None or a.type != b.type:
        return FALSE
    if a is b:
        return TRUE
    same = a.scalar.value == b.scalar.value
    if is_float(a.type.dtype):
        nans = a.scalar.nan_bits, b.scalar.nan_bits
        is_that_nan = z3.FreshBool("nan") if any(x is None for x in nans) else nans[0] == nans[1]
        same = all_of(same, z3.Implies(z3.fpIsNaN(a.scalar.value), is_that_nan))
    if a.is_splat is TRUE and b.is_splat is TRUE:
        return same
    return all_of(same, a.is_splat == b.is_splat, any_of(a.is_splat, z3.FreshBool("elements")))


def equals_number(attribute: SymbolicNumber | Attribute, wanted: Any) -> Cases:
    found = as_number(attribute)
    if found is None:
        return always(False)
    value, dtype = found.scalar.value, found.type.dtype
    if not isinstance(wanted, Symbolic):
        ways = [value == formula for formula in _values_equal_to(wanted, dtype)]
    elif isinstance(wanted, SymbolicInt) and _has_integers(dtype):
        readings = [_integer(found)]
        if dtype.text.startswith("i"):
            readings.append(integers.of_bits(value, is_signed=dtype.text == "i1"))
        ways = [integers.equal(reading, wanted) for reading in readings]
    elif (
        isinstance(wanted, SymbolicFloat)
        and wanted.value.sort() == value.sort()
        and scalars.width(dtype) < 64
    ):
        ways = [value == wanted.value]
    elif isinstance(wanted, SymbolicFloat) and dtype == F64:
        ways = [value == in_sort(wanted, F64)]
    else:
        raise NotModelledError("a comparison of constants of two kinds is not modelled")
    return truth(all_of(found.is_splat, any_of(*ways)))


def _values_equal_to(wanted: float, dtype: Type) -> list[Formula]:
    """There are few candidates. The evaluator says whether a rule would call each equal."""
    if is_float(dtype):
        candidates = [scalars.float_value(floats.nearest_double(wanted), dtype)]
        if scalars.width(dtype) > 64 and math.isfinite(floats.nearest_double(wanted)):
            digits = spell(wanted) if isinstance(wanted, float) else f"{wanted}.0"
            candidates.append(scalars.known(parse_attribute(f"{digits} : {dtype}")).value)
    elif isinstance(wanted, int) or math.isfinite(wanted):
        candidates = [z3.BitVecVal(int(wanted), scalars.sort_of(dtype))]
    else:
        return []
    spelt = (scalars.attribute_of(Scalar(value), dtype) for value in candidates)
    return [
        value
        for value, attribute in zip(candidates, spelt)
        if fn.IS_NUMBER.evaluate(attribute, wanted)
    ]


def ordered(first: Any, second: Any, or_equal: bool) -> Formula:
    """Integers and floats compare exactly, as they do in Python."""
    if isinstance(first, SymbolicFloat) or isinstance(second, SymbolicFloat):
        return (z3.fpLEQ if or_equal else z3.fpLT)(*_comparable_floats(first, second))
    if any(type(side) is float and math.isinf(side) for side in (first, second)):
        return TRUE if (first < 0 if type(first) is float else second > 0) else FALSE
    if type(first) is float:
        first = math.ceil(first) if or_equal else math.floor(first)
    if type(second) is float:
        second = math.floor(second) if or_equal else math.ceil(second)
    return (integers.at_most if or_equal else integers.less)(lifted(first), lifted(second))


def _comparable_floats(first: Any, second: Any) -> list[Formula]:
    sides = first, second
    if (
        all(isinstance(side, SymbolicFloat) for side in sides)
        and first.value.sort() == second.value.sort()
    ):
        return [first.value, second.value]
    for unknown, known in sides, sides[::-1]:
        if isinstance(unknown, SymbolicFloat) and type(known) is float:
            double = scalars.float_value(known, F64)
            narrow = z3.simplify(z3.fpFPToFP(z3.RNE(), double, unknown.value.sort()))
            if z3.simplify(z3.fpFPToFP(z3.RNE(), narrow, double.sort())).eq(double):
                # The constant fits the unknown's own type, which spares z3 a conversion.
                return [side.value if side is unknown else narrow for side in sides]
    digits = (
        side.value.sbits() if isinstance(side, SymbolicFloat) else lifted(side).width
        for side in sides
        if type(side) is not float
    )
    if (most := max(digits)) > floats.precision(F128):
        raise NotModelledError("a comparison of a float with a long integer is not modelled")
    return [in_sort(side, F64 if most <= floats.precision(F64) else F128) for side in sides]


def compute(operation: Callable[..., Formula], *operands: Any) -> Cases:
    """As `float_arithmetic.compute`: the attributes among the operands give the type."""
    for at, operand in enumerate(operands):
        if (
            isinstance(operand, Attribute | SymbolicNumber)
            and (is_whole := holds_an_integer(operand)) is not FALSE
        ):
            plain = *operands[:at], as_integer(operand)[0].value, *operands[at + 1 :]
            computed = (
                Guarded(all_of(is_whole, when), outcome)
                for when, outcome in compute(operation, *plain)
            )
            return merged([*computed, Guarded(negated(is_whole), None)])
    numbers = [
        as_number(argument)
        for argument in operands
        if isinstance(argument, Attribute | SymbolicNumber | UntypedNumber)
    ]
    typed_ones = [number for number in numbers if number is not None]
    shaped = {number.type for number in typed_ones if number.type.container}
    type_ = next(iter(shaped or [number.type for number in typed_ones]), F64)
    dtypes = {number.type.dtype for number in typed_ones} | {type_.dtype}
    if None in numbers or len(shaped) > 1 or len(dtypes) > 1 or not is_computable(type_.dtype):
        return always(None)
    in_turn = iter(typed_ones)
    values = [
        next(in_turn).scalar.value
        if isinstance(argument, Attribute | SymbolicNumber)
        else in_sort(argument, type_.dtype)
        for argument in operands
    ]
    result = operation(type_.dtype, *values) if operation is float_remainder else operation(*values)
    is_an_operand = z3.is_app_of(result, z3.Z3_OP_ITE) or any(map(result.eq, values))
    if is_emulated(type_.dtype) and (operation is float_remainder or not is_an_operand):
        result = scalars.converted(result, type_.dtype, z3.RNE())
    if not typed_ones:
        return only_if(z3.Not(z3.fpIsNaN(result)), SymbolicFloat(result))
    return only_if(
        all_of(*(number.is_splat for number in typed_ones)), SymbolicNumber(Scalar(result), type_)
    )


def extreme(is_minimum: bool, a: Formula, b: Formula) -> Formula:
    is_below = z3.Or(z3.fpLT(a, b), z3.And(z3.fpEQ(a, b), z3.fpIsNegative(a)))
    chosen = z3.If(is_below, a, b) if is_minimum else z3.If(is_below, b, a)
    return z3.If(z3.fpIsNaN(a), a, z3.If(z3.fpIsNaN(b), b, chosen))


def float_product(mode: Formula, a: Formula, b: Formula) -> Formula:
    """`a * 1.0` is how a rule says that an attribute holds a float, so it gets no multiplier."""
    return a if b.eq(z3.FPVal(1.0, b.sort())) else z3.fpMul(mode, a, b)


def float_remainder(dtype: Type, a: Formula, b: Formula) -> Formula:
    """The same uninterpreted function as `arith.remf` has, so that a fold of it can be proved."""
    return functions.applied("remf", dtype, [a, b], Trace())


def rounded(number: Any, type_: Type) -> Cases:
    is_too_wide = (
        isinstance(number, SymbolicNumber)
        and is_float(number.type.dtype)
        and scalars.width(number.type.dtype) > 64
    )
    if is_too_wide or not is_computable(type_.dtype):
        return always(None)
    is_attribute = isinstance(number, SymbolicNumber | UntypedNumber)
    read = plain_number(number, may_be_a_float=True) if is_attribute else always(number)
    return [
        Guarded(when, value and SymbolicNumber(Scalar(in_sort(value, type_.dtype)), type_))
        for when, value in read
    ]


def wrapped(builtin: Builtin, number: SymbolicInt, type_: Type) -> Cases:
    """The evaluator shows how wide the type is, and whether this reading of it is signed."""
    if builtin.evaluate(0, type_) is None:
        return always(None)
    is_signed = builtin.evaluate(-1, type_) < 0
    return always(integers.of_bits(number.low_bits(scalars.width(type_.dtype)), is_signed))


def type_of(attribute: SymbolicNumber | UntypedNumber) -> Type:
    if isinstance(attribute, SymbolicNumber):
        return attribute.type
    return F64 if isinstance(attribute.number, SymbolicFloat) else parse_type("i64")


def whole_part(is_signed: bool, attribute: object, type_: Type) -> Cases:
    number = as_number(attribute)
    if number is None or not is_float(number.type.dtype) or not is_integer(type_.dtype):
        return always(None)
    if fn.TO_SIGNED.evaluate(zero_of(number.type), type_) is None:
        return always(None)  # the float is too wide
    arguments = number.scalar.value, scalars.sort_of(type_.dtype).size(), is_signed
    whole = integers.of_bits(casts.truncated(*arguments), is_signed)
    return only_if(all_of(number.is_splat, casts.fits(*arguments)), whole)


def bitcast(attribute: object, type_: Type) -> Cases:
    number = as_number(attribute)
    if number is None or fn.BITCAST.evaluate(zero_of(number.type), type_) is None:
        return always(None)
    sort, scalar = scalars.sort_of(type_.dtype), number.scalar
    if number.type.dtype != type_.dtype:
        same = bits.bits_of(scalar, number.type.dtype, Trace())
        is_to_float = is_float(type_.dtype)
        scalar = Scalar(z3.fpBVToFP(same, sort), nan_bits=same) if is_to_float else Scalar(same)
    return only_if(number.is_splat, SymbolicNumber(scalar, type_))
