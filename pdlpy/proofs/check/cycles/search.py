"""Runs the rules on an input for each closed chain, and reports those that never settle."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from attrs import evolve

from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.module import read_module
from pdlpy.matcher.tree import Match, question
from pdlpy.proofs.check.cycles.chains import Chain, Chains
from pdlpy.proofs.check.cycles.supply import renewable
from pdlpy.proofs.check.findings import Finding
from pdlpy.proofs.smt.prover import Pattern, Proofs
from pdlpy.proofs.witness.example import find_example
from pdlpy.proofs.witness.module import write_witness
from pdlpy.proofs.witness.variants import is_valid, variants, with_real_types
from pdlpy.rewrite import driver
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.result import Observer, Result
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import MEANINGS
from pdlpy.rules.model import Term
from pdlpy.rules.rule import PatternSet, Rule, Test
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.rules.terms import make_term, subterms
from pdlpy.source import PdlError, Source

_MOST_CHAINS = 8  # that are tried for one rule
_MOST_INPUTS = 3  # that the solver writes for one chain
_SHORT_RUN = 200  # rewrites
_FEW_ATTRIBUTES = 20


class Rings:
    """Gathers a finding for each ring, over all combinations of parameters."""

    def __init__(self, proofs: Proofs) -> None:
        self.findings: dict[frozenset[str], Finding] = {}
        self._proofs = proofs
        self._explained: set[frozenset[str]] = set()  # patterns whose run led to a finding
        self._inputs: dict[Hashable, str | None] = {}

    def search(self, patterns: PatternSet) -> None:
        for phase in patterns.by_phase:
            rules = renewable([rule for rule in phase.rules if not rule.switched_off])
            chains = Chains(rules, patterns.catalog.find)
            for rule in rules:
                for chain in islice(chains.closed(rule), _MOST_CHAINS):
                    names = frozenset(link.name for link in chain.rules)
                    is_new = not any(known <= names for known in self._explained)
                    if is_new and self._try_chain(patterns, chains, chain):
                        self._explained.add(names)

    def _try_chain(self, patterns: PatternSet, chains: Chains, chain: Chain) -> bool:
        """Where other patterns break the ring, the next input is one that they leave alone."""
        start, tests = chain.rules[0], chain.tests
        seen = {rule.name for rule in chain.rules}
        for attempt in range(_MOST_INPUTS):
            text = self._input(start, (*tests, *_usual_forms(tests))) or self._input(start, tests)
            if text is None:
                break
            fired: set[str] = set()
            written = [subterm.value for subterm in subterms(tests) if type(subterm.value) is int]
            numbers = [*written, *(1 << abs(number).bit_length() for number in written)]
            others = () if attempt else (*start.examples, *variants(text, numbers))
            for variant in (text, *others):
                if not is_valid(variant, patterns.catalog.find):
                    continue
                made = _NewAttributes()
                result = _run(patterns, variant, _SHORT_RUN, made)
                fired = fired or set(result.counts if result else ())
                # A large constant would make a counter that does run down look like a ring.
                if result is None or result.settled or (variant != text and made.keep_changing):
                    continue
                if start.name in self._ring(patterns, variant, result):
                    return True
            intruders = [rule for rule in patterns.rules if rule.name in fired - seen]
            if not intruders:
                break
            seen |= fired
            tests += tuple(test for rule in intruders for test in chains.keeping_out(chain, rule))
        return False

    def _input(self, start: Rule, tests: Sequence[Term]) -> str | None:
        key = frozenset(tests)
        if key not in self._inputs:
            self._inputs[key] = None
            rule = evolve(start, tests=tuple(Test(test, start.location) for test in tests))
            with suppress(UndecidedError, MalformedError, PdlError):
                query = self._proofs.query([Pattern.of_one(rule)])
                if facts := find_example(query, tests):
                    text, _ = write_witness(facts, False, self._proofs.catalog.find)
                    self._inputs[key] = with_real_types(text)
        return self._inputs[key]

    def _ring(self, patterns: PatternSet, text: str, short: Result) -> Sequence[str]:
        """Only a run up to the limit that `apply` has tells a ring from a long way down."""
        if frozenset(short.cycle) in self.findings:
            return short.cycle
        result = _run(patterns, text)
        if result is None or result.settled:
            return ()
        self.findings.setdefault(frozenset(result.cycle), _finding(patterns, text, result))
        return result.cycle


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
    for (asked, name), meaning in product(map(question, tests), MEANINGS):
        spelling = meaning.functions.spellings.by_name.get(str(name))
        if asked.builtin is fn.NAME and spelling and (form := spelling.usual_form()):
            yield make_term(fn.SAME, make_term(meaning.form, *asked.args), form)


def _run(
    patterns: PatternSet, text: str, limit: int | None = None, observer: Observer | None = None
) -> Result | None:
    """None if it ends in an error, as where a Python function does not expect this input."""
    with suppress(PdlError):
        module = read_module(Source(text, "<witness>"), patterns.catalog.find)
        return driver.run(patterns, module, limit, observer)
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
