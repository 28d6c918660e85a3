"""What a definition can say of the symbol that an op names. `rewrite.references` checks it."""

from enum import Enum, auto
from typing import NamedTuple


class Use(Enum):
    """Which of the op's types must be the symbol's."""

    CALL = auto()  # its operands and results are those of the function
    RESULT = auto()
    OPERAND = auto()


class Reference(NamedTuple):
    key: str  # the attribute that has the name
    target: str  # the op that must define it
    use: Use
