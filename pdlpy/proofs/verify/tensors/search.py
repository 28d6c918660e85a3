"""What `check` and `diff` ask of sketches: a valid module that a rule matches, or that none exists.

Unlike the solver of `proofs/smt`, a sketch knows what makes an op valid, such as that a permutation
repeats no axis. In return it sees only low ranks, and only ops with a meaning.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from random import Random
from typing import TypeVar

from attrs import evolve

from pdlpy.dialects.registry import Catalog
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.proofs.verify.decisions import DeadEndError
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.solving import Clock, z3_is_in_use
from pdlpy.proofs.verify.tensors.examples import Example, at_random
from pdlpy.proofs.verify.tensors.integers import forget_formulas
from pdlpy.proofs.verify.tensors.path import may_hold
from pdlpy.proofs.verify.tensors.proving import Case, cases_of
from pdlpy.proofs.verify.tensors.scope import Scope, is_about_tensors
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Rule
from pdlpy.rules.terms import subterms
from pdlpy.source import PdlError

_Shown = TypeVar("_Shown")
_MOST_TERMS = 220  # a rule with more has too many paths to find one that matches
_MOST_PATHS = 400  # at one rank


@contextmanager
def _sketching() -> Iterator[None]:
    with z3_is_in_use:
        try:
            yield
        finally:
            forget_formulas()


def first_shown(
    rule: Rule, catalog: Catalog, confirm: Callable[[str], _Shown | None], most: int = 12
) -> _Shown | None:
    """What `confirm` makes of the first module that it accepts, of `most` at each rank."""
    if sum(1 for _ in subterms(test.term for test in rule.tests)) > _MOST_TERMS:
        return None
    with _sketching():
        for text in _modules(rule, catalog, most):
            with suppress(PdlError):
                if shown := confirm(text):
                    return shown
    return None


def _modules(rule: Rule, catalog: Catalog, most: int) -> Iterator[str]:
    scope, random = Scope([rule]), Random(0)

    def module(case: Case) -> str | None:
        solution = at_random(case.path, case.firing_conditions, random, scope.numbers, False)
        if solution is None:
            return None
        with suppress(DeadEndError, MalformedError, NotModelledError):
            return Example(case.sketch, solution, random, case.names).text
        return ""

    for rank in range(1, scope.most_rank + 1) if is_about_tensors(rule) else [1]:
        outcomes = islice(cases_of(rule, catalog, scope.dtypes, rank), _MOST_PATHS)
        found = (one for one in outcomes if isinstance(one, Case) and max(one.size[0], 1) == rank)
        cases = list(islice(found, 2))
        yield from filter(None, map(module, cases))  # often enough, and the others take time
        cases += islice(found, most * most)
        random.shuffle(cases)
        made = 0
        while cases and made < most:
            if (text := module(case := cases.pop(0))) is not None:
                cases.append(case)
                made += 1
                yield from [text] * bool(text)


def rank_that_has_none(
    rule: Rule, failing: Sequence[Term], catalog: Catalog, seconds: float
) -> int | None:
    """The rank up to which provably no valid op passes the rule's tests and fails these."""
    rule, clock = evolve(rule, actions=()), Clock(seconds)
    scope = Scope([rule], failing)
    with _sketching():
        for case in cases_of(rule, catalog, scope.dtypes, scope.most_rank, failing):
            if clock.left <= 0 or isinstance(case, NotModelledError):
                return None
            if isinstance(case, Case) and _may_match(case, clock):
                return None
    return None if scope.has_a_placeholder else scope.most_rank


def _may_match(case: Case, clock: Clock) -> bool:
    is_narrowed = case.path.assumes or not case.terms.builtins.types.reads_only_static_sizes
    return bool(is_narrowed) or may_hold(case.path.premises, clock.left)
