"""Runs a function on whole tensors. The value of each scalar op comes from `verify/semantics`."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, reduce
from itertools import product
from typing import Any, NamedTuple

import z3

from pdlpy.analysis.blocks import all_regions, ops_of
from pdlpy.dialects.registry import definition_of
from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute, items_of, number_of
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.ir.types import Type, is_float
from pdlpy.proofs.verify.decisions import DeadEndError
from pdlpy.proofs.verify.semantics import scalars
from pdlpy.proofs.verify.semantics.formulas import any_of
from pdlpy.proofs.verify.semantics.records import Alternative, Instance, Trace
from pdlpy.proofs.verify.semantics.scalars import (
    TRUE,
    Formula,
    IllTypedError,
    NotModelledError,
    Scalar,
)
from pdlpy.proofs.verify.semantics.table import results_of, semantics_of
from pdlpy.proofs.verify.tensors import integers
from pdlpy.proofs.verify.tensors.integers import Truth
from pdlpy.proofs.verify.tensors.meanings.table import meaning_of
from pdlpy.proofs.verify.tensors.tensor import (
    DTYPES,
    SHAPE,
    At,
    Body,
    Function,
    Index,
    Order,
    Step,
    Tensor,
    code_of,
)
from pdlpy.proofs.verify.tensors.view import View, declared_as

_MOST_ELEMENTS = 20_000  # of one tensor, and of the terms of one reduction


class Number(NamedTuple):
    """An element. With no `text`, the specification does not fix it."""

    text: str | None  # as Python writes it, which tells -0.0 from 0.0 and makes all NaNs one
    is_exact: bool = True  # if not, implementations differ in the last bits

    @property
    def value(self) -> int | float:
        assert self.text is not None
        return int(self.text) if self.text.lstrip("-").isdigit() else float(self.text)


OPEN = Number(None)


class _OpenIndexError(Exception):
    pass


def indices(sizes: Sequence[Any]) -> Iterator[tuple[int, ...]]:
    if math.prod(sizes) > _MOST_ELEMENTS:
        raise NotModelledError("a tensor is too large to run")
    return product(*map(range, sizes))


def number_as(number: float, dtype: Type) -> Number:
    if is_float(dtype):
        return Number(repr(floats.round_to(dtype, float(number))))
    least = -(1 << scalars.width(dtype) - 1) if scalars.is_signed(dtype) else 0
    fits = least <= number < least + (1 << scalars.width(dtype))
    return Number(repr(int(number))) if fits else OPEN


def tensor_of(type_: Type, numbers: Sequence[Number]) -> Tensor:
    """The numbers are in row-major order."""
    sizes = [size or 0 for size in type_.shape or ()]
    held: dict[Index, Number] = dict(zip(indices(sizes), numbers))
    return Tensor(sizes, code_of(type_.dtype), lambda index: held[tuple(index)], type_.container)


class Machine:
    """The `World` and the `Elements` in which all is known."""

    def __init__(self, inputs: Mapping[Value, Tensor]) -> None:
        self.values, self.elements = dict(inputs), self
        self.has_reduced = False

    def run(self, block: Block) -> list[Tensor]:
        """What its terminator is given. Raises DeadEndError at an op that is not valid."""
        *ops, last = ops_of(block)
        for op in ops:
            if op.opaque or len(op.results) != 1:
                raise NotModelledError(f"{op.name} has no semantics")
            try:
                self.values[op.results[0]] = self._result(op)
            except IllTypedError:
                raise DeadEndError from None
        return [self.values[value] for value in last.operand_list]

    def _result(self, op: Op) -> Tensor:
        definition, type_ = definition_of(op), op.results[0].type
        meaning = meaning_of(op.name, definition)
        operands = [self.values[value] for value in op.operand_list]
        regions = () if definition.body is not None else all_regions(op) or ()
        bodies = [self._body(region.blocks[0]) for region in regions]
        declared = declared_as(type_) if type_ else None
        found = meaning(
            View(self, op.name, definition, operands, op.attributes or {}, declared, bodies)
        )
        if found.container == SHAPE:
            return found
        held: dict[Index, Number] = {
            index: _unless_open(found.at, index) for index in indices(found.sizes)
        }
        return Tensor(found.sizes, found.dtype, lambda index: held[tuple(index)], found.container)

    def _body(self, block: Block) -> Body:
        @cache
        def call(*elements: Number) -> Any:
            for argument, element in zip(block.arguments, elements):
                assert argument.type is not None
                self.values[argument] = tensor_of(argument.type, [element])
            return self.run(block)[0].at(())

        first, *rest = ops_of(block)
        is_plain = len(rest) == 1 and list(rest[0].operand_list) == list(first.results)
        takes_both = set(first.operand_list) == set(block.arguments)
        commutes = is_plain and takes_both and definition_of(first).traits.commutative
        return Body(call, Order.ANY if commutes else Order.OPEN)

    def require(self, truth: Truth) -> None:
        if not truth:
            raise DeadEndError

    def decide(self, truth: Truth) -> bool:
        return bool(truth)

    def expect(self, truth: Truth) -> None:
        self.require(truth)

    def assume(self, truth: Truth, assumption: str) -> None:
        if not truth:
            raise NotModelledError(f"it is modelled only if {assumption}")

    def only_value(self, number: Any) -> int:
        return int(number)

    def integer(self, number: int) -> int:
        return number

    def choose(
        self, condition: Truth, then: Callable[[], Any], otherwise: Callable[[], Any]
    ) -> Any:
        return then() if condition else otherwise()

    def apply(self, function: Function, operands: Sequence[Number]) -> Number:
        if any(operand.text is None for operand in operands):
            return OPEN
        found = _computed(function, *(operand.text for operand in operands))
        if all(operand.is_exact for operand in operands):
            return found
        # A comparison or a cast to an integer could turn the last bit into any difference.
        return Number(found.text, False) if is_float(_dtype(function.result)) else OPEN

    def number(self, number: Any, dtype: Any) -> Number:
        return number_as(number, DTYPES[dtype])

    def constant(self, value: Attribute) -> At:
        def at(index: Sequence[Any]) -> Number:
            found: Attribute | None = value
            for position in index:
                if found and not number_of(found):
                    found = (items_of(found) or ())[position : position + 1][0]
            number = found and number_of(found)
            if number is None or number.type is None or (number.type.bits or 0) > 64:
                raise NotModelledError("this constant is not modelled")
            return number_as(number.value, number.type)

        return at

    def as_integer(self, element: Number) -> int:
        if element.text is None:
            raise _OpenIndexError
        return int(element.value)

    def moved(
        self, index: Sequence[Any], sizes: Sequence[Any], new_sizes: Sequence[Any]
    ) -> list[int]:
        place: Any = integers.linear(index, sizes)
        return [place // math.prod(new_sizes[n + 1 :]) % size for n, size in enumerate(new_sizes)]

    def anything(self) -> At:
        return lambda _: OPEN

    def fold(
        self, start: Number, extents: Sequence[Any], step: Step, order: Order = Order.ANY
    ) -> Number:
        places = list(indices(extents))
        self.has_reduced = True
        if places and order is Order.OPEN:
            return OPEN
        found: Number = reduce(step, places, start)
        return found

    def reduce(self, start: Number, extents: Sequence[Any], term: At, body: Body) -> Number:
        return self.fold(start, extents, lambda so_far, k: body.call(so_far, term(k)), body.order)


def _unless_open(at: At, index: Sequence[int]) -> Any:
    try:
        return at(index)
    except _OpenIndexError:
        return OPEN


def _dtype(code: Any) -> Type:
    return DTYPES[int(code)]


def scalar_of(text: str, dtype: Type) -> Scalar:
    if is_float(dtype):
        return Scalar(scalars.float_value(float(text), dtype))
    return Scalar(z3.BitVecVal(int(text), scalars.sort_of(dtype)))


def result_of(
    function: Function,
    options: Sequence[int],
    operands: Sequence[Scalar],
    dtypes: Sequence[Type],
    dtype: Type,
    trace: Trace,
) -> Scalar:
    semantics = semantics_of(function.definition)
    assert semantics is not None
    attributes = {
        key: [Alternative(TRUE, choices[position])]
        for (key, choices), position in zip(semantics.options.items(), options)
    }
    instance = Instance(function.name, function.definition, operands, dtypes, [dtype], attributes)
    try:
        (result,) = results_of(instance, trace)
    except z3.Z3Exception:  # an implied body can mix types that its ops cannot
        raise IllTypedError(f"{function.name} does not take these types") from None
    return result


def is_open(result: Scalar, trace: Trace) -> Formula:
    """Whether the specification leaves it open."""
    gaps = (gap.when for gap in trace.gaps)
    return any_of(result.poison, *trace.undefined, *trace.licences.values(), *gaps)


@lru_cache(maxsize=100_000)
def _computed(function: Function, *texts: str) -> Number:
    dtypes, dtype, trace = list(map(_dtype, function.dtypes)), _dtype(function.result), Trace()
    if any(scalars.width(one) > 64 and is_float(one) for one in (*dtypes, dtype)):
        return OPEN
    options: Sequence[Any] = function.options
    result = result_of(function, options, list(map(scalar_of, texts, dtypes)), dtypes, dtype, trace)
    value = result.value
    for use in reversed(trace.applications):
        arguments = [z3.simplify(argument) for argument in use.arguments]
        if not all(z3.is_fp_value(one) or z3.is_bv_value(one) for one in arguments):
            return OPEN
        value = z3.substitute(value, (use.result, use.evaluate(arguments)))
    value = z3.simplify(value)
    if not z3.is_false(z3.simplify(is_open(result, trace))) or not (
        z3.is_fp_value(value) or z3.is_bv_value(value)
    ):
        return OPEN
    is_exact = all(use.is_exact for use in trace.applications)
    return Number(repr(scalars.number_in(value, dtype)), is_exact)
