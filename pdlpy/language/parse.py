"""Parses the pattern language into its syntax tree."""

from __future__ import annotations

import os
import re
from functools import cache
from typing import Any

from lark import Lark, UnexpectedCharacters, UnexpectedToken

from pdlpy.language.grammar_cache import parser_for
from pdlpy.language.syntax import Expression, Item, Mlir, Text
from pdlpy.language.tree import TreeBuilder
from pdlpy.meanings import KEYWORDS
from pdlpy.source import Source, shorten

_TERMINALS = {
    "$END": "the end of the file",
    "NAME": "a name",
    "PATTERN_NAME": "a name",
    "KEY": "an attribute name",
    "OP_NAME": "an op such as arith.addi(x, y)",
    "STRING": "a string",
    "INT": "a number",
    "VETO": "'veto'",
    "MEANING": f"a meaning such as '{KEYWORDS[0]}'",
}
_OPERATORS = {"COMPARATOR", "PLUS", "MINUS", "MULTIPLIER", "AND", "OR", "NOT", "IN", "LSQB"}
_OPERATORS |= {"BAR", "CARET", "AMPERSAND", "SHIFT"}
MEANT = {
    "&": "write `and`",
    "|": "write `or`, or a list such as (f16, bf16)",
    "!": "write `not`, or put an MLIR type in backticks",
    "#": "MLIR text goes in backticks, and a comment starts with //",
    "'": "a string goes in double quotes",
    "@": 'name a function with a string, as in call("f", x), or put a symbol in backticks',
    ";": "statements need no separator",
}
_HOLE = re.compile(r"\\.|\$\{((?>\$\{[^{}]*+\}|[^{}])*+)(\})?", re.DOTALL)


@cache
def _parser() -> Lark:
    with open(os.path.join(os.path.dirname(__file__), "grammar.lark"), encoding="utf-8") as file:
        grammar = file.read()
    return parser_for(grammar.replace("KEYWORDS_OF_MEANINGS", "|".join(KEYWORDS)))


def parse_file(source: Source) -> tuple[Item, ...]:
    return tuple(_parse(source, source.start, len(source.text), "start"))


def _parse(source: Source, start: int, end: int, rule: str) -> Any:
    try:
        tree = _parser().parse(source.text[start:end], start=rule)
    except UnexpectedCharacters as error:
        problem = f"unexpected character '{error.char}'"
        if error.char in MEANT:
            problem += f"; {MEANT[error.char]}"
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
        if token in ("&", "|"):
            cure = f"; {MEANT[token]}"
            at -= source.text[at - 1] == token  # to the start of `&&`
        if token in KEYWORDS and "MEANING" in error.expected:
            raise source.error(
                at, f"'{token}' needs a layout, or `_` for any, before its operands"
            ) from None
        raise source.error(at, f"expected {_expected(error)}, found {found}{cure}") from None
    return TreeBuilder(source, start).build(tree)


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
        if name not in ("FLOAT", "RESULT", "COMPARATOR", "MULTIPLIER", "SHIFT")
    }
    return " or ".join(sorted(words))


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
        pieces.append(_parse(source, offset + found.start(1), offset + found.end(1), "expr"))
        pos = found.end()
    return [*pieces, node.written[pos:end]]
