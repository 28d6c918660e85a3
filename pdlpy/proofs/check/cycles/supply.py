"""What a rule uses up and what it makes, going by op names and counts alone."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from math import inf

from pdlpy.matcher.tree import root_names
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Calling, Term
from pdlpy.rules.rule import (
    Action,
    Assign,
    Create,
    Erase,
    Loop,
    Replace,
    Rule,
    all_actions,
    outlines,
)
from pdlpy.rules.terms import ROOT, make_term, subterms


def renewable(rules: Sequence[Rule]) -> list[Rule]:
    """The rules that may never run out of ops.

    A rewrite erases or claims an op. So a rule can fire for ever only if others that do so keep
    making that op.
    """
    made = {rule: set(_names_made(rule)) for rule in rules}
    used_up = {rule: None if spares_its_root(rule) else root_names(rule) for rule in rules}
    kept = [rule for rule in rules if _changes_structure(rule)]
    while True:
        names = {name for rule in kept for name in made[rule]}
        are_copied = any(map(is_outlining, kept))
        supplied = [
            rule
            for rule in kept
            if None in names
            or (are_copied and not is_outlining(rule))
            or names.intersection(used_up[rule] or names)
        ]
        if len(supplied) == len(kept):
            return kept
        kept = supplied


def is_outlining(rule: Rule) -> bool:
    """Such a rule copies ops of any name, into a function where no rule like it matches."""
    return any(map(outlines, all_actions(rule.actions)))


def is_python_rewrite(action: Action) -> bool:
    if not isinstance(action, Assign) or outlines(action):
        return False
    called = (subterm.builtin for subterm in subterms([action.value]) if subterm.builtin)
    return any(builtin.calling is Calling.WITH_REWRITER for builtin in called)


def spares_its_root(rule: Rule) -> bool:
    """Whether it takes away only other ops, and so can fire at one root again."""
    taken = [
        action.op for action in all_actions(rule.actions) if isinstance(action, Replace | Erase)
    ]
    return bool(taken) and ROOT not in taken


def _changes_structure(rule: Rule) -> bool:
    actions = all_actions(rule.actions)
    return any(
        isinstance(action, Create | Replace | Erase) or is_python_rewrite(action)
        for action in actions
    )


def _names_made(rule: Rule) -> Iterator[str | None]:
    """None stands for any name."""
    for action in all_actions(rule.actions):
        if isinstance(action, Create):
            yield action.name.value if action.name.constant else None
        elif is_python_rewrite(action):
            yield None


def growth(rule: Rule) -> float:
    """At most how many ops the rule adds to the root's expression, written out as a tree."""
    made = 0
    values: list[Term] = []
    for action in all_actions(rule.actions):
        if isinstance(action, Loop) or outlines(action) or is_python_rewrite(action):
            return inf
        if isinstance(action, Create):
            made += 1
            values += action.operands
            if action.regions:
                return inf
        elif isinstance(action, Replace):
            values += action.values
    are_plain = all(value.builtin in (fn.RESULT, fn.RESULTS, fn.OPERAND) for value in values)
    sources = [_source(value) for value in values] if are_plain else []
    is_copied = any(first in subterms([other]) for first, other in permutations(sources, 2))
    if not are_plain or is_copied or spares_its_root(rule):
        return inf
    kept = [op for op in rule.ops if not set(sources).isdisjoint(subterms([op]))]
    return made + len(kept) - len(rule.ops)


def _source(value: Term) -> Term:
    return make_term(fn.DEFINER, value) if value.builtin is fn.OPERAND else value.args[0]
