"""What a definition can say of an op for the analyses to follow, as plain records.

These are its sizes and integer results (`analysis.sizes`), how often it runs other ops
(`analysis.trip_counts`), how it multiplies (`analysis.products`), the symbol that it names
(`rewrite.legality.references`), and what it computes (`proofs.verify.semantics`).
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple


class Sizes(Enum):
    # Where the sizes of a shaped result come from.
    SAME_SHAPE = auto()  # the first operand's
    LAST_OPERANDS = auto()  # one for each `?`
    SEGMENT = auto()  # one for each `?`, in the segment of operands that `detail` numbers
    SEGMENT_OR_LAST = auto()  # as SEGMENT, but they come last in a custom form that is not read
    TIED_SHAPE = auto()  # the last operands, and the first operand's shape
    EXPANDED = auto()
    COLLAPSED = auto()
    PADDED = auto()
    JOINED = auto()
    LAST_DESTINATIONS = auto()  # each result is written into one of the last operands
    SECOND_DESTINATION = auto()
    SEGMENT_DESTINATIONS = auto()
    ELEMENTS = auto()  # the operands are the result's elements
    BINDS_SHAPE = auto()  # no result: a map of its other operands gives the first one's sizes
    # The value of an integer result.
    SYMBOLIC = auto()  # between its `min_val` and `max_val`
    CONSTANT = auto()
    SAME_VALUE = auto()
    UNSIGNED_CAST = auto()
    ASSUMED = auto()
    OPERATION = auto()  # the one of `analysis.sizes.operations` that `detail` names
    COMPARISON = auto()
    AFFINE_MINIMUM = auto()
    AFFINE_MAXIMUM = auto()
    LINEARIZED = auto()
    DELINEARIZED = auto()
    ID = auto()  # from 0, and below its `upper_bound`, or else below `detail`
    COUNT = auto()  # from 1, and at most that
    RANK = auto()
    DIMENSION = auto()
    STRIDED_METADATA = auto()
    ELEMENT = auto()
    LOOP_INDEX = auto()
    # Control flow, which passes on both.
    SELECT = auto()
    BRANCH = auto()
    COUNTED_LOOP = auto()
    AFFINE_LOOP = auto()
    PARALLEL_LOOP = auto()
    LAUNCH = auto()


class SizeRule(NamedTuple):
    kind: Sizes
    detail: int | str | None = None


class Runs(Enum):
    # How often its regions run. Functions and counted loops say so by their traits and sizes.
    ONCE = auto()
    IF = auto()  # the first region if the first operand is true, and else the second
    WHILE = auto()  # the first region gives a condition, and the second the next arguments
    FORWARDING_WHILE = auto()  # as WHILE, but the first also gives the second its arguments
    LIMITED_WHILE = auto()  # as often as its first operand says, unless a condition ends it
    GRID = auto()  # once for each point between its groups of lower and upper bounds
    AFFINE_GRID = auto()
    AT_LOAD = auto()
    # Where control goes after a block.
    JUMP = auto()
    FORK = auto()  # to the first successor if the first operand is true
    # Symbols. `detail` is the attribute that names the function.
    MODULE = auto()
    EXECUTABLE = auto()  # its functions run when they are dispatched
    VARIANT = auto()  # of those in one executable, only one is used
    EXPORT = auto()  # it stands for a function in the module beside it
    CALL = auto()  # one of the functions that it names runs once
    MENTION = auto()  # it names a function without running it
    # What a loop's counter is made of, where no rule for sizes says it.
    NUMBER = auto()  # the one in the attribute `detail`
    SUM = auto()
    COMPARISON = auto()  # `detail` is the attribute with the direction
    GREATER = auto()


class RunRule(NamedTuple):
    kind: Runs
    detail: str = ""


class Multiplies(Enum):
    # Element by element, on floats.
    POWERS = auto()  # the product of its operands, each raised to its own of `exponents`
    NEGATION = auto()
    SQUARE = auto()
    CONVERSION = auto()  # its operand, if neither type is so narrow that it quantizes
    DIFFERENCE = auto()  # its first operand, if the second is zero
    POWER = auto()  # its first operand raised to the second, if that is a small constant
    # Of any element type. `key` is the attribute with the number, or with the dimensions.
    CONSTANT = auto()
    BROADCAST = auto()
    TRANSPOSE = auto()
    RESHAPE = auto()


class ProductRule(NamedTuple):
    kind: Multiplies
    key: str = ""
    exponents: tuple[float, ...] = ()


class Use(Enum):
    """Which of the op's types must be the symbol's."""

    CALL = auto()  # its operands and results are those of the function
    RESULT = auto()
    OPERAND = auto()


class Reference(NamedTuple):
    key: str  # the attribute that has the name
    target: str  # the op that must define it
    use: Use


# The details of the rules that divide. A test holds this to the formulas.
_SIGNED_DIVISIONS = ("divsi", "remsi", "ceildivsi", "floordivsi", "ceildivs")
_UNSIGNED_DIVISIONS = ("divui", "remui", "ceildivui")
_OTHER_DIVISIONS = ("ipowi", "divide", "remainder", "power", "intdiv")


class ValueRule(NamedTuple):
    """`function` is a key of the table in `semantics`, and `detail` is for that function."""

    function: str
    detail: str = ""

    @property
    def trap(self) -> str | None:
        """None if the op is safe to run on any operands. Two that give the same word trap alike."""
        if self.detail in _SIGNED_DIVISIONS:
            return "signed division"
        if self.detail in _UNSIGNED_DIVISIONS:
            return "unsigned division"
        return self.detail if self.detail in _OTHER_DIVISIONS else None


def define_each(
    define: Callable[..., None], function: str, names: str, *given: Any, **facts: Any
) -> None:
    """Defines or amends several ops, each with its own name for the detail of its rule.

    `sine=sin` is the op `sine` with the detail `sin`.
    """
    for spelt in names.split():
        name, _, detail = spelt.partition("=")
        define(name, *given, value=ValueRule(function, detail or name), **facts)
