"""Which values of their parameters two rule sets are compared under."""

from collections.abc import Iterator, Mapping, Sequence

from pdlpy.rules.parameters import assignments, open_choices, with_values
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError, suggestion


def given_to_each(sets: Sequence[PatternSet], given: Mapping[str, str]) -> list[PatternSet]:
    """Each value goes to the sets that declare its parameter."""
    declared = list(dict.fromkeys(name for pattern_set in sets for name in _declared(pattern_set)))
    for name in given:
        if name not in declared:
            cure = suggestion(name, declared) or f"; they have {', '.join(declared) or 'none'}"
            files = " nor ".join(pattern_set.name for pattern_set in sets)
            raise PdlError(f"neither {files} has a parameter '{name}'{cure}")
    return [
        with_values(pattern_set, {k: v for k, v in given.items() if k in _declared(pattern_set)})
        for pattern_set in sets
    ]


def _declared(patterns: PatternSet) -> list[str]:
    return [*patterns.params, *patterns.options]


def combinations(old: PatternSet, new: PatternSet) -> Iterator[tuple[PatternSet, PatternSet]]:
    """The sets as they are, then with each value that both list for a parameter left open."""
    first, second = open_choices(old), open_choices(new)
    common = {name: [v for v in first[name] if v in second.get(name, ())] for name in first}
    others = assignments({name: values for name, values in common.items() if values})
    yield old, new
    for chosen in others:
        if not all(chosen.items() <= pattern_set.params.items() for pattern_set in (old, new)):
            yield with_values(old, chosen), with_values(new, chosen)


def described(old: PatternSet, new: PatternSet) -> dict[str, str]:
    """The values that are not in doubt: one that differs between the sets is left out."""
    merged = old.params | new.params
    return {name: value for name, value in merged.items() if old.params.get(name, value) == value}
