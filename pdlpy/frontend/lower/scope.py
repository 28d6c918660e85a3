"""The names that a pattern file declares and binds, and the budget for expanding them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from pdlpy import limits
from pdlpy.dialects.definition import OpDefinition
from pdlpy.frontend import syntax
from pdlpy.frontend.syntax import Span
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import CONTAINERS, SCALAR
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.table import all_builtins
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.natives import Natives
from pdlpy.rules.rule import Conversion, Test
from pdlpy.rules.sorts import Sort
from pdlpy.rules.terms import FALSE, TRUE, literal, variable
from pdlpy.source import PdlError, suggestion

WORDS = {"true": TRUE, "false": FALSE, **{word: literal(word) for word in CONTAINERS}}
SHORTHANDS = ("has", "static")
MAKERS = ("call", "outline", "inline")  # functions that change the module
COMMON_TYPES = ("f16", "bf16", "f32", "f64", "i8", "i32", "index", "f8E4M3FN", "f8E4M3FNUZ")


@contextmanager
def blaming(span: Span) -> Iterator[None]:
    try:
        yield
    except MalformedError as error:
        raise span.error(str(error)) from None


@frozen
class Declaration:
    """A const, def or constraint. It is lowered where it is used, so order never matters."""

    node: syntax.Const | syntax.Def | syntax.Constraint
    scope: Scope

    @contextmanager
    def expanding(self, use: syntax.Name) -> Iterator[None]:
        active = self.scope.loading.expanding
        if self.node.span in active:
            raise use.span.error(f"'{use.text}' is defined in terms of itself")
        active.append(self.node.span)
        try:
            yield
        finally:
            active.pop()


class Truncation(NamedTuple):
    """A division of constants that drops a remainder, and the error if a float is made of it."""

    span: Span
    message: str
    is_zero: bool


def spellings() -> dict[str, list[Builtin]]:
    """The built-ins by their names in the language. A few names have one for each of two sorts."""
    found: dict[str, list[Builtin]] = {}
    for builtin in all_builtins():
        if builtin.wording.spelling:
            found.setdefault(builtin.wording.spelling, []).append(builtin)
    return found


def language_functions() -> dict[str, list[Builtin]]:
    """With those that are lowered in a way of their own, and so have no built-in."""
    return {name: [] for name in (*SHORTHANDS, *MAKERS, "converted")} | spellings()


class Loading:
    """What all scopes of one load share.

    An expression can call a constraint, which holds expressions. `lower_constraint` closes that
    loop, so that the two modules need not import each other.
    """

    def __init__(
        self, natives: Natives, lower_constraint: Callable[[syntax.Constraint, Scope], list[Test]]
    ) -> None:
        self.natives = natives
        self.lower_constraint = lower_constraint
        self.spellings = spellings()
        self.libraries: dict[str, frozenset[str]] = {}  # the names in each text of kernels
        self.words = dict(WORDS)  # with the parameters' listed values
        self.holes: dict[Span, list[str | syntax.Expression]] = {}
        self.steps_left = limits.EXPANSION_STEPS
        self.expanding: list[Span] = []
        self.warnings: dict[Span, str] = {}
        self.truncated: dict[Span, Truncation | None] = {}  # by the expression that holds one
        self.variable_names: dict[Term, str] = {}  # of the variables of loops and rewrites
        self.settled: Mapping[Term, Term] | None = None  # in a `require`: what the match fixes
        self.conversion: Conversion | None = None  # that of the pattern which is being lowered
        self.toolkit = Scope(self)  # the libraries that have no patterns; any other name goes first
        self._depth = 0
        self._numbers = count()

    def warn(self, span: Span, message: str) -> None:
        """Once for each place, however often a family or a constraint is expanded."""
        self.warnings.setdefault(span, message)

    def variable(self, sort: Sort) -> Term:
        return variable(next(self._numbers), sort)

    def enter(self, span: Span) -> None:
        self.steps_left -= 1
        self._depth += 1
        if self._depth > limits.EXPRESSION_DEPTH:
            raise span.error(f"this nests deeper than the limit of {limits.EXPRESSION_DEPTH}")
        if self.steps_left < 0:
            raise span.error(f"this expands past the limit of {limits.EXPANSION_STEPS:,} steps")

    def leave(self) -> None:
        self._depth -= 1


class Scope:
    """The names of one file, family row, pattern or block. It sees the outer scopes too."""

    def __init__(self, loading: Loading, outer: Scope | None = None) -> None:
        self.loading = loading
        self.outer = outer
        self.names: dict[str, Term | Declaration] = {}
        self.guarded: set[str] = set()  # what both arms of an `if` here declare, for themselves
        self.truncated: dict[str, Truncation | None] = {}  # by the name whose value holds one
        self.op_names: dict[Term, str] = outer.op_names if outer else {}  # of the matched ops
        self.meanings: dict[Term, Meaning] = outer.meanings if outer else {}  # of the others

    def take_ops_of(self, other: Scope) -> None:
        """Know what the other knows of the matched ops, and keep what is added apart from it."""
        self.op_names, self.meanings = dict(other.op_names), dict(other.meanings)

    def definition(self, op: Term) -> OpDefinition:
        return self.loading.natives.catalog.find(self.op_names.get(op, ""))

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

    def truncation(self, name: str) -> Truncation | None:
        owner = next((scope for scope in self.chain() if name in scope.names), self.loading.toolkit)
        return owner.truncated.get(name)

    def callee(self, name: str) -> Term | Declaration | None:
        """What a call of this name means, if not a built-in or a function in Python."""
        if found := self.find(name):
            return found
        return None if self.loading.natives.function(name) else self.loading.toolkit.find(name)

    def is_builtin(self, name: str, builtin: str) -> bool:
        """Whether a call of this name means that built-in. A file's own function goes first."""
        is_declared = isinstance(self.callee(name), Declaration)
        return name == builtin and not (is_declared or self.loading.natives.function(name))

    def word(self, name: str) -> Term | None:
        """A name that needs no declaration. A pattern may still use it for an op or a value."""
        if name in self.loading.words:
            return self.loading.words[name]
        return literal(parse_type(name)) if SCALAR.fullmatch(name) else None

    def declare(self, name: syntax.Name, meaning: Term | Declaration) -> None:
        if name.text in self.names:
            raise name.span.error(f"'{name.text}' is defined twice; rename one of them")
        self.names[name.text] = meaning
        if isinstance(meaning, Term) and meaning.builtin is None and meaning.variables:
            self.loading.variable_names.setdefault(meaning, name.text)

    def bind_row(self, names: syntax.Name | syntax.Names, row: Term) -> None:
        """Bind the `x` or the `(x, y)` of a `for` to one item of its list."""
        if isinstance(names, syntax.Name):
            self.declare(names, row)
            return
        if row.builtin is not fn.LIST_OF or len(row.args) != len(names.names):
            raise names.span.error(f"each row must have {len(names.names)} items, but one is {row}")
        for name, cell in zip(names.names, row.args):
            if name.text != "_":
                self.declare(name, cell)

    def unbound(self, name: syntax.Name) -> PdlError:
        known = [*self.loading.words, *COMMON_TYPES]
        known += [known for scope in self.chain() for known in scope.names]
        meant = name.text.lower() if name.text.lower() in known else name.text
        return name.span.error(f"'{name.text}' is not bound{suggestion(meant, known)}")

    def function_names(self) -> list[str]:
        natives = self.loading.natives
        scopes = *self.chain(), self.loading.toolkit
        names = (item for scope in scopes for item in scope.names.items())
        declared = [name for name, meaning in names if isinstance(meaning, Declaration)]
        return [*language_functions(), *natives.constraints, *natives.rewrites, *declared]

    def unknown_function(self, name: syntax.Name) -> PdlError:
        close = suggestion(name.text, self.function_names())
        return name.span.error(f"unknown function '{name.text}'{close}")
