"""Turns each term of the normal form into named formulas, by the model of its built-in.

A term can have a value, be absent (an op has no such attribute), or be unproved (it depends on a
dynamic size). z3 has two truth values, so this three-valued logic is spelt out: a `Symbol` has a
formula for each of the three. For `size(x, 0) == 4` it comes to about this:

    size(x, 0)    absent if x has no such dimension; else a number from v7 to h7
    ... == 4      false if that is absent; unproved if it may or may not be 4

Ops, values, types and attributes are integers that stand for their identity. Each constant has its
own, so two different constants are never equal.

Invariant: for every real op there is a solution in which each symbol agrees with the evaluator. So
absence and doubt must spread exactly as in `terms.strictly`. If they did not, a negated test would
rule out an op that exists, and a proof could miss it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from attrs import evolve

from pdlpy.analysis.sizes.intervals import Size
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.attributes import AMOUNT, KIND, MINUS_ZERO, WRAPS_AT
from pdlpy.rules.model import Calling, Term, Unproved
from pdlpy.rules.solver import numbers
from pdlpy.rules.solver.formulas import (
    FALSE,
    TRUE,
    UndecidedError,
    both,
    declaration,
    either,
    eq,
    neg,
    real,
)
from pdlpy.rules.solver.models import Call, Symbol, of_number
from pdlpy.rules.sorts import ATTR, BOOL, FLOAT, INT, Sort

_FIRST_CONSTANT = 1_000_000  # far from the small numbers that the solver picks for the unknown


@frozen
class AttributeDetails:
    """The names under which a solution gives what a witness needs of an attribute."""

    kind: str
    amount: str
    minus_zero: str
    wraps_at: str


def arguments_of(term: Term) -> Sequence[Term]:
    """Those that have a value of their own, which the inside of a loop has not."""
    return term.args[1:2] if term.builtin is fn.EACH else term.args


class Encoding:
    """Shared by all the queries of one check, so that each term is encoded once."""

    def __init__(self) -> None:
        self.definitions: dict[Term, list[str]] = {}
        self.attribute_details: dict[Term, AttributeDetails] = {}
        self.steps: dict[Term, str] = {}  # the name of each size's step
        self._symbols: dict[Term, Symbol] = {}
        self._identities: dict[object, str] = {}

    def identity(self, value: object) -> str:
        return self._identities.setdefault(value, str(_FIRST_CONSTANT + len(self._identities)))

    def strings(self) -> list[str]:
        return [value for value in self._identities if isinstance(value, str)]

    def constant(self, value: Any, sort: Sort) -> Symbol:
        if isinstance(value, Size):
            raise UndecidedError("a constant is a dynamic size")
        unproved = TRUE if isinstance(value, Unproved) else FALSE
        absent = TRUE if value is None else FALSE
        known = None if TRUE in (unproved, absent) else value
        if sort is BOOL:
            return Symbol(unproved, FALSE, TRUE if value is True else FALSE)
        if sort is INT:
            return evolve(of_number(numbers.constant(known or 0), unproved, absent), constant=known)
        amount = real(known) if sort is FLOAT and known is not None else None
        return Symbol(unproved, absent, self.identity(known), real=amount, constant=known)

    def symbol(self, term: Term) -> Symbol:
        if term not in self._symbols:
            if term.constant:
                self._symbols[term] = self.constant(term.value, term.sort)
            else:
                arguments = [self.symbol(arg) for arg in arguments_of(term)]
                self.definitions[term] = []
                self._symbols[term] = self._named(term, self._encode(term, arguments))
        return self._symbols[term]

    def _encode(self, term: Term, args: list[Symbol]) -> Symbol:
        builtin = term.builtin
        if builtin is None:
            return Symbol(FALSE, FALSE, "0")  # the root
        if builtin is fn.EACH:  # `lists` has all that is known of it
            self.definitions[term] += [declaration(name := f"each{len(self._symbols)}", 1, "Int")]
            state = f"({name} 0)"
            return Symbol(eq(state, 1), eq(state, 2), f"({name} 1)")
        call = Call(builtin.name, term.sort, args, [a.sort for a in term.args], len(self._symbols))
        own = builtin.model.encode(call)
        self.definitions[term] += call.declarations
        if builtin.calling is Calling.LAZY:
            return own
        # As `terms.strictly`: absence goes first, then doubt.
        missing = either(*(arg.absent for arg in args))
        doubt = either(*(arg.unproved for arg in args), own.unproved)
        unproved = both(neg(missing), doubt)
        if term.sort is BOOL:
            return Symbol(unproved, FALSE, both(neg(missing), own.value))
        return evolve(own, unproved=unproved, absent=either(missing, both(neg(doubt), own.absent)))

    def _named(self, term: Term, symbol: Symbol) -> Symbol:
        """Each part gets a name, which keeps formulas small and lets a solution be read back."""

        def name(prefix: str, formula: str, sort: str = "Int") -> str:
            if not formula.startswith("("):
                return formula
            chosen = f"{prefix}{len(self._symbols)}"
            lines = f"(declare-const {chosen} {sort})", f"(assert (= {chosen} {formula}))"
            self.definitions[term] += lines
            return chosen

        unproved, absent = name("u", symbol.unproved, "Bool"), name("a", symbol.absent, "Bool")
        value = name("v", symbol.value, "Bool" if term.sort is BOOL else "Int")
        if term.sort is ATTR:
            self.attribute_details[term] = AttributeDetails(
                name("k", KIND(value)),
                name("r", AMOUNT(value), "Real"),
                name("z", MINUS_ZERO(value), "Bool"),
                name("w", WRAPS_AT(value)),
            )
        number = symbol.number
        if number is not None:
            high = value if number.exact == TRUE else name("h", number.high)
            identity = number.identity and name("i", number.identity)
            if identity and term.builtin in fn.SIZES:
                self.steps[term] = name("s", numbers.STEP(identity))
            number = evolve(number, low=value, high=high, identity=identity)
        return Symbol(unproved, absent, value, number, symbol.real)
