"""When two reductions are equal, though a proof knows the value of neither.

Each is a new unknown. Two are equal if their starts and their steps are. "For all steps" is the
premise of that lemma, so one unknown index can stand for the one that differs.

StableHLO leaves a reduction's order open. So one may also be split in two, and two nested ones may
be merged, if their start changes nothing when it is taken twice, as 0.0 in a sum.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations

from pdlpy.proofs.verify.tensors.integers import (
    Num,
    Truth,
    eq,
    every,
    implies,
    inside,
    le,
    placed,
    same,
)
from pdlpy.proofs.verify.tensors.tensor import At, Combine, Element, Step
from pdlpy.records import frozen

_NESTING = 2  # of the reductions that are related to each other
_MOST_AXES = 4  # whose orders are all tried


@frozen(eq=False)
class Fold:
    result: Num
    start: Num
    extents: Sequence[Num]
    step: Step
    is_ordered: bool


@frozen(eq=False)
class Sum(Fold):
    """Each step combines one more term, by an op that is commutative and associative."""

    term: At
    combine: Combine


class Reductions:
    def __init__(
        self, fresh: Callable[[], Num], compare: Callable[[Element, Element], Truth]
    ) -> None:
        self.folds: list[Fold] = []
        self._fresh, self._compare = fresh, compare

    def lemmas(self, is_thorough: bool, regroups: bool) -> list[Truth]:
        folds = self.folds[:]
        found = list(self._regroupings()) if regroups else []
        found += self._equalities(self.folds[:], is_thorough, _NESTING)
        self.folds[:] = folds
        return found

    def _equalities(self, folds: Sequence[Fold], is_thorough: bool, depth: int) -> Iterator[Truth]:
        for fold in folds if is_thorough else ():
            alone = fold.step(fold.start, [0] * len(fold.extents))
            yield implies(every(eq(n, 1) for n in fold.extents), eq(fold.result, alone))
        for first, second in combinations(folds, 2) if depth else ():
            axes = range(max(len(first.extents), len(second.extents)))
            may_reorder = is_thorough and not (first.is_ordered or second.is_ordered)
            if first.is_ordered != second.is_ordered:
                continue
            for order in permutations(axes) if may_reorder and len(axes) <= _MOST_AXES else [axes]:
                before = len(self.folds)
                yield implies(
                    self._are_alike(first, second, order), eq(first.result, second.result)
                )
                yield from self._equalities(self.folds[before:], is_thorough, depth - 1)

    def _are_alike(self, first: Fold, second: Fold, order: Sequence[int]) -> Truth:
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
                implies(inside(index, ours), self._compare(own, other)),
            ]
        )

    def _regroupings(self) -> Iterator[Truth]:
        """Leaves in `folds` only the sums whose terms are no sums, merged ones too."""
        flat = []
        for outer in [fold for fold in self.folds if isinstance(fold, Sum)]:
            index = [self._fresh() for _ in outer.extents]
            term, inner = self._with_inner(outer, index)
            if not inner:
                flat.append(outer)
            elif inner[1:]:
                ends = [self._with_inner(outer, [at] * len(index)) for at in (0, 1)]
                two = outer.combine(outer.combine(outer.start, ends[0][0]), ends[1][0])
                yield implies(same(outer.extents, [2]), eq(outer.result, two))
                flat += [*ends[0][1], *ends[1][1]]
            else:
                flat.append(merged := self._merged(outer, inner[0]))
                is_nested = implies(inside(index, outer.extents), eq(term, inner[0].result))
                premises = [is_nested, self._go_together(outer, inner[0])]
                yield implies(every(premises), eq(outer.result, merged.result))
        self.folds[:] = flat
        for whole, first, second in permutations(flat, 3):
            if len(whole.extents) == len(first.extents) == len(second.extents):
                yield from self._splits(whole, first, second)

    def _with_inner(self, outer: Sum, index: Sequence[Num]) -> tuple[Element, list[Sum]]:
        """A term, and the reductions that it is made from."""
        before = len(self.folds)
        term = outer.term(index)
        inner, self.folds[before:] = self.folds[before:], []
        return term, [fold for fold in inner if isinstance(fold, Sum)]

    def _merged(self, outer: Sum, inner: Sum) -> Sum:
        own = len(outer.extents)

        def term(index: Sequence[Num]) -> Element:
            return self._with_inner(outer, index[:own])[1][0].term(index[own:])

        def step(so_far: Element, index: Sequence[Num]) -> Element:
            return outer.combine(so_far, term(index))

        extents = [*outer.extents, *inner.extents]
        return Sum(self._fresh(), outer.start, extents, step, False, term, outer.combine)

    def _go_together(self, first: Sum, second: Sum) -> Truth:
        a, b, start = self._fresh(), self._fresh(), first.start
        return every(
            [
                eq(start, second.start),
                eq(first.combine(a, b), second.combine(a, b)),
                self._compare(first.combine(start, start), start),
            ]
        )

    def _splits(self, whole: Sum, first: Sum, second: Sum) -> Iterator[Truth]:
        both = whole.combine(first.result, second.result)
        again = whole.combine(whole.combine(whole.start, first.result), second.result)
        for axis, border in enumerate(first.extents):
            premises = [self._go_together(whole, first), self._go_together(whole, second)]
            premises.append(every([le(0, border), le(border, whole.extents[axis])]))
            for part, start, size in (
                (first, 0, border),
                (second, border, whole.extents[axis] - border),
            ):
                index = [self._fresh() for _ in part.extents]
                there = whole.term(placed([axis], [index[axis] + start], index))
                premises.append(same(part.extents, placed([axis], [size], whole.extents)))
                premises.append(implies(inside(index, part.extents), eq(part.term(index), there)))
            yield implies(every(premises), every([eq(whole.result, both), eq(both, again)]))
