"""Affine maps as values. Expressions are tidied as MLIR tidies them, so that equal ones compare so.

MLIR only makes a few local steps: `8 * d0` is `d0 * 8`, but `(d0 + 1) * 8` is not `d0 * 8 + 8`.
"""

from __future__ import annotations

from enum import Enum
from math import gcd
from typing import NamedTuple

from pdlpy.records import frozen


class Operator(Enum):
    ADD = "+"
    MULTIPLY = "*"
    FLOOR_DIVIDE = "floordiv"
    CEIL_DIVIDE = "ceildiv"
    MODULO = "mod"


@frozen(order=True)
class Input:
    """A dimension or a symbol of the map. Dimensions sort first."""

    is_symbol: bool
    position: int


@frozen
class Binary:
    operator: Operator
    left: Expression
    right: Expression
    depth: int


Expression = int | Input | Binary


class AffineMap(NamedTuple):
    dimensions: int
    symbols: int
    results: tuple[Expression, ...]

    @property
    def picked_dimensions(self) -> tuple[int, ...] | None:
        """The position of each result's dimension, or None unless all are plain dimensions."""
        plain = [
            result for result in self.results if isinstance(result, Input) and not result.is_symbol
        ]
        return (
            tuple(dimension.position for dimension in plain)
            if len(plain) == len(self.results)
            else None
        )

    @property
    def is_identity(self) -> bool:
        return self.picked_dimensions == tuple(range(self.dimensions))


def depth_of(expression: Expression) -> int:
    return expression.depth if isinstance(expression, Binary) else 0


def combine(operator: Operator, left: Expression, right: Expression) -> Expression:
    if operator is Operator.ADD:
        return _add(left, right)
    if operator is Operator.MULTIPLY:
        return _multiply(left, right)
    tidied = _divide(operator, left, right) if isinstance(right, int) and right else None
    return _binary(operator, left, right) if tidied is None else tidied


def _binary(operator: Operator, left: Expression, right: Expression) -> Binary:
    commutes = operator in (Operator.ADD, Operator.MULTIPLY)
    if commutes and isinstance(left, Input) and isinstance(right, Input):
        left, right = min(left, right), max(left, right)
    return Binary(operator, left, right, 1 + max(depth_of(left), depth_of(right)))


def _has_dimension(expression: Expression) -> bool:
    if isinstance(expression, Binary):
        return _has_dimension(expression.right) or _has_dimension(expression.left)
    return isinstance(expression, Input) and not expression.is_symbol


def _belongs_on_the_right(left: Expression, right: Expression) -> bool:
    return isinstance(left, int) or (_has_dimension(right) and not _has_dimension(left))


def _split(expression: Expression, operator: Operator) -> tuple[Expression, int] | None:
    """The x and the c of `x + c` or `x * c`, where c is a number."""
    match expression:
        case Binary(found, left, int(number)) if found is operator:
            return left, number
    return None


def _add(left: Expression, right: Expression) -> Expression:
    if isinstance(left, int) and isinstance(right, int):
        return left + right
    if _belongs_on_the_right(left, right):
        return _add(right, left)
    if right == 0:
        return left
    shifted = _split(left, Operator.ADD)
    if shifted and isinstance(right, int):
        return _add(shifted[0], shifted[1] + right)
    first, first_factor = _split(left, Operator.MULTIPLY) or (left, 1)
    second, second_factor = _split(right, Operator.MULTIPLY) or (right, 1)
    if first == second:
        return _multiply(first, first_factor + second_factor)
    if shifted:
        return _add(_add(shifted[0], right), shifted[1])
    divisor = _divisor_of_remainder(left, second, second_factor)
    if divisor is not None:
        return combine(Operator.MODULO, left, divisor)
    return _binary(Operator.ADD, left, right)


def _divisor_of_remainder(whole: Expression, part: Expression, factor: int) -> Expression | None:
    """The q for which `whole + part * factor` is `whole - (whole floordiv q) * q`."""
    divisor: Expression = -factor
    if factor == -1 and isinstance(part, Binary) and part.operator is Operator.MULTIPLY:
        divisor, part = part.right, part.left
    if isinstance(divisor, int) and divisor < 1:
        return None
    return divisor if part == _binary(Operator.FLOOR_DIVIDE, whole, divisor) else None


def _multiply(left: Expression, right: Expression) -> Expression:
    if isinstance(left, int) and isinstance(right, int):
        return left * right
    if _belongs_on_the_right(left, right):
        return _multiply(right, left)
    if right in (0, 1):
        return left if right else 0
    if scaled := _split(left, Operator.MULTIPLY):
        if isinstance(right, int):
            return _multiply(scaled[0], scaled[1] * right)
        return _multiply(_multiply(scaled[0], right), scaled[1])
    return _binary(Operator.MULTIPLY, left, right)


def _divide(operator: Operator, left: Expression, by: int) -> Expression | None:
    if operator is Operator.MODULO:
        return _modulo(left, by) if by > 0 else None
    rounds_down = operator is Operator.FLOOR_DIVIDE
    if isinstance(left, int):
        return left // by if rounds_down else -(-left // by)
    if by == 1:
        return left
    scaled = _split(left, Operator.MULTIPLY)
    if scaled and scaled[1] % by == 0:
        return _multiply(scaled[0], scaled[1] // by)
    if rounds_down and isinstance(left, Binary) and left.operator is Operator.ADD:
        summands = left.left, left.right
        if any(_known_divisor(summand) % by == 0 for summand in summands):
            return _add(*(combine(operator, summand, by) for summand in summands))
    return None


def _modulo(left: Expression, by: int) -> Expression | None:
    if isinstance(left, int):
        return left % by
    if _known_divisor(left) % by == 0:
        return 0
    if isinstance(left, Binary) and left.operator is Operator.ADD:
        for dropped, kept in (left.left, left.right), (left.right, left.left):
            if _known_divisor(dropped) % by == 0:
                return combine(Operator.MODULO, kept, by)
    inner = _split(left, Operator.MODULO)
    if inner and inner[1] >= 1 and inner[1] % by == 0:
        return combine(Operator.MODULO, inner[0], by)
    return None


def _known_divisor(expression: Expression) -> int:
    if not isinstance(expression, Binary):
        return abs(expression) if isinstance(expression, int) else 1
    divisor = _known_divisor(expression.left)
    if expression.operator is Operator.MULTIPLY:
        return divisor * _known_divisor(expression.right)
    if expression.operator in (Operator.ADD, Operator.MODULO):
        return gcd(divisor, _known_divisor(expression.right))
    right = expression.right
    return abs(divisor // right) if isinstance(right, int) and right and divisor % right == 0 else 1
