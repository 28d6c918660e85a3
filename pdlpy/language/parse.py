"""Parses the pattern language into a tree whose nodes know their place in the file."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from pdlpy import limits
from pdlpy.source import Location, PdlError, Source, shorten

_TERMINALS = {
    "$END": "the end of the file",
    "NAME": "a name",
    "PATTERN_NAME": "a name",
    "KEY": "an attribute name",
    "OP_NAME": "an op such as arith.addi(x, y)",
    "STRING": "a string",
    "INT": "a number",
}
_OPERATORS = {"COMPARATOR", "PLUS", "MINUS", "MULTIPLIER", "AND", "OR", "NOT", "IN", "LSQB"}
_MEANT = {
    "&": "write `and`",
    "|": "write `or`, or a list such as (f16, bf16)",
    "!": "write `not`, or put an MLIR type in backticks",
    "#": "MLIR text goes in backticks, and a comment starts with //",
    "'": "a string goes in double quotes",
    ";": "statements need no separator",
}
_HOLE = re.compile(r"\\.|\$\{((?>\$\{[^{}]*+\}|[^{}])*+)(\})?", re.DOTALL)


class Node(NamedTuple):
    """A token's kind is in capitals. A part that was left out is a node of kind ""."""

    kind: str
    children: tuple[Node, ...]
    text: str
    location: Location

    def __bool__(self) -> bool:
        return bool(self.kind)

    def error(self, message: str) -> PdlError:
        return PdlError(message, self.location)


@cache
def _parser() -> Lark:
    with open(os.path.join(os.path.dirname(__file__), "grammar.lark"), encoding="utf-8") as file:
        grammar = file.read()
    # Lark's cache is a pickle, so it belongs in the user's own folder and not in /tmp.
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.path.join(home, "pdlpy")
    with suppress(OSError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    stored = os.path.join(folder, "grammar.pickle")
    return Lark(grammar, parser="lalr", start=["start", "expr"], cache=stored)


def parse_file(source: Source) -> tuple[Node, ...]:
    return _parse(source, source.start, len(source.text), "start").children


def _parse(source: Source, start: int, end: int, rule: str) -> Node:
    try:
        tree = _parser().parse(source.text[start:end], start=rule)
    except UnexpectedCharacters as error:
        problem = f"unexpected character '{error.char}'"
        if error.char in _MEANT:
            problem += f"; {_MEANT[error.char]}"
        if error.char in '"`':
            problem = f"this {error.char} is never closed"
        raise source.error(start + error.pos_in_stream, problem) from None  # type: ignore[operator]
    except UnexpectedToken as error:
        token = error.token
        if token.type == "$END":
            found, at = "the end of the text", start + (token.end_pos or 0)
        else:
            word = re.match(r"\w+|.", token)
            found, at = f"'{shorten(word[0] if word else token, 30)}'", start + token.start_pos
        cure = "; to compare, write ==" * (token == "=" and "COMPARATOR" in error.expected)
        raise source.error(at, f"expected {_expected(error)}, found {found}{cure}") from None
    return _node(tree, Location(source, start), start, 0)


def _expected(error: UnexpectedToken) -> str:
    names = set(error.accepts or error.expected)
    if "MLIR" in names:
        return "an expression"
    if "WHERE" in names:
        return "a statement (`name = op(...)`, where, annotate, replace or erase) or '}'"
    patterns = {terminal.name: terminal.pattern.value for terminal in _parser().terminals}
    words = {
        _TERMINALS.get(name) or f"'{name[1:].lower() if name[0] == '_' else patterns[name]}'"
        for name in names - _OPERATORS or names
        if name not in ("FLOAT", "RESULT", "COMPARATOR", "MULTIPLIER")
    }
    return " or ".join(sorted(words))


def _node(tree: Tree[Token] | Token | None, near: Location, base: int, depth: int) -> Node:
    if tree is None:
        return Node("", (), "", near)
    if isinstance(tree, Token):
        return Node(tree.type, (), tree.value, Location(near.source, base + (tree.start_pos or 0)))
    if depth > limits.EXPRESSION_DEPTH:
        while isinstance(tree, Tree) and tree.children:
            tree = next(filter(None, tree.children), None)
        place = _node(tree, near, base, 0).location
        raise PdlError(f"this nests deeper than the limit of {limits.EXPRESSION_DEPTH}", place)
    children = []
    for child in tree.children:
        children.append(_node(child, near, base, depth + 1))
        near = children[-1].location
    first = next(filter(None, children), None)
    return Node(str(tree.data), tuple(children), "", first.location if first else near)


def split_holes(node: Node) -> list[str | Node]:
    """The token's text between its quotes, alternating with the expressions in its `${...}`."""
    quoted = node.kind in ("STRING", "MLIR")
    source, offset = node.location
    pos, end = quoted + 0, len(node.text) - quoted
    pieces: list[str | Node] = []
    for found in _HOLE.finditer(node.text, pos, end):
        if found[1] is None:
            continue
        if not found[2]:
            raise source.error(offset + found.start(), "this ${ is never closed")
        pieces.append(node.text[pos : found.start()])
        pieces.append(_parse(source, offset + found.start(1), offset + found.end(1), "expr"))
        pos = found.end()
    return [*pieces, node.text[pos:end]]
