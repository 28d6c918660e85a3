"""What a definition says of an op besides its operands, results and attributes."""

from enum import Enum

from pdlpy.records import frozen


class Effects(Enum):
    """What an op does to the memory behind its operands. On tensors it does nothing."""

    UNKNOWN = "unknown"
    NONE = "none"
    ALLOCATES = "allocates"
    READS = "reads"
    WRITES = "writes"
    READS_AND_WRITES = "reads and writes"


@frozen
class Traits:
    terminator: bool = False
    commutative: bool = False
    segmented: bool = False  # `operandSegmentSizes` divides its operands into their groups
    segmented_results: bool = False  # likewise `resultSegmentSizes`
    branches: bool = False  # it names other blocks, its successors
    # If its operands have one type, a new op's result has that: `same`, or with this element.
    usual_result: str | None = None
    view: bool = False  # its result is the memory of its first operand
    dictionary_takes_flags: bool = True  # its custom form reads `{key}`, with no value
    only_prefixed: bool = False  # any attribute that is not its own needs a dialect in its name
    only_inside: str | None = None  # the parent that it must have; `scf.*` is any op of scf
    reads_constants: bool = False  # whether it is valid depends on the values of constant operands
    affine_maps: str | None = None  # the attributes whose inputs must be affine indices, in turn
    # About its regions.
    regions: int = 0  # how many it must have
    more_regions: bool = False  # it can have more than that
    region_for_each: str | None = None  # one more for each item of this attribute, or operand
    isolated: bool = False  # they see no value from outside
    function: bool = False  # the names in its signature are their arguments
    runs_once: bool = False  # they are not repeated
    affine_scope: bool = False  # the values that are defined directly in them are affine symbols
    optional_else: bool = False  # where the op has no results, the last one may be empty
    symbol_table: bool = False  # the ops in its block have names, by which others refer to them
    holds_one_op: bool = False  # besides the terminator
    holds_only: str | None = None  # the ops that they admit, as `a.b|c.*`; or `pure`, for any such
    needs_terminator: bool = True
    ends_with: str | None = None  # the one terminator that they can have
    default_dialect: str | None = None  # of the ops in them that are written without one

    @property
    def has_regions(self) -> bool:
        """Some definitions say what an op's regions are like, but not how many it has."""
        return bool(self.regions or self.isolated or self.function or self.runs_once)
