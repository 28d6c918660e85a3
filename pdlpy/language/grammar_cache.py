"""Keeps the parser's tables between runs, since building them takes longer than most jobs."""

import hashlib
import io
import os
import sys
from contextlib import suppress

import lark

from pdlpy import files

_STARTS = ["start", "expr"]


def parser_for(grammar: str) -> lark.Lark:
    """The stored tables start with a digest of themselves and the grammar, so damage shows."""
    path, stored = _cache_file(), b""
    if path:
        with suppress(OSError), open(path, "rb") as file:
            stored = file.read()
    digest, _, tables = stored.partition(b"\n")
    if digest == _digest(grammar, tables):
        return lark.Lark.load(io.BytesIO(tables))
    parser, saved = lark.Lark(grammar, parser="lalr", start=_STARTS), io.BytesIO()
    if path:
        parser.save(saved)
        with suppress(OSError):
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            with files.swapped_in(path) as draft:
                draft.write(_digest(grammar, saved.getvalue()) + b"\n" + saved.getvalue())
    return parser


def _cache_file() -> str | None:
    """The tables are a pickle, so they belong in the user's own folder, or else nowhere."""
    home = os.environ.get("HOME") or os.environ.get("USERPROFILE", "")
    folders = os.environ.get("XDG_CACHE_HOME", ""), os.path.join(home, ".cache")
    folder = next(filter(os.path.isabs, folders), None)
    name = f"grammar-{sys.implementation.cache_tag}-lark-{lark.__version__}"
    return os.path.join(folder, "pdlpy", name) if folder else None


def _digest(grammar: str, tables: bytes) -> bytes:
    return hashlib.sha256(grammar.encode() + tables).hexdigest().encode()
