"""The values that the parameters of a set of rules can take, and the set under each."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod

from pdlpy import limits
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError


def open_choices(patterns: PatternSet) -> dict[str, Sequence[str]]:
    """The values that the file lists for each parameter which the caller did not set."""
    return {
        parameter.name: parameter.choices
        for parameter in patterns.parameters
        if parameter.choices and not parameter.given
    }


def assignments(choices: Mapping[str, Sequence[str]]) -> Iterator[dict[str, str]]:
    """Each way to pick one value for each name. Too many are an error at once."""
    limit = limits.PARAMETER_COMBINATIONS
    if prod(map(len, choices.values())) > limit:
        raise PdlError(f"the parameters have more than {limit:,} combinations; fix some with -D")
    return (dict(zip(choices, values)) for values in product(*choices.values()))


def with_values(patterns: PatternSet, values: Mapping[str, str]) -> PatternSet:
    if not values or patterns.reload is None:
        return patterns
    # `reload` by itself keeps only the values that the first load was given.
    given = {
        parameter.name: parameter.value for parameter in patterns.parameters if parameter.given
    }
    return patterns.reload({**given, **values})


def as_flags(values: Mapping[str, str]) -> str:
    """Each with a space before it, to follow a command."""
    return "".join(f" -D {name}={value}" for name, value in values.items())
