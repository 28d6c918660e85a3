"""Asks z3 whether a formula can hold, in the ways that suit bit vectors and floats."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import product

import z3

from pdlpy.proofs.smt.query import interruptible
from pdlpy.proofs.verify.abstraction import abstracted, hard_words, parts_of
from pdlpy.proofs.verify.claims import Claim
from pdlpy.proofs.verify.semantics.formulas import all_of
from pdlpy.proofs.verify.semantics.model import Application
from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, Formula
from pdlpy.proofs.verify.semantics.small_floats import CARRIER
from pdlpy.rules.solver.formulas import UndecidedError

Model = Formula  # z3's values for the unknowns
_FIRST_TRY = 0.04  # seconds. Most questions take far less, and the others may need another way.
_LIKELY_TRY = 0.5  # that other way can only show that a formula cannot hold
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
_answers: dict[int, tuple[Formula, Model | None]] = {}


class Clock:
    """The time that is left for some piece of work."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def at_most(self, seconds: float) -> "Clock":
        return Clock(min(seconds, self.left))


def _ask(formula: Formula, clock: Clock, seed: int = 0, as_circuit: bool = False) -> Model | None:
    if clock.left <= 0:
        raise UndecidedError("the solver ran out of time")
    solver = z3.Then(*_TO_A_CIRCUIT).solver() if as_circuit else z3.Solver()
    solver.set(timeout=max(1, min(int(clock.left * 1000), 1 << 31)), ctrl_c=False)
    if seed:
        solver.set(random_seed=seed)
    solver.add(formula)
    answer = interruptible(solver.ctx, lambda: z3.Z3_solver_check(solver.ctx.ref(), solver.solver))
    if answer == z3.Z3_L_UNDEF:
        raise UndecidedError("the solver ran out of time")
    return solver.model() if answer == z3.Z3_L_TRUE else None


def satisfy(formula: Formula, clock: Clock, is_likely: bool = False) -> Model | None:
    """None if the formula cannot hold."""
    simple = z3.Then("simplify", "propagate-values", "simplify")(formula).as_expr()
    if z3.is_false(simple):
        return None
    core, lone = _without_lone_unknowns(simple)
    if core.get_id() not in _answers:
        if len(_answers) >= _REMEMBERED:
            _answers.clear()
        _answers[core.get_id()] = core, _search(formula, simple, clock, is_likely)
    model = copy(_answers[core.get_id()][1])
    if model is not None:
        for unknown in lone:
            model.update_value(unknown, TRUE)
    return model


def _without_lone_unknowns(simple: Formula) -> tuple[Formula, list[Formula]]:
    """A true unknown such as "it is a splat" is all that sets a vector's formula apart from its
    scalar's. If nothing else mentions it, it has no bearing on whether the formula can hold."""
    parts = simple.children() if z3.is_and(simple) else [simple]
    lone = [part for part in parts if z3.is_const(part) and not z3.is_true(part)]
    core = all_of(*sorted((part for part in parts if not z3.is_const(part)), key=z3.AstRef.get_id))
    is_apart = z3.substitute(core, *((unknown, TRUE) for unknown in lone)).eq(core)
    return (core, lone) if is_apart else (simple, [])


def _search(formula: Formula, simple: Formula, clock: Clock, is_likely: bool) -> Model | None:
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


def value_in(model: Model, formula: Formula) -> Formula:
    return model.eval(formula, model_completion=True)


def unknowns_of(formula: Formula) -> Iterator[Formula]:
    for part in parts_of(formula, lambda kind: kind == z3.Z3_OP_UNINTERPRETED):
        if part.num_args() == 0:
            yield part


def _truthfully(formula: Formula, functions: Sequence[Application], clock: Clock) -> Model | None:
    """A model in which functions such as `powf` have their true values. z3 is told those needed."""
    for _ in range(_ROUNDS):
        model = satisfy(formula, clock)
        if model is None:
            return None
        facts = []
        for use in functions:
            arguments = [value_in(model, argument) for argument in use.arguments]
            is_true = use.result == use.evaluate(arguments)
            if not z3.is_true(value_in(model, is_true)):
                is_there = [argument == value for argument, value in zip(use.arguments, arguments)]
                facts.append(z3.Implies(z3.And(is_there), is_true))
        if not facts:
            return model
        formula = all_of(formula, *facts)
    raise UndecidedError(f"{functions[0].name} is not modelled in full")


def violation_of(claim: Claim, wish: Formula, clock: Clock, is_truthful: bool) -> Model | None:
    """Values for which the rewrite is wrong whatever the old ops choose. None if there are none.

    Each time that some choice would excuse the values found, the next must defeat that one too.
    Unless `is_truthful`, a function that z3 does not know may be any function.
    """
    violation, choices = claim.violation, claim.choices
    functions = claim.applications if is_truthful else []
    formula, uses = all_of(violation, wish), list(functions)
    ways = list(_likely_ways(claim)) if choices else []
    tried: set[str] = set()
    while len(tried) < _ROUNDS:
        for way in ways:
            formula = all_of(formula, z3.substitute(violation, *way))
            uses += [_with_choices(use, way) for use in functions]
        model = _truthfully(formula, uses, clock)
        if model is None or not choices:
            return model
        is_chosen = {choice.get_id() for choice in choices}
        others = (
            unknown for unknown in unknowns_of(violation) if unknown.get_id() not in is_chosen
        )
        kept = [other == value_in(model, other) for other in others]
        excuse = _truthfully(all_of(*kept, z3.Not(violation)), functions, clock)
        if excuse is None:
            return model
        chosen = [(choice, value_in(excuse, choice)) for choice in choices]
        if str(chosen) in tried:
            return model
        ways = [chosen]
        tried.add(str(chosen))
    raise UndecidedError("the old ops have too many results to choose from")


def _likely_ways(claim: Claim) -> Iterator[list[tuple[Formula, Formula]]]:
    """The old ops choose as the new ones do, or in every way if there are few."""
    old, new = claim.choices, [choice for trace in claim.new for choice in trace.choices]
    if [formula.sort() for formula in old] == [unknown.sort() for unknown in new]:
        yield list(zip(old, new))
    if len(old) <= _FEW_CHOICES and all(map(z3.is_bool, old)):
        yield from (list(zip(old, way)) for way in product((FALSE, TRUE), repeat=len(old)))


def _with_choices(use: Application, chosen: Sequence[tuple[Formula, Formula]]) -> Application:
    arguments = [z3.substitute(argument, *chosen) for argument in use.arguments]
    return use._replace(arguments=arguments, result=z3.substitute(use.result, *chosen))
