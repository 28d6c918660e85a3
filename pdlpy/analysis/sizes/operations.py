"""The integer ops of two operands, as operations on sums of unknowns."""

import operator
from collections.abc import Callable

from pdlpy.analysis.sizes import intervals, linear
from pdlpy.analysis.sizes.linear import Sum

Operation = Callable[[Sum, Sum], Sum | None]


def _shift(operation: Operation) -> Operation:
    def shift(value: Sum, by: Sum) -> Sum | None:
        known = not by.terms and 0 <= by.constant < 63
        return operation(value, linear.constant(1 << by.constant)) if known else None

    return shift


def _unsigned_remainder(value: Sum, divisor: Sum) -> Sum | None:
    if divisor.low <= 0:
        return _up_to(value) if value.low >= 0 else None
    return linear.modulo(value, divisor) if value.low >= 0 else linear.below(divisor)


def _unsigned_divide(signed: Operation) -> Operation:
    def divide(value: Sum, divisor: Sum) -> Sum | None:
        if value.low >= 0:
            return signed(value, divisor) if divisor.low > 0 else _up_to(value)
        return value if divisor.bounds == 1 else None

    return divide


def _up_to(limit: Sum) -> Sum:
    return linear.below(linear.shifted(limit, 1))


def _unsigned_minimum(first: Sum, second: Sum) -> Sum:
    natural = [value for value in (first, second) if value.low >= 0]
    if len(natural) == 2:
        return linear.minimum(first, second)
    chosen = linear.join(first, second, (first, second))
    return linear.narrowed(_up_to(natural[0]), chosen.bounds) if natural else chosen


def _unsigned_maximum(first: Sum, second: Sum) -> Sum:
    if min(first.low, second.low) >= 0:
        return linear.maximum(first, second)
    return linear.join(first, second, (first, second))


def _bitwise(fold: Callable[[int, int], int], neutral: int) -> Operation:
    def combine(first: Sum, second: Sum) -> Sum | None:
        if not first.terms and not second.terms:
            return linear.constant(fold(first.constant, second.constant))
        if first[:2] == second[:2]:
            return first if fold(1, 1) else linear.constant(0)
        value, other = (first, second) if first.terms else (second, first)
        if other.bounds == neutral:
            return value
        if not other.terms and fold(0, other.constant) == fold(-1, other.constant):
            return other
        if fold is operator.and_ and (masked := _masked(value, other) or _masked(other, value)):
            return masked
        # No result needs more bits than the operands do.
        width = max(
            abs(end) for operand in (value, other) for end in (operand.low, operand.high)
        ).bit_length()
        least = 0 if min(value.low, other.low) >= 0 else -1 << width
        return linear.unknown(intervals.between(least, (1 << width) - 1))

    return combine


def _masked(value: Sum, mask: Sum) -> Sum | None:
    lowest_bit = mask.constant & -mask.constant
    if not mask.terms and mask.constant == -lowest_bit:
        unit = linear.constant(lowest_bit)
        return linear.multiply(linear.floor_divide(value, unit), unit)
    return _up_to(mask) if mask.low >= 0 else None


# An op's definition names one of these. They have the names of arith's ops.
OPERATIONS: dict[str, Operation] = {
    "addi": linear.add,
    "subi": linear.subtract,
    "muli": linear.multiply,
    "divsi": linear.truncating_divide,
    "floordivsi": linear.floor_divide,
    "ceildivsi": linear.ceil_divide,
    "remsi": linear.truncating_remainder,
    "minsi": linear.minimum,
    "maxsi": linear.maximum,
    "divui": _unsigned_divide(linear.floor_divide),
    "ceildivui": _unsigned_divide(linear.ceil_divide),
    "remui": _unsigned_remainder,
    "minui": _unsigned_minimum,
    "maxui": _unsigned_maximum,
    "shli": _shift(linear.multiply),
    "shrsi": _shift(linear.floor_divide),
    "shrui": _shift(_unsigned_divide(linear.floor_divide)),
    "andi": _bitwise(operator.and_, -1),
    "ori": _bitwise(operator.or_, 0),
    "xori": _bitwise(operator.xor, 0),
    "align": lambda value, to: linear.multiply(linear.ceil_divide(value, to), to),
}


SIGNED_PREDICATES = range(2, 6)


def compare(predicate: int, first: Sum, second: Sum) -> Sum | None:
    """The result of `arith.cmpi` where it is decided. As a signed i1, true is -1."""
    if not 0 <= predicate <= 9 or (predicate > 5 and min(first.low, second.low) < 0):
        return None
    gap = linear.subtract(first, second)
    tests = (operator.eq, operator.ne, *(operator.lt, operator.le, operator.gt, operator.ge) * 2)
    nearest_zero = min(max(0, gap.low), gap.high)
    answers = {tests[predicate](point, 0) for point in (gap.low, nearest_zero, gap.high)}
    return linear.constant(-answers.pop()) if len(answers) == 1 else None
