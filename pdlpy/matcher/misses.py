"""Why a rule does not match an op. The matcher pays nothing for this until it is asked.

The same tests are evaluated again, so an explanation cannot disagree with the matcher. Each failed
test adds to the rule's *distance* from the op, by which the nearest misses are listed first. A
failure that only follows from an earlier one is not told: if an operand is not a `linalg.fill`,
it is no news that the fill's value is not zero.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.environment import Environment, environment
from pdlpy.matcher.tree import question
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.blocks import INTO_A_BLOCK, is_in_a_region
from pdlpy.rules.builtins.sizes import sized_value
from pdlpy.rules.meanings import meaning_asked
from pdlpy.rules.meanings.regrouping import is_layout_size
from pdlpy.rules.model import Builtin, Reach, Term
from pdlpy.rules.natives import NativeError
from pdlpy.rules.printer import wording_of
from pdlpy.rules.rule import Rule, Test
from pdlpy.rules.sorts import BOOL, INT
from pdlpy.rules.terms import make_term, subterms
from pdlpy.source import PdlError

# Failures that leave an op nearer to matching than any built-in's own distance says.
_SWITCHED_OFF = _CONSEQUENT_RANK = _CONSEQUENT_OP = 0.5
_LATE = 1  # the distance of a rule that fails only in Python, or among the users of a value
_KEPT = 50
_COUNTED: dict[Builtin | None, tuple[Builtin, ...]] = {
    fn.OPERAND_COUNT: (
        fn.OPERAND,
        fn.OPERANDS,
        fn.OPERAND_GROUP,
        fn.OPERAND_SIZE,
        fn.OPERAND_COUNT,
    ),
    fn.RESULT_COUNT: (fn.RESULT, fn.RESULTS, fn.RESULT_COUNT),
}


class Miss(NamedTuple):
    """The failed tests, without those that fail only because an earlier one did."""

    rule: Rule
    failed: tuple[Test, ...]
    distance: float

    @property
    def is_near(self) -> bool:
        return not any(test.is_gate for test in self.failed)

    def told(self) -> tuple[Test, ...]:
        """In a pattern with a gate, each condition builds on those before it."""
        return self.failed[:1] if any(test.is_gate for test in self.rule.tests) else self.failed


@frozen
class _Step:
    """One test of a rule, as a question and the answer that it wants."""

    test: Test
    asked: Term
    wanted: Any
    guards: frozenset[int]  # earlier steps whose failure makes this one meaningless


def _guards(earlier: Term, parts: set[Term]) -> bool:
    """Whether a test made of `parts` presupposes the answer to the question `earlier`."""
    if not earlier.args:
        return False
    if earlier.builtin is fn.LE and earlier.args[1].builtin is fn.ARGUMENT_COUNT:
        earlier = earlier.args[1]
    subject = earlier.args[0]
    if meaning_asked(earlier):
        shaped = (_value_measured(part) for part in parts)
        return any(value and value.args[:1] == (subject,) for value in shaped)
    match earlier.builtin:
        case fn.NAME | fn.IS_READ | fn.PRESENT:
            numbered = (part for part in parts if part.builtin is fn.RESULT_INDEX)
            return subject in parts or subject in {
                make_term(fn.DEFINER, *term.args) for term in numbered
            }
        case fn.OPERAND_COUNT | fn.RESULT_COUNT:
            return any(
                part.builtin in _COUNTED[earlier.builtin] and subject in part.args for part in parts
            )
        case fn.REGION_COUNT | fn.ARGUMENT_COUNT:
            entries = (part for part in parts if part.builtin in INTO_A_BLOCK)
            return any(entry.args[: len(earlier.args)] == earlier.args for entry in entries)
        case fn.RANK if subject.builtin is fn.TYPE_OF:
            return any(
                part.builtin in fn.SIZES and sized_value(part) is subject.args[0] for part in parts
            )
    return False


def _value_measured(part: Term) -> Term | None:
    """The value whose rank or size a term asks for."""
    if part.builtin in (fn.RANK, fn.DIM) and part.args[0].builtin is fn.TYPE_OF:
        return part.args[0].args[0]
    if part.builtin is fn.OPERAND_SIZE or is_layout_size(part):
        return make_term(fn.OPERAND, *part.args[:2])
    return None


def _steps(rule: Rule) -> list[_Step]:
    steps: list[_Step] = []
    for test in rule.tests:
        parts = set(subterms([test.term]))
        guards = frozenset(n for n, step in enumerate(steps) if _guards(step.asked, parts))
        steps.append(_Step(test, *question(test.term), guards))
    return steps


def _distance(step: _Step, is_consequent: bool) -> float:
    """What a failed step adds. It is consequent if one of its guards has failed too."""
    if not is_consequent:
        return _SWITCHED_OFF if step.test.term.constant else wording_of(step.asked).distance
    if step.asked.builtin is fn.RANK:
        return _CONSEQUENT_RANK
    # One wrong op can hide the whole of a body.
    return _CONSEQUENT_OP if step.asked.builtin is fn.NAME and is_in_a_region(step.asked) else 0


_Rules = int  # a set of rules, with one bit for each


def _members(rules: _Rules) -> Iterator[int]:
    while rules:
        lowest = rules & -rules
        yield lowest.bit_length() - 1
        rules ^= lowest


def _subject(asked: Term) -> Term:
    """The one number that a question depends on, as `M` in `M % 8 == 0`, or else the question."""
    unknown = [arg for arg in asked.args if not arg.constant]
    is_computed = asked.builtin is not None and asked.builtin.reach is Reach.ARGUMENTS
    is_of_one = is_computed and len(unknown) == 1 and unknown[0].sort in (INT, BOOL)
    return _subject(unknown[0]) if is_of_one else asked


class _Questions:
    """Those with one subject. Tiers have a question for each rule, but ops repeat their sizes."""

    def __init__(self) -> None:
        self.wanting: dict[Term, dict[Any, _Rules]] = {}  # by question, then by answer
        self._passing: dict[int, _Rules] = {}  # by the subject's value

    def passing(self, subject: Any, env: Environment) -> _Rules:
        is_number = type(subject) is int
        if is_number and subject in self._passing:
            return self._passing[subject]
        rules = 0
        for asked, by_answer in self.wanting.items():
            rules |= by_answer.get(evaluate(asked, env), 0)
        if is_number:
            self._passing[subject] = rules
        return rules


class _Column:
    """The steps that stand at one position in their rules."""

    def __init__(self) -> None:
        self.rules: _Rules = 0
        self.guarded_by: dict[int, _Rules] = defaultdict(int)  # by the guard's position
        self.distances: dict[tuple[bool, float], _Rules] = defaultdict(int)
        self._questions: dict[Term, _Questions] = defaultdict(_Questions)  # by their subject

    def add(self, step: _Step, rule: _Rules) -> None:
        self.rules |= rule
        wanting = self._questions[_subject(step.asked)].wanting
        wanting.setdefault(step.asked, defaultdict(int))[step.wanted] |= rule
        for guard in step.guards:
            self.guarded_by[guard] |= rule
        for is_consequent in False, True:
            self.distances[is_consequent, _distance(step, is_consequent)] |= rule

    def failing(self, env: Environment) -> _Rules:
        passing = 0
        for subject, questions in self._questions.items():
            passing |= questions.passing(evaluate(subject, env), env)
        return self.rules & ~passing


class Misses:
    """Ranks rules by how nearly they match.

    All the rules take their first step together, then their second, and so on. So an op costs
    one look-up for each thing that they ask about, however many rules ask.
    """

    def __init__(self, rules: Sequence[Rule], facts: SizeFacts) -> None:
        self._facts = facts
        self._rules = rules
        self._columns: list[_Column] = []
        self._with_late_tests: _Rules = 0
        for number, rule in enumerate(rules):
            for position, step in enumerate(_steps(rule)):
                if position == len(self._columns):
                    self._columns.append(_Column())
                if step.asked.late:
                    self._with_late_tests |= 1 << number
                else:
                    self._columns[position].add(step, 1 << number)
        self._rankings: dict[tuple[_Rules, ...], list[Miss]] = {}

    def at(self, op: Op) -> tuple[list[Miss], Environment]:
        """The nearest miss of each pattern that does not match, nearest first."""
        env = environment(op, self._facts)
        try:
            failing = [column.failing(env) for column in self._columns]
            self._add_late_failures(failing, op, env)
        except MalformedError as error:
            raise PdlError(f"cannot match this {op.name}: {error}", op.location) from None
        key = tuple(failing)
        if key not in self._rankings:
            self._rankings[key] = list(islice(self._ranked(failing), _KEPT))
        return self._rankings[key], env

    def _add_late_failures(self, failing: list[_Rules], op: Op, env: Environment) -> None:
        """As in the matcher, Python code sees only ops that passed all else."""
        passed = self._with_late_tests
        for rules in failing:
            passed &= ~rules
        for number in _members(passed):
            rule = self._rules[number]
            try:
                for position, test in enumerate(rule.tests):
                    if test.term.late and evaluate(test.term, env) is not True:
                        failing[position] |= 1 << number
                        break
            except NativeError as error:
                raise error.report(rule.name, op) from error.__cause__

    def _ranked(self, failing: Sequence[_Rules]) -> Iterator[Miss]:
        by_distance: dict[float, _Rules] = {0: (1 << len(self._rules)) - 1}
        told = []
        for column, failed in zip(self._columns, failing):
            consequent = 0
            for guard, guarded in column.guarded_by.items():
                consequent |= failed & guarded & failing[guard]
            told.append(failed & ~consequent)
            for (is_consequent, distance), rules in column.distances.items():
                moved = rules & (consequent if is_consequent else told[-1])
                by_distance = _moved(by_distance, moved, distance)
            by_distance = _moved(by_distance, failed & ~column.rules, _LATE)
        seen = set()
        for distance in sorted(by_distance):
            for number in _members(by_distance[distance]):
                rule = self._rules[number]
                if rule.name not in seen:
                    seen.add(rule.name)
                    tests = tuple(t for t, rules in zip(rule.tests, told) if rules >> number & 1)
                    if tests:
                        yield Miss(rule, tests, distance)


def _moved(by_distance: dict[float, _Rules], rules: _Rules, step: float) -> dict[float, _Rules]:
    """With these rules one step further off."""
    if not (rules and step):
        return by_distance
    found: dict[float, _Rules] = defaultdict(int)
    for distance, there in by_distance.items():
        found[distance] |= there & ~rules
        found[distance + step] |= there & rules
    return {distance: there for distance, there in found.items() if there}
