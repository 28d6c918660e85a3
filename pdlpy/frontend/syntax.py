"""The syntax tree of a pattern file. Every node knows where it stands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar, dataclass_transform

from pdlpy.records import frozen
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
CAST_NAME = "cast"  # what a `cast` line calls the op that it replaces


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


_Class = TypeVar("_Class", bound=type)
_Node = TypeVar("_Node", bound="Node")


@dataclass_transform(frozen_default=True)
def _node(cls: _Class) -> _Class:
    """These are many classes, so they get only what is used. Nodes compare by identity."""
    return frozen(cls, eq=False, repr=False, slots=False)


@_node
class Node:
    span: Span

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.span.location}>"


# Tokens


@_node
class Name(Node):
    text: str


@_node
class ResultOf(Node):
    """`both.1`."""

    name: Name
    digits: str


@_node
class Integer(Node):
    digits: str


@_node
class Float(Node):
    value: float


@_node
class Text(Node):
    """A string, or a bare op name, key or pattern name. A `${...}` in it is parsed on use."""

    written: str
    is_quoted: bool


@_node
class Mlir(Node):
    """Text in backticks, with them."""

    written: str


@_node
class AnySize(Node):
    """`?`."""


@_node
class Rest(Node):
    """`...`, or with `items`, `xs...`."""

    items: Expression | None


# Expressions


@_node
class Negative(Node):
    operand: Expression


@_node
class Inverted(Node):
    """`~x`."""

    operand: Expression


@_node
class Link(Node):
    """An operator and what follows it, in a chain such as `8 <= M <= 128`."""

    operator: str
    operand: Expression


@_node
class Arithmetic(Node):
    first: Expression
    links: tuple[Link, ...]


@_node
class Comparison(Node):
    first: Expression
    links: tuple[Link, ...]


@_node
class Membership(Node):
    item: Expression
    items: Expression
    is_negated: bool


@_node
class Not(Node):
    operand: Expression


@_node
class Junction(Node):
    """`a and b`, or `a or b`."""

    needs_all: bool
    parts: tuple[Expression, ...]


@_node
class Choice(Node):
    condition: Expression
    then: Expression
    otherwise: Expression


@_node
class Listing(Node):
    """`[a, b]`, or `(a, b)`."""

    items: tuple[Expression, ...]
    is_tuple: bool


@_node
class Comprehension(Node):
    """`[item for names in items if condition]`."""

    item: Expression
    names: Name | Names
    items: Expression
    condition: Expression | None


@_node
class Subscript(Node):
    """`xs[0]`, or a shape such as `f16[M, K]`."""

    whole: Expression
    keys: tuple[Expression, ...]


@_node
class Call(Node):
    """`f(a, b)`. Only `call("kernel", a) -> T` has results."""

    name: Name
    arguments: tuple[Expression, ...]
    results: Expression | None = None


@_node
class Entry(Node):
    """`key = value default other`, between an op's braces."""

    key: Text
    value: Expression | None
    default: Expression | None


@_node
class Region(Node):
    """`^(arguments) { statements, then the terminator }`."""

    arguments: tuple[Expression, ...]
    body: tuple[Statement | OpCall, ...]
    kept: Call | Name | None = None  # `^region(old, 0)`, which has neither of those


@_node
class OpCall(Node):
    """An op to match or to make. With a `meaning`, `name` is its form, such as a layout."""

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


@_node
class Typed(Node):
    """`x: f32`."""

    value: Expression
    type: Expression


@_node
class Named(Node):
    """`n = toy.neg(x)`, as an operand."""

    name: Name
    value: Expression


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
    | Named
)

# Statements


@_node
class Match(Node):
    name: Name
    op: OpCall
    others: tuple[OpCall, ...] = ()  # after `or`


@_node
class Explained(Node):
    """`condition else "what is wrong"`."""

    condition: Expression
    reason: Text


@_node
class Where(Node):
    clauses: tuple[Expression | Explained, ...]


@_node
class Require(Node):
    clauses: tuple[Expression | Explained, ...]


@_node
class Root(Node):
    name: Name


@_node
class Let(Node):
    name: Name
    value: Expression


@_node
class Set(Node):
    name: Name
    value: Expression


@_node
class Annotate(Node):
    op: Expression
    attributes: tuple[Entry | Rest, ...]


@_node
class Replace(Node):
    op: Expression
    replacement: Expression


