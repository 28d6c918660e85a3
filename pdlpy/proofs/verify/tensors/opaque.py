"""Elements of which a proof knows only where they come from. So it holds for every dtype, exactly.

An input is an unknown function of the index, and an elementwise op one of its operands, unless
`values` knows better. A reduction is a new unknown, of which `reductions` has the lemmas.

A reshape goes by way of the place in row-major order. `place` and `digit` undo each other, which
settles most rules with no product of two unknowns.
"""

import math
from collections.abc import Callable, Sequence
from itertools import count

from pdlpy.ir.attributes import Attribute, number_of
from pdlpy.ir.types import is_integer
from pdlpy.proofs.verify.tensors.integers import (
    Num,
    Sym,
    Truth,
    eq,
    every,
    formula_of,
    implies,
    inside,
    is_in,
    ite,
    le,
    linear,
    product,
    same,
    some,
    unknown,
)
from pdlpy.proofs.verify.tensors.reductions import Fold, Reductions, Sum
from pdlpy.proofs.verify.tensors.tensor import (
    DTYPES,
    At,
    Body,
    Element,
    Function,
    Index,
    Order,
    Step,
    Tensor,
    code_of,
)


class Opaque:
    def __init__(self) -> None:
        self.computed: dict[str, None] = {}  # the ops whose values it does not know
        self.calls: dict[int, tuple[Function, Sequence[Element]]] = {}  # by their formulas' ids
        self.numbers: dict[Sym, tuple[float, Num]] = {}  # each that is known, and its dtype
        self.has_unknown_numbers = False
        self.compared: dict[tuple[Element, Element], Truth] = {}  # with what is claimed of each
        self._facts: list[Truth] = []
        self._definitions: list[Truth] = []
        self._reads: dict[tuple[Index, Sequence[Num]], None] = {}
        self._known: list[tuple[Tensor, At]] = []
        self._reductions = Reductions(self._fresh, self.compare)
        self._serials, self._reshapes = count(), False

    def _fresh(self) -> Num:
        return unknown(f"any {next(self._serials)}")

    def read(self, name: str, index: Index, sizes: Sequence[Num]) -> Element:
        self._reads[tuple(index), tuple(sizes)] = None
        return unknown(name, *index)

    def know(self, tensor: Tensor, at: At) -> None:
        """It has these elements."""
        self._known.append((tensor, at))

    @property
    def has_folds(self) -> bool:
        return bool(self._reductions.folds)

    def compare(self, first: Element, second: Element) -> Truth:
        self.compared[first, second] = eq(first, second)
        return eq(first, second)

    def refines(self, new: Element, old: Element) -> Truth:
        claim = some([eq(old, new), unknown("refines", new, old, is_truth=True)])
        return self.compared.setdefault((old, new), claim)

    def choose(
        self, condition: Truth, then: Callable[[], Element], otherwise: Callable[[], Element]
    ) -> Element:
        if isinstance(condition, bool):
            return then() if condition else otherwise()
        return ite(condition, then(), otherwise())

    def apply(self, function: Function, operands: Sequence[Element]) -> Element:
        self.computed[function.name] = None
        kind = *function.options, *function.dtypes, function.result
        result = unknown(function.name, *kind, *operands)
        self.calls[result.formula.get_id()] = function, operands
        if function.definition.traits.commutative and len(operands) == 2:
            self._facts.append(eq(result, unknown(function.name, *kind, *operands[::-1])))
        return result

    def number(self, number: Num | float, dtype: Num) -> Element:
        if isinstance(number, float):
            if not number.is_integer() or (number == 0 and math.copysign(1, number) < 0):
                self.numbers[element := unknown(f"number {number}", dtype)] = number, dtype
                return element
            number = int(number)
        element = unknown("number", number, dtype)
        if isinstance(number, int):
            self.numbers[element] = number, dtype
        else:
            self.has_unknown_numbers = True
        fits = some(
            every([eq(dtype, code), le(0, number), le(number, (1 << bits - 1) - 1)])
            for code, one in enumerate(DTYPES)
            if is_integer(one) and (bits := one.bits or 0) > 1
        )
        self._facts.append(
            implies(some([eq(number, 0), fits]), eq(self.as_integer(element), number))
        )
        return element

    def constant(self, value: Attribute) -> At:
        number = number_of(value)
        if number is None or number.type is None or (number.type.bits or 0) > 64:
            return lambda index: unknown(f"constant {value}", *index)
        element = self.number(number.value, code_of(number.type))
        return lambda _: element

    def as_integer(self, element: Element) -> Num:
        return unknown("integer", element)

    def moved(self, index: Index, sizes: Sequence[Num], new_sizes: Sequence[Num]) -> Index:
        self._reshapes = True
        place = self._place(index, sizes)
        found = _digits(place, new_sizes)
        is_back = every([inside(found, new_sizes), eq(self._place(found, new_sizes), place)])
        self._facts.append(implies(inside([place], [product(new_sizes)]), is_back))
        return found

    def _place(self, index: Index, sizes: Sequence[Num]) -> Num:
        place = unknown("place", *index, *sizes) if index[1:] else linear(index, sizes)
        undone = every([inside([place], [product(sizes)]), same(_digits(place, sizes), index)])
        self._facts.append(implies(inside(index, sizes), undone))
        self._definitions.append(eq(place, linear(index, sizes)))
        return place

    def anything(self) -> At:
        name = f"anything {next(self._serials)}"
        return lambda index: unknown(name, *index)

    def fold(
        self, start: Element, extents: Sequence[Num], step: Step, order: Order = Order.ANY
    ) -> Element:
        return self._added(Fold(self._fresh(), start, extents, step, order is Order.FIXED))

    def reduce(self, start: Element, extents: Sequence[Num], term: At, body: Body) -> Element:
        def step(so_far: Element, index: Index) -> Element:
            return body.call(so_far, term(index))

        pair = self._fresh(), self._fresh()
        call = self.calls.get(formula_of(body.call(*pair)).get_id())
        if not (call and call[0].definition.traits.commutative and set(call[1]) == set(pair)):
            return self.fold(start, extents, step)
        return self._added(Sum(self._fresh(), start, extents, step, False, term, body.call))

    def _added(self, fold: Fold) -> Element:
        self._reductions.folds.append(fold)
        self._facts.append(implies(is_in(0, fold.extents), eq(fold.result, fold.start)))
        return fold.result

    def facts(self, is_thorough: bool, regroups: bool = False) -> list[Truth]:
        """All that is true of the elements so far. Thorough ones prove more, and are slower."""
        lemmas = self._reductions.lemmas(is_thorough, regroups)
        for tensor, at in self._known * 2:  # one may be known by way of another
            for index in dict.fromkeys([(), *(index for index, _ in self._reads)]):
                if len(index) == tensor.rank:
                    is_known = eq(tensor.at(index), at(index))
                    self._facts.append(implies(inside(index, tensor.sizes), is_known))
        for index, sizes in self._reads if self._reshapes else ():
            self._place(index, sizes)
        return list(dict.fromkeys([*lemmas, *self._facts, *self._definitions * is_thorough]))


def _digits(place: Num, sizes: Sequence[Num]) -> Index:
    if len(sizes) == 1:
        return [place]
    return [unknown(f"digit {axis}", place, *sizes) for axis in range(len(sizes))]
