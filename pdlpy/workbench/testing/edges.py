"""The cases that pin a rule down: for each condition, an op on either side of it.

This is modified condition/decision coverage, with boundary values. For `M % 64 == 0, M >= 512`:

    M >= 512      holds at 512, and fails at 448: the nearest sizes that the rest allows
    M % 64 == 0   holds at an odd multiple of 64, and fails at an odd multiple of 32

In each case all else holds, so any change to that one condition changes what happens to the op.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pdlpy.proofs.smt.prover import Pattern, Proofs
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.pattern_graph import meaning_test, name_test
from pdlpy.rules.rule import Rule, Test
from pdlpy.rules.sorts import BOOL
from pdlpy.rules.terms import literal, make_term, plain, with_args

# The ops' own definitions settle these, so there is no valid op on their other side.
_OF_STRUCTURE = fn.IS_READ, fn.OPERAND_COUNT, fn.RESULT_COUNT, fn.RESULT_INDEX, fn.REGION_COUNT
_GAPS = [0, *(1 << power for power in range(17))]


class Edge(NamedTuple):
    """The rule's other tests hold, and so do `terms`."""

    test: Test
    terms: tuple[Term, ...]
    is_hit: bool
    condition: Term
    holds: bool  # the condition, which may stand under a `not`


def edges_of(rule: Rule) -> Iterator[Edge]:
    for test in rule.conditions:
        term = plain(test.term)
        if term.constant or term.is_beyond_proof or _is_structure(term):
            continue
        for context, condition, is_wanted in _conditions(term, (), True):
            for holds in is_wanted, not is_wanted:
                is_hit, own = holds == is_wanted, condition if holds else build.negate(condition)
                if not is_hit or context or has_a_border(condition):
                    yield Edge(test, (*context, own), is_hit, condition, holds)


def _is_structure(test: Term) -> bool:
    if name_test(test) or meaning_test(test):
        return True
    return any(part.builtin in _OF_STRUCTURE for part in (test, *test.args))


def _conditions(
    term: Term, context: tuple[Term, ...], is_wanted: bool
) -> Iterator[tuple[tuple[Term, ...], Term, bool]]:
    """Each with the context in which it alone decides, and the value that it must have there."""
    if term.builtin is fn.NOT:
        yield from _conditions(term.args[0], context, not is_wanted)
    elif term.builtin in (fn.AND, fn.OR):
        for part in term.args:
            others = [other for other in term.args if other is not part]
            neutral = others if term.builtin is fn.AND else map(build.negate, others)
            yield from _conditions(part, (*context, *neutral), is_wanted)
    elif not term.constant:
        yield context, term, is_wanted


def _divisibility(condition: Term) -> tuple[Term, int] | None:
    match condition:
        case Term(
            builtin=fn.EQ, args=(Term(builtin=fn.MOD, args=(number, divisor)), Term(value=0))
        ):
            return (number, divisor.value) if type(divisor.value) is int else None
    return None


def has_a_border(condition: Term) -> bool:
    return condition.builtin in (fn.LE, fn.LT) or _divisibility(condition) is not None


def wishes_for(edge: Edge, rule: Pattern, proofs: Proofs) -> Sequence[Term]:
    """The first of the ways to be near the border that the solver allows."""
    condition, options = edge.condition, list[Term]()
    if condition.builtin in (fn.LE, fn.LT):
        low, high = condition.args if edge.holds else condition.args[::-1]
        options = [make_term(fn.LE, make_term(fn.SUB, high, low), gap) for gap in _GAPS]
    elif found := _divisibility(condition):
        number, divisor = found
        if edge.holds:
            options = [build.negate(_is_multiple(number, 2 * divisor))]
        elif divisor % 2 == 0:
            options = [_is_multiple(number, divisor // 2)]
    elif condition.builtin in (fn.EQ, fn.IS_NUMBER) and not edge.holds:
        asked, number = condition.args
        if type(number.value) in (int, float):
            options = [with_args(condition, [asked, literal(number.value + n)]) for n in (1, -1)]
    if not edge.holds and condition.builtin is not fn.PRESENT:  # and not for lack of a value
        values = [arg for arg in condition.args if not (arg.constant or arg.sort is BOOL)]
        options.append(build.all_of(make_term(fn.PRESENT, value) for value in values))
    if not options or condition.variables:
        return []
    query = proofs.query([rule])
    switches = [query.switch(query.use(option).true) for option in options]
    return next(([option] for option, on in zip(options, switches) if query.solve([on])), [])


def _is_multiple(number: Term, divisor: int) -> Term:
    return make_term(fn.EQ, make_term(fn.MOD, number, divisor), 0)
