"""Where a memref's elements lie: its strides and offset."""

from functools import lru_cache

from pdlpy.ir.affine import AffineMap, Binary, Expression, Input, Operator
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.literals.parameters import lenient
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.literals.strided import Strided, strided_of
from pdlpy.ir.types import Type, extras_of

# The factor of each dimension, by position. The key None has the rest, and the value None is `?`.
_Factors = dict[int | None, int | None]


@lru_cache(maxsize=1024)
def strides_and_offset(type_: Type) -> Strided | None:
    """None for any type but a ranked memref whose layout is linear in its dimensions."""
    if type_.container != "memref" or type_.shape is None:
        return None
    written = extras_of(type_).layout
    if written is None:
        return _row_major(type_.shape)
    layout = lenient(written, parse_attribute)
    affine_map = affine_map_of(layout)
    return _of_map(affine_map) if affine_map else strided_of(layout)


def _row_major(shape: tuple[int | None, ...]) -> Strided:
    strides: list[int | None] = []
    stride: int | None = 1
    for size in reversed(shape):
        strides.append(stride)
        stride = _times(stride, size)
    return Strided(tuple(reversed(strides)), 0)


def _of_map(layout: AffineMap) -> Strided | None:
    """The older spelling of strides, as in `(d0, d1)[s0] -> (d0 * 8 + d1 + s0)`."""
    factors = _factors(layout.results[0]) if len(layout.results) == 1 else None
    if factors is None:
        return None
    strides = tuple(factors.get(dim, 0) for dim in range(layout.dimensions))
    return None if 0 in strides else Strided(strides, factors.get(None, 0))


def _factors(expression: Expression) -> _Factors | None:
    if isinstance(expression, Input):
        return {None: None} if expression.is_symbol else {expression.position: 1}
    if not isinstance(expression, Binary):
        return {None: expression}
    left, right = _factors(expression.left), _factors(expression.right)
    if left is None or right is None:
        return None
    if expression.operator is Operator.ADD:
        return {key: _plus(left.get(key, 0), right.get(key, 0)) for key in left | right}
    if expression.operator is Operator.MULTIPLY and list(right) == [None]:
        return {key: _times(factor, right[None]) for key, factor in left.items()}
    return None


def _plus(first: int | None, second: int | None) -> int | None:
    return None if first is None or second is None else first + second


def _times(first: int | None, second: int | None) -> int | None:
    return None if first is None or second is None else first * second
