"""From the `ValueRule` in an op's definition to its formulas."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial

import z3

from pdlpy.dialects.definition import OpDefinition
from pdlpy.semantics import bits, casts, floats, functions, integers, stablehlo, tosa
from pdlpy.semantics.model import Compute, Instance, Semantics, Trace
from pdlpy.semantics.options import steered
from pdlpy.semantics.scalars import TRUE, Scalar, float_value, sort_of, width


def _constant(op: Instance, trace: Trace) -> list[Scalar]:
    assert op.constant is not None
    return [op.constant]


def _poison(op: Instance, trace: Trace) -> list[Scalar]:
    (dtype,) = op.result_types
    sort = sort_of(dtype)
    return [Scalar(float_value(0, dtype) if z3.is_fp_sort(sort) else z3.BitVecVal(0, sort), TRUE)]


def _own_width(op: Instance, trace: Trace) -> list[Scalar]:
    bit_count = width(op.result_types[0])
    return [Scalar(z3.BitVecVal(bit_count, bit_count))]


def _one_of(family: Mapping[str, Compute], definition: OpDefinition, name: str) -> Semantics:
    return steered(definition, family[name])


def _of_floats(definition: OpDefinition, name: str) -> Semantics:
    """In MLIR 22 only a cast has a rounding mode."""
    semantics = _one_of(floats.FUNCTIONS, definition, name)
    return semantics._replace(newer=frozenset(semantics.options.keys() & {"roundingmode"}))


_FUNCTIONS: dict[str, Callable[[OpDefinition, str], Semantics]] = {
    "constant": lambda definition, key: Semantics(_constant, constant_key=key),
    "poison": lambda definition, _: Semantics(_poison),
    "width": lambda definition, _: Semantics(_own_width),
    "select": lambda definition, _: Semantics(bits.select),
    "integer": partial(_one_of, integers.FUNCTIONS),
    "float": _of_floats,
    "cast": partial(_one_of, casts.FUNCTIONS),
    "function": partial(_one_of, functions.FUNCTIONS),
    "stablehlo": partial(_one_of, stablehlo.FUNCTIONS),
    "tosa": tosa.semantics,
}


@lru_cache(maxsize=1024)
def semantics_of(definition: OpDefinition) -> Semantics | None:
    rule = definition.value
    return _FUNCTIONS[rule.function](definition, rule.detail) if rule else None
