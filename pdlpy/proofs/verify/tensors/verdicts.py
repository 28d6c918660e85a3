"""The verdict on a pattern about tensors: each case is proved, or some module refutes it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from pdlpy.dialects.registry import Catalog
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.confirming import Counterexample
from pdlpy.proofs.verify.decisions import DeadEndError
from pdlpy.proofs.verify.paths import UNMODELLED
from pdlpy.proofs.verify.report import PROVED, UNKNOWN, WRONG, Verdict
from pdlpy.proofs.verify.semantics.scalars import NotModelledError, is_modelled
from pdlpy.proofs.verify.solving import Clock, Solution, value_in
from pdlpy.proofs.verify.tensors.examples import Example, at_random, smallest
from pdlpy.proofs.verify.tensors.integers import forget_formulas, formula_of, is_in
from pdlpy.proofs.verify.tensors.path import may_hold, solution_of, solver_for
from pdlpy.proofs.verify.tensors.proving import Case, cases_of
from pdlpy.proofs.verify.tensors.refuting import Rewrite
from pdlpy.proofs.verify.tensors.scope import Scope
from pdlpy.proofs.verify.tensors.tensor import DTYPES, code_of
from pdlpy.proofs.verify.typings import narrow_first
from pdlpy.rules.rule import Rule
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.source import PdlError

_STATIC = "the shapes are static"
_ENOUGH_RUNS, _ENOUGH_MISSES = 150, 400
_FEW_SECONDS = 2.0
_RUNNING = 5.0  # seconds that are kept for running, whatever the proofs take


class _RefutedError(Exception):
    def __init__(self, found: Counterexample) -> None:
        self.found = found


class Trial:
    """Works through one pattern's cases, the smallest first: it proves them, or else runs them."""

    def __init__(self, rules: Sequence[Rule], catalog: Catalog, seconds: float) -> None:
        self._rules, self._catalog, self._clock = rules, catalog, Clock(seconds)
        self._out_of_time = f"it ran out of its {seconds:g} s"
        self._running, self._random = min(_RUNNING, seconds / 3), Random(0)
        self._reason = self._refusal = ""
        self._needs_values = False  # one case did, so the others try that first
        self._tried: set[str] = set()
        self._scope = Scope(rules)
        if self._scope.has_a_placeholder:
            self._reason = "one of its numbers is too large"

    def verdict(self, may_prove: bool = True) -> Verdict:
        name, place = self._rules[0].name, self._rules[0].location
        try:
            cases = sorted(self._gather(), key=lambda case: case.size)
            open_ = [case for case in cases if not (may_prove and self._settle(case))]
            if open_ or self._reason:
                self._run_at_random(open_ or cases, _ENOUGH_RUNS)
            else:  # a rule that never fires is vacuously right, so it must be seen to fire
                self._run_at_random(cases[::-1][len(cases) // 2 :] + cases[len(cases) // 2 :], 2)
                self._reason = "" if self._tried else self._why_no_example()
            if self._reason or not may_prove:
                return Verdict(name, UNKNOWN, (), self._reason, None, place, tried=len(self._tried))
            types, ranks = self._types(cases), tuple(range(self._scope.most_rank + 1))
            return Verdict(name, PROVED, types, None, None, place, self._assumes(cases), ranks)
        except _RefutedError as refuted:
            found = refuted.found
            dtype = parse_type([*found.inputs, found.before[-1]][0].type).dtype
            return Verdict(name, WRONG, (dtype.text,), found.difference, found, place)
        finally:
            forget_formulas()

    def _gather(self) -> Iterator[Case]:
        clock = self._clock.at_most(self._clock.left - self._running)
        for rule in self._rules:
            for outcome in cases_of(rule, self._catalog, self._scope.dtypes, self._scope.most_rank):
                if isinstance(outcome, Case):
                    yield outcome
                elif isinstance(outcome, NotModelledError):
                    self._reason = self._reason or str(outcome)
                else:
                    self._refusal = self._refusal or str(outcome)
                if clock.left <= 0:
                    self._reason = self._reason or self._out_of_time
                    return

    def _settle(self, case: Case) -> bool:
        clock = self._clock.at_most(self._clock.left - self._running)
        if clock.left <= 0:
            reason = self._out_of_time
        elif case.gap:
            reason = case.gap if may_hold(case.firing_conditions) else ""
        else:
            reason = self._why_unproved(case, clock)
        self._reason = self._reason or reason
        return not reason

    def _why_unproved(self, case: Case, clock: Clock) -> str:
        elements, out_of_time = case.path.elements, f"{self._out_of_time}, at rank {case.size[0]}"
        try:
            if self._needs_values and not self._reason and self._by_values(case, clock) is None:
                return ""
            # One hard case must not hide a wrong one of a higher rank.
            if case.is_proved(clock.at_most(_FEW_SECONDS if self._reason else clock.left * 0.7)):
                return ""
        except UndecidedError:
            return out_of_time
        except NotModelledError as error:
            return str(error)
        for solution in smallest(case.path, case.violation()):
            if self._run(case, solution) and self._reason:
                break
        if self._reason or all(" " in name for name in elements.computed):
            doubt = next(iter(case.path.doubts), "the real rewrite does not show it")
            return f"a counterexample could not be confirmed: {doubt}"
        try:
            dtype = self._by_values(case, clock)
        except UndecidedError:
            return out_of_time
        self._needs_values = True
        return f"what its elementwise ops compute gave no proof for {dtype}" if dtype else ""

    def _by_values(self, case: Case, clock: Clock) -> Type | None:
        return case.dtype_left_open(clock.at_most(clock.left * 0.7))

    def _run_at_random(self, cases: Sequence[Case], enough: int) -> None:
        """In rounds, so that the small cases come first and none is left out."""
        cases, clock = list(cases), Clock(max(self._running, min(self._clock.left, 2 * _RUNNING)))
        missed = 0
        while cases:
            for case in cases[:]:
                is_done = len(self._tried) >= enough or missed >= _ENOUGH_MISSES
                if clock.left <= 0 or is_done:
                    return
                truths = case.firing_conditions
                solution = at_random(case.path, truths, self._random, self._scope.numbers)
                if solution is None:
                    cases.remove(case)
                else:
                    missed += not self._run(case, solution)

    def _run(self, case: Case, solution: Solution) -> bool:
        """Whether the rule fired on a new module."""
        try:
            text = Example(case.sketch, solution, self._random, case.names).text
            if text in self._tried:
                return False
            if found := Rewrite(case.rule, self._catalog, text).counterexample(self._random):
                raise _RefutedError(found)
        except (DeadEndError, MalformedError, PdlError) as end:
            self._refusal = str(end) or self._refusal
            return False
        except NotModelledError as error:
            self._reason = self._reason or str(error)
            return False
        self._tried.add(text)
        return True

    def _why_no_example(self) -> str:
        if self._refusal:
            return f"its rewrite is always refused: {self._refusal}"
        return f"no IR was found that it rewrites, up to rank {self._scope.most_rank}"

    def _types(self, cases: Sequence[Case]) -> tuple[str, ...]:
        """The dtypes that the first input can have, or else the result."""
        left = {code for code in self._scope.dtypes if is_modelled(DTYPES[code])}
        for case in cases:
            dtype, solver = case.dtype, solver_for(case.firing_conditions)
            with suppress(UndecidedError):
                while (
                    left
                    and (found := solution_of(solver, 1, is_in(dtype, sorted(left)))) is not None
                ):
                    left.remove(value_in(found, formula_of(dtype)).as_long())
        found = (DTYPES[code] for code in self._scope.dtypes if code not in left)
        return tuple(one.text for one in sorted(filter(is_modelled, found), key=narrow_first))

    def _assumes(self, cases: Sequence[Case]) -> tuple[str, ...]:
        found: dict[str, None] = {}
        for case in cases:
            found |= dict.fromkeys(case.assumptions())
            if (
                _STATIC not in found
                and not case.holds_for_dynamic_sizes
                and may_hold(case.firing_conditions)
            ):
                found[_STATIC] = None
            dtypes = [one for one, kind in case.path.unknowns.items() if kind == "dtype"]
            for kind, text in UNMODELLED.items() if case.path.elements.computed else ():
                assumption, is_one = (
                    f"the elements are not {kind}",
                    is_in(code_of(parse_type(text)), dtypes),
                )
                if assumption not in found and may_hold([*case.firing_conditions, is_one]):
                    found[assumption] = None
        return tuple(found)
