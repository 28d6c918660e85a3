"""Rules out, without the solver, the pairs of patterns that want different constants."""

import operator
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from pdlpy.matcher.tree import question
from pdlpy.proofs.smt.prover import Pattern
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.meanings.table import MEANINGS
from pdlpy.rules.rule import Rule
from pdlpy.rules.terms import ROOT, make_term


def _along_loops(answers: dict[object, Sequence[object]]) -> dict[object, Sequence[object]]:
    """A loop's size is one number, whichever operand a rule reads it from."""
    found: dict[object, Sequence[object]] = {}
    for meaning in MEANINGS:
        for form in answers.get(make_term(meaning.form, ROOT), ()):
            assert isinstance(form, Nest)
            for loop in () if form.may_regroup else form.loops:
                places = meaning.functions.operand_places(form, loop)
                sizes = [make_term(fn.OPERAND_SIZE, ROOT, *place) for place in places]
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
    if names := rule.graph.root_names:
        answers["root name"] = names
    return answers


class Overlaps:
    """Sets of rules are bit masks, so a thousand exact shapes are told apart in a few steps."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._owners = [pattern for pattern in patterns for _ in pattern.over_approximation]
        self._asking: dict[object, int] = defaultdict(int)
        self._answering: dict[tuple[object, object], int] = defaultdict(int)
        for bit, rule in enumerate(
            rule for pattern in patterns for rule in pattern.over_approximation
        ):
            for asked, options in _answers(rule).items():
                self._asking[asked] |= 1 << bit
                for answer in options:
                    self._answering[asked, answer] |= 1 << bit

    def rivals(self, pattern: Pattern) -> list[Pattern]:
        """The other patterns that might match at the same op."""
        found = 0
        for rule in pattern.over_approximation:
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


class _Bounds(NamedTuple):
    """A pattern's tests, apart from its bounds on numbers, and how much each of those lets in."""

    others: Hashable
    room: tuple[int, ...]


def _bounds(pattern: Pattern) -> _Bounds:
    if pattern.under_approximation[1:] or pattern.unmodelled:
        return _Bounds(pattern.name, ())
    others: list[Hashable] = []
    room = []
    for test in pattern.under_approximation[0].tests:
        low, high = test.term.args if test.term.builtin in (fn.LE, fn.LT) else (test.term,) * 2
        if low.constant == high.constant or not all(
            type(n.value) is int for n in (low, high) if n.constant
        ):
            others.append(test.term)
        else:
            others.append((test.term.builtin, low.constant, high if low.constant else low))
            room.append(-low.value if low.constant else high.value)
    return _Bounds(tuple(others), tuple(room))


class Tiers:
    """Of patterns that differ only in their bounds, the widest match wherever the others do."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        families: dict[Hashable, int] = {}  # a number is quicker to hash than the tests
        self._bounds = {
            pattern.name: _Bounds(families.setdefault(others, len(families)), room)
            for pattern in patterns
            for others, room in [_bounds(pattern)]
        }

    def widest(self, patterns: Sequence[Pattern]) -> list[Pattern]:
        """A few that together match at the same ops as all of these."""
        kept: dict[Hashable, dict[str, tuple[int, ...]]] = defaultdict(dict)
        for pattern in patterns:
            others, room = self._bounds[pattern.name]
            tiers = kept[others]
            if not any(all(map(operator.ge, other, room)) for other in tiers.values()):
                wider = {
                    name: other
                    for name, other in tiers.items()
                    if any(map(operator.gt, other, room))
                }
                kept[others] = wider | {pattern.name: room}
        names = {name for tiers in kept.values() for name in tiers}
        return [pattern for pattern in patterns if pattern.name in names]
