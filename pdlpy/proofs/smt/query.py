"""One question for z3: the terms that it involves, their axioms, and the answer.

    query = Query(prover)
    query.require(query.use(m_is_128).true)             # `use` brings in a term and its arguments
    small = query.switch(query.use(m_is_below_64).true)
    query.solve()                                       # True
    query.solve([small])                                # False, and `core([small])` blames it

Most built-ins are uninterpreted functions. In place of quantifiers, their axioms are instantiated
for just the terms of the query: what one term implies, how it relates to the others, and what it
gives for each constant that its argument may equal. That keeps z3 quick and its answers definite.

Invariant: every axiom is true of all real IR. A missing one only lets in solutions that no IR has,
so "unsatisfiable" stays a proof. A false one would make every later proof worthless, which is why
the tests hold the axioms against the evaluator on real ops.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from fractions import Fraction
from typing import Any, NamedTuple

import z3

from pdlpy import collector
from pdlpy.analysis.sizes.intervals import Size
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import SHIPPED, Catalog
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.proofs.smt.encoding import Encoding, arguments_of
from pdlpy.proofs.smt.lists import Lists
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.attributes import about_any_attribute
from pdlpy.rules.builtins.ops import about_any_op
from pdlpy.rules.builtins.sizes import TIES_SIZES
from pdlpy.rules.builtins.types import is_one_of
from pdlpy.rules.meanings.table import OP_NAMES
from pdlpy.rules.model import Builtin, Calling, Term
from pdlpy.rules.solver.formulas import TRUE, Relation, UndecidedError, both, eq, implies
from pdlpy.rules.solver.models import Symbol
from pdlpy.rules.sorts import ATTR, ATTRS, OP, STR, STRS, TYPE, Sort
from pdlpy.rules.terms import make_term, strictly
from pdlpy.rules.walks import renumbered

_CONSTANT = re.compile(r"\(define-fun (\w+) \(\) \w+\s+(.*?)\)\s*(?=\(define-fun|\Z)", re.DOTALL)
_GROUND_SORTS = TYPE, ATTR, STR, STRS, ATTRS
_LIST_ROUNDS = 4  # each reaches one comprehension further in
_ABOUT_SORTS = {OP: about_any_op, ATTR: about_any_attribute}

# z3's shortcut for Diophantine equations corrupts memory on rare questions about sizes, at least in
# 4.15. Answers do not depend on it. No single solver takes this setting, so it is the process's.
z3.set_param("lp.dio", False)


class _Axioms(NamedTuple):
    """What a term implies, and the other terms that this speaks of."""

    assertions: list[str]
    companions: list[Term]


class Prover:
    """What the queries of one check share. z3's contexts cannot be shared between threads."""

    def __init__(self, timeout: float, catalog: Catalog = SHIPPED) -> None:
        self.catalog = catalog
        self.encoding = Encoding()
        self.context = z3.Context()
        self.timeout = timeout
        self.axioms: dict[Term, _Axioms] = {}
        self._switches: dict[str, Any] = {}

    def switch(self, name: str) -> Any:
        if name not in self._switches:
            self._switches[name] = z3.Bool(name, self.context)
        return self._switches[name].as_ast()


