"""Lists with an item for each element of a constant. A proof follows one element, any one."""

from collections.abc import Iterator

import z3
from attrs import define

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.elementwise import holds_signless_integers
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.cases import (
    Cases,
    Guarded,
    Symbolic,
    SymbolicNumber,
    always,
    only_if,
    truth,
    when_true,
)
from pdlpy.proofs.verify.integers import SymbolicInt, lifted
from pdlpy.proofs.verify.numbers import as_number
from pdlpy.proofs.verify.semantics import scalars
from pdlpy.proofs.verify.semantics.formulas import all_of, any_of
from pdlpy.proofs.verify.semantics.scalars import TRUE, Formula, NotModelledError, Scalar


@define(eq=False, repr=False)
class SymbolicLanes(Symbolic):
    """`item` is the one that belongs to the element which is followed."""

    item: Cases
    shape: tuple[int | None, ...] | None

    def __iter__(self) -> Iterator[object]:
        raise NotModelledError("a loop over the elements of a constant is not modelled")

    def of_the_others(self) -> Formula:
        """Whatever is asked about the other elements, the answer may be yes or no."""
        return z3.FreshBool("others") if self.shape else TRUE

    def mapped(self, item: Cases) -> Cases:
        """A list has no value if one of its items has none."""
        there = [case for case in item if case.value is not None]
        has_value = TRUE if len(there) == len(item) else any_of(*(case.when for case in there))
        return only_if(all_of(has_value, self.of_the_others()), SymbolicLanes(there, self.shape))


def side_by_side(*attributes: object) -> Cases:
    numbers = [number for attribute in attributes if (number := as_number(attribute))]
    if len(numbers) < len(attributes) or len({number.type.shape for number in numbers}) > 1:
        raise NotModelledError("only numbers of one shape are modelled side by side")
    row = tuple(SymbolicNumber(number.scalar, number.type.dtype) for number in numbers)
    lanes = SymbolicLanes(always(row), numbers[0].type.shape)
    return only_if(lanes.of_the_others(), lanes)  # there may be too many


def _element(value: object, dtype: Type) -> Scalar | None:
    if isinstance(value, SymbolicInt) or type(value) is int:
        if not holds_signless_integers(dtype):
            return None
        return Scalar(lifted(value).low_bits(scalars.width(dtype)))
    if isinstance(value, SymbolicNumber) and value.type == dtype:
        return value.scalar
    if isinstance(value, Attribute) and value.type == dtype and (number := as_number(value)):
        return number.scalar
    raise NotModelledError("this element of a new constant is not modelled")


def from_elements(type_: Type, lanes: object) -> Cases:
    if not isinstance(lanes, SymbolicLanes) or lanes.shape != type_.shape:
        raise NotModelledError("only elements that keep their places are modelled")
    is_splat = lanes.of_the_others()
    elements = ((when, _element(value, type_.dtype)) for when, value in lanes.item)
    return [
        Guarded(when, scalar and SymbolicNumber(scalar, type_, is_splat))
        for when, scalar in elements
    ]


def all_true(lanes: object) -> Cases:
    if not isinstance(lanes, SymbolicLanes):
        raise NotModelledError("all(...) is not modelled")
    return truth(all_of(when_true(lanes.item), lanes.of_the_others()))
