"""What a rule uses up and what it makes, going by op names and counts alone."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import permutations
from math import inf
from typing import Any

from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import (
    Create,
    Erase,
    Loop,
    Replace,
    Rule,
    all_actions,
    is_python_rewrite,
    outlines,
    uses_rewriter,
)
from pdlpy.rules.terms import ROOT, make_term, subterms


class _Supply(Enum):
    """What a rule makes or needs, besides the ops of one name."""

    UNKNOWN_OP = auto()  # its name is computed, so it can feed any rule
    SOME_OP = auto()  # all that a rule needs if it takes any op, or keeps its root
    COPY = auto()  # of an outlined op


def renewable(rules: Sequence[Rule]) -> list[Rule]:
    """The rules that may never run out of ops.

    A rewrite erases or claims an op. So a rule can fire for ever only if others that do so keep
    making that op: in the graph of who supplies whom, it is on a cycle or downstream of one.
    """
    restructuring = list(filter(_changes_structure, rules))
    if not restructuring:
        return []
    import networkx  # slow to import, and tuning rules only annotate

    graph: networkx.DiGraph[Any] = networkx.DiGraph()
    for rule in restructuring:
        graph.add_edges_from((rule, made) for made in _supplied_by(rule))
        graph.add_edges_from((needed, rule) for needed in _feeding(rule))
    components = networkx.strongly_connected_components(graph)
    on_cycles = [node for component in components if len(component) > 1 for node in component]
    fed = {node for layer in networkx.bfs_layers(graph, on_cycles) for node in layer}
    return [rule for rule in restructuring if rule in fed]


def _supplied_by(rule: Rule) -> Iterator[str | _Supply]:
    for action in all_actions(rule.actions):
        if isinstance(action, Create) and action.name.constant:
            yield from (action.name.value, _Supply.SOME_OP)
        elif isinstance(action, Create) or is_python_rewrite(action):
            yield _Supply.UNKNOWN_OP
        elif outlines(action):
            yield _Supply.COPY


def _feeding(rule: Rule) -> Iterator[str | _Supply]:
    """Any one of these lets the rule fire again."""
    used_up = None if spares_its_root(rule) else rule.graph.root_names
    yield from used_up or ()
    if not used_up:
        yield _Supply.SOME_OP
    yield _Supply.UNKNOWN_OP
    if not is_outlining(rule):
        yield _Supply.COPY


def is_outlining(rule: Rule) -> bool:
    """Such a rule copies ops of any name, into a function where no rule like it matches."""
    return any(map(outlines, all_actions(rule.actions)))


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


def growth(rule: Rule) -> float:
    """At most how many ops the rule adds to the root's expression, written out as a tree."""
    made = 0
    values: list[Term] = []
    for action in all_actions(rule.actions):
        if isinstance(action, Loop) or uses_rewriter(action):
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
