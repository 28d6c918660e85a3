"""Keeps the syntax trees of pattern files, so that a later run need not even import the parser."""

import io
import os
import pickle
import zlib
from functools import cache

from pdlpy import limits
from pdlpy.language.cache import keep, recall
from pdlpy.language.libraries import Library
from pdlpy.language.syntax import Item
from pdlpy.meanings import KEYWORDS
from pdlpy.source import Source

# These two bound the folder's size. A file takes the place of any other in its slot.
_SLOTS = 128
_LONGEST_TEXT = 500_000
_PARSER_FILES = "grammar.lark", "grammar.py", "parse.py", "syntax.py", "tree.py", "tree_cache.py"


def is_worth_keeping(source: Source) -> bool:
    """Text that a program has made, or piped, is seldom seen again."""
    is_file = isinstance(source, Library) or os.path.isfile(source.name)
    return is_file and len(source.text) <= _LONGEST_TEXT


def recall_tree(source: Source) -> tuple[Item, ...] | None:
    stored = recall(*_name_and_origin(source))
    return _Unpickler(stored, source).load() if stored else None


def keep_tree(source: Source, items: tuple[Item, ...]) -> None:
    stored = io.BytesIO()
    try:
        _Pickler(stored).dump(items)
    except RecursionError:
        return  # a tree near the limit of depth is parsed each time
    keep(*_name_and_origin(source), stored.getvalue())


class _Pickler(pickle.Pickler):
    """Leaves out the source, since the same text can come under another name."""

    def persistent_id(self, part: object) -> str | None:
        return "source" if isinstance(part, Source) else None


class _Unpickler(pickle.Unpickler):
    """Puts the source back."""

    def __init__(self, stored: bytes, source: Source) -> None:
        super().__init__(io.BytesIO(stored))
        self._source = source

    def persistent_load(self, _: object) -> Source:
        return self._source


def _name_and_origin(source: Source) -> tuple[str, bytes]:
    text = source.text.encode("utf-8", "surrogatepass")
    return f"tree-{zlib.crc32(text) % _SLOTS}", _parser_itself() + text


@cache
def _parser_itself() -> bytes:
    """All that decides a tree, besides the text."""
    parts = [repr((KEYWORDS, limits.EXPRESSION_DEPTH)).encode()]
    for name in _PARSER_FILES:
        with open(os.path.join(os.path.dirname(__file__), name), "rb") as file:
            parts.append(file.read())
    return b"\0".join([*parts, b""])
