"""From the `ValueRule` in an op's definition to its formulas."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial

import z3
from attrs import evolve

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.summaries import ValueRule
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics import (
    bits,
    casts,
    floats,
    functions,
    integers,
    small_floats,
    stablehlo,
    tosa,
)
from pdlpy.proofs.verify.semantics.formulas import uninterpreted
from pdlpy.proofs.verify.semantics.options import steered
from pdlpy.proofs.verify.semantics.records import Compute, Gap, Instance, Semantics, Trace
from pdlpy.proofs.verify.semantics.scalars import (
    TRUE,
    IllTypedError,
    Scalar,
    float_value,
    sort_of,
    width,
)
from pdlpy.proofs.verify.semantics.small_floats import is_emulated
from pdlpy.rules.builtins.bitwise import INDEX_BITS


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


# These hand a value on as it is, so it needs no rounding.
_MOVES = {
    *(ValueRule("constant", key) for key in ("value", "values")),
    *(ValueRule("float", f"{kind}f") for kind in ("maximum", "minimum", "maxnum", "minnum")),
    *(ValueRule(function) for function in ("poison", "select")),
    *(
        ValueRule(*rule)
        for rule in (("cast", "bitcast"), ("stablehlo", "bitcast_convert"), ("tosa", "identity"))
    ),
}
_FUNCTIONS: dict[str, Callable[[OpDefinition, str], Semantics]] = {
    "constant": lambda definition, key: Semantics(_constant, constant_key=key),
    "poison": lambda definition, _: Semantics(_poison),
    "width": lambda definition, _: Semantics(_own_width),
    "select": lambda definition, _: Semantics(bits.select),
    "integer": partial(_one_of, integers.FUNCTIONS),
    "float": partial(_one_of, floats.FUNCTIONS),
    "cast": partial(_one_of, casts.FUNCTIONS),
    "function": partial(_one_of, functions.FUNCTIONS),
    "stablehlo": partial(_one_of, stablehlo.FUNCTIONS),
    "tosa": tosa.semantics,
}


@lru_cache(maxsize=1024)
def semantics_of(definition: OpDefinition) -> Semantics | None:
    rule = definition.value
    return _FUNCTIONS[rule.function](definition, rule.detail) if rule else None


def results_of(op: Instance, trace: Trace, index_bits: int = INDEX_BITS) -> list[Scalar]:
    """An `index` is held in 64 bits. On a narrower target, those repeat its sign."""
    semantics = semantics_of(op.definition)
    assert semantics is not None
    if index_bits == INDEX_BITS:
        results = semantics.compute(op, trace)
    else:
        narrow = semantics.compute(_with_narrow_index(op, index_bits), trace)
        results = [_resized(*result, INDEX_BITS) for result in zip(narrow, op.result_types)]
    if not any(map(is_emulated, op.result_types)) or op.definition.value in _MOVES:
        return list(results)
    return [_in_its_type(op, trace, *result) for result in zip(results, op.result_types)]


def _resized(scalar: Scalar, dtype: Type, size: int) -> Scalar:
    is_index = dtype.text == "index"
    return evolve(scalar, value=integers.resized(scalar.value, size, True)) if is_index else scalar


def as_index(scalar: Scalar, dtype: Type, index_bits: int) -> Scalar:
    """Any value, as one that such a target can have."""
    return _resized(_resized(scalar, dtype, index_bits), dtype, INDEX_BITS)


def _with_narrow_index(op: Instance, size: int) -> Instance:
    def narrowed(types: Sequence[Type]) -> list[Type]:
        return [parse_type(f"i{size}") if dtype.text == "index" else dtype for dtype in types]

    return evolve(
        op,
        operands=[_resized(*operand, size) for operand in zip(op.operands, op.operand_types)],
        operand_types=narrowed(op.operand_types),
        result_types=narrowed(op.result_types),
        constant=op.constant and _resized(op.constant, op.result_types[0], size),
    )


def _in_its_type(op: Instance, trace: Trace, result: Scalar, dtype: Type) -> Scalar:
    if not is_emulated(dtype):
        return result
    if not z3.is_fp(result.value):
        raise IllTypedError(f"{op.name} gives no float")
    mode = floats.rounding_of(op)
    value = small_floats.rounded(result.value, dtype, mode)
    is_open = small_floats.is_unspecified(result.value, dtype, mode)
    if is_open is not None:
        trace.gaps.append(Gap(is_open, f"{dtype} has no value for this result of {op.name}"))
        bits = uninterpreted(f"to {dtype}", [result.value], z3.BitVecSort(width(dtype)))
        value = z3.If(is_open, small_floats.from_bits(bits, dtype), value)
    return Scalar(value, result.poison)
