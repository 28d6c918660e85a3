"""The bits of integers. A negative number has ones without end, until it is wrapped to a width."""

import operator
from collections.abc import Callable, Iterator

from pdlpy import limits
from pdlpy.ir.types import Type, is_integer
from pdlpy.rules.builtins.lists import for_exact_numbers
from pdlpy.rules.model import Axioms, Builtin, Level, Reach, Term, Theory, Wording
from pdlpy.rules.solver.formulas import both, eq, implies, le, neg, number
from pdlpy.rules.solver.models import PARTIAL, TOTAL
from pdlpy.rules.sorts import INT, TYPE

INDEX_BITS = 64


def is_shift(count: int) -> bool:
    return 0 <= count <= limits.NUMBER_BITS


def _shift_left(value: int, count: int) -> int | None:
    fits = is_shift(count) and value.bit_length() + count <= limits.NUMBER_BITS
    return value << count if fits else None


def _shift_right(value: int, count: int) -> int | None:
    return value >> count if is_shift(count) else None


def _width(type_: Type) -> int | None:
    dtype = type_.dtype
    bits = INDEX_BITS if dtype.text == "index" else dtype.bits if is_integer(dtype) else None
    return bits if bits and bits <= limits.NUMBER_BITS else None


def _unsigned(value: int, type_: Type) -> int | None:
    bits = _width(type_)
    return value % (1 << bits) if bits else None


def _signed(value: int, type_: Type) -> int | None:
    bits = _width(type_)
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1) if bits else None


def _wrap(value: int, type_: Type) -> int | None:
    """As `int(a)` reads an attribute of this type."""
    name = type_.dtype.text
    return (_unsigned if name.startswith("ui") or name == "i1" else _signed)(value, type_)


def _for_a_constant(formula: Callable[[str, int], str | None]) -> Axioms:
    """Where the second argument is a constant, `formula` may give the result in arithmetic."""

    def axioms(call: Term, theory: Theory) -> Iterator[str]:
        own, first, second = theory.use(call), theory.use(call.args[0]), call.args[1]
        if type(second.value) is int and (result := formula(first.value, second.value)):
            yield implies(own.known, eq(own.value, result))

    return axioms


def _low_bits(value: str, mask: int) -> str | None:
    return f"(mod {value} {mask + 1})" if mask >= 0 and (mask + 1).bit_count() == 1 else None


def _scaled(sign: str) -> Axioms:
    return _for_a_constant(lambda value, n: f"({sign} {value} {1 << n})" if is_shift(n) else None)


def _keeps_naturals(call: Term, theory: Theory) -> Iterator[str]:
    own, first, second = map(theory.use, (call, *call.args))
    yield implies(both(own.known, le(0, first.value), le(0, second.value)), le(0, own.value))


def _operator(
    name: str, sign: str, level: Level, evaluate: Callable[[int, int], int | None], axioms: Axioms
) -> Builtin:
    return Builtin(
        name,
        [INT, INT],
        INT,
        for_exact_numbers(evaluate),
        reach=Reach.ARGUMENTS,
        model=PARTIAL if level is Level.SHIFT else TOTAL,
        implies=axioms,
        wording=Wording(operator=sign, level=level),
    )


def _reading(name: str, evaluate: Callable[[int, Type], int | None]) -> Builtin:
    def axioms(call: Term, theory: Theory) -> Iterator[str]:
        own, value, type_ = theory.use(call), theory.use(call.args[0]), call.args[1].value
        if isinstance(type_, Type) and (bits := _width(type_)):
            least = number(min(0, evaluate(1 << bits - 1, type_) or 0))
            wrapped = f"(+ (mod (- {value.value} {least}) {1 << bits}) {least})"
            yield implies(own.known, eq(own.value, wrapped))
            yield implies(value.known, neg(own.absent))

    return Builtin(
        name,
        [INT, TYPE],
        INT,
        for_exact_numbers(evaluate),
        reach=Reach.ARGUMENTS,
        model=PARTIAL,
        implies=axioms,
        ignores_shapes=True,
    )


BIT_AND = _operator("bit_and", "&", Level.BIT_AND, operator.and_, _for_a_constant(_low_bits))
BIT_OR = _operator("bit_or", "|", Level.BIT_OR, operator.or_, _keeps_naturals)
BIT_XOR = _operator("bit_xor", "^", Level.BIT_XOR, operator.xor, _keeps_naturals)
SHIFT_LEFT = _operator("shift_left", "<<", Level.SHIFT, _shift_left, _scaled("*"))
SHIFT_RIGHT = _operator("shift_right", ">>", Level.SHIFT, _shift_right, _scaled("div"))
WRAP = _reading("wrap", _wrap)
SIGNED = _reading("signed", _signed)
UNSIGNED = _reading("unsigned", _unsigned)
