"""Reads a value as a number times some factors, whatever their order and grouping.

`g * x / broadcast(sqrt(v)) * 2` is 2 times g, x and v to the power of -1/2. This is the arithmetic
of real numbers: it says nothing about rounding or overflow. An op takes part if its definition
has a `ProductRule`.
"""

import math
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from pdlpy import limits
from pdlpy.dialects.registry import shipped
from pdlpy.dialects.summaries import Multiplies
from pdlpy.ir.attributes import Attribute, integers_of, number_of
from pdlpy.ir.nodes import Document, Op, Value
from pdlpy.ir.order import position
from pdlpy.ir.types import is_float
from pdlpy.records import frozen

UNIT = -1  # stands for a dimension of size 1, which runs along nothing
_LEAST_BITS = 16  # to convert to a narrower float is to quantize, which is more than rounding
_MOST_KEPT = 1_000  # products; the questions about one op and its neighbours come together

_MOVES = Multiplies.BROADCAST, Multiplies.TRANSPOSE, Multiplies.RESHAPE


class Factor(NamedTuple):
    value: Value
    exponent: float  # 1, -1, 0.5 or -0.5; a square is two factors
    dims: tuple[int, ...]  # for each of its dimensions, the one of the product that it runs along


class Product(NamedTuple):
    coefficient: float
    factors: tuple[Factor, ...]  # the last to be defined comes first


@frozen
class _Factoring:
    """What an op does to its operands, as far as its own name, types and attributes tell."""

    function: Multiplies | None = None  # if it works on floats, element by element
    places: tuple[int, ...] | None = None  # if it only moves its operand: where each dimension goes
    number: float | None = None  # if it is a constant whose elements are all equal
    powers: tuple[float, ...] = ()  # if it is a product of its operands: the power of each


class _KnownProducts:
    """What has been worked out about one file. Rules ask many questions of each product."""

    def __init__(self, document: Document) -> None:
        self.revision = document.revision
        self.products: dict[tuple[Value, ...], Product | None] = {}
        # These outlast a rewrite, since a new operand has the type of the old one.
        self.steps: dict[Value, _Factoring] = {}


def product_of(value: Value, stops: Collection[Value] = ()) -> Product | None:
    """The values in `stops` are not taken apart. None unless the shape is static."""
    document = value.owner.part.document
    known, key = document.derived(_KnownProducts), (value, *stops)
    if known.revision != document.revision or len(known.products) > _MOST_KEPT:
        known.revision, known.products = document.revision, {}
    if key not in known.products:
        known.products[key] = _multiplied_out(value, stops, known.steps)
    return known.products[key]


def _multiplied_out(
    value: Value, stops: Collection[Value], steps: dict[Value, _Factoring]
) -> Product | None:
    shape = _shape(value)
    if shape is None:
        return None
    whole = Factor(value, 1.0, _own_dims(shape))
    coefficient, factors, reached = 1.0, [], [whole]
    for count, factor in enumerate(reached):  # breadth first, so the list grows as it is read
        is_whole = count >= limits.PRODUCT_STEPS or factor.value in stops
        number = None if is_whole else _take_apart(factor, steps, reached)
        if number is None:
            factors.append(factor)
        else:
            coefficient *= number
    if len(factors) > 1:
        factors.sort(key=_defined_at, reverse=True)
    return Product(coefficient, tuple(factors))


