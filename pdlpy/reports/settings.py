"""Finds the options of a rule file that are not set, and whose patterns would match an op."""

from collections.abc import Iterator, Sequence

from pdlpy.ir.nodes import Op
from pdlpy.matcher.tree import Matcher
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError, plural


def hints(patterns: PatternSet, ops: Sequence[Op]) -> Iterator[str]:
    known = set(patterns.names)
    for name, value in dict.fromkeys(patterns.unused_settings):
        if patterns.reload is None or name in patterns.params:
            continue
        try:
            rules = patterns.reload({name: value}).rules
            added = [one for one in rules if one.name not in known and not one.switched_off]
            matcher, facts = Matcher(added), size_facts()
            count = sum(1 for op in ops if matcher.matches(op, facts)) if added else 0
        except PdlError:
            continue  # a fault in a part that is switched off must not stop this run
        if count:
            yield f"With -D {name}={value}, further patterns would match {plural(count, 'op')}."
