"""Ops that are not in a module yet. Making one changes nothing; `mutation` puts it in."""

from collections.abc import Sequence

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.implied import ImpliedOp, ImpliedValue
from pdlpy.ir.nodes import Block, Op, Region, Value
from pdlpy.ir.spelling import has_text, spelling_of
from pdlpy.ir.types import Type

UNNAMED = "%new"
_IMPLIED = "a value of an implied body"


class VerbatimOp(Op):
    __slots__ = ("text",)
    text: str


class CopiedOp(Op):
    """It has the spelling of its `original`, a written op, and the names of other values."""

    __slots__ = ("original",)
    original: Op

    @property
    def written(self) -> Op:
        return self.original


def draft_op(
    name: str,
    block: Block,
    offset: int,
    operands: list[Value],
    attributes: dict[str, Attribute],
    types: Sequence[Type | None],
    is_implied: bool = False,
) -> Op:
    op = (ImpliedOp if is_implied else Op)(name, block, offset, None)
    op._operands = operands
    op._changes = attributes
    op._parsed = op.kind.unwritten
    op._results = _values(op, types, is_implied)
    return op


def copied_op(op: Op, block: Block, offset: int) -> Op:
    """It has no regions and no operands yet."""
    written, types = op.written, [value.type for value in op.results]
    if written is None or not has_text(op):
        attributes = op.attributes if written else op.set_attributes
        return draft_op(op.name, block, offset, [], dict(attributes or {}), types)
    copy = CopiedOp(op.name, block, offset, None)
    copy.original, copy._parsed, copy._changes = written, op.parsed(), op._changes
    copy._spelling, copy._results = spelling_of(op), _values(copy, types, False)
    return copy


def copied_block(block: Block, near: Op) -> Block:
    if block.parent:
        block.parent.parsed()  # which may put the arguments in order
    copy = draft_block(near, [value.type for value in block.arguments])
    copy.label = block.label
    for value, original in zip(copy.arguments, block.arguments):
        value.name = original.name
    return copy


def give_operands(draft: Op, operands: list[Value]) -> None:
    draft._operands = operands


def verbatim_op(name: str, beside: Op, text: str, attributes: dict[str, Attribute]) -> Op:
    """An opaque op that is printed as this text. `attributes` is all that is known of it."""
    op = VerbatimOp(name, beside.block, beside.offset, None)
    op.text, op._changes, op._parsed = text, attributes, None
    return op


def draft_block(near: Op, argument_types: Sequence[Type | None], is_implied: bool = False) -> Block:
    """A block that belongs to no op yet."""
    block = Block(near.part, None, near.offset)
    block.label = "^bb0"
    block.arguments = _values(block, argument_types, is_implied)
    return block


def _values(owner: Op | Block, types: Sequence[Type | None], is_implied: bool) -> tuple[Value, ...]:
    kind, name = (ImpliedValue, _IMPLIED) if is_implied else (Value, UNNAMED)
    if len(types) == 1:
        return (kind(name, owner, 0, types[0]),)
    return tuple([kind(name, owner, index, type_) for index, type_ in enumerate(types)])


def region_of(op: Op, *blocks: Block) -> Region:
    """A region that holds these blocks. They know the op, but not yet the other way."""
    region = Region(op, None, list(blocks))
    for block in blocks:
        block.region, block.parent = region, op
    return region


def add_region(draft: Op, argument_types: Sequence[Type]) -> Block:
    """Give a draft one more region, and return the region's one block."""
    block = draft_block(draft, argument_types)
    draft.regions += (region_of(draft, block),)
    return block


def add_empty_region(draft: Op) -> None:
    """`{}`, which is kept as the reader keeps it: as a block with no label and no ops."""
    add_region(draft, ()).label = None


def append(draft: Op) -> None:
    """Put a draft at the end of its block, which is a draft too."""
    last = draft.block.last
    draft.rank = last.rank + 1 if last else 0
    draft.block._link(draft, last)
