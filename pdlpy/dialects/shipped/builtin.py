"""Modules, and the cast that stands in during a conversion."""

from pdlpy.dialects.attribute_kinds import optional
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.summaries import RunRule, Runs
from pdlpy.dialects.traits import Effects

OPS = Dialect()

OPS.define(
    "module",
    "->",
    "[[ $sym_name:symbol ]] attr-dict(attributes) region",
    attributes={"sym_visibility": optional("string")},
    only_prefixed=True,
    regions=1,
    isolated=True,
    symbol_table=True,
    affine_scope=True,
    needs_terminator=False,
    default_dialect="builtin",
    runs=RunRule(Runs.MODULE),
)
OPS.define(
    "unrealized_conversion_cast",
    "inputs* -> result* where some(result)",
    "[[ %inputs* : types(inputs) ]] to types(result) attr-dict",
    effects=Effects.NONE,
)
