"""The two things that every rule is made of: terms, and the built-ins that they call.

A term is an expression over the op at which a rule is tried, its root. `rank(x) == 2`, where x is
the root's first operand, is `eq(rank(type(operand(root, 0))), 2)`.

Terms are hash-consed: only `rules/terms.py` makes them, and it gives one object for equal terms. So
`is` compares them, rules share them, and the matcher evaluates each once for an op.

Conditions are three-valued: true, false or `Unproved`. `M >= 64` is unproved for a dynamic size
with no bounds, and so is its negation. A rule matches only where its tests are true, so it never
fires on a guess. Any other term may also be *absent* (None), as a missing attribute is.

To add a built-in, define it in a module of `rules/builtins/`, and list it in docs/language.md:

    TITLE = Builtin("title", [STR], STR, str.title, reach=Reach.ARGUMENTS)

Rules can then call `title(s)`, and Python code can name it as `fn.TITLE`. A new module needs a line
in that package's `__init__.py`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, IntEnum, auto
from typing import Any, Protocol

from attrs import Factory, define, field

from pdlpy import limits
from pdlpy.dialects.definition import OpDefinition
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op, Value
from pdlpy.records import frozen
from pdlpy.rules.solver.models import ANY_FUNCTION, Model, Symbol
from pdlpy.rules.sorts import Sort


@frozen
class Unproved:
    """Neither true nor false. `cause` is the opaque op or untyped value, if there is one."""

    cause: Op | Value | None = None


UNPROVED = Unproved()


class Calling(Enum):
    """What a built-in's `evaluate` is given."""

    STRICT = auto()  # its arguments' values, and only if none is absent or unproved
    WITH_FACTS = auto()  # the run's SizeFacts, and then as STRICT
    WITH_REWRITER = auto()  # the Rewriter, and then as STRICT
    LAZY = auto()  # a function that evaluates a term, and then its argument terms
    SEARCH = auto()  # nothing: the matcher runs the search
    LOOP = auto()  # nothing: the matcher runs the loop


class Reach(Enum):
    """How far into the IR a built-in looks, and so which changes can alter its result.

    After a rewrite, the driver matches again only the ops within this reach of the change.
    """

    ARGUMENTS = auto()  # at its arguments alone: an op's own parts, and no other op
    TYPES = auto()  # as ARGUMENTS, and it cannot tell two values of one type apart
    DEFINER = auto()  # one step up, to the op that defines a value
    FACTS = auto()  # up any chain of definitions, and into an op's regions
    SURROUNDINGS = auto()  # at the ops around
    USERS = auto()  # down, to a value's users
    ANYWHERE = auto()


NEARBY = Reach.ARGUMENTS, Reach.TYPES, Reach.DEFINER  # the others are non-local
# A built-in's `keys` pick its arguments that name attributes: `slice(1, 2)` for `attr(op, key)`.
# One that is no constant stands for any key, so a built-in that may read them all picks the op.
ANY_KEY = slice(0, 1)


class Level(IntEnum):
    """How tightly an operator binds, loosest first."""

    CHOICE = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    BIT_OR = auto()
    BIT_XOR = auto()
    BIT_AND = auto()
    SHIFT = auto()
    SUM = auto()
    PRODUCT = auto()
    ATOM = auto()


@frozen
class Wording:
    """How a built-in is written in a rule, and spoken of in an explanation."""

    spelling: str | None = None  # its name in the pattern language, if it has one
    operator: str | None = None  # the sign between its two arguments, if it has that instead
    level: Level = Level.ATOM
    noun: str | None = None  # "the rank", for "the rank of x"
    is_conversion: bool = False  # it is spoken of as its first argument is
    distance: float = 1  # how far from matching an op is, if this has the wrong value
    needs: str | None = None  # of its arguments, to have a value


UNSPELT = Wording()  # of a built-in that rules cannot call by name


class Theory(Protocol):
    """What axioms are stated in: one query of the prover."""

    def use(self, term: Term) -> Symbol:
        """The term for the solver. This makes it part of the query."""

    def identity(self, value: object) -> str:
        """The integer that stands for a constant."""

    def definition(self, op_name: str) -> OpDefinition: ...

    def calls_of(self, builtin: Builtin) -> list[Term]: ...

    def constants_of(self, sort: Sort) -> list[Any]:
        """The constants that the query compares something with."""


