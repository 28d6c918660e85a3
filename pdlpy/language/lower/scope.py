"""The names that a pattern file declares and binds, and the budget for expanding them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from pdlpy import limits
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import CONTAINERS, SCALAR
from pdlpy.language.parse import Node
from pdlpy.rules.natives import Natives
from pdlpy.rules.terms import FALSE, TRUE, Term, literal, variable
from pdlpy.source import PdlError, suggestion

_WORDS = {"true": TRUE, "false": FALSE, **{word: literal(word) for word in CONTAINERS}}
_COMMON_TYPES = ("f16", "bf16", "f32", "f64", "i8", "i32", "index", "f8E4M3FN", "f8E4M3FNUZ")


class Declaration(NamedTuple):
    """A const, def or constraint. It is compiled where it is used, so order never matters."""

    node: Node
    scope: Scope


class Loading:
    """What all scopes of one load share."""

    def __init__(self, natives: Natives) -> None:
        self.natives = natives
        self.words = dict(_WORDS)  # with the parameters' listed values
        self.holes: dict[object, list[str | Node]] = {}
        self.steps_left = limits.EXPANSION_STEPS
        self.depth = 0
        self.expanding: list[Node] = []
        self._numbers = count()

    def variable(self, sort: str) -> Term:
        return variable(next(self._numbers), sort)

    def enter(self, node: Node) -> None:
        self.steps_left -= 1
        self.depth += 1
        if self.depth > limits.EXPRESSION_DEPTH:
            raise node.error(f"this nests deeper than the limit of {limits.EXPRESSION_DEPTH}")
        if self.steps_left < 0:
            raise node.error(f"this expands past the limit of {limits.EXPANSION_STEPS:,} steps")


class Scope:
    def __init__(self, loading: Loading, outer: Scope | None = None) -> None:
        self.loading = loading
        self.outer = outer
        self.names: dict[str, Term | Declaration] = {}

    def inner(self) -> Scope:
        return Scope(self.loading, self)

    def chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.outer

    def find(self, name: str) -> Term | Declaration | None:
        for scope in self.chain():
            if name in scope.names:
                return scope.names[name]
        return None

    def word(self, name: str) -> Term | None:
        """A name that needs no declaration. A pattern may still use it for an op or a value."""
        if name in self.loading.words:
            return self.loading.words[name]
        return literal(parse_type(name)) if SCALAR.fullmatch(name) else None

    def declare(self, name: Node, meaning: Term | Declaration) -> None:
        if name.text in self.names:
            raise name.error(f"'{name.text}' is defined twice; rename one of them")
        self.names[name.text] = meaning

    def bind_row(self, names: Node, row: Term) -> None:
        """Bind the `x` or the `(x, y)` of a `for` to one item of its list."""
        if names.kind == "NAME":
            self.declare(names, row)
            return
        if row.fn != "list" or len(row.args) != len(names.children):
            raise names.error(f"each row must have {len(names.children)} items, but one is {row}")
        for name, cell in zip(names.children, row.args):
            if name.text != "_":
                self.declare(name, cell)

    def unbound(self, name: Node) -> PdlError:
        known = [*self.loading.words, *_COMMON_TYPES]
        known += [one for scope in self.chain() for one in scope.names]
        meant = name.text.lower() if name.text.lower() in known else name.text
        return name.error(f"'{name.text}' is not bound{suggestion(meant, known)}")
