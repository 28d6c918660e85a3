"""Runs the rules on an input for each closed chain, and reports those that never settle.

With `x * 2 -> x + x` and `x + x -> x * 2`, the chain "first, second, first" is closed. Its tests,
in terms of the input, say that the root multiplies by the constant 2. The witness builder writes
such a module, and the real driver runs the whole file on it.

Invariant: a cycle is reported only after that run has reached the limit at which `apply` stops.
Termination is undecidable, and a chain knows nothing of priorities, refusals or wrap-around, so
everything before the run is a heuristic. It can miss a cycle, but cannot invent one.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from attrs import evolve

from pdlpy.matcher.tree import Match
from pdlpy.proofs.check.cycles.chains import Chain, Chains
from pdlpy.proofs.check.cycles.supply import renewable
from pdlpy.proofs.check.findings import Finding
from pdlpy.proofs.smt.prover import Pattern, Proofs
from pdlpy.proofs.witness.builder import witnesses
from pdlpy.proofs.witness.module import Witness
from pdlpy.proofs.witness.variants import is_valid, variants, with_real_types
from pdlpy.rewrite import driver
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.result import Observer, Result
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.table import MEANINGS
from pdlpy.rules.model import Term
from pdlpy.rules.pattern_graph import name_test
from pdlpy.rules.rule import PatternSet, Rule, Test
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.rules.terms import make_term, subterms
from pdlpy.source import PdlError

_MOST_CHAINS = 8  # that are tried for one rule
_MOST_INPUTS = 3  # that the solver writes for one chain
_FEW_SKETCHES = 1  # at each rank
_SHORT_RUN = 200  # rewrites
_FEW_ATTRIBUTES = 20


class CycleSearch:
    """Gathers a finding for each cycle, over all combinations of parameters."""

    def __init__(self, proofs: Proofs) -> None:
        self.findings: dict[frozenset[str], Finding] = {}
        self._proofs = proofs
        self._explained: set[frozenset[str]] = set()  # patterns whose run led to a finding
        self._sketched: dict[Rule, bool] = {}  # whether there was a sketch to run
        self._solved: dict[Hashable, Witness | None] = {}

    def search(self, patterns: PatternSet) -> None:
        for phase in patterns.by_phase:
            rules = renewable([rule for rule in phase.rules if not rule.switched_off])
            chains = Chains(rules, patterns.catalog.find)
            for rule in rules:
                for chain in islice(chains.closed(rule), _MOST_CHAINS):
                    names = frozenset(link.name for link in chain.rules)
                    is_new = not any(known <= names for known in self._explained)
                    is_new = is_new and not self._sketched.get(rule)
                    if is_new and self._try_chain(patterns, chains, chain):
                        self._explained.add(names)

    def _try_chain(self, patterns: PatternSet, chains: Chains, chain: Chain) -> bool:
        """Where other patterns break the cycle, the next input is one that they leave alone."""
        start, tests = chain.rules[0], chain.tests
        seen, has_run = {rule.name for rule in chain.rules}, False
        for attempt in range(_MOST_INPUTS):
            solved = self._input(start, (*tests, *_usual_forms(tests))) or self._input(start, tests)
            if solved is None:
                break
            fired: set[str] = set()
            for witness in filter(is_valid, [solved] if attempt else _inputs(solved, start, tests)):
                made, has_run = _NewAttributes(), True
                result = _run(patterns, witness, _SHORT_RUN, made)
                fired = fired or set(result.counts if result else ())
                # A large constant would make a counter that does run down look like a cycle.
                is_counting = witness is not solved and made.keep_changing
                if result is None or not result.cycle or is_counting:
                    continue
                if start.name in self._confirmed_cycle(patterns, witness, result):
                    return True
            intruders = [rule for rule in patterns.rules if rule.name in fired - seen]
            if not intruders:
                break
            seen |= fired
            tests += tuple(test for rule in intruders for test in chains.keeping_out(chain, rule))
        return not has_run and self._try_sketches(patterns, start)

    def _try_sketches(self, patterns: PatternSet, start: Rule) -> bool:
        """For tensor ops, which the solver does not know how to make valid."""
        from pdlpy.proofs.verify.tensors.scope import is_about_tensors
        from pdlpy.proofs.verify.tensors.search import first_shown

        def cycles(text: str) -> bool:
            witness, self._sketched[start] = Witness(text, patterns.catalog.find), True
            short = _run(patterns, witness, _SHORT_RUN)
            if short is None or not short.cycle:
                return False
            return start.name in self._confirmed_cycle(patterns, witness, short)

        if start in self._sketched or not is_about_tensors(start):
            return False
        self._sketched[start] = False
        return bool(first_shown(start, patterns.catalog, cycles, _FEW_SKETCHES))

    def _input(self, start: Rule, tests: Sequence[Term]) -> Witness | None:
        key = frozenset(tests)
        if key not in self._solved:
            self._solved[key] = None
            rule = evolve(start, tests=tuple(Test(test, start.location) for test in tests))
            with suppress(UndecidedError, PdlError):
                query = self._proofs.query([Pattern.of_one(rule)])
                self._solved[key] = next(witnesses(query, tests, with_real_types), None)
        return self._solved[key]

    def _confirmed_cycle(
        self, patterns: PatternSet, witness: Witness, short: Result
    ) -> Sequence[str]:
        """Only a run up to the limit that `apply` has tells a cycle from a long countdown."""
        if frozenset(short.cycle) in self.findings:
            return short.cycle
        result = _run(patterns, witness)
        if result is None or not result.cycle:
            return ()
        self.findings.setdefault(frozenset(result.cycle), _finding(patterns, witness.text, result))
        return result.cycle


def _inputs(solved: Witness, start: Rule, tests: Sequence[Term]) -> Iterator[Witness]:
    """The solver's own, then the rule's examples, then the first with other types and constants."""
    yield solved
    yield from (Witness(text, solved.find) for text in start.examples)
    written = [subterm.value for subterm in subterms(tests) if type(subterm.value) is int]
    powers_of_two = [1 << abs(number).bit_length() for number in written]
    yield from variants(solved, [*written, *powers_of_two])


class _NewAttributes(Observer):
    """Tells a run that counts from one that goes round."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def planned(self, winner: Match, plan: Plan) -> None:
        self._seen.update(
            attribute.text for op in plan.made for attribute in op.set_attributes.values()
        )

    @property
    def keep_changing(self) -> bool:
        return len(self._seen) > _FEW_ATTRIBUTES


