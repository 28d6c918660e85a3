"""The tests that follow from others, so that two rules which say one thing compare equal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.ops import OPERAND_SIDE, RESULT_SIDE, Side
from pdlpy.rules.meanings import meaning_asked
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.model import Calling, Term
from pdlpy.rules.sorts import BOOL
from pdlpy.rules.terms import ROOT, make_term

_MOST_LISTED = 64
_SIDE_OF = {part: side for side in (OPERAND_SIDE, RESULT_SIDE) for part in side}


def consequences(tests: Iterable[Term]) -> set[Term]:
    """Other tests that are true wherever all of these are."""
    found = {make_term(fn.IS_READ, ROOT), make_term(fn.PRESENT, ROOT)}
    for test in tests:
        if test.builtin not in (fn.EQ, fn.SAME, fn.LE, fn.PRESENT):
            continue
        for part in _evaluated(test.args):
            if test.builtin is not fn.PRESENT or part is not test.args[0]:
                found.add(make_term(fn.PRESENT, part))
            if part.builtin in (fn.OPERAND, fn.RESULT) and part.args[1].constant:
                found.update(
                    _at_least(part.args[0], _SIDE_OF[part.builtin], part.args[1].value + 1)
                )
        subject, other = test.args[::-1] if test.builtin is fn.LE else (test.args[0], test.args[-1])
        if subject.builtin in (fn.OPERAND_COUNT, fn.RESULT_COUNT) and other.constant:
            side = _SIDE_OF[subject.builtin]
            found.update(_at_least(subject.args[0], side, other.value))
            found.update(_exist(subject.args[0], side, other.value))
        if meaning := meaning_asked(subject):
            found.update(_of_meaning(subject.args[0], meaning, other))
    return found


def _evaluated(terms: Sequence[Term]) -> Iterator[Term]:
    """The parts that must exist for these terms to exist."""
    for term in terms:
        if not term.constant:
            yield term
        strict = term.builtin and term.builtin.calling in (Calling.STRICT, Calling.WITH_FACTS)
        if strict and term.sort is not BOOL:
            yield from _evaluated(term.args)


def _at_least(op: Term, side: Side, count: int) -> Iterator[Term]:
    return (
        make_term(fn.LE, n + 1, make_term(side.length, op)) for n in range(min(count, _MOST_LISTED))
    )


def _exist(op: Term, side: Side, count: int) -> Iterator[Term]:
    for index in range(min(count, _MOST_LISTED)):
        yield make_term(fn.PRESENT, make_term(side.one, op, index))
        yield make_term(fn.PRESENT, make_term(side.rest, op, index + 1))


def _of_meaning(op: Term, meaning: Meaning, form: Term) -> Iterator[Term]:
    count = len(meaning.operand_names)
    if count and meaning.functions.has_results:
        yield make_term(fn.EQ, make_term(fn.OPERAND_COUNT, op), count)
    yield from _at_least(op, OPERAND_SIDE, count)
    yield from _exist(op, OPERAND_SIDE, count)
    ranks = [
        make_term(fn.RANK, make_term(fn.TYPE_OF, make_term(fn.OPERAND, op, n)))
        for n in range(count)
    ]
    yield from (make_term(fn.LE, 0, rank) for rank in ranks)
    if count and form.constant and not meaning.size_in(form.value):
        yield from (
            make_term(fn.EQ, rank, n) for rank, n in zip(ranks, meaning.ranks(form.value)) if n
        )
        for loop in form.value.loops:
            places = sorted(meaning.functions.operand_places(form.value, loop))
            sizes = [make_term(fn.OPERAND_SIZE, op, *place) for place in places]
            yield from (make_term(fn.EQ, *pair) for pair in combinations(sizes, 2))