Axioms = Callable[["Term", Theory], Iterable[str]]


def nothing(term: Term, theory: Theory) -> Iterable[str]:
    return ()


@frozen(eq=False, repr=False)
class Builtin:
    """A pure function that terms call, with all that any part of pdlpy needs to know of it.

    It must say what it reads, or the driver would miss matches: its `reach`, and its `keys` if it
    reads an op's attributes. The other defaults are sound, and at worst cost a proof.
    `evaluate` gives None for absent. An integer that it gets may be a dynamic size, unless
    `for_exact_numbers` wraps it.
    """

    name: str
    parameters: Sequence[Sort]
    result: Sort
    evaluate: Callable[..., Any]

    # For the matcher and the driver.
    reach: Reach = field(kw_only=True)
    calling: Calling = Calling.STRICT
    variadic: bool = False  # the last parameter may stand any number of times
    keys: slice | None = None  # which of its arguments name the attributes that it reads

    # For proofs. A test holds each built-in's model and axioms to its `evaluate`.
    model: Model = ANY_FUNCTION
    implies: Axioms = nothing  # what holds of a call in all valid IR
    relates: Axioms = nothing  # the same, but about the other terms and constants of a query
    ignores_shapes: bool = False  # it reads no rank or size from a type

    # For the language and its messages. Unless told otherwise, rules call it by its name.
    wording: Wording = Factory(lambda self: Wording(self.name), takes_self=True)
    words: Sequence[str] = ()  # the only strings that it can give, if there is such a list

    def __repr__(self) -> str:
        return self.name


@define(eq=False, repr=False, init=False)
class Term:
    """A call of a built-in, or with no `builtin` a literal, a variable or the root."""

    builtin: Builtin | None
    sort: Sort
    args: tuple[Term, ...]
    constant: bool
    value: Any  # a constant's value, or a variable's number
    code: Callable[[Any], Any] | None  # what the matcher has compiled it to

    # Summaries of the whole expression, so that nobody has to walk it.
    from_parameter: bool
    uses_python: bool
    variables: frozenset[int]
    free_variables: frozenset[int]  # not those of a comprehension in it
    depth: int
    size: int

    def __init__(self, builtin: Builtin | None, sort: Sort, args: tuple[Term, ...] = ()) -> None:
        self.builtin = builtin
        self.sort = sort
        self.args = args
        self.constant = False
        self.value = None
        self.code = None
        self.from_parameter = False
        self.uses_python = builtin is not None and builtin.reach is Reach.ANYWHERE
        self.variables = frozenset()
        self.free_variables = frozenset()
        self.depth = 1
        self.size = 1
        for arg in args:
            self.from_parameter |= arg.from_parameter
            self.uses_python |= arg.uses_python
            self.depth = max(self.depth, arg.depth + 1)
            self.size += 0 if arg.constant else arg.size
            if arg.variables:
                self.variables |= arg.variables
                self.free_variables |= arg.free_variables
        if builtin and builtin.calling is Calling.LOOP:
            self.free_variables -= args[0].variables
        if self.depth > limits.TERM_DEPTH or self.size > limits.TERM_SIZE:
            bounds = f"{limits.TERM_DEPTH} levels or {limits.TERM_SIZE:,} parts"
            raise MalformedError(f"this expression expands past the limit of {bounds}")

    @property
    def is_literal(self) -> bool:
        return self.constant and self.builtin is None

    @property
    def calls_python(self) -> bool:
        return self.builtin is not None and self.builtin.reach is Reach.ANYWHERE

    @property
    def late(self) -> bool:
        """Whether it calls Python, searches or loops. Then it runs last."""
        return self.uses_python or bool(self.variables)

    @property
    def is_beyond_proof(self) -> bool:
        """Whether it calls Python, searches, reads what a rewrite or a loop has bound, or has a
        loop in more than the solver can follow in good time."""
        is_too_deep = bool(self.variables) and self.depth > limits.PROVED_LOOP_DEPTH
        return self.uses_python or bool(self.free_variables) or is_too_deep

    def __repr__(self) -> str:
        if self.builtin:
            return f"{self.builtin}({', '.join(map(repr, self.args))})"
        return repr(self.value) if self.constant else f"${self.value}" if self.variables else "root"
