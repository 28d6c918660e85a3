"""What a rule knows of each op that it matches, and so what it may have overlooked.

`arith.addf(x, y)` matches an add that rounds upward too. A rewrite that was written without a
thought of rounding must leave that op alone. The driver refuses it there, and so `verify` need
not prove it there.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.hints import STARTS_FROM, telling_keys
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.rewriting import PLAIN_REWRITES
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Rule, terms_in
from pdlpy.rules.sorts import OP, VALUE
from pdlpy.rules.terms import subterms

_FEW_OPERANDS = 8  # no op that adds to something has it further back


class Awareness:
    """All that one rule asks about its ops, in its match or in its rewrite."""

    def __init__(self, rule: Rule) -> None:
        graph = rule.graph
        self.by_meaning = graph.meanings.keys()
        named = [asked.args[0] for asked, _ in graph.equalities if asked.builtin is fn.NAME]
        # A constraint's ops are not among the rule's own, but the rewrite relies on them alike.
        self.ops: Sequence[Term] = list(dict.fromkeys([*rule.ops, *named, *graph.meanings]))
        # The values that must be the same as another.
        self.tied = [side for side, _ in graph.equalities if side.sort.innermost is VALUE]
        self._in_rewrite = set(subterms(terms_in(rule.actions)))
        self._questions: dict[Term, list[Term]] = defaultdict(list)
        for question in subterms(_all_terms(rule)):
            for argument in () if question.builtin in PLAIN_REWRITES else question.args:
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
        return self.is_tied(op, index) or self.maker_of(op, index) is not None

    def is_tied(self, op: Term, index: int) -> bool:
        """Whether the rule asks that this operand is some other value, or hands it to Python."""
        return any(term.builtin is fn.SAME or term.calls_python for term in self._about(op, index))

    def maker_of(self, op: Term, index: int) -> Term | None:
        return next((term for term in self._about(op, index) if term.builtin is fn.DEFINER), None)

    def _about(self, op: Term, index: int) -> Iterator[Term]:
        operands = (question for question in self._questions[op] if _selects(question, index))
        return (question for operand in operands for question in self._questions[operand])

    def reads(self, op: Term, key: str) -> bool:
        read = (term for question in self._questions[op] for term in _keys_read(question))
        return any(not term.constant or term.value == key for term in read)

    def known_of(self, op: Term, name: str | None, definition: OpDefinition) -> Hashable:
        """Equal for two rules that are refused alike for what they overlook of this op."""
        read = frozenset(term for question in self._questions[op] for term in _keys_read(question))
        keys = tuple(self.overlooked_keys(op, name, definition)) if name else read
        asked = frozenset(
            question.builtin for question in self._questions[op] if op in self.by_meaning
        )
        has_addends = op in self.by_meaning or definition.written or name in STARTS_FROM or not name
        places = range(_FEW_OPERANDS) if has_addends else ()
        return keys, asked, tuple(self.looks_into(op, index) for index in places)

    def overlooked_keys(self, op: Term, name: str, definition: OpDefinition) -> Sequence[str]:
        """The attributes that could change the value of the op, and that the rule never reads."""
        keys = telling_keys(name, definition)
        if not keys or op in self.by_meaning:  # a meaning has functions for what they say
            return ()
        return [key for key in keys if not self.reads(op, key)]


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
