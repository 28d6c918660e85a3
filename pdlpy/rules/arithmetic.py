"""Builds arithmetic, on integers or on floats as the operands' sorts decide.

An attribute can hold either. So arithmetic on attributes and integers alone has two readings, and
`build` chooses between them where the result is used.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from pdlpy.ir.attributes import number_of
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.sorts import ATTR, FLOAT, INT, ROUNDED
from pdlpy.rules.terms import term


class Operation(NamedTuple):
    """What one operator or function does with integers and with floats, if it takes those."""

    on_integers: Callable[..., Term] | None
    on_floats: Builtin | None = None


OPERATORS = {
    "+": Operation(partial(term, fn.ADD), fn.FLOAT_ADD),
    "-": Operation(partial(term, fn.SUB), fn.FLOAT_SUB),
    "*": Operation(partial(term, fn.MUL), fn.FLOAT_MUL),
    "/": Operation(partial(term, fn.DIV), fn.FLOAT_DIV),
    "%": Operation(partial(term, fn.MOD)),
    "&": Operation(partial(term, fn.BIT_AND)),
    "|": Operation(partial(term, fn.BIT_OR)),
    "^": Operation(partial(term, fn.BIT_XOR)),
    "<<": Operation(partial(term, fn.SHIFT_LEFT)),
    ">>": Operation(partial(term, fn.SHIFT_RIGHT)),
}
NEGATION = Operation(partial(term, fn.SUB, 0), fn.FLOAT_NEG)
INVERSION = Operation(partial(term, fn.SUB, -1))
FUNCTIONS = {
    ("min", 2): Operation(partial(term, fn.MIN), fn.FLOAT_MIN),
    ("max", 2): Operation(partial(term, fn.MAX), fn.FLOAT_MAX),
    ("abs", 1): Operation(lambda n: term(fn.MAX, n, term(fn.SUB, 0, n)), fn.FLOAT_ABS),
    ("fmod", 2): Operation(None, fn.FLOAT_MOD),
    ("sqrt", 1): Operation(None, fn.SQRT),
}
AS_A_FLOAT = (
    "is a float, but is read as an integer here; write 1.0 for 1, or float(a * b) for a * b"
)


def is_float(number: Term) -> bool:
    if number.sort is ATTR and number.constant and number.value is not None:
        held = number_of(number.value)
        return held is not None and held.kind == "float"
    return number.sort in (FLOAT, ROUNDED)


def _may_be_float(number: Term) -> bool:
    return number.builtin is fn.TWO_READINGS or (number.sort is ATTR and not number.constant)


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
    integer = on_integers(*(build.convert(one, INT) for one in operands))
    if on_floats and any(map(_may_be_float, operands)):
        with suppress(MalformedError):  # with both readings, it would be past a term's limits
            return term(fn.TWO_READINGS, integer, _with_floats(on_floats, operands))
    return integer


def read_as_integers(whole: Term) -> Iterator[Term]:
    """The attributes that a term takes as integers, with no second reading as floats."""
    pending, seen = [whole], {whole}
    while pending:
        one = pending.pop()
        if one.builtin is fn.INT_OF:
            yield one.args[0]
        if one.builtin not in (fn.OR_ELSE, fn.PRESENT):  # these allow for its absence
            fresh = [arg for arg in dict.fromkeys(one.args) if arg not in seen]
            seen.update(fresh)
            pending += fresh


def _with_floats(builtin: Builtin, operands: Sequence[Term]) -> Term:
    numbers = [one.args[1] if one.builtin is fn.TWO_READINGS else one for one in operands]
    if builtin in (fn.FLOAT_ADD, fn.FLOAT_MUL) and numbers[0].sort is INT:
        numbers.sort(key=lambda one: one.sort is INT)  # so that `1 + a` is the term `a + 1`
    has_type = any(one.sort in (ATTR, ROUNDED) for one in numbers)
    return term(builtin, *numbers, sort=ROUNDED if has_type else FLOAT)
