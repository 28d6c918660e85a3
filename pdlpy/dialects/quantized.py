"""The parts of a quantized type, such as `!quant.uniform<i8:f32, 0.5:3>`."""

import re
from functools import lru_cache

from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import SCALAR, Type
from pdlpy.records import frozen

_QUANTIZED = re.compile(
    r"!quant\.(uniform|any)<([iu])(\d{1,2})(?:<(-?\d{1,20}):(-?\d{1,20})>)?"
    rf"(?::({SCALAR.pattern}))?(?::(\d{{1,4}}))?(?:,\{{?([-+\w.:,]+)\}}?)?>"
)


@frozen
class Quantized:
    """An integer that stands for `(stored - zero_point) * scale`."""

    storage: Type  # such as i8 or ui8
    limits: tuple[int, int]  # of what is stored
    expressed: Type | None
    axis: int | None  # along which each slice has a scale of its own
    scales: tuple[str, ...]
    zero_points: tuple[str, ...]


@lru_cache(maxsize=256)
def quantized(dtype: Type) -> Quantized | None:
    found = _QUANTIZED.fullmatch(dtype.text.replace(" ", ""))
    if found is None:
        return None
    _, sign, width, least, most, expressed, axis, listed = found.groups()
    lowest = -(1 << int(width)) // 2 if sign == "i" else 0
    limits = (int(least), int(most)) if least else (lowest, lowest + (1 << int(width)) - 1)
    pairs = [pair.partition(":") for pair in listed.split(",")] if listed else []
    return Quantized(
        parse_type(f"{'i' if sign == 'i' else 'ui'}{width}"),
        limits,
        parse_type(expressed) if expressed else None,
        int(axis) if axis else None,
        tuple(scale for scale, _, _ in pairs),
        tuple(zero_point or "0" for _, _, zero_point in pairs),
    )


def stored_type(dtype: Type) -> Type:
    """The integer type behind a quantized one, and any other type itself."""
    parts = quantized(dtype)
    return parts.storage if parts else dtype
