"""Splits a pattern into the cases that PDL can say, each of which is one `pdl.pattern`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pdlpy import limits
from pdlpy.dialects.registry import Catalog
from pdlpy.export.pdl.choices import ChoiceError
from pdlpy.export.pdl.graph import NeverError
from pdlpy.export.pdl.match import EitherError, Match
from pdlpy.export.pdl.rewrite import Rewrite
from pdlpy.export.pdl.text import PatternText
from pdlpy.formats.converted import UnsayableError
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Rule, Test

_FEWER = "give each number its type, as in `0 : i32`, or split the pattern"
_OTHER_ORDER = (
    "where `apply` refuses the rewrite for one order of commutative operands, MLIR tries the other"
)


class Case(NamedTuple):
    root: str | None
    lines: tuple[str, ...]


class Cases(NamedTuple):
    """`notes` says how the cases together differ from the pattern."""

    cases: list[Case]
    notes: list[str]


class _Attempt(NamedTuple):
    rule: Rule
    chosen: tuple[Test, ...]  # the constants that were picked
    decided: dict[Term, Term]  # the option that was picked of each `or`


def cases_of(rules: Sequence[Rule], catalog: Catalog) -> Cases:
    """For the rules of one pattern, in the order in which they are tried."""
    pending = [_Attempt(rule, (), {}) for rule in reversed(rules)]
    cases: dict[Case, None] = {}
    notes: list[str] = []
    depends_on_order = any(rule.actions != rules[0].actions for rule in rules)
    for _ in range(limits.PDL_CASES):
        if not pending:
            return Cases(list(cases), list(dict.fromkeys(notes)))
        attempt = pending.pop()
        match = Match(attempt.rule, catalog)
        try:
            cases[_case(match, attempt)] = None
            notes += match.notes
        except NeverError:
            pass
        except ChoiceError as choice:
            pending += reversed(list(_split(attempt, choice, match.graph.cause)))
            notes += filter(None, [choice.note])
        except MalformedError as error:
            raise UnsayableError(str(error), match.graph.cause.location) from None
        if match.is_narrowed and depends_on_order:
            notes.append(_OTHER_ORDER)
        if len(cases) > limits.PDL_PATTERNS:
            limit = limits.PDL_PATTERNS
            raise UnsayableError(f"it needs more than the limit of {limit} PDL patterns; {_FEWER}")
    raise UnsayableError(f"it has more than the limit of {limits.PDL_CASES:,} cases; {_FEWER}")


def _case(match: Match, attempt: _Attempt) -> Case:
    match.take((*attempt.rule.tests, *attempt.chosen), attempt.decided)
    lines = PatternText(match, Rewrite(match)).lines()
    return Case(match.roots[0].known(fn.NAME), tuple(lines))


def _split(attempt: _Attempt, choice: ChoiceError, cause: Test) -> Iterator[_Attempt]:
    for option in choice.options:
        if isinstance(choice, EitherError):
            yield attempt._replace(decided={**attempt.decided, choice.either: option})
        else:
            yield attempt._replace(chosen=(*attempt.chosen, cause._replace(term=option)))
