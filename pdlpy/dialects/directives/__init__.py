"""The words of a format that read a special notation, found by their name."""

from importlib import import_module

from pdlpy.dialects.directives import common
from pdlpy.dialects.directives.pieces import Notation

# Only these may be written without brackets. Any other bare word of a format is literal text.
BARE_NAMES = frozenset(common.NOTATIONS) - {"all-types"}
# A directive such as `affine-indices(...)` is in the module that its name begins with.
_FAMILIES = ("affine", "memref", "stablehlo", "torch", "tosa", "vector")


def notation_named(name: str) -> Notation | None:
    """Imports a module only when a format first needs it."""
    if name in common.NOTATIONS:
        return common.NOTATIONS[name]
    family = name.partition("-")[0]
    module = import_module(f"{__name__}.{family if family in _FAMILIES else 'structure'}")
    found: Notation | None = module.NOTATIONS.get(name)
    return found
