"""Has the solver find an example, and reads it back as facts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from attrs import astuple, field

from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type
from pdlpy.proofs.smt.query import Query
from pdlpy.proofs.witness.region_constraints import asks_about_regions, region_constraints
from pdlpy.proofs.witness.soft_constraints import (
    USUAL_DTYPES,
    plain_constraints,
    verifier_constraints,
)
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.attributes import AMOUNT
from pdlpy.rules.meanings.table import MEANINGS
from pdlpy.rules.model import Term
from pdlpy.rules.sorts import ATTR, BOOL, INT, STR, TYPE, Sort
from pdlpy.rules.terms import make_term

_VALUES = fn.OPERAND, fn.RESULT, fn.ARGUMENT


@frozen(cache_hash=True)
class Unnamed:
    """An op or a value, or a type, attribute or string that is none of the constants."""

    sort: Sort
    number: int


@frozen
class Dynamic:
    """A dynamic size. Two with one identity are the same number."""

    low: int
    high: int
    step: int
    identity: int


@frozen
class Amount:
    """An attribute's kind, and its value if it is a number."""

    kind: int
    value: Fraction
    minus_zero: bool
    wraps_at: int


Facts = dict[tuple[Any, ...], Any]  # from (built-in, *arguments) to its result, or None if absent


@frozen
class Blueprint:
    """What one module is written from: the facts, and how to fill in what they leave open."""

    facts: Facts
    keeps_apart: bool = False
    """Types and attributes that the solver keeps distinct are made to differ in their text."""
    has_real_types: bool = False
    """Where any type would do it takes an integer, since MLIR rejects the usual `!test.t0`."""
    retyped: Mapping[Type, Type] = field(factory=dict)
    """Each of these dtypes gives way to another, whatever the facts say."""


def solve_for_facts(query: Query, wanted: Sequence[Term]) -> Facts | None:
    """The facts of some IR that fits the query, or None if there is none.

    `wanted` holds the tests that it is to pass. While the soft constraints conflict, the least
    important one in the solver's unsatisfiable core is dropped.
    """
    for name in USUAL_DTYPES:
        query.add_constant(parse_type(name), TYPE)
    for meaning in MEANINGS:
        for form in meaning.usual_forms(wanted):
            query.add_constant(form, meaning.form.result)
    query.complete()
    of_regions = list(region_constraints(query, wanted)) if asks_about_regions(query) else []
    for value in (term for part in _VALUES for term in query.calls_of(part)):
        query.use(make_term(fn.DTYPE, make_term(fn.TYPE_OF, value)))
    of_verifier = list(verifier_constraints(query, wanted))
    query.complete()
    ranked = sorted(
        [*of_regions, *of_verifier, *plain_constraints(query)], key=lambda soft: soft.rank
    )
    switches = [query.switch(formula) for formula in dict.fromkeys(soft.formula for soft in ranked)]
    while not query.solve(switches):
        blamed = query.core(switches)
        if not blamed:
            return None
        switches.remove(blamed[-1])
    return _read_facts(query)


def _read_facts(query: Query) -> Facts:
    model = query.model()
    constants = {
        (sort, int(query.encoding.identity(value))): value
        for sort, values in query.constants.items()
        for value in values
    }
    for word in query.encoding.strings():
        constants[STR, int(query.encoding.identity(word))] = word

    def read(formula: str) -> Any:
        return {"true": True, "false": False}.get(
            formula, model.get(formula, formula.isdigit() and int(formula))
        )

    facts: Facts = {}
    values: dict[Term, Any] = {}
    for term in query.terms:
        own = query.use(term)
        if read(own.unproved):
            continue
        value = read(own.value)
        if read(own.absent):
            value = None
        elif own.number and read(own.number.high) != value:
            step, identity = (
                read(query.encoding.steps.get(term, "1")),
                read(own.number.identity or "0"),
            )
            value = Dynamic(value, read(own.number.high), step, identity)
        elif term.sort not in (INT, BOOL):
            value = constants.get((term.sort, value), Unnamed(term.sort, int(value)))
        if term.sort is ATTR and value is not None:
            facts[AMOUNT, value] = Amount(
                *map(read, astuple(query.encoding.attribute_details[term]))
            )
        values[term] = value
        arguments = [arg.value if arg.constant else values.get(arg) for arg in term.args]
        if not any(argument is None or isinstance(argument, Dynamic) for argument in arguments):
            facts[(term.builtin, *arguments)] = value
    return facts
