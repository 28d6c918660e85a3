"""The syntax tree of a pattern file. Every node knows where it stands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pdlpy.source import Location, PdlError, Source

# What someone who writes one of these characters probably meant.
MEANT = {
    "&": "write `and`",
    "|": "write `or`, or a list such as (f16, bf16)",
    "!": "write `not`, or put an MLIR type in backticks",
    "#": "MLIR text goes in backticks, and a comment starts with //",
    "'": "a string goes in double quotes",
    "@": 'name a function with a string, as in call("f", x), or put a symbol in backticks',
    ";": "statements need no separator",
}


class Span(NamedTuple):
    """From a node's first name, number or bracket to its last. Keywords are left out."""

    source: Source
    start: int
    end: int

    @property
    def location(self) -> Location:
        return Location(self.source, self.start)

    def error(self, message: str) -> PdlError:
        return PdlError(message, self.location)


# Tokens


class Name(NamedTuple):
    span: Span
    text: str


class ResultOf(NamedTuple):
    """`both.1`."""

    span: Span
    name: Name
    digits: str


class Integer(NamedTuple):
    span: Span
    digits: str


class Float(NamedTuple):
    span: Span
    value: float


class Holes:
    """The parts of a token that has a `${...}`, once `split_holes` has parsed them."""

    def __init__(self) -> None:
        self.pieces: list[str | Expression] = []


class Text(NamedTuple):
    """A string, or a bare op name, key or pattern name. A `${...}` in it is parsed on use."""

    span: Span
    written: str
    is_quoted: bool
    holes: Holes | None = None


class Mlir(NamedTuple):
    """Text in backticks, with them."""

    span: Span
    written: str
    holes: Holes | None = None


class AnySize(NamedTuple):
    """`?`."""

    span: Span


class Rest(NamedTuple):
    """`...`, or with `items`, `xs...`."""

    span: Span
    items: Expression | None


# Expressions


class Negative(NamedTuple):
    span: Span
    operand: Expression


class Inverted(NamedTuple):
    """`~x`."""

    span: Span
    operand: Expression


class Link(NamedTuple):
    """An operator and what follows it, in a chain such as `8 <= M <= 128`."""

    span: Span
    operator: str
    operand: Expression


class Arithmetic(NamedTuple):
    span: Span
    first: Expression
    links: tuple[Link, ...]


class Comparison(NamedTuple):
    span: Span
    first: Expression
    links: tuple[Link, ...]


class Membership(NamedTuple):
    span: Span
    item: Expression
    items: Expression
    is_negated: bool


class Not(NamedTuple):
    span: Span
    operand: Expression


class Junction(NamedTuple):
    """`a and b`, or `a or b`."""

    span: Span
    needs_all: bool
    parts: tuple[Expression, ...]


class Choice(NamedTuple):
    span: Span
    condition: Expression
    then: Expression
    otherwise: Expression


class Listing(NamedTuple):
    """`[a, b]`, or `(a, b)`."""

    span: Span
    items: tuple[Expression, ...]
    is_tuple: bool


class Comprehension(NamedTuple):
    """`[item for names in items if condition]`."""

    span: Span
    item: Expression
    names: Name | Names
    items: Expression
    condition: Expression | None


class Subscript(NamedTuple):
    """`xs[0]`, or a shape such as `f16[M, K]`."""

    span: Span
    whole: Expression
    keys: tuple[Expression, ...]


class Call(NamedTuple):
    """`f(a, b)`. Only `call("kernel", a) -> T` has results."""

    span: Span
    name: Name
    arguments: tuple[Expression, ...]
    results: Expression | None = None


class Entry(NamedTuple):
    """`key = value default other`, between an op's braces."""

    span: Span
    key: Text
    value: Expression | None
    default: Expression | None


class Region(NamedTuple):
    """`^(arguments) { statements, then the terminator }`."""

    span: Span
    arguments: tuple[Expression, ...]
    body: tuple[Statement | OpCall, ...]


class OpCall(NamedTuple):
    """An op to match or to make. With a `meaning`, `name` is its form, such as a layout."""

    span: Span
    commutative: Name | None
    meaning: Name | None
    name: Text | Name
    operands: tuple[Expression, ...]
    attributes: tuple[Entry | Rest, ...]
    results: Expression | None
    regions: tuple[Region, ...]

    @property
    def is_any(self) -> bool:
        """Whether it is written `_`."""
        return (self.name.text if isinstance(self.name, Name) else self.name.written) == "_"