class Query:
    """Gathers terms and formulas, and is then solved. Axioms are stated in it, as a Theory."""

    def __init__(self, prover: Prover) -> None:
        self.prover = prover
        self.encoding = prover.encoding
        self.terms: dict[Term, None] = {}
        self.constants: dict[Sort, dict[Any, None]] = {}
        self._assertions: dict[str, None] = {}
        self._switches: list[str] = []
        self._unknowns: list[str] = []
        self._solver: Any = None
        self._explained = self._related = 0  # how many of the terms have had their axioms added
        self._companions: list[Term] = []
        self._lists = Lists(self)

    def definition(self, op_name: str) -> OpDefinition:
        return self.prover.catalog.find(op_name)

    def use(self, term: Term) -> Symbol:
        term = renumbered(term) if term.variables else term
        symbol = self.encoding.symbol(term)
        self._companions.append(term)
        if term not in self.terms and not term.constant:
            for argument in arguments_of(term):
                self.use(argument)
            self.terms[term] = None
            if term.builtin in (fn.SAME, fn.OR_ELSE, fn.IF):
                for argument in term.args:
                    if argument.constant:
                        self.add_constant(argument.value, argument.sort)
        return symbol

    def identity(self, value: object) -> str:
        return self.encoding.identity(value)

    def calls_of(self, builtin: Builtin) -> list[Term]:
        return [term for term in self.terms if term.builtin is builtin]

    def constants_of(self, sort: Sort) -> list[Any]:
        return list(self.constants.get(sort, ()))

    def add_constant(self, value: Any, sort: Sort) -> None:
        """A value that an unknown may turn out to be, so that its properties are worth stating."""
        if value is not None:
            self.constants.setdefault(sort, {})[value] = None

    def require(self, formula: str) -> None:
        if formula != TRUE:
            self._assertions[f"(assert {formula})"] = None

    def switch(self, formula: str) -> str:
        """A formula that holds only in those calls of `solve` that name it."""
        name = f"on{len(self._switches)}"
        self._switches.append(f"(declare-const {name} Bool)")
        self.require(implies(name, formula))
        return name

    def unknown(self) -> str:
        """The name of a new integer, which the solver may choose."""
        name = f"unknown{len(self._unknowns)}"
        self._unknowns.append(f"(declare-const {name} Int)")
        return name

    def complete(self) -> None:
        """Bring in each term's axioms, and the terms that those speak of."""
        self._explain_new_terms()
        for _ in range(_LIST_ROUNDS if self._lists.are_worth_it(self.calls_of(fn.EACH)) else 0):
            for formula in list(self._lists.axioms(list(self.terms))):
                self.require(formula)
            self._explain_new_terms()
        for term in list(self.terms):
            if term.builtin:
                for formula in list(term.builtin.relates(term, self)):
                    self.require(formula)
        self._explain_new_terms()
        self._related = len(self.terms)

    def _explain_new_terms(self) -> None:
        while self._explained < len(self.terms):
            new = list(self.terms)[self._explained :]
            self._explained = len(self.terms)
            for term in new:
                if term not in self.prover.axioms:
                    self.prover.axioms[term] = self._axioms_of(term)
                formulas, companions = self.prover.axioms[term]
                self._assertions |= dict.fromkeys(formulas)
                for companion in companions:
                    self.use(companion)

    def _axioms_of(self, term: Term) -> _Axioms:
        """These do not depend on the query, so they are worked out once for all queries."""
        self._companions = []
        formulas = list(term.builtin.implies(term, self)) if term.builtin else []
        if term.sort in _ABOUT_SORTS:
            formulas += _ABOUT_SORTS[term.sort](term, self)
        if term.builtin is fn.OPERAND_SIZE:
            op, name = self.use(term.args[0]), self.use(make_term(fn.NAME, term.args[0]))
            is_tied = both(op.known, TIES_SIZES(op.value))
            formulas.append(implies(is_tied, is_one_of(name, OP_NAMES, self)))
        assertions = [f"(assert {formula})" for formula in formulas if formula != TRUE]
        companions, self._companions = list(dict.fromkeys(self._companions)), []
        return _Axioms(assertions, companions)

    def _ground(self) -> None:
        """Where an unknown is one of the constants, functions give what they really give for it."""
        functions = []
        for call in self.terms:
            unknowns = [argument for argument in call.args if not argument.constant]
            builtin = call.builtin
            is_strict = builtin and builtin.calling is Calling.STRICT and builtin is not fn.SAME
            plain = is_strict and builtin and builtin.model.by_value
            if plain and len(unknowns) == 1 and unknowns[0].sort in _GROUND_SORTS:
                functions.append((call, unknowns[0]))
        done: set[tuple[Term, Any]] = set()
        for _ in range(3):  # results, such as a vector's dtype, are constants too
            for call, unknown in functions:
                for value in list(self.constants.get(unknown.sort, ())):
                    if (call, value) not in done:
                        done.add((call, value))
                        self._ground_one(call, unknown, value)

    def _ground_one(self, call: Term, unknown: Term, value: Any) -> None:
        assert call.builtin is not None
        try:
            result = strictly(
                call.builtin, call.sort, [value if a is unknown else a.value for a in call.args]
            )
        except MalformedError:
            return
        if isinstance(result, Size):
            return
        self.add_constant(result, call.sort)
        own, given, real = (
            self.use(call),
            self.use(unknown),
            self.encoding.constant(result, call.sort),
        )
        same = eq(own.value, real.value) if result is not None else TRUE
        exact = own.number.exact if own.number and result is not None else TRUE
        is_it = both(given.known, eq(given.value, self.encoding.identity(value)))
        self.require(implies(is_it, eq(own.absent, real.absent), same, exact))

    def solve(self, switches: Iterable[str] = ()) -> bool:
        """Whether some IR fits. After the first call, only the switches can change."""
        context = self.prover.context
        if self._solver is None:
            if self._related < len(self.terms):
                self.complete()
            self._ground()
            defined = (line for term in self.terms for line in self.encoding.definitions[term])
            declared = *Relation.declared.values(), *dict.fromkeys(defined), *self._switches
            lines = [*declared, *self._unknowns, *self._assertions]
            self._solver = z3.SimpleSolver(ctx=context)
            self._solver.set(timeout=max(1, int(self.prover.timeout * 1000)), ctrl_c=False)
            self._solver.from_string("\n".join(lines))
        # Solver.check converts each assumption anew, which takes longer than solving.
        assumed = [self.prover.switch(name) for name in switches]
        array = (z3.Ast * len(assumed))(*assumed)
        answer = interruptible(
            context,
            lambda: z3.Z3_solver_check_assumptions(
                context.ref(), self._solver.solver, len(array), array
            ),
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


def interruptible(context: z3.Context, solve: Callable[[], int]) -> int:
    """Python handles Ctrl-C only between calls into C, so the solver gets its own thread.

    Meanwhile no garbage is collected, which could free a z3 object of the context that is in use.
    """
    with collector.paused(), ThreadPoolExecutor(1) as pool:
        answer = pool.submit(solve)
        try:
            return answer.result()
        except BaseException:
            while not answer.done():  # an interrupt that comes before the solver starts is lost
                context.interrupt()
                wait([answer], timeout=0.05)
            raise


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