def _usual_forms(tests: Sequence[Term]) -> Iterator[Term]:
    """An op with a meaning gets operands that fit it only if that meaning is asked for."""
    for (op, name), meaning in product(filter(None, map(name_test, tests)), MEANINGS):
        spelling = meaning.functions.spellings.by_name.get(name)
        if spelling and (form := spelling.usual_form()):
            yield make_term(fn.SAME, make_term(meaning.form, op), form)


def _run(
    patterns: PatternSet,
    witness: Witness,
    limit: int | None = None,
    observer: Observer | None = None,
) -> Result | None:
    """None if it ends in an error, as where a Python function does not expect this input."""
    with suppress(PdlError):
        return driver.run(patterns, witness.read(), limit, observer)
    return None


def _finding(patterns: PatternSet, witness: str, result: Result) -> Finding:
    first, *others = result.cycle
    rule = next(candidate for candidate in patterns.rules if candidate.name == first)
    if others:
        claim = f"{', '.join(result.cycle[:-1])} and {others[-1]} can keep each other firing"
    else:
        claim = f"{first} can keep matching its own output"
    message = f"{claim}: rewriting did not settle after {len(result.applied):,} rewrites"
    return Finding(
        "cycle",
        first,
        tuple(others),
        False,
        witness,
        message,
        rule.location,
        patterns.params,
        rule.phase,
    )
