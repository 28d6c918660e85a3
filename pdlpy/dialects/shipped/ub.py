"""Undefined behaviour."""

from pdlpy.dialects.attribute_kinds import optional
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.summaries import ValueRule
from pdlpy.dialects.traits import Effects

OPS = Dialect()

OPS.define(
    "poison",
    "-> result",
    "attr-dict [[ < $value > ]] : type(result)",
    attributes={"value": optional(default="#ub.poison")},
    effects=Effects.NONE,
    value=ValueRule("poison"),
)
