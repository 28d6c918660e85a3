"""Parses the pattern language into its syntax tree."""

import re

from pdlpy.frontend import grammar
from pdlpy.frontend.syntax import Expression, Item, Mlir, Text
from pdlpy.source import Source

_HOLE = re.compile(r"\\.|\$\{((?>\$\{[^{}]*+\}|[^{}])*+)(\})?", re.DOTALL)


def parse_file(source: Source) -> tuple[Item, ...]:
    return tuple(grammar.parse(source, source.start, len(source.text), "start"))


def split_holes(node: Text | Mlir) -> list[str | Expression]:
    """The token's text between its quotes, alternating with the expressions in its `${...}`."""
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
        pieces.append(grammar.parse(source, offset + found.start(1), offset + found.end(1), "expr"))
        pos = found.end()
    return [*pieces, node.written[pos:end]]
