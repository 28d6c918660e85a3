"""Finds the patterns that never match, are shadowed, tie, loop, or have an unmet requirement.

Each phase is checked by itself, under each combination of parameters. For each pattern:

    never matches    its own tests have no solution
    unmet            its tests hold, and a `require` does not
    shadowed         its tests have no solution on which all higher patterns fail
    tie              it and one of its priority match, and no higher one does

So with `a: M >= 64` above `b: M == 128`, b is shadowed: `M == 128 and not M >= 64` has no solution.
The finding comes with a module on which both match.

Invariant: "for every op" is said only after the solver has found no solution, and "on some op" only
with a witness that the real matcher has confirmed. The solver sees more IR than exists, so each of
its two answers can be trusted only in this way. All else is reported as "unknown".
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from attrs import evolve

from pdlpy.frontend.lint import impossibility
from pdlpy.proofs.check.confirm import confirmed_witness, rank_of_shadow, sketched_witness
from pdlpy.proofs.check.cycles.search import CycleSearch
from pdlpy.proofs.check.findings import CheckReport, Finding
from pdlpy.proofs.check.requirements import find_unmet
from pdlpy.proofs.smt.certainty import Setting, certainty, sets_attributes_elsewhere
from pdlpy.proofs.smt.overlap import Overlaps, Tiers
from pdlpy.proofs.smt.prover import Pattern, Proofs, live_patterns
from pdlpy.proofs.witness.module import Witness
from pdlpy.rewrite import driver
from pdlpy.rules import build
from pdlpy.rules.parameters import assignments, open_choices, with_values
from pdlpy.rules.printer import Prose
from pdlpy.rules.refusals import Ground
from pdlpy.rules.rule import Annotate, PatternSet, Rule, Test, all_actions, terms_in
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.rules.terms import subterms
from pdlpy.source import PdlError, shorten

_FEW_RIVALS = 8  # with more, those that others stand for are left out of a proof
_FEW_REWRITES = 100  # for a run on a witness
_MOST_TIES = 10  # for one pattern; a thousand copies of a rule would else give half a million


def check_patterns(patterns: PatternSet, timeout: float) -> CheckReport:
    proofs = Proofs(timeout, patterns.catalog)
    findings: dict[object, Finding] = {}
    times_found, times_live = Counter[object](), Counter[str]()
    never_on: dict[str, Finding | None] = {}
    combinations = list(_combinations(patterns))
    fixed = any(parameter.given or not parameter.choices for parameter in patterns.parameters)
    proved: dict[object, Iterable[Finding]] = {}
    for phase in (
        pattern_set for combination in combinations for pattern_set in combination.by_phase
    ):
        checker = _Checker(phase, proofs, findings)
        times_live.update(checker.patterns.keys())
        # A parameter that changes only what the rewrites make leaves all proofs as they are.
        if (questions := checker.questions()) not in proved:
            proved[questions] = list(checker.findings())
        for finding in proved[questions]:
            rivals = finding.expected if finding.kind == "shadowed" else finding.by
            key = finding.kind, finding.pattern, rivals
            findings.setdefault(key, finding)
            times_found[key] += 1
        for rule in phase.rules:
            if fixed or not rule.switched_off:
                never_on[rule.name] = None
            else:
                never_on.setdefault(rule.name, checker.never_matches(rule, [rule.switched_off]))
    found = [
        _qualified(found, always=not fixed and times_found[key] == times_live[found.pattern])
        for key, found in findings.items()
    ]
    found += filter(None, never_on.values())
    cycles = CycleSearch(proofs)
    for combination in combinations:
        cycles.search(combination)
    found += cycles.findings.values()
    found.sort(key=lambda found: (found.location.file, found.location.offset, found.pattern))
    return CheckReport(
        tuple(found), len(never_on), len(combinations), patterns.skipped, patterns.name
    )


def _qualified(finding: Finding, always: bool) -> Finding:
    """A pattern that is dead for some values of the parameters may be needed for others."""
    if not always:
        flags = " ".join(f"-D {key}={value}" for key, value in finding.params.items())
        return evolve(finding, message=f"with {flags}, {finding.message}")
    if finding.kind != "shadowed" or finding.expected:
        return finding
    cure = f"raise its priority, delete it, or declare it `shadowed_by {', '.join(finding.by)}`"
    return evolve(finding, message=f"{finding.message}; {cure}")


def _combinations(patterns: PatternSet) -> Iterator[PatternSet]:
    """Each combination of the listed values of the parameters that were not given."""
    choices = {
        name: list(dict.fromkeys([patterns.params[name], *listed]))
        for name, listed in open_choices(patterns).items()
    }
    others = islice(assignments(choices), 1, None)  # the first is the one that is loaded
    yield patterns
    yield from (with_values(patterns, values) for values in others)


def _rewrite_key(rule: Rule) -> Hashable:
    """Leaves out the values that the rewrite annotates with, which no proof depends on."""
    return tuple(
        (action.op, *(key for key, _ in action.attributes))
        if isinstance(action, Annotate)
        else tuple(terms_in(action))
        for action in all_actions(rule.actions)
    )


def _names(patterns: Iterable[Pattern]) -> str:
    *first, last = [pattern.name for pattern in patterns]
    return f"{', '.join(first)} and {last}" if first else last


class _Checker:
    """Checks the patterns of one phase, under one combination of parameters."""

    def __init__(
        self, patterns: PatternSet, proofs: Proofs, reported: Mapping[object, Finding]
    ) -> None:
        self.reported = reported
        self.phase, self.params = patterns, patterns.params
        self.proofs = proofs
        self.patterns = live_patterns(patterns)
        rules = (rule for pattern in self.patterns.values() for rule in pattern.rules)
        self.outreaching = list(filter(sets_attributes_elsewhere, rules))

    def questions(self) -> Hashable:
        """All that the findings depend on."""
        patterns = self.patterns.values()
        return tuple(
            (
                pattern.name,
                pattern.priority,
                pattern.rules[0].shadowed_by,
                pattern.conditions,
                *map(_rewrite_key, pattern.rules),
            )
            for pattern in patterns
        )

    def findings(self) -> Iterator[Finding]:
        overlaps = Overlaps(list(self.patterns.values()))
        tiers = Tiers(list(self.patterns.values()))
        self.proofs.try_families(rule for entry in self.patterns.values() for rule in entry.rules)
        for pattern in self.patterns.values():
            rules = pattern.rules
            rivals = overlaps.rivals(pattern)
            higher = [rival for rival in rivals if rival.priority > pattern.priority]
            if higher[_FEW_RIVALS:]:
                needed = {*rules[0].shadowed_by, *(rival.name for rival in tiers.widest(higher))}
                higher = [rival for rival in higher if rival.name in needed]
            if mistake := _impossible(rules, self.proofs):
                yield self.finding("never_matches", rules[0], (), mistake)
                continue
            try:
                wins = self.is_seen_to_win(pattern, higher)
                conflicts = [None] if wins else [self.proofs.contradiction(rule) for rule in rules]
                if all(conflict is not None for conflict in conflicts):
                    yield self.never_matches(rules[0], conflicts[0] or [])
                    continue
                if unmet := self.unmet(pattern):
                    yield unmet
                needs_more = pattern.over_approximation[0].tests != rules[0].tests
                if needs_more and not wins and not self.proofs.can_match([pattern]):
                    if not unmet:
                        yield self.never_rewrites(pattern)
                    continue
                yield from () if wins else self.shadow(pattern, higher)
            except UndecidedError as error:
                message = f"cannot tell whether {pattern.name} ever wins: {error}"
                has_claim = any(rule.shadowed_by or rule.requires for rule in rules)
                yield self.finding("unknown", rules[0], (), message, is_of_a_claim=has_claim)
            equals = (r for r in rivals if r.priority == pattern.priority and r.name < pattern.name)
            ties = (self.tie(pattern, rival, higher) for rival in equals)
            yield from islice(filter(None, ties), _MOST_TIES)

    def is_seen_to_win(self, pattern: Pattern, higher: list[Pattern]) -> bool:
        """Comprehensions are slow to reason about, and one example makes that needless."""
        is_costly = any(one.has_a_comprehension for one in (pattern, *higher))
        if not is_costly or pattern.rules[0].shadowed_by:
            return False
        return sketched_witness(self.proofs, [pattern], higher) is not None

    def finding(
        self,
        kind: str,
        rule: Rule,
        by: Iterable[Pattern | str],
        message: str,
        witness: Witness | None = None,
        expected: bool = False,
        is_of_a_claim: bool = False,
    ) -> Finding:
        names = tuple(shadow if isinstance(shadow, str) else shadow.name for shadow in by)
        return Finding(
            kind,
            rule.name,
            names,
            expected,
            witness.text if witness else None,
            message,
            rule.location,
            self.params,
            rule.phase,
            leaves_a_claim_open=kind == "unknown" and is_of_a_claim,
        )

    def never_matches(self, rule: Rule, tests: Sequence[Test]) -> Finding:
        printer = Prose(rule.bindings)
        conditions = [
            f"`{shorten(printer.text(t.term), 120)}` (line {t.location.line})" for t in tests
        ]
        reason = " and ".join(conditions) + (
            " cannot hold together" if tests[1:] else " never holds"
        )
        return self.finding("never_matches", rule, (), f"{rule.name} can never match: {reason}")

    def unmet(self, pattern: Pattern) -> Finding | None:
        rule = pattern.rules[0]
        try:
            found = find_unmet(pattern, self.proofs)
        except UndecidedError as error:
            message = f"cannot tell whether {rule.name} meets its requirements: {error}"
            return self.finding("unknown", rule, (), message, is_of_a_claim=True)
        if found is None:
            return None
        message = f"{rule.name} has an unmet requirement: {found.reason} ({found.test.location})"
        return self.finding("unmet", rule, (), message, found.witness)

    def never_rewrites(self, pattern: Pattern) -> Finding:
        message = f"{pattern.name} can match, but its rewrite is always refused there"
        return self.finding("never_matches", pattern.rules[0], (), message)

    def shadow(self, pattern: Pattern, higher: list[Pattern]) -> Iterator[Finding]:
        rule, proofs = pattern.rules[0], self.proofs
        declared = [rival for rival in higher if rival.name in rule.shadowed_by]
        as_declared = proofs.cover(pattern, declared) if declared else None
        if cover := as_declared or (proofs.cover(pattern, higher) if higher else None):
            refusal = self.possible_refusal(pattern, declared if as_declared else cover)
            if refusal and (witness := self.won_after_a_refusal(pattern, cover[0])):
                if rule.shadowed_by:
                    yield self.not_shadowed(rule, "where a rewrite above it is refused", witness)
                return
            if refusal and as_declared:
                message = f"cannot tell whether {_names(cover)} shadows {rule.name}: {refusal}"
                yield self.finding("unknown", rule, cover, message, is_of_a_claim=True)
                return
            known = self.reported.get(("shadowed", pattern.name, bool(as_declared)))
            yield known or self.shadowed(pattern, cover, higher, bool(as_declared), not refusal)
            return
        if any(rival.unmodelled for rival in higher):
            hoped = proofs.cover(pattern, higher, hopeful=True) or []
            if test := _first_unmodelled(hoped):
                message = f"cannot tell whether {_names(hoped)} shadows {rule.name}: {_why(test)}"
                is_declared = bool(rule.shadowed_by)
                yield self.finding("unknown", rule, hoped, message, is_of_a_claim=is_declared)
                return
        loose = higher and any(side.loosely_modelled for side in (pattern, *higher))
        if not (rule.shadowed_by or (loose and proofs.overlaps(pattern, higher))):
            return
        try:  # The solver's way past the rivals may not exist. Only an example settles that.
            witness = self.witness([pattern], higher)
        except UndecidedError:
            if found := self.shadowed_at_low_ranks(pattern, declared or higher):
                yield found
                return
            raise
        if rule.shadowed_by:
            yield self.not_shadowed(rule, "on some ops", witness)

    def shadowed_at_low_ranks(self, pattern: Pattern, rivals: list[Pattern]) -> Finding | None:
        """For a shadow that rests on what makes the ops valid. It proves no `shadowed_by`."""
        rule = pattern.rules[0]
        for cover in (*([rival] for rival in rivals), *[rivals] * (len(rivals) > 1)):
            if rank := rank_of_shadow(self.proofs, pattern, cover):
                claim = f"{rule.name} is shadowed by {_names(cover)} on every op up to rank {rank}"
                if rule.shadowed_by:
                    message = f"{claim}, but higher ranks and refusals are not ruled out"
                    return self.finding("unknown", rule, cover, message, is_of_a_claim=True)
                witness = self.witness([pattern.as_written, cover[0].as_written], [])
                message = f"{claim}, so there it can win only where a rewrite above it is refused"
                return self.finding("shadowed", rule, cover, message, witness)
        return None

    def not_shadowed(self, rule: Rule, where: str, witness: Witness) -> Finding:
        claim = f"{rule.name} is declared shadowed_by {', '.join(rule.shadowed_by)}"
        message = f"{claim}, but it wins {where}"
        return self.finding("not_shadowed", rule, rule.shadowed_by, message, witness)

    def won_after_a_refusal(self, pattern: Pattern, rival: Pattern) -> Witness | None:
        """A module on which both match, if a real run shows that the pattern gets its turn."""
        with suppress(UndecidedError, PdlError):
            witness = self.witness([pattern.as_written, rival.as_written], [])
            result = driver.run(self.phase, witness.read(), _FEW_REWRITES)
            refused = {refusal.op for refusal in result.refused if refusal.pattern == rival.name}
            if any(
                application.pattern == pattern.name and application.op in refused
                for application in result.applied
            ):
                return witness
        return None

    def possible_refusal(self, pattern: Pattern, rivals: list[Pattern]) -> str | None:
        """Why the pattern may get an op after all, though one of the rivals matches there."""
        certain, doubt = [], "its rewrite may be refused, which leaves the op to the next pattern"
        find = self.proofs.catalog.find
        for rival in rivals:
            above = [rule for rule in self.outreaching if rule.priority > rival.priority]
            setting = Setting(find, above, pattern.rules)
            unrefused = []
            for written, rule in zip(rival.rules, rival.under_approximation):
                conditions = certainty(written, setting)
                if isinstance(conditions, Ground):
                    doubt = f"the rewrite of {rival.name} may be refused ({conditions.value})"
                    break
                if any(condition.is_beyond_proof for condition in conditions):
                    break
                tests = [Test(condition, rule.location) for condition in conditions]
                unrefused.append(evolve(rule, tests=(*rule.tests, *tests)))
            under = _first_that_matches(rival.rules, unrefused)
            certain.append(evolve(rival, under_approximation=under))
        return None if self.proofs.cover(pattern, certain) else doubt

    def shadowed(
        self,
        pattern: Pattern,
        cover: list[Pattern],
        higher: list[Pattern],
        expected: bool,
        is_certain: bool,
    ) -> Finding:
        rule = pattern.rules[0]
        claim = f"{rule.name} is shadowed by {_names(cover)}{' together' * (len(cover) > 1)}"
        # By preference an op that the shadowing pattern wins, and does not lose in its turn.
        above = [
            rival for rival in higher if rival.priority > cover[0].priority and rival not in cover
        ]
        clear = not above or self.proofs.can_match([pattern, cover[0]], above)
        try:
            witness = self.witness(
                [pattern.as_written, cover[0].as_written], above if clear else []
            )
        except UndecidedError as error:
            message = f"{rule.name} can never win past {_names(cover)}, but {error}"
            is_open = bool(rule.shadowed_by) and not expected
            return self.finding("unknown", rule, cover, message, is_of_a_claim=is_open)
        if expected:
            message = f"{claim}, as declared: proved for every op"
        elif rule.shadowed_by:
            message = f"{claim}, not by {', '.join(rule.shadowed_by)} as declared"
        elif is_certain:
            message = f"{claim}, so it can never win"
        else:
            message = f"{claim}, so it can win only where a rewrite above it is refused"
        return self.finding("shadowed", rule, cover, message, witness, expected)

    def tie(self, pattern: Pattern, rival: Pattern, higher: list[Pattern]) -> Finding | None:
        """A tie counts only at an op that no higher priority takes."""
        rule, both = pattern.rules[0], [rival, pattern]
        try:
            # Most pairs are apart as they are written, which few parameters have a say in.
            can_meet = self.proofs.can_match([side.as_written for side in both])
            if not (can_meet and self.proofs.can_match(both, higher)):
                return None
            witness = self.witness(both, higher)
        except UndecidedError as error:
            message = f"cannot tell whether {_names(both)} tie: {error}"
            return self.finding("unknown", rule, [rival], message)
        message = f"{_names(both)} tie at priority {rule.priority}; give one a higher priority"
        return self.finding("tie", rule, [rival], message, witness)

    def witness(self, together: list[Pattern], without: list[Pattern]) -> Witness:
        try:
            return confirmed_witness(self.proofs, together, without)
        except UndecidedError:
            if test := _first_unmodelled(together + without):
                raise UndecidedError(_why(test)) from None
            raise


def _first_that_matches(ways: Sequence[Rule], unrefused: Sequence[Rule]) -> tuple[Rule, ...]:
    """Of the ways in which a pattern matches, only the first is tried, even if it is refused."""
    earlier: list[Test] = []
    found = []
    for way, rule in zip(ways, unrefused):
        found.append(evolve(rule, tests=(*rule.tests, *earlier)))
        matches, succeeds = (build.all_of(test.term for test in side.tests) for side in (way, rule))
        earlier.append(Test(build.any_of([build.negate(matches), succeeds]), way.location))
    return tuple(found)


def _impossible(rules: Sequence[Rule], proofs: Proofs) -> str | None:
    """What the definitions of its ops have against every way in which the pattern can match."""
    reasons = [impossibility(rule, proofs.catalog) for rule in rules]
    return f"{rules[0].name} can never fire: {reasons[0]}" if all(reasons) else None


def _first_unmodelled(patterns: Iterable[Pattern]) -> Test | None:
    return next(filter(None, (pattern.unmodelled for pattern in patterns)), None)


def _why(test: Test) -> str:
    called = (subterm.builtin for subterm in subterms([test.term]) if subterm.calls_python)
    if function := next(called, None):
        return f"it depends on the Python function {function} (line {test.location.line})"
    if not test.term.free_variables:
        return f"it depends on a deeply nested list comprehension (line {test.location.line})"
    return f"it depends on a value's other users (line {test.location.line})"
