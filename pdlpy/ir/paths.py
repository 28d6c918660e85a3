"""The ops that can run between two places, on any path.

    %v = memref.load %m[]        // one place
    scf.for ... {
      %n = arith.negf %v         // the other
      memref.store %x, %m[]      // between them: it runs before the next turn's negf
    }

A path goes through the rest of each block that it leaves or enters. Where it leaves or enters an
op that may repeat its regions, or goes from one block to another, it may go through all of that op.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

from pdlpy.ir.nodes import Block, Op
from pdlpy.ir.order import Place, enclosing_ops, position
from pdlpy.records import frozen


@frozen
class Stretch:
    """The ops of a block from one place to another. None is the block's start, or its end."""

    block: Block
    start: Place | None
    end: Place | None


def between(first: Place, second: Place, runs_once: Callable[[Op], bool]) -> Iterator[Stretch | Op]:
    """Either place may be the earlier. An op stands for itself and all that is inside it.

    `runs_once` tells the ops that run one of their regions, and that only once.
    """
    chains = enclosing_ops(first.op), enclosing_ops(second.op)
    while all(chain[1:] for chain in chains) and chains[0][-1] is chains[1][-1]:
        for chain in chains:
            chain.pop()
    outermost = chains[0][-1]
    if outermost.block is not chains[1][-1].block:
        yield from _all_blocks(outermost.block, chains[1][-1].block)
        return
    (early, leaving), (late, entering) = sorted(zip((first, second), chains), key=_order)
    start = Place(leaving[-1], after=True) if leaving[1:] else early
    end = Place(entering[-1]) if entering[1:] else late
    yield Stretch(outermost.block, start, end)
    for place, chain in (early, leaving), (late, entering):
        for inner, outer in reversed(list(pairwise(chain))):
            if not (runs_once(outer) and inner.block.region and not inner.block.region.blocks[1:]):
                yield outer
                break
            edge = place if inner is place.op else Place(inner, after=place is early)
            yield Stretch(inner.block, *((edge, None) if place is early else (None, edge)))


def _order(place_and_chain: tuple[Place, list[Op]]) -> tuple[object, ...]:
    """Before an op, inside it, after it."""
    place, chain = place_and_chain
    return position(chain[-1]), 1 if chain[1:] else 2 * place.after


def _all_blocks(first: Block, second: Block) -> Iterator[Stretch | Op]:
    if first.region and first.region is second.region:
        yield from (Stretch(block, None, None) for block in first.region.blocks)
    elif first.parent:
        yield first.parent
