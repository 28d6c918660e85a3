"""The built-ins on numbers, for arguments that are unknown. A test holds each to the evaluator."""

import math
import operator
import re
from collections.abc import Callable
from functools import partial, reduce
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
    Bare,
    Case,
    Cases,
    Float,
    Number,
    Unknown,
    always,
    merged,
    negated,
    only_if,
    truth,
)
from pdlpy.proofs.verify.integers import Integer, lifted
from pdlpy.proofs.verify.semantics import casts, functions, scalars
from pdlpy.proofs.verify.semantics.formulas import all_of, any_of
from pdlpy.proofs.verify.semantics.model import Trace
from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, Formula, NotModelledError, Scalar
from pdlpy.proofs.verify.semantics.small_floats import is_emulated
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Builtin

F64, F128 = parse_type("f64"), parse_type("f128")
_TYPED_HOLE = re.compile(r"\s*(dense\s*<\s*)?\0(?(1)\s*>)\s*:([^\0]+)")


def _has_integers(type_: Type) -> bool:
    return is_integer(type_.dtype) or type_.dtype.text == "index"


def _integer(attribute: Number) -> Integer:
    return integers.of_bits(
        attribute.scalar.value, not scalars.reads_unsigned(attribute.type.dtype)
    )


def _plain_number(attribute: Number | Bare, may_be_a_float: bool) -> Cases:
    if isinstance(attribute, Bare):
        number = attribute.number
        if isinstance(number, Integer) and number.width + (not number.is_signed) > 64:
            raise NotModelledError("an attribute of more than 64 bits is not modelled")
        return always(number if may_be_a_float or isinstance(number, Integer) else None)
    if _has_integers(attribute.type):
        return only_if(attribute.is_splat, _integer(attribute))
    value = attribute.scalar.value
    is_number = all_of(attribute.is_splat, z3.Not(z3.fpIsNaN(value)))
    return only_if(is_number if may_be_a_float else FALSE, Float(value))


def _whole(number: object) -> Cases:
    """Unproved is taken for absent. Under `not`, the rule then seems to match more than it does."""
    if isinstance(number, Number | Bare):
        return _plain_number(number, may_be_a_float=False)
    if type(number) is tuple:
        raise NotModelledError("a list of unknown numbers is not modelled")
    whole = number if isinstance(number, Unknown) else fn.WHOLE.evaluate(number)
    return always(whole if isinstance(whole, Integer | int) else None)


def _is_whole(number: object) -> Formula:
    return any_of(*(when for when, value in _whole(number) if value is not None))


def _as_attribute(value: object) -> Cases:
    if isinstance(value, Number | Bare):
        return always(value)
    if isinstance(value, Integer | Float):
        return always(Bare(value))
    raise NotModelledError("a list of unknown numbers is not modelled as an attribute")


def in_sort(number: Integer | Float | float, dtype: Type) -> Formula:
    """A plain number, rounded to a float type."""
    sort = scalars.sort_of(dtype)
    if isinstance(number, float):
        return scalars.float_value(number, dtype)
    if isinstance(number, Float):
        is_that = number.value.sort() == sort and not is_emulated(dtype)
        return number.value if is_that else scalars.converted(number.value, dtype, z3.RNE())
    whole = lifted(number)
    value = casts.to_float(whole.low_bits(whole.width), sort, whole.is_signed)
    return scalars.converted(value, dtype, z3.RNE()) if is_emulated(dtype) else value


