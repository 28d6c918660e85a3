"""Tells a pattern that is dead from one that waits for an op which the compiler makes later."""

from collections.abc import Collection, Sequence

from pdlpy.matcher.tree import root_names
from pdlpy.rules.rule import PatternSet, Rule


def awaited_op(rule: Rule, patterns: PatternSet, models: Sequence[Collection[str]]) -> str | None:
    """The rule's root, if these models are too early to have it. Each is the names of its ops."""
    origins = {name: patterns.catalog.find(name).made_from for name in root_names(rule) or ()}
    if not origins or not all(origins.values()):
        return None
    has_early = any(origin in names for names in models for origin in origins.values())
    has_late = any(name in names for names in models for name in origins)
    return next(iter(origins)) if has_early or not has_late else None
