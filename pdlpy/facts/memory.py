"""Where a memref's elements lie: its strides and offset."""

import re
from math import prod

from pdlpy.facts.sizes import ANY_INDEX, Number
from pdlpy.ir.cursor import integer, squeeze
from pdlpy.ir.types import Type, layout_text

_ITEM = r"(?:\?|-?\d+)"
_STRIDED = re.compile(rf"strided<\[({_ITEM}(?:,{_ITEM})*+)?\](?:,offset:({_ITEM}))?>")
_IDENTITY = re.compile(r"affine_map<(\([\w,]*\))->\1>")


def strides_and_offset(type_: Type) -> tuple[tuple[Number, ...], Number] | None:
    """None for any type but a ranked memref with the default or a strided layout."""
    if type_.container != "memref" or type_.shape is None:
        return None
    layout = squeeze(layout_text(type_) or "")
    if not layout or _IDENTITY.fullmatch(layout):
        tails = (type_.shape[dim + 1 :] for dim in range(len(type_.shape)))
        return tuple(ANY_INDEX if None in tail else prod(tail) for tail in tails), 0  # type: ignore[arg-type]
    found = _STRIDED.fullmatch(layout)
    if found is None:
        return None
    items = [*(found[1].split(",") if found[1] else ()), found[2] or "0"]
    *strides, offset = (ANY_INDEX if item == "?" else integer(item) for item in items)
    return tuple(strides), offset