class Typed(NamedTuple):
    """`x: f32`."""

    span: Span
    value: Expression
    type: Expression


Expression = (
    Name
    | ResultOf
    | Integer
    | Float
    | Text
    | Mlir
    | AnySize
    | Rest
    | Negative
    | Inverted
    | Arithmetic
    | Comparison
    | Membership
    | Not
    | Junction
    | Choice
    | Listing
    | Comprehension
    | Subscript
    | Call
    | OpCall
    | Typed
)

# Statements


class Match(NamedTuple):
    span: Span
    name: Name
    op: OpCall


class Explained(NamedTuple):
    """`condition else "what is wrong"`."""

    span: Span
    condition: Expression
    reason: Text


class Where(NamedTuple):
    span: Span
    clauses: tuple[Expression | Explained, ...]


class Require(NamedTuple):
    span: Span
    clauses: tuple[Expression | Explained, ...]


class Root(NamedTuple):
    span: Span
    name: Name


class Let(NamedTuple):
    span: Span
    name: Name
    value: Expression


class Set(NamedTuple):
    span: Span
    name: Name
    value: Expression


class Annotate(NamedTuple):
    span: Span
    op: Expression
    attributes: tuple[Entry | Rest, ...]


class Replace(NamedTuple):
    span: Span
    op: Expression
    replacement: Expression


class Erase(NamedTuple):
    span: Span
    op: Expression


class Do(NamedTuple):
    span: Span
    call: Call


class Names(NamedTuple):
    """`(a, b)`, as parameters or as the columns of a `for`."""

    span: Span
    names: tuple[Name, ...]


class For(NamedTuple):
    span: Span
    names: Name | Names
    items: Expression
    body: tuple[Statement, ...]


class If(NamedTuple):
    span: Span
    condition: Expression
    then: tuple[Statement, ...]
    otherwise: tuple[Statement, ...]


Statement = Match | Where | Require | Root | Let | Set | Annotate | Replace | Erase | Do | For | If

# The items of a file


class Param(NamedTuple):
    span: Span
    name: Name
    choices: tuple[Name | Integer | Text, ...]
    default: Name | Integer | Text


class Option(NamedTuple):
    """A `param` with items in place of a default. Neither exists until the caller sets it."""

    span: Span
    name: Name
    choices: tuple[Name | Integer | Text, ...]
    items: tuple[Item, ...]


class Const(NamedTuple):
    span: Span
    name: Name
    value: Expression


class Def(NamedTuple):
    span: Span
    name: Name
    parameters: Names
    value: Expression


class Constraint(NamedTuple):
    span: Span
    name: Name
    parameters: Names
    body: tuple[Statement, ...]


class Include(NamedTuple):
    span: Span
    path: Text
    priority: Expression | None


class Pattern(NamedTuple):
    span: Span
    name: Text
    priority: Expression
    veto: bool
    shadowed_by: tuple[Text, ...]
    body: tuple[Statement, ...]


class Family(NamedTuple):
    span: Span
    names: Name | Names
    rows: Expression
    items: tuple[Item, ...]


class Guard(NamedTuple):
    span: Span
    condition: Expression
    then: tuple[Item, ...]
    otherwise: tuple[Item, ...]


class Phase(NamedTuple):
    span: Span
    name: Text
    items: tuple[Item, ...]


Item = Param | Option | Const | Def | Constraint | Include | Pattern | Family | Guard | Phase


def descendants(node: tuple[object, ...]) -> Iterator[object]:
    """A node, or a tuple of nodes, and all that is inside."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        inner = (part for part in node if isinstance(part, tuple) and not isinstance(part, Span))
        pending += reversed(list(inner))


def result_list(results: Expression | None) -> tuple[Expression, ...]:
    """The types after `->`."""
    if isinstance(results, Listing) and results.is_tuple:
        return results.items
    return (results,) if results else ()


def split_tail(entries: Sequence[Expression]) -> tuple[Sequence[Expression], Rest | None]:
    """The entries of a list in a match, and the `...` that ends it, if one does."""
    for entry in entries[:-1]:
        if isinstance(entry, Rest):
            raise entry.span.error("in a match, `...` can only come last")
    last = entries[-1] if entries else None
    return (entries[:-1], last) if isinstance(last, Rest) else (entries, None)