def typed(number: Unknown, type_: Type) -> Cases:
    """A plain number as a constant of this type. It is absent where MLIR would not read it."""
    dtype = type_.dtype
    if is_float(dtype) and scalars.width(dtype) > 64:
        raise NotModelledError(f"a computed number is not modelled as an {dtype}")
    if isinstance(number, Float) and is_float(dtype):
        return only_if(
            z3.Not(z3.fpIsInf(number.value)), Number(Scalar(in_sort(number, dtype)), type_)
        )
    if not isinstance(number, Integer):
        return always(None)
    if is_float(dtype):
        return always(Number(Scalar(in_sort(Float(in_sort(number, F64)), dtype)), type_))
    size = scalars.sort_of(dtype).size()
    least = 0 if dtype.text.startswith("ui") else -(1 << size - 1)
    most = (1 << size - dtype.text.startswith("si")) - 1
    return only_if(
        integers.between(least, number, most), Number(Scalar(number.low_bits(size)), type_)
    )


def _filled_in(*pieces: Any) -> Cases:
    """`${n} : i32` and `dense<${n}> : ${T}`."""
    numbers = [piece for piece in pieces[1::2] if isinstance(piece, Unknown)]
    texts = (
        piece if at % 2 == 0 else "\0" if isinstance(piece, Unknown) else spell(piece)
        for at, piece in enumerate(pieces)
    )
    text = "".join(texts)
    if text.strip() == "\0":
        return _as_attribute(numbers[0])
    found = _TYPED_HOLE.fullmatch(text)
    if found and isinstance(numbers[0], Integer | Float):
        type_ = parse_type(found[2].strip())
        if bool(found[1]) == bool(type_.container):
            is_misspelt = isinstance(numbers[0], Integer) and is_float(type_.dtype)
            return always(None) if is_misspelt else typed(numbers[0], type_)
    raise NotModelledError("MLIR text with an unknown number in it is not modelled")


def as_number(attribute: object) -> Number | None:
    """None for an attribute that is no number."""
    if isinstance(attribute, Number):
        return attribute
    if isinstance(attribute, Bare):
        raise NotModelledError("a number with no type is not modelled here")
    assert isinstance(attribute, Attribute)
    number = number_of(attribute)
    if number is None and attribute.type and attribute.type.container:
        raise NotModelledError("a constant whose elements differ is not modelled here")
    return Number(scalars.known(number), attribute.type or F64) if number else None


def same_attribute(first: object, second: object) -> Formula:
    a, b = as_number(first), as_number(second)
    if a is None or b is None or a.type != b.type:
        return FALSE
    if a is b:
        return TRUE
    same = a.scalar.value == b.scalar.value
    if is_float(a.type.dtype):
        bits = a.scalar.nan_bits, b.scalar.nan_bits
        is_that_nan = z3.FreshBool("nan") if any(x is None for x in bits) else bits[0] == bits[1]
        same = all_of(same, z3.Implies(z3.fpIsNaN(a.scalar.value), is_that_nan))
    if a.is_splat is TRUE and b.is_splat is TRUE:
        return same
    return all_of(same, a.is_splat == b.is_splat, any_of(a.is_splat, z3.FreshBool("elements")))


def _is_number(attribute: Number | Attribute, wanted: Any) -> Cases:
    found = as_number(attribute)
    if found is None:
        return always(False)
    value, dtype = found.scalar.value, found.type.dtype
    if not isinstance(wanted, Unknown):
        ways = [value == formula for formula in _values_equal_to(wanted, dtype)]
    elif isinstance(wanted, Integer) and _has_integers(dtype):
        readings = [_integer(found)]
        if dtype.text.startswith("i"):
            readings.append(integers.of_bits(value, is_signed=dtype.text == "i1"))
        ways = [integers.equal(reading, wanted) for reading in readings]
    elif (
        isinstance(wanted, Float)
        and wanted.value.sort() == value.sort()
        and scalars.width(dtype) < 64
    ):
        ways = [value == wanted.value]
    elif isinstance(wanted, Float) and dtype == F64:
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
    if isinstance(first, Float) or isinstance(second, Float):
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
    if all(isinstance(side, Float) for side in sides) and first.value.sort() == second.value.sort():
        return [first.value, second.value]
    for unknown, known in sides, sides[::-1]:
        if isinstance(unknown, Float) and type(known) is float:
            double = scalars.float_value(known, F64)
            narrow = z3.simplify(z3.fpFPToFP(z3.RNE(), double, unknown.value.sort()))
            if z3.simplify(z3.fpFPToFP(z3.RNE(), narrow, double.sort())).eq(double):
                return [
                    side.value if side is unknown else narrow for side in sides
                ]  # none is widened
    digits = (
        side.value.sbits() if isinstance(side, Float) else lifted(side).width
        for side in sides
        if type(side) is not float
    )
    if (most := max(digits)) > floats.precision(F128):
        raise NotModelledError("a comparison of a float with a long integer is not modelled")
    return [in_sort(side, F64 if most <= floats.precision(F64) else F128) for side in sides]


