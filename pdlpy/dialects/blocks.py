"""What the blocks of an op's regions take and give, for given types of the op."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pdlpy.dialects.bodies import block_arguments
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type

Types = Sequence[Type]


class OpTypes(NamedTuple):
    operands: Types
    outputs: Types  # of the operands that it writes to
    results: Types


class BlockType(NamedTuple):
    """The types of a block's arguments, and of the values that its terminator passes on."""

    arguments: Types
    passed: Types
    ends_with: str | None = None  # where the regions of one op end in different ways


BlockRule = Callable[[OpTypes], Sequence[BlockType]]
"""Gives one for each region. The last one stands for any further regions too."""


def on_elements(op: OpTypes) -> list[BlockType]:
    return [BlockType(block_arguments(op.operands), block_arguments(op.outputs))]


def branches(op: OpTypes) -> list[BlockType]:
    return [BlockType((), op.results)]


def counted_loop(op: OpTypes) -> list[BlockType]:
    """The counter has the type of the lower bound."""
    return [BlockType([*op.operands[:1], *op.results], op.results)]


def index_loop(op: OpTypes) -> list[BlockType]:
    return [BlockType([parse_type("index"), *op.results], op.results)]


def forwarding_loop(condition: str, repeat: str) -> BlockRule:
    """The first region decides whether to go on, and hands its values to the second."""
    return lambda op: [
        BlockType(op.operands, [parse_type("i1"), *op.results], condition),
        BlockType(op.results, op.operands, repeat),
    ]


def loop_on_tensors(op: OpTypes) -> list[BlockType]:
    return [BlockType(op.operands, [parse_type("tensor<i1>")]), BlockType(op.operands, op.results)]


def at_each_index(op: OpTypes) -> list[BlockType]:
    indices = [parse_type("index") for result in op.results for _ in result.shape or ()]
    return [BlockType(indices, [result.dtype for result in op.results])]


def reducer(op: OpTypes) -> list[BlockType]:
    """It combines two sets of tensors of rank 0 into one."""
    cells = [parse_type(f"tensor<{result.dtype}>") for result in op.results]
    return [BlockType([*cells, *cells], cells)]
