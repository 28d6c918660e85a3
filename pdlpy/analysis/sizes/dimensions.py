"""What each op says about the dynamic sizes of its results."""

import re
from collections.abc import Sequence

from pdlpy.analysis.operands import bare_text, destination, integers, mixed_list, segment, size_kind
from pdlpy.analysis.sizes import control_flow, linear
from pdlpy.analysis.sizes.affine import apply_map
from pdlpy.analysis.sizes.linear import Sum
from pdlpy.analysis.sizes.queries import Asking, Rule, numbers
from pdlpy.dialects.reading import DYNAMIC
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.summaries import Sizes
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import TORCH_CONTAINERS

Shape = tuple[int | None, ...]

_GIVEN = Sizes.LAST_OPERANDS, Sizes.SEGMENT, Sizes.SEGMENT_OR_LAST, Sizes.TIED_SHAPE
_WRITTEN_SHAPE = re.compile(r"\b(?:tensor|memref)<((?:(?:\?|\d{1,19})x)*)")


def dimension(value: Value, dim: int) -> Rule:
    """The size of `value` along `dim`, where no type gives it as a number."""
    if value.type and value.type.container in TORCH_CONTAINERS:
        return (yield from _bound(value, dim))
    if tied := destination(value):
        return (yield tied, dim)
    op = value.definition or value.owner.parent
    kind = size_kind(op)
    if op and kind in control_flow.LOOPS:
        return (yield from control_flow.carried(op, value, dim))
    if op is None or op is not value.owner or not op.operand_list:
        return None
    match kind:
        case Sizes.SELECT | Sizes.BRANCH:
            return (yield from control_flow.branches(op, value, dim))
        case Sizes.SAME_SHAPE:
            return (yield op.operand_list[0], dim)
        case Sizes.COLLAPSED:
            return (yield from _collapsed(op, dim))
        case Sizes.EXPANDED:
            return (yield from _expanded(op, value, dim))
        case Sizes.PADDED:
            return (yield from _padded(op, dim))
        case Sizes.JOINED:
            return (yield from _joined(op, dim))
    return (yield from _given(op, value, dim)) if kind in _GIVEN else None


def _bound(value: Value, dim: int) -> Rule:
    """A torch tensor's sizes are stated by one of its users. In a branch, it holds only there."""
    for user, position in value.uses:
        if size_kind(user) is Sizes.BINDS_SHAPE and position == 0 and user.block is value.block:
            symbols = yield from numbers(user.operand_list[1:])
            sizes = apply_map(user.attribute("shape_expressions"), symbols)
            return sizes[dim] if dim < len(sizes) else None
    return None


def _given(op: Op, value: Value, dim: int) -> Rule:
    """A size that the op takes as an operand, as it takes one for each `?`."""
    shape = value.type.shape if value.type else _written_shape(op)
    if shape is None or dim >= len(shape):
        return None
    if (static := shape[dim]) is not None:
        return linear.constant(static)
    given = _size_operands(op, shape.count(None))
    if len(given) != shape.count(None):
        return None
    size = yield given[shape[:dim].count(None)], None
    if size_kind(op) is Sizes.TIED_SHAPE:
        return linear.narrowed(size, (yield op.operand_list[0], dim).bounds)
    return size


def _written_shape(op: Op) -> Shape | None:
    """For an opaque op that takes its result's sizes. Its text ends with that result's type."""
    shapes = _WRITTEN_SHAPE.findall(bare_text(op))
    if not shapes:
        return None
    return tuple(None if size == "?" else int(size) for size in shapes[-1].split("x")[:-1])


def _size_operands(op: Op, count: int) -> Sequence[Value]:
    rule = definition_of(op).sizes
    assert rule is not None
    if not isinstance(rule.detail, int) or (rule.kind is Sizes.SEGMENT_OR_LAST and op.opaque):
        return op.operand_list[-count:]
    return segment(op, rule.detail) or []


def _groups(reshape: Op) -> list[list[int]]:
    groups = reshape.attribute("reassociation")
    return list(map(integers, groups.value)) if groups and groups.kind == "array" else []


def _product(value: Value, dims: list[int]) -> Asking[Sum]:
    product = linear.constant(1)
    for dim in dims:
        product = linear.multiply(product, (yield value, dim))
    return product


def _collapsed(op: Op, dim: int) -> Rule:
    groups = _groups(op)
    if dim >= len(groups):
        return None
    size = yield from _product(op.operand_list[0], groups[dim])
    source = op.operand_list[0].definition
    if source and size_kind(source) is Sizes.EXPANDED and source.operand_list:
        # Where it undoes the expansion, the size from before that holds again.
        undone = {
            at: group for at, group in enumerate(_groups(source)) if {*group} <= {*groups[dim]}
        }
        if sum(map(len, undone.values())) == len(groups[dim]):
            before = yield from _product(source.operand_list[0], list(undone))
            return linear.narrowed(before, size.bounds)
    return size


def _joined(op: Op, dim: int) -> Rule:
    along = op.attribute("dim")
    if along is None:
        return None
    total = yield op.operand_list[0], dim
    for operand in op.operand_list[1:]:
        size = yield operand, dim
        total = (
            linear.add(total, size) if along.value == dim else linear.narrowed(total, size.bounds)
        )
    return total


def _expanded(op: Op, value: Value, dim: int) -> Rule:
    """The output shape can have an operand for a size that the type has as a number, too."""
    shape = value.type.shape if value.type else None
    sizes = mixed_list(op, "static_output_shape", iter(op.operand_list[1:]))
    if sizes is None or dim >= len(sizes):
        return None
    (size,) = yield from numbers([sizes[dim]])
    if shape is None:
        return size
    # A size that is the only `?` of its group also follows from the source's.
    for source_dim, members in enumerate(_groups(op)):
        others = [shape[member] for member in members if member != dim and 0 <= member < len(shape)]
        if dim in members and all(others):
            whole = yield op.operand_list[0], source_dim
            for other in others:
                whole = linear.floor_divide(whole, linear.constant(other or 1))
            return linear.narrowed(size, whole.bounds)
    return size


def _padded(op: Op, dim: int) -> Rule:
    total = yield op.operand_list[0], dim
    for group, key in (1, "static_low"), (2, "static_high"):
        amounts, given = integers(op.attribute(key)), segment(op, group) or []
        if dim >= len(amounts) or len(given) != amounts.count(DYNAMIC):
            return None
        if amounts[dim] == DYNAMIC:
            total = linear.add(total, (yield given[amounts[:dim].count(DYNAMIC)], None))
        else:
            total = linear.add(total, linear.constant(amounts[dim]))
    return total
