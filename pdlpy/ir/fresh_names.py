"""The names of new values: %pdl_0, %pdl_1 and so on, in the order in which they are made."""

import os
import re
from collections.abc import Sequence

from pdlpy.ir.nodes import Document

FRESH = "%pdl_"

# A run on some of a module cannot know how many values are made before its own. So it counts from
# a number that is in no text, and these placeholders get their real numbers afterwards.
_MARK = 1 << 80 | int.from_bytes(os.urandom(10))
_PLACES = 1_000_000_000
_PLACEHOLDER = re.compile(rf"{_MARK}(\d{{9}})")


def first_fresh_number(text: str) -> int:
    """The text may have been rewritten before."""
    taken = re.findall(rf"{FRESH}([0-9]{{1,18}})\b", text)
    return max(map(int, taken), default=-1) + 1


def use_placeholders(document: Document) -> None:
    document._next_name = _MARK * _PLACES


def placeholders_given(document: Document) -> int:
    return (document._next_name or 0) % _PLACES


def with_real_names(text: str, numbers: Sequence[str]) -> str:
    """`numbers` has one for each placeholder that was given."""
    pieces = _PLACEHOLDER.split(text)
    pieces[1::2] = map(numbers.__getitem__, map(int, pieces[1::2]))
    return "".join(pieces)
