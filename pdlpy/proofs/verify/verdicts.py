"""The verdict on each pattern: every path through its rules is proved, or one is refuted."""

from collections.abc import Callable, Sequence
from functools import partial

from attrs import evolve

from pdlpy import limits
from pdlpy.dialects.registry import Catalog, all_shipped
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.broadcasting import MAY_CHANGE_A_SHAPE
from pdlpy.proofs.verify.confirming import Counterexample
from pdlpy.proofs.verify.examples import examples
from pdlpy.proofs.verify.paths import Path, Unmodelled, paths_through, unmodelled_elements
from pdlpy.proofs.verify.refuting import counterexample
from pdlpy.proofs.verify.report import PROVED, UNKNOWN, WRONG, Verdict, VerifyReport
from pdlpy.proofs.verify.semantics.formulas import all_of
from pdlpy.proofs.verify.semantics.scalars import TRUE, Formula, NotModelledError
from pdlpy.proofs.verify.solving import Clock, Solution, satisfy, violation_of, z3_is_in_use
from pdlpy.proofs.verify.tensors import verdicts as tensors
from pdlpy.proofs.verify.tensors.scope import is_about_tensors
from pdlpy.proofs.verify.typings import narrow_first
from pdlpy.records import frozen
from pdlpy.rules.rule import (
    Annotate,
    Create,
    Erase,
    PatternSet,
    Replace,
    Rule,
    all_actions,
    uses_rewriter,
)
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.rules.terms import ROOT
from pdlpy.workers import perform

_FIRST_ROUND = 1.5  # seconds for each path, so that a hard one cannot hide a wrong one
_RUNNING = 3.0  # seconds more, to run a rule that is neither proved nor refuted
_TRIES_FOR_AN_EXAMPLE = 20


@frozen
class _Undecided:
    """A path that is neither proved nor refuted."""

    dtypes: Sequence[Type]
    reason: str


class _RefutedError(Exception):
    def __init__(self, path: Path, found: Counterexample) -> None:
        self.path, self.found = path, found


def verdict_on(rules: Sequence[Rule], catalog: Catalog, seconds: float) -> Verdict:
    if any(map(is_about_tensors, rules)):
        return tensors.Trial(rules, catalog, seconds).verdict()
    found = _elementwise_verdict(rules, catalog, seconds)
    if found.verdict != UNKNOWN or rules[0].conversion:
        return found
    ran = tensors.Trial(rules, catalog, min(seconds, _RUNNING)).verdict(may_prove=False)
    return ran if ran.verdict == WRONG else evolve(found, tried=ran.tried)


def _elementwise_verdict(rules: Sequence[Rule], catalog: Catalog, seconds: float) -> Verdict:
    name, place = rules[0].name, rules[0].location
    trial = _Trial(Clock(seconds), f"it ran out of its {seconds:g} s")
    try:
        trial.run(rules, catalog)
    except _RefutedError as refuted:
        types = _texts(refuted.path.dtypes)
        return Verdict(name, WRONG, types, refuted.found.difference, refuted.found, place)
    doubted = {dtype for undecided in trial.open for dtype in undecided.dtypes}
    types = _texts(sorted(trial.proved - doubted, key=narrow_first))
    if trial.open:
        return Verdict(name, UNKNOWN, types if doubted else (), trial.open[0].reason, None, place)
    kinds = dict.fromkeys(kind for rule in rules for kind in unmodelled_elements(rule, catalog))
    assumes = tuple(f"the elements are not {kind}" for kind in kinds)
    return Verdict(name, PROVED, types, None, None, place, assumes)


def _texts(dtypes: Sequence[Type]) -> tuple[str, ...]:
    return tuple(dtype.text for dtype in dtypes)


