"""Refuses a rewrite that drops what an op starts from: an accumulator, a bias or an initial value.

    linalg.matmul(a, b, _)  ->  call("gemm", a, b)

That is right only if the op adds to zeros. Otherwise the rule must use the operand, or know it.
"""

from collections.abc import Iterator, Sequence

from pdlpy.analysis.blocks import ops_of, regions_of
from pdlpy.analysis.effects import viewed
from pdlpy.dialects.hints import STARTS_FROM
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.verify import operand_groups
from pdlpy.ir.attributes import string_of
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.places import value_name
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named
from pdlpy.rules.awareness import Awareness
from pdlpy.rules.meanings.arguments import is_biased, is_zero
from pdlpy.rules.meanings.found import Found
from pdlpy.rules.model import Term

_ADDITIONS = "addi", "addf", "add"


def check(plan: Plan, op: Op, found: Found | None, term: Term, awareness: Awareness) -> None:
    starts = ((at, True) for at in _addends(op, found)) if found else _initial_values(op)
    for index, is_added_to in starts:
        start = op.operand_list[index]
        if (is_added_to and is_zero(start)) or _is_undefined(start):
            continue
        if not accounts_for(plan, op, index, term, awareness):
            verb = "adds to" if is_added_to else "starts from"
            can_ask = found and term in awareness.by_meaning and len(op.results) <= 1
            cure = "ask for `not biased(...)`" if can_ask else "match the value that it must have"
            raise RefusedError(
                f"{named(op)} {verb} {value_name(start)}, which the rewrite does not use; pass it"
                f" on, or {cure}"
            )


def accounts_for(plan: Plan, op: Op, index: int, term: Term, awareness: Awareness) -> bool:
    """Whether the rewrite uses the operand, or the rule knows what is in it."""
    operand = op.operand_list[index]
    if awareness.passes_on(term, index) and viewed(operand) in map(viewed, plan.used):
        return True
    maker, maker_term = operand.definition, awareness.maker_of(term, index)
    if maker is None or maker_term is None or maker_term not in awareness.ops:
        return awareness.looks_into(term, index)
    value = definition_of(maker).value
    if value and value.function == "constant":
        return awareness.reads(maker_term, value.detail) or awareness.is_tied(term, index)
    # To know that it is some fill says nothing, without the value that is filled in.
    inputs = _places(maker, "ins") if definition_of(maker).written else ()
    is_known = any(accounts_for(plan, maker, at, maker_term, awareness) for at in inputs)
    return is_known or not inputs or awareness.is_tied(term, index)


def _addends(op: Op, found: Found) -> Sequence[int]:
    """The places of the operands that its products are added to."""
    operands = op.operands
    if found.bias is not None:
        places = [index for index, value in enumerate(operands) if value is found.bias]
        return places[-1:] if is_biased(found) is not False else ()
    has_accumulators = found.scale is None and len(found.values) == len(operands)
    if not (has_accumulators and found.values[-1] is operands[-1]):
        return ()
    return range(len(operands) - max(len(op.results), 1), len(operands))


def starting_group(op: Op) -> str | None:
    """The group of operands that an op of this name starts from."""
    definition = definition_of(op)
    return STARTS_FROM.get(op.name) or (definition.written if definition.traits.regions else None)


def _initial_values(op: Op) -> Iterator[tuple[int, bool]]:
    """Their places, each with whether the op only adds to it."""
    group = starting_group(op)
    places = _places(op, group) if group else ()
    regions = regions_of(op) if places else None
    if not regions:
        kind = op.attribute("kind")
        is_stated = op.name in STARTS_FROM
        yield from ((at, bool(kind and string_of(kind) == "add")) for at in places if is_stated)
        return
    body = regions[0].blocks[0]
    if len(body.arguments) < len(op.operand_list):
        return  # the body is not given what the outputs hold
    for at, argument in zip(reversed(places), reversed(body.arguments)):
        users = [user for user in _all_in(ops_of(body)) if argument in user.operand_list]
        if users:
            yield at, all(map(_adds, users))


def _all_in(ops: Sequence[Op]) -> Iterator[Op]:
    return (inner for op in ops for inner in (op.walk() if op.regions else [op]))


def _adds(op: Op) -> bool:
    value = definition_of(op).value
    return value is not None and value.detail in _ADDITIONS


def _places(op: Op, group: str) -> Sequence[int]:
    every = range(len(op.operand_list))
    groups = operand_groups(definition_of(op), every, op.attribute(SEGMENTS))
    return groups.get(group, ()) if groups else ()


def _is_undefined(value: Value) -> bool:
    """Whatever is added to an empty tensor, any result is right."""
    return value.definition is not None and value.definition.name == "tensor.empty"
