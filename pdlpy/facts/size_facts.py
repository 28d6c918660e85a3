"""Proves what it can about dynamic sizes, and remembers it until the IR changes."""

from pdlpy.facts import linear, size_rules
from pdlpy.facts.contraction import contraction
from pdlpy.facts.linear import Sum
from pdlpy.facts.size_rules import Question, Rule
from pdlpy.facts.sizes import ANY_INDEX, ANY_SIZE, Number, Size
from pdlpy.ir.nodes import Op, Value


class SizeFacts:
    def __init__(self) -> None:
        self._answers: dict[Value, dict[int | None, Sum]] = {}
        self._askers: dict[Value, list[Value]] = {}

    def size(self, value: Value, dim: int) -> Number:
        known = self._answer((value, dim))
        if isinstance(known.bounds, int):
            return known.bounds
        return known.bounds._replace(identities=frozenset({known}))

    def operand_size(self, op: Op, index: int, dim: int) -> Number:
        """As `size`, but equal to the other sizes along the same loop of a contraction.

        Bounds stay with the operand that they were proved for, which is where IREE looks.
        """
        own = self.size(op._operands[index], dim)
        found = contraction(op) if isinstance(own, Size) else None
        if found is None or isinstance(own, int):
            return own
        layout = found.layout
        loops = [
            [self.size(op._operands[operand], at) for operand, at in layout.places(loop)]
            for loop in layout.loops
        ]
        identities, joined = own.identities, True
        while joined:
            joined = False
            for equals in loops:
                dynamic = [size.identities for size in equals if isinstance(size, Size)]
                if not all(map(identities.isdisjoint, dynamic)):
                    if len(dynamic) < len(equals):
                        return next(size for size in equals if isinstance(size, int))
                    joined |= not all(map(identities.issuperset, dynamic))
                    identities = identities.union(*dynamic)
        return own._replace(identities=identities)

    def forget(self, value: Value) -> list[Value]:
        """Drop all that was concluded from a value, and return the values that this concerns."""
        forgotten, pending = [], [value]
        while pending:
            value = pending.pop()
            if self._answers.pop(value, None) is not None:
                forgotten.append(value)
                pending += self._askers.pop(value, ())
        return forgotten

    def _answer(self, question: Question) -> Sum:
        open_rules: list[tuple[Question, Rule]] = []
        answer = self._begin(question, open_rules)
        while open_rules:
            (value, dim), rule = open_rules[-1]
            try:
                asked = rule.send(answer)  # type: ignore[arg-type]  # None starts a rule
            except StopIteration as stop:
                open_rules.pop()
                answer = stop.value or self._answers[value][dim]
                if dim is not None:
                    answer = linear.narrowed(answer, ANY_SIZE)
                self._answers[value][dim] = answer
            else:
                self._askers.setdefault(asked[0], []).append(value)
                answer = self._begin(asked, open_rules)
        assert answer is not None
        return answer

    def _begin(self, question: Question, open_rules: list[tuple[Question, Rule]]) -> Sum | None:
        value, dim = question
        answers = self._answers.setdefault(value, {})
        if dim in answers:
            return answers[dim]
        # Knowing nothing is the answer for a cycle, and for a rule that finds nothing.
        answers[dim] = linear.unknown(ANY_INDEX if dim is None else ANY_SIZE)
        if dim is None:
            open_rules.append((question, size_rules.scalar(value)))
            return None
        shape = value.type.shape if value.type else None
        if shape is None or not 0 <= dim < len(shape):
            return answers[dim]
        if (static := shape[dim]) is not None:
            answers[dim] = linear.constant(static)
            return answers[dim]
        open_rules.append((question, size_rules.dimension(value, dim, shape)))
        return None
