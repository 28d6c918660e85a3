"""The ops that a rule matches, read once from its flat list of tests.

The normal form has no tree of ops. An op is a term, the path to it from the root, and all that a
pattern says of it is a test. So `arith.addf(arith.negf(x), x)` is, among other tests:

    same(name(root), "arith.addf")                        graph.name(ROOT)
    eq(operand_count(root), 2)                            graph.operand_count(ROOT)
    same(name(definer(operand(root, 0))), "arith.negf")   graph.named
    same(operand(root, 1), operand(definer(...), 0))      graph.equalities

The edges need no table. The term `definer(v)` or `terminator(op, n)` is the edge to that op, and
an op among a value's users is a variable, for which `searches` has the value.

Invariant: whatever the graph says holds at every match. It may say less than the tests do, since
it does not look under `not`, nor under `or` unless that is a choice of names. So None and an empty
answer mean "not stated", and a reader may use the graph to rule out ops but never to accept one.
Where two tests contradict each other, the first is taken. Answers are worked out on first use.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import meaning_asked
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.terms import ROOT

if TYPE_CHECKING:
    from pdlpy.rules.meanings.meaning import Meaning


class Count(NamedTuple):
    """How many operands, results or the like there must be."""

    least: int = 0
    is_exact: bool = False

    @property
    def exact(self) -> int | None:
        return self.least if self.is_exact else None

    def allows(self, number: int) -> bool:
        return number == self.least if self.is_exact else number >= self.least


_ANY_COUNT = Count()


def _inside(search: Term) -> tuple[Term, ...]:
    condition = search.args[2]
    return condition.args if condition.builtin is fn.AND else (condition,)


def flattened(test: Term) -> Iterator[Term]:
    """The test, or for a search among a value's users the tests that the user must pass."""
    if test.builtin is fn.SOME_USER:
        for inner in _inside(test):
            yield from flattened(inner)
    else:
        yield test


def name_test(test: Term) -> tuple[Term, str] | None:
    """The op and the name, if the test is that an op has a certain name."""
    if test.builtin is fn.SAME:
        asked, wanted = test.args
        if asked.builtin is fn.NAME and isinstance(wanted.value, str):
            return asked.args[0], wanted.value
    return None


def meaning_test(test: Term) -> tuple[Term, Meaning] | None:
    """The op and the meaning, if the test is that an op has a meaning, in any layout or in one."""
    if test.builtin in (fn.SAME, fn.PRESENT) and (meaning := meaning_asked(test.args[0])):
        return test.args[0].args[0], meaning
    return None


def choice_of_names(test: Term) -> tuple[Term, tuple[str, ...]] | None:
    """The op and the names, if the test is that an op has one of certain names."""
    options = test.args if test.builtin is fn.OR else (test,)
    named = [found for option in options if (found := name_test(option))]
    if named and len(named) == len(options) and all(op is named[0][0] for op, _ in named):
        return named[0][0], tuple(name for _, name in named)
    return None


class PatternGraph:
    """What some tests, which must all be true, say of the ops. For a rule's, use `rule.graph`."""

    def __init__(self, tests: Iterable[Term]) -> None:
        self._given = tuple(tests)

    @cached_property
    def tests(self) -> Sequence[Term]:
        """In their order, with each search replaced by the tests inside it."""
        if not any(test.variables for test in self._given):
            return self._given
        return [inner for test in self._given for inner in flattened(test)]

    @cached_property
    def searches(self) -> Mapping[Term, Term]:
        """Each op that is sought among the users of a value, with that value. Outer ones first."""
        found = {}
        pending = list(self._given)
        while pending:
            test = pending.pop()
            if test.builtin is fn.SOME_USER:
                user, value, _ = test.args
                found[user] = value
                pending += _inside(test)
        return dict(sorted(found.items(), key=lambda search: search[0].value))

    # What kind of op each is.

    @cached_property
    def named(self) -> Mapping[Term, str]:
        """The ops that must have one name, each with that name."""
        names: dict[Term, str] = {}
        for op, name in filter(None, map(name_test, self.tests)):
            names.setdefault(op, name)
        return names

    @cached_property
    def meanings(self) -> Mapping[Term, Meaning]:
        """The ops that must have a meaning, each with that meaning."""
        meanings: dict[Term, Meaning] = {}
        for op, meaning in filter(None, map(meaning_test, self.tests)):
            meanings.setdefault(op, meaning)
        return meanings

    def name(self, op: Term) -> str | None:
        return self.named.get(op)

    def possible_names(self, op: Term) -> Sequence[str] | None:
        """Those that a test lists, or else those that can spell its meaning. None is any name."""
        if listed := self._listed_names(op):
            return listed
        return self.meanings[op].op_names if op in self.meanings else None

    def _listed_names(self, op: Term) -> Sequence[str] | None:
        for test in self.tests:
            if test.builtin in (fn.SAME, fn.OR):
                choice = choice_of_names(test)
                if choice and choice[0] is op:
                    return choice[1]
        return None

    @cached_property
    def root_names(self) -> Sequence[str] | None:
        """The ops at which there can be a match, or None for any."""
        return self.possible_names(ROOT)

    @cached_property
    def root_meaning(self) -> Meaning | None:
        """The meaning that is asked of the root, unless a name is asked too."""
        return None if self._listed_names(ROOT) else self.meanings.get(ROOT)

    # What is asked of an op's parts.

    @cached_property
    def equalities(self) -> Sequence[tuple[Term, Term]]:
        """The pairs that must be equal. A constant, or the place that bound a name, is second."""
        equal = (test for test in self.tests if test.builtin in (fn.EQ, fn.SAME))
        return [(test.args[0], test.args[1]) for test in equal]

    @cached_property
    def constants(self) -> Mapping[Term, Term]:
        """Each term that must equal a constant, with that constant."""
        constants: dict[Term, Term] = {}
        for asked, wanted in self.equalities:
            if wanted.constant:
                constants.setdefault(asked, wanted)
        return constants

    @cached_property
    def _counts(self) -> Mapping[tuple[Builtin | None, tuple[Term, ...]], Count]:
        """By the length's built-in and arguments, so that a look-up need not make a term."""
        counts: dict[tuple[Builtin | None, tuple[Term, ...]], Count] = {}
        for test in self.tests:
            if test.builtin not in (fn.EQ, fn.LE):
                continue
            is_exact = test.builtin is fn.EQ
            length, number = test.args if is_exact else test.args[::-1]
            if number.constant and isinstance(number.value, int):
                key = length.builtin, length.args
                known = counts.get(key, _ANY_COUNT)
                if not known.is_exact and (is_exact or number.value > known.least):
                    counts[key] = Count(number.value, is_exact)
        return counts

    def count(self, length: Term) -> Count:
        """What is asked of a length, such as `region_count(op)`."""
        return self._counts.get((length.builtin, length.args), _ANY_COUNT)

    def operand_count(self, op: Term) -> Count:
        return self._counts.get((fn.OPERAND_COUNT, (op,)), _ANY_COUNT)

    def result_count(self, op: Term) -> Count:
        return self._counts.get((fn.RESULT_COUNT, (op,)), _ANY_COUNT)

    def attributes(self, op: Term) -> Mapping[str, Term]:
        """Those that the op must have, or that must equal something: the term for each key."""
        asked = (test.args[0] for test in self.tests if test.builtin in (fn.PRESENT, fn.SAME))
        return {
            found.args[1].value: found
            for found in asked
            if found.builtin is fn.ATTR_OF and found.args[0] is op and found.args[1].constant
        }
