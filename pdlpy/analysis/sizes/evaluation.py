"""Runs the ops' size rules, and remembers their answers. `inference` states the invariant.

Rules are generators (see `queries`) that run on an explicit stack, since a chain of ops can be
longer than Python's recursion allows.
"""

from __future__ import annotations

from typing import NamedTuple

from attrs import evolve

from pdlpy.analysis.sizes import dimensions, intervals, linear, scalars
from pdlpy.analysis.sizes.elimination import sharpest_bounds
from pdlpy.analysis.sizes.intervals import ANY_INDEX, ANY_SIZE, Number, Size
from pdlpy.analysis.sizes.linear import Sum
from pdlpy.analysis.sizes.queries import Growth, Question, Rule, Signed, asked_about
from pdlpy.ir.nodes import Block, Value

_Answers = dict[Value, dict[int | None, Sum]]


class _Iteration(NamedTuple):
    """Symbolic execution of one turn of a loop, to find what it adds to a carried value.

    The arguments are fresh unknowns, so these answers are kept apart from the lasting ones.
    """

    body: Block
    answers: _Answers
    outer: _Iteration | None


class _OpenRule(NamedTuple):
    rule: Rule
    answers: dict[int | None, Sum]  # where its answer goes
    dim: int | None
    turn: _Iteration | None
    asker: Value  # whose lasting facts depend on this rule's questions
    subject: Value | None = None  # the integer that it is about, if it is about one


class Evaluation:
    """Answers questions about sizes by running the ops' rules, on a stack of its own."""

    def __init__(self) -> None:
        self._answers: _Answers = {}
        self._sharpest: dict[Sum, Number] = {}
        self._askers: dict[Value, list[Value]] = {}
        self._unsigned: set[Value] = set()  # whose facts hold only if they are not negative

    def size(self, value: Value, dim: int | None) -> Number:
        known = self._answer((value, dim))
        if known not in self._sharpest:
            bounds = sharpest_bounds(known)
            if isinstance(bounds, Size):
                bounds = bounds.same_as(frozenset({(known.terms, known.constant)}))
            self._sharpest[known] = bounds
        return self._sharpest[known]

    def bounds(self, rule: Rule) -> Number:
        try:
            asked = next(rule)
            while True:
                assert not isinstance(asked, Growth | Signed)
                asked = rule.send(self._answer(asked))
        except StopIteration as stop:
            return sharpest_bounds(stop.value) if stop.value else ANY_INDEX

    @property
    def is_empty(self) -> bool:
        return not self._answers

    def forget(self, value: Value) -> list[Value]:
        forgotten, pending = [], [value]
        while pending:
            value = pending.pop()
            if self._answers.pop(value, None) is not None:
                forgotten.append(value)
                self._unsigned.discard(value)
                pending += self._askers.pop(value, ())
        return forgotten

    def _answer(self, question: Question) -> Sum:
        stack: list[_OpenRule] = []
        answer = self._begin(question, None, question[0], stack)
        while stack:
            top = stack[-1]
            try:
                asked = top.rule.send(answer)  # type: ignore[arg-type]  # None starts a rule
            except StopIteration as stop:
                stack.pop()
                answer = stop.value or top.answers[top.dim]
                answer = top.answers[top.dim] = (
                    answer if top.dim is None else linear.narrowed(answer, ANY_SIZE)
                )
                if top.subject:
                    self._propagate_unsigned(top.subject, stack)
                continue
            about = asked_about(asked)
            self._answers.setdefault(about, {})
            self._askers.setdefault(about, []).append(top.asker)
            if isinstance(asked, Growth):
                inner = _Iteration(asked.argument.block, {}, top.turn)
                stack.append(_OpenRule(_growth(asked), {}, None, inner, top.asker))
                answer = None
            elif isinstance(asked, Signed):
                stack.append(_OpenRule(self._signed(asked.value), {}, None, top.turn, top.asker))
                answer = None
            else:
                answer = self._begin(asked, top.turn, top.asker, stack)
                if top.subject and answer and asked[1] is None and asked[0] in self._unsigned:
                    self._unsigned.add(top.subject)
        assert answer is not None
        return answer

    def _propagate_unsigned(self, finished: Value, stack: list[_OpenRule]) -> None:
        """If an operand's facts hold only where it is not negative, so do the result's."""
        match scalars.may_be_negative(finished):
            case True:
                self._unsigned.add(finished)
            case False:
                self._unsigned.discard(finished)
        if finished in self._unsigned and stack and (waiting := stack[-1].subject):
            self._unsigned.add(waiting)

    def _signed(self, value: Value) -> Rule:
        known = yield value, None
        if value not in self._unsigned or not known.terms:
            return known
        step = intervals.parts(known.bounds)[2]
        power_of_two = step & -step  # only that divides both readings
        bounds = intervals.meet(ANY_INDEX, evolve(ANY_INDEX, step=power_of_two))
        return linear.unknown(bounds, key=value)

    def _begin(
        self, question: Question, turn: _Iteration | None, asker: Value, stack: list[_OpenRule]
    ) -> Sum | None:
        """The answer if it is at hand. Otherwise its rule goes on the stack."""
        value, dim = question
        turn = turn and _turn_around(value, turn)
        answers = (turn.answers if turn else self._answers).setdefault(value, {})
        if dim in answers:
            return answers[dim]
        # Knowing nothing is the answer for a cycle, and for a rule that finds nothing.
        answers[dim] = linear.unknown(ANY_INDEX if dim is None else ANY_SIZE)
        shape = value.type.shape if value.type else None
        if dim is not None and (dim < 0 or (shape is not None and dim >= len(shape))):
            return answers[dim]
        if dim is not None and shape and (static := shape[dim]) is not None:
            answers[dim] = linear.constant(static)
            return answers[dim]
        if turn and value.owner is turn.body and value.index > 0:  # the first is the counter
            return answers[dim]
        rule = scalars.scalar(value) if dim is None else dimensions.dimension(value, dim)
        subject = value if dim is None else None
        stack.append(_OpenRule(rule, answers, dim, turn, asker if turn else value, subject))
        return None


def _growth(asked: Growth) -> Rule:
    before = yield asked.argument, asked.dim
    return linear.subtract((yield asked.yielded, asked.dim), before)


def _turn_around(value: Value, innermost: _Iteration) -> _Iteration | None:
    block = value.block
    around = {block}
    while block.parent and block is not innermost.body:
        around.add(block := block.parent.block)
    turn: _Iteration | None = innermost
    while turn and turn.body not in around:
        turn = turn.outer
    return turn
