"""What a rewrite does, in a form that ignores names, places and the order of attributes."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from attrs import evolve

from pdlpy.dialects.registry import FindDefinition
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Action, Annotate, Create, Erase, Replace, Rule, all_actions, parts_of
from pdlpy.rules.structure.awareness import Awareness
from pdlpy.rules.structure.tests import names_asked
from pdlpy.rules.terms import ROOT, plain
from pdlpy.source import Location


class Effect(NamedTuple):
    """Two effects with one shape do the same wherever their values are the same."""

    attributes: frozenset[tuple[str, Term]]  # those that it sets on its root, if that is all
    shape: Hashable  # of any other rewrite, with a gap for each value; else None
    values: tuple[Term, ...]


NOTHING = Effect(frozenset(), None, ())


class Shapes:
    """Describes the parts of one rule. Its variables are numbered as they are met."""

    def __init__(self, rule: Rule, find: FindDefinition) -> None:
        self._find = find
        self._numbers: dict[Term, int] = {}
        self._rule = rule
        searches = (test.term for test in rule.tests if test.term.variables)
        self._searches = tuple(map(self.of_term, searches))

    def of_term(self, term: Term, gaps: list[Term] | None = None) -> Hashable:
        """With `gaps`, the parts that the solver can compare are moved there."""
        if not term.late and gaps is not None:
            gaps.append(plain(term))
            return term.sort
        if not term.late:
            return plain(term)
        if term.builtin is None:
            return self._numbers.setdefault(term, len(self._numbers)), term.sort
        # Each load makes a new built-in for a Python function.
        called = getattr(term.builtin.evaluate, "__wrapped__", term.builtin)
        return id(called), term.sort, *(self.of_term(arg, gaps) for arg in term.args)

    def effect(self, actions: Sequence[Action]) -> Effect:
        actions = _joined(actions)
        if not actions:
            return NOTHING
        first = actions[0]
        if len(actions) == 1 and isinstance(first, Annotate) and first.op is ROOT:
            entries = first.attributes
            are_plain = all(key.constant and not value.late for key, value in entries)
            if are_plain and not first.passed_on:
                attributes = {key.value: plain(value) for key, value in entries}
                return Effect(frozenset(attributes.items()), None, ())
        gaps: list[Term] = []
        steps = self._of(tuple(actions), gaps)
        # A rewrite that changes ops also erases those of its match that it leaves unused.
        only_annotates = all(isinstance(action, Annotate) for action in all_actions(actions))
        matched = None if only_annotates else self._matched(actions)
        return Effect(frozenset(), (steps, matched, self._searches), tuple(gaps))

    def _matched(self, actions: Sequence[Action]) -> Hashable:
        """With all that decides where the rewrite is refused, beyond its tests and its actions."""
        rule = self._rule
        awareness, names = Awareness(rule), names_asked(rule)
        known = frozenset(
            (self.of_term(op), awareness.known_of(op, names.get(op), self._find(names.get(op, ""))))
            for op in awareness.ops
        )
        removed = [
            action.op for action in all_actions(actions) if isinstance(action, Replace | Erase)
        ]
        is_ordered = len(set(removed)) > 1 and any(op.variables for op in removed)
        order = tuple(self.of_term(op) for op in rule.written_order if is_ordered and op in removed)
        return frozenset(map(self.of_term, rule.ops)), known, order

    def _of(self, part: object, gaps: list[Term]) -> Hashable:
        if isinstance(part, Term):
            return self.of_term(part, gaps)
        if isinstance(part, Annotate | Create) and all(key.constant for key, _ in part.attributes):
            by_key = {str(key.value): (key, value) for key, value in part.attributes}
            part = evolve(part, attributes=tuple(by_key[key] for key in sorted(by_key)))
        if isinstance(part, Location):
            return None
        if parts := parts_of(part):
            return type(part), *(self._of(inner, gaps) for inner in parts)
        assert isinstance(part, Hashable)
        return part


def _joined(actions: Sequence[Action]) -> list[Action]:
    """PDL and tuning specs set one attribute at a time."""
    joined: list[Action] = []
    for action in actions:
        last = joined[-1] if joined else None
        if (
            isinstance(action, Annotate)
            and isinstance(last, Annotate)
            and last.op is action.op
            and not action.passed_on  # those would replace what the last one names
        ):
            joined[-1] = evolve(last, attributes=(*last.attributes, *action.attributes))
        else:
            joined.append(action)
    return joined
