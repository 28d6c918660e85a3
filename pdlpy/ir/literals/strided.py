"""A memref's `strided<[...], offset: ...>` layout."""

import re
from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

from pdlpy.ir.attributes import Attribute, Contents, contents_of
from pdlpy.ir.literals.cursor import Cursor, MalformedError, integer

_ITEM = re.compile(r"\?|-?(?:0x[0-9a-fA-F]+|\d+)")


class Strided(NamedTuple):
    """None stands for `?`."""

    strides: tuple[int | None, ...]
    offset: int | None


class StridedContents(Contents):
    @cached_property
    def canonical(self) -> Hashable:
        cursor = Cursor(self.text)

        def item() -> int | None:
            text = cursor.need(_ITEM, "a stride")
            return None if text == "?" else integer(text)

        try:
            cursor.expect("strided")
            cursor.expect("<")
            strides = tuple(cursor.separated("[", item))
            if not cursor.accept(","):
                return Strided(strides, 0)
            cursor.expect("offset")
            cursor.expect(":")
            return Strided(strides, item())
        except MalformedError:
            return self.squeezed


def strided_of(attribute: Attribute) -> Strided | None:
    contents = contents_of(attribute)
    if isinstance(contents, StridedContents) and isinstance(contents.canonical, Strided):
        return contents.canonical
    return None
