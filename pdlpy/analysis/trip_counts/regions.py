"""How often a region runs, each time that its op does."""

from collections.abc import Iterable, Sequence
from functools import reduce

from pdlpy.analysis.operands import integers, segment, size_kind
from pdlpy.analysis.sizes import control_flow, intervals, linear
from pdlpy.analysis.sizes.affine import apply_map
from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.analysis.trip_counts.counters import carried_values, number, stepped, while_turns, within
from pdlpy.analysis.trip_counts.counts import (
    ANY_TURNS,
    MAYBE,
    NEVER,
    ONCE,
    Doubt,
    RunCount,
    exactly,
    tests_for,
    unknown,
)
from pdlpy.analysis.trip_counts.symbols import run_kind
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.summaries import Runs, Sizes
from pdlpy.ir.nodes import Op, Region, Value


def region_runs(region: Region, facts: SizeFacts) -> RunCount:
    op = region.parent
    is_first = region is op.regions[0]
    match run_kind(op):
        case Runs.ONCE | Runs.MODULE | Runs.EXECUTABLE | Runs.VARIANT:
            return ONCE
        case Runs.IF if op.operand_list:
            condition = number(op.operand_list[0], facts)
            if isinstance(condition, int):
                return ONCE if bool(condition) == is_first else NEVER
        case Runs.WHILE | Runs.FORWARDING_WHILE:
            body = _while(op, facts)
            return tests_for(body) if is_first else body
        case Runs.LIMITED_WHILE:
            return _limited_while(op, facts)
        case Runs.GRID:
            return _grid(op, facts)
        case Runs.AFFINE_GRID:
            return _affine_grid(op)
    if size_kind(op) in control_flow.LOOPS:
        return _counted(op, 0, facts)
    if size_kind(op) is Sizes.PARALLEL_LOOP:
        counters = range(len(integers(op.attribute("staticUpperBound"))))
        return ANY_TURNS if op.opaque else _product(_counted(op, at, facts) for at in counters)
    if size_kind(op) is Sizes.LAUNCH:
        return unknown(Doubt.LAUNCH)
    return MAYBE if definition_of(op).traits.runs_once else unknown(Doubt.UNKNOWN_OP)


def _product(counts: Iterable[RunCount]) -> RunCount:
    return reduce(RunCount.times, counts, ONCE)


def _counted(loop: Op, counter: int, facts: SizeFacts) -> RunCount:
    low, high, _ = intervals.parts(facts.bounds(control_flow.trip_count(loop, counter)))
    return within(low, high)


def _grid(op: Op, facts: SizeFacts) -> RunCount:
    lower, upper, step = (
        [number(value, facts) for value in segment(op, at) or ()] for at in range(3)
    )
    if not upper or op.attribute("unsignedCmp"):
        return ANY_TURNS
    return _product(map(stepped, map(intervals.subtract, upper, lower), step))


def _affine_grid(op: Op) -> RunCount:
    """Only constant bounds are counted: a map that takes operands gives no results here."""
    lower, upper = (apply_map(op.attribute(f"{end}BoundsMap"), []) for end in ("lower", "upper"))
    steps = integers(op.attribute("steps"))
    if op.opaque or not len(lower) == len(upper) == len(steps):
        return ANY_TURNS
    return _product(
        map(stepped, (distance.bounds for distance in map(linear.subtract, upper, lower)), steps)
    )


def _passed_on(region: Region) -> Sequence[Value]:
    last = region.blocks[0].last if len(region.blocks) == 1 else None
    return last.operand_list if last and not last.opaque else ()


def _while(op: Op, facts: SizeFacts) -> RunCount:
    if op.opaque or len(op.regions) != 2 or not (tested := _passed_on(op.regions[0])):
        return ANY_TURNS
    before, after = (region.blocks[0].arguments for region in op.regions)
    given = tested[1:] if run_kind(op) is Runs.FORWARDING_WHILE else before
    carried = carried_values(before, op.operand_list, _passed_on(op.regions[1]), zip(given, after))
    return while_turns(tested[0], carried, facts)


def _limited_while(op: Op, facts: SizeFacts) -> RunCount:
    if op.opaque or len(op.operand_list) < 2 or not (passed := _passed_on(op.regions[0])):
        return ANY_TURNS
    limit, starts, goes_on = (number(value, facts) for value in (*op.operand_list[:2], passed[0]))
    if starts == 0:
        return NEVER
    if not isinstance(limit, int):
        return ANY_TURNS
    if isinstance(starts, int) and isinstance(goes_on, int):
        return exactly(max(0, limit if goes_on else min(1, limit)))
    return within(0, limit)
