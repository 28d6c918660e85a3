"""What each op says about the dynamic sizes of its results."""

import re

from pdlpy.facts.operands import destination, integers, outline, segment
from pdlpy.facts.sizes import control_flow, linear
from pdlpy.facts.sizes.linear import Sum
from pdlpy.facts.sizes.questions import Asking, Rule
from pdlpy.ir.directives import DYNAMIC
from pdlpy.ir.nodes import Op, Value

Shape = tuple[int | None, ...]

_SAME_SHAPE = (
    *("tensor.cast", "tensor.bitcast", "memref.cast", "memref.memory_space_cast"),
    *("memref.assume_alignment", "amdgpu.fat_raw_buffer_cast", "iree_codegen.load_from_buffer"),
    *("bufferization.to_tensor", "bufferization.to_buffer", "iree_vector_ext.to_layout"),
)
# Ops whose last operands are the result's dynamic sizes, and those with a segment for them.
_SIZES_LAST = (
    *("tensor.empty", "tensor.generate", "tensor.splat", "flow.tensor.tie_shape"),
    *("flow.tensor.reshape", "flow.tensor.empty", "flow.tensor.splat", "flow.tensor.clone"),
    *("iree_tensor_ext.compute_barrier.start", "iree_tensor_ext.compute_barrier.end"),
    *("tensor.expand_shape", "memref.expand_shape", "memref.view"),
    "hal.interface.binding.subspan",
)
_SIZES_SEGMENT = {
    "tensor.extract_slice": 2,
    "memref.subview": 2,
    "memref.alloc": 0,
    "memref.alloca": 0,
    "bufferization.alloc_tensor": 0,
    "hal.tensor.import": 1,
    "iree_tensor_ext.dispatch.tensor.load": 3,
    "flow.dispatch.tensor.load": 3,
}
_WRITTEN_SHAPE = re.compile(r"\b(?:tensor|memref)<((?:(?:\?|\d{1,19})x)*)")


def dimension(value: Value, dim: int) -> Rule:
    """The size of `value` along `dim`, where no type gives it as a number."""
    if tied := destination(value):
        return (yield tied, dim)
    op = value.definition or value.owner.parent
    if op and op.name in control_flow.LOOPS:
        return (yield from control_flow.carried(op, value, dim))
    if op is None or op is not value.owner:
        return None
    name, operands = op.name, op._ordered_operands()
    if name in control_flow.BRANCHES:
        return (yield from control_flow.branches(op, value, dim))
    if not operands:
        return None
    if name in _SAME_SHAPE:
        return (yield operands[0], dim)
    if name in ("tensor.collapse_shape", "memref.collapse_shape"):
        return (yield from _collapsed(op, dim))
    if name == "tensor.pad":
        return (yield from _padded(op, dim))
    if name == "tensor.concat":
        return (yield from _joined(op, dim))
    if name not in _SIZES_LAST and name not in _SIZES_SEGMENT:
        return None
    shape = value.type.shape if value.type else _written_shape(op)
    if shape is None or dim >= len(shape):
        return None
    if (static := shape[dim]) is not None:
        return linear.constant(static)
    given = _size_operands(op, shape.count(None))
    if len(given) != shape.count(None):
        return None
    size = yield given[shape[:dim].count(None)], None
    if name.endswith(".expand_shape"):
        return (yield from _expanded(op, dim, shape, size))
    if name == "flow.tensor.tie_shape":
        return linear.narrowed(size, (yield operands[0], dim).bounds)
    return size


def _written_shape(op: Op) -> Shape | None:
    """For an opaque op that takes its result's sizes. Its text ends with that result's type."""
    shapes = _WRITTEN_SHAPE.findall(outline(op))
    if not shapes:
        return None
    return tuple(None if size == "?" else int(size) for size in shapes[-1].split("x")[:-1])


def _size_operands(op: Op, count: int) -> list[Value]:
    if op.name in _SIZES_LAST or (op.name == "hal.tensor.import" and op.opaque):
        return op._operands[-count:]
    return segment(op, _SIZES_SEGMENT[op.name]) or []


def _groups(reshape: Op) -> list[list[int]]:
    groups = reshape._attribute("reassociation")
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
    size = yield from _product(op._operands[0], groups[dim])
    source = op._operands[0].definition
    if source and source.name.endswith(".expand_shape") and source._operands:
        # Where it undoes the expansion, the size from before that holds again.
        undone = {
            at: group for at, group in enumerate(_groups(source)) if {*group} <= {*groups[dim]}
        }
        if sum(map(len, undone.values())) == len(groups[dim]):
            before = yield from _product(source._operands[0], list(undone))
            return linear.narrowed(before, size.bounds)
    return size


def _joined(op: Op, dim: int) -> Rule:
    along = op._attribute("dim")
    if along is None:
        return None
    total = yield op._operands[0], dim
    for operand in op._operands[1:]:
        size = yield operand, dim
        total = (
            linear.add(total, size) if along.value == dim else linear.narrowed(total, size.bounds)
        )
    return total


def _expanded(op: Op, dim: int, shape: Shape, size: Sum) -> Rule:
    """A size that is the only `?` of its group also follows from the source's."""
    for source_dim, members in enumerate(_groups(op)):
        others = [shape[member] for member in members if member != dim and 0 <= member < len(shape)]
        if dim in members and all(others):
            whole = yield op._operands[0], source_dim
            for other in others:
                whole = linear.floor_divide(whole, linear.constant(other or 1))
            return linear.narrowed(size, whole.bounds)
    return size


def _padded(op: Op, dim: int) -> Rule:
    total = yield op._operands[0], dim
    for group, key in (1, "static_low"), (2, "static_high"):
        amounts, given = integers(op._attribute(key)), segment(op, group) or []
        if dim >= len(amounts) or len(given) != amounts.count(DYNAMIC):
            return None
        if amounts[dim] == DYNAMIC:
            total = linear.add(total, (yield given[amounts[:dim].count(DYNAMIC)], None))
        else:
            total = linear.add(total, linear.constant(amounts[dim]))
    return total
