"""The ops that a rule matches or makes by name, with what it says of their operands and results."""

from collections.abc import Iterator
from typing import NamedTuple

from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.pattern_graph import Count, flattened, name_test
from pdlpy.rules.rule import (
    Annotate,
    Create,
    Rule,
    all_actions,
    is_python_rewrite,
)
from pdlpy.rules.sorts import TYPE, VALUE, Sort
from pdlpy.rules.terms import subterms
from pdlpy.source import Location


@frozen
class Mention:
    """`creation` is the action that makes a new op, and `keys` are then its attributes."""

    op: Term
    name: str
    location: Location
    operands: Count
    results: Count
    creation: Create | None = None
    keys: frozenset[str] | None = None

    @property
    def is_new(self) -> bool:
        return self.creation is not None


def mentions_in(rule: Rule) -> list[Mention]:
    graph = rule.graph
    matched: dict[Term, Mention] = {}
    for test in rule.tests:
        for op, name in filter(None, map(name_test, flattened(test.term))):
            counts = graph.operand_count(op), graph.result_count(op)
            matched.setdefault(op, Mention(op, name, test.location, *counts))
    return [*matched.values(), *_made(rule)]


def _made(rule: Rule) -> Iterator[Mention]:
    actions = list(all_actions(rule.actions))
    # A later action can give a new op more attributes.
    may_add = any(isinstance(step, Annotate) or is_python_rewrite(step) for step in actions)
    for action in actions:
        if isinstance(action, Create) and action.name.constant:
            keys = [key.value for key, _ in action.attributes if key.constant]
            are_all = len(keys) == len(action.attributes) and not (may_add or action.passed_on)
            yield Mention(
                action.variable,
                str(action.name.value),
                action.location,
                _count(action.operands, VALUE),
                Count() if action.types is None else _count(action.types, TYPE),
                action,
                frozenset(keys) if are_all else None,
            )


def _count(items: tuple[Term, ...], single: Sort) -> Count:
    """A list among the items can have any length."""
    singles = sum(item.sort is single for item in items)
    return Count(singles, is_exact=singles == len(items))


class Key(NamedTuple):
    """An attribute that a rule asks an op for, or gives a new one."""

    op: Term
    name: str
    location: Location


def keys_in(rule: Rule) -> Iterator[Key]:
    for test in rule.tests:
        for part in subterms([test.term]):
            if part.builtin in (fn.ATTR_OF, fn.WORD) and isinstance(part.args[1].value, str):
                yield Key(part.args[0], part.args[1].value, test.location)
    for action in all_actions(rule.actions):
        if isinstance(action, Create):
            names = (key.value for key, _ in action.attributes if isinstance(key.value, str))
            yield from (Key(action.variable, name, action.location) for name in names)
