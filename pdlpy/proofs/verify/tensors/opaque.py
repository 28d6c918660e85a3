"""Elements of which a proof knows only where they come from. So it holds for every dtype, exactly.

An input is an unknown function of the index, and an elementwise op one of its operands, unless
`values` knows better. Two things need more than that, and get facts that are true of them:

- A reshape goes by way of the place in row-major order. `place` and `digit` undo each other, which
  settles most rules with no product of two unknowns.
- A reduction is a new unknown. Two are equal if their starts and their steps are. "For all steps"
  is the premise of that lemma, so one unknown index can stand for the one that differs.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, count, permutations

from pdlpy.ir.attributes import Attribute, number_of
from pdlpy.proofs.verify.tensors.integers import (
    Num,
    Sym,
    Truth,
    eq,
    every,
    implies,
    inside,
    is_in,
    ite,
    linear,
    product,
    same,
    unknown,
)
from pdlpy.proofs.verify.tensors.tensor import (
    At,
    Element,
    Function,
    Index,
    Order,
    Step,
    Tensor,
    code_of,
)
from pdlpy.records import frozen

_NESTING = 2  # of the reductions that are related to each other


@frozen
class _Fold:
    result: Num
    start: Num
    extents: Sequence[Num]
    step: Step
    is_ordered: bool


class Opaque:
    def __init__(self) -> None:
        self.computed: dict[str, None] = {}  # the ops whose values it does not know
        self.calls: dict[int, tuple[Function, Sequence[Element]]] = {}  # by their formulas' ids
        self.numbers: dict[Sym, tuple[float, Num]] = {}  # each that is known, and its dtype
        self.compared: dict[tuple[Element, Element], None] = {}
        self._facts: list[Truth] = []
        self._definitions: list[Truth] = []
        self._reads: dict[tuple[Index, Sequence[Num]], None] = {}
        self._known: list[tuple[Tensor, At]] = []
        self._folds: list[_Fold] = []
        self._serials, self._reshapes = count(), False

    def _fresh(self) -> Num:
        return unknown(f"any {next(self._serials)}")

    def read(self, name: str, index: Index, sizes: Sequence[Num]) -> Element:
        self._reads[tuple(index), tuple(sizes)] = None
        return unknown(name, *index)

    def know(self, tensor: Tensor, at: At) -> None:
        """It has these elements."""
        self._known.append((tensor, at))

    def compare(self, first: Element, second: Element) -> Truth:
        self.compared[first, second] = None
        return eq(first, second)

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
        self._facts.append(implies(eq(number, 0), eq(self.as_integer(element), 0)))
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
        self._folds.append(_Fold(self._fresh(), start, extents, step, order is Order.FIXED))
        self._facts.append(implies(is_in(0, extents), eq(self._folds[-1].result, start)))
        return self._folds[-1].result

    def facts(self, is_thorough: bool) -> list[Truth]:
        """All that is true of the elements so far. Thorough ones prove more, and are slower."""
        before = len(self._folds)
        lemmas = list(self._lemmas(self._folds[:], is_thorough, _NESTING))
        del self._folds[before:]
        for tensor, at in self._known * 2:  # one may be known by way of another
            for index in dict.fromkeys([(), *(index for index, _ in self._reads)]):
                if len(index) == tensor.rank:
                    is_known = eq(tensor.at(index), at(index))
                    self._facts.append(implies(inside(index, tensor.sizes), is_known))
        for index, sizes in self._reads if self._reshapes else ():
            self._place(index, sizes)
        return list(dict.fromkeys([*lemmas, *self._facts, *self._definitions * is_thorough]))

    def _lemmas(self, folds: Sequence[_Fold], is_thorough: bool, depth: int) -> Iterator[Truth]:
        for fold in folds if is_thorough else ():
            alone = fold.step(fold.start, [0] * len(fold.extents))
            yield implies(every(eq(n, 1) for n in fold.extents), eq(fold.result, alone))
        for first, second in combinations(folds, 2) if depth else ():
            axes = range(max(len(first.extents), len(second.extents)))
            may_reorder = is_thorough and not (first.is_ordered or second.is_ordered)
            if first.is_ordered != second.is_ordered:
                continue
            for order in permutations(axes) if may_reorder and len(axes) <= 4 else [axes]:
                before = len(self._folds)
                yield implies(
                    self._are_alike(first, second, order), eq(first.result, second.result)
                )
                yield from self._lemmas(self._folds[before:], is_thorough, depth - 1)

    def _are_alike(self, first: _Fold, second: _Fold, order: Sequence[int]) -> Truth:
        """The one with fewer loops gets more, of one turn each."""
        ours, theirs = (
            [*fold.extents, *[1] * len(order)][: len(order)] for fold in (first, second)
        )
        index, so_far = [self._fresh() for _ in order], self._fresh()
        own = first.step(so_far, index[: len(first.extents)])
        other = second.step(so_far, [index[axis] for axis in order][: len(second.extents)])
        return every(
            [
                eq(first.start, second.start),
                same([ours[axis] for axis in order], theirs),
                implies(inside(index, ours), self.compare(own, other)),
            ]
        )


def _digits(place: Num, sizes: Sequence[Num]) -> Index:
    if len(sizes) == 1:
        return [place]
    return [unknown(f"digit {axis}", place, *sizes) for axis in range(len(sizes))]
