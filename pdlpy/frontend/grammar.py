"""Parses text by grammar.lark with lark's LALR parser, and puts its complaints into words.

The grammar has the whole syntax and no more: names and sorts are checked in `lower`. `tree` turns
lark's tree into the nodes of `syntax`.

Invariant: no exception of lark gets out, and only the formatter gets its tree. So a mistake is told
in the language's words and at its place:

    where M = 4    ->  expected ..., found '='; to compare, write ==
"""

from __future__ import annotations

import io
import os
import re
from functools import cache
from typing import Any

import lark
from lark import Lark, UnexpectedCharacters, UnexpectedToken

from pdlpy.frontend.cache import keep, recall
from pdlpy.frontend.syntax import MEANT
from pdlpy.frontend.tree import TreeBuilder
from pdlpy.rules.meanings.table import KEYWORDS
from pdlpy.source import Source, shorten

_TERMINALS = {
    "$END": "the end of the file",
    "NAME": "a name",
    "PATTERN_NAME": "a name",
    "KEY": "an attribute name",
    "OP_NAME": "an op such as arith.addi(x, y)",
    "OP_NAMES": "ops such as arith.addi or arith.*",
    "OP_LIST": "'illegal'",
    "STRING": "a string",
    "INT": "a number",
    "VETO": "'veto'",
    "MEANING": f"a meaning such as '{KEYWORDS[0]}'",
}
_OPERATORS = {"COMPARATOR", "PLUS", "MINUS", "MULTIPLIER", "AND", "OR", "NOT", "IN", "LSQB"}
_OPERATORS |= {"BAR", "CARET", "AMPERSAND", "SHIFT"}
_STARTS = ["start", "expr"]


@cache
def _parser(keeps_all_tokens: bool = False) -> Lark:
    with open(os.path.join(os.path.dirname(__file__), "grammar.lark"), encoding="utf-8") as file:
        grammar = file.read().replace("KEYWORDS_OF_MEANINGS", "|".join(KEYWORDS))
    # Building the parser's tables takes longer than most jobs.
    made_from = f"{lark.__version__}\n{grammar}".encode()
    name = "tables with all tokens" if keeps_all_tokens else "tables"
    if stored := recall(name, made_from):
        return Lark.load(io.BytesIO(stored))
    options = {"keep_all_tokens": keeps_all_tokens, "maybe_placeholders": not keeps_all_tokens}
    parser, tables = Lark(grammar, parser="lalr", start=_STARTS, **options), io.BytesIO()
    parser.save(tables)
    keep(name, made_from, tables.getvalue())
    return parser


def parse(source: Source, start: int, end: int, rule: str) -> Any:
    """The nodes for a stretch of text. `rule` is "start" for a file, and "expr" for a hole."""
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


@cache
def keywords() -> list[str]:
    """Most are keywords only where nothing else can stand."""
    patterns = (terminal.pattern.value for terminal in _parser().terminals)
    words = (re.match(r"(?:\(\?:)?([a-z_|]*)", pattern) for pattern in patterns)
    return sorted({word for found in words if found for word in found[1].split("|") if word[1:]})


def parse_with_all_tokens(source: Source) -> Any:
    """lark's own tree, for the formatter alone. Its places count from `source.start`."""
    try:
        return _parser(keeps_all_tokens=True).parse(source.text[source.start :], start="start")
    except (UnexpectedCharacters, UnexpectedToken):
        raise source.error(0, "this does not parse") from None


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
