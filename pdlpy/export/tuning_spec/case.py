"""A rule with some of its unknowns fixed."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from attrs import evolve

from pdlpy.export.converted import UnsayableError
from pdlpy.ir.types import Type
from pdlpy.records import frozen
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Action, Annotate, Assign, Test
from pdlpy.rules.sorts import BOOL
from pdlpy.rules.terms import ROOT, literal, subterms
from pdlpy.rules.walks import PathCondition, Replacement, substitute
from pdlpy.source import Location


class SetAttribute(NamedTuple):
    key: Term
    value: Term
    location: Location


@frozen
class ExecutedPath:
    """One path through a rewrite: the conditions under which it is taken, and what it sets."""

    tests: list[Test]
    settings: list[SetAttribute]


def executed(steps: Sequence[PathCondition | Action]) -> ExecutedPath:
    """Symbolic execution of one path, which leaves no variable in its terms."""
    path = ExecutedPath([], [])
    values: dict[Term, Term] = {}

    def known(term: Term) -> Term:
        return substitute(term, values.get)

    for step in steps:
        match step:
            case Annotate() if step.passed_on:
                problem = "a spec sets attributes one by one, and cannot pass on a dictionary"
                raise UnsayableError(problem, step.location)
            case Annotate(op, attributes, place) if op is ROOT:
                path.settings.extend(
                    SetAttribute(known(key), known(value), place) for key, value in attributes
                )
            case Annotate():
                raise UnsayableError("it annotates another op than its root", step.location)
            case Assign(variable, value) if not value.uses_python:
                values[variable] = known(value)
            case PathCondition(condition):
                path.tests.append(evolve(step, condition=known(condition)).test)
            case _:
                raise UnsayableError("a spec can only set attributes", step.location)
    return path


class Condition(NamedTuple):
    """What is left to ask of one of the rule's tests."""

    term: Term
    written: Test


@frozen
class SpecCase:
    """What a rule still asks and sets, once the values in the last three fields are put in."""

    meaning: Meaning | None  # of the root
    conditions: tuple[Condition, ...]
    settings: tuple[SetAttribute, ...]
    chosen: Mapping[str, Any]  # by the name of the root's function: layout, strides and so on
    dtypes: Mapping[Term, Type]  # by value
    ranks: Mapping[Term, int]

    @property
    def tests(self) -> list[Term]:
        return [condition.term for condition in self.conditions]

    @property
    def parts(self) -> Iterator[Term]:
        return subterms([*self.tests, *(part for setting in self.settings for part in setting[:2])])

    @property
    def kind(self) -> Hashable:
        """The values that were put in. The steps for them are the same in any rule."""
        chosen = frozenset(self.chosen.items())
        typed = frozenset(self.dtypes.items()), frozenset(self.ranks.items())
        return self.meaning and self.meaning.keyword, chosen, typed

    @property
    def is_possible(self) -> bool:
        return not any(test.constant for test in self.tests)

    def asked(self, spelling: str) -> list[Term]:
        """The calls of that function on the root."""
        return [
            part for part in self.parts if spelling_of(part) == spelling and part.args[0] is ROOT
        ]

    def changed(self, replacement: Replacement) -> SpecCase:
        """A condition that has become true is dropped."""
        conditions = tuple(
            Condition(part, written)
            for whole, written in self.conditions
            for part in build.conjuncts(substitute(whole, replacement))
            if not (part.constant and part.value is True)
        )
        settings = tuple(
            SetAttribute(substitute(key, replacement), substitute(value, replacement), place)
            for key, value, place in self.settings
        )
        return evolve(self, conditions=conditions, settings=settings)

    def given(self, values: Mapping[Term, object]) -> SpecCase:
        return self.changed({term: literal(value, term.sort) for term, value in values.items()}.get)

    def choosing(self, spelling: str, value: object) -> SpecCase:
        case = self.given(dict.fromkeys(self.asked(spelling), value))
        return evolve(case, chosen={**self.chosen, spelling: value})

    def about(self, asked: Term) -> SpecCase:
        """Just the conditions that speak of it, for trying many values of it quickly."""
        conditions = tuple(
            condition for condition in self.conditions if asked in subterms([condition.term])
        )
        return evolve(self, conditions=conditions, settings=())

    def constants_beside(self, asked: Term) -> list[Any]:
        """Those in the comparisons that speak of it."""
        simple = (
            subterm
            for subterm in subterms(self.tests)
            if subterm.builtin not in (fn.AND, fn.OR, fn.NOT)
        )
        about_it = [term for term in simple if term.sort is BOOL and asked in subterms([term])]
        return [
            subterm.value
            for subterm in subterms(about_it)
            if subterm.constant and subterm.value is not None
        ]


def typed_value(type_: Term) -> Term | None:
    """The `x` of `type(x)`."""
    return type_.args[0] if type_.builtin is fn.TYPE_OF else None


def spelling_of(term: Term) -> str | None:
    return term.builtin.wording.spelling if term.builtin else None
