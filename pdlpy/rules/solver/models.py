"""A built-in's model: formulas that tell the prover how the matcher evaluates a call of it.

Ops, values, types, attributes, strings and lists are integers that stand for them. A term becomes a
`Symbol`: one formula for "it is unproved", one for "it is absent", and one for its value.

The invariant is that a model over-approximates: whatever `evaluate` gives on real IR satisfies it.
What a model leaves open can only add IR that does not exist, so a proof that there is none stays
sound. A model that rules out too much could prove a live rule dead.

For example, `lower(s)` is an uninterpreted function that always has a value. The prover can show
that `lower(s) == "a"` excludes `lower(s) == "b"`, but not that `lower(s) == "A"` never holds.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pdlpy.records import frozen
from pdlpy.rules import sorts
from pdlpy.rules.solver import numbers
from pdlpy.rules.solver.formulas import FALSE, Relation, both, declaration, either, eq, ite, neg
from pdlpy.rules.solver.numbers import Interval
from pdlpy.rules.sorts import Sort

HOLDS_DYNAMIC = Relation("holds_dynamic", 1, "Bool")  # of a list: a dynamic size is in it


@frozen
class Symbol:
    """A term for the solver. `value` is a condition, an identity, or a number's lower bound."""

    unproved: str
    absent: str
    value: str
    number: Interval | None = None
    real: str | None = None  # of a float, where that is known
    constant: object = None  # its value, if it is a constant

    @property
    def known(self) -> str:
        return both(neg(self.unproved), neg(self.absent))

    @property
    def true(self) -> str:
        return both(neg(self.unproved), self.value)

    @property
    def false(self) -> str:
        return both(neg(self.unproved), neg(self.value))

    @property
    def as_number(self) -> Interval:
        assert self.number is not None
        return self.number


def of_number(number: Interval, unproved: str = FALSE, absent: str = FALSE) -> Symbol:
    return Symbol(unproved, absent, number.low, number)


def of_truth(true: str, false: str | None = None) -> Symbol:
    """Without `false`, it is false wherever it is not true."""
    return Symbol(FALSE if false is None else neg(either(true, false)), FALSE, true)


def agree(first: Symbol, second: Symbol) -> str:
    """The two terms evaluate alike."""
    states = eq(first.unproved, second.unproved), eq(first.absent, second.absent)
    return both(*states, either(neg(first.known), eq(first.value, second.value)))


class Call:
    """One call of a built-in, as its model sees it. `serial` is different for each term."""

    def __init__(
        self, name: str, sort: Sort, args: Sequence[Symbol], sorts_: Sequence[Sort], serial: int
    ) -> None:
        self.name = name
        self.sort = sort
        self.args = args
        self.sorts = sorts_
        self.serial = serial
        self.values = [arg.value for arg in args]
        self.declarations: list[str] = []

    def unknown(self, part: str, result: str, by_value: bool = True) -> str:
        """Something that depends only on the arguments. The solver may choose it freely."""
        keys = [] if by_value else [str(self.serial)]
        for arg, sort in zip(self.args, self.sorts):
            keys.append(ite(arg.value, "1", "0") if sort is sorts.BOOL else arg.value)
            # A lower bound does not tell one dynamic size from another, nor identity 0.0 from -0.0.
            if arg.number:
                keys.append(ite(arg.number.exact, "0", str(self.serial)))
            elif sort is sorts.FLOAT:
                keys.append(str(self.serial))
        signature = "_".join(sort.name for sort in (*self.sorts, self.sort))
        name = f"{part}_{self.name}_{signature}"
        self.declarations.append(declaration(name, len(keys), result))
        return f"({name} {' '.join(keys)})" if keys else name

    @property
    def has_dynamic_argument(self) -> str:
        inexact = [neg(arg.number.exact) for arg in self.args if arg.number]
        lists = (arg for arg, sort in zip(self.args, self.sorts) if sort.may_hold_sizes)
        return either(*inexact, *(HOLDS_DYNAMIC(arg.value) for arg in lists if not arg.constant))


@frozen
class Model:
    """For a strict built-in, `encode` may take every argument to be there and known."""

    encode: Callable[[Call], Symbol]
    is_complete: bool  # whether each of its solutions can occur in real IR
    by_value: bool = True  # whether equal arguments give equal results, however they are spelt


def exactly(encode: Callable[[Call], Symbol]) -> Model:
    return Model(encode, is_complete=True)


Part = Callable[[Call], str]


def never(call: Call) -> str:
    return FALSE


def perhaps_absent(call: Call) -> str:
    return call.unknown("absent", "Bool")


def perhaps_unproved(call: Call) -> str:
    return call.unknown("unproved", "Bool")


def uninterpreted(
    *,
    absent: Part = perhaps_absent,
    unproved: Part = never,
    value: Relation | None = None,
    number: Callable[[Call], Interval] | None = None,
    is_complete: bool = False,
    by_value: bool = True,
    takes_dynamic: bool = False,
) -> Model:
    """A function that the solver knows only through the axioms in its `implies`.

    It may be unproved where `unproved` says so, and for a dynamic size unless it `takes_dynamic`.
    An integer result is exact, unless `number` gives another.
    """

    def encode(call: Call) -> Symbol:
        doubt = unproved(call)
        if not takes_dynamic and (dynamic := call.has_dynamic_argument) != FALSE:
            doubt = either(doubt, both(dynamic, call.unknown("stuck", "Bool")))
        if call.sort is sorts.BOOL:
            return Symbol(doubt, FALSE, call.unknown("value", "Bool", by_value))
        if call.sort is sorts.INT and number:
            return of_number(number(call), doubt, absent(call))
        result = value(*call.values) if value else call.unknown("value", "Int", by_value)
        exact = Interval(result, result) if call.sort is sorts.INT else None
        return Symbol(doubt, absent(call), result, exact)

    return Model(encode, is_complete, by_value)


def any_number(call: Call) -> Interval:
    """An exact number or any dynamic size, as an item of a list can be."""
    has_identity = call.unknown("identified", "Bool")
    return numbers.size(call.unknown("size", "Int"), natural=False, has_identity=has_identity)


# The default. It says only that equal arguments give equal results, so it fits any pure function.
ANY_FUNCTION = uninterpreted(unproved=perhaps_unproved, number=any_number)
# These add that an integer result is exact, and that only a dynamic size leaves a call unproved.
PARTIAL = uninterpreted()  # it may be absent
TOTAL = uninterpreted(absent=never)


def _not_modelled(call: Call) -> Symbol:
    raise AssertionError("the prover leaves out each test that has such a call")


NOT_MODELLED = Model(_not_modelled, is_complete=False)
