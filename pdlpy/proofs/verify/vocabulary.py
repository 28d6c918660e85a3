"""What a rule mentions, from which `verify` knows which ops and types to try."""

from collections.abc import Iterable, Iterator, Sequence

from pdlpy.dialects.registry import Catalog
from pdlpy.dialects.summaries import ValueRule
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.typings import (
    OF_TENSOR_DIALECTS,
    UNUSUAL,
    USUAL,
    dtypes_among,
    takes_only_tensors,
)
from pdlpy.rules import builtins as fn
from pdlpy.rules.awareness import Awareness
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Rule, terms_in
from pdlpy.rules.terms import subterms

_SHIFTS = ("shl", "shr", "shift")
_CONVERSIONS = ("itofp", "fpto", "convert")
_JUST_BELOW_A_FLOAT = tuple(map(parse_type, ["i7", "i15", "i31", "i63"]))
_WIDTHS = range(2, 1025)


class Vocabulary:
    """The op names, types and numbers that a rule mentions."""

    def __init__(self, rule: Rule, catalog: Catalog) -> None:
        self.sought = list(rule.graph.searches)
        self.tests = [*rule.graph.tests, *(test.term for test in rule.requires)]
        constants = _constants_in(self.tests)
        words = dict.fromkeys(constant for constant in constants if type(constant) is str)
        self.names = [word for word in words if catalog.find(word).is_known]
        self.numbers = sorted({constant for constant in constants if type(constant) is int})
        self.types = [constant for constant in constants if isinstance(constant, Type)]
        self.types += [
            constant.type
            for constant in constants
            if isinstance(constant, Attribute) and constant.type
        ]
        in_actions = _constants_in(terms_in(rule.actions))
        self.types += [type_ for type_ in in_actions if isinstance(type_, Type)]
        self.types += rule.conversion.types.examples if rule.conversion else ()
        self.fixed = rule.graph.named
        self.names += [name for name in self.fixed.values() if name not in self.names]
        self.awareness = Awareness(rule)
        self.usual_dtypes = dtypes_among([*USUAL, *self.types])
        definitions = list(map(catalog.find, self.names))
        rules = [definition.value for definition in definitions if definition.value]
        has_tensor_ops = any(map(takes_only_tensors, definitions))
        self.shapes_may_differ = has_tensor_ops
        unusual = [*UNUSUAL, *(OF_TENSOR_DIALECTS if has_tensor_ops else ())]
        shifts = any(word in value.detail for value in rules for word in _SHIFTS)
        unusual += telling_widths([*self.tests, *terms_in(rule.actions)], shifts)
        if any(_compares_two_widths(part) for part in subterms(self.tests)) and _converts(rules):
            unusual += _JUST_BELOW_A_FLOAT
        self.all_dtypes = dtypes_among([*self.usual_dtypes, *unusual])


def telling_widths(terms: Sequence[Term], shifts: bool) -> list[Type]:
    """Integer types whose widths are boundary cases for the numbers that the rule mentions."""
    numbers = {n for n in _constants_in(terms) if type(n) is int}
    widths = {abs(n).bit_length() + 1 for n in numbers if abs(n).bit_length() >= 128}
    widths |= {n + 1 for n in numbers if shifts and n >= 128}
    for part in subterms(terms):
        # `8` also matches the -8 of an i4, and a new constant of 8 is that.
        number = _literal_in(part)
        if number is not None:
            widths.add(number.bit_length() if number > 0 else (~number).bit_length() + 1)
        if any(side.builtin is fn.BITS for side in part.args):
            compared = [
                side.value for side in part.args if type(side.value) is int and side.constant
            ]
            widths |= {n + step for n in compared for step in (-1, 0, 1)}
    return [parse_type(f"i{width}") for width in sorted(widths) if width in _WIDTHS]


def _literal_in(part: Term) -> int | None:
    """An integer that is compared with an attribute, or that is to be one."""
    held = part.args[1].value if part.builtin is fn.IS_NUMBER else part.value
    if isinstance(held, Attribute) and held.is_plain_number:
        held = held.value
    elif part.builtin is not fn.IS_NUMBER:
        return None
    return held if type(held) is int else None


def _compares_two_widths(part: Term) -> bool:
    def has_a_width(side: Term) -> bool:
        return any(inner.builtin is fn.BITS for inner in subterms([side]))

    return part.builtin in (fn.LE, fn.LT) and all(map(has_a_width, part.args))


def _converts(rules: Sequence[ValueRule]) -> bool:
    """Whether an op converts between integers and floats. A wider float may hold fewer digits."""
    return any(word in rule.detail for rule in rules for word in _CONVERSIONS)


def _constants_in(terms: Iterable[Term]) -> list[object]:
    return list(_flattened([part.value for part in subterms(terms) if part.constant]))


def _flattened(values: Sequence[object]) -> Iterator[object]:
    for value in values:
        if type(value) is tuple:
            yield from _flattened(value)
        else:
            yield value
