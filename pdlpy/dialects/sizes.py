"""What a definition can say of an op's sizes and integer results. `facts.sizes` follows these."""

from enum import Enum, auto
from typing import NamedTuple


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
    OPERATION = auto()  # the one of `facts.sizes.operations` that `detail` names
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
