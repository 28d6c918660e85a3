"""What it means for a rewrite to be right: refinement, as Alive2 defines it."""

from __future__ import annotations

from collections.abc import Sequence

import z3

from pdlpy.proofs.verify.semantics.formulas import all_of, any_of, negated
from pdlpy.proofs.verify.semantics.records import Gap, Trace, UninterpretedCall
from pdlpy.proofs.verify.semantics.scalars import FALSE, Formula, Scalar
from pdlpy.records import frozen


@frozen
class Substitution:
    """A replaced value, before and after."""

    old: Scalar
    new: Scalar

    @property
    def is_wrong(self) -> Formula:
        """z3's equality of floats is that of their bits, with one NaN."""
        differs = any_of(self.new.poison, self.old.value != self.new.value)
        return all_of(negated(self.old.poison), differs)


@frozen
class Obligation:
    """What must be proved on one path: under `premise`, the new ops refine the old ones.

    It has the traces of the ops that go, of those that the new ones still use, and of the new ones.
    """

    premise: Formula
    going: Sequence[Trace]
    staying: Sequence[Trace]
    new: Sequence[Trace]
    changes: Sequence[Substitution]
    # When a new op may trap: an old one that is sure to run there has undefined behaviour anyway.
    excuse: Formula = FALSE

    @property
    def traces(self) -> list[Trace]:
        return [*self.staying, *self.going, *self.new]

    @property
    def becomes_undefined(self) -> Formula:
        return any_of(*(formula for trace in self.new for formula in trace.undefined))

    @property
    def violation(self) -> Formula:
        """The rewrite is wrong if this can hold for all of `choices` at once."""
        undefined = [
            formula for trace in (*self.going, *self.staying) for formula in trace.undefined
        ]
        is_wrong = any_of(self.becomes_undefined, *(change.is_wrong for change in self.changes))
        if self.excuse is not FALSE:
            undefined.append(all_of(self.becomes_undefined, self.excuse))
        return all_of(self.premise, negated(any_of(*undefined)), is_wrong)

    @property
    def choices(self) -> list[Formula]:
        """Where an old op may give one of several results, the new ops may give any of them."""
        return [choice for trace in self.going for choice in trace.choices]

    @property
    def applications(self) -> list[UninterpretedCall]:
        return [application for trace in self.traces for application in trace.applications]

    @property
    def gaps(self) -> list[Gap]:
        return [gap for trace in self.traces for gap in trace.gaps]

    @property
    def is_specified(self) -> Formula:
        return negated(any_of(*(gap.when for gap in self.gaps)))

    @property
    def is_licensed(self) -> Formula:
        return any_of(*self.licences.values())

    @property
    def licences(self) -> dict[str, Formula]:
        """When some op that goes has each flag that lets a compiler change its result."""
        found: dict[str, Formula] = {}
        for trace in self.going:
            for flag, is_set in trace.licences.items():
                found[flag] = any_of(found.get(flag, FALSE), is_set)
        return {flag: is_set for flag, is_set in found.items() if not z3.is_false(is_set)}
