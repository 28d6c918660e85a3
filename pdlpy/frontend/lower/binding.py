"""Gives names to what a match finds, and tests the types and attributes that it writes out."""

import re
from collections.abc import Sequence

from pdlpy.frontend import syntax
from pdlpy.frontend.lower import truncation, wildcards
from pdlpy.frontend.lower.expressions import Expressions, blaming
from pdlpy.frontend.lower.regions import name_in
from pdlpy.frontend.lower.scope import Scope
from pdlpy.frontend.lower.shapes import rest_of_shape
from pdlpy.frontend.syntax import Expression, Name, OpCall, Rest, Span, Statement, split_tail
from pdlpy.records import frozen
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.build import Search
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.rule import Test
from pdlpy.rules.sorts import ATTR
from pdlpy.rules.terms import TRUE, make_term

LIKE_A_DTYPE = re.compile(
    r"(?:b?f|fp|[su]?i|u?int|b?float)\d\w+|[if][48]|half|float|double", re.IGNORECASE
)


@frozen
class _Postponed:
    """A comparison that may use any name, so it waits until all are bound, but keeps its place."""

    position: int
    node: Expression
    found: Term
    may_be_a_set: bool


class Binding:
    """A name that a match meets for the first time is bound to the term for that place, and any
    later use of the name becomes a test."""

    def __init__(
        self, statements: Sequence[Statement | OpCall], scope: Scope, whole: wildcards.Body
    ) -> None:
        """`whole` is the pattern or constraint that the statements are a part of."""
        self._whole = whole
        self.scope = scope.inner()
        self.scope.take_ops_of(scope)
        self._expressions = Expressions()
        self._sized_by: dict[Term, Builtin] = {}  # for the ops whose layouts regroup their sizes
        self._steps: list[Test | Search] = []
        self._later: list[_Postponed] = []
        self._lets = {node.name.text for node in statements if isinstance(node, syntax.Let)}
        self._waiting: dict[str, list[OpCall]] = {}  # the ops that have not been reached yet
        for node in statements:
            if isinstance(node, syntax.Match):
                self._waiting.setdefault(node.name.text, []).append(node.op)

    def _test(self, condition: Term, span: Span) -> None:
        self._steps.append(Test(condition, span.location))

    def _compare_postponed(self) -> None:
        expressions, scope = self._expressions, self.scope
        for later in self._later:
            wanted = expressions.term(later.node, scope)
            truncation.forbid_beside([later.found], [later.node], scope)
            compare = (
                expressions.is_in if later.may_be_a_set and wanted.sort.item else expressions.equals
            )
            with blaming(later.node.span):
                condition = compare(later.found, wanted, later.node.span, scope)
            self._steps[later.position] = Test(condition, later.node.span.location)

    def _type(self, node: Expression, value: Term) -> None:
        type_ = make_term(fn.TYPE_OF, value)
        if not isinstance(node, syntax.Subscript):
            self._dtype(node, type_)
            return
        sizes, tail = split_tail(node.keys)
        in_layout = self._sized_by.get(value.args[0]) if value.builtin is fn.OPERAND else None
        if not in_layout:
            rank = make_term(fn.RANK, type_)
            fits = (
                make_term(fn.LE, len(sizes), rank) if tail else make_term(fn.EQ, rank, len(sizes))
            )
            self._test(fits, node.span)
        self._dtype(node.whole, make_term(fn.DTYPE, type_))
        for dim, size in enumerate(sizes):
            if not isinstance(size, syntax.AnySize):
                found = (
                    make_term(in_layout, *value.args, dim) if in_layout else build.size(value, dim)
                )
                self._bind(size, found)
        if tail and tail.items:
            self._bind(tail.items, rest_of_shape(tail, value, len(sizes), in_layout))

    def _dtype(self, node: Expression, type_: Term) -> None:
        if isinstance(node, Name) and LIKE_A_DTYPE.fullmatch(self._free_name(node)):
            self._expressions.name(node, self.scope)  # a slip such as fp16 is no new variable
        self._bind(node, type_, may_be_a_set=True)

    def _attribute(self, entry: syntax.Entry | Rest, op: Term) -> None:
        if isinstance(entry, Rest):
            raise entry.span.error("attributes can be passed on only in the rewrite")
        wanted = self._expressions.attribute_value(entry, self.scope.definition(op))
        found = make_term(fn.ATTR_OF, op, self._expressions.text(entry.key, self.scope))
        if entry.default:
            fallback = self._expressions.term(entry.default, self.scope, ATTR)
            found = make_term(fn.OR_ELSE, found, fallback, sort=ATTR)
            if not wanted or name_in(wanted) == "_":  # true of any op, but it shows a thought of it
                self._test(make_term(fn.PRESENT, found), entry.key.span)
        elif not wanted or ((name := self._free_name(wanted)) and not self.scope.word(name)):
            self._test(make_term(fn.PRESENT, found), entry.key.span)
        if (
            isinstance(wanted, Name)
            and self._free_name(wanted)
            and not self.scope.word(wanted.text)
        ):
            key = entry.key.written.strip('"')
            kind = self.scope.definition(op).kind_of(key)
            wildcards.check_attribute(wanted, key, kind, self._whole, self.scope)
        if wanted:
            self._bind(wanted, found)

    def _free_name(self, node: Expression) -> str:
        """The node's text if it is a name that means nothing yet, else nothing."""
        is_free = isinstance(node, Name) and not (
            node.text in self._lets or self.scope.find(node.text)
        )
        return name_in(node) if is_free else ""

    def _bind(
        self, node: Expression, found: Term, is_value: bool = False, may_be_a_set: bool = False
    ) -> None:
        """A new name is bound to what was found. Anything else must equal it.

        A value may take any name. Elsewhere a word such as `f32` keeps its meaning.
        """
        name = self._free_name(node)
        if name and (is_value or not self.scope.word(name)):
            if name in self._waiting:
                raise node.span.error(f"'{name}' names an op, so it cannot stand here")
            if not is_value and any(name in scope.guarded for scope in self.scope.chain()):
                raise node.span.error(
                    f"'{name}' is declared only inside the `if`, so here it would match anything; "
                    f"write `const {name} = if ... then ... else ...`"
                )
            if isinstance(node, Name) and not is_value and found.sort is not ATTR:
                wildcards.check_name(node, self._whole, self.scope)
            if name != "_":
                self.scope.names[name] = found
            return
        self._later.append(_Postponed(len(self._steps), node, found, may_be_a_set))
        self._test(TRUE, node.span)
