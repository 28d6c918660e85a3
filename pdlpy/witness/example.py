"""Steers the solver to a small and ordinary example, and reads that back as facts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from pdlpy.facts.layout import ROLES, Layout, parse_layout
from pdlpy.ir.literals.parse import parse_type
from pdlpy.prover.encoding import ARRAY, INTEGER
from pdlpy.prover.query import Query
from pdlpy.prover.smt import both, either, eq, implies, le, neg
from pdlpy.rules.functions import term
from pdlpy.rules.terms import ROOT, Term

_DTYPES = ("f32", "f16", "i32", "i8", "f64", "i64", "bf16", "i16")
_BIG = 1 << 16


class Unnamed(NamedTuple):
    """An op or a value, or a type, attribute or string that is none of the constants."""

    sort: str
    number: int


class Dynamic(NamedTuple):
    low: int
    high: int
    step: int
    identity: int


class Amount(NamedTuple):
    kind: int
    value: Fraction
    minus_zero: bool
    wraps_at: int


Facts = dict[tuple[Any, ...], Any]  # from (function, *arguments) to its result, or None if absent


def find_example(query: Query, wanted: Sequence[Term]) -> Facts | None:
    """The facts of some IR that fits the query, as near to every wish as it allows.

    `wanted` holds the tests that it is to pass.
    """
    for name in _DTYPES:
        query.add_constant(parse_type(name), "type")
    for layout in _usual_layouts(wanted):
        query.add_constant(layout, "layout")
    query.complete()
    for value in [one for one in query.terms if one.fn == "operand" or one.fn == "result"]:
        query.use(term("dtype", term("type", value)))
    query.complete()
    ranked = sorted([*_verifier_wishes(query, wanted), *_wishes(query)], key=lambda wish: wish[0])
    wishes = [query.switch(formula) for formula in dict.fromkeys(f for _, f in ranked)]
    while not query.solve(wishes):
        blamed = query.core(wishes)
        if not blamed:
            return None
        wishes.remove(blamed[-1])
    return _read_facts(query)


def _usual_layouts(wanted: Sequence[Term]) -> Iterator[Layout]:
    """For rules that ask for a contraction, or for so many loops, but for no layout."""
    yield parse_layout("mk,kn->mn")
    given = {
        test.args[0].args[1].value: test.args[1].value
        for test in wanted
        if test.fn == "eq" and test.args[0].fn == "loop_count" and test.args[1].value in range(5)
    }
    usual = {role: given.get(role, int(role != "batch")) for role in ROLES}
    varied = [usual | {role: usual[role] + 1} for role in ROLES if role not in given]
    for counts in [usual, *varied] if given else ():
        pools = zip(counts.values(), ("abcd", "efgh", "ijlo", "pqrs"))
        b, m, n, k = (pool[:count] for count, pool in pools)
        if k:
            yield parse_layout(f"{b}{m}{k},{b}{n}{k}->{b}{m}{n}")
            yield parse_layout(f"{b}{k}{m},{b}{k}{n}->{b}{m}{n}")


def _verifier_wishes(query: Query, wanted: Sequence[Term]) -> list[tuple[int, str]]:
    """What MLIR's verifier asks of the types of the ops that are named."""
    wishes = []

    def wish_same(first: Term, second: Term) -> None:
        both_known = both(query.use(first).known, query.use(second).known)
        wishes.append((1, implies(both_known, query.use(term("same", first, second)).true)))

    for test in wanted:
        asked = test.args[0] if test.fn in ("same", "present") else None
        if asked is None or asked.fn not in ("name", "layout"):
            continue
        op, name = asked.args[0], str(test.args[-1].value)
        result = term("type", term("result", op, 0))
        operands = [term("type", term("operand", op, index)) for index in range(3)]
        if asked.fn == "layout":
            for other in operands[:2]:
                wish_same(term("container", other), term("container", operands[2]))
        elif name == "arith.constant":
            value = term("attr", op, "value")
            if any(one.fn == "same" and value in one.args for one in wanted):
                wish_same(term("attr_type", value), result)
        elif name.startswith("arith."):
            for other in operands:
                wish_same(other, result)
            if name.startswith("arith.") and name.endswith("i"):
                wishes.append((2, query.use(term("is_integer", term("dtype", result))).true))
    query.complete()
    return wishes


