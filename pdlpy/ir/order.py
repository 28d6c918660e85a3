"""Which of two ops comes first, and whether a value is defined where an op stands."""

from __future__ import annotations

import re
from typing import Any

from pdlpy.ir.literals.cursor import COMMENT, STRING
from pdlpy.ir.nodes import Block, Op, Region, Value

_GAP = 1 << 32
_LABEL = re.compile(rf"{STRING}|{COMMENT}|(\^[\w$.-]+)")


def link_before(new: Op, successor: Op) -> None:
    """Chain a new op in, with a rank between its neighbours' (Dietz and Sleator's list order)."""
    new._anchor = successor._anchor or successor
    new._previous, successor._previous = successor._previous, new
    crowded, beyond = [new], new._previous
    while beyond is not None and successor._rank - beyond._rank <= (len(crowded) + 1) ** 2:
        crowded.append(beyond)
        beyond = beyond._previous
    gap = (successor._rank - beyond._rank) // (len(crowded) + 1) if beyond else _GAP
    for distance, op in enumerate(crowded, 1):
        op._rank = successor._rank - distance * gap


def precedes(first: Op, second: Op) -> bool:
    return (first._start, first._rank) < (second._start, second._rank)


def is_inside(op: Op, outer: Op) -> bool:
    inner: Op | None = op
    while inner is not None and inner is not outer:
        inner = inner.parent
    return inner is outer


def dominates(value: Value, op: Op) -> bool:
    """Whether the value is defined, and visible, on every path to just before `op`."""
    definition = value.definition
    home: Block = definition.block if definition else value.owner  # type: ignore[assignment]
    while op.block is not home:
        if home.region is not None and op.block.region is home.region:
            return _block_dominates(home.region, home, op.block)
        parent = op.parent
        if parent is None or parent._part.form(parent.name)._isolated:
            return False
        op = parent
    return definition is None or precedes(definition, op)


def is_hidden(value: Value, op: Op) -> bool:
    """Whether its name means another value at `op`. A region that is written before a value's
    definition can use the same name for one of its own."""
    if value.owner._start <= op._start:
        return False
    home = value.definition.block if value.definition else value.owner
    name, inner = value.name.partition("#")[0], op
    while (region := inner.block.region) and region is not home.region:  # type: ignore[union-attr]
        for block in region.blocks:
            local = [*block.arguments, *(one for made in block.ops for one in made._results)]
            if any(one.name.partition("#")[0] == name for one in local):
                return True
        inner = region.parent
    return False


def _block_dominates(region: Region, first: Block, second: Block) -> bool:
    if first is region.blocks[0]:
        return True
    if region._dominators is None:
        region._dominators = _dominators(region)
    while second is not first and region._dominators.get(second, second) is not second:
        second = region._dominators[second]
    return second is first


def _dominators(region: Region) -> dict[Block, Block]:
    import networkx

    labelled = {block.label: block for block in region.blocks}
    flow: networkx.DiGraph[Any] = networkx.DiGraph()
    flow.add_nodes_from(region.blocks)
    for block in region.blocks:
        for last in block._ops[-1:]:
            flow.add_edges_from((block, labelled[n]) for n in successors(last) if n in labelled)
    return networkx.immediate_dominators(flow, region.blocks[0])


def successors(op: Op) -> list[str]:
    """The labels of the blocks that an op can branch to."""
    if op._anchor or op._part.source.text.find("^", *op._own_spans()[0]) < 0:
        return []
    return [label for label in _LABEL.findall(op._template()) if label]
