"""One question for z3: the terms that it involves, their axioms, and the answer."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import z3

from pdlpy.facts.layout import Layout
from pdlpy.facts.sizes.intervals import Size
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.prover import axioms
from pdlpy.prover.encoding import PRELUDE, Encoding, Symbol
from pdlpy.prover.smt import TRUE, UndecidedError, both, eq, implies
from pdlpy.rules.terms import Term, strictly

_CONSTANT = re.compile(r"\(define-fun (\w+) \(\) \w+\s+(.*?)\)\s*(?=\(define-fun|\Z)", re.DOTALL)
_GROUND_SORTS = ("type", "attr", "str", "[str]", "[attr]")


class Prover:
    """What the queries of one check share. z3's contexts cannot be shared between threads."""

    def __init__(self, timeout: float) -> None:
        self.encoding = Encoding()
        self.context = z3.Context()
        self.timeout = timeout
        self.axioms: dict[Term, tuple[list[str], list[Term]]] = {}  # with the terms they bring in
        self._switches: dict[str, Any] = {}

    def switch(self, name: str) -> Any:
        if name not in self._switches:
            self._switches[name] = z3.Bool(name, self.context)
        return self._switches[name].as_ast()


class Query:
    def __init__(self, prover: Prover) -> None:
        self.prover = prover
        self.encoding = prover.encoding
        self.terms: dict[Term, None] = {}
        self.constants: dict[str, dict[Any, None]] = {}
        self._assertions: list[str] = []
        self._switches: list[str] = []
        self._solver: Any = None
        self._explained = 0

    def use(self, term: Term) -> Symbol:
        symbol = self.encoding.symbol(term)
        if term not in self.terms and not term.constant:
            for argument in term.args:
                self.use(argument)
            self.terms[term] = None
            if term.fn in ("same", "or_else", "if"):
                for argument in term.args:
                    if argument.constant:
                        self.add_constant(argument.value, argument.sort)
        return symbol

    def add_constant(self, value: Any, sort: str) -> None:
        """A value that an unknown may turn out to be, so that its properties are worth stating."""
        if value is not None:
            self.constants.setdefault(sort, {})[value] = None

    def require(self, formula: str) -> None:
        if formula != TRUE:
            self._assertions.append(f"(assert {formula})")

    def switch(self, formula: str) -> str:
        """A formula that holds only in those calls of `solve` that name it."""
        name = f"on{len(self._switches)}"
        self._switches.append(f"(declare-const {name} Bool)")
        self.require(implies(name, formula))
        return name

    def complete(self) -> None:
        """Bring in each term's axioms, and the terms that those speak of."""
        self._explain_new_terms()
        terms = list(self.terms)
        layouts: list[Layout] = list(self.constants.get("layout", ()))
        for found in (term for term in terms if term.fn == "layout"):
            for layout in layouts:
                self.require(axioms.about_layout(found, layout, terms, self.use))
        self._explain_new_terms()

    def _explain_new_terms(self) -> None:
        while self._explained < len(self.terms):
            new = list(self.terms)[self._explained :]
            self._explained = len(self.terms)
            for term in new:
                if term not in self.prover.axioms:
                    self.prover.axioms[term] = self._axioms_of(term)
                formulas, companions = self.prover.axioms[term]
                self._assertions += formulas
                for companion in companions:
                    self.use(companion)

    def _axioms_of(self, term: Term) -> tuple[list[str], list[Term]]:
        companions = []

        def use(other: Term) -> Symbol:
            companions.append(other)
            return self.encoding.symbol(other)

        formulas = axioms.about_term(term, use, self.encoding)
        return [f"(assert {formula})" for formula in formulas if formula != TRUE], companions

    def _ground(self) -> None:
        """Where an unknown is one of the constants, functions give what they really give for it."""
        functions = []
        for term in self.terms:
            unknowns = [argument for argument in term.args if not argument.constant]
            plain = term.function and term.function.mode == "strict" and term.fn != "same"
            if plain and len(unknowns) == 1 and unknowns[0].sort in _GROUND_SORTS:
                functions.append((term, unknowns[0]))
        done: set[tuple[Term, Any]] = set()
        for _ in range(3):  # results, such as a vector's dtype, are constants too
            for term, unknown in functions:
                for value in list(self.constants.get(unknown.sort, ())):
                    if (term, value) not in done:
                        done.add((term, value))
                        self._ground_one(term, unknown, value)

    def _ground_one(self, term: Term, unknown: Term, value: Any) -> None:
        assert term.function is not None
        try:
            result = strictly(
                term.function, [value if a is unknown else a.value for a in term.args]
            )
        except MalformedError:
            return
        if isinstance(result, Size):
            return
        self.add_constant(result, term.sort)
        own, given, real = (
            self.use(term),
            self.use(unknown),
            self.encoding.constant(result, term.sort),
        )
        same = eq(own.value, real.value) if result is not None else TRUE
        exact = own.number.exact if own.number and result is not None else TRUE
        is_it = both(given.known, eq(given.value, self.encoding.identity(value)))
        self.require(implies(is_it, eq(own.absent, real.absent), same, exact))

    def solve(self, switches: Iterable[str] = ()) -> bool:
        """Whether some IR fits. After the first call, only the switches can change."""
        context = self.prover.context
        if self._solver is None:
            self._explain_new_terms()
            for about in axioms.about_uses, axioms.about_strings:
                for formula in list(about(list(self.terms), self.use)):
                    self.require(formula)
            self._ground()
            defined = (line for term in self.terms for line in self.encoding.definitions[term])
            lines = [PRELUDE, *dict.fromkeys(defined), *self._switches, *self._assertions]
            self._solver = z3.SimpleSolver(ctx=context)
            self._solver.set(timeout=max(1, int(self.prover.timeout * 1000)), ctrl_c=False)
            self._solver.from_string("\n".join(lines))
        # Solver.check converts each assumption anew, which takes longer than solving.
        assumed = [self.prover.switch(name) for name in switches]
        array = (z3.Ast * len(assumed))(*assumed)
        answer = z3.Z3_solver_check_assumptions(
            context.ref(), self._solver.solver, len(array), array
        )
        if answer == z3.Z3_L_UNDEF:
            raise UndecidedError("the solver ran out of time")
        return bool(answer == z3.Z3_L_TRUE)

    def core(self, switches: Sequence[str]) -> list[str]:
        """After `solve` found nothing: those of its switches that were to blame."""
        blamed = set(re.findall(r"on\d+", self._solver.unsat_core().sexpr()))
        return [name for name in switches if name in blamed]

    def smallest_core(self, switches: Sequence[str]) -> list[str]:
        """A core from which no switch can be dropped. Earlier switches are kept by preference."""
        needed = self.core(switches)
        for name in needed[::-1]:
            without = [other for other in needed if other != name]
            if not self.solve(without):
                needed = without
        return needed

    def model(self) -> dict[str, bool | int | Fraction]:
        found = _CONSTANT.findall(self._solver.model().sexpr())
        return {name: _parse_value(text) for name, text in found}


def _parse_value(text: str) -> bool | int | Fraction:
    if text in ("true", "false"):
        return text == "true"
    if text.isdigit():
        return int(text)
    if "root-obj" in text:
        raise UndecidedError("the solver's example holds an irrational number")
    parts = [Fraction(word) for word in text.translate(str.maketrans("()/-", "    ")).split()]
    value = (parts[0] / parts[1] if "/" in text else parts[0]) * (-1 if "-" in text else 1)
    return value if "." in text else int(value)
