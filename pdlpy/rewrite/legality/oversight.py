"""Refuses a rewrite of an op that does more than the rule has allowed for.

A rule that turns a matmul into `call("gemm", a, b)` is right for the plain op. One that adds to an
accumulator computes something else, and so does an `arith.addf` that rounds upward.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from pdlpy.dialects.hints import changes_value
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.places import value_name
from pdlpy.ir.types import Type, is_signless
from pdlpy.rewrite.legality import accumulators
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named
from pdlpy.rules.awareness import Awareness
from pdlpy.rules.meanings import computed_by, possible_meanings
from pdlpy.rules.meanings.found import Found, written
from pdlpy.rules.model import Term


class _Particular(NamedTuple):
    """A way in which an op can differ from the plain form of its meaning."""

    function: str  # with which a rule asks about it
    wording: str
    is_there: Callable[[Found], bool]


def _slides(found: Found, field: str, usual: int) -> bool:
    numbers = getattr(found.sliding, field) if found.sliding else ()
    return numbers is None or any(number != usual for number in numbers)


def _reads_signless_as_unsigned(found: Found) -> bool:
    inputs = zip(found.casts, (value.type for value in found.values))
    return any(cast == "unsigned" and type_ and _is_number(type_) for cast, type_ in inputs)


def _is_number(type_: Type) -> bool:
    """An `i1` is 0 or 1 wherever it is multiplied."""
    return is_signless(type_.dtype) and type_.dtype.bits != 1


_PARTICULARS = (
    _Particular("strides", "has strides", lambda op: _slides(op, "strides", 1)),
    _Particular("dilations", "has dilations", lambda op: _slides(op, "dilations", 1)),
    _Particular("padding", "pads its input", lambda op: _slides(op, "padding", 0)),
    _Particular("masked", "may be masked", lambda op: op.masked is not False),
    _Particular("cast", "reads an input as unsigned", _reads_signless_as_unsigned),
)


def can_refuse(term: Term, op: Op, awareness: Awareness) -> bool:
    """Whether an op of this name can have anything that the rule overlooks."""
    definition = definition_of(op)
    keys = awareness.overlooked_keys(term, op.name, definition)
    return bool(keys or possible_meanings(op) or accumulators.starting_group(op))


def check(plan: Plan, ops: Mapping[Term, Op], awareness: Awareness) -> None:
    if not (plan.replaced or (plan.erased and plan.created)):
        return  # nothing new claims to compute what an old op did
    # An op that is copied, or whose result a new op takes, goes on doing all that it did.
    intact = {*plan.outlined, *plan.builds_on(plan.operands, ops.values())}
    for term, op in ops.items():
        if op in intact:
            continue
        _check_attributes(op, term, awareness)
        found = computed_by(op)
        accumulators.check(plan, op, found, term, awareness)
        if found and term in awareness.by_meaning:
            _check_particulars(op, found, term, awareness)
            _check_scale(plan, op, found, term, awareness)


def _check_attributes(op: Op, term: Term, awareness: Awareness) -> None:
    definition = definition_of(op)
    for key in awareness.overlooked_keys(term, op.name, definition):
        attribute = op.attribute(key)
        if attribute and changes_value(op.name, definition, key, attribute):
            raise RefusedError(
                f"{named(op)} has '{key}', which changes what it computes; the pattern must ask"
                " about that attribute, or pass it on with attrs(...)"
            )


def _check_particulars(op: Op, found: Found, term: Term, awareness: Awareness) -> None:
    for function, wording, is_there in _PARTICULARS:
        if is_there(found) and not (
            awareness.asks(term, function) or awareness.asks(term, "attrs")
        ):
            raise RefusedError(f"{named(op)} {wording}; the pattern must ask for {function}(...)")


def _check_scale(plan: Plan, op: Op, found: Found, term: Term, awareness: Awareness) -> None:
    scale = found.scale
    if scale is None or _is_usual_scale(scale, found):
        return
    if not accumulators.accounts_for(plan, op, op.operands.index(scale), term, awareness):
        problem = f"scales its scores by {value_name(scale)}, which the rewrite does not use"
        raise RefusedError(f"{named(op)} {problem}; pass it on")


def _is_usual_scale(scale: Value, found: Found) -> bool:
    """Whether it is one over the root of a head's size, as nearly as a bf16 can be."""
    held = scale.definition.attribute("value") if scale.definition else None
    sizes = [written(found.along(loop)[0]) or 0 for loop in found.form.loops_of("k1")]
    if held is None or held.kind != "float" or not all(sizes):
        return False
    return math.isclose(held.value, math.prod(sizes) ** -0.5, rel_tol=2**-8)
