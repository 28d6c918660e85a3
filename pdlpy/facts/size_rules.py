"""What each op says about the index values it yields, and about its results' dynamic sizes.

A rule is a generator. It yields each question it needs answered, so that chains of any length
are followed without recursion. It returns None where the IR shows nothing.
"""

from collections.abc import Callable, Generator
from functools import reduce

from pdlpy.facts import linear, sizes
from pdlpy.facts.linear import Sum
from pdlpy.facts.operands import integers, segment, tied_operand
from pdlpy.facts.sizes import ANY_INDEX, LARGEST, Number, Size
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.directives import DYNAMIC
from pdlpy.ir.nodes import Op, Value

Question = tuple[Value, int | None]  # a value and one of its dimensions, or None for a scalar
Rule = Generator[Question, Sum, Sum | None]

_SIGNED: dict[str, Callable[[Sum, Sum], Sum]] = {
    "arith.addi": linear.add,
    "arith.subi": linear.subtract,
    "arith.muli": linear.multiply,
    "arith.floordivsi": linear.floor_divide,
    "arith.ceildivsi": linear.ceil_divide,
    "arith.minsi": linear.minimum,
    "arith.maxsi": linear.maximum,
    "index.add": linear.add,
    "index.sub": linear.subtract,
    "index.mul": linear.multiply,
    "util.align": lambda value, to: linear.multiply(linear.ceil_divide(value, to), to),
}
_NOT_NEGATIVE: dict[str, Callable[[Sum, Sum], Sum]] = {
    "arith.divui": linear.floor_divide,
    "arith.divsi": linear.floor_divide,
    "arith.ceildivui": linear.ceil_divide,
    "arith.remui": linear.modulo,
    "arith.remsi": linear.modulo,
    "arith.minui": linear.minimum,
    "arith.maxui": linear.maximum,
}
_SHIFTS = {"arith.shli": linear.multiply, "arith.shrsi": linear.floor_divide}
_ORDINALS = ("iree_tensor_ext.dispatch.workload.ordinal", "flow.dispatch.workload.ordinal")
_SIGNED_CASTS = ("arith.index_cast", "arith.extsi", "arith.trunci")
_UNSIGNED_CASTS = ("arith.index_castui", "arith.extui")
_SAME_SHAPE = ("tensor.cast", "tensor.bitcast", "memref.cast", "memref.memory_space_cast")
# Ops whose last operands are the result's dynamic sizes, and those with a segment for them.
_SIZES_LAST = (
    *("tensor.empty", "tensor.generate", "tensor.splat", "flow.tensor.tie_shape"),
    *("flow.tensor.reshape", "flow.tensor.empty", "flow.tensor.splat", "flow.tensor.clone"),
    *("iree_tensor_ext.compute_barrier.start", "iree_tensor_ext.compute_barrier.end"),
    *("tensor.expand_shape", "memref.expand_shape"),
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


def scalar(value: Value) -> Rule:
    op = value.definition
    if op is None:
        return (yield from _loop_counter(value))
    name, operands = op.name, op._ordered_operands()
    if name == "arith.constant":
        number = op._attribute("value")
        return linear.constant(number.value) if number and number.kind == "integer" else None
    if name == "util.assume.int" and value.index < len(operands):
        known = yield operands[value.index], None
        assumed = op._attribute("assumptions")
        return linear.unknown(
            sizes.meet(_assumed(assumed and assumed.get(value.index)), known.bounds)
        )
    if name in _ORDINALS and operands:
        return (yield operands[0], None)
    if name in ("tensor.dim", "memref.dim") and len(operands) == 2:
        dim = (yield operands[1], None).bounds
        return (yield operands[0], dim) if isinstance(dim, int) else None
    if name in ("affine.apply", "affine.min", "affine.max"):
        return (yield from _affine(op))
    if name in ("arith.select", "scf.if"):
        return (yield from _branches(op, value, None))
    result = yield from _arithmetic(name, operands)
    return result if result and _fits(result.bounds, value) else None


def _arithmetic(name: str, operands: list[Value]) -> Rule:
    if len(operands) == 1 and name in _SIGNED_CASTS + _UNSIGNED_CASTS:
        known = yield operands[0], None
        return known if name in _SIGNED_CASTS or sizes.parts(known.bounds)[0] >= 0 else None
    if len(operands) != 2 or not (name in _SIGNED or name in _NOT_NEGATIVE or name in _SHIFTS):
        return None
    first = yield operands[0], None
    second = yield operands[1], None
    if name in _SIGNED:
        return _SIGNED[name](first, second)
    if name in _SHIFTS:
        by = second.bounds
        known_shift = isinstance(by, int) and 0 <= by < 63
        return _SHIFTS[name](first, linear.constant(1 << second.constant)) if known_shift else None
    if min(sizes.parts(first.bounds)[0], sizes.parts(second.bounds)[0]) < 0:
        return None
    return _NOT_NEGATIVE[name](first, second)


def _fits(bounds: Number, value: Value) -> bool:
    """Narrow integers wrap around. As in MLIR, 64-bit sizes are taken not to."""
    type_ = value.type
    if type_ is None or type_.container:
        return False
    bits = type_.bits or 64
    low, high, _ = sizes.parts(bounds)
    return bits >= 64 or (-(1 << bits - 1) <= low and high < 1 << bits - 1)


def _assumed(cases: Attribute | None) -> Number:
    """A list of assumptions is their union."""

    def case(assumption: Attribute) -> Number:
        low, high, step = (
            found.value if (found := assumption.get(key)) and found.kind == "integer" else None
            for key in ("umin", "umax", "udiv")
        )
        if high is not None and not 0 <= high <= LARGEST:
            high = None
        if low is None or low < 0:
            low = ANY_INDEX.low if high is None else 0
        bounds = Size(low, LARGEST if high is None else high, step if step and step > 0 else 1)
        return sizes.meet(ANY_INDEX, bounds)

    if cases is None or cases.kind != "array" or not cases.value:
        return ANY_INDEX
    return reduce(sizes.either, map(case, cases.value))


def _affine(op: Op) -> Rule:
    known = []
    for operand in op._operands:
        known.append((yield operand, None))
    map_ = op._attribute("map")
    results = linear.apply_map(map_.text, known) if map_ else []
    combine = linear.minimum if op.name == "affine.min" else linear.maximum
    return reduce(combine, results) if results else None


def _branches(op: Op, value: Value, dim: int | None) -> Rule:
    if op.name == "scf.if":
        exits = [ops[-1] for region in op.regions if (ops := region.blocks[-1].ops)]
        arms = [arm for last in exits for arm in last._operands[value.index : value.index + 1]]
    else:
        arms = op._operands[1:]
    if len(arms) != 2:
        return None
    first = yield arms[0], dim
    return linear.either(first, (yield arms[1], dim))


def _loop_counter(value: Value) -> Rule:
    loop = value.owner.parent
    if loop is None or loop.name != "scf.for" or value.index != 0 or len(loop._operands) < 3:
        return None
    start = yield loop._operands[0], None
    stop = yield loop._operands[1], None
    step = yield loop._operands[2], None
    reached = sizes.add(start.bounds, sizes.multiply(step.bounds, sizes.ANY_SIZE))
    limit = Size(ANY_INDEX.low, sizes.parts(stop.bounds)[1] - 1)
    return linear.unknown(sizes.meet(reached, limit))


def dimension(value: Value, dim: int, shape: tuple[int | None, ...]) -> Rule:
    """The size of `value` along `dim`, which its type gives as `?`."""
    if tied := tied_operand(value):
        return (yield tied, dim)
    op = value.definition
    if op is None:
        return None
    name, operands = op.name, op._ordered_operands()
    if name in ("arith.select", "scf.if"):
        return (yield from _branches(op, value, dim))
    if name in _SAME_SHAPE and operands:
        return (yield operands[0], dim)
    if name in ("tensor.collapse_shape", "memref.collapse_shape") and operands:
        groups, product = op._attribute("reassociation"), linear.constant(1)
        members = integers(groups and groups.get(dim))
        for member in members:
            product = linear.multiply(product, (yield operands[0], member))
        return product if members else None
    if name == "tensor.pad":
        return (yield from _padded(op, dim))
    if name == "tensor.concat":
        along, total = op._attribute("dim"), linear.constant(0)
        for operand in operands if along and along.value == dim else operands[:1]:
            total = linear.add(total, (yield operand, dim))
        return total if along and operands else None
    given = _size_operands(op, shape.count(None))
    if len(given) != shape.count(None):
        return None
    size = yield given[shape[:dim].count(None)], None
    if name.endswith(".expand_shape"):
        return (yield from _expanded(op, dim, shape, size))
    if name == "flow.tensor.tie_shape":
        return linear.narrowed(size, (yield operands[0], dim).bounds)
    return size


def _size_operands(op: Op, count: int) -> list[Value]:
    if op.name in _SIZES_LAST or (op.name == "hal.tensor.import" and op.opaque):
        return op._operands[-count:]
    return segment(op, _SIZES_SEGMENT[op.name]) or [] if op.name in _SIZES_SEGMENT else []


def _expanded(op: Op, dim: int, shape: tuple[int | None, ...], size: Sum) -> Rule:
    """A size that is the only `?` of its group also follows from the source's."""
    groups = op._attribute("reassociation")
    for source_dim, group in enumerate(groups.value if groups and groups.kind == "array" else ()):
        members = integers(group)
        others = [shape[member] for member in members if member != dim and 0 <= member < len(shape)]
        if dim in members and all(others):
            whole = yield op._operands[0], source_dim
            for other in others:
                whole = linear.floor_divide(whole, linear.constant(other or 1))
            return linear.narrowed(size, whole.bounds)
    return size


def _padded(op: Op, dim: int) -> Rule:
    if not op._operands:
        return None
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
