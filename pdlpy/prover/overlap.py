"""Rules out, without the solver, the pairs of patterns that want different constants."""

from collections import defaultdict
from collections.abc import Sequence

from pdlpy.matcher.tree import question, root_names
from pdlpy.meanings import MEANINGS
from pdlpy.meanings.nest import Nest
from pdlpy.prover.proofs import Pattern
from pdlpy.rules import builtins as fn
from pdlpy.rules.rule import Rule
from pdlpy.rules.terms import ROOT, term


def _along_loops(answers: dict[object, Sequence[object]]) -> dict[object, Sequence[object]]:
    """A loop's size is one number, whichever operand a rule reads it from."""
    found: dict[object, Sequence[object]] = {}
    for meaning in MEANINGS:
        for form in answers.get(term(meaning.form, ROOT), ()):
            assert isinstance(form, Nest)
            for loop in () if form.may_regroup else form.loops:
                places = meaning.functions.operand_places(form, loop)
                sizes = [term(fn.OPERAND_SIZE, ROOT, *place) for place in places]
                if given := [answers[size] for size in sizes if size in answers]:
                    found[sizes[0]] = given[0]
    return found


def _answers(rule: Rule) -> dict[object, Sequence[object]]:
    answers: dict[object, Sequence[object]] = {}
    for test in rule.tests:
        if not (test.term.variables or test.term.constant):
            asked, answer = question(test.term)
            answers[asked] = [answer]
    answers |= _along_loops(answers)
    if names := root_names(rule):
        answers["root name"] = names
    return answers


class Overlaps:
    """Sets of rules are bit masks, so a thousand exact shapes are told apart in a few steps."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._owners = [pattern for pattern in patterns for _ in pattern.rules]
        self._asking: dict[object, int] = defaultdict(int)
        self._answering: dict[tuple[object, object], int] = defaultdict(int)
        for bit, rule in enumerate(rule for pattern in patterns for rule in pattern.rules):
            for asked, options in _answers(rule).items():
                self._asking[asked] |= 1 << bit
                for answer in options:
                    self._answering[asked, answer] |= 1 << bit

    def rivals(self, pattern: Pattern) -> list[Pattern]:
        """The other patterns that might match at the same op."""
        found = 0
        for rule in pattern.rules:
            compatible = (1 << len(self._owners)) - 1
            for asked, options in _answers(rule).items():
                agreeing = ~self._asking[asked]
                for answer in options:
                    agreeing |= self._answering[asked, answer]
                compatible &= agreeing
            found |= compatible
        rivals = {}
        while found:
            owner = self._owners[(found & -found).bit_length() - 1]
            rivals[owner.name] = owner
            found &= found - 1
        return [rival for rival in rivals.values() if rival is not pattern]