def _compute(operation: Callable[..., Formula], *operands: Any) -> Cases:
    """As `float_arithmetic.compute`: the attributes among the operands give the type."""
    for at, operand in enumerate(operands):
        if (
            isinstance(operand, Attribute | Number)
            and (is_whole := _is_whole(operand)) is not FALSE
        ):
            plain = *operands[:at], _whole(operand)[0].value, *operands[at + 1 :]
            computed = (
                Case(all_of(is_whole, when), outcome)
                for when, outcome in _compute(operation, *plain)
            )
            return merged([*computed, Case(negated(is_whole), None)])
    numbers = [
        as_number(argument)
        for argument in operands
        if isinstance(argument, Attribute | Number | Bare)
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
        if isinstance(argument, Attribute | Number)
        else in_sort(argument, type_.dtype)
        for argument in operands
    ]
    result = (
        operation(type_.dtype, *values) if operation is _float_remainder else operation(*values)
    )
    is_an_operand = z3.is_app_of(result, z3.Z3_OP_ITE) or any(map(result.eq, values))
    if is_emulated(type_.dtype) and (operation is _float_remainder or not is_an_operand):
        result = scalars.converted(result, type_.dtype, z3.RNE())
    if not typed_ones:
        return only_if(z3.Not(z3.fpIsNaN(result)), Float(result))
    return only_if(
        all_of(*(number.is_splat for number in typed_ones)), Number(Scalar(result), type_)
    )


def _extreme(is_minimum: bool, a: Formula, b: Formula) -> Formula:
    is_below = z3.Or(z3.fpLT(a, b), z3.And(z3.fpEQ(a, b), z3.fpIsNegative(a)))
    chosen = z3.If(is_below, a, b) if is_minimum else z3.If(is_below, b, a)
    return z3.If(z3.fpIsNaN(a), a, z3.If(z3.fpIsNaN(b), b, chosen))


def _float_product(mode: Formula, a: Formula, b: Formula) -> Formula:
    """`a * 1.0` is how a rule says that an attribute holds a float, so it gets no multiplier."""
    return a if b.eq(z3.FPVal(1.0, b.sort())) else z3.fpMul(mode, a, b)


def _float_remainder(dtype: Type, a: Formula, b: Formula) -> Formula:
    """The very function of `arith.remf`."""
    return functions.applied("remf", dtype, [a, b], Trace())


def _rounded(number: Any, type_: Type) -> Cases:
    is_too_wide = (
        isinstance(number, Number)
        and is_float(number.type.dtype)
        and scalars.width(number.type.dtype) > 64
    )
    if is_too_wide or not is_computable(type_.dtype):
        return always(None)
    read = _plain_number(number, True) if isinstance(number, Number | Bare) else always(number)
    return [
        case._replace(value=case.value and Number(Scalar(in_sort(case.value, type_.dtype)), type_))
        for case in read
    ]


def _reading(builtin: Builtin, number: Integer, type_: Type) -> Cases:
    """The evaluator shows how wide the type is, and whether this reading of it is signed."""
    if builtin.evaluate(0, type_) is None:
        return always(None)
    is_signed = builtin.evaluate(-1, type_) < 0
    return always(integers.of_bits(number.low_bits(scalars.width(type_.dtype)), is_signed))


