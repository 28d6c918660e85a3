"""Random tensors to run a model on, and the comparison of what two binaries make of them."""

import math
from array import array
from collections.abc import Sequence
from functools import cache
from operator import sub
from random import Random

from pdlpy.ir import floats
from pdlpy.ir.types import Type, is_float, is_integer

_PERIOD = 65_521  # elements. It is prime, so that no two rows of a tensor are the same
_UNSIGNED = {8: "B", 16: "H", 32: "I", 64: "Q"}
# How far an element may move, as a share of the largest. Other tiles add in another order, and
# a wide result may have come through narrow floats.
_WIDE_TOLERANCE, _NARROW_TOLERANCE = 1e-3, 2e-2


def can_make(dtype: Type) -> bool:
    return (is_float(dtype) or is_integer(dtype)) and (dtype.bits in _UNSIGNED or dtype.bits == 1)


def random_bytes(dtype: Type, count: int, size: float, is_signed: bool, seed: int) -> bytes:
    """Floats are of about this size. An integer may be an index, so it is 0 or 1."""
    random, bits = Random(seed), max(dtype.bits or 0, 8)
    palette = [0, 1]
    if is_float(dtype):
        _, mantissa, bias = floats.fields(dtype)
        top = bias + round(math.log2(size))
        palette = [
            floats.sign_bit(dtype) * (is_signed and random.random() < 0.5)
            | max(top - random.randint(1, 3), 1) << mantissa
            | random.getrandbits(mantissa)
            for _ in range(256)
        ]
    period = array(_UNSIGNED[bits], random.choices(palette, k=min(count, _PERIOD))).tobytes()
    return (period * (count // _PERIOD + 1))[: count * bits // 8]


@cache
def _narrow_floats(dtype: Type) -> list[float]:
    return [floats.from_bits(dtype, bits) for bits in range(1 << (dtype.bits or 0))]


def _floats(dtype: Type, data: bytes) -> Sequence[float]:
    if dtype.bits in (32, 64):
        return array("f" if dtype.bits == 32 else "d", data)
    return list(map(_narrow_floats(dtype).__getitem__, array(_UNSIGNED[dtype.bits or 0], data)))


def _is_rounded(dtype: Type | None) -> bool:
    return dtype is not None and is_float(dtype) and dtype.bits in _UNSIGNED


def is_telling(dtype: Type | None, data: bytes) -> bool:
    """Zeros or NaNs alone would come out of a wrong binary too."""
    if dtype is None or not _is_rounded(dtype):
        return any(data)
    return any(number and math.isfinite(number) for number in _floats(dtype, data))


def agree(dtype: Type | None, expected: bytes, found: bytes) -> bool:
    if expected == found or len(expected) != len(found) or dtype is None or not _is_rounded(dtype):
        return expected == found
    old, new = _floats(dtype, expected), _floats(dtype, found)
    if not math.isfinite(sum(old) + sum(new)):
        pairs = list(zip(old, new))
        if any(repr(a) != repr(b) for a, b in pairs if not math.isfinite(a + b)):
            return False
        old, new = ([pair[n] for pair in pairs if math.isfinite(sum(pair))] for n in (0, 1))
    tolerance = _WIDE_TOLERANCE if (dtype.bits or 0) >= 32 else _NARROW_TOLERANCE
    largest = max(map(abs, old), default=0.0)
    return max(map(abs, map(sub, old, new)), default=0.0) <= tolerance * largest
