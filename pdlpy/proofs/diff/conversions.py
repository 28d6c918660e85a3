"""Compares what two conversions declare beside their patterns."""

from collections.abc import Hashable, Iterator

from pdlpy.rules.rule import PatternSet
from pdlpy.rules.walks import CanonicalKeys


def declarations(phase: PatternSet) -> Hashable:
    """Two phases with equal ones do the same wherever their patterns do."""
    conversion = phase.conversion
    if conversion is None:
        return None
    lists = map(frozenset, (conversion.illegal, conversion.legal, conversion.retyped))
    casts = tuple(
        CanonicalKeys().of((tuple(test.term for test in rule.conditions), rule.actions))
        for rule in conversion.casts
    )
    return conversion.is_partial, conversion.types.key, *lists, casts


def examples_for(*phases: PatternSet) -> Iterator[str]:
    """Modules that may tell them apart: a value of each old type, passed on or used."""
    conversions = [phase.conversion for phase in phases if phase.conversion]
    for type_ in dict.fromkeys(one for each in conversions for one in each.types.examples):
        for use in "", f'  "example.use"(%x) : ({type_}) -> ()\n':
            yield f"func.func @f(%x: {type_}) -> ({type_}) {{\n{use}  return %x : {type_}\n}}\n"
