"""Varies the types and constants of an example, and tells which examples are valid IR."""

import re
from collections.abc import Iterable, Iterator
from itertools import cycle, product

from pdlpy.dialects.registry import FindDefinition, definition_of
from pdlpy.dialects.verify import Candidate
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.module import read_module
from pdlpy.ir.nodes import Op
from pdlpy.source import PdlError, Source

_CONSTANT = re.compile(r"(?<=value = )(-?\d+)(?:\.0)? : (i\d+|f\d+|index)\b")
_CHOSEN_TYPE = re.compile(r"(?<![a-wyz_.])[if](?:8|16|32|64)\b")
_MADE_UP_TYPE = re.compile(r"!test\.t\d+\b")
_OTHER_TYPES = "i32", "f32", "i8", "i64", "index", "i1"
_MOST_CONSTANTS = 3
_MOST_NUMBERS = 12


def with_real_types(text: str) -> str:
    """MLIR rejects the types that stand in an example where any would do."""
    for old, new in zip(dict.fromkeys(_MADE_UP_TYPE.findall(text)), cycle(("i32", "i64", "i16"))):
        text = re.sub(rf"{old}\b", new, text)
    return text


def variants(text: str, numbers: Iterable[int]) -> Iterator[str]:
    """The solver knows little of wrap-around, of floats, and of the types that new ops need.

    `numbers` are worth trying as constants.
    """
    tried = list(dict.fromkeys([0, 1, -1, 2, 3, 4, *numbers]))[:_MOST_NUMBERS]
    found = [*_with_other_types(text), *_with_other_constants(text, tried)]
    return (variant for variant in dict.fromkeys(found) if variant != text)


def _with_other_types(text: str) -> Iterator[str]:
    for old, new in product(dict.fromkeys(_CHOSEN_TYPE.findall(text)), _OTHER_TYPES):
        retyped = re.sub(rf"(?<![a-wyz_.]){old}\b", new, text)
        yield _CONSTANT.sub(lambda found: _spelt(int(found[1]), found[2]), retyped)


def _with_other_constants(text: str, numbers: list[int]) -> Iterator[str]:
    for found in list(_CONSTANT.finditer(text))[:_MOST_CONSTANTS]:
        type_ = found[2]
        bits = 64 if type_ == "index" else int(type_[1:])
        lowest = [-(1 << bits - 1)] if type_.startswith("i") and 0 < bits <= 64 else []
        for number in (*numbers, *lowest):
            yield text[: found.start()] + _spelt(number, type_) + text[found.end() :]


def _spelt(number: int, type_: str) -> str:
    return f"{number}{'.0' * type_.startswith('f')} : {type_}"


def is_valid(text: str, find: FindDefinition) -> bool:
    """As far as the definitions of its ops tell."""
    try:
        return all(map(_is_valid_op, read_module(Source(text, "<witness>"), find).walk()))
    except PdlError:
        return False


def _is_valid_op(op: Op) -> bool:
    definition, attributes = definition_of(op), op.attributes
    if attributes is None or not all(map(_fits_its_type, attributes.values())):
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


def _fits_its_type(attribute: Attribute) -> bool:
    written = re.fullmatch(r"(-?\d+) : (?:i(\d+)|index)", attribute.text)
    if written is None:
        return True
    number, bits = int(written[1]), int(written[2] or 64)
    return -(1 << bits) <= 2 * number < (2 << bits if written[2] else 1 << bits)
