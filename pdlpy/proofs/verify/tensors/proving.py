"""The paths through a tensor rule, and the proof that on one of them no element changes.

For `transpose(transpose(x)) => transpose(x)` there is a path for each rank. On it the two
permutations are unknown, and z3 is asked for an index inside the result at which the old and the
new tensor differ. A new op that would not be valid needs no proof, since the driver refuses it.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from pdlpy.analysis.sizes.intervals import LARGEST
from pdlpy.dialects.registry import Catalog
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.decisions import DeadEndError, Decisions, every_way
from pdlpy.proofs.verify.semantics.scalars import NotModelledError, is_modelled
from pdlpy.proofs.verify.solving import Clock, value_in
from pdlpy.proofs.verify.tensors.actions import Actions
from pdlpy.proofs.verify.tensors.integers import (
    Num,
    Truth,
    eq,
    every,
    formula_of,
    inside,
    le,
    neg,
    some,
    unknown,
)
from pdlpy.proofs.verify.tensors.path import Path, may_hold, solution_of, solver_for
from pdlpy.proofs.verify.tensors.sketch import Sketch
from pdlpy.proofs.verify.tensors.tensor import DTYPES, SHAPE, Tensor, is_a
from pdlpy.proofs.verify.tensors.terms import Terms
from pdlpy.proofs.verify.tensors.values import lemmas
from pdlpy.proofs.verify.tensors.view import View
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Rule
from pdlpy.rules.solver.formulas import UndecidedError

_FIRST_TRY = 1.0  # seconds


class Case:
    """A sketch on which the rule's tests can hold. `gap` is why its rewrite has no formula."""

    def __init__(self, rule: Rule, sketch: Sketch, failing: Sequence[Term] = ()) -> None:
        self.rule, self.sketch, self.path, self.gap = rule, sketch, sketch.path, ""
        self.terms = Terms(sketch)
        self._old = [*sketch.inputs, *sketch.definers]
        for test in (*rule.graph.tests, *(test.term for test in rule.requires)):
            self.terms.require(test)
        # Not `require`, which would end a path that a dynamic size can still take.
        self.path.premises += [neg(self.terms(test)) for test in failing]
        self._actions = Actions(sketch, self.terms)
        self.path.is_rewriting = True
        try:
            self._actions.run(rule.actions)
        except NotModelledError as error:
            self.gap = str(error)
        except MalformedError as error:  # perhaps only of a placeholder
            self.gap = f"its rewrite is not modelled: {error}"

    @property
    def size(self) -> tuple[int, int]:
        ranks = [value.rank for value in self._old if value.container == "tensor"]
        return max(ranks, default=0), sum(ranks)

    @property
    def names(self) -> dict[Tensor, str]:
        """The pattern's own, for the values."""
        found: dict[Tensor, str] = {}
        for name, term in self.rule.bindings.items():
            value = self.terms.known.get(term)
            value = self.sketch.results.get(value) if isinstance(value, View) else value
            is_spelt = name.isidentifier() and name.isascii() and name not in found.values()
            if isinstance(value, Tensor) and is_spelt:
                found.setdefault(value, name)
        return found

    @property
    def dtype(self) -> Num:
        """That of the first input, or else of the result."""
        return [*self.sketch.inputs, self.sketch.results[self.sketch.root]][0].dtype

    @property
    def firing_conditions(self) -> list[Truth]:
        return [*self.path.premises, *self.path.needs, *(truth for truth, _ in self.path.unless)]

    @cached_property
    def _differs(self) -> Truth:
        differences = []
        for at, (old, new) in enumerate(self._actions.replaced):
            index = [unknown(f"index {at} {axis}") for axis in range(old.rank)]
            are_equal = self.path.elements.refines(new.at(index), old.at(index))
            differences.append(every([inside(index, old.sizes), neg(are_equal)]))
        return some(differences)

    def violation(self, is_thorough: bool = True, regroups: bool = False) -> list[Truth]:
        is_wrong = some([neg(every(self.path.expected)), every([*self.path.needs, self._differs])])
        given = [*self.path.premises, *(truth for truth, _ in self.path.unless)]
        if self.path.elements.has_unknown_numbers:  # whether one fits its dtype may rest on this
            given += [
                le(one, LARGEST) for one, kind in self.path.unknowns.items() if kind == "size"
            ]
        return [*given, is_wrong, *self.path.elements.facts(is_thorough, regroups)]

    def is_proved(self, clock: Clock) -> bool:
        """Raises UndecidedError if the time runs out."""
        quick, is_hard = self.violation(is_thorough=False), False
        try:
            if solution_of(solver_for(quick), min(_FIRST_TRY, clock.left)) is None:
                return True
        except UndecidedError:
            is_hard = True
        thorough = self.violation()
        if not is_hard:
            with suppress(UndecidedError):
                return solution_of(solver_for(thorough), min(_FIRST_TRY, clock.left)) is None
        return self._by_axes(quick, thorough, clock)

    def dtype_left_open(self, clock: Clock) -> Type | None:
        """By a proof that knows what the elementwise ops compute. None if it proves them all."""
        elements = self.path.elements
        dtypes = (one for one, kind in self.path.unknowns.items() if kind == "dtype")
        _ = self._differs  # which finds out what is computed
        known: list[Truth] = [is_a(one, is_modelled) for one in dtypes if elements.computed]
        found = None
        for regroups in [True, False] if elements.has_folds else [False]:
            solver = solver_for([*self.violation(regroups=regroups), *known])
            while (solution := solution_of(solver, clock.left)) is not None:
                learnt = list(lemmas(elements, solution, clock))
                if not learnt:
                    found = DTYPES[int(value_in(solution, formula_of(self.dtype)).as_long())]
                    break
                solver.add(*map(formula_of, learnt))
            else:
                return None
        return found

    def _by_axes(self, quick: Sequence[Truth], thorough: Sequence[Truth], clock: Clock) -> bool:
        """With numbers for the axes, no choice stands between the products of sizes."""
        axes = [one for one, kind in self.path.unknowns.items() if kind == "axis"]
        rest = solver_for(self.path.premises)
        while (solution := solution_of(rest, clock.left)) is not None:
            chosen = [eq(axis, value_in(solution, axis.formula).as_long()) for axis in axes]
            if not cannot_hold([*chosen, *quick], clock.at_most(_FIRST_TRY), or_time=False) and (
                not cannot_hold([*chosen, *thorough], clock)
            ):
                return False
            rest.add(formula_of(neg(every(chosen))))
        return True

    def assumptions(self) -> Iterator[str]:
        valid = [*self.path.premises, *self.path.needs]
        yield from self.path.assumes if self.path.assumes and may_hold(valid) else ()
        yield from (text for truth, text in self.path.unless if may_hold([*valid, neg(truth)]))

    @property
    def holds_for_dynamic_sizes(self) -> bool:
        """Only static types show the driver that a new op would not fit."""
        known = self.terms.builtins.types
        if known.reads_only_static_sizes and self.path.needs:
            types = [known.type_of(value) for value in self._old if value.container == "tensor"]
            has_open_shape = any(value.container == SHAPE for value in self.sketch.inputs)
            if has_open_shape or not all(map(known.is_known_static, types)):
                return not may_hold([*self.path.premises, neg(every(self.path.needs))], _FIRST_TRY)
        return known.reads_only_static_sizes


def cannot_hold(truths: Sequence[Truth], clock: Clock, or_time: bool = True) -> bool:
    try:
        return solution_of(solver_for(truths, simplifies=True), clock.left) is None
    except UndecidedError:
        if or_time:
            raise
        return False


def cases_of(
    rule: Rule,
    catalog: Catalog,
    dtypes: Sequence[int],
    most_rank: int,
    failing: Sequence[Term] = (),
) -> Iterator[Case | DeadEndError | NotModelledError]:
    possible: dict[Hashable, bool] = {}

    def attempt(decisions: Decisions) -> Case | NotModelledError:
        try:
            path = Path(decisions, dtypes, possible)
            return Case(rule, Sketch(path, rule.graph, catalog, most_rank), failing)
        except NotModelledError as error:
            return error

    return every_way(attempt)
