"""What a rewrite does, in a form that ignores names, places and the order of attributes."""

from collections.abc import Hashable, Sequence
from itertools import combinations

from attrs import evolve

from pdlpy.dialects.registry import FindDefinition
from pdlpy.dialects.traits import Effects
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.awareness import Awareness
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Action, Annotate, Create, Erase, Replace, Rule, all_actions
from pdlpy.rules.terms import ROOT, plain
from pdlpy.rules.walks import CanonicalKeys, merge_annotations, renumbered


@frozen
class Effect:
    """Two effects with one shape do the same wherever their values are the same."""

    attributes: frozenset[tuple[str, Term]]  # those that it sets on its root, if that is all
    shape: Hashable  # of any other rewrite, with a hole for each value; else None
    values: tuple[Term, ...]


NOTHING = Effect(frozenset(), None, ())


def for_solver(term: Term) -> Term:
    return renumbered(plain(term))


class EffectKeys(CanonicalKeys):
    """Canonical keys for what the solver cannot compare in one rule. The rest stays a term."""

    def __init__(self, rule: Rule, find: FindDefinition) -> None:
        super().__init__()
        self._find = find
        self._rule = rule
        self._holes: list[Term] | None = None  # while a shape is made, the values left out of it
        searches = (test.term for test in rule.tests if test.term.free_variables)
        self._searches = tuple(map(self.of_term, searches))

    def of(self, part: object) -> Hashable:
        if isinstance(part, Annotate | Create) and all(key.constant for key, _ in part.attributes):
            by_key = {str(key.value): (key, value) for key, value in part.attributes}
            part = evolve(part, attributes=tuple(by_key[key] for key in sorted(by_key)))
        return super().of(part)

    def of_term(self, term: Term) -> Hashable:
        if term.is_beyond_proof:
            return super().of_term(term)
        if self._holes is None:
            return for_solver(term)
        self._holes.append(for_solver(term))
        return term.sort

    def effect(self, actions: Sequence[Action]) -> Effect:
        actions = merge_annotations(actions, with_computed_keys=True)
        if not actions:
            return NOTHING
        first = actions[0]
        if len(actions) == 1 and isinstance(first, Annotate) and first.op is ROOT:
            entries = first.attributes
            are_plain = all(key.constant and not value.is_beyond_proof for key, value in entries)
            if are_plain and not first.passed_on:
                attributes = {key.value: for_solver(value) for key, value in entries}
                return Effect(frozenset(attributes.items()), None, ())
        self._holes = []
        steps = self.of(tuple(actions))
        values, self._holes = tuple(self._holes), None
        # A rewrite that changes ops also erases those of its match that it leaves unused.
        only_annotates = all(isinstance(action, Annotate) for action in all_actions(actions))
        matched = None if only_annotates else self._matched(actions)
        return Effect(frozenset(), (steps, matched, self._searches), values)

    def _matched(self, actions: Sequence[Action]) -> Hashable:
        """With all that decides where the rewrite is refused, beyond its tests and its actions."""
        rule = self._rule
        awareness, names = Awareness(rule), rule.graph.named
        known = frozenset(
            (self.of_term(op), awareness.known_of(op, names.get(op), self._find(names.get(op, ""))))
            for op in awareness.ops
        )
        removed = [
            action.op for action in all_actions(actions) if isinstance(action, Replace | Erase)
        ]
        accesses = [op for op in rule.written_order if op in removed and self._may_access(op)]
        order = frozenset(
            (self.of_term(first), self.of_term(second))
            for first, second in combinations(accesses, 2)
            if not (_feeds(first, second) or _feeds(second, first))
        )
        return frozenset(map(self.of_term, rule.ops)), known, order

    def _may_access(self, op: Term) -> bool:
        definition = self._find(self._rule.graph.name(op) or "")
        return definition.effects is not Effects.NONE or definition.traits.has_regions


def _feeds(maker: Term, user: Term) -> bool:
    """Whether the pattern reaches the first op through operands of the second."""
    while maker.builtin is fn.DEFINER and maker.args[0].builtin is fn.OPERAND:
        maker = maker.args[0].args[0]
        if maker is user:
            return True
    return False
