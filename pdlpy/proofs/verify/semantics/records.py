"""The records in which an op's value is stated: what it is given, and what it leaves."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import z3
from attrs import Factory, define, frozen

from pdlpy.dialects.definition import OpDefinition
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics.formulas import any_of
from pdlpy.proofs.verify.semantics.scalars import TRUE, Formula, Scalar


class Alternative(NamedTuple):
    """One value that an attribute can have, and when. None stands for no attribute."""

    when: Formula
    attribute: Attribute | None


@frozen
class Instance:
    """One op, for one element. Its types are those of the elements."""

    name: str
    definition: OpDefinition
    operands: Sequence[Scalar]
    operand_types: Sequence[Type]
    result_types: Sequence[Type]
    attributes: Mapping[str, Sequence[Alternative]]  # one for each key of its `Semantics.options`
    constant: Scalar | None = None  # the value of the attribute `Semantics.constant_key`

    def holds(self, key: str, test: Callable[[Attribute | None], bool]) -> Formula:
        """The condition under which the attribute passes a test."""
        alternatives = self.attributes[key]
        passing = [alternative.when for alternative in alternatives if test(alternative.attribute)]
        if len(passing) == len(alternatives):
            return TRUE
        return any_of(*passing)


@frozen
class UninterpretedCall:
    """A use of a function that z3 knows nothing of, except that it is a function."""

    name: str
    arguments: Sequence[Formula]
    result: Formula
    # Its true result for arguments that have no unknowns, as a formula that has none.
    evaluate: Callable[[Sequence[Formula]], Formula]
    is_exact: bool  # if not, implementations differ in the last bits


@frozen
class Gap:
    """A case in which the op's specification does not fix the result."""

    when: Formula
    reason: str


@define(eq=False)
class Trace:
    """All that running an op gives besides its results."""

    undefined: list[Formula] = Factory(list)  # the program has no meaning if one of these holds
    choices: list[Formula] = Factory(list)  # unknowns that the op may settle as it likes
    applications: list[UninterpretedCall] = Factory(list)
    gaps: list[Gap] = Factory(list)
    # Flags such as `reassoc`, which let a compiler change the result in ways that no formula
    # states, each with the condition under which it is set. The results ignore them.
    licences: dict[str, Formula] = Factory(dict)

    def choose(self, sort: Formula) -> Formula:
        self.choices.append(z3.FreshConst(sort, "choice"))
        return self.choices[-1]


Compute = Callable[[Instance, Trace], Sequence[Scalar]]


@frozen
class Semantics:
    """What an op computes, for every value of its attributes."""

    compute: Compute
    # Every value that each attribute which matters can have, as the reader gives it.
    options: Mapping[str, Sequence[Attribute | None]] = {}
    # The options whose first value is the strictest: the others add poison, choices or licences.
    flags: frozenset[str] = frozenset()
    constant_key: str | None = None
    single_operands: tuple[int, ...] = ()  # those that are one number for all elements
    broadcasts: bool = False  # it stretches an operand's size of 1 to that of the others

    @property
    def keys(self) -> list[str]:
        """Of all the attributes that bear on the op's value."""
        return [key for key in (*self.options, self.constant_key) if key]
