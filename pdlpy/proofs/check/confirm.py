"""Takes a rule's own example or the solver's, and trusts it only if the matcher agrees."""

from collections.abc import Callable, Iterator, Sequence

from attrs import evolve

from pdlpy.matcher.tree import Matcher
from pdlpy.proofs.smt.prover import Pattern, Proofs
from pdlpy.proofs.smt.query import Query
from pdlpy.proofs.witness.builder import first_confirmed, witnesses
from pdlpy.proofs.witness.module import Witness
from pdlpy.proofs.witness.variants import as_solved, is_valid, variants, with_real_types
from pdlpy.rules import build
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.model import Term
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.rules.terms import subterms


def confirmed_witness(
    proofs: Proofs, together: Sequence[Pattern], without: Sequence[Pattern]
) -> Witness:
    """A module on whose root the matcher finds all of `together` and none of `without`."""
    search = WitnessSearch(proofs, together, without)
    if witness := search.among_examples() or search.by_solver():
        return witness
    raise UndecidedError("no example that the matcher confirms could be built")


def sketched_witness(
    proofs: Proofs, together: Sequence[Pattern], without: Sequence[Pattern]
) -> Witness | None:
    """The same, from the meanings of tensor ops alone."""
    return WitnessSearch(proofs, together, without).by_sketch()


def rank_of_shadow(proofs: Proofs, pattern: Pattern, rivals: Sequence[Pattern]) -> int | None:
    """The rank up to which one of the rivals matches every valid op that the pattern does."""
    from pdlpy.proofs.verify.tensors.search import rank_that_has_none

    ways = [rule for rival in rivals for rule in rival.rules]
    matches = [build.all_of(test.term for test in rule.conditions) for rule in ways]
    ranks = [
        rank_that_has_none(rule, matches, proofs.catalog, proofs.timeout) for rule in pattern.rules
    ]
    return None if None in ranks else min(filter(None, ranks))


def _runnable(query: Query, wanted: Sequence[Term]) -> Iterator[Witness]:
    """The solver knows little of what a rewrite needs, so other types and constants follow."""
    solved = list(
        witnesses(query, wanted, lambda facts: (*with_real_types(facts), *as_solved(facts)))
    )
    yield from filter(is_valid, solved)
    numbers = [term.value for term in subterms(wanted) if type(term.value) is int]
    yield from (one for first in solved[:1] for one in variants(first, numbers) if is_valid(one))
    yield from solved


class WitnessSearch:
    """Looks for a module on whose root all of `together` match, and none of `without`."""

    def __init__(
        self,
        proofs: Proofs,
        together: Sequence[Pattern],
        without: Sequence[Pattern],
        accepts: Callable[[Witness], bool] = lambda witness: True,
    ) -> None:
        self._accepts, self._has_sketched = accepts, False
        self._proofs, self._together, self._without = proofs, together, without
        patterns = (*together, *without)
        self._matcher = Matcher([rule for one in patterns for rule in one.over_approximation])

    def for_a_run(self) -> Witness | None:
        """With real types, which new ops need. A sketch is quicker for a comprehension."""
        patterns = *self._together, *self._without
        if any(one.has_a_comprehension for one in patterns) and (found := self.by_sketch()):
            return found
        return self.among_examples() or self.by_solver(is_for_a_run=True)

    def among_examples(self) -> Witness | None:
        rules = (rule for pattern in self._together for rule in pattern.over_approximation)
        texts = (text for rule in rules for text in rule.examples)
        return first_confirmed(map(self._witness, texts), self._confirm)

    def by_solver(self, is_for_a_run: bool = False) -> Witness | None:
        """It knows little of what makes a tensor op valid, so a sketch may do better."""
        firsts = (pattern.over_approximation[0] for pattern in self._together)
        wanted = [test.term for rule in firsts for test in rule.tests]
        try:
            query = self._proofs.query(self._together, self._without, Pattern.may_match)
            candidates = _runnable(query, wanted) if is_for_a_run else witnesses(query, wanted)
            found = first_confirmed(candidates, self._confirm)
        except UndecidedError:
            if found := self.by_sketch():
                return found
            raise
        return found if found and is_valid(found) else self.by_sketch() or found

    def by_sketch(self) -> Witness | None:
        from pdlpy.proofs.verify.tensors.search import first_shown

        if self._has_sketched:
            return None
        self._has_sketched = True
        firsts = [pattern.rules[0] for pattern in self._together]
        rule = evolve(firsts[0], tests=tuple(test for one in firsts for test in one.tests))
        return first_shown(
            rule, self._proofs.catalog, lambda text: self._confirm(self._witness(text))
        )

    def _witness(self, text: str) -> Witness:
        return Witness(text, self._proofs.catalog.find)

    def _confirm(self, witness: Witness) -> Witness | None:
        for op in witness.read().walk():
            if witness.root_offset in (None, op.location.offset):
                names = {match.rule.name for match in self._matcher.matches(op, size_facts())}
                all_match = all(pattern.name in names for pattern in self._together)
                if all_match and not any(pattern.name in names for pattern in self._without):
                    return witness if self._accepts(witness) else None
        return None
