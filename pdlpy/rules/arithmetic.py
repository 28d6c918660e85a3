"""Builds arithmetic, on integers or on floats as the operands decide."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from pdlpy.ir.attributes import number_of
from pdlpy.rules import build, numbers
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.sorts import ATTR, FLOAT, INT, NUMBER, ROUNDED
from pdlpy.rules.terms import make_term


class Operation(NamedTuple):
    """What one operator or function does with integers and with floats, if it takes those."""

    on_integers: Callable[..., Term] | None
    on_floats: Builtin | None = None


OPERATORS = {
    "+": Operation(partial(make_term, fn.ADD), fn.FLOAT_ADD),
    "-": Operation(partial(make_term, fn.SUB), fn.FLOAT_SUB),
    "*": Operation(partial(make_term, fn.MUL), fn.FLOAT_MUL),
    "/": Operation(partial(make_term, fn.DIV), fn.FLOAT_DIV),
    "%": Operation(partial(make_term, fn.MOD)),
    "&": Operation(partial(make_term, fn.BIT_AND)),
    "|": Operation(partial(make_term, fn.BIT_OR)),
    "^": Operation(partial(make_term, fn.BIT_XOR)),
    "<<": Operation(partial(make_term, fn.SHIFT_LEFT)),
    ">>": Operation(partial(make_term, fn.SHIFT_RIGHT)),
}
NEGATION = Operation(partial(make_term, fn.SUB, 0), fn.FLOAT_NEG)
INVERSION = Operation(partial(make_term, fn.SUB, -1))
FUNCTIONS = {
    ("min", 2): Operation(partial(make_term, fn.MIN), fn.FLOAT_MIN),
    ("max", 2): Operation(partial(make_term, fn.MAX), fn.FLOAT_MAX),
    ("abs", 1): Operation(lambda n: make_term(fn.MAX, n, make_term(fn.SUB, 0, n)), fn.FLOAT_ABS),
    ("fmod", 2): Operation(None, fn.FLOAT_MOD),
    ("sqrt", 1): Operation(None, fn.SQRT),
}


def is_float(number: Term) -> bool:
    if number.sort is ATTR and number.constant and number.value is not None:
        held = number_of(number.value)
        return held is not None and held.kind == "float"
    return number.sort in (FLOAT, ROUNDED)


def check_operand(operation: Operation, number: Term) -> None:
    if not (operation.on_floats and is_float(number)):
        build.convert(number, INT)


def compute(operation: Operation, operands: Sequence[Term]) -> Term:
    on_integers, on_floats = operation
    for operand in operands:
        check_operand(operation, operand)
    if on_floats and (on_integers is None or any(map(is_float, operands))):
        return _with_floats(on_floats, operands)
    assert on_integers is not None
    integer = on_integers(*(build.convert(value, INT) for value in operands))
    if not (on_floats and any(map(numbers.is_open, operands))):
        return integer
    return numbers.by_kind(operands, integer, _with_floats(on_floats, operands), NUMBER)


def _with_floats(builtin: Builtin, operands: Sequence[Term]) -> Term:
    if builtin in (fn.FLOAT_ADD, fn.FLOAT_MUL):  # so that `1 + a` is the term `a + 1`
        operands = sorted(operands, key=lambda operand: operand.sort is INT)
    may_have_type = any(operand.sort in (ATTR, ROUNDED, NUMBER) for operand in operands)
    return make_term(builtin, *operands, sort=ROUNDED if may_have_type else FLOAT)
