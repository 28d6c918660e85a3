"""Asks z3 whether a formula can hold, in the ways that suit bit vectors and floats.

The invariant is that both answers are exact. None means that the formula cannot hold, a solution
satisfies the formula itself, and all else raises `UndecidedError`. So a quicker formula may stand
in only if it over-approximates (see `abstraction`), and then only its "cannot hold" is believed.

Two things that z3 cannot do directly are done by counterexample-guided refinement:

- It knows `powf` only as an uninterpreted function. If a solution has `powf(2, 3) = 5`, the
  refinement lemma "at 2 and 3 it is 8" is added, and z3 is asked again.
- An old op may choose its result, as `nsz` lets it choose a zero's sign, and a violation must hold
  for every choice. If some choice excuses a solution, the next one must defeat that choice too.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import product

import z3
from attrs import evolve

from pdlpy.proofs.smt.query import interruptible
from pdlpy.proofs.verify.abstraction import abstracted, hard_words, parts_of
from pdlpy.proofs.verify.obligations import Obligation
from pdlpy.proofs.verify.semantics.formulas import all_of
from pdlpy.proofs.verify.semantics.records import UninterpretedCall
from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, Formula
from pdlpy.proofs.verify.semantics.small_floats import CARRIER
from pdlpy.rules.solver.formulas import UndecidedError

Solution = Formula  # z3's values for the unknowns, which it calls a model
z3_is_in_use = threading.Lock()  # all formulas are made in its one main context
_FIRST_TRY = 0.04  # seconds. Most questions take far less, and the others may need another way.
_LIKELY_TRY = 0.5  # that other way can only show that a formula cannot hold
_BRIEF = 1.0  # Ctrl-C can wait this long, which saves starting a thread
_STARTS = 3
_ROUNDS = 40
_FEW_CHOICES = 3
# Small floats have few bits, so their formulas are quickest as one circuit.
_TO_A_CIRCUIT = (
    "simplify",
    "fpa2bv",
    "propagate-values",
    "simplify",
    "ackermannize_bv",
    "bit-blast",
    "sat",
)
_CARRIER = f"to_fp {CARRIER.ebits()} {CARRIER.sbits()}"
_REMEMBERED = 2_000
# By the formula's id, which no other gets while it is held here.
_answers: dict[int, tuple[Formula, Solution | None]] = {}


class Clock:
    """The time that is left for some piece of work."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def at_most(self, seconds: float) -> "Clock":
        return Clock(min(seconds, self.left))


def _ask(
    formula: Formula, clock: Clock, seed: int = 0, as_circuit: bool = False
) -> Solution | None:
    if clock.left <= 0:
        raise UndecidedError("the solver ran out of time")
    solver = z3.Then(*_TO_A_CIRCUIT).solver() if as_circuit else z3.Solver()
    if seed:
        solver.set(random_seed=seed)
    solver.add(formula)
    return solve(solver, clock.left)


def solve(solver: z3.Solver, seconds: float, assumed: Sequence[Formula] = ()) -> Solution | None:
    solver.set(timeout=max(1, int(min(seconds, 1e6) * 1000)), ctrl_c=False)

    def check() -> int:
        return int(solver.check(*assumed).r)

    answer = check() if seconds <= _BRIEF else interruptible(solver.ctx, check)
    if answer == z3.Z3_L_UNDEF:
        raise UndecidedError("the solver ran out of time")
    return solver.model() if answer == z3.Z3_L_TRUE else None


def satisfy(formula: Formula, clock: Clock, is_likely: bool = False) -> Solution | None:
    """None if the formula cannot hold."""
    simple = z3.Then("simplify", "propagate-values", "simplify")(formula).as_expr()
    if z3.is_false(simple):
        return None
    core, lone = _without_lone_unknowns(simple)
    if core.get_id() not in _answers:
        if len(_answers) >= _REMEMBERED:
            _answers.clear()
        _answers[core.get_id()] = core, _search(formula, simple, clock, is_likely)
    solution = copy(_answers[core.get_id()][1])
    if solution is not None:
        for unknown in lone:
            solution.update_value(unknown, TRUE)
    return solution


def _without_lone_unknowns(simple: Formula) -> tuple[Formula, list[Formula]]:
    """A true unknown such as "it is a splat" is all that sets a vector's formula apart from its
    scalar's. If nothing else mentions it, it has no bearing on whether the formula can hold."""
    parts = simple.children() if z3.is_and(simple) else [simple]
    lone = [part for part in parts if z3.is_const(part) and not z3.is_true(part)]
    core = all_of(*sorted((part for part in parts if not z3.is_const(part)), key=z3.AstRef.get_id))
    is_apart = z3.substitute(core, *((unknown, TRUE) for unknown in lone)).eq(core)
    return (core, lone) if is_apart else (simple, [])