def _on_integers(operation: Callable[..., Any]) -> Callable[..., Cases]:
    def model(*numbers: Any) -> Cases:
        result = operation(*map(lifted, numbers))
        if isinstance(result, list):
            return result
        return always(result) if isinstance(result, Integer) else truth(result)

    return model


def _rounding(operation: Callable[..., Formula]) -> Callable[..., Cases]:
    return partial(_compute, lambda *values: operation(z3.RNE(), *values))


MODELS: dict[Builtin, Callable[..., Cases]] = {
    fn.ADD: _on_integers(integers.add),
    fn.SUB: _on_integers(integers.subtract),
    fn.MUL: _on_integers(integers.multiply),
    fn.DIV: _on_integers(integers.divide),
    fn.MOD: _on_integers(integers.remainder),
    fn.MIN: _on_integers(integers.smaller),
    fn.MAX: _on_integers(integers.larger),
    fn.EQ: _on_integers(integers.equal),
    fn.LT: _on_integers(integers.less),
    fn.LE: _on_integers(integers.at_most),
    fn.BIT_AND: _on_integers(partial(integers.bitwise, operator.and_)),
    fn.BIT_OR: _on_integers(partial(integers.bitwise, operator.or_)),
    fn.BIT_XOR: _on_integers(partial(integers.bitwise, operator.xor)),
    fn.SHIFT_LEFT: _on_integers(integers.shift_left),
    fn.SHIFT_RIGHT: _on_integers(integers.shift_right),
    fn.SUM: lambda items: always(reduce(integers.add, map(lifted, items))),
    fn.PRODUCT: lambda items: always(reduce(integers.multiply, map(lifted, items))),
    fn.EXACT: lambda number: always(True),
    **{builtin: partial(_reading, builtin) for builtin in (fn.WRAP, fn.SIGNED, fn.UNSIGNED)},
    fn.INT_OF: partial(_plain_number, may_be_a_float=False),
    fn.WHOLE: _whole,
    fn.ARE_INTEGERS: lambda *numbers: truth(all_of(*map(_is_whole, numbers))),
    fn.FLOAT_OF: partial(_plain_number, may_be_a_float=True),
    fn.AS_FLOAT: always,
    fn.AS_ATTR: _as_attribute,
    fn.MLIR: _filled_in,
    fn.ATTR_TYPE: lambda attribute: always(_type_of(attribute)),
    fn.STRING_OF: lambda attribute: always(None),
    fn.AS_TYPE: lambda attribute: always(None),
    fn.IS_NUMBER: _is_number,
    fn.FLOAT_LT: lambda first, second: truth(ordered(first, second, or_equal=False)),
    fn.FLOAT_LE: lambda first, second: truth(ordered(first, second, or_equal=True)),
    fn.FLOAT_ADD: _rounding(z3.fpAdd),
    fn.FLOAT_SUB: _rounding(z3.fpSub),
    fn.FLOAT_MUL: _rounding(_float_product),
    fn.FLOAT_DIV: _rounding(z3.fpDiv),
    fn.FLOAT_MOD: partial(_compute, _float_remainder),
    fn.SQRT: _rounding(z3.fpSqrt),
    fn.FLOAT_NEG: partial(_compute, z3.fpNeg),
    fn.FLOAT_ABS: partial(_compute, z3.fpAbs),
    fn.FLOAT_MIN: partial(_compute, partial(_extreme, True)),
    fn.FLOAT_MAX: partial(_compute, partial(_extreme, False)),
    fn.ROUND: _rounded,
}


def _type_of(attribute: Number | Bare) -> Type:
    if isinstance(attribute, Number):
        return attribute.type
    return F64 if isinstance(attribute.number, Float) else parse_type("i64")
