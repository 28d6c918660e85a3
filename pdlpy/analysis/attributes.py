"""The attributes that tell one op from another."""

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Op

# MLIR leaves this on a named linalg op that it has verified, and only the generic form shows it.
_CACHE_KEY = "linalg.memoized_indexing_maps"


def attributes_of(op: Op) -> dict[str, Attribute]:
    """The same in custom and in generic form."""
    return {key: value for key, value in (op.attributes or {}).items() if key != _CACHE_KEY}
