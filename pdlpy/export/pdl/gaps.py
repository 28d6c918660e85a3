"""Finds the cases that would get ops which `apply` gives to an earlier rule, or leaves alone.

The cases of a rule can take fewer ops than the rule. To learn whether a later case takes one of
the others, the rule is split once more, starting from the graph of that case.
"""

from collections.abc import Iterator, Sequence

from attrs import evolve

from pdlpy.dialects.registry import Catalog
from pdlpy.export.converted import UnsayableError
from pdlpy.export.pdl.cases import Attempt, PatternCases, rewritten, split_cases
from pdlpy.export.pdl.graph import SIDES, NeverError, PdlNode
from pdlpy.export.pdl.match import CaseMatch
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.proofs.smt.overlap import Overlaps
from pdlpy.proofs.smt.prover import Pattern
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Rule, Test
from pdlpy.rules.terms import make_term

_OTHER_ORDER = "`apply` can refuse it for the first order; give the operands and result one type"


def fall_throughs(
    patterns: Sequence[PatternCases], catalog: Catalog
) -> Iterator[tuple[PatternCases, UnsayableError]]:
    """Each with the reason. `patterns` are in the order in which they are tried."""
    approximate = [_for_overlap(str(at), pattern.rules) for at, pattern in enumerate(patterns)]
    overlaps = Overlaps(approximate)
    for first, owner in enumerate(patterns):
        if problem := next(_within(owner, catalog), None):
            yield owner, UnsayableError(problem)
        rivals = overlaps.rivals(approximate[first]) if owner.gaps else ()
        for later_pattern in (
            patterns[int(rival.name)] for rival in rivals if int(rival.name) > first
        ):
            pairs = ((rule, later) for rule in owner.rules for later in later_pattern.attempts)
            if gap := next(filter(None, (_gap(owner, *pair, catalog) for pair in pairs)), None):
                problem = f"it could get an op that belongs to {owner.rule.name}, where {gap}"
                yield later_pattern, UnsayableError(problem)


def _for_overlap(name: str, rules: Sequence[Rule]) -> Pattern:
    """For telling patterns apart quickly. No attribute is two different natural numbers."""

    def plain(test: Test) -> Test:
        asked = test.term
        if asked.builtin is not fn.IS_NUMBER or type(asked.args[1].value) is not int:
            return test
        is_natural = asked.args[1].constant and asked.args[1].value >= 0
        equal = make_term(fn.EQ, make_term(fn.INT_OF, asked.args[0]), asked.args[1])
        return evolve(test, term=equal) if is_natural else test

    approximate = tuple(evolve(rule, tests=tuple(map(plain, rule.tests))) for rule in rules)
    return Pattern.of_matches(name, 0, approximate)


def _within(pattern: PatternCases, catalog: Catalog) -> Iterator[str]:
    """`apply` tries only the first order of commutative operands that matches."""
    for position, rule in enumerate(pattern.rules):
        for later in pattern.attempts:
            is_behind = later.rule in pattern.rules[position + 1 :]
            if is_behind and later.rule.actions != rule.actions:
                gap = _gap(pattern, rule, later, catalog, is_one_pattern=True)
                if gap:
                    yield f"an op could get the rewrite for its commutative operands swapped: {gap}"


def _gap(
    owner: PatternCases, rule: Rule, later: Attempt, catalog: Catalog, is_one_pattern: bool = False
) -> str | None:
    """Why the later case can take an op that the rule matches and none of its cases takes."""
    fallback = owner.gaps[0] if owner.gaps else _OTHER_ORDER
    if all(any(test.term.variables for test in side.tests) for side in (rule, later.rule)):
        return fallback  # one graph cannot hold two searches among users
    own = [attempt for attempt in owner.attempts if attempt.rule is rule]

    def problem_in(attempt: Attempt) -> str | None:
        match = CaseMatch(later.rule, catalog)
        match.take(later.tests, later.decided)
        rewritten(match)
        unavoidable = match.gaps()
        match.rule, match.is_narrowed = rule, False
        match.take(attempt.tests, attempt.decided)
        open_types = _open_types(match)
        try:
            rewritten(match)
        except NeverError:
            return _OTHER_ORDER if is_one_pattern else None
        if is_one_pattern and (match.is_narrowed or not _are_still_open(open_types)):
            return _OTHER_ORDER
        if avoidable := [gap for key, gap in match.gaps().items() if key not in unavoidable]:
            return avoidable[0]
        is_taken = any(all(_holds(match, test.term) for test in tried.chosen) for tried in own)
        return None if is_taken else fallback

    try:
        for problem, note in split_cases([rule], problem_in):
            if problem or note:
                return problem or note
    except (UnsayableError, MalformedError):
        return fallback
    return None


def _open_types(match: CaseMatch) -> list[PdlNode]:
    """Those of the matched values that are not constants."""
    graph = match.graph
    values = [value for op in graph.ops() for side in SIDES for value in op.all(side.one).values()]
    types = list(map(graph.type_of, values))
    match.settle()
    return [type_ for type_ in {type_.leader for type_ in types} if type_.constant is None]


def _are_still_open(types: Sequence[PdlNode]) -> bool:
    """Whether a rewrite has neither fixed one of them, nor asked that two are equal."""
    return len({type_.leader for type_ in types if type_.leader.constant is None}) == len(types)


def _holds(match: CaseMatch, test: Term) -> bool:
    if test.builtin is fn.PRESENT:
        return match.graph.find(test.args[0]) is not None
    return all(match.folded(part).value is True for part in build.conjuncts(test))
