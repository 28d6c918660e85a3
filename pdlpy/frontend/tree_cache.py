"""Keeps the syntax trees of pattern files, so that a later run need not even import the parser."""

import io
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from pdlpy.frontend.cache import Pickler, Unpickler, keep, recall, this_installation
from pdlpy.frontend.libraries import Library
from pdlpy.frontend.syntax import Item
from pdlpy.source import Source

# These two bound the folder's size. A file takes the place of any other in its slot.
_SLOTS = 64
_LONGEST_TEXT = 200_000


def kept_tree(source: Source, parse: Callable[[], tuple[Item, ...]]) -> tuple[Item, ...] | None:
    """What `parse` gives, or gave in an earlier run. None for text that is not worth keeping."""
    is_file = isinstance(source, Library) or os.path.isfile(source.name)
    installation = this_installation() if is_file and len(source.text) <= _LONGEST_TEXT else None
    if installation is None:
        return None
    text = source.text.encode("utf-8", "surrogatepass")
    name, made_from = f"tree-{zlib.crc32(text) % _SLOTS}", installation + text
    parts = {"source": source}  # the same text can come under another name
    if stored := recall(name, made_from):
        return cast(tuple[Item, ...], Unpickler(stored, parts).load())
    items, written = parse(), io.BytesIO()
    with suppress(RecursionError):  # a tree near the limit of depth is parsed each time
        Pickler(written, parts).dump(items)
        keep(name, made_from, written.getvalue())
    return items
