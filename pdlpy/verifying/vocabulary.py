"""What a rule mentions, from which `verify` knows which ops and types to try."""

from collections.abc import Iterator, Sequence

from pdlpy.dialects.registry import Catalog
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type
from pdlpy.rules.rule import Rule, terms_in
from pdlpy.rules.terms import subterms
from pdlpy.structure.tests import names_asked, opened

_UNSIGNED = [parse_type(f"ui{bits}") for bits in (8, 16, 32, 64)]


class Vocabulary:
    """The op names, types and numbers that a rule mentions."""

    def __init__(self, rule: Rule, catalog: Catalog) -> None:
        searches, tests = opened(rule)
        self.sought = list(searches)
        self.tests = [*tests, *(test.term for test in rule.requires)]
        constants = list(_flattened([one.value for one in subterms(self.tests) if one.constant]))
        words = dict.fromkeys(one for one in constants if type(one) is str)
        self.names = [word for word in words if catalog.find(word).is_known]
        self.numbers = sorted({one for one in constants if type(one) is int})
        self.types = [one for one in constants if isinstance(one, Type)]
        self.types += [one.type for one in constants if isinstance(one, Attribute) and one.type]
        in_actions = [one.value for one in subterms(terms_in(rule.actions)) if one.constant]
        self.types += [one for one in _flattened(in_actions) if isinstance(one, Type)]
        self.fixed = names_asked(rule)
        self.names += [name for name in self.fixed.values() if name not in self.names]
        # StableHLO's ops take unsigned types too. These can refute a rule, but are not claimed.
        rules = (catalog.find(name).value for name in self.names)
        takes_unsigned = any(one and one.function == "stablehlo" for one in rules)
        named = {one.dtype for one in self.types}
        self.unlisted = [one for one in _UNSIGNED if takes_unsigned and one not in named]


def _flattened(values: Sequence[object]) -> Iterator[object]:
    for value in values:
        if type(value) is tuple:
            yield from _flattened(value)
        else:
            yield value
