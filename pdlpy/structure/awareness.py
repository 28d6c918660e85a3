"""What a rule knows of each op that it matches, and so what it may have overlooked.

`arith.addf(x, y)` matches an add that rounds upward too. A rewrite that was written without a
thought of rounding must leave that op alone. The driver refuses it there, and so `verify` need
not prove it there.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.hints import telling_keys
from pdlpy.meanings import meaning_asked
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Rule, terms_in
from pdlpy.rules.sorts import OP, VALUE
from pdlpy.rules.terms import subterms
from pdlpy.structure.tests import opened


class Awareness:
    """All that one rule asks about its ops, in its match or in its rewrite."""

    def __init__(self, rule: Rule) -> None:
        _, tests = opened(rule)
        asked = [test.args[0] for test in tests if test.builtin in (fn.SAME, fn.PRESENT)]
        self.by_meaning = {question.args[0] for question in asked if meaning_asked(question)}
        named = [question.args[0] for question in asked if question.builtin is fn.NAME]
        # A constraint's ops are not among the rule's own, but the rewrite relies on them alike.
        self.ops: Sequence[Term] = list(dict.fromkeys([*rule.ops, *named, *self.by_meaning]))
        sides = (test.args[0] for test in tests if test.builtin is fn.SAME)
        self.tied = [side for side in sides if side.sort.innermost is VALUE]  # to another value
        self._in_rewrite = set(subterms(terms_in(rule.actions)))
        self._questions: dict[Term, list[Term]] = defaultdict(list)
        for question in subterms(_all_terms(rule)):
            for argument in question.args:
                self._questions[argument].append(question)

    def asks(self, subject: Term, spelling: str) -> bool:
        """Whether it calls this function on the subject, or hands the subject to Python."""
        return any(
            question.calls_python or question.builtin.wording.spelling == spelling
            for question in self._questions[subject]
            if question.builtin
        )

    def passes_on(self, op: Term, index: int) -> bool:
        """Whether the rewrite has a name for this operand. Another may hold the same value."""
        return any(
            question.calls_python or _selects(question, index)
            for question in self._questions[op]
            if question in self._in_rewrite
        )

    def looks_into(self, op: Term, index: int) -> bool:
        """Whether the rule asks what makes this operand, or that it is some other value."""
        operands = (question for question in self._questions[op] if _selects(question, index))
        asked = (question for operand in operands for question in self._questions[operand])
        return any(one.builtin in (fn.DEFINER, fn.SAME) or one.calls_python for one in asked)

    def overlooked_keys(self, op: Term, name: str, definition: OpDefinition) -> Sequence[str]:
        """The attributes that could change the value of the op, and that the rule never reads."""
        keys = telling_keys(name, definition)
        if not keys or op in self.by_meaning:  # a meaning has functions for what they say
            return ()
        read = [key for question in self._questions[op] for key in _keys_read(question)]
        if not all(key.constant for key in read):
            return ()
        return [key for key in keys if all(key != other.value for other in read)]


def _all_terms(rule: Rule) -> Iterator[Term]:
    yield from (test.term for test in rule.conditions)
    yield from rule.bindings.values()
    yield from terms_in(rule.actions)


def _keys_read(question: Term) -> Sequence[Term]:
    """A term that is not a constant stands for any key."""
    if question.calls_python:
        return [argument for argument in question.args if argument.sort is OP]
    keys = question.builtin.keys if question.builtin else None
    return question.args[keys] if keys else ()


def _selects(question: Term, index: int) -> bool:
    if question.builtin not in (fn.OPERAND, fn.OPERANDS, fn.OPERAND_GROUP):
        return False
    start = question.args[1].value if question.args[1].constant else index
    return bool(start == index if question.builtin is fn.OPERAND else start <= index)
