"""The kinds of attribute that a definition can ask for, and how a custom form spells each."""

from attrs import evolve

from pdlpy.dialects.attribute_kinds.enums import Bits, Cases, Prefixed, PrefixedArray
from pdlpy.dialects.attribute_kinds.plain import (
    ANY_KIND,
    INTEGER,
    AttributeKind,
    Constrained,
    DenseArray,
    Flag,
    Number,
    Unit,
    array_text,
)
from pdlpy.dialects.attribute_kinds.spelling import kind_spelt, spells_a_kind
from pdlpy.dialects.signature import deferred
from pdlpy.dialects.type_rules import Constraint
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.records import frozen
from pdlpy.source import shorten

__all__ = [
    "ANY_KIND",
    "INTEGER",
    "AttributeDefinition",
    "AttributeKind",
    "Bits",
    "Cases",
    "Constrained",
    "DenseArray",
    "Flag",
    "Number",
    "Prefixed",
    "PrefixedArray",
    "Unit",
    "array_text",
    "element_of_result",
    "is_float_kind",
    "kind_spelt",
    "optional",
    "required",
    "spells_a_kind",
]


@frozen
class AttributeDefinition:
    """An attribute that belongs to the op itself, which MLIR calls inherent."""

    kind: AttributeKind = ANY_KIND
    required: bool = False
    default: str | None = None  # MLIR text, which stands in when the attribute is left out
    is_property: bool = False  # the generic form must have it in `<{...}>`, not in the dictionary
    condition: Constraint | None = None  # on its value, as that it is positive
    typed_like_result: bool = False  # a bare number is given the result's element type

    @property
    def description(self) -> str:
        if self.condition is None:
            return self.kind.description
        return f"{self.kind.description} that meets `{self.condition.description}`"

    def accepts(self, attribute: Attribute) -> bool:
        is_of_kind = self.kind.accepts(attribute)
        return is_of_kind and (self.condition is None or self.condition.accepts(attribute))

    def fault(self, key: str, attribute: Attribute) -> str | None:
        """Why an op cannot have this value, in words that follow its name."""
        if self.accepts(attribute):
            return None
        return f"needs {self.description} as {key}, not {shorten(attribute.text)}"


def is_float_kind(kind: AttributeKind) -> bool:
    """Whether it takes a float of some width, and no integer."""
    floats = any(kind.accepts(parse_attribute(f"1.0 : {dtype}")) for dtype in ("f32", "f64"))
    return floats and not any(
        kind.accepts(parse_attribute(f"1 : {dtype}")) for dtype in ("i32", "i64")
    )


def required(spelling: str = "", where: str = "") -> AttributeDefinition:
    return evolve(optional(spelling, where=where), required=True)


def optional(
    spelling: str = "", default: str | None = None, where: str = ""
) -> AttributeDefinition:
    condition = deferred(where) if where else None
    return AttributeDefinition(kind_spelt(spelling), default=default, condition=condition)


def element_of_result(where: str) -> AttributeDefinition:
    return evolve(required(where=where), typed_like_result=True)
