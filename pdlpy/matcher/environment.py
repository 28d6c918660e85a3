"""The environment in which terms are evaluated at one op, and the two forms that bind a variable.

Terms are hash-consed, so `layout(root)` is one object in all the rules that have it, and is the key
under which its value is memoized. A variable's value is kept in the same way.
"""

from collections.abc import Callable, Sequence
from typing import Any

from pdlpy import limits
from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.ir.implied import ImpliedValue
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op
from pdlpy.rules.model import Term, Unproved
from pdlpy.rules.terms import ROOT

Environment = dict[Term | str, Any]  # the value of each term so far, the facts and the Rewriter
# Gives the values of some lists of terms, in order, or raises MissingValueError.
Reader = Callable[[Environment], Sequence[list[Any]]]

FACTS, REWRITER, USERS = "facts", "rewriter", "users"
_MANY_USES = 16
_STEPS = "steps"  # that the comprehension which is running has taken, with those inside it


class MissingValueError(Exception):
    """A term that a rewrite needs is absent or unproved."""

    def __init__(self, term: Term, value: Unproved | None) -> None:
        self.term, self.value = term, value


def environment(op: Op, facts: SizeFacts) -> Environment:
    return {ROOT: op, FACTS: facts}


def search(term: Term, env: Environment, value_of: Callable[[Term], Any]) -> Any:
    """Try each user of a value. The first that passes stays bound, for the rewrite."""
    variable, used, condition = term.args
    value = value_of(used)
    if value is None or type(value) is Unproved:
        return value or False
    outcome: Any = False
    is_indexed = env.get(USERS) is not None and not isinstance(value, ImpliedValue)
    if is_indexed and value.use_count > _MANY_USES:
        users = env[USERS].candidates(term, value, env)
    else:
        users = dict.fromkeys(user for user, _ in value.uses)
    for user in users:
        env[variable] = user
        truth = value_of(condition)
        if truth is True:
            return True
        outcome = outcome or truth
    return outcome


def loop(term: Term, env: Environment, value_of: Callable[[Term], Any]) -> Any:
    """A comprehension. Loops inside it share its limit, so nesting cannot multiply the work."""
    if _STEPS in env:
        return _collect(term, env, value_of)
    env[_STEPS] = 0
    try:
        return _collect(term, env, value_of)
    finally:
        del env[_STEPS]


def _collect(term: Term, env: Environment, value_of: Callable[[Term], Any]) -> Any:
    """As in a written list, one absent item makes it absent. Else doubt is passed on."""
    variable, source, item, condition = term.args
    items = value_of(source)
    if type(items) is not tuple:
        return items
    found, doubt, length = [], None, 0
    for element in items:
        env[variable] = element
        env[_STEPS] += 1
        if env[_STEPS] > limits.LOOP_STEPS:
            raise MalformedError(f"a list takes more than the limit of {limits.LOOP_STEPS:,} steps")
        is_kept = value_of(condition)
        if is_kept is False:
            continue
        value = value_of(item) if is_kept is True else is_kept
        if value is None:
            return None
        if type(value) is Unproved:
            doubt = doubt or value
        length += len(value) if isinstance(value, tuple | str) else 1
        if length > limits.COMPUTED_LENGTH:
            raise MalformedError("this list is past the limit of its length")
        found.append(value)
    return doubt or tuple(found)
