"""Looks for a counterexample that can be shown, on a path that could not be proved."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from random import Random

import z3

from pdlpy.ir import floats
from pdlpy.ir.types import Type, is_float
from pdlpy.proofs.verify.confirming import Counterexample, confirmed
from pdlpy.proofs.verify.examples import examples
from pdlpy.proofs.verify.paths import Path
from pdlpy.proofs.verify.semantics import scalars
from pdlpy.proofs.verify.semantics.formulas import all_of, negated
from pdlpy.proofs.verify.semantics.scalars import TRUE, Formula
from pdlpy.proofs.verify.solving import Clock, violation_of
from pdlpy.rules.solver.formulas import UndecidedError

_SPECIAL_FLOATS = (
    0.0,
    -0.0,
    math.inf,
    -math.inf,
    math.nan,
    1.0,
    -1.0,
    2.0,
    -2.0,
    0.5,
    3.0,
    1e3,
    -1e3,
)
_SMALL = 2, 3, 5, 7
_MOST_TRIES = 60
_SECONDS_FOR_A_TRY = 2.0


def counterexample(path: Path, clock: Clock) -> Counterexample | None:
    """The plainest one: with no poison among its inputs, say, unless it takes that."""
    for constraint in _soft_constraints(path):
        if clock.left <= 0:
            break
        with suppress(UndecidedError):
            solution = violation_of(
                path.obligation, constraint, clock.at_most(_SECONDS_FOR_A_TRY), True
            )
            if solution is None:
                continue
            for example in examples(path, solution):
                if found := confirmed(example, Clock(_SECONDS_FOR_A_TRY)):
                    return found
    return None


def _soft_constraints(path: Path) -> Iterator[Formula]:
    """What would make a counterexample plain, the strictest first."""
    obligation = path.obligation
    is_specified = obligation.is_specified
    no_poison = all_of(*(negated(input_.poison) for input_ in path.inputs.values()))
    splats = all_of(*(op.constant.is_splat for op in path.matched if op.constant))
    strict = all_of(is_specified, negated(obligation.is_licensed))
    if not obligation.applications:
        unflagged = all_of(strict, no_poison, splats, _has_no_flags(path))
        yield from (all_of(unflagged, _has_small_integers(path)), unflagged)
        yield from (all_of(strict, no_poison, splats), all_of(strict, no_poison), strict)
    # z3 would pick any numbers for a function that it does not know, and so never find these.
    for values in _tries(path, _special_values):
        yield all_of(strict, no_poison, splats, values)
    if obligation.applications:
        yield strict
    if obligation.licences:
        # Small whole numbers give the same result however the ops are rearranged.
        for values in _tries(path, lambda dtype: [_value(n, dtype) for n in _SMALL]):
            yield all_of(is_specified, no_poison, splats, values, _has_small_constants(path))


def _has_no_flags(path: Path) -> Formula:
    flagged = ((op, key) for op in path.matched for key in op.modelled().flags)
    return all_of(*(op.alternatives(key)[0].when for op, key in flagged))


def _has_small_integers(path: Path) -> Formula:
    constants = [op.constant.scalar for op in path.matched if op.constant]
    values = [scalar.value for scalar in (*path.inputs.values(), *constants)]
    wide = (value for value in values if z3.is_bv(value) and value.size() >= 8)
    return all_of(*(z3.And(unknown >= -8, unknown <= 8) for unknown in wide))


def _has_small_constants(path: Path) -> Formula:
    conditions = [TRUE]
    for op in path.matched:
        if op.constant and is_float(dtype := op.constant.type.dtype):
            size = z3.fpAbs(op.constant.scalar.value)
            is_moderate = z3.And(size >= _value(0.25, dtype), size <= _value(16, dtype))
            conditions.append(z3.Or(z3.fpIsZero(size), is_moderate))
    return all_of(*conditions)


def _value(number: float, dtype: Type) -> Formula:
    if is_float(dtype):
        return scalars.float_value(number, dtype)
    return z3.BitVecVal(number, scalars.width(dtype))


def _special_values(dtype: Type) -> list[Formula]:
    if is_float(dtype):
        tiny = floats.from_bits(dtype, 1)
        huge = floats.largest(dtype)
        return [_value(number, dtype) for number in (*_SPECIAL_FLOATS, tiny, huge, -huge)]
    least = 1 << scalars.width(dtype) - 1
    return [_value(number, dtype) for number in (0, 1, -1, 2, 3, least, least - 1)]


def _tries(path: Path, values_of: Callable[[Type], list[Formula]]) -> Iterator[Formula]:
    """Conditions that fix every input. The constants are left to z3, which knows the `where`."""
    ways = [
        [scalar.value == formula for formula in values_of(value.type.dtype)]
        for value, scalar in path.inputs.items()
    ]
    if math.prod(map(len, ways)) <= _MOST_TRIES:
        yield from (all_of(*chosen) for chosen in product(*ways))
        return
    random = Random(0)
    for _ in range(_MOST_TRIES):
        yield all_of(*map(random.choice, ways))
