"""Proves that two rule sets do the same to every op, or finds ops on which they do not.

Each set becomes a list of `cases`. `rivals` pairs off those that both sets have, and what is left
goes to the solver as a `contest`. Its counterexamples count only once `witnesses` has made a module
on which the two sets really differ. Last, `order` asks whether the order of the ops can matter.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from typing import NamedTuple

from attrs import evolve

from pdlpy.proofs.diff.cases import DiffCase, cases_of
from pdlpy.proofs.diff.contest import Contest, Lemma, Winners
from pdlpy.proofs.diff.conversions import declarations, examples_for
from pdlpy.proofs.diff.order import order_dependent, out_of_order
from pdlpy.proofs.diff.parameters import combinations, described
from pdlpy.proofs.diff.report import Difference, DiffReport, flags
from pdlpy.proofs.diff.rivals import Rivals, Sides
from pdlpy.proofs.diff.witnesses import Witnesses
from pdlpy.proofs.smt.query import Prover
from pdlpy.rules.rule import PatternSet
from pdlpy.rules.solver.formulas import UndecidedError, neg
from pdlpy.source import plural

_MOST_FINDINGS = 100
_FEW_CASES = 24
_MOST_REFINEMENTS = 16  # for one pair of cases


class Pair(NamedTuple):
    """The nth phase of each set. A set that has run out of phases has no rules here."""

    old: PatternSet
    new: PatternSet

    @property
    def title(self) -> str:
        old, new = map(_title, self)
        return f"in {old}" if old == new else f"between {old} of the old rules and {new} of the new"


def _title(phase: PatternSet) -> str:
    if phase.phase:
        return f"phase {phase.phase}"
    return "the only phase" if phase.rules else "no phase"


def paired(old: PatternSet, new: PatternSet) -> list[Pair]:
    """Names do not count, and nor does a phase that has nothing to do."""
    nothing = evolve(new, rules=(), phases=())
    turns = zip_longest(old.live_phases, new.live_phases, fillvalue=nothing)
    return [Pair(*turn) for turn in turns]


def moved_pairs(pairs: list[Pair]) -> Iterator[tuple[DiffCase, DiffCase]]:
    """Each case that the other set has in another phase, or not at all, paired with each
    other case of its own set."""
    turns = [(cases_of(old), cases_of(new)) for old, new in pairs]
    for side in 0, 1:
        everyone = [case for turn in turns for case in turn[side]]
        for turn in turns:
            opposite = {case.canonical_key for case in turn[1 - side]}
            for moved in (case for case in turn[side] if case.canonical_key not in opposite):
                yield from ((moved, other) for other in everyone if other is not moved)


def diff_by_proof(old: PatternSet, new: PatternSet, timeout: float) -> DiffReport:
    prover = Prover(timeout, new.catalog)
    differences: dict[object, Difference] = {}
    undecided: dict[str, str] = {}
    params = []
    for pair in combinations(old, new):
        params.append(described(*pair))
        for found in _findings(*pair, prover):
            if isinstance(found, Difference):
                differences.setdefault((found.old, found.new), found)
            else:
                undecided.setdefault(found, found + flags(params[-1]) * (len(params) > 1))
    for pattern_set in old, new:
        if pattern_set.skipped and not pattern_set.rules:
            undecided[pattern_set.name] = f"every rule of {pattern_set.name} was skipped"
    skipped = (*old.skipped, *new.skipped)
    return DiffReport(
        tuple(differences.values()), tuple(undecided.values()), tuple(params), skipped
    )


def _findings(old: PatternSet, new: PatternSet, prover: Prover) -> Iterator[Difference | str]:
    """A string says why something could not be decided."""
    pairs, witnesses = paired(old, new), Witnesses(old, new, prover)
    if len(pairs) < 2:
        yield from _in_phase(Pair(old, new), witnesses, prover)
        return
    # A later phase can undo a difference, so each witness is confirmed on the whole of both sets.
    found: list[Difference | str] = []
    for pair in pairs:
        own = list(_in_phase(pair, witnesses, prover))
        found += [outcome for outcome in own if isinstance(outcome, Difference)]
        if doubts := [outcome for outcome in own if isinstance(outcome, str)]:
            # A phase that has moved raises a doubt for each of its patterns.
            more = f" (and {plural(len(doubts) - 1, 'more doubt')})" if doubts[1:] else ""
            found.append(f"{pair.title}, {doubts[0]}{more}")
    if found and not any(isinstance(outcome, Difference) for outcome in found):
        with suppress(UndecidedError):
            if difference := witnesses.of_moved_pairs(moved_pairs(pairs)):
                found.append(difference)
    yield from found


def _in_phase(pair: Pair, witnesses: Witnesses, prover: Prover) -> Iterator[Difference | str]:
    if declarations(pair.old) != declarations(pair.new):
        yield witnesses.of_modules(examples_for(*pair)) or (
            "their conversions declare other types, ops or casts; compare them on some IR"
        )
        return
    try:
        comparison = _Comparison(pair, witnesses, prover)
    except UndecidedError as error:
        yield str(error)
        return
    for stage in comparison.at_each_op, comparison.after_refusals, comparison.across_ops:
        found = list(islice(stage(), _MOST_FINDINGS))
        yield from found
        if len(found) == _MOST_FINDINGS:
            yield f"the search stopped after {_MOST_FINDINGS} findings"
        if found:
            return


class _Comparison:
    """Compares a phase of each set, under one combination of parameters."""

    def __init__(self, pair: Pair, witnesses: Witnesses, prover: Prover) -> None:
        self._prover = prover
        self._sides = Sides(cases_of(pair.old), cases_of(pair.new))
        self._rivals = Rivals(self._sides)
        self._witnesses = witnesses
        self._with_refusals = False
        self._reported: dict[Winners, None] = {}

    def at_each_op(self) -> Iterator[Difference | str]:
        """A case with many rivals, such as a catch-all, comes last, when fewer are left."""
        done: set[DiffCase] = set()  # every op at which one of these holds has been dealt with
        crowded = []
        for suspect in self._rivals.suspects:
            sides = self._rivals.around(suspect)
            if sides.size > _FEW_CASES:
                crowded.append(suspect)
            else:
                yield from self._where_holds(suspect, sides, sides)
                done.add(suspect)
        for suspect in crowded:
            sides = self._rivals.around(suspect)
            fewer = self._rivals.behind_twins(sides.without(done))
            yield from self._where_holds(suspect, fewer, sides)

    def after_refusals(self) -> Iterator[Difference | str]:
        """The same again, where any rewrite that might be refused may leave its op to the next."""
        if any(case.may_be_refused for side in self._sides for case in side):
            self._with_refusals = True
            yield from self.at_each_op()

    def _where_holds(
        self, suspect: DiffCase, fewer: Sides, sides: Sides
    ) -> Iterator[Difference | str]:
        """A proof with `fewer` cases stands. A counterexample stands if a witness confirms it,
        and is otherwise sought again with all the cases."""
        try:
            for winners, found in self._counterexamples(suspect, fewer):
                is_confirmed = found and (found.old, found.new) == _names(winners)
                if fewer.size < sides.size and not is_confirmed:
                    yield from self._where_holds(suspect, sides, sides)
                    return
                self._reported[winners] = None
                yield found or self._doubt(winners, sides)
        except UndecidedError as error:
            yield f"cannot compare the ops that {suspect.rule.name} matches: {error}"

    def _doubt(self, winners: Winners, sides: Sides) -> str:
        old, new = (name or "no pattern" for name in _names(winners))
        reason = "no example that shows it could be built"
        if self._with_refusals:
            reason = "only where a rewrite is refused"
        elif any(case.condition.opaque for side in sides for case in side):
            reason = "that depends on a Python function, a deep comprehension or a value's users"
        return f"an op might go from {old} to {new} with another outcome, but {reason}"

    def _counterexamples(
        self, suspect: DiffCase, sides: Sides
    ) -> Iterator[tuple[Winners, Difference | None]]:
        """New pairs that the solver takes to differ, each with its witness if there is one."""
        lemmas: dict[Lemma, None] = {}
        tries = Counter[Winners]()
        while True:
            contest = self._contest(suspect, sides, lemmas)
            contest.query.require(contest.outcomes_differ())
            for winners in self._reported:
                if all(winner is None or winner in side for winner, side in zip(winners, sides)):
                    contest.query.require(neg(contest.won_by(winners)))
            if not contest.query.solve():
                return
            winners, known, latest = contest.winners(), len(lemmas), list(contest.lemmas())
            lemmas |= dict.fromkeys(latest)
            tries[winners] += 1
            is_last_try = len(lemmas) == known or tries[winners] > _MOST_REFINEMENTS
            if is_last_try or tries[winners] == 1:
                found = self._witnesses.of_winners(sides, winners, list(lemmas), latest)
                if found or is_last_try:
                    yield winners, found

    def _contest(self, suspect: DiffCase, sides: Sides, lemmas: dict[Lemma, None]) -> Contest:
        contest = Contest(self._prover, sides, lemmas)
        contest.query.require(contest.holds(suspect))
        if not self._with_refusals:
            contest.query.require(contest.none_is_refused())
        return contest

    def across_ops(self) -> Iterator[Difference | str]:
        """Each op has the same fate if its turn comes. This asks if the turns can matter."""
        find = self._prover.catalog.find
        involved = {
            case for side in self._sides for case in order_dependent(side, self._rivals, find)
        }
        if not involved:
            return
        pairs = [Winners(*pair) for pair in self._rivals.twins.items()]
        try:
            pairs += (
                pair for suspect in self._rivals.suspects for pair in self._all_winners(suspect)
            )
        except UndecidedError as error:
            yield f"cannot tell whether the rewrites come in the same order: {error}"
            return
        if moved := out_of_order([pair for pair in pairs if not involved.isdisjoint(pair)]):
            names = " and ".join(dict.fromkeys(case.rule.name for case in moved))
            yield self._witnesses.of_order(moved) or (
                f"each op alone is treated the same, but the turn of {names} has moved,"
                " and one rewrite can change what becomes of another op"
            )

    def _all_winners(self, suspect: DiffCase) -> Iterator[Winners]:
        sides, found = self._rivals.around(suspect), list[Winners]()
        while True:
            contest = self._contest(suspect, sides, {})
            for winners in Winners(None, None), *found:
                contest.query.require(neg(contest.won_by(winners)))
            if not contest.query.solve():
                return
            found.append(contest.winners())
            yield found[-1]


def _names(winners: Winners) -> tuple[str | None, ...]:
    return tuple(case.rule.name if case else None for case in winners)
