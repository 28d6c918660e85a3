"""From the `ValueRule` in an op's definition to its formulas."""

from collections.abc import Callable
from functools import lru_cache

from pdlpy.dialects.definition import OpDefinition
from pdlpy.semantics.model import Instance, Semantics, Trace
from pdlpy.semantics.scalars import Scalar


def _constant(op: Instance, trace: Trace) -> list[Scalar]:
    assert op.constant is not None
    return [op.constant]


_FUNCTIONS: dict[str, Callable[[OpDefinition, str], Semantics]] = {
    "constant": lambda definition, key: Semantics(_constant, constant_key=key),
}


@lru_cache(maxsize=1024)
def semantics_of(definition: OpDefinition) -> Semantics | None:
    rule = definition.value
    return _FUNCTIONS[rule.function](definition, rule.detail) if rule else None
