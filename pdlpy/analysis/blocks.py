"""An op's regions as blocks of ops, whether its text writes them out or implies them."""

from collections.abc import Sequence
from typing import NamedTuple

from pdlpy.dialects.bodies import ScalarOp, block_arguments, spell_body
from pdlpy.dialects.registry import definition_of
from pdlpy.ir import drafts
from pdlpy.ir.implied import ImpliedOp
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.nodes import Block, Document, Op, Region
from pdlpy.ir.order import successors


class _Implied:
    """What was made up for the ops of one file. It is kept, so that an op has one identity."""

    def __init__(self, document: Document) -> None:
        self.bodies: dict[Op, _Body] = {}
        self.empty: dict[Op, list[Region]] = {}  # such as an `else` that is left out
        self.terminators: dict[Block, Op] = {}


class _Body(NamedTuple):
    region: Region | None
    changes: object  # the attributes that rewrites had set then, since a body can depend on one


def regions_of(op: Op) -> Sequence[Region] | None:
    """None where they are not known. Empty ones at the end, such as no `else`, are left out."""
    if op.opaque:
        return None
    if op.regions:
        regions = _in_generic_order(op)
        while regions and _is_empty(regions[-1]):
            regions.pop()
        return regions
    if not (definition_of(op).traits.regions and _is_custom(op)):
        return ()
    bodies, changes = op.part.document.derived(_Implied).bodies, op.set_attributes
    if op not in bodies or bodies[op].changes != changes:
        bodies[op] = _Body(_implied_region(op), changes)
    region = bodies[op].region
    return None if region is None else (region,)


def all_regions(op: Op) -> Sequence[Region] | None:
    """As in generic form, which has the empty ones too. Those of an opaque op are its braces."""
    if not (op.regions or op.kind.is_function):
        return regions_of(op)
    missing = range(len(op.regions), definition_of(op).traits.regions if _is_custom(op) else 0)
    empty = op.part.document.derived(_Implied).empty
    if missing and op not in empty:
        empty[op] = [drafts.region_of(op, drafts.draft_block(op, ())) for _ in missing]
        for region in empty[op]:
            region.blocks[0].label = None
    return (*_in_generic_order(op), *empty.get(op, ()))


def _in_generic_order(op: Op) -> list[Region]:
    """The custom form of a switch has its default last, and the generic form has it first."""
    traits = definition_of(op).traits
    turn = traits.regions if traits.region_for_each and _is_custom(op) else 0
    return [*op.regions[-turn:], *op.regions[:-turn]]


def ops_of(block: Block) -> list[Op]:
    """With the terminator last, even where a custom form leaves it out."""
    ops, last = block.ops, terminator_of(block)
    return ops if last is None or last is block.last else [*ops, last]


def terminator_of(block: Block) -> Op | None:
    """The last op, in a block that needs no terminator."""
    owner, last = block.parent, block.last
    ends_with = definition_of(owner).traits.ends_with if owner and _is_custom(owner) else None
    if owner is None or ends_with is None or isinstance(last, ImpliedOp):
        return last
    if block.region not in owner.regions or successors(last or owner):
        return last
    if last and (last.name == ends_with or definition_of(last).traits.terminator):
        return last
    terminators = owner.part.document.derived(_Implied).terminators
    if block not in terminators:
        terminators[block] = drafts.draft_op(ends_with, block, owner.offset, [], {}, (), True)
    return terminators[block]


def _is_custom(op: Op) -> bool:
    """Only a custom form leaves anything out."""
    span = op.written.span if op.written else None
    return span is not None and not span.generic


def _is_empty(region: Region) -> bool:
    block = region.blocks[0]
    return len(region.blocks) == 1 and block.label is None and terminator_of(block) is None


def _implied_region(op: Op) -> Region | None:
    scalars, parsed = implied_body(op), op.parsed()
    if scalars is None or parsed is None:
        return None
    types = block_arguments([value.type for value in op.operand_list if value.type])
    payload = parsed.payload
    if payload and payload.has_tensors:
        types = [parse_type(f"tensor<{text}>") for text in types]
    given = op.part.aliases.attribute(payload.attributes).value if payload else {}
    block = drafts.draft_block(op, types, is_implied=True)
    values = list(block.arguments)
    for name, positions, type_ in scalars:
        operands = [values[position] for position in positions]
        attributes, results = (dict(given), [type_]) if type_ else ({}, [])
        inner = drafts.draft_op(name, block, op.offset, operands, attributes, results, True)
        drafts.append(inner)
        values += inner.results
    return drafts.region_of(op, block)


def implied_body(op: Op) -> list[ScalarOp] | None:
    """Its ops, with the terminator last. None if the body is written, or is not known."""
    definition, parsed = definition_of(op), op.parsed()
    types = [value.type for value in op.operand_list if value.type]
    if op.regions or parsed is None or not types or len(types) != len(op.operand_list):
        return None
    if parsed.payload is None:
        body = definition.body
        try:
            return None if body is None else spell_body(body, types, op.attribute)
        except MalformedError:
            return None
    payload, count = parsed.payload, len(types)
    output = block_arguments(types)[-1]
    if payload.has_tensors:
        operands, output = tuple(range(count)), parse_type(f"tensor<{output}>")
    else:
        inputs = tuple(range(count - 1))
        operands = (count - 1, *inputs) if payload.output_first else inputs
    terminator = ScalarOp(definition.traits.ends_with or "", (count,), None)
    return [ScalarOp(payload.name, operands, output), terminator]
