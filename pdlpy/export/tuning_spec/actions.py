"""The attributes that a rule sets, for each way through its rewrite."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pdlpy.export.converted import UnsayableError
from pdlpy.export.tuning_spec.terms import substituted
from pdlpy.rules import build
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Action, Annotate, Assign, Branch, Test
from pdlpy.rules.terms import ROOT
from pdlpy.source import Location


class Setting(NamedTuple):
    key: Term
    value: Term
    location: Location


class Way(NamedTuple):
    """`tests` are the conditions of the branches that it takes."""

    tests: tuple[Test, ...] = ()
    settings: tuple[Setting, ...] = ()


def ways(actions: Sequence[Action], way: Way, values: Mapping[Term, Term]) -> Iterator[Way]:
    """`values` holds what the variables have been set to."""

    def known(one: Term) -> Term:
        return substituted(one, values.get)

    for position, action in enumerate(actions):
        rest = actions[position + 1 :]
        match action:
            case Annotate() if action.passed_on:
                problem = "a spec sets attributes one by one, and cannot pass on a dictionary"
                raise UnsayableError(problem, action.location)
            case Annotate(op, attributes, place) if op is ROOT:
                added = (Setting(known(key), known(value), place) for key, value in attributes)
                way = way._replace(settings=(*way.settings, *added))
            case Annotate():
                raise UnsayableError("it annotates another op than its root", action.location)
            case Assign(variable, value) if not value.uses_python:
                values = {**values, variable: known(value)}
            case Branch(condition, then, otherwise, place):
                holds = known(condition)
                for taken, arm in (holds, then), (build.negate(holds), otherwise):
                    branched = way._replace(tests=(*way.tests, Test(taken, place)))
                    yield from ways([*arm, *rest], branched, values)
                return
            case _:
                raise UnsayableError("a spec can only set attributes", action.location)
    yield way