def _wishes(query: Query) -> Iterator[tuple[int, str]]:
    """A lower rank matters more."""
    identity = query.encoding.identity

    def among(value: str, sort: str) -> str:
        options = query.constants.get(sort, ())
        return either(*(eq(value, identity(o)) for o in options if not getattr(o, "container", 0)))

    for number, one in enumerate(list(query.terms)):
        own = query.use(one)
        if one.sort != "bool":
            yield 0, neg(own.unproved)
        if one.sort in ("op", "value") and one is not ROOT:
            yield (3 if one.fn in ("operand", "definer") else 4), eq(own.value, number + 1)
        match one.fn:
            case "layout":
                yield 1, implies(own.known, among(own.value, "layout"))
                yield 5, own.absent
            case "dtype":
                yield 1, implies(own.known, among(own.value, "type"))
                for rank, usual in (7, "f32"), (9, "i32"):
                    yield rank, implies(own.known, eq(own.value, identity(parse_type(usual))))
            case "operand_count" | "rank" | "uses" | "op_uses" | "count" | "result_count":
                yield 1, le(own.value, 16)
                yield 2, le(own.value, 4)
                yield 6, eq(own.value, 1) if one.fn != "operand_count" else le(own.value, 2)
            case "size" | "operand_size":
                yield 4, le(1, own.value, _BIG)
                yield 8, le(own.value, 1024)
            case "dim":
                size = one.args[0].fn == "type" and query.use(term("rank", one.args[0]))
                if size:
                    yield (
                        2,
                        implies(
                            both(size.known, neg(le(size.value, query.use(one.args[1]).value))),
                            own.known,
                        ),
                    )
            case "container":
                yield 3, implies(own.known, eq(own.value, identity("tensor")))
                yield 6, own.absent
            case "definer" | "attr" | "entry" | "inherited" | "enclosing" | "encoding":
                yield 5, own.absent
            case "name" if term("layout", one.args[0]) in query.terms:
                contracts = query.use(term("layout", one.args[0])).known
                yield 2, implies(contracts, eq(own.value, identity("linalg.generic")))
            case "item":
                yield 1, implies(own.known, eq(query.use(one.args[0]).details[0], ARRAY))
            case "int":
                yield 7, le(-128, own.value, 127)
        if one.sort == "attr":
            yield 7, eq(own.details[0], INTEGER)


def _read_facts(query: Query) -> Facts:
    model = query.model()
    constants = {
        (sort, int(query.encoding.identity(value))): value
        for sort, values in query.constants.items()
        for value in values
    }
    for word in query.encoding.strings():
        constants["str", int(query.encoding.identity(word))] = word

    def read(formula: str) -> Any:
        return {"true": True, "false": False}.get(
            formula, model.get(formula, formula.isdigit() and int(formula))
        )

    facts: Facts = {}
    values: dict[Term, Any] = {}
    for one in query.terms:
        own = query.use(one)
        if read(own.unproved):
            continue
        value = read(own.value)
        if read(own.absent):
            value = None
        elif own.number and read(own.number.high) != value:
            step, identity = read((own.details or ("1",))[0]), read(own.number.identity or "0")
            value = Dynamic(value, read(own.number.high), step, identity)
        elif one.sort not in ("int", "bool"):
            value = constants.get((one.sort, value), Unnamed(one.sort, int(value)))
        if one.sort == "attr" and value is not None:
            facts["amount", value] = Amount(*map(read, own.details))
        values[one] = value
        arguments = [arg.value if arg.constant else values.get(arg) for arg in one.args]
        if None not in arguments:
            facts[(one.fn, *arguments)] = value
    return facts
