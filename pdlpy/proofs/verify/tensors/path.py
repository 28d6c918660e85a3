"""What one path through a tensor rule has assumed so far, and the solver that prunes the others."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import Any

import z3

from pdlpy.proofs.verify.decisions import DeadEndError, Decisions
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.solving import Solution, solve
from pdlpy.proofs.verify.tensors.integers import (
    Num,
    Sym,
    Truth,
    eq,
    formula_of,
    inside,
    is_in,
    le,
    neg,
    unknown,
)
from pdlpy.proofs.verify.tensors.opaque import Opaque
from pdlpy.rules.solver.formulas import UndecidedError

# An attribute holds a formula as a number in this range, so the real built-ins can take it apart.
_FIRST_PLACEHOLDER = 1_987_600_000
PLACEHOLDER = re.compile(rf"{_FIRST_PLACEHOLDER // 10**5}\d{{5}}")
_PRUNING = 0.3  # seconds to show that a branch cannot be taken
_FEW = 8


def solver_for(truths: Iterable[Truth], simplifies: bool = False) -> z3.Solver:
    """To simplify first takes milliseconds, which only a hard question repays."""
    solver = z3.Solver() if simplifies else z3.SimpleSolver()
    for truth in truths:
        z3.Z3_solver_assert(solver.ctx.ref(), solver.solver, formula_of(truth).as_ast())
    return solver


def solution_of(solver: z3.Solver, seconds: float, *assumed: Truth) -> Solution | None:
    """None if there is none."""
    return solve(solver, seconds, list(map(formula_of, assumed)))


def may_hold(truths: Iterable[Truth], seconds: float = _PRUNING) -> bool:
    try:
        return solution_of(solver_for(truths), seconds) is not None
    except UndecidedError:
        return True


class Path:
    """The `World` of a proof."""

    def __init__(
        self, decisions: Decisions, dtypes: Sequence[int], possible: dict[Hashable, bool]
    ) -> None:
        self.among, self.elements = decisions.among, Opaque()
        self.premises: list[Truth] = []  # the old ops are valid, and the rule's tests hold
        self.needs: list[Truth] = []  # the new ops are valid, or else the rewrite is refused
        self.expected: list[Truth] = []  # the new ops are valid, where nothing would refuse them
        self.is_rewriting = False
        self.unknowns: dict[Sym, str] = {}  # each with its kind: a size, an axis, a dtype, ...
        self.assumes: dict[str, None] = {}
        self.unless: list[tuple[Truth, str]] = []  # it assumes this, if it might not hold
        self.wishes: list[Truth] = []  # for an example
        self.sizes: list[Num] = []  # of the results, which an example seldom leaves empty
        self.stated: dict[Sym, int] = {}  # the dtypes that the rule names
        self.doubts: dict[str, None] = {}  # why a condition was taken both ways
        self.dtypes, self._possible, self._serials = dtypes, possible, count()
        self._placeholders: list[Sym] = []

    def new(self, kind: str) -> Sym:
        made = unknown(f"{kind} {next(self._serials)}", is_truth=kind == "truth")
        self.unknowns[made] = kind
        if kind in ("size", "dtype"):
            self.premises.append(le(0, made) if kind == "size" else is_in(made, self.dtypes))
        return made

    def name(self) -> str:
        return f"input {next(self._serials)}"

    def require(self, truth: Truth) -> None:
        if truth is False:
            raise DeadEndError
        if truth is not True:
            (self.needs if self.is_rewriting else self.premises).append(truth)

    def is_possible(self, truth: Truth = True) -> bool:
        """The answer is kept, since a replay must be given the same options."""
        key = *self.premises, truth
        if key not in self._possible:
            self._possible[key] = may_hold(key)
        return self._possible[key]

    def decide(self, truth: Truth) -> bool:
        if isinstance(truth, bool):
            return truth
        if not self.is_possible(neg(truth)):
            return True
        if not self.is_possible(truth):
            return False
        answer = self.among([True, False])
        self.premises.append(truth if answer else neg(truth))
        return answer

    def expect(self, truth: Truth) -> None:
        (self.expected if self.is_rewriting else self.premises).append(truth)

    def assume(self, truth: Truth, assumption: str) -> None:
        if truth is not True:
            self.unless.append((truth, assumption))

    def only_value(self, number: Num) -> int | None:
        return number if isinstance(number, int) else self.stated.get(number)

    def settled(self, number: Num) -> int:
        """Each of its values in turn, if they are few."""
        if isinstance(number, int):
            return number
        if self.is_possible(neg(inside([number], [_FEW]))):
            raise NotModelledError("it needs the very number of a size or an attribute")
        return next((n for n in range(_FEW) if self.decide(eq(number, n))), 0)

    def placeholders(self, value: Any) -> Any:
        """The value, with a number in place of each formula."""
        if isinstance(value, tuple | list):
            return tuple(map(self.placeholders, value))
        if not isinstance(value, Sym):
            return value
        if value.is_truth:
            return self.decide(value)
        if value not in self._placeholders:
            self._placeholders.append(value)
        return _FIRST_PLACEHOLDER + self._placeholders.index(value)

    def integer(self, number: int) -> Num:
        at = number - _FIRST_PLACEHOLDER
        return self._placeholders[at] if 0 <= at < len(self._placeholders) else number