def _search(formula: Formula, simple: Formula, clock: Clock, is_likely: bool) -> Solution | None:
    text = simple.sexpr()
    if _CARRIER in text:
        with suppress(UndecidedError):
            return _ask(simple, clock.at_most(clock.left / 2), as_circuit=True)
    has_arithmetic, has_conversion = hard_words(text)
    if not (has_arithmetic or has_conversion):
        return _ask(simple, clock)
    if has_arithmetic or is_likely:  # z3 often sees through a product, but not a conversion
        with suppress(UndecidedError):
            return _ask(simple, clock.at_most(_LIKELY_TRY if is_likely else _FIRST_TRY))
    coarse = abstracted(formula)
    # A search that is slow has often just started badly, so it starts again in another way.
    for seed in range(_STARTS if coarse is not None else 0):
        with suppress(UndecidedError):
            if _ask(coarse, clock.at_most(clock.left / 3), seed) is None:
                return None
            break
    return _ask(simple, clock)


def value_in(solution: Solution, formula: Formula) -> Formula:
    return solution.eval(formula, model_completion=True)


def holds_in(solution: Solution, condition: Formula) -> bool:
    return bool(z3.is_true(value_in(solution, condition)))


def unknowns_of(formula: Formula) -> Iterator[Formula]:
    for part in parts_of(formula, lambda kind: kind == z3.Z3_OP_UNINTERPRETED):
        if part.num_args() == 0:
            yield part


def _truthfully(
    formula: Formula, functions: Sequence[UninterpretedCall], clock: Clock
) -> Solution | None:
    """A solution in which functions such as `powf` have their true values."""
    for _ in range(_ROUNDS):
        solution = satisfy(formula, clock)
        if solution is None:
            return None
        lemmas = []
        for use in functions:
            arguments = [value_in(solution, argument) for argument in use.arguments]
            is_true = use.result == use.evaluate(arguments)
            if not holds_in(solution, is_true):
                is_there = [argument == value for argument, value in zip(use.arguments, arguments)]
                lemmas.append(z3.Implies(z3.And(is_there), is_true))
        if not lemmas:
            return solution
        formula = all_of(formula, *lemmas)
    raise UndecidedError(f"{functions[0].name} is not modelled in full")


def violation_of(
    obligation: Obligation, constraint: Formula, clock: Clock, is_truthful: bool
) -> Solution | None:
    """Values for which the rewrite is wrong whatever the old ops choose. None if there are none.

    Unless `is_truthful`, a function that z3 does not know may be any function.
    """
    violation, choices = obligation.violation, obligation.choices
    functions = obligation.applications if is_truthful else []
    formula, uses = all_of(violation, constraint), list(functions)
    ways = list(_likely_ways(obligation)) if choices else []
    tried: set[str] = set()
    while len(tried) < _ROUNDS:
        for way in ways:
            formula = all_of(formula, z3.substitute(violation, *way))
            uses += [_with_choices(use, way) for use in functions]
        solution = _truthfully(formula, uses, clock)
        if solution is None or not choices:
            return solution
        is_chosen = {choice.get_id() for choice in choices}
        others = (
            unknown for unknown in unknowns_of(violation) if unknown.get_id() not in is_chosen
        )
        kept = [other == value_in(solution, other) for other in others]
        excuse = _truthfully(all_of(*kept, z3.Not(violation)), functions, clock)
        if excuse is None:
            return solution
        chosen = [(choice, value_in(excuse, choice)) for choice in choices]
        if str(chosen) in tried:
            return solution
        ways = [chosen]
        tried.add(str(chosen))
    raise UndecidedError("the old ops have too many results to choose from")


def _likely_ways(obligation: Obligation) -> Iterator[list[tuple[Formula, Formula]]]:
    """The old ops choose as the new ones do, or in every way if there are few."""
    old, new = obligation.choices, [choice for trace in obligation.new for choice in trace.choices]
    if [formula.sort() for formula in old] == [unknown.sort() for unknown in new]:
        yield list(zip(old, new))
    if len(old) <= _FEW_CHOICES and all(map(z3.is_bool, old)):
        yield from (list(zip(old, way)) for way in product((FALSE, TRUE), repeat=len(old)))


def _with_choices(
    use: UninterpretedCall, chosen: Sequence[tuple[Formula, Formula]]
) -> UninterpretedCall:
    arguments = [z3.substitute(argument, *chosen) for argument in use.arguments]
    return evolve(use, arguments=arguments, result=z3.substitute(use.result, *chosen))
