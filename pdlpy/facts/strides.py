"""Where a memref's elements lie: its strides and offset."""

import re
from math import prod

from pdlpy.facts.sizes.intervals import ANY_INDEX, Number
from pdlpy.ir.literals.cursor import WORD, integer, squeeze
from pdlpy.ir.types import Type, layout_text

_ITEM = r"(?:\?|-?\d+)"
_STRIDED = re.compile(rf"strided<\[({_ITEM}(?>,{_ITEM})*+)?\](?:,offset:({_ITEM}))?>")
_IDENTITY = re.compile(r"affine_map<(\([\w,]*\))->\1>")
_MAP = re.compile(r"affine_map<\(([\w,]*)\)(?:\[([\w,]*)\])?->\(([\w*+]+)\)>")

Strided = tuple[tuple[Number, ...], Number]


def strides_and_offset(type_: Type) -> Strided | None:
    """None for any type but a ranked memref with the default or a strided layout."""
    if type_.container != "memref" or type_.shape is None:
        return None
    layout = squeeze(layout_text(type_) or "")
    if not layout or _IDENTITY.fullmatch(layout):
        tails = (type_.shape[dim + 1 :] for dim in range(len(type_.shape)))
        return tuple(ANY_INDEX if None in tail else prod(tail) for tail in tails), 0  # type: ignore[arg-type]
    found = _STRIDED.fullmatch(layout)
    if found is None:
        return _of_map(layout)
    items = [*(found[1].split(",") if found[1] else ()), found[2] or "0"]
    *strides, offset = (ANY_INDEX if item == "?" else integer(item) for item in items)
    return tuple(strides), offset


def _of_map(layout: str) -> Strided | None:
    """The older spelling of strides, as in `(d0, d1)[s0] -> (d0 * 8 + d1 + s0)`."""
    found = _MAP.fullmatch(layout)
    if found is None:
        return None
    dims, symbols = WORD.findall(found[1]), set(WORD.findall(found[2] or ""))
    factors: dict[str, Number] = {}  # by dimension; the offset has none
    for summand in found[3].split("+"):
        parts = summand.split("*")
        dim = next((part for part in parts if part in dims), "")
        if dim:
            parts.remove(dim)
        factor = parts[0] if parts else "1"
        if len(parts) > 1 or dim in factors or not (factor in symbols or factor.isdecimal()):
            return None
        factors[dim] = ANY_INDEX if factor in symbols else integer(factor)
    if not all(factors.get(dim) for dim in dims):
        return None
    return tuple(factors[dim] for dim in dims), factors.get("", 0)
