"""What a rule mentions, from which `verify` knows which ops and types to try."""

from collections.abc import Iterator, Sequence

from pdlpy.dialects.registry import Catalog
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Rule, terms_in
from pdlpy.rules.sorts import BOOL
from pdlpy.rules.terms import subterms
from pdlpy.structure.awareness import Awareness
from pdlpy.structure.tests import names_asked, opened
from pdlpy.verifying.typings import (
    OF_TENSOR_DIALECTS,
    UNUSUAL,
    USUAL,
    dtypes_among,
    takes_only_tensors,
)

_SHIFTS = ("shl", "shr", "shift")
_WIDTHS = range(2, 1025)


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
        self.awareness = Awareness(rule)
        self.usual_dtypes = dtypes_among([*USUAL, *self.types])
        definitions = list(map(catalog.find, self.names))
        rules = [definition.value for definition in definitions if definition.value]
        has_tensor_ops = any(map(takes_only_tensors, definitions))
        self.shapes_may_differ = has_tensor_ops
        unusual = [*UNUSUAL, *(OF_TENSOR_DIALECTS if has_tensor_ops else ())]
        shifts = any(word in value.detail for value in rules for word in _SHIFTS)
        unusual += _telling_widths([*self.tests, *terms_in(rule.actions)], shifts)
        self.all_dtypes = dtypes_among([*self.usual_dtypes, *unusual])


def _telling_widths(terms: Sequence[Term], shifts: bool) -> list[Type]:
    """The integers on each side of the rule's own numbers, where those may stand for widths."""
    parts = list(subterms(terms))
    numbers = {
        n for n in _flattened([one.value for one in parts if one.constant]) if type(n) is int
    }
    widths = {abs(n).bit_length() + 1 for n in numbers if abs(n).bit_length() >= 128}
    widths |= {n + 1 for n in numbers if shifts and n >= 128}
    for part in parts:
        if part.sort is BOOL and any(side.builtin is fn.BITS for side in part.args):
            compared = [
                side.value for side in part.args if type(side.value) is int and side.constant
            ]
            widths |= {n + step for n in compared for step in (-1, 0, 1)}
    return [parse_type(f"i{width}") for width in sorted(widths) if width in _WIDTHS]


def _flattened(values: Sequence[object]) -> Iterator[object]:
    for value in values:
        if type(value) is tuple:
            yield from _flattened(value)
        else:
            yield value
