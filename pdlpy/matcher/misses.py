"""Why a rule does not match an op. The matcher pays nothing for this until it is asked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from pdlpy.facts.sizes.inference import SizeFacts
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op
from pdlpy.matcher.evaluate import Environment, environment, evaluate
from pdlpy.matcher.tree import question
from pdlpy.meanings import meaning_asked
from pdlpy.meanings.regrouping import is_layout_size
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.blocks import INTO_A_BLOCK, is_in_a_region
from pdlpy.rules.builtins.sizes import sized_value
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.natives import NativeError
from pdlpy.rules.printer import wording_of
from pdlpy.rules.rule import Rule, Test
from pdlpy.rules.terms import subterms, term
from pdlpy.source import PdlError

# Failures that leave an op nearer to matching than any built-in's own distance says.
_SWITCHED_OFF = _CONSEQUENT_RANK = _CONSEQUENT_OP = 0.5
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


class _Step(NamedTuple):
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
        shaped = (_value_measured(one) for one in parts)
        return any(value and value.args[:1] == (subject,) for value in shaped)
    match earlier.builtin:
        case fn.NAME | fn.IS_READ | fn.PRESENT:
            numbered = (one for one in parts if one.builtin is fn.RESULT_INDEX)
            return subject in parts or subject in {term(fn.DEFINER, *one.args) for one in numbered}
        case fn.OPERAND_COUNT | fn.RESULT_COUNT:
            return any(
                one.builtin in _COUNTED[earlier.builtin] and subject in one.args for one in parts
            )
        case fn.REGION_COUNT | fn.ARGUMENT_COUNT:
            entries = (one for one in parts if one.builtin in INTO_A_BLOCK)
            return any(one.args[: len(earlier.args)] == earlier.args for one in entries)
        case fn.RANK if subject.builtin is fn.TYPE_OF:
            return any(
                one.builtin in fn.SIZES and sized_value(one) is subject.args[0] for one in parts
            )
    return False


def _value_measured(part: Term) -> Term | None:
    """The value whose rank or size a term asks for."""
    if part.builtin in (fn.RANK, fn.DIM) and part.args[0].builtin is fn.TYPE_OF:
        return part.args[0].args[0]
    if part.builtin is fn.OPERAND_SIZE or is_layout_size(part):
        return term(fn.OPERAND, *part.args[:2])
    return None


def _steps(rule: Rule) -> list[_Step]:
    steps: list[_Step] = []
    for test in rule.tests:
        parts = set(subterms([test.term]))
        guards = frozenset(n for n, step in enumerate(steps) if _guards(step.asked, parts))
        steps.append(_Step(test, *question(test.term), guards))
    return steps


class Misses:
    """Ranks rules by how nearly they match. Ops that give the same answers are ranked once."""

    def __init__(self, rules: Sequence[Rule], facts: SizeFacts) -> None:
        self._facts = facts
        self._steps = {rule: _steps(rule) for rule in rules}
        tests = [step for steps in self._steps.values() for step in steps]
        self._late = {s.asked for s in tests if s.asked.late}
        self._questions = list(dict.fromkeys(s.asked for s in tests if s.asked not in self._late))
        self._rankings: dict[tuple[Any, ...], list[Miss]] = {}

    def at(self, op: Op) -> tuple[list[Miss], Environment]:
        """The nearest miss of each pattern that does not match, nearest first."""
        env = environment(op, self._facts)
        try:
            answers = {asked: evaluate(asked, env) for asked in self._questions}
            key = tuple(map(_comparable, answers.values()))
            if self._late or key not in self._rankings:
                self._rankings[key] = self._rank(op, answers, env)
        except MalformedError as error:
            raise PdlError(f"cannot match this {op.name}: {error}", op.location) from None
        return self._rankings[key], env

    def _rank(self, op: Op, answers: dict[Term, Any], env: Environment) -> list[Miss]:
        nearest: dict[str, Miss] = {}
        for rule in self._steps:
            try:
                miss = self._miss(rule, answers, env)
            except NativeError as error:
                raise error.report(rule.name, op) from error.__cause__
            if miss.distance < nearest.setdefault(rule.name, miss).distance:
                nearest[rule.name] = miss
        failing = (miss for miss in nearest.values() if miss.failed)
        return sorted(failing, key=lambda miss: miss.distance)[:_KEPT]

    def _miss(self, rule: Rule, answers: dict[Term, Any], env: Environment) -> Miss:
        steps, failed, distance = self._steps[rule], [], 0.0
        broken: set[int] = set()
        for number, (test, asked, wanted, guards) in enumerate(steps):
            if answers.get(asked, wanted) == wanted:
                continue
            if broken.isdisjoint(guards):
                failed.append(test)
                distance += _SWITCHED_OFF if test.term.constant else wording_of(asked).distance
            elif asked.builtin is fn.RANK:
                distance += _CONSEQUENT_RANK
            elif asked.builtin is fn.NAME and is_in_a_region(asked):
                distance += _CONSEQUENT_OP  # one wrong op can hide the whole of a body
            broken.add(number)
        if self._late and not failed:
            # As in the matcher, Python code sees only ops that passed all else.
            late = (step.test for step in steps if step.asked in self._late)
            if test_failed := next((t for t in late if evaluate(t.term, env) is not True), None):
                failed, distance = [test_failed], 1
        return Miss(rule, tuple(failed), distance)


def _comparable(answer: Any) -> Any:
    """Any dynamic size or doubt fails a test alike, whichever op it is about."""
    return type(answer) if isinstance(answer, tuple) and type(answer) is not tuple else answer
