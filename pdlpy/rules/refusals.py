"""The grounds on which a rewrite is refused, and which of them a rule can meet.

A refused rewrite leaves its op to the next pattern, so what is proved of a rule depends on this.
The driver checks a plan only on the grounds that `grounds_of` gives its rule, and `check` and
`diff` count a rewrite as certain only once they have ruled out each of the same grounds. So no
rewrite is refused for a reason that a proof has not heard of.
"""

from collections.abc import Iterator
from enum import Enum

from pdlpy.rules.rule import (
    Action,
    Annotate,
    Create,
    Erase,
    Replace,
    Rule,
    all_actions,
    uses_rewriter,
)


class Ground(Enum):
    """In the order in which a plan is checked. Each is a row of the manual's table of refusals."""

    REQUIREMENTS = "requirements"
    VALUES = "values"
    TEXT = "text"
    DEFINITIONS = "definitions"
    OVERSIGHT = "oversight"
    PLACE = "place"
    TERMINATORS = "terminators"
    SYMBOLS = "symbols"
    PRIORITY = "priority"
    SURROUNDINGS = "surroundings"  # the one ground that leaves the op to no other pattern


_OF_ANY_REWRITE = Ground.REQUIREMENTS, Ground.VALUES, Ground.SURROUNDINGS
_OF_ANNOTATING = Ground.TEXT, Ground.DEFINITIONS, Ground.SYMBOLS, Ground.PRIORITY
_OF_RESTRUCTURING = tuple(ground for ground in Ground if ground is not Ground.PRIORITY)


def grounds_of(rule: Rule) -> list[Ground]:
    possible = {ground for action in all_actions(rule.actions) for ground in _grounds(action)}
    return [ground for ground in Ground if ground in possible or ground in _OF_ANY_REWRITE]


def _grounds(action: Action) -> Iterator[Ground]:
    if isinstance(action, Annotate) or uses_rewriter(action):
        yield from _OF_ANNOTATING
    if isinstance(action, Create | Replace | Erase) or uses_rewriter(action):
        yield from _OF_RESTRUCTURING
