"""The ops that a rule matches or makes by name, with what it says of their operands and results."""

from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve, frozen

from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Annotate, Assign, Create, Rule, Test, all_actions, outlines
from pdlpy.rules.sorts import TYPE, VALUE, Sort
from pdlpy.rules.terms import subterms
from pdlpy.source import Location


class Count(NamedTuple):
    least: int = 0
    is_exact: bool = False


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


def firm_tests(rule: Rule) -> Iterator[Test]:
    """Those that every match passes, also inside a search among a value's users."""
    pending = list(rule.tests)[::-1]
    while pending:
        test = pending.pop()
        if test.term.builtin is fn.SOME_USER:
            inner = build.conjuncts(test.term.args[2])
            pending += [evolve(test, term=term) for term in reversed(inner)]
        elif test.term.builtin:
            yield test


def mentions_in(rule: Rule) -> list[Mention]:
    names: dict[Term, Test] = {}
    counts: dict[tuple[object, Term], Count] = {}
    for test in firm_tests(rule):
        builtin, args = test.term.builtin, test.term.args
        if builtin is fn.SAME and args[0].builtin is fn.NAME and isinstance(args[1].value, str):
            names.setdefault(args[0].args[0], test)
        elif builtin in (fn.EQ, fn.LE):
            counted, number = args if builtin is fn.EQ else args[::-1]
            is_count = counted.builtin in (fn.OPERAND_COUNT, fn.RESULT_COUNT)
            if is_count and number.constant and isinstance(number.value, int):
                count = Count(number.value, is_exact=builtin is fn.EQ)
                counts.setdefault((counted.builtin, counted.args[0]), count)
    matched = [
        Mention(
            op,
            test.term.args[1].value,
            test.location,
            counts.get((fn.OPERAND_COUNT, op), Count()),
            counts.get((fn.RESULT_COUNT, op), Count()),
        )
        for op, test in names.items()
    ]
    return matched + list(_made(rule))


def _made(rule: Rule) -> Iterator[Mention]:
    actions = list(all_actions(rule.actions))
    # A later action can give a new op more attributes.
    may_add = any(isinstance(step, Annotate) or _calls_python(step) for step in actions)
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


def _calls_python(action: object) -> bool:
    return isinstance(action, Assign) and action.value.uses_python and not outlines(action)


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
