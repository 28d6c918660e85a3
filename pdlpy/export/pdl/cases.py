"""Splits a pattern into the cases that PDL can say, each of which is one `pdl.pattern`."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from attrs import evolve

from pdlpy import limits
from pdlpy.dialects.registry import Catalog
from pdlpy.export.converted import UnsayableError
from pdlpy.export.pdl.choices import ChoiceError
from pdlpy.export.pdl.graph import NeverError
from pdlpy.export.pdl.match import CaseMatch, EitherError
from pdlpy.export.pdl.rewrite import CaseRewrite
from pdlpy.export.pdl.safety import check_safety
from pdlpy.export.pdl.text import PatternText
from pdlpy.export.pdl.validity import require_valid_ops
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Rule, Test
from pdlpy.rules.terms import ROOT

_FEWER = "give each number its type, as in `0 : i32`, or split the pattern"
_Result = TypeVar("_Result")


@frozen
class PdlCase:
    root: str | None
    lines: tuple[str, ...]


@frozen
class Attempt:
    rule: Rule
    chosen: tuple[Test, ...]  # the constants that were picked
    decided: dict[Term, Term]  # the option that was picked of each `or`

    @property
    def tests(self) -> tuple[Test, ...]:
        return (*self.rule.tests, *self.chosen)


@frozen
class PatternCases:
    """Those of one pattern, and how they together differ from it."""

    rules: Sequence[Rule]
    cases: list[PdlCase]
    attempts: list[Attempt]  # that led to them
    gaps: list[str]  # which of the pattern's ops they leave
    remarks: list[str]

    @property
    def rule(self) -> Rule:
        return self.rules[0]

    @property
    def notes(self) -> list[str]:
        return [*self.gaps, *self.remarks]


def cases_of(rules: Sequence[Rule], catalog: Catalog) -> PatternCases:
    """For the rules of one pattern, in the order in which they are tried."""
    cases: dict[PdlCase, None] = {}
    attempts: list[Attempt] = []
    gaps: list[str] = []
    remarks: list[str] = []

    def add(attempt: Attempt) -> None:
        match = CaseMatch(attempt.rule, catalog)
        try:
            match.take(attempt.tests, attempt.decided)
            rewrite = rewritten(match)
            check_safety(match, rewrite)
            text = PatternText(match, rewrite)
            cases[PdlCase(match.roots[0].known(fn.NAME), tuple(text.lines()))] = None
        except ChoiceError as choice:
            choice.cause = match.graph.cause
            raise
        except MalformedError as error:
            raise UnsayableError(str(error), match.graph.cause.location) from None
        attempts.append(attempt)
        gaps.extend(match.gaps().values())
        remarks.extend(text.remarks)

    for _, gap in split_cases(rules, add):
        gaps += [gap] if gap else []
        if len(cases) > limits.PDL_PATTERNS:
            limit = limits.PDL_PATTERNS
            raise UnsayableError(f"it needs more than the limit of {limit} PDL patterns; {_FEWER}")
    distinct = (list(dict.fromkeys(notes)) for notes in (gaps, remarks))
    return PatternCases(rules, list(cases), attempts, *distinct)


def rewritten(match: CaseMatch) -> CaseRewrite:
    """The match then also asks for all that the rewrite needs."""
    rewrite = CaseRewrite(match)
    require_valid_ops(match.graph, rewrite)
    return rewrite


def split_cases(
    rules: Sequence[Rule], visit: Callable[[Attempt], _Result]
) -> Iterator[tuple[_Result | None, str | None]]:
    """Splits until `visit` needs no more choices. Gives its results, and what a split omits."""
    pending = [Attempt(rule, (), {}) for rule in reversed(rules)]
    for _ in range(limits.PDL_CASES):
        if not pending:
            return
        attempt = pending.pop()
        try:
            yield visit(attempt), None
        except NeverError:
            pass
        except ChoiceError as choice:
            pending += reversed(list(_split(attempt, choice)))
            yield None, choice.note
    raise UnsayableError(f"it has more than the limit of {limits.PDL_CASES:,} cases; {_FEWER}")


def _split(attempt: Attempt, choice: ChoiceError) -> Iterator[Attempt]:
    cause = choice.cause or Test(ROOT, attempt.rule.location)
    for option in choice.options:
        if isinstance(choice, EitherError):
            yield evolve(attempt, decided={**attempt.decided, choice.either: option})
        else:
            yield evolve(attempt, chosen=(*attempt.chosen, evolve(cause, term=option)))
