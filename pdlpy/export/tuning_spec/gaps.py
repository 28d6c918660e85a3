"""Finds the rules whose entries would get ops that belong to an earlier rule.

Entries can take fewer ops than their rule. That is harmless if those ops stay as they are, but not
if they go on down the list and get another rule's attributes.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from pdlpy.dialects.registry import Catalog
from pdlpy.export.converted import UnsayableError
from pdlpy.export.requirements import PROOF_SECONDS
from pdlpy.export.tuning_spec.entries import RuleEntries
from pdlpy.proofs.smt.overlap import Overlaps
from pdlpy.proofs.smt.prover import Pattern, Proofs
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.structured import GENERIC
from pdlpy.rules.rule import Rule
from pdlpy.rules.solver.formulas import FALSE, UndecidedError, either, neg
from pdlpy.rules.terms import ROOT, make_term

_UNUSUAL_BODY = "a spec passes over a body with a chain of casts or an unused op"
_IS_GENERIC = make_term(fn.SAME, make_term(fn.NAME, ROOT), GENERIC)

ReadBack = Callable[[RuleEntries], Sequence[Rule]]  # its entries, as pdlpy reads them in a spec


def fall_throughs(
    translations: Sequence[RuleEntries], read_back: ReadBack, catalog: Catalog
) -> Iterator[tuple[RuleEntries, UnsayableError]]:
    """Each with the reason. `translations` are in the order of the list."""
    patterns = [
        _pattern(str(at), translation.rule_per_path) for at, translation in enumerate(translations)
    ]
    overlaps, proofs = Overlaps(patterns), Proofs(PROOF_SECONDS, catalog)
    all_check_bodies = all(translation.checks_body for translation in translations)

    @cache
    def entries(at: int) -> Pattern:
        return _pattern(str(at), read_back(translations[at]))

    def can_fall(first: int, later: int, ahead: Sequence[int], by_body: bool) -> bool:
        query = proofs.query([patterns[first], entries(later)])
        for at in ahead:
            # Read back, the check of a body asks nothing. Only a written body can fail it.
            may_fail = by_body and translations[at].checks_body
            excuse = query.use(_IS_GENERIC).true if may_fail else FALSE
            query.require(either(neg(entries(at).must_match(query)), excuse))
        try:
            return query.solve()
        except UndecidedError:
            return True

    for first, owner in enumerate(translations):
        if not owner.notes.gaps and (all_check_bodies or not owner.checks_body):
            continue
        rivals = sorted(int(rival.name) for rival in overlaps.rivals(patterns[first]))
        ahead = [at for at in rivals if at < first]
        for later in rivals[len(ahead) :]:
            receiver = translations[later]
            by_body = owner.checks_body and not receiver.checks_body
            gaps = [*owner.notes.gaps, *[_UNUSUAL_BODY] * by_body]
            if not gaps or _set_the_same(owner, receiver) or owner.is_exact_within(receiver):
                continue
            if can_fall(first, later, [*ahead, first], by_body):
                problem = f"it could get an op that belongs to {owner.rule.name}, where"
                yield receiver, UnsayableError(f"{problem} {'; and '.join(gaps)}")


def _pattern(name: str, rules: Sequence[Rule]) -> Pattern:
    return Pattern.of_matches(name, 0, tuple(rules))


def _set_the_same(first: RuleEntries, second: RuleEntries) -> bool:
    is_alike = len(set(map(frozenset, (*first.settings, *second.settings)))) == 1
    return is_alike and first.sets_constants
