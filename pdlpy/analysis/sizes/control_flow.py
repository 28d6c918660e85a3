"""What branches and loops say about their counters, and about the values that they pass on."""

from functools import reduce
from typing import NamedTuple

from pdlpy.analysis.operands import integers, mixed_list, segment, size_kind
from pdlpy.analysis.sizes import intervals, linear
from pdlpy.analysis.sizes.affine import apply_map
from pdlpy.analysis.sizes.intervals import ANY_SIZE, Size
from pdlpy.analysis.sizes.linear import Sum
from pdlpy.analysis.sizes.queries import Asking, Growth, Rule, numbers
from pdlpy.dialects.summaries import Sizes
from pdlpy.ir.nodes import Op, Value

LOOPS = Sizes.COUNTED_LOOP, Sizes.AFFINE_LOOP
_FORALL_LISTS = "staticLowerBound", "staticUpperBound", "staticStep"


class _Range(NamedTuple):
    start: Sum
    stop: Sum
    step: Sum

    @property
    def turns(self) -> Sum:
        span = linear.maximum(linear.subtract(self.stop, self.start), linear.constant(0))
        return linear.narrowed(linear.ceil_divide(span, self.step), ANY_SIZE)


def branches(op: Op, value: Value, dim: int | None) -> Rule:
    if size_kind(op) is Sizes.BRANCH:
        exits = [ops[-1] for region in op.regions if (ops := region.blocks[-1].ops)]
        arms = [arm for last in exits for arm in last.operand_list[value.index : value.index + 1]]
    else:
        arms = list(op.operand_list[1:])
    if len(arms) != 2 or not op.operand_list:
        return None
    condition = op.operand_list[0]
    if condition.type and condition.type.container:
        # A choice for each element, so all three operands have one shape.
        size = yield arms[0], dim
        for other in arms[1], condition:
            size = linear.narrowed(size, (yield other, dim).bounds)
        return None if dim is None else size
    chosen = (yield condition, None).bounds
    if isinstance(chosen, int):
        return (yield arms[chosen == 0], dim)
    first = yield arms[0], dim
    second = yield arms[1], dim
    blocks = {block for region in op.regions for block in region.blocks}
    outer = (known for arm, known in zip(arms, (first, second)) if arm.block not in blocks)
    return linear.join(first, second, outer)


def carried(loop: Op, value: Value, dim: int | None) -> Rule:
    """A result or an argument of a loop: its first value, plus what the turns add."""
    body = loop.regions[0].blocks[0] if loop.regions else None
    if body is None or not (ops := body.ops):
        return None
    finished = value.owner is loop
    from_end = value.index - len(loop.results if finished else body.arguments)
    if -from_end > min(len(ops[-1].operand_list), len(body.arguments) - 1, len(loop.operand_list)):
        return None
    growth = (yield Growth(body.arguments[from_end], ops[-1].operand_list[from_end], dim)).bounds
    first = yield loop.operand_list[from_end], dim
    if growth == 0:
        return first
    range_ = yield from _range(loop, 0)
    turns = range_.turns if range_ else linear.unknown(ANY_SIZE)
    if not finished:
        turns = linear.below(turns)
    if isinstance(growth, int):
        return linear.add(first, linear.multiply(turns, linear.constant(growth)))
    total = intervals.multiply(growth, Size(turns.low, turns.high))
    return linear.add(first, linear.unknown(total))


def block_argument(value: Value) -> Rule:
    op = value.owner.parent
    if op is None:
        return None
    if size_kind(op) is Sizes.LAUNCH:
        return (yield from _launch_argument(op, value))
    if size_kind(op) in LOOPS and value.index > 0:
        return (yield from carried(op, value, None))
    range_ = yield from _range(op, value.index)
    if range_ is None:
        return None
    start, stop, step = range_
    last = linear.shifted(stop, -1)
    if not step.terms and step.constant > 0:
        span = linear.subtract(last, start)
        most = max(0, span.high // step.constant)
        turn = linear.unknown(intervals.between(0, most), ties=[(-step.constant, span)])
        return linear.add(start, linear.multiply(turn, step))
    reached = intervals.add(start.bounds, intervals.multiply(step.bounds, ANY_SIZE))
    bounds = intervals.meet(reached, Size(start.low, last.high))
    return linear.unknown(bounds, ties=[linear.at_least(start), linear.at_most(last)])


def trip_count(loop: Op, counter: int) -> Rule:
    range_ = yield from _range(loop, counter)
    return range_.turns if range_ else None


def _range(loop: Op, counter: int) -> Asking[_Range | None]:
    if size_kind(loop) is Sizes.AFFINE_LOOP:
        return (yield from _affine_range(loop))
    if size_kind(loop) is Sizes.COUNTED_LOOP and len(loop.operand_list) >= 3 and not loop.opaque:
        found = _Range(*(yield from numbers(loop.operand_list[:3])))
        wraps = min(found.start.low, found.stop.low) < 0 and loop.attribute("unsignedCmp")
        return None if wraps else found
    if size_kind(loop) is not Sizes.PARALLEL_LOOP:
        return None
    operands = iter(loop.operand_list)
    starts, stops, steps = (mixed_list(loop, key, operands) for key in _FORALL_LISTS)
    if not stops:
        return None
    lists = starts or [0] * len(stops), stops, steps or [1] * len(stops)
    if counter >= min(map(len, lists)):
        return None
    return _Range(*(yield from numbers(items[counter] for items in lists)))


def _affine_range(loop: Op) -> Asking[_Range | None]:
    maps = [loop.attribute(key) for key in ("lowerBoundMap", "upperBoundMap")]
    counts = integers(loop.attribute("operandSegmentSizes"))[:2]
    written = loop.attribute("step")
    step = written.value if written and written.kind == "integer" else None
    if len(counts) != 2 or step is None:
        return None
    given = yield from numbers(loop.operand_list[: sum(counts)])
    starts, stops = apply_map(maps[0], given[: counts[0]]), apply_map(maps[1], given[counts[0] :])
    if not starts or not stops:
        return None
    return _Range(
        reduce(linear.maximum, starts), reduce(linear.minimum, stops), linear.constant(step)
    )


def _launch_argument(launch: Op, value: Value) -> Rule:
    """The ids and sizes of a grid and its blocks, along three axes each."""
    group, axis = divmod(value.index, 3)
    is_size, level = divmod(group, 2)
    extents = segment(launch, 1 + 3 * level + axis) or []
    if group > 3 or not extents:
        return None
    extent = yield extents[0], None
    return linear.narrowed(extent, Size(1, intervals.LARGEST)) if is_size else linear.below(extent)
