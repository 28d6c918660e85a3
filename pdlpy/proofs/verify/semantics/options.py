"""The attributes that steer an op: every value that they can have, and how formulas ask of them."""

from collections.abc import Callable
from functools import cache
from itertools import combinations

from pdlpy.dialects.attribute_kinds import Cases, Prefixed, Unit
from pdlpy.dialects.definition import OpDefinition
from pdlpy.ir.attributes import Attribute, items_of, string_of
from pdlpy.ir.literals.parameters import FLAG_SETS
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.proofs.verify.semantics.formulas import first_that_holds
from pdlpy.proofs.verify.semantics.records import Compute, Instance, Semantics
from pdlpy.proofs.verify.semantics.scalars import FALSE, Formula

_FLAG_SETS = {"overflowFlags": "arith.overflow", "fastmath": "arith.fastmath"}
_FLAGS = (*_FLAG_SETS, "isExact", "nonNeg")
_MODES = ("roundingmode", "predicate", "pred", "comparison_direction", "compare_type")


def steered(definition: OpDefinition, compute: Compute, **more: str) -> Semantics:
    """With the flags and modes that the definition has. `more` spells the values of other keys."""
    spelt = {key: _spellings(definition, key) for key in (*_FLAGS, *_MODES)}
    spelt |= {key: texts.split() for key, texts in more.items()}
    options = {}
    for key, texts in spelt.items():
        if declared := definition.attributes.get(key):
            absent = [] if declared.required or declared.default else [None]
            options[key] = (*absent, *map(_parsed, texts))
    return Semantics(compute, options, frozenset(options.keys() & _FLAGS))


_parsed = cache(parse_attribute)


def _spellings(definition: OpDefinition, key: str) -> list[str]:
    if key not in definition.attributes:
        return []
    if key in _FLAG_SETS:
        flags = FLAG_SETS[_FLAG_SETS[key]].flags
        subsets = (subset for size in range(len(flags) + 1) for subset in combinations(flags, size))
        return [f"#{_FLAG_SETS[key]}<{','.join(subset) or 'none'}>" for subset in subsets]
    kind = definition.kind_of(key)
    if isinstance(kind, Cases):
        return [f"{number} : {kind.type}" for number in kind.numbers.values()]
    if isinstance(kind, Prefixed):
        return [kind.spell(case) for case in kind.cases]
    assert isinstance(kind, Unit)
    return ["unit"]


@cache
def _flags_in(attribute: Attribute | None) -> frozenset[str | None]:
    return frozenset(map(string_of, items_of(attribute) or ())) if attribute else frozenset()


def has_flag(op: Instance, key: str, flag: str) -> Formula:
    return (
        op.holds(key, lambda attribute: flag in _flags_in(attribute))
        if key in op.attributes
        else FALSE
    )


def is_present(op: Instance, key: str) -> Formula:
    return op.holds(key, lambda attribute: attribute is not None) if key in op.attributes else FALSE


def has_word(op: Instance, key: str, word: str) -> Formula:
    return (
        op.holds(key, lambda attribute: _word(op, key, attribute) == word)
        if key in op.attributes
        else FALSE
    )


def _word(op: Instance, key: str, attribute: Attribute | None) -> str:
    kind = op.definition.kind_of(key)
    word_for = kind.word_for if isinstance(kind, Cases) else string_of
    return (word_for(attribute) if attribute else None) or ""


def is_true(op: Instance, key: str) -> Formula:
    return op.holds(key, lambda attribute: bool(attribute and attribute.value))


def by_case(op: Instance, key: str, formula_for: Callable[[str], Formula]) -> Formula:
    """The formula for the word that an enum has. The word of an absent one is empty."""
    cases = [
        (when, formula_for(_word(op, key, attribute))) for when, attribute in op.attributes[key]
    ]
    return first_that_holds(cases[:-1], cases[-1][1])
