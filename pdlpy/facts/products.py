"""Reads a StableHLO value as a number times some factors, whatever their order and grouping.

`g * x / broadcast(sqrt(v)) * 2` is 2 times g, x and v to the power of -1/2. This is the arithmetic
of real numbers: it says nothing about rounding or overflow.
"""

import math
from collections import deque
from collections.abc import Collection
from typing import NamedTuple

from pdlpy import limits
from pdlpy.dialects.registry import shipped
from pdlpy.ir.attributes import integers_of, number_of
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.order import position
from pdlpy.ir.types import is_float

UNIT = -1  # stands for a dimension of size 1, which runs along nothing
_LEAST_BITS = 16  # to convert to a narrower float is to quantize, which is more than rounding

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


def product_of(value: Value, stops: Collection[Value] = ()) -> Product | None:
    """The values in `stops` are not taken apart. None unless the shape is static."""
    shape = _shape(value)
    if shape is None:
        return None
    dims = tuple(UNIT if size == 1 else dim for dim, size in enumerate(shape))
    pending, steps = deque([Factor(value, 1.0, dims)]), limits.PRODUCT_STEPS
    coefficient, factors = 1.0, []
    while pending:
        factor, steps = pending.popleft(), steps - 1
        is_whole = steps < 0 or factor.value in stops
        if parts := None if is_whole else _parts(factor):
            coefficient *= parts.coefficient
            pending += parts.factors
        else:
            factors.append(factor)
    return Product(coefficient, tuple(sorted(factors, key=_defined_at, reverse=True)))


def _defined_at(factor: Factor) -> tuple[int, int]:
    return position(factor.value.definition) if factor.value.definition else (-1, 0)


def _shape(value: Value) -> tuple[int, ...] | None:
    shape = value.type.shape if value.type else None
    return None if shape is None or None in shape else tuple(size or 0 for size in shape)


def _is_wide_float(value: Value) -> bool:
    dtype = value.type.dtype if value.type else None
    return dtype is not None and is_float(dtype) and (dtype.bits or 0) >= _LEAST_BITS


def _function(op: Op) -> str:
    """Which of StableHLO's elementwise functions the op computes, if any."""
    rule = shipped(op.name).value
    return rule.detail if rule and rule.function == "stablehlo" else ""


def _parts(factor: Factor) -> Product | None:
    """One step: the factor in terms of the operands of its op."""
    op = factor.value.definition
    if op is None or op.opaque:
        return None
    if (number := _number(factor.value)) is not None:
        return _raised(number, factor.exponent)
    if not op.operand_list:
        return None
    if (dims := _moved(op, factor)) is not None:
        return Product(1.0, (Factor(op.operand_list[0], factor.exponent, dims),))
    if not (factor.value.type and is_float(factor.value.type.dtype)):
        return None
    raised = _raised_operands(op)
    if not raised or any(_shape(one) != _shape(factor.value) for one, _ in raised):
        return None
    # A root does not go into a product: sqrt(x * x) is not x.
    if abs(factor.exponent) != 1 and _function(op) != "convert":
        return None
    factors = tuple(Factor(one, factor.exponent * power, factor.dims) for one, power in raised)
    return Product(-1.0 if _function(op) == "negate" else 1.0, factors)


def _raised_operands(op: Op) -> list[tuple[Value, float]]:
    first, last = op.operand_list[0], op.operand_list[-1]
    function = _function(op)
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
    return list(zip(op.operand_list, _EXPONENTS.get(function, ())))


def _raised(number: float, exponent: float) -> Product | None:
    if (number < 0 and abs(exponent) != 1) or (number == 0 and exponent < 0):
        return None
    root = number if abs(exponent) == 1 else math.sqrt(number)
    return Product(root if exponent > 0 else 1 / root, ())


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


def _moved(op: Op, result: Factor) -> tuple[int, ...] | None:
    """The `dims` of the operand, if the op only repeats it, turns it or moves sizes of 1."""
    before, after = _shape(op.operand_list[0]), _shape(result.value)
    if before is None or after is None:
        return None
    long_before = [dim for dim, size in enumerate(before) if size != 1]
    if op.name == "stablehlo.broadcast_in_dim":
        places = dict(enumerate(integers_of(op.attribute("broadcast_dimensions")) or ()))
    elif op.name == "stablehlo.transpose":
        places = {
            old: new for new, old in enumerate(integers_of(op.attribute("permutation")) or ())
        }
    elif op.name == "stablehlo.reshape":
        places = dict(zip(long_before, (dim for dim, size in enumerate(after) if size != 1)))
    else:
        return None
    sizes = dict(enumerate(after))
    if any(sizes.get(places.get(dim, UNIT)) != before[dim] for dim in long_before):
        return None
    return tuple(UNIT if size == 1 else result.dims[places[dim]] for dim, size in enumerate(before))
