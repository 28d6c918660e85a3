"""Which of two ops comes first, and whether a value is defined where an op stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pdlpy.ir.literals.cursor import COMMENT, STRING
from pdlpy.ir.nesting import at_depth, level_of
from pdlpy.ir.nodes import Block, Op, Region, Value

_GAP = 1 << 32
_STEP = 1 << 12  # new ops mostly follow one another, so each takes only a little of a wide gap
_LABEL = re.compile(rf"{STRING}|{COMMENT}|(\^[\w$.-]+)")


class Place(NamedTuple):
    """The gap right before an op, or right after it."""

    op: Op
    after: bool = False


def rank_after(new: Op) -> None:
    """Rank a newly linked op between its neighbours, by Dietz and Sleator's list order."""
    offset, following, beyond = new.offset, new._next, new._previous
    if following is None or following.offset != offset:
        assert beyond is not None
        new.rank = beyond.rank + _GAP
        return
    if beyond and beyond.offset == offset and following.rank - beyond.rank > 2 * _STEP:
        new.rank = beyond.rank + _STEP
        return
    # Where the ranks are too close, spread out as many of the ops before as it takes.
    crowded = [new]
    while beyond is not None and beyond.offset == offset:
        if following.rank - beyond.rank > (len(crowded) + 1) ** 2:
            gap = (following.rank - beyond.rank) // (len(crowded) + 1)
            break
        crowded.append(beyond)
        beyond = beyond._previous
    else:
        gap = _GAP
    for distance, op in enumerate(crowded, 1):
        op.rank = following.rank - distance * gap


def position(op: Op) -> tuple[int, int]:
    """Sorts the ops of one block."""
    return op.offset, op.rank


def nested_position(op: Op) -> tuple[int, ...]:
    """Sorts the ops of all blocks. Those in the regions of a new op have its offset too."""
    ranks = [op.rank]
    while (region := op.block.region) and region.parent.offset == op.offset:
        ranks += region.blocks.index(op.block), region.parent.regions.index(region)
        op = region.parent
        ranks.append(op.rank)
    return op.offset, *reversed(ranks)


def precedes(first: Op, second: Op) -> bool:
    if first.offset == second.offset:
        return first.rank < second.rank
    return first.offset < second.offset


def enclosing_ops(op: Op) -> list[Op]:
    """The op, then its parent, and so on outwards."""
    chain = [op]
    while parent := chain[-1].parent:
        chain.append(parent)
    return chain


def is_inside(op: Op, outer: Op) -> bool:
    inner: Op | None = op
    while inner is not None and inner is not outer:
        inner = inner.parent
    return inner is outer


def dominates(value: Value, op: Op) -> bool:
    """Whether the value is defined, and visible, on every path to just before `op`."""
    if value.definition and value.definition.block is op.block:
        return precedes(value.definition, op)
    if value.definition:
        return reaches(Place(value.definition, after=True), op)
    return _stand_in(value.block, op) is not None


def reaches(place: Place, op: Op) -> bool:
    """Whether a value that is defined at this place can be used by `op`."""
    stand_in = _stand_in(place.op.block, op)
    if stand_in is None or stand_in.block is not place.op.block:
        return stand_in is not None
    return precedes(place.op, stand_in) or (stand_in is place.op and not place.after)


def leads_to(first: Place, second: Place) -> bool:
    """Whether a value that is defined at the first place can be used at the second."""
    return first.after <= second.after if first.op is second.op else reaches(first, second.op)


def _stand_in(block: Block, op: Op) -> Op | None:
    """The op, or the one around it, that stands in the block or in one that the block dominates."""
    if op.block is block:
        return op
    level = level_of(block)
    stand_in = at_depth(op, level.depth)
    if level_of(op.block).isolated is not level.isolated:
        return None
    if stand_in.block is block:
        return stand_in
    is_beside = block.region is not None and stand_in.block.region is block.region
    return (
        stand_in
        if block.region and is_beside and _block_dominates(block.region, block, stand_in.block)
        else None
    )


def users_before(value: Value, offset: int) -> list[Op]:
    """Those that are written before a place in the text."""
    move = value.owner.part.document._moves.get(value)
    # Uses that are still being moved can stay so, if none of them is early enough.
    uses = (value._uses or ()) if move and move.earliest >= offset else value.uses
    return [user for user, _ in uses if user.offset < offset]


def user_names(value: Value) -> set[str]:
    if move := value.owner.part.document._moves.get(value):
        return {user.name for user, _ in value._uses or ()} | move.user_names
    return {user.name for user, _ in value.uses}


def is_hidden(value: Value, op: Op) -> bool:
    """Whether its name means another value at `op`. A region that is written before a value's
    definition can use the same name for one of its own."""
    if value.owner.offset <= op.offset:
        return False
    name, inner = value.name.partition("#")[0], op
    while (region := inner.block.region) and region is not value.block.region:
        for block in region.blocks:
            local = [*block.arguments, *(result for made in block.ops for result in made._results)]
            if any(candidate.name.partition("#")[0] == name for candidate in local):
                return True
        inner = region.parent
    return False


def _block_dominates(region: Region, first: Block, second: Block) -> bool:
    return first is region.blocks[0] or first is second or first in dominators_of(second)


def dominators_of(block: Block) -> Iterator[Block]:
    """The other blocks of its region that every path to it goes through, the nearest first."""
    region = block.region
    if region is None or block is region.blocks[0]:
        return
    if region._dominators is None:
        region._dominators = _dominators(region)
    while region._dominators.get(block, block) is not block:
        block = region._dominators[block]
        yield block


def _dominators(region: Region) -> dict[Block, Block]:
    import networkx

    labelled = {block.label: block for block in region.blocks}
    flow: networkx.DiGraph[Any] = networkx.DiGraph()
    flow.add_nodes_from(region.blocks)
    for block in region.blocks:
        if last := block.last:
            flow.add_edges_from((block, labelled[n]) for n in successors(last) if n in labelled)
    return networkx.immediate_dominators(flow, region.blocks[0])


def successors(op: Op) -> list[str]:
    """The labels of the blocks that an op can branch to."""
    if op.written is None or op.part.source.text.find("^", *op.written._own_spans()[0]) < 0:
        return []
    return [label for label in _LABEL.findall(op.template()) if label]
