"""Undefined behaviour."""

from pdlpy.dialects.attribute_kinds import optional
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.traits import Effects
from pdlpy.dialects.values import ValueRule

OPS = Dialect()

OPS.define(
    "poison",
    "-> result",
    "attr-dict [[ < $value > ]] : type(result)",
    attributes={"value": optional(default="#ub.poison")},
    effects=Effects.NONE,
    value=ValueRule("poison"),
)