@lru_cache(maxsize=1024)
def _own_dims(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(UNIT if size == 1 else dim for dim, size in enumerate(shape))


def _defined_at(factor: Factor) -> tuple[int, int]:
    return position(factor.value.definition) if factor.value.definition else (-1, 0)


def _shape(value: Value) -> tuple[int, ...] | None:
    type_ = value.type
    shape = type_.shape if type_ else None
    return None if shape is None or None in shape else shape  # type: ignore[return-value]


def _is_wide_float(value: Value) -> bool:
    dtype = value.type.dtype if value.type else None
    return dtype is not None and is_float(dtype) and (dtype.bits or 0) >= _LEAST_BITS


def _kind(op: Op) -> Multiplies | None:
    rule = shipped(op.name).product
    return rule.kind if rule else None


def _take_apart(
    factor: Factor, steps: dict[Value, _Factoring], parts: list[Factor]
) -> float | None:
    """One step: adds the operands of its op to `parts`, and returns the number that is left.

    None if the factor stays whole.
    """
    value, exponent, dims = factor
    op = value.definition
    if op is None:
        return None
    step = steps.get(value)
    if step is None or op.set_attributes:
        step = steps[value] = _step(op, value)
    if step.places is not None:
        moved = tuple([UNIT if place == UNIT else dims[place] for place in step.places])
        parts.append(Factor(op.operand_list[0], exponent, moved))
        return 1.0
    converts = step.function is Multiplies.CONVERSION
    number = _number(value) if converts else step.number
    if number is not None:
        return _raised(number, exponent)
    # A root does not go into a product: sqrt(x * x) is not x.
    if not step.function or (abs(exponent) != 1 and not converts):
        return None
    raised = (
        list(zip(op.operand_list, step.powers))
        if step.powers
        else _raised_operands(op, step.function)
    )
    for operand, power in raised:
        parts.append(Factor(operand, exponent * power, dims))
    if not raised:
        return None
    return -1.0 if step.function is Multiplies.NEGATION else 1.0


def _step(op: Op, result: Value) -> _Factoring:
    rule = shipped(op.name).product
    if rule is None or op.opaque:
        return _Factoring()
    if rule.kind is Multiplies.CONSTANT:
        return _Factoring(number=_number(result))
    if not op.operand_list:
        return _Factoring()
    if rule.kind in _MOVES:
        before, after = _shape(op.operand_list[0]), _shape(result)
        return _move(rule.kind, op.attribute(rule.key) if rule.key else None, before, after)
    if not (result.type and is_float(result.type.dtype)):
        return _Factoring()
    shapes = {_shape(operand) for operand in op.operand_list[: len(rule.exponents) or 1]}
    return (
        _Factoring(rule.kind, powers=rule.exponents) if shapes == {_shape(result)} else _Factoring()
    )


def _raised_operands(op: Op, function: Multiplies) -> list[tuple[Value, float]]:
    """For the functions whose rule has no `exponents`. Empty if this op is no product."""
    first, last = op.operand_list[0], op.operand_list[-1]
    if function is Multiplies.NEGATION:
        return [(first, 1.0)]
    if function is Multiplies.CONVERSION:
        return [(first, 1.0)] if _is_wide_float(first) and _is_wide_float(op.results[0]) else []
    if function is Multiplies.SQUARE:
        return [(first, 1.0)] * 2
    if function is Multiplies.DIFFERENCE:
        return [(first, 1.0)] if _splat(last) == 0 else []
    if function is Multiplies.POWER:
        power = _splat(last) or 0.0
        if power in (2, 3):
            return [(first, 1.0)] * int(power)
        return [(first, power)] if abs(power) in (0.5, 1) else []
    return []


def _raised(number: float, exponent: float) -> float | None:
    if (number < 0 and abs(exponent) != 1) or (number == 0 and exponent < 0):
        return None
    root = number if abs(exponent) == 1 else math.sqrt(number)
    return root if exponent > 0 else 1 / root


def _number(value: Value) -> float | None:
    """Of a constant whose elements are all equal, or of one that is converted to a float."""
    op = value.definition
    if op and _kind(op) is Multiplies.CONVERSION and op.operand_list and _is_wide_float(value):
        op = op.operand_list[0].definition
    rule = shipped(op.name).product if op else None
    if op is None or rule is None or rule.kind is not Multiplies.CONSTANT:
        return None
    written = op.attribute(rule.key)
    number = number_of(written) if written else None
    return float(number.value) if number and number.value == number.value else None


def _splat(value: Value) -> float | None:
    """The number of a constant, also behind broadcasts."""
    for _ in range(limits.PRODUCT_STEPS):
        op = value.definition
        if op is None or _kind(op) is not Multiplies.BROADCAST or not op.operand_list:
            break
        value = op.operand_list[0]
    return _number(value)


@lru_cache(maxsize=1024)
def _move(
    kind: Multiplies,
    listed: Attribute | None,
    before: tuple[int, ...] | None,
    after: tuple[int, ...] | None,
) -> _Factoring:
    """It has `places` if the op only repeats its operand, turns it or moves sizes of 1."""
    if before is None or after is None:
        return _Factoring()
    long_before = [dim for dim, size in enumerate(before) if size != 1]
    if kind is Multiplies.BROADCAST:
        places = dict(enumerate(integers_of(listed) or ()))
    elif kind is Multiplies.TRANSPOSE:
        places = {old: new for new, old in enumerate(integers_of(listed) or ())}
    else:
        places = dict(zip(long_before, (dim for dim, size in enumerate(after) if size != 1)))
    sizes = dict(enumerate(after))
    if any(sizes.get(places.get(dim, UNIT)) != before[dim] for dim in long_before):
        return _Factoring()
    return _Factoring(
        places=tuple(UNIT if size == 1 else places[dim] for dim, size in enumerate(before))
    )
