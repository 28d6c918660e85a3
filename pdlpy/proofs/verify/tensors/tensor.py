"""A tensor as its sizes and a function from an index to an element, as in TensorRight.

An op's meaning makes its result's function from those of its operands:

    reverse(x).at([i])  =  x.at([size - 1 - i])

To run an op is to call that at every index. To prove something of it is to call it once, at an
unknown index. The meaning cannot tell which it is, since it leaves all elements to `Elements`.
"""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Any, Protocol, TypeAlias

from pdlpy.dialects.definition import OpDefinition
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.tensors.integers import Num, Truth, is_in
from pdlpy.records import frozen

Element: TypeAlias = Any
Index: TypeAlias = Sequence[Num]
At: TypeAlias = Callable[[Index], Element]
Combine: TypeAlias = Callable[[Element, Element], Element]
Step: TypeAlias = Callable[[Element, Index], Element]

DTYPES: list[Type] = []  # a dtype is its position here, so that a formula can choose one


def code_of(dtype: Type) -> int:
    if dtype not in DTYPES:
        DTYPES.append(dtype)
    return DTYPES.index(dtype)


def is_a(dtype: Num, test: Callable[[Type], bool]) -> Truth:
    return is_in(dtype, [code for code, type_ in enumerate(DTYPES) if test(type_)])


@frozen(eq=False)
class Tensor:
    """Or with no `container`, a plain number. A `!tosa.shape` has its numbers for `sizes`."""

    sizes: Sequence[Num]
    dtype: Num
    at: At
    container: str | None = "tensor"

    @property
    def rank(self) -> int:
        return len(self.sizes)


SHAPE = "!tosa.shape"


class Order(Enum):
    """In which the steps of a reduction are taken."""

    FIXED = auto()  # row-major
    ANY = auto()  # any, which changes at most how floats round
    OPEN = auto()  # any, which can change the result


@frozen(eq=False)
class Body:
    """A region, as a function of elements."""

    call: Callable[..., Element]
    order: Order = Order.OPEN  # of a reduction with it


@frozen
class Function:
    """An elementwise op. Each of `options` picks among `Semantics.options`, in their order."""

    name: str
    definition: OpDefinition
    options: tuple[Num, ...]
    dtypes: tuple[Num, ...]
    result: Num


class Elements(Protocol):
    def choose(
        self, condition: Truth, then: Callable[[], Element], otherwise: Callable[[], Element]
    ) -> Element: ...

    def apply(self, function: Function, operands: Sequence[Element]) -> Element: ...

    def number(self, number: Num | float, dtype: Num) -> Element: ...

    def constant(self, value: Attribute) -> At: ...

    def as_integer(self, element: Element) -> Num: ...

    def moved(self, index: Index, sizes: Sequence[Num], new_sizes: Sequence[Num]) -> Index:
        """The index that has the same place in row-major order."""

    def fold(
        self, start: Element, extents: Sequence[Num], step: Step, order: Order = Order.ANY
    ) -> Element:
        """Takes a step at each index, from `start`."""

    def reduce(self, start: Element, extents: Sequence[Num], term: At, body: Body) -> Element:
        """A fold whose steps give the body the value so far, and the term at the index."""

    def anything(self) -> At:
        """Elements that nothing fixes."""
