"""Parses the pattern language into its syntax tree, or recalls the tree from an earlier run."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pdlpy.frontend.syntax import Expression, Item, Mlir, Text, descendants
from pdlpy.frontend.tree_cache import kept_tree
from pdlpy.source import PdlError, Source

_HOLE = re.compile(r"\\.|\$\{((?>\$\{[^{}]*+\}|[^{}])*+)(\})?", re.DOTALL)


def parse_file(source: Source) -> tuple[Item, ...]:
    def parse() -> tuple[Item, ...]:
        return tuple(_parse(source, source.start, len(source.text), "start"))

    def parse_with_holes() -> tuple[Item, ...]:
        items = parse()
        _parse_holes(items)
        return items

    kept = kept_tree(source, parse_with_holes)
    return parse() if kept is None else kept


def _parse(source: Source, start: int, end: int, rule: str) -> Any:
    from pdlpy.frontend import grammar

    return grammar.parse(source, start, end, rule)


def _parse_holes(tree: Sequence[object]) -> None:
    """Before their use, so that they are kept with the tree. A bad one is reported on use."""
    for node in descendants(tree):
        if isinstance(node, Text | Mlir) and node.holes:
            with suppress(PdlError):
                _parse_holes(split_holes(node))


def split_holes(node: Text | Mlir) -> list[str | Expression]:
    """The token's text between its quotes, alternating with the expressions in its `${...}`."""
    if node.holes is None:
        return _split(node)
    node.holes.pieces = node.holes.pieces or _split(node)
    return node.holes.pieces


def _split(node: Text | Mlir) -> list[str | Expression]:
    source, offset, _ = node.span
    pos = 1 if isinstance(node, Mlir) or node.is_quoted else 0
    end = len(node.written) - pos
    pieces: list[str | Expression] = []
    for found in _HOLE.finditer(node.written, pos, end):
        if found[1] is None:
            continue
        if not found[2]:
            raise source.error(offset + found.start(), "this ${ is never closed")
        pieces.append(node.written[pos : found.start()])
        pieces.append(_parse(source, offset + found.start(1), offset + found.end(1), "expr"))
        pos = found.end()
    return [*pieces, node.written[pos:end]]
