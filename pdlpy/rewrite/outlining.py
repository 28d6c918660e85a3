"""Copies the ops between some inputs and some results into a function of their own."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pdlpy import limits
from pdlpy.analysis.attributes import attributes_of
from pdlpy.analysis.blocks import ops_of, regions_of
from pdlpy.analysis.calls import only_computes
from pdlpy.dialects.registry import definition_of
from pdlpy.ir import drafts
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import GENERIC_HINT, Block, Op, Value
from pdlpy.ir.order import enclosing_ops, position
from pdlpy.ir.places import value_name
from pdlpy.rewrite import symbols
from pdlpy.rewrite.new_ops import known_types
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named
from pdlpy.rules.builtins.symbols import OUTLINED


class Cut(NamedTuple):
    """The part of a module that is to become a function."""

    inputs: Sequence[Value]
    originals: list[Op]
    results: list[Value]


class _Numbers(dict[Value, int]):
    """Stands in for the names of values: each gets a number where it is first met."""

    def of(self, values: Sequence[Value]) -> tuple[object, ...]:
        return tuple([(self.setdefault(value, len(self)), value.type) for value in values])


def cut_out(ops: Sequence[Op], inputs: Sequence[Value]) -> Cut:
    """All that the results of `ops` need."""
    if any(outer.attribute(OUTLINED) for op in ops for outer in enclosing_ops(op)[1:]):
        raise RefusedError("it is in an outlined function already")
    return Cut(inputs, _needed(ops, inputs), [value for op in ops for value in op.results])


def function_for(plan: Plan, name: str, cut: Cut) -> Op:
    """An equal function if there is one, and else a new one, which is added to the plan."""
    table, cut_key = plan.table, _cut_key(cut)
    # The layers of a model repeat, and a cut that was copied before need not be copied to compare.
    if (key := table.copies.get(cut_key)) and (equal := _find_equal(plan, key)):
        return equal
    function = _draft(plan.holder, name, cut)
    key = table.copies[cut_key] = body_key(function)
    if equal := _find_equal(plan, key):
        return equal
    plan.functions.append(function)
    return function


def _draft(holder: Op, name: str, cut: Cut) -> Op:
    inputs, originals, results = cut
    type_ = symbols.function_type(known_types(inputs), known_types(results))
    function = symbols.draft_function(holder, name, type_, **{OUTLINED: parse_attribute("unit")})
    block = drafts.add_region(function, known_types(inputs))
    # A value that is given twice is taken from its first place.
    copies = dict(reversed(list(zip(inputs, block.arguments))))
    for op in originals:
        _copy(op, block, copies)
    returned = [copies[value] for value in results]
    drafts.append(drafts.draft_op(symbols.RETURN, block, holder.offset, returned, {}, ()))
    return function


def _cut_key(cut: Cut) -> object:
    """All that `_draft` looks at, so two cuts with one key have equal copies."""
    numbers, ops = _Numbers(), list(cut.originals)
    parts: list[object] = [numbers.of(cut.inputs), len(ops)]
    for op in ops:
        values = numbers.of(op.operand_list), numbers.of(op.results)
        attributes = frozenset(attributes_of(op).items())
        parts.append((op.name, values, attributes, len(op.regions), _is_fully_known(op)))
        for region in regions_of(op) or ():
            block = region.blocks[0]
            inside, arguments = ops_of(block), numbers.of(block.arguments)
            parts.append((len(region.blocks), arguments, len(inside), block.label is None))
            ops += inside
    return *parts, numbers.of(cut.results)


def body_key(function: Op) -> object:
    """The same for two functions just if they differ only in their names and those of values."""
    numbers = _Numbers()
    parts: list[object] = []
    for op in function.walk():
        if op.opaque:
            return function
        attributes = attributes_of(op)
        if op is function:
            del attributes[symbols.NAME_KEY]
        blocks = [block for region in op.regions for block in region.blocks]
        inside = tuple((numbers.of(block.arguments), len(block.ops)) for block in blocks)
        values = numbers.of(op.operand_list), numbers.of(op.results)
        parts.append((op.name, values, frozenset(attributes.items()), inside))
    return tuple(parts)


def _find_equal(plan: Plan, key: object) -> Op | None:
    """An outlined function with this body. Later rewrites may have changed one, so look again."""
    if planned := next(
        (function for function in plan.functions if body_key(function) == key), None
    ):
        return planned
    table = plan.table
    if table.outlined is None:
        marked = (op for op in table.block.ops if op.kind.is_function and op.attribute(OUTLINED))
        table.outlined = {body_key(op): op for op in marked}
    found = table.outlined.get(key)
    is_there = found and table.find(symbols.name_of(found) or "") is found
    return found if found and is_there and body_key(found) == key else None


def remember(table: symbols.SymbolTable, function: Op) -> None:
    if table.outlined is not None and function.attribute(OUTLINED):
        table.outlined[body_key(function)] = function


def _needed(ops: Sequence[Op], inputs: Sequence[Value]) -> list[Op]:
    """In an order that depends only on what they compute, so that equal bodies come out equal."""
    needed = _before_their_users(ops, set(inputs))
    with_effects = sorted((op for op in needed if not only_computes(op)), key=position)
    return _before_their_users([*with_effects, *ops], set(inputs)) if with_effects else needed


def _before_their_users(last: Sequence[Op], inputs: set[Value]) -> list[Op]:
    ordered: list[Op] = []
    seen: set[Op] = set()
    pending = [(op, False) for op in reversed(last)]
    size = 0
    while pending:
        op, has_its_operands = pending.pop()
        if has_its_operands:
            ordered.append(op)
        elif op not in seen:
            seen.add(op)
            size += len(list(op.walk())) if op.regions else 1
            if size >= limits.BODY_OPS:
                limit = f"the limit of {limits.BODY_OPS:,} ops"
                raise RefusedError(f"it would outline more than {limit}; is an input left out?")
            _check_movable(op)
            pending.append((op, True))
            sources = [_source(value, op) for value in _used_by(op) if value not in inputs]
            pending += [(source, False) for source in reversed(sources)]
    return ordered


def _used_by(op: Op) -> Iterator[Value]:
    """Its operands, and what its regions take from outside."""
    yield from op.operand_list
    if op.regions:
        inside = dict.fromkeys(op.walk())
        for inner in list(inside)[1:]:
            yield from (
                operand for operand in inner.operand_list if operand.block.parent not in inside
            )


def _source(value: Value, user: Op) -> Op:
    if value.definition is None:
        raise RefusedError(
            f"{named(user)} needs {value_name(value)}, which is not among the inputs"
        )
    return value.definition


def _check_movable(op: Op) -> None:
    traits = definition_of(op).traits
    if op.erased or traits.terminator or traits.branches or traits.only_inside:
        raise RefusedError(f"{named(op)} cannot leave its place, so it cannot be outlined")


def _is_fully_known(op: Op) -> bool:
    """A copy is printed in generic form, for which all of the op must be known."""
    span = op.written.span if op.written else None
    is_exact = span is None or span.generic or definition_of(op).is_exact
    return is_exact and regions_of(op) is not None


def _copy(op: Op, block: Block, copies: dict[Value, Value], depth: int = 0) -> None:
    if not _is_fully_known(op):
        raise RefusedError(f"{named(op)} is not fully known in its custom form; {GENERIC_HINT}")
    if depth >= limits.BODY_DEPTH:
        raise RefusedError(f"the regions to outline nest past the limit of {limits.BODY_DEPTH}")
    if not all(value in copies for value in op.operand_list):
        raise RefusedError(f"{named(op)} uses a value that is defined after it")
    operands = [copies[value] for value in op.operand_list]
    types = known_types(op.results)
    copy = drafts.draft_op(op.name, block, block.offset, operands, attributes_of(op), types)
    for region in regions_of(op) or ():
        if len(region.blocks) > 1:
            raise RefusedError(f"a region of {named(op)} has several blocks")
        original = region.blocks[0]
        inner = drafts.add_region(copy, known_types(original.arguments))
        copies.update(zip(original.arguments, inner.arguments))
        for nested in ops_of(original):
            _copy(nested, inner, copies, depth + 1)
        if inner.last is None and original.label is None:
            inner.label = None
    while len(copy.regions) < max(len(op.regions), definition_of(op).traits.regions):
        drafts.add_empty_region(copy)
    drafts.append(copy)
    copies.update(zip(op.results, copy.results))
