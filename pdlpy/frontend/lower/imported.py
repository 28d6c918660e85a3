"""Gives the rules of an included tuning spec or PDL file their priorities and names."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from pdlpy.frontend import syntax
from pdlpy.frontend.lower.expressions import Expressions
from pdlpy.frontend.lower.scope import Scope
from pdlpy.records import frozen
from pdlpy.rules.rule import PatternSet, Rule
from pdlpy.rules.sorts import INT


@frozen
class MlirFile:
    """Rules in MLIR text. Those of a tuning spec have an order, but no numbers of their own."""

    patterns: PatternSet
    is_list: bool


class Imported(NamedTuple):
    include: syntax.Include
    file: MlirFile
    phase: syntax.Span | None  # of the one that it is included in


@frozen
class Placed:
    """An import, with the name of its phase and the names that its priority can use."""

    include: syntax.Include
    file: MlirFile
    phase: str | None
    scope: Scope


def imported_rules(imports: Sequence[Placed], own_names: Collection[str]) -> Iterator[Rule]:
    taken = set(own_names)
    written = {rule.name for placed in imports for rule in placed.file.patterns.rules}
    floors: dict[str | None, int] = {}  # a phase's next list goes below this
    for placed in imports:
        include, phase, patterns = placed.include, placed.phase, placed.file.patterns
        priorities = [rule.priority for rule in patterns.rules] or [0]
        shift = 0
        if include.priority is not None:
            shift = Expressions().constant(include.priority, placed.scope, INT).value - min(
                priorities
            )
        elif placed.file.is_list:
            shift = floors.get(phase, 0) - 1 - max(priorities)
            floors[phase] = min(priorities) + shift
        for rule in patterns.rules:
            name, number = rule.name, 1
            while name in taken or (number > 1 and name in written):
                number += 1
                name = f"{rule.name}_{number}"
            taken.add(name)
            yield evolve(rule, name=name, priority=rule.priority + shift, phase=phase)
