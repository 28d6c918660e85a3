"""The ways in which one solution can be written, and which of the modules are valid IR."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, product

from attrs import evolve

from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.verify import Candidate
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.nodes import Op
from pdlpy.ir.types import is_float, splat
from pdlpy.proofs.witness.facts import Blueprint, Facts, Unnamed
from pdlpy.proofs.witness.module import CONSTANT_KEY, Witness, write
from pdlpy.rules import builtins as fn
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.rules.sorts import OP
from pdlpy.source import PdlError

_VARIED_TYPES = "i8", "i16", "i32", "i64", "f16", "f32", "f64"
_OTHER_TYPES = "i32", "f32", "i8", "i64", "index", "i1"
_MOST_CONSTANTS = 3
_MOST_NUMBERS = 12
_STRAY_KEY = "test.other"  # with a dialect in its name, any op can have it


def as_solved(facts: Facts) -> Iterator[Blueprint]:
    """The plainest module, and then one in which nothing is equal by chance."""
    yield Blueprint(facts)
    yield Blueprint(facts, keeps_apart=True)


def with_unnamed_parts(facts: Facts) -> Iterator[Blueprint]:
    """A solution has only the attributes and operands that rules name, but they pass on others."""
    yield from as_solved(facts)
    ops = {part for fact in facts for part in fact if isinstance(part, Unnamed) and part.sort is OP}
    strays = {(fn.ATTR_OF, op, _STRAY_KEY): parse_attribute(str(op.number)) for op in ops}
    yield from as_solved(facts | strays)
    for op in sorted(ops, key=lambda op: op.number):
        if isinstance(count := facts.get((fn.OPERAND_COUNT, op), 0), int):
            yield from as_solved(facts | {(fn.OPERAND_COUNT, op): count + 1})


def with_real_types(facts: Facts) -> Iterator[Blueprint]:
    """For a module that is to be rewritten, where new ops must fit their definitions."""
    yield Blueprint(facts, has_real_types=True)


def variants(witness: Witness, numbers: Iterable[int]) -> Iterator[Witness]:
    """Each has one other dtype or one other constant, for which `numbers` are worth trying.

    The solver knows little of wrap-around, of floats, and of the types that new ops need.
    """
    seen = {witness.text}
    for blueprint in (*_with_other_types(witness), *_with_other_constants(witness, numbers)):
        try:
            variant = write(blueprint, witness.find)
        except (PdlError, UndecidedError):  # as where a constant does not fit its new type
            continue
        if variant.text not in seen:
            seen.add(variant.text)
            yield variant


def _with_other_types(witness: Witness) -> Iterator[Blueprint]:
    for old, new in product(witness.dtypes, map(parse_type, _OTHER_TYPES)):
        if witness.blueprint and old.text in _VARIED_TYPES:
            yield evolve(witness.blueprint, retyped={old: new})


def _with_other_constants(witness: Witness, numbers: Iterable[int]) -> Iterator[Blueprint]:
    if (blueprint := witness.blueprint) is None:
        return
    tried = list(dict.fromkeys([0, 1, -1, 2, 3, 4, *numbers]))[:_MOST_NUMBERS]
    for op, type_ in islice(witness.constants.items(), _MOST_CONSTANTS):
        bits = 64 if type_.text == "index" else type_.bits or 0
        lowest = [-(1 << bits - 1)] if not is_float(type_) and 0 < bits <= 64 else []
        for number in (*tried, *lowest):
            with suppress(PdlError):  # the number does not fit the type
                changed = {(fn.ATTR_OF, op, CONSTANT_KEY): parse_attribute(splat(number, type_))}
                yield evolve(blueprint, facts=blueprint.facts | changed)


def is_valid(witness: Witness) -> bool:
    """As far as the definitions of its ops tell."""
    try:
        return all(map(_is_valid_op, witness.read().walk()))
    except PdlError:
        return False


def _is_valid_op(op: Op) -> bool:
    definition, attributes = definition_of(op), op.attributes
    if attributes is None or any(map(_is_too_large_an_index, attributes.values())):
        return False
    traits = definition.traits
    if not definition.is_known or not (op.span and op.span.generic):
        return True
    if (traits.has_regions and not op.regions) or (traits.terminator and op is not op.block.last):
        return False
    ends = (block.last for region in op.regions for block in region.blocks)
    if traits.ends_with and any(last is None or last.name != traits.ends_with for last in ends):
        return False
    operands = [value.type for value in op.operands if value.type]
    results = [value.type for value in op.results if value.type]
    return Candidate(definition, operands, attributes).fault(results) is None


def _is_too_large_an_index(attribute: Attribute) -> bool:
    """The parser lets one wrap around, as it does an i64, but MLIR does not."""
    is_index = attribute.kind == "integer" and str(attribute.type) == "index"
    return is_index and attribute.value < 0 and not attribute.text.startswith("-")