@_node
class Erase(Node):
    op: Expression


@_node
class Do(Node):
    call: Call | OpCall


@_node
class Names(Node):
    """`(a, b)`, as parameters or as the columns of a `for`."""

    names: tuple[Name, ...]


@_node
class For(Node):
    names: Name | Names
    items: Expression
    body: tuple[Statement, ...]


@_node
class If(Node):
    condition: Expression
    then: tuple[Statement, ...]
    otherwise: tuple[Statement, ...]


@_node
class Insert(Node):
    """`insert before op { ... }`, or `insert first in region { ... }`."""

    where: Name
    target: Expression
    body: tuple[Statement, ...]


Statement = (
    Match | Where | Require | Root | Let | Set | Annotate | Replace | Erase | Do | For | If | Insert
)

# The items of a file


@_node
class Param(Node):
    name: Name
    choices: tuple[Name | Integer | Text, ...]
    default: Name | Integer | Text


@_node
class Option(Node):
    """A `param` with items in place of a default. Neither exists until the caller sets it."""

    name: Name
    choices: tuple[Name | Integer | Text, ...]
    items: tuple[Item, ...]


@_node
class Const(Node):
    name: Name
    value: Expression


@_node
class Def(Node):
    name: Name
    parameters: Names
    value: Expression | None
    body: tuple[Statement, ...] | None = None  # of one with braces, whose value is its `return`


@_node
class Constraint(Node):
    name: Name
    parameters: Names
    body: tuple[Statement, ...]


@_node
class Include(Node):
    path: Text
    priority: Expression | None


@_node
class Pattern(Node):
    name: Text
    priority: Expression
    veto: bool
    shadowed_by: tuple[Text, ...]
    body: tuple[Statement, ...]


@_node
class Family(Node):
    names: Name | Names
    rows: Expression
    items: tuple[Item, ...]


@_node
class Guard(Node):
    condition: Expression
    then: tuple[Item, ...]
    otherwise: tuple[Item, ...]


@_node
class Phase(Node):
    name: Text
    items: tuple[Item, ...]
    converts: bool = False  # it is a `conversion`
    is_partial: bool = False


@_node
class TypeLine(Node):
    """`type f64 -> f32`."""

    old: Expression
    new: Expression
    where: Where | None


@_node
class OpList(Node):
    """`illegal toy.*`, and likewise `legal` and `retype`."""

    keyword: Name
    names: tuple[Text, ...]


@_node
class Cast(Node):
    """`cast (x: f32) -> f64 = arith.extf(x)`."""

    operands: tuple[Expression, ...]
    results: Expression
    value: Expression
    where: Where | None


Item = (
    Param
    | Option
    | Const
    | Def
    | Constraint
    | Include
    | Pattern
    | Family
    | Guard
    | Phase
    | TypeLine
    | OpList
    | Cast
)


def changed(node: _Node, **fields: object) -> _Node:
    return type(node)(**{**vars(node), **fields})


def descendants(start: Node | Sequence[object]) -> Iterator[Node]:
    """A node, or those of a sequence, and all the nodes inside, in preorder."""
    pending: list[object] = [start] if isinstance(start, Node) else list(reversed(start))
    while pending:
        part = pending.pop()
        if isinstance(part, Node):
            yield part
            pending += reversed(vars(part).values())
        elif type(part) is tuple:
            pending += reversed(part)


def result_list(results: Expression | None) -> tuple[Expression, ...]:
    """The types after `->`."""
    if isinstance(results, Listing) and results.is_tuple:
        return results.items
    return (results,) if results else ()


def split_tail(entries: Sequence[Expression]) -> tuple[Sequence[Expression], Rest | None]:
    """The entries of a list in a match, and the `...` that ends it, if one does."""
    first, rest, last = split_at_rest(entries)
    if rest and last:
        raise rest.span.error("here, `...` can only come last")
    return first, rest


def split_at_rest(
    entries: Sequence[Expression],
) -> tuple[Sequence[Expression], Rest | None, Sequence[Expression]]:
    """The entries before a list's `...`, that itself, and those after it."""
    rests = [(at, entry) for at, entry in enumerate(entries) if isinstance(entry, Rest)]
    if rests[1:]:
        raise rests[1][1].span.error("in a match, a list can have only one `...`")
    at, rest = rests[0] if rests else (len(entries), None)
    return entries[:at], rest, entries[at + 1 :]
