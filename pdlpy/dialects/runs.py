"""What a definition can say of how often other ops run. `facts.runs` follows these."""

from enum import Enum, auto
from typing import NamedTuple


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
