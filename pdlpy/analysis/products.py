"""Reads a StableHLO value as a number times some factors, whatever their order and grouping.

`g * x / broadcast(sqrt(v)) * 2` is 2 times g, x and v to the power of -1/2. This is the arithmetic
of real numbers: it says nothing about rounding or overflow.
"""

import math
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from attrs import frozen

from pdlpy import limits
from pdlpy.dialects.registry import shipped
from pdlpy.ir.attributes import Attribute, integers_of, number_of
from pdlpy.ir.nodes import Document, Op, Value
from pdlpy.ir.order import position
from pdlpy.ir.types import is_float

UNIT = -1  # stands for a dimension of size 1, which runs along nothing
_LEAST_BITS = 16  # to convert to a narrower float is to quantize, which is more than rounding
_MOST_KEPT = 1_000  # products; the questions about one op and its neighbours come together

# The ops that only move elements, and the attribute that says where to.
_MOVES = {
    "stablehlo.broadcast_in_dim": "broadcast_dimensions",
    "stablehlo.transpose": "permutation",
    "stablehlo.reshape": None,
}

# The power to which a function raises each of its operands.
_EXPONENTS = {
    "multiply": (1.0, 1.0),
    "divide": (1.0, -1.0),
    "negate": (1.0,),
    "sqrt": (0.5,),
    "rsqrt": (-0.5,),
}


class Factor(NamedTuple):
    value: Value
    exponent: float  # 1, -1, 0.5 or -0.5; a square is two factors
    dims: tuple[int, ...]  # for each of its dimensions, the one of the product that it runs along


class Product(NamedTuple):
    coefficient: float
    factors: tuple[Factor, ...]  # the last to be defined comes first


@frozen
class _Step:
    """What an op does to its operands, as far as its own name, types and attributes tell."""

    function: str = ""  # which of StableHLO's elementwise functions it computes, on floats
    places: tuple[int, ...] | None = None  # if it only moves its operand: where each dimension goes
    number: float | None = None  # if it is a constant whose elements are all equal
    powers: tuple[float, ...] = ()  # if it is a product of its operands: the power of each


class _Known:
    """What has been worked out about one file. Rules ask many questions of each product."""

    def __init__(self, document: Document) -> None:
        self.revision = document.revision
        self.products: dict[tuple[Value, ...], Product | None] = {}
        # These outlast a rewrite, since a new operand has the type of the old one.
        self.steps: dict[Value, _Step] = {}


def product_of(value: Value, stops: Collection[Value] = ()) -> Product | None:
    """The values in `stops` are not taken apart. None unless the shape is static."""
    document = value.owner.part.document
    known, key = document.derived(_Known), (value, *stops)
    if known.revision != document.revision or len(known.products) > _MOST_KEPT:
        known.revision, known.products = document.revision, {}
    if key not in known.products:
        known.products[key] = _multiplied_out(value, stops, known.steps)
    return known.products[key]


def _multiplied_out(
    value: Value, stops: Collection[Value], steps: dict[Value, _Step]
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


def _function(op: Op) -> str:
    """Which of StableHLO's elementwise functions the op computes, if any."""
    rule = shipped(op.name).value
    return rule.detail if rule and rule.function == "stablehlo" else ""


def _take_apart(factor: Factor, steps: dict[Value, _Step], parts: list[Factor]) -> float | None:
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
    number = _number(value) if step.function == "convert" else step.number
    if number is not None:
        return _raised(number, exponent)
    # A root does not go into a product: sqrt(x * x) is not x.
    if not step.function or (abs(exponent) != 1 and step.function != "convert"):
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
    return -1.0 if step.function == "negate" else 1.0


def _step(op: Op, result: Value) -> _Step:
    if op.opaque:
        return _Step()
    if op.name == "stablehlo.constant":
        return _Step(number=_number(result))
    if not op.operand_list:
        return _Step()
    if op.name in _MOVES:
        key = _MOVES[op.name]
        before, after = _shape(op.operand_list[0]), _shape(result)
        return _move(op.name, op.attribute(key) if key else None, before, after)
    function = _function(op) if result.type and is_float(result.type.dtype) else ""
    powers = _EXPONENTS.get(function, ())
    shapes = {_shape(operand) for operand in op.operand_list[: len(powers) or 1]}
    return _Step(function, powers=powers) if shapes == {_shape(result)} else _Step()


def _raised_operands(op: Op, function: str) -> list[tuple[Value, float]]:
    """For the functions that are products only sometimes, or not of each operand once."""
    first, last = op.operand_list[0], op.operand_list[-1]
    if function == "convert":
        return [(first, 1.0)] if _is_wide_float(first) and _is_wide_float(op.results[0]) else []
    if function == "square":
        return [(first, 1.0)] * 2
    if function == "subtract":
        return [(first, 1.0)] if _splat(last) == 0 else []
    if function == "power":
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
    if op and _function(op) == "convert" and op.operand_list and _is_wide_float(value):
        op = op.operand_list[0].definition
    if op is None or op.opaque or op.name != "stablehlo.constant":
        return None
    written = op.attribute("value")
    number = number_of(written) if written else None
    return float(number.value) if number and number.value == number.value else None


def _splat(value: Value) -> float | None:
    """The number of a constant, also behind broadcasts."""
    for _ in range(limits.PRODUCT_STEPS):
        op = value.definition
        if op is None or op.name != "stablehlo.broadcast_in_dim" or not op.operand_list:
            break
        value = op.operand_list[0]
    return _number(value)


@lru_cache(maxsize=1024)
def _move(
    name: str,
    listed: Attribute | None,
    before: tuple[int, ...] | None,
    after: tuple[int, ...] | None,
) -> _Step:
    """It has `places` if the op only repeats its operand, turns it or moves sizes of 1."""
    if before is None or after is None:
        return _Step()
    long_before = [dim for dim, size in enumerate(before) if size != 1]
    if name == "stablehlo.broadcast_in_dim":
        places = dict(enumerate(integers_of(listed) or ()))
    elif name == "stablehlo.transpose":
        places = {old: new for new, old in enumerate(integers_of(listed) or ())}
    else:
        places = dict(zip(long_before, (dim for dim, size in enumerate(after) if size != 1)))
    sizes = dict(enumerate(after))
    if any(sizes.get(places.get(dim, UNIT)) != before[dim] for dim in long_before):
        return _Step()
    return _Step(
        places=tuple(UNIT if size == 1 else places[dim] for dim, size in enumerate(before))
    )
