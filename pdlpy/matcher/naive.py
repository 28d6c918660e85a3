"""The reference matcher: each test of each rule, with nothing shared, indexed or remembered.

This file defines matching. A rule matches at an op if each of its tests is exactly True there.
False fails, and so does `Unproved`. `tree.py` must give the same matches, only sooner.
"""

from collections.abc import Sequence
from typing import Any

from pdlpy.ir.nodes import Op
from pdlpy.matcher.environment import (
    FACTS,
    Environment,
    MissingValueError,
    Reader,
    environment,
    loop,
    search,
)
from pdlpy.matcher.tree import Match
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.model import Calling, Term, Unproved
from pdlpy.rules.rule import Rule
from pdlpy.rules.terms import strictly


def matches_at(op: Op, rules: Sequence[Rule]) -> list[Match]:
    """One for each pattern that matches, in the order of the rules, which is best first."""
    matches: dict[str, Match] = {}
    for rule in rules:
        variables = environment(op, size_facts())
        if all(_value(test.term, variables) is True for test in rule.tests):
            matches.setdefault(rule.name, Match(rule, op, variables))
    return list(matches.values())


def reader(*lists: Sequence[Term]) -> Reader:
    """What `compiler.reader` must do: give the values that an action needs."""
    return lambda variables: [[_needed(term, variables) for term in terms] for terms in lists]


def _needed(term: Term, variables: Environment) -> Any:
    value = _value(term, variables)
    if value is None or type(value) is Unproved:
        raise MissingValueError(term, value)
    return value


def _value(term: Term, variables: Environment) -> Any:
    builtin = term.builtin
    if builtin is None:
        return term.value if term.constant else variables.get(term)
    if builtin.calling is Calling.LAZY:
        return builtin.evaluate(lambda arg: _value(arg, variables), *term.args)
    if builtin.calling is Calling.SEARCH:
        return search(term, variables, lambda arg: _value(arg, variables))
    if builtin.calling is Calling.LOOP:
        return loop(term, variables, lambda arg: _value(arg, variables))
    facts = [variables[FACTS]] if builtin.calling is Calling.WITH_FACTS else []
    return strictly(builtin, term.sort, [*facts, *(_value(arg, variables) for arg in term.args)])
