"""Turns each term of the normal form into formulas that say how the matcher evaluates it.

Ops, values, types, attributes and strings are integers, and a function with no entry here is left
uninterpreted. That can only add IR that does not exist, so a proof that none exists is sound.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any, NamedTuple

from pdlpy.facts.sizes.intervals import Size
from pdlpy.prover import numbers
from pdlpy.prover.numbers import Number
from pdlpy.prover.smt import FALSE, TRUE, UndecidedError, both, either, eq, ite, le, neg, real
from pdlpy.rules.terms import ROOT, Term, Unproved
from pdlpy.rules.value_functions import ROUNDING, is_rounded

PRELUDE = """
(declare-fun read (Int) Bool) (declare-fun typed (Int) Bool) (declare-fun defined (Int) Bool)
(declare-fun contracts (Int) Bool) (declare-fun operand_count (Int) Int)
(declare-fun result_count (Int) Int) (declare-fun value_size (Int Int) Int)
(declare-fun loop_size (Int Int Int) Int) (declare-fun linked (Int Int) Bool)
(declare-fun low (Int) Int) (declare-fun high (Int) Int) (declare-fun step (Int) Int)
(declare-fun kind (Int) Int) (declare-fun amount (Int) Real) (declare-fun minus_zero (Int) Bool)
(declare-fun wraps_at (Int) Int) (declare-fun operand (Int Int) Int)
(declare-fun result (Int Int) Int) (declare-fun definer (Int) Int)
(declare-fun result_index (Int) Int) (declare-fun divisible (Int Int) Bool)
"""
INTEGER, FLOAT, ARRAY, TYPE, OTHER = range(5)  # the kinds of attribute
_FIRST_CONSTANT = 1_000_000  # far from the small numbers that the solver picks for the unknown
_NEVER_ABSENT = {
    *("name", "operand_count", "result_count", "uses", "op_uses", "type", "types", "dtype"),
    *("lower", "upper", "length", "count", "text", "mlir", "as_attr", "list", "join"),
}
_ALWAYS_KNOWN = {"name", "result", "results", "result_count", "uses", "op_uses", "parent"}
_ALWAYS_KNOWN |= {"enclosing", "definer", "result_index", "count", "at", "list", "join"}
_OF_READ_OPS = {"operand", "operands", "operand_group", "operand_count", "attr"}
_ARITHMETIC = {
    "add": numbers.add,
    "sub": numbers.subtract,
    "mul": numbers.multiply,
    "min": numbers.minimum,
    "max": numbers.maximum,
}


class Symbol(NamedTuple):
    """A term for the solver. `value` is a condition, an identity, or a number's lower bound."""

    unproved: str
    absent: str
    value: str
    number: Number | None = None
    details: tuple[str, ...] = ()  # what else a witness needs: a size's step, an attribute's kind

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
    def as_number(self) -> Number:
        assert self.number is not None
        return self.number


def _of_number(number: Number, unproved: str = FALSE, absent: str = FALSE) -> Symbol:
    return Symbol(unproved, absent, number.low, number)


def _decided(true: str, false: str) -> Symbol:
    return Symbol(neg(either(true, false)), FALSE, true)


