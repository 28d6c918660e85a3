"""Teaches a proof about moves what it needs of the values of elementwise ops.

This is counterexample-guided refinement. z3 takes `multiply` for any function, so it may claim that
`multiply(x[i], 1)` is not `x[i]`. The two expressions are read from its solution, and given to the
exact formulas of `verify/semantics`, at the solution's dtypes. If no input tells them apart there,
that is a lemma, and z3 is asked again.

Invariant: a lemma holds on every input, poison too, and no op in it has an unspecified result.
Only the rule's own result may be a refinement, as a number is of poison. All else must be equal.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import z3

from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics import scalars
from pdlpy.proofs.verify.semantics.formulas import any_of
from pdlpy.proofs.verify.semantics.records import Trace
from pdlpy.proofs.verify.semantics.scalars import (
    FALSE,
    Formula,
    IllTypedError,
    NotModelledError,
    Scalar,
    is_modelled,
)
from pdlpy.proofs.verify.solving import Clock, Solution, holds_in, satisfy, value_in
from pdlpy.proofs.verify.tensors.integers import Num, Sym, eq, formula_of
from pdlpy.proofs.verify.tensors.opaque import Opaque
from pdlpy.proofs.verify.tensors.running import is_open, number_as, result_of, scalar_of
from pdlpy.proofs.verify.tensors.tensor import DTYPES, Function


def lemmas(elements: Opaque, solution: Solution, clock: Clock) -> Iterator[Sym]:
    """Each is true, and is false in this solution."""
    for pair, claim in elements.compared.items():
        old, new = (_chosen(formula_of(side), solution) for side in pair)
        if holds_in(solution, formula_of(claim)):
            continue
        for hides_shared in True, False:
            with suppress(NotModelledError, IllTypedError):
                reading = _Reading(elements, solution, may_refine=claim is not eq(*pair))
                if reading.are_equal(old, new, hides_shared, clock):
                    are_chosen = formula_of(pair[0]) == old, formula_of(pair[1]) == new
                    yield Sym(z3.Implies(z3.And(*reading.premises, *are_chosen), formula_of(claim)))
                    break


def _chosen(element: Formula, solution: Solution) -> Formula:
    while z3.is_app_of(element, z3.Z3_OP_ITE):
        condition, then, otherwise = element.children()
        element = then if holds_in(solution, condition) else otherwise
    return element


class _Reading:
    """Elements as scalars. `premises` has all of the solution that this rests on."""

    def __init__(self, elements: Opaque, solution: Solution, may_refine: bool) -> None:
        self._may_refine = may_refine
        self._elements, self._solution, self._trace = elements, solution, Trace()
        self.premises: list[Formula] = []
        self._inputs: dict[tuple[str, Type], tuple[Formula, Scalar]] = {}
        self._hidden: set[int] = set()

    def are_equal(self, old: Formula, new: Formula, hides_shared: bool, clock: Clock) -> bool:
        """To hide what both compute keeps the formula small, and leaves its overflows out."""
        ours, theirs = (dict(self._calls(side)) for side in (old, new))
        if hides_shared:
            self._hidden = ours.keys() & theirs.keys()
        elif ours.keys().isdisjoint(theirs):
            return False
        outermost = next(iter((*ours.values(), *theirs.values())), None)
        if outermost is None:
            return False
        dtype = self._dtype(outermost.result)
        first, second = self._scalar(old, dtype), self._scalar(new, dtype)
        changes = any_of(second.poison, first.value != second.value)
        differ = any_of(
            z3.And(z3.Not(first.poison), changes),
            FALSE if self._may_refine else first.poison != second.poison,
        )
        return satisfy(any_of(differ, is_open(Scalar(first.value), self._trace)), clock) is None

    def _number(self, number: Num) -> int:
        found: int = value_in(self._solution, formula_of(number)).as_long()
        self.premises.append(formula_of(number) == found)
        return found

    def _dtype(self, code: Num) -> Type:
        at = self._number(code)
        if not (0 <= at < len(DTYPES) and is_modelled(DTYPES[at])):
            raise NotModelledError("this dtype is not modelled")
        return DTYPES[at]

    def _calls(self, element: Formula) -> Iterator[tuple[int, Function]]:
        """Each with its value in the solution, the outermost first."""
        if call := self._elements.calls.get(element.get_id()):
            yield value_in(self._solution, element).as_long(), call[0]
            for operand in call[1]:
                yield from self._calls(_chosen(formula_of(operand), self._solution))

    def _scalar(self, element: Formula, dtype: Type) -> Scalar:
        call = self._elements.calls.get(element.get_id())
        value = value_in(self._solution, element)
        if call and value.as_long() not in self._hidden:
            return self._computed(*call, dtype)
        for known, (number, code) in self._elements.numbers.items():
            is_it = z3.And(element == known.formula, formula_of(code) == DTYPES.index(dtype))
            if holds_in(self._solution, is_it) and (text := number_as(number, dtype).text):
                self.premises.append(is_it)
                return scalar_of(text, dtype)
        fresh = scalars.unknown(f"input {len(self._inputs)}", dtype)
        first, scalar = self._inputs.setdefault((str(value), dtype), (element, fresh))
        self.premises.append(element == first)
        return scalar

    def _computed(self, function: Function, operands: Sequence[Num], dtype: Type) -> Scalar:
        if self._dtype(function.result) != dtype or " " in function.name:
            raise NotModelledError("it is no one op of this dtype")
        dtypes, given = list(map(self._dtype, function.dtypes)), []
        for operand, own in zip(map(formula_of, operands), dtypes):
            chosen = _chosen(operand, self._solution)
            self.premises.append(operand == chosen)
            given.append(self._scalar(chosen, own))
        options = list(map(self._number, function.options))
        return result_of(function, options, given, dtypes, dtype, self._trace)