class _Trial:
    """Works through a pattern's paths, the cheapest first."""

    def __init__(self, clock: Clock, out_of_time: str) -> None:
        self.proved: set[Type] = set()
        self.open: list[_Undecided] = []
        self._clock = clock
        self._out_of_time = out_of_time
        self._dead_end = ""  # why the rewrite was refused somewhere
        self._doubt = ""
        self._example_tries = 0
        self._has_example = False
        # A vector's formulas are mostly those of its scalar, so each is asked only once.
        self._solutions: dict[int, tuple[Formula, Solution | None]] = {}
        self._outcomes: dict[int, tuple[Formula, str | None]] = {}

    def run(self, rules: Sequence[Rule], catalog: Catalog) -> None:
        found = sorted(self._gather(rules, catalog), key=lambda path: path.cost)
        hard = [path for path in found if not self._settle(path, _FIRST_ROUND)]
        for at, path in enumerate(hard):
            if not self._settle(path, 2 * self._clock.left / (len(hard) - at + 1), False):
                types = " and ".join(_texts(path.dtypes))
                self.open.append(_Undecided(path.dtypes, f"{self._out_of_time}, for {types}"))
        if not (self.open or self._has_example):
            self.open.append(_Undecided((), self._why_no_example()))

    def _gather(self, rules: Sequence[Rule], catalog: Catalog) -> list[Path]:
        found: list[Path] = []
        for outcome in (path for rule in rules for path in paths_through(rule, catalog)):
            if isinstance(outcome, Path):
                found.append(outcome)
            elif isinstance(outcome, Unmodelled):
                self.open.append(_Undecided((), outcome.reason))
            else:
                self._dead_end = self._dead_end or str(outcome)
            if self._clock.left <= 0 or len(found) > limits.VERIFIED_SITUATIONS:
                many = f"it has more than {limits.VERIFIED_SITUATIONS:,} choices of ops and types"
                reason = many if self._clock.left > 0 else self._out_of_time
                self.open.append(_Undecided((), reason))
                break
        return found

    def _why_no_example(self) -> str:
        if self._doubt or self.proved:
            return f"no IR was found that it rewrites{self._doubt and f'; {self._doubt}'}"
        if self._dead_end:
            return f"its rewrite is always refused: {self._dead_end}"
        return "it matches nothing, for any of the types that are tried"

    def _settle(self, path: Path, seconds: float, may_refute: bool = True) -> bool:
        """False if that takes more time."""
        if self._clock.left <= 0:
            return False
        try:
            reason = self._judge(path, self._clock.at_most(seconds))
        except UndecidedError:
            if may_refute:
                self._refute(path, seconds)
            return False
        except NotModelledError as error:
            reason = str(error)
        if reason:
            self.open.append(_Undecided(path.dtypes, reason))
        return True

    def _judge(self, path: Path, clock: Clock) -> str | None:
        """Why the path stays open, or None if it does not."""
        obligation = path.obligation
        premise = obligation.premise
        if premise.get_id() not in self._solutions:
            self._solutions[premise.get_id()] = premise, satisfy(premise, clock, is_likely=True)
        solution = self._solutions[premise.get_id()][1]
        if solution is None:
            return None
        violation = obligation.violation
        if violation.get_id() not in self._outcomes:
            reason = None
            if violation_of(obligation, TRUE, clock, is_truthful=False) is not None:
                self._refute(path, self._clock.left / 3)
                reason = _why_unconfirmed(path)
            self._outcomes[violation.get_id()] = violation, reason
        elif self._outcomes[violation.get_id()][1] and path.ir.doubts:
            # The formula is an old one, but a condition on shapes may hold only on this path.
            self._refute(path, self._clock.left / 3)
        reason = self._outcomes[violation.get_id()][1] or _added_licence(path, clock)
        if reason is None and not path.keeps_shapes:
            reason = MAY_CHANGE_A_SHAPE
        if reason is None:
            self.proved.update(path.dtypes)
            self._look_for_example(path, solution)
        return reason

    def _refute(self, path: Path, seconds: float) -> None:
        if found := counterexample(path, self._clock.at_most(seconds)):
            raise _RefutedError(path, found)

    def _look_for_example(self, path: Path, solution: Solution) -> None:
        """A rule that never fires is vacuously right, so it must be seen to fire."""
        if not self._has_example and self._example_tries < _TRIES_FOR_AN_EXAMPLE:
            self._example_tries += 1
            self._has_example = any(examples(path, solution))
            self._doubt = self._doubt or next(iter(path.ir.doubts), "")


def _added_licence(path: Path, clock: Clock) -> str | None:
    for flag, is_added in path.added_licences().items():
        if satisfy(all_of(path.obligation.premise, is_added), clock) is not None:
            return f"a new op has the flag {flag}, which an op that it takes the place of may lack"
    return None


def _why_unconfirmed(path: Path) -> str:
    obligation = path.obligation
    if obligation.applications:
        names = " and ".join(dict.fromkeys(use.name for use in obligation.applications))
        return f"it depends on the values of {names}, which no special value refutes"
    if obligation.licences:
        return f"it relies on what {' or '.join(obligation.licences)} allows, which is not modelled"
    if obligation.gaps and not path.ir.doubts:
        return f"it depends on a result that is not specified: {obligation.gaps[0].reason}"
    doubt = next(iter(path.ir.doubts), "the real rewrite does not show it")
    return f"a counterexample could not be confirmed: {doubt}"


def verify_patterns(
    patterns: PatternSet,
    only: str | None,
    seconds: float,
    jobs: int,
    progress: Callable[[int, int], None] | None,
) -> VerifyReport:
    if only is not None:
        patterns.require(only)
    by_name: dict[str, list[Rule]] = {}
    for rule in sorted(patterns.rules, key=lambda located: located.location.offset):
        if (
            only in (None, rule.name)
            and not rule.switched_off
            and _rewrites(rule, patterns.catalog)
        ):
            by_name.setdefault(rule.name, []).append(rule)
    groups = list(by_name.values())
    tasks = [partial(verdict_on, rules, patterns.catalog, seconds) for rules in groups]
    found = {}
    if progress:
        progress(0, len(tasks))
    with z3_is_in_use:
        for number, verdict in perform(tasks, min(jobs, len(tasks))):
            found[number] = evolve(verdict, location=groups[number][0].location)
            if progress:
                progress(len(found), len(tasks))
    verdicts = [found[number] for number in range(len(tasks))]
    asked = len(patterns.names) if only is None else 1
    return VerifyReport(tuple(verdicts), asked - len(verdicts))


def _rewrites(rule: Rule, catalog: Catalog) -> bool:
    """Whether it may change what the program computes."""
    return any(
        _sets_own_attribute(action, rule, catalog)
        if isinstance(action, Annotate)
        else isinstance(action, Create | Replace | Erase) or uses_rewriter(action)
        for action in all_actions(rule.actions)
    )


def _sets_own_attribute(action: Annotate, rule: Rule, catalog: Catalog) -> bool:
    """MLIR lets any other attribute be dropped, so none has a bearing on an op's value."""
    name = rule.graph.name(action.op)
    names = [name] if name else rule.graph.root_names if action.op is ROOT else None
    if names is None:  # it may be any op, so those that have a value stand for all
        names = [name for name, definition in all_shipped() if definition.value]
    definitions = list(map(catalog.find, names))
    own = {key for definition in definitions for key in definition.attributes}
    keys = [key for key, _ in action.attributes]
    lists_all = all(definition.is_known and definition.is_exact for definition in definitions)
    if action.passed_on or not all(key.constant for key in keys):
        return bool(own) or not lists_all
    # Only a key with a dialect's prefix is sure to be none of an op's own.
    return any(key.value in own or not (lists_all or "." in key.value) for key in keys)