class Encoding:
    """Shared by all the queries of one check, so that each term is encoded once."""

    def __init__(self) -> None:
        self.definitions: dict[Term, list[str]] = {}
        self._symbols: dict[Term, Symbol] = {}
        self._identities: dict[Any, str] = {}
        self._lines: list[str] = []

    def identity(self, value: Any) -> str:
        return self._identities.setdefault(value, str(_FIRST_CONSTANT + len(self._identities)))

    def strings(self) -> list[str]:
        return [value for value in self._identities if isinstance(value, str)]

    def constant(self, value: Any, sort: str) -> Symbol:
        if isinstance(value, Size):
            raise UndecidedError("a constant is a dynamic size")
        missing = value is None or isinstance(value, Unproved)
        unproved, absent = (TRUE if flag else FALSE for flag in (missing and value, value is None))
        if sort == "int":
            return _of_number(numbers.constant(0 if missing else value), unproved, absent)
        if sort == "bool":
            return Symbol(unproved, FALSE, TRUE if value is True else FALSE)
        return Symbol(unproved, absent, self.identity(None if missing else value))

    def symbol(self, term: Term) -> Symbol:
        if term not in self._symbols:
            if term.constant:
                self._symbols[term] = self.constant(term.value, term.sort)
            else:
                arguments = [self.symbol(arg) for arg in term.args]
                self._lines = self.definitions[term] = []
                self._symbols[term] = self._named(term, self._encode(term, arguments))
        return self._symbols[term]

    def _named(self, term: Term, symbol: Symbol) -> Symbol:
        """Each part gets a name, which keeps formulas small and lets a model be read back."""

        def name(prefix: str, formula: str, sort: str = "Int") -> str:
            if not formula.startswith("("):
                return formula
            chosen = f"{prefix}{len(self._symbols)}"
            self._lines += f"(declare-const {chosen} {sort})", f"(assert (= {chosen} {formula}))"
            return chosen

        unproved, absent = name("u", symbol.unproved, "Bool"), name("a", symbol.absent, "Bool")
        value = name("v", symbol.value, "Bool" if term.sort == "bool" else "Int")
        number, details = symbol.number, tuple[str, ...]()
        if term.sort == "attr":
            parts = ("kind", "Int"), ("amount", "Real"), ("minus_zero", "Bool"), ("wraps_at", "Int")
            details = tuple(name(part, f"({part} {value})", sort) for part, sort in parts)
        if number is not None:
            high = value if number.exact == TRUE else name("h", number.high)
            identity = number.identity and name("i", number.identity)
            if term.fn in ("size", "operand_size"):
                details = (name("s", f"(step {identity})"),)
            number = number._replace(low=value, high=high, identity=identity)
        return Symbol(unproved, absent, value, number, details)

    def _apply(self, name: str, arguments: list[str], sort: str) -> str:
        """An uninterpreted function."""
        if f"(declare-fun {name} " not in PRELUDE:
            name = f"{name}_{len(arguments)}{sort}"
            self._lines.append(f"(declare-fun {name} ({'Int ' * len(arguments)}) {sort})")
        return f"({name} {' '.join(arguments)})" if arguments else name

    def _encode(self, term: Term, args: list[Symbol]) -> Symbol:
        if term is ROOT:
            return Symbol(FALSE, FALSE, "0")
        match term.fn:
            case "and":
                return _decided(both(*(a.true for a in args)), either(*(a.false for a in args)))
            case "or":
                return _decided(either(*(a.true for a in args)), both(*(a.false for a in args)))
            case "present":
                return Symbol(args[0].unproved, FALSE, neg(args[0].absent))
            case "or_else":
                return _chosen(args[0].absent, args[1], args[0], FALSE)
            case "if":
                return _chosen(args[0].value, args[1], args[2], args[0].unproved)
        own = self._strict(term, args)
        missing = either(*(arg.absent for arg in args))
        doubt = either(*(arg.unproved for arg in args), own.unproved)
        unproved = both(neg(missing), doubt)
        if term.sort == "bool":
            return Symbol(unproved, FALSE, both(neg(missing), own.value))
        return own._replace(unproved=unproved, absent=either(missing, both(neg(doubt), own.absent)))

    def _strict(self, term: Term, args: list[Symbol]) -> Symbol:
        """What the function itself gives, for arguments that are there and known."""
        fn, first = term.fn, args[0].value
        match fn:
            case "not":
                return Symbol(FALSE, FALSE, neg(first))
            case "same":
                return Symbol(FALSE, FALSE, eq(first, args[1].value))
            case "eq":
                return _decided(*numbers.equal(args[0].as_number, args[1].as_number))
            case "le":
                return _decided(*numbers.at_most(args[0].as_number, args[1].as_number))
            case "lt":
                return _decided(*numbers.at_most(args[1].as_number, args[0].as_number)[::-1])
            case "float_le" | "float_lt" if all(amounts := list(map(self._amount, term.args))):
                return Symbol(
                    FALSE, FALSE, f"({'<=' if fn == 'float_le' else '<'} {' '.join(amounts)})"
                )
            case "exact":
                return Symbol(FALSE, FALSE, args[0].as_number.exact)
            case "div" | "mod":
                return self._division(term, args[0].as_number, args[1].as_number)
            case "is_read":
                return Symbol(FALSE, FALSE, f"(read {first})")
            case "is_number":
                return self._is_number(term, first, args[1])
            case _ if fn in _ARITHMETIC:
                return _of_number(_ARITHMETIC[fn](args[0].as_number, args[1].as_number))
        return self._lookup(term, args)

    def _amount(self, term: Term) -> str:
        if term.constant:
            finite = isinstance(term.value, int | float) and abs(term.value) < math.inf
            return real(term.value) if finite else ""
        return f"(amount {self.symbol(term.args[0]).value})" if term.fn == "float" else ""

    def _lookup(self, term: Term, args: list[Symbol]) -> Symbol:
        fn = term.fn
        sorts = [arg.sort for arg in term.args]
        values = [ite(a.value, "1", "0") if s == "bool" else a.value for a, s in zip(args, sorts)]
        first = values[0]
        unproved = either(*(neg(arg.number.exact) for arg in args if arg.number))
        if fn in _OF_READ_OPS:
            unproved = either(unproved, f"(not (read {first}))")
        elif fn == "type":
            unproved = f"(not (typed {first}))"
        elif fn not in _ALWAYS_KNOWN and any(s.strip("[]") in ("op", "value") for s in sorts):
            unproved = either(unproved, self._apply(f"unproved_{fn}", values, "Bool"))
        absent = FALSE if fn in _NEVER_ABSENT else self._apply(f"absent_{fn}", values, "Bool")
        if fn in ("operand", "result"):
            absent = neg(both(le(0, values[1]), f"(< {values[1]} ({fn}_count {first}))"))
        elif fn in ("definer", "result_index"):
            absent = f"(not (defined {first}))"
        if fn in ("size", "operand_size"):
            return _of_number(numbers.size(self._size_identity(fn, values)), unproved, absent)
        value = self._apply(fn, values, "Bool" if term.sort == "bool" else "Int")
        if fn in ("stride", "offset"):
            high = self._apply(f"high_{fn}", values, "Int")
            return _of_number(Number(value, high, lambda _: FALSE), unproved, absent)
        if term.sort == "int":
            return _of_number(numbers.exactly(value), unproved, absent)
        return Symbol(unproved, absent, value)

    def _size_identity(self, fn: str, values: list[str]) -> str:
        if fn == "size":
            return f"(value_size {values[0]} {values[1]})"
        op, index, dim = values
        of_value = f"(value_size (operand {op} {index}) {dim})"
        return ite(f"(contracts {op})", f"(loop_size {op} {index} {dim})", of_value)

    def _division(self, term: Term, number: Number, divisor: Number) -> Symbol:
        by = term.args[1].value if term.args[1].constant else None
        serial = len(self._symbols)

        def multiple(factor: int) -> str:
            if isinstance(by, int) and by > 0:
                return number.multiple_of(factor * by)
            return f"(divisible {serial} {factor})"

        if term.fn == "div":
            result = numbers.divide(number, divisor.low, multiple)
        else:
            result = numbers.remainder(number, divisor.low, multiple(1))
        return _of_number(result, neg(divisor.exact), le(divisor.low, 0))

    def _is_number(self, term: Term, attribute: str, wanted: Symbol) -> Symbol:
        amount, minus_zero = f"(amount {attribute})", f"(minus_zero {attribute})"
        integer, float_ = (eq(f"(kind {attribute})", kind) for kind in (INTEGER, FLOAT))
        numeric = either(integer, float_)
        value = term.args[1].value if term.args[1].constant else None
        if not isinstance(value, int | float) or value in (math.inf, -math.inf):
            wrapped = self._apply("wraps_to", [attribute, wanted.value], "Bool")
            same = both(neg(minus_zero), eq(amount, f"(to_real {wanted.value})"))
            inexact = neg(wanted.number.exact) if wanted.number else FALSE
            found = either(same, both(integer, wrapped, f"(< {amount} 0.0)"))
            return Symbol(both(numeric, inexact), FALSE, both(numeric, found))
        if value == 0:
            sign = minus_zero if math.copysign(1, value) < 0 else neg(minus_zero)
            return Symbol(FALSE, FALSE, both(numeric, eq(amount, "0.0"), sign))
        ways = [both(numeric, eq(amount, real(value)))]
        if value == int(value) > 0 and (bits := int(value).bit_length()):
            wrapped = eq(amount, real(int(value) - (1 << bits)))
            ways.append(both(integer, eq(f"(wraps_at {attribute})", bits), wrapped))
        if isinstance(value, float) and is_rounded(value):
            slack = abs(Fraction(value)) / ROUNDING
            close = le(real(Fraction(value) - slack), amount, real(Fraction(value) + slack))
            rounds = self._apply("rounds_to", [attribute, wanted.value], "Bool")
            ways.append(both(float_, close, rounds))
        return Symbol(FALSE, FALSE, either(*ways))


def _chosen(condition: str, then: Symbol, otherwise: Symbol, doubt: str) -> Symbol:
    number = (
        then.number
        and otherwise.number
        and numbers.choose(condition, then.number, otherwise.number)
    )
    return Symbol(
        either(doubt, ite(condition, then.unproved, otherwise.unproved)),
        both(neg(doubt), ite(condition, then.absent, otherwise.absent)),
        ite(condition, then.value, otherwise.value),
        number,
    )
