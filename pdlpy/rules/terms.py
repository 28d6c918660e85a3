"""Terms: the positions, values and conditions that rules are made of.

Equal terms are one object, so rules share them, and a matcher evaluates each once for an op.
A term evaluates to a value, to None where it names something absent, or to an `Unproved`.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from pdlpy import limits
from pdlpy.facts.layout import Layout
from pdlpy.facts.sizes.intervals import Size
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import Type

# A sort is one of these, "any", or a list such as "[value]".
SORTS: dict[type, str] = {
    bool: "bool",
    int: "int",
    float: "float",
    str: "str",
    Type: "type",
    Attribute: "attr",
    Layout: "layout",
    Op: "op",
    Value: "value",
}


EQUALITIES = ("eq", "same", "is_number")


class Unproved(NamedTuple):
    """Neither true nor false. `cause` is the opaque op or untyped value, if there is one."""

    cause: Op | Value | None = None


UNPROVED = Unproved()


class Function(NamedTuple):
    """What a term does with its arguments.

    A strict function never sees an absent or unproved argument. A lazy one gets a way to
    evaluate terms, and then its argument terms. A contextual one first gets the run's SizeFacts.
    """

    name: str
    parameters: tuple[str, ...]
    result: str
    run: Callable[..., Any]
    mode: str = "strict"
    spelling: str | None = None  # its name in the pattern language

    def __hash__(self) -> int:
        return hash(self.name)


class Term:
    __slots__ = (
        *("__weakref__", "args", "code", "constant", "depth", "fn", "from_parameter", "function"),
        *("size", "sort", "uses_python", "value", "variables"),
    )

    def __init__(
        self, fn: str, sort: str, args: tuple[Term, ...], value: Any, function: Function | None
    ) -> None:
        self.fn = fn
        self.sort = sort
        self.args = args
        self.value = value  # a constant's value, or a variable's number
        self.function = function
        self.code: Callable[[Any], Any] | None = None  # the matcher's compiled form
        self.constant = fn == "literal"
        self.from_parameter: bool = fn == "parameter" or any(a.from_parameter for a in args)
        self.uses_python: bool = fn == "python" or any(arg.uses_python for arg in args)
        self.variables: frozenset[int] = frozenset([value] if fn == "variable" else ()).union(
            *(arg.variables for arg in args)
        )
        self.depth: int = 1 + max((arg.depth for arg in args), default=0)
        self.size: int = 1 + sum(arg.size for arg in args if not arg.constant)
        if self.depth > limits.TERM_DEPTH or self.size > limits.TERM_SIZE:
            bounds = f"{limits.TERM_DEPTH} levels or {limits.TERM_SIZE:,} parts"
            raise MalformedError(f"this expression expands past the limit of {bounds}")

    @property
    def late(self) -> bool:
        """Whether it calls Python or searches, so that it runs last and is beyond the prover."""
        return self.uses_python or bool(self.variables)

    def __repr__(self) -> str:
        if self.fn in ("literal", "variable"):
            return repr(self.value) if self.constant else f"${self.value}"
        return f"{self.fn}({', '.join(map(repr, self.args))})"


_interned: WeakValueDictionary[Any, Term] = WeakValueDictionary()
_lock = threading.RLock()


def _intern(key: Any, make: Callable[[], Term]) -> Term:
    with _lock:
        known = _interned.get(key)
        if known is None:
            known = _interned[key] = make()
        return known


def list_sort(sorts: Iterable[str]) -> str:
    distinct = set(sorts)
    return f"[{distinct.pop() if len(distinct) == 1 else 'any'}]"


def literal(value: Any, sort: str | None = None) -> Term:
    if type(value) is tuple:
        return listed([literal(item) for item in value], sort)
    too_long = isinstance(value, str) and len(value) > limits.COMPUTED_LENGTH
    if too_long or (isinstance(value, int) and value.bit_length() > 3 * limits.NUMBER_DIGITS):
        raise MalformedError("this constant is past the limit of its length")
    chosen = sort or SORTS[type(value)]
    # By text, since a rewrite prints its attributes as their author spelt them.
    key = chosen, value if isinstance(value, str | Layout) else str(value), value is None
    return _intern(key, lambda: Term("literal", chosen, (), value, None))


def variable(number: int, sort: str) -> Term:
    """A name that a rewrite assigns to, or a user that a search is trying."""
    return _intern(("variable", number, sort), lambda: Term("variable", sort, (), number, None))


def strictly(function: Function, values: Sequence[Any]) -> Any:
    """Absence makes a condition false, and anything else absent. Else doubt is passed on."""
    doubt = None
    for value in values:
        if value is None:
            return False if function.result == "bool" else None
        if type(value) is Unproved:
            doubt = doubt or value
    return doubt or function.run(*values)


def call(function: Function, *args: Term, sort: str | None = None) -> Term:
    """Constants are folded, but keep their shape if a parameter is in them, for messages."""

    def make() -> Term:
        term = Term(function.name, sort or function.result, args, None, function)
        if function.name == "python" or not all(arg.constant for arg in args):
            return term
        term.constant = True
        if function.mode == "lazy":
            term.value = function.run(lambda arg: arg.value, *args)
        else:
            term.value = strictly(function, [arg.value for arg in args])
        if function is _LIST:
            term.size += sum(arg.size for arg in args)
            if term.size > limits.COMPUTED_LENGTH:
                raise MalformedError("this list is past the limit of its length")
        return term

    term = _intern((function, sort, args), make)
    if not term.constant or term.from_parameter or function is _LIST:
        return term
    return term if isinstance(term.value, Unproved | Size) else literal(term.value, term.sort)


_LIST = Function("list", ("any...",), "[any]", lambda *items: items)
_PARAMETER = Function("parameter", ("str", "any"), "any", lambda _, value: value)
ROOT = Term("root", "op", (), None, None)
TRUE, FALSE = literal(True), literal(False)


def listed(items: Sequence[Term], sort: str | None = None) -> Term:
    return call(_LIST, *items, sort=sort or list_sort(item.sort for item in items))


def parameter(name: str, value: Term) -> Term:
    return call(_PARAMETER, literal(name), value, sort=value.sort)


def subterms(terms: Iterable[Term]) -> Iterator[Term]:
    """Each term once, after its arguments. The insides of constants are left out."""
    seen: set[Term] = set()
    pending = [(term, False) for term in reversed(list(terms))]
    while pending:
        term, ready = pending.pop()
        if ready:
            yield term
        elif term not in seen:
            seen.add(term)
            pending.append((term, True))
            if not term.constant:
                pending += [(arg, False) for arg in reversed(term.args)]
