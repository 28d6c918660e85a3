"""The two things that the normal form is made of: terms, and the built-ins that they call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, IntEnum, auto
from typing import Any, Protocol

from attrs import frozen

from pdlpy import limits
from pdlpy.dialects.definition import OpDefinition
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op, Value
from pdlpy.rules.solver.models import Model, Symbol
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
    """How far into the IR a built-in looks, and so which changes can alter its result."""

    ARGUMENTS = auto()  # at its arguments alone: an op's own parts, and no other op
    TYPES = auto()  # as ARGUMENTS, and it cannot tell two values of one type apart
    DEFINER = auto()  # one step up, to the op that defines a value
    FACTS = auto()  # up any chain of definitions, and into an op's regions
    SURROUNDINGS = auto()  # at the ops around
    USERS = auto()  # down, to a value's users
    ANYWHERE = auto()


NEARBY = Reach.ARGUMENTS, Reach.TYPES, Reach.DEFINER  # the others can look any distance
# The op stands for the keys of a built-in that reads them all: a key that is not constant is any.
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


class Builtin:
    """One function of the normal form, with all that any part of pdlpy needs to know of it.

    The matcher runs `evaluate`, the driver asks `reach`, the prover uses `model` and the axioms,
    and messages use `wording`. A test generated from the table holds the model to the evaluation.
    """

    def __init__(
        self,
        name: str,
        parameters: Sequence[Sort],
        result: Sort,
        evaluate: Callable[..., Any],
        *,
        reach: Reach,
        model: Model,
        implies: Axioms,
        wording: Wording,
        relates: Axioms = nothing,
        calling: Calling = Calling.STRICT,
        variadic: bool = False,
        keys: slice | None = None,
        words: Sequence[str] = (),
    ) -> None:
        self.name = name
        self.parameters = tuple(parameters)
        self.variadic = variadic  # the last parameter may stand any number of times
        self.result = result
        self.words = words  # the only strings that it can give, if there is such a list
        self.evaluate = evaluate
        self.calling = calling
        self.reach = reach
        self.keys = keys  # which of its arguments name the attributes that it reads
        self.model = model
        self.implies = implies  # what holds of a call in all valid IR. It must be true.
        self.relates = relates  # the same, but about the other terms and constants of a query
        self.wording = wording

    def __repr__(self) -> str:
        return self.name


class Term:
    """A position, value or condition that is worked out from a match's root.

    It is a call of a built-in, or with no `builtin` a literal, a variable or the root itself.
    It evaluates to a value, to None where it names something absent, or to an `Unproved`.
    """

    __slots__ = (
        *("__weakref__", "args", "builtin", "code", "constant", "depth", "from_parameter"),
        *("size", "sort", "uses_python", "value", "variables", "free_variables"),
    )

    def __init__(self, builtin: Builtin | None, sort: Sort, args: tuple[Term, ...] = ()) -> None:
        self.builtin = builtin
        self.sort = sort
        self.args = args
        self.constant = False
        self.value: Any = None  # a constant's value, or a variable's number
        self.code: Callable[[Any], Any] | None = None  # the matcher's compiled form
        self.from_parameter: bool = False
        self.uses_python: bool = builtin is not None and builtin.reach is Reach.ANYWHERE
        self.variables: frozenset[int] = frozenset()
        self.free_variables: frozenset[int] = frozenset()  # not those of a comprehension in it
        self.depth: int = 1
        self.size: int = 1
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
        """Whether it calls Python, searches or loops. Then it runs last, and is beyond proof."""
        return self.uses_python or bool(self.variables)

    def __repr__(self) -> str:
        if self.builtin:
            return f"{self.builtin}({', '.join(map(repr, self.args))})"
        return repr(self.value) if self.constant else f"${self.value}" if self.variables else "root"
