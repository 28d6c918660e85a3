"""The trip count of a loop that steps a counter until a comparison fails."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from pdlpy.analysis.operands import size_kind
from pdlpy.analysis.sizes import intervals
from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.analysis.sizes.intervals import Number
from pdlpy.analysis.trip_counts.counts import ANY_TURNS, RunCount, turns
from pdlpy.analysis.trip_counts.symbols import run_kind, run_rule
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.summaries import Runs, SizeRule, Sizes
from pdlpy.ir.attributes import number_of, string_of
from pdlpy.ir.nodes import Op, Value
from pdlpy.records import frozen

_PREDICATES = ("EQ", "NE", *("LT", "LE", "GT", "GE") * 2)  # of arith.cmpi; the last are unsigned
_FIRST_UNSIGNED = 6
_MIRRORED = {"NE": "NE", "LT": "GT", "LE": "GE", "GT": "LT", "GE": "LE"}
_SIGNS = {SizeRule(Sizes.OPERATION, "addi"): 1, SizeRule(Sizes.OPERATION, "subi"): -1}
_NO_REAL_BOUND = 1 << 30  # a larger one comes from the width of a type, not from the program


class Carried(NamedTuple):
    """A value that a loop passes from turn to turn."""

    first: Value
    names: Sequence[Value]  # the arguments that hold it during a turn
    following: Value


def carried_values(
    arguments: Sequence[Value],
    firsts: Sequence[Value | None],
    following: Sequence[Value | None],
    renamed: Iterable[tuple[Value, Value]],
) -> dict[Value, Carried]:
    """By each of their names. `renamed` pairs what the test passes on with the body's arguments."""
    names = {value: [value] for value in arguments}
    for value, argument in renamed:
        names.get(value, []).append(argument)
    return {
        name: Carried(first, own, then)
        for first, own, then in zip(firsts, names.values(), following)
        if first and then
        for name in own
    }


@frozen
class _Test:
    direction: str
    left: Value
    right: Value
    unsigned: bool = False


def number(value: Value, facts: SizeFacts) -> Number:
    """As the size facts have it, but also for constant tensors and torch's numbers."""
    op = value.definition
    rule = run_rule(op) if op else None
    key = rule.detail if rule and rule.kind is Runs.NUMBER else None
    if value.type and value.type.container and size_kind(op) is Sizes.CONSTANT:
        key = "value"
    written = op.attribute(key) if op and key else None
    found = number_of(written) if written else None
    return found.value if found and found.kind == "integer" else facts.size(value, None)


def within(least: int, most: int) -> RunCount:
    least, most = max(0, least), max(0, most)
    return turns(least, None if most >= _NO_REAL_BOUND and most != least else most)


def stepped(span: Number, step: Number) -> RunCount:
    """How many steps it takes to cross a span."""
    (low, high, _), (shortest, longest, _) = intervals.parts(span), intervals.parts(step)
    return within(-(-low // longest), -(-high // shortest)) if shortest > 0 else ANY_TURNS


def while_turns(condition: Value, carried: Mapping[Value, Carried], facts: SizeFacts) -> RunCount:
    test = _comparison(condition.definition) if condition.definition else None
    if test is None or test.direction not in _MIRRORED:
        return ANY_TURNS

    def steady(value: Value) -> Number:
        passed = carried.get(value)
        return number(passed.first if passed and passed.following in passed.names else value, facts)

    mirrored = _Test(_MIRRORED[test.direction], test.right, test.left, test.unsigned)
    for comparison in test, mirrored:
        if (counter := carried.get(comparison.left)) and (step := _step(counter, steady)):
            return _turns(comparison, number(counter.first, facts), steady(comparison.right), step)
    return ANY_TURNS


def _comparison(op: Op) -> _Test | None:
    rule = run_rule(op)
    if op.opaque or len(op.operand_list) != 2:
        return None
    left, right = op.operand_list
    if rule and rule.kind is Runs.GREATER:
        return _Test("GT", left, right)
    if rule and rule.kind is Runs.COMPARISON and (direction := op.attribute(rule.detail)):
        return _Test(string_of(direction) or "", left, right)
    predicate = op.attribute("predicate") if size_kind(op) is Sizes.COMPARISON else None
    if predicate and predicate.kind == "integer" and 0 <= predicate.value < len(_PREDICATES):
        return _Test(_PREDICATES[predicate.value], left, right, predicate.value >= _FIRST_UNSIGNED)
    return None


def _step(counter: Carried, steady: Callable[[Value], Number]) -> int | None:
    op = counter.following.definition
    if op is None or op.opaque or len(op.operand_list) != 2:
        return None
    rule = definition_of(op).sizes
    sign = 1 if run_kind(op) is Runs.SUM else _SIGNS.get(rule) if rule else None
    left, right = op.operand_list
    if sign == 1 and right in counter.names:
        left, right = right, left
    step = steady(right) if sign and left in counter.names else None
    return sign * step if sign and isinstance(step, int) else None


def _turns(test: _Test, start: Number, stop: Number, step: int) -> RunCount:
    (first, last, _), (low, high, _) = intervals.parts(start), intervals.parts(stop)
    type_ = test.left.type
    element = type_.dtype if type_ and type_.container else type_
    half = 1 << ((element and element.bits) or 64) - 1
    is_unsigned = test.unsigned or str(element).startswith("u")
    floor = 0 if is_unsigned else -half
    is_inclusive = test.direction in ("LE", "GE")
    overshoot = abs(step) - (not is_inclusive)
    # A counter that wraps around passes the test again.
    wraps = high + overshoot >= half if step > 0 else low - overshoot < floor
    if wraps or min(first, low) < floor or last >= half:
        return ANY_TURNS
    span = intervals.subtract(stop, start) if step > 0 else intervals.subtract(start, stop)
    if test.direction == "NE":
        arrives = isinstance(span, int) and span >= 0 and span % step == 0
    else:
        arrives = (test.direction in ("LT", "LE")) == (step > 0)
    return stepped(intervals.add(span, int(is_inclusive)), abs(step)) if arrives else ANY_TURNS
