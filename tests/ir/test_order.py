"""Ranks agree with the order of a block, wherever new ops are put."""

from random import Random

import pytest

import pdlpy
from pdlpy.ir import drafts, mutation
from pdlpy.ir.order import Place, position


@pytest.mark.parametrize("among_the_last", [1, 3, 1000])
@pytest.mark.parametrize("sides", [[False], [True], [False, True]])
def test_positions_rise_along_a_block(among_the_last, sides):
    random = Random(0)
    first, anchor, last = pdlpy.parse_ir('"t.a"() : () -> ()\n' * 3).walk()
    ops = [anchor]
    for _ in range(300):
        beside = random.choice([anchor, *ops[-among_the_last:]])
        ops.append(drafts.draft_op("t.new", anchor.block, anchor.offset, [], {}, ()))
        mutation.insert(ops[-1], Place(beside, after=random.choice(sides)))
    positions = list(map(position, anchor.block.ops))
    assert positions == sorted(set(positions))
    assert (positions[0], positions[-1]) == (position(first), position(last))
