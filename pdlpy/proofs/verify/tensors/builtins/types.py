"""The built-ins on types and sizes, and which sizes a rule knows to be static."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors import integers as num
from pdlpy.proofs.verify.tensors.builtins.numbers import item_at
from pdlpy.proofs.verify.tensors.integers import Num, Sym, Truth, eq, every, le
from pdlpy.proofs.verify.tensors.sketch import Sketch
from pdlpy.proofs.verify.tensors.tensor import DTYPES, SHAPE, Tensor, is_a
from pdlpy.proofs.verify.tensors.view import Constant, Declared, declared_as
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.lists import rest, spliced
from pdlpy.rules.model import Builtin


class Types:
    """A type is a `Declared`. One with no container is a dtype."""

    def __init__(self, sketch: Sketch) -> None:
        self._sketch, self._path = sketch, sketch.path
        self._types: dict[Tensor, Declared] = {}
        # A proof is about sizes at run time. Where a rule reads them from a type, `?` differs.
        self._static: set[tuple[Declared, int]] = set()
        self._read: list[list[list[tuple[Declared, int]]]] = []  # in each, one list must be static

    def mark_static(self, type_: Declared | Type, *axis: Num) -> None:
        if isinstance(type_, Declared) and all(isinstance(one, int) for one in axis):
            self._static.update(self._sizes(type_, *axis))

    def _sizes(self, type_: Declared, *axis: Num) -> list[tuple[Declared, int]]:
        every_axis = range(len(type_.sizes))
        is_one = axis and isinstance(axis[0], int)
        return [(type_, at) for at in every_axis if not is_one or at == axis[0]]

    def reads(self, *types: Declared) -> None:
        """The rule is proved only if one of these types has no `?`."""
        self._read.append(list(map(self._sizes, types)))

    def is_known_static(self, type_: Declared) -> bool:
        return self._static.issuperset(self._sizes(type_))

    @property
    def reads_only_static_sizes(self) -> bool:
        return all(any(map(self._static.issuperset, options)) for options in self._read)

    def type_of(self, value: Tensor) -> Declared:
        if value.container == SHAPE:
            raise NotModelledError("the type of a shape is not modelled")
        if value not in self._types:
            self._types[value] = Declared(value.sizes, value.dtype, value.container)
            if value in self._sketch.static:
                self.mark_static(self._types[value])
        return self._types[value]

    def declared(self, type_: Declared | Type) -> Declared:
        if isinstance(type_, Declared):
            return type_
        found = declared_as(type_) if isinstance(type_, Type) else None
        if found is None or type_ != (
            Type.shaped("tensor", type_.shape, type_.dtype) if type_.container else type_
        ):
            raise NotModelledError(f"the type {type_} is not modelled")
        self.mark_static(found)
        return found

    def models(self) -> dict[Builtin, Callable[..., Any]]:
        def shape(value: Tensor, start: int) -> Any:
            return rest(value.sizes, start) if value.container else None

        def written_shape(value: Tensor, start: int) -> Any:
            self.reads(self.type_of(value))
            return shape(value, start)

        def with_dtype(type_: Any, dtype: Any) -> Declared | None:
            old, new = self.declared(type_), self.declared(dtype)
            return None if new.container else Declared(old.sizes, new.dtype, old.container)

        def exact(number: Num) -> bool:
            for value in (*self._sketch.inputs, *self._sketch.definers):
                if value.container == "tensor":
                    self.reads(self.type_of(value))
            return True

        return {
            fn.EXACT: exact,
            fn.TYPE_OF: self.type_of,
            fn.TYPES_OF: lambda values: tuple(map(self.type_of, values)),
            fn.ATTR_TYPE: self._type_of_constant,
            fn.DTYPE: lambda type_: Declared((), type_.dtype, None),
            fn.WITH_DTYPE: with_dtype,
            fn.CONTAINER: lambda type_: type_.container,
            fn.RANK: lambda type_: len(type_.sizes) if type_.container else None,
            fn.DIM: self._dim,
            fn.ELEMENTS: self._elements,
            fn.SIZE: lambda value, axis: item_at(self._path, value.sizes, axis),
            fn.OPERAND_SIZE: lambda op, at, axis: item_at(self._path, op.operands[at].sizes, axis),
            fn.SHAPE: shape,
            fn.OPERAND_SHAPE: lambda op, at, start: shape(op.operands[at], start),
            fn.WRITTEN_SHAPE: written_shape,
            fn.SHAPED: self._shaped,
            fn.BITS: self._bits,
            **{
                test: partial(
                    lambda asks, type_: not type_.container and is_a(type_.dtype, asks),
                    test.evaluate,
                )
                for test in (fn.IS_FLOAT, fn.IS_INTEGER)
            },
        }

    def _type_of_constant(self, value: Any) -> Declared:
        if not isinstance(value, Constant):
            raise NotModelledError("the type of this attribute is not modelled")
        return self.type_of(value.tensor)

    def _dim(self, type_: Any, axis: Num) -> Num | None:
        self._read.append([self._sizes(self.declared(type_), axis)])
        found: Num | None = item_at(self._path, self.declared(type_).sizes, axis)
        return found

    def _elements(self, type_: Declared) -> Num | None:
        self.reads(type_)
        return num.product(type_.sizes) if type_.container else None

    def _shaped(self, container: str, element: Any, *parts: Any) -> Declared | None:
        sizes, dtype = spliced(parts), self.declared(element)
        if (
            container != "tensor"
            or dtype.container
            or not all(isinstance(n, int | Sym) for n in sizes)
        ):
            raise NotModelledError("only tensors of known sizes are modelled")
        is_valid = self._path.decide(every(le(0, size) for size in sizes))
        return Declared(sizes, dtype.dtype) if is_valid else None

    def _bits(self, type_: Declared) -> Num | None:
        if type_.container or not self._path.decide(is_a(type_.dtype, lambda one: bool(one.bits))):
            return None
        return num.pick([dtype.bits or 0 for dtype in DTYPES], type_.dtype)

    def are_same(self, first: Declared | Type, second: Declared | Type) -> Truth:
        a, b = self.declared(first), self.declared(second)
        if self._path.is_possible(num.neg(num.same(a.sizes, b.sizes))):
            self.reads(a, b)
        is_alike = every([eq(a.dtype, b.dtype), num.same(a.sizes, b.sizes)])
        # Two tensors can also differ in their encodings.
        is_plain = self._path.new("truth") if a.container else True
        return a.container == b.container and every([is_alike, is_plain])
