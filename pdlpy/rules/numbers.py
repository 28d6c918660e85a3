"""Builds terms about a number that may be an integer or a float, as one in an attribute may.

Such a term asks at each match what its attributes hold, and computes in that kind:

    a * b > 1   is   if are_integers(a, b) then lt(1, mul(a, b)) else float_lt(1, float_mul(a, b))

So the matcher, the prover and `verify` need no more than they know of each kind.
"""

from collections.abc import Callable, Sequence

from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.sorts import ATTR, INT, NUMBER, Sort
from pdlpy.rules.terms import listed, make_term


def is_open(number: Term) -> bool:
    """Whether only a match can tell its kind."""
    return number.sort is NUMBER or (number.sort is ATTR and not number.constant)


def is_by_kind(term_: Term) -> bool:
    return term_.builtin is fn.IF and term_.args[0].builtin is fn.ARE_INTEGERS


def _is_computed(number: Term) -> bool:
    return number.sort is NUMBER and is_by_kind(number)


def by_kind(numbers: Sequence[Term], on_integers: Term, on_floats: Term, sort: Sort) -> Term:
    sources = (
        source
        for number in numbers
        if is_open(number)
        for source in (number.args[0].args if _is_computed(number) else [number])
    )
    are_integers = make_term(fn.ARE_INTEGERS, *dict.fromkeys(sources))
    return make_term(fn.IF, are_integers, on_integers, on_floats, sort=sort)


def in_each_kind(number: Term, build: Callable[[Term], Term]) -> Term:
    """What `build` makes of the number as an integer, or of it as a float."""
    on_floats = build(number.args[2] if _is_computed(number) else make_term(fn.AS_ATTR, number))
    return by_kind([number], build(as_integer(number)), on_floats, on_floats.sort)


def as_integer(number: Term) -> Term:
    """Of a number or a list of them. It is unproved for a float."""
    sort = INT.list if number.sort.item else INT
    if number.sort is sort:
        return number
    if _is_computed(number):
        return number.args[1]
    if number.sort.innermost is NUMBER and number.builtin is fn.IF:
        return make_term(fn.IF, number.args[0], *map(as_integer, number.args[1:]), sort=sort)
    if number.builtin is fn.LIST_OF:
        return listed(list(map(as_integer, number.args)), sort)
    if number.builtin is fn.EACH:
        variable, items, item, condition = number.args
        return make_term(fn.EACH, variable, items, as_integer(item), condition, sort=sort)
    return make_term(fn.WHOLE, number, sort=sort)
