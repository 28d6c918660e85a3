"""The kinds of attribute that a definition can ask for, and how a custom form spells each."""

from typing import NamedTuple

from pdlpy.dialects.attribute_kinds.enums import Bits, Cases, Prefixed
from pdlpy.dialects.attribute_kinds.plain import (
    ANY_KIND,
    INTEGER,
    Alignment,
    AttributeKind,
    Constrained,
    DenseArray,
    Flag,
    Number,
    Unit,
    array_text,
)
from pdlpy.dialects.attribute_kinds.spelling import kind_spelt, spells_a_kind
from pdlpy.ir.literals.parse import parse_attribute

__all__ = [
    "ANY_KIND",
    "INTEGER",
    "Alignment",
    "AttributeDefinition",
    "AttributeKind",
    "Bits",
    "Cases",
    "Constrained",
    "DenseArray",
    "Flag",
    "Number",
    "Prefixed",
    "Unit",
    "array_text",
    "is_float_kind",
    "kind_spelt",
    "optional",
    "required",
    "spells_a_kind",
]


class AttributeDefinition(NamedTuple):
    """An attribute that belongs to the op itself, which MLIR calls inherent."""

    kind: AttributeKind = ANY_KIND
    required: bool = False
    default: str | None = None  # MLIR text, which stands in when the attribute is left out
    is_property: bool = False  # the generic form must have it in `<{...}>`, not in the dictionary


def is_float_kind(kind: AttributeKind) -> bool:
    """Whether it takes a float of some width, and no integer."""
    floats = any(kind.accepts(parse_attribute(f"1.0 : {one}")) for one in ("f32", "f64"))
    return floats and not any(kind.accepts(parse_attribute(f"1 : {one}")) for one in ("i32", "i64"))


def required(spelling: str = "") -> AttributeDefinition:
    return AttributeDefinition(kind_spelt(spelling), required=True)


def optional(spelling: str = "", default: str | None = None) -> AttributeDefinition:
    return AttributeDefinition(kind_spelt(spelling), default=default)
