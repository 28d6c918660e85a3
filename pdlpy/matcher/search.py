"""Finds every match in a module, with its bindings, and changes nothing."""

from collections.abc import Iterator, Mapping
from typing import Any

from pdlpy.analysis.sizes.intervals import Size
from pdlpy.ir.module import Module
from pdlpy.ir.nodes import Op
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.tree import Matcher
from pdlpy.records import frozen
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.model import Unproved
from pdlpy.rules.rule import PatternSet


@frozen
class PatternMatch:
    """A pattern that matches at `op`. A size that is not known exactly is bound to None."""

    pattern: str
    priority: int
    op: Op
    bindings: Mapping[str, Any]
    phase: str | None = None


def find_all(patterns: PatternSet, module: Module) -> Iterator[PatternMatch]:
    """No phase is run, so the patterns of all phases are tried on the module as it is."""
    matcher, facts = patterns.derived(Matcher), size_facts()
    for op in module.walk(matcher.root_names):
        for rule, _, env in matcher.matches(op, facts):
            values = {name: evaluate(term, env) for name, term in rule.bindings.items()}
            known = {n: None if isinstance(v, Size | Unproved) else v for n, v in values.items()}
            yield PatternMatch(rule.name, rule.priority, op, known, rule.phase)
