"""The built-ins on a constant whose elements are unknown."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.types import Type, is_float, is_integer
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors.integers import (
    Num,
    Sym,
    eq,
    every,
    inside,
    le,
    neg,
    product,
    same,
)
from pdlpy.proofs.verify.tensors.meanings import moves
from pdlpy.proofs.verify.tensors.path import Path
from pdlpy.proofs.verify.tensors.tensor import Element, Tensor, is_a
from pdlpy.proofs.verify.tensors.view import Constant, Declared, declared_as
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.libraries import arith
from pdlpy.rules.model import Builtin


class Constants:
    """A test forks the path. Where it holds, that is a fact about each element that is read."""

    def __init__(self, path: Path, declared: Callable[[Any], Declared]) -> None:
        self._path, self._declared, self._elements = path, declared, path.elements

    def call(self, builtin: Builtin, values: Sequence[Any]) -> Any:
        models: dict[Builtin, Callable[..., Any]] = {
            fn.IS_NUMBER: self._is_number,
            fn.SAME: self._same,
            fn.AS_ATTR: lambda constant: constant,
            fn.ITEM: self._item,
            fn.INT_OF: self._integer,
            arith.SPLAT: self._splat,
            arith.RESHAPED: self._reshaped,
            arith.SLICED: self._sliced,
        }
        if builtin not in models:
            raise NotModelledError("this use of a constant's elements is not modelled beside moves")
        return models[builtin](*values)

    def _is_splat(self, constant: Constant) -> bool:
        if constant.is_splat is None:
            constant.is_splat = self._path.among([True, False])
            if constant.is_splat:
                self._fill(constant, _first(constant.tensor))
        return constant.is_splat

    def _fill(self, constant: Constant, element: Element) -> None:
        self._elements.know(constant.tensor, lambda _: element)

    def _is_number(self, constant: Constant, number: Any) -> bool:
        if not isinstance(number, int | float | Sym):
            raise NotModelledError("a comparison with this number is not modelled")
        if not self._path.among([True, False]):
            return False
        if not isinstance(number, Sym):
            self._path.premises.append(neg(is_a(constant.tensor.dtype, partial(_lacks, number))))
        self._fill(constant, self._elements.number(number, constant.tensor.dtype))
        (constant.whole or constant).like = number
        return True

    def _same(self, first: Any, second: Any) -> bool:
        constant, other = (first, second) if isinstance(first, Constant) else (second, first)
        if isinstance(other, Attribute) and other.type and (declared := declared_as(other.type)):
            at = self._elements.constant(other)
            wanted = Tensor(declared.sizes, declared.dtype, at, declared.container)
        elif isinstance(other, Constant):
            wanted = other.tensor
        else:
            raise NotModelledError("a comparison with this attribute is not modelled")
        own = constant.tensor
        if constant is not other and not self._path.among([True, False]):
            return False
        is_alike = every([same(own.sizes, wanted.sizes), eq(own.dtype, wanted.dtype)])
        self._path.premises.append(is_alike)
        if own.rank == wanted.rank and constant is not other:
            self._elements.know(own, wanted.at)
            if isinstance(other, Constant):
                self._elements.know(wanted, own.at)
                other = other.whole or other
            (constant.whole or constant).like = other
        return True

    def _item(self, constant: Constant, position: Num) -> Constant | None:
        whole = constant.tensor
        if whole.rank != 1:
            raise NotModelledError("only the items of a flat constant are modelled")
        if not self._path.decide(inside([position], whole.sizes)):
            return None
        element = whole.at([position])
        return Constant(Tensor((), whole.dtype, lambda _: element, None), True, whole=constant)

    def _integer(self, constant: Constant) -> Num | None:
        is_whole = self._path.decide(is_a(constant.tensor.dtype, is_integer))
        if not (is_whole and self._is_splat(constant)):
            return None
        number = self._path.new("number")
        self._path.premises.append(eq(number, self._elements.as_integer(_first(constant.tensor))))
        (constant.whole or constant).like = number
        return number

    def _splat(self, constant: Constant, type_: Any) -> Constant | None:
        declared, old = self._declared(type_), constant.tensor
        if not (self._path.decide(eq(declared.dtype, old.dtype)) and self._is_splat(constant)):
            return None
        element = _first(old)
        return Constant(Tensor(declared.sizes, old.dtype, lambda _: element, declared.container))

    def _reshaped(self, constant: Constant, type_: Any) -> Constant | None:
        new, old = self._declared(type_), constant.tensor
        fits = every([eq(new.dtype, old.dtype), eq(product(new.sizes), product(old.sizes))])
        if not (self._path.decide(fits) and self._is_dense()):
            return None
        moved = self._elements.moved
        return Constant(
            Tensor(new.sizes, new.dtype, lambda i: old.at(moved(i, new.sizes, old.sizes)))
        )

    def _sliced(self, constant: Constant, starts: Any, sizes: Any, *more: Any) -> Constant | None:
        old = constant.tensor
        steps = more[0] if more else [1] * len(starts)
        if {len(starts), len(sizes), len(steps)} != {old.rank} or more[1:]:
            return None
        # Only what a valid slice needs is asked here. Where `sliced` asks more, it has no value.
        fits = every(le(0, number) for number in (*starts, *sizes))
        if not (self._path.decide(fits) and self._is_dense()):
            return None
        return Constant(Tensor(sizes, old.dtype, moves.sliced(old, starts, steps)))

    def _is_dense(self) -> bool:
        """A constant may also be a resource, or sparse."""
        return self._path.among([True, False])


def _first(tensor: Tensor) -> Element:
    return tensor.at([0] * tensor.rank)


def _lacks(number: float, dtype: Type) -> bool:
    """Whether no constant of a small float type is this number, as none of some is -0.0."""
    if not (is_float(dtype) and (dtype.bits or 0) <= 8):
        return False
    nearest = floats.round_to(dtype, float(number))
    return math.isnan(nearest) or math.copysign(1, nearest) != math.copysign(1, number)
