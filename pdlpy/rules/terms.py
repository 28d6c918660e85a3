"""Makes terms, by hash-consing.

Invariant: two terms of the same structure are one object. So `is` compares terms, a term is a cheap
key of a dictionary, and whatever two rules ask in common the matcher evaluates once, though the
rules came from different files or formats. For that, no other module calls `Term(...)`.

    make_term(NAME, ROOT) is make_term(NAME, ROOT)
    make_term(ADD, 1, 2) is literal(3)

A call on constants is folded as it is made. The table holds its terms weakly, so they go when the
last rule that has them does.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any
from weakref import WeakValueDictionary

from pdlpy import limits
from pdlpy.analysis.sizes.intervals import Size
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.rules import sorts
from pdlpy.rules.model import (
    UNSPELT,
    Builtin,
    Calling,
    Reach,
    Term,
    Theory,
    Unproved,
)
from pdlpy.rules.solver.formulas import either, implies, neg
from pdlpy.rules.solver.models import HOLDS_DYNAMIC, exactly, never, uninterpreted
from pdlpy.rules.sorts import ANY, BOOL, OP, STR, VALUE, Sort

_interned: WeakValueDictionary[object, Term] = WeakValueDictionary()
_lock = threading.RLock()


def _intern(key: object, make: Callable[[], Term]) -> Term:
    with _lock:
        known = _interned.get(key)
        if known is None:
            known = _interned[key] = make()
        return known


def literal(value: Any, sort: Sort | None = None) -> Term:
    """A constant. The sort need be given only where the value does not show it, as for None."""
    if type(value) is tuple:
        return listed([literal(item) for item in value], sort)
    too_long = isinstance(value, str) and len(value) > limits.COMPUTED_LENGTH
    if too_long or (isinstance(value, int) and value.bit_length() > limits.NUMBER_BITS):
        raise MalformedError("this constant is past the limit of its length")
    chosen = sort or sorts.BY_PYTHON_TYPE[type(value)]

    def make() -> Term:
        made = Term(None, chosen)
        made.constant, made.value = True, value
        return made

    # By text, since a rewrite prints its attributes as their author spelt them.
    is_plain = isinstance(value, Attribute) and value.is_plain_number
    return _intern((chosen, value if chosen.parse else str(value), value is None, is_plain), make)


def variable(number: int, sort: Sort) -> Term:
    """A name that a rewrite assigns to, or a user that a search is trying."""

    def make() -> Term:
        made = Term(None, sort)
        made.value, made.variables = number, frozenset([number])
        made.free_variables = made.variables
        return made

    return _intern(("variable", number, sort), make)


def when_absent(sort: Sort) -> bool | None:
    """The value of a call that has nothing to work on: a condition is false, all else absent."""
    return False if sort is BOOL else None


def strictly(builtin: Builtin, sort: Sort, values: Sequence[Any]) -> Any:
    """Calls a built-in in three-valued logic: absence goes first, then doubt is passed on."""
    doubt = None
    for value in values:
        if value is None:
            return when_absent(sort)
        if type(value) is Unproved:
            doubt = doubt or value
    result = doubt or builtin.evaluate(*values)
    return when_absent(sort) if result is None else result


def make_term(builtin: Builtin, *arguments: object, sort: Sort | None = None) -> Term:
    """A call. Arguments that are not terms become literals.

    Constants are folded, but keep their shape if a parameter is in them, for messages.
    """
    args = tuple(
        [argument if isinstance(argument, Term) else literal(argument) for argument in arguments]
    )
    result = sort or builtin.result
    made = _intern((builtin, result, args), lambda: _call(builtin, result, args))
    if not made.constant or made.from_parameter or builtin is LIST_OF:
        return made
    return made if isinstance(made.value, Unproved | Size) else literal(made.value, made.sort)


def with_args(call: Term, args: Iterable[Term]) -> Term:
    """The same built-in, called on other arguments."""
    assert call.builtin is not None
    return make_term(call.builtin, *args, sort=call.sort)


def _call(builtin: Builtin, sort: Sort, args: tuple[Term, ...]) -> Term:
    made = Term(builtin, sort, args)
    made.from_parameter |= builtin is PARAMETER
    if builtin is NAMED:
        made.size = 1
    if made.uses_python or not all(arg.constant for arg in args):
        return made
    made.constant = True
    if builtin.calling is Calling.LAZY:
        made.value = builtin.evaluate(lambda arg: arg.value, *args)
    else:
        made.value = strictly(builtin, sort, [arg.value for arg in args])
    if builtin is LIST_OF:
        made.size += sum(arg.size for arg in args)
        if made.size > limits.COMPUTED_LENGTH:
            raise MalformedError("this list is past the limit of its length")
    return made


def about_dynamic_items(items: Term, theory: Theory) -> Iterator[str]:
    """A list that is made of its arguments holds a dynamic size only if one of those does."""
    causes = []
    for argument in items.args:
        symbol = theory.use(argument)
        if symbol.number:
            causes.append(neg(symbol.number.exact))
        elif argument.sort.may_hold_sizes or argument.sort is ANY:
            causes.append(HOLDS_DYNAMIC(symbol.value))
    own = theory.use(items)
    if items.sort.may_hold_sizes and not any(term.sort is ANY for term in items.args):
        yield implies(own.known, implies(HOLDS_DYNAMIC(own.value), either(*causes)))


# These stand here because literals, parameters and names are made with them.
LIST_OF = Builtin(
    "list",
    [ANY],
    sorts.LIST,
    lambda *items: items,
    variadic=True,
    reach=Reach.ARGUMENTS,
    model=uninterpreted(absent=never, takes_dynamic=True),
    implies=about_dynamic_items,
    wording=UNSPELT,
)
PARAMETER = Builtin(
    "parameter",
    [STR, ANY],
    ANY,
    lambda name, value: value,
    reach=Reach.ARGUMENTS,
    model=exactly(lambda call: call.args[1]),
    wording=UNSPELT,
)
NAMED = Builtin(
    "named",
    [STR, ANY],
    ANY,
    lambda name, value: value,
    reach=Reach.ARGUMENTS,
    model=exactly(lambda call: call.args[1]),
    wording=UNSPELT,
)
_LONG_PATH = 64  # parts

ROOT = Term(None, OP)
TRUE, FALSE = literal(True), literal(False)


def listed(items: Sequence[Term], sort: Sort | None = None) -> Term:
    return make_term(LIST_OF, *items, sort=sort or sorts.common(item.sort for item in items).list)


def parameter(name: str, value: Term) -> Term:
    """A constant that remembers the `param` that it came from, so that messages can name it."""
    return make_term(PARAMETER, name, value, sort=value.sort)


def named(name: str, value: Term) -> Term:
    """What a `let` stands for. A long path to a value, or a long comprehension, counts as one
    part wherever it is used, since it is worked out once and printed as its name."""
    is_worked_out = value.sort is VALUE or (value.sort.item and value.variables)
    if not is_worked_out or value.size < _LONG_PATH or value.free_variables:
        return value
    return make_term(NAMED, name, value, sort=value.sort)


def plain(term: Term) -> Term:
    """The term with its parameters' values written in."""
    if not term.from_parameter or isinstance(term.value, Unproved | Size):
        return term
    if term.constant and type(term.value) is not tuple:
        return literal(term.value, term.sort)
    if term.builtin is PARAMETER:
        return plain(term.args[1])
    return with_args(term, map(plain, term.args))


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
