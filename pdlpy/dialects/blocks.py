"""What the blocks of an op's regions take and give, for given types of the op."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from attrs import evolve

from pdlpy.dialects.bodies import block_arguments
from pdlpy.dialects.type_rules import members_of
from pdlpy.ir.attributes import Attribute, items_of
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type, signature_of, sizes_as_written
from pdlpy.records import frozen

Types = Sequence[Type]


@frozen
class OpTypes:
    operands: Types
    outputs: Types  # of the operands that it writes to
    results: Types
    groups: Mapping[str, Types]  # the operands, by the names in its signature
    attributes: Mapping[str, Attribute]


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


def _cells(types: Types) -> list[Type]:
    """StableHLO's regions hold each element in a tensor of rank 0."""
    return [parse_type(f"tensor<{type_.dtype}>") for type_ in types]


def reducer(op: OpTypes) -> list[BlockType]:
    """It combines two sets of elements into one."""
    return [BlockType(_cells(op.results) * 2, _cells(op.results))]


def shared_reducer(op: OpTypes) -> list[BlockType]:
    """One pair of elements at a time, whichever operand they are from."""
    return reducer(evolve(op, results=op.results[:1]))


def mapper(op: OpTypes) -> list[BlockType]:
    return [BlockType(_cells(op.operands), _cells(op.results))]


def comparator(op: OpTypes) -> list[BlockType]:
    pairs = [cell for cell in _cells(op.operands) for _ in range(2)]
    return [BlockType(pairs, [parse_type("tensor<i1>")])]


def selector_and_reducer(op: OpTypes) -> list[BlockType]:
    return comparator(evolve(op, operands=op.operands[:1])) + reducer(op)


def scanner(op: OpTypes) -> list[BlockType]:
    """It takes a slice of each input and the carried values, and gives the like."""
    dim = _integer(op, "dimension")

    def sliced(types: Types, carried: int) -> list[Type]:
        whole = types[: len(types) - carried]
        return [*(_without_dimension(type_, dim) for type_ in whole), *types[len(whole) :]]

    carried = len(op.groups.get("initial", ()))
    return [BlockType(sliced(op.operands, carried), sliced(op.results, carried))]


def _without_dimension(tensor: Type, dim: int) -> Type:
    sizes = (size for at, size in enumerate(sizes_as_written(tensor)) if at != dim)
    return parse_type(f"tensor<{''.join(size + 'x' for size in sizes)}{tensor.dtype}>")


def branches_with_inputs(op: OpTypes) -> list[BlockType]:
    """Each takes the operands after the condition."""
    return [BlockType(op.operands[1:], op.results)]


def promise(op: OpTypes) -> list[BlockType]:
    """It gives what the op's result, a future, will hold."""
    return [BlockType(op.operands, [t for future in op.results for t in members_of(future)])]


def updater(op: OpTypes) -> list[BlockType]:
    return [BlockType(op.results, op.results)]


def function_body(op: OpTypes) -> list[BlockType]:
    written = op.attributes.get("function_type")
    is_function = written and written.kind == "type" and written.text.startswith("(")
    return (
        [BlockType(*signature_of(written.value), "func.return")] if written and is_function else []
    )


def grid(counted: str, carries: bool = False) -> BlockRule:
    """A counter for each item of this attribute, or each value of this group.

    With `carries`, the block also takes the results, and its terminator passes nothing on.
    """

    def rule(op: OpTypes) -> list[BlockType]:
        listed = op.attributes.get(counted)
        count = len((items_of(listed) if listed else op.groups.get(counted)) or ())
        counters = [parse_type("index")] * count
        if carries:
            return [BlockType([*counters, *op.results], ())]
        return [BlockType(counters, op.results)]

    return rule


def reducer_of_each(op: OpTypes) -> list[BlockType]:
    """A region for each operand, which combines two such values."""
    return [BlockType([type_, type_], [type_]) for type_ in op.operands]


def _integer(op: OpTypes, key: str) -> int:
    attribute = op.attributes.get(key)
    return attribute.value if attribute and attribute.kind == "integer" else 0
