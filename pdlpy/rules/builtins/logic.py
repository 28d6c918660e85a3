"""Three-valued logic, with true, false and unproved, and the choices that depend on it."""

from collections.abc import Callable, Iterable
from typing import Any

from pdlpy.analysis.sizes.intervals import Size
from pdlpy.rules.builtins.numbers import EQ
from pdlpy.rules.model import UNSPELT, Builtin, Calling, Level, Reach, Term, Unproved, Wording
from pdlpy.rules.solver import numbers
from pdlpy.rules.solver.formulas import FALSE, TRUE, both, either, eq, ite, neg
from pdlpy.rules.solver.models import (
    NOT_MODELLED,
    Call,
    Symbol,
    exactly,
    of_truth,
    perhaps_unproved,
)
from pdlpy.rules.sorts import ANY, BOOL, NUMBER, OP, VALUE

Evaluate = Callable[[Term], Any]


def _conjunction(evaluate: Evaluate, *terms: Term) -> bool | Unproved:
    return _junction(map(evaluate, terms), decisive=False)


def _disjunction(evaluate: Evaluate, *terms: Term) -> bool | Unproved:
    return _junction(map(evaluate, terms), decisive=True)


def _junction(truths: Iterable[bool | Unproved], decisive: bool) -> bool | Unproved:
    """One decisive part settles it. Otherwise one unproved part leaves it unproved."""
    outcome: bool | Unproved = not decisive
    for truth in truths:
        if truth is decisive:
            return truth
        if type(truth) is Unproved:
            outcome = truth
    return outcome


def _encode_and(call: Call) -> Symbol:
    return of_truth(both(*(a.true for a in call.args)), either(*(a.false for a in call.args)))


def _encode_or(call: Call) -> Symbol:
    return of_truth(either(*(a.true for a in call.args)), both(*(a.false for a in call.args)))


def _present(evaluate: Evaluate, term: Term) -> Any:
    value = evaluate(term)
    return value if type(value) is Unproved else value is not None


def _or_else(evaluate: Evaluate, term: Term, default: Term) -> Any:
    value = evaluate(term)
    return evaluate(default) if value is None else value


def _choose(evaluate: Evaluate, condition: Term, then: Term, otherwise: Term) -> Any:
    truth = evaluate(condition)
    return truth if type(truth) is Unproved else evaluate(then if truth else otherwise)


def _chosen(condition: str, then: Symbol, otherwise: Symbol, doubt: str) -> Symbol:
    number = None
    if then.number and otherwise.number:
        number = numbers.choose(condition, then.number, otherwise.number)
    return Symbol(
        either(doubt, ite(condition, then.unproved, otherwise.unproved)),
        both(neg(doubt), ite(condition, then.absent, otherwise.absent)),
        ite(condition, then.value, otherwise.value),
        number,
    )


def _encode_if(call: Call) -> Symbol:
    condition, then, otherwise = call.args
    if call.sort is NUMBER:  # an integer's value and a float's identity could be mistaken
        then, otherwise = (
            Symbol(arm.unproved, arm.absent, call.unknown("value", "Int", by_value=False))
            for arm in (then, otherwise)
        )
    return _chosen(condition.value, then, otherwise, condition.unproved)


def _encode_or_else(call: Call) -> Symbol:
    given, default = call.args
    return _chosen(given.absent, default, given, FALSE)


def _same(first: Any, second: Any) -> bool | Unproved:
    """Two lists can hold dynamic sizes, which are equal only where that is proved."""
    if type(first) is tuple and type(second) is tuple:
        return len(first) == len(second) and _junction(map(_same, first, second), decisive=False)
    if type(first) is Size or type(second) is Size:
        are_numbers = all(type(side) in (int, Size) for side in (first, second))
        return are_numbers and EQ.evaluate(first, second)
    return bool(first == second)


def _encode_same(call: Call) -> Symbol:
    dynamic = TRUE if ANY in call.sorts else call.has_dynamic_argument
    if dynamic == FALSE:
        return of_truth(eq(*call.values))
    value = ite(dynamic, call.unknown("value", "Bool"), eq(*call.values))
    return Symbol(both(dynamic, perhaps_unproved(call)), FALSE, value)


AND = Builtin(
    "and",
    [BOOL],
    BOOL,
    _conjunction,
    reach=Reach.ARGUMENTS,
    model=exactly(_encode_and),
    wording=Wording(operator="and", level=Level.AND),
    calling=Calling.LAZY,
    variadic=True,
)
OR = Builtin(
    "or",
    [BOOL],
    BOOL,
    _disjunction,
    reach=Reach.ARGUMENTS,
    model=exactly(_encode_or),
    wording=Wording(operator="or", level=Level.OR),
    calling=Calling.LAZY,
    variadic=True,
)
NOT = Builtin(
    "not",
    [BOOL],
    BOOL,
    lambda truth: not truth,
    reach=Reach.ARGUMENTS,
    model=exactly(lambda call: of_truth(neg(call.values[0]))),
    wording=Wording(level=Level.NOT),
)
IF = Builtin(
    "if",
    [BOOL, ANY, ANY],
    ANY,
    _choose,
    reach=Reach.ARGUMENTS,
    model=exactly(_encode_if),
    wording=Wording(level=Level.CHOICE),
    calling=Calling.LAZY,
)
OR_ELSE = Builtin(
    "or_else",
    [ANY, ANY],
    ANY,
    _or_else,
    reach=Reach.ARGUMENTS,
    model=exactly(_encode_or_else),
    wording=Wording(is_conversion=True),
    calling=Calling.LAZY,
)
PRESENT = Builtin(
    "present",
    [ANY],
    BOOL,
    _present,
    reach=Reach.TYPES,
    model=exactly(lambda call: Symbol(call.args[0].unproved, FALSE, neg(call.args[0].absent))),
    calling=Calling.LAZY,
)
SAME = Builtin(
    "same",
    [ANY, ANY],
    BOOL,
    _same,
    reach=Reach.ARGUMENTS,
    model=exactly(_encode_same),
    wording=Wording(operator="==", level=Level.COMPARISON),
    ignores_shapes=True,
)
# Some user of a value, bound to the variable that comes first, passes the condition.
SOME_USER = Builtin(
    "some_user",
    [OP, VALUE, BOOL],
    BOOL,
    lambda *arguments: None,
    reach=Reach.USERS,
    model=NOT_MODELLED,
    wording=UNSPELT,
    calling=Calling.SEARCH,
)
