"""What examining an op gives: the meaning that it has, or why it only looks as if it had."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from pdlpy.ir.nodes import Op, Value
from pdlpy.records import frozen
from pdlpy.rules.meanings.nest import Nest, OperandDim


@frozen
class Dimension:
    value: Value
    dim: int

    def __iter__(self) -> Iterator[Any]:
        return iter((self.value, self.dim))


Extent = Dimension | int
Factor = Sequence[Extent]  # extents that are all equal
Products = Sequence[Sequence[Factor]]  # the count of multiply-adds, as a sum of products


class Sliding(NamedTuple):
    """How a convolution's windows move. None stands for what is not a constant."""

    strides: tuple[int, ...] | None
    dilations: tuple[int, ...] | None
    padding: tuple[int, ...] | None  # before and after, for each window


@frozen
class Found:
    """What an op is found to compute."""

    form: Nest
    values: Sequence[Value]  # one for each of the layout's maps
    casts: tuple[str, ...] = ()  # how each input is widened
    # For a value whose dimensions are not the layout's, as where groups lie in one with channels.
    regrouped: Mapping[int, Sequence[Extent]] = MappingProxyType({})
    order: str | None = None  # the letters of its loops, if it has another order than the layout
    sliding: Sliding | None = None
    bias: Value | None = None  # what the products are added to: a bias, or an accumulator
    masked: bool | None = False
    scale: Value | None = None  # of attention's scores, if an operand gives it

    def extents(self, operand: int) -> Sequence[Extent]:
        return self.regrouped.get(operand) or dimensions(self.values[operand])

    def extent(self, place: OperandDim) -> Extent:
        own = self.regrouped.get(place.operand)
        return own[place.dim] if own else Dimension(self.values[place.operand], place.dim)

    def along(self, loop: int) -> Factor:
        return list(map(self.extent, self.form.places(loop)))

    @property
    def products(self) -> Products:
        return [list(map(self.along, loops)) for loops in self.form.products]

    def tied_dimensions(self) -> list[list[tuple[Value, int]]]:
        """For each loop, the dimensions that lie along it, whose sizes are therefore equal."""
        return [
            [(extent.value, extent.dim) for extent in extents if isinstance(extent, Dimension)]
            for extents in map(self.along, self.form.loops)
        ]

    def shapes_fit(self) -> bool:
        sizes: dict[object, int] = {}
        for operand, axes in enumerate(self.form.maps):
            own = self.regrouped.get(operand)
            shape = list(map(written, own)) if own else shape_of(self.values[operand])
            if len(shape) != len(axes):
                return False
            for axis, size in zip(axes, shape):
                if size is not None and sizes.setdefault(axis, size) != size:
                    return False
        return True


@frozen
class LookAlike:
    """An op that is near to a meaning, but does not match."""

    reason: str
    products: Products | None = None  # given if its work is clear all the same
    is_work: bool = True  # False if coverage has no cause to mention it


Examined = Found | LookAlike | None
NO_RANK = LookAlike("its types do not give the ranks of its operands")
MISFIT = LookAlike("its operands' shapes do not fit its indexing maps")


def shape_of(value: Value) -> Sequence[int | None]:
    type_ = value.type
    return (type_.shape if type_ else None) or ()


def are_ranked(*values: Value) -> bool:
    return all(value.type and value.type.shape is not None for value in values)


def dimensions(value: Value) -> list[Dimension]:
    return [Dimension(value, dim) for dim in range(len(shape_of(value)))]


def written(extent: Extent) -> int | None:
    """None for a `?`."""
    return extent if isinstance(extent, int) else shape_of(extent.value)[extent.dim]


def product_of(*extents: Extent) -> Products:
    return [[[extent] for extent in extents]]


def of_two_inputs(examine: Callable[[Op], Examined]) -> Callable[[Op], Examined]:
    """For an op with no accumulator. `examine` is given it if inputs and result have ranks."""

    def checked(op: Op) -> Examined:
        if len(op.operand_list) < 2 or len(op.results) != 1:
            return None
        return examine(op) if are_ranked(*op.operand_list[:2], *op.results) else NO_RANK

    return checked
