"""What each op says about the integers that it yields. They are taken as signed."""

import re
from functools import reduce

from pdlpy.facts.operands import mixed_list, outline
from pdlpy.facts.sizes import control_flow, intervals, linear, operations
from pdlpy.facts.sizes.affine import apply_map
from pdlpy.facts.sizes.intervals import ANY_INDEX, ANY_SIZE, LARGEST, Number, Size
from pdlpy.facts.sizes.linear import Sum
from pdlpy.facts.sizes.questions import Rule, numbers
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Op, Value

_SAME_VALUE = (
    *("iree_tensor_ext.dispatch.workload.ordinal", "flow.dispatch.workload.ordinal"),
    *("gpu.subgroup_broadcast", "arith.index_cast", "arith.extsi", "arith.trunci"),
)
_UNSIGNED_CASTS = ("arith.index_castui", "arith.extui")
_GPU_IDS = "thread_id block_id global_id subgroup_id cluster_id cluster_block_id"
_GPU_COUNTS = "block_dim grid_dim num_subgroups cluster_dim cluster_dim_blocks"
# The least value of an id or a count, and how many there can be if the op has no upper_bound.
_IDS = {
    **{f"gpu.{name}": (0, (1 << 32) - 1) for name in _GPU_IDS.split()},
    **{f"gpu.{name}": (1, (1 << 32) - 1) for name in _GPU_COUNTS.split()},
    "gpu.global_id": (0, LARGEST),
    "gpu.lane_id": (0, 128),
    "gpu.subgroup_size": (1, 128),
    "hal.interface.workgroup.id": (0, LARGEST),
    "hal.interface.workgroup.count": (1, LARGEST),
    "hal.interface.workgroup.size": (1, LARGEST),
    "vector.vscale": (1, LARGEST),
}
_UPPER_BOUND = re.compile(r"\bupper_bound\s*(?:=\s*)?(\d{1,19})\b")
_BASIS = r"\b(?:by|into)\s*\(([^)]*)\)"


def scalar(value: Value) -> Rule:
    op = value.definition
    known = yield from (_result(op, value) if op else control_flow.block_argument(value))
    return known if known and _fits(known.bounds, value) else None


def _fits(bounds: Number, value: Value) -> bool:
    """Narrow integers wrap around. As in MLIR, 64-bit sizes are taken not to."""
    if value.type and value.type.container:
        return False
    low, high, _ = intervals.parts(bounds)
    bits = _bits(value)
    return bits >= 64 or (-(1 << bits - 1) <= low and high < 1 << bits - 1)


def _bits(value: Value) -> int:
    return (value.type and value.type.bits) or 64


def _result(op: Op, value: Value) -> Rule:
    name, operands = op.name, op._ordered_operands()
    if name == "arith.constant":
        return _constant(op._attribute("value"), _bits(value))
    if name in _IDS:
        least, most = _IDS[name]
        written = _UPPER_BOUND.search(outline(op))
        return linear.unknown(
            intervals.between(least, max(1, int(written[1]) if written else most) - 1 + least)
        )
    if name in control_flow.BRANCHES:
        return (yield from control_flow.branches(op, value, None))
    if name in control_flow.LOOPS:
        return (yield from control_flow.carried(op, value, None))
    if name in ("affine.apply", "affine.min", "affine.max"):
        map_, given = op._attribute("map"), (yield from numbers(operands))
        results = apply_map(map_, given)
        combine = linear.minimum if name == "affine.min" else linear.maximum
        return reduce(combine, results) if results else None
    if name == "linalg.index":
        return (yield from _loop_index(op))
    if not operands:
        return None
    if name in _SAME_VALUE:
        return (yield operands[0], None)
    if name in _UNSIGNED_CASTS:
        return (yield from _unsigned(operands[0]))
    if name == "util.assume.int" and value.index < len(operands):
        known = yield operands[value.index], None
        return linear.unknown(intervals.meet(_assumptions(op, value), known.bounds))
    if name in ("tensor.rank", "memref.rank"):
        shape = operands[0].type.shape if operands[0].type else None
        return linear.unknown(ANY_SIZE if shape is None else len(shape))
    if name == "memref.extract_strided_metadata":
        dim = value.index - 2
        return (yield operands[0], dim) if 0 <= dim < len(op._results) // 2 - 1 else None
    if name == "affine.linearize_index":
        return (yield from _linearized(op))
    if name == "affine.delinearize_index":
        return (yield from _delinearized(op, value.index))
    return (yield from _binary(op, *operands)) if len(operands) == 2 else None


def _binary(op: Op, first: Value, second: Value) -> Rule:
    if op.name in ("tensor.dim", "memref.dim"):
        dim = (yield second, None).bounds
        return (yield first, dim) if isinstance(dim, int) else linear.unknown(ANY_SIZE)
    source = first.definition
    if op.name == "tensor.extract" and source and source.name == "tensor.from_elements":
        yield first, None  # so that this is forgotten when the tensor changes
        at = (yield second, None).bounds
        inside = isinstance(at, int) and 0 <= at < len(source._operands)
        return (yield source._operands[at], None) if inside else None  # type: ignore[index]
    if op.name == "arith.xori" and (restored := (yield from _undone_xor(first, second))):
        return restored
    if op.name == "arith.cmpi" and (predicate := op._attribute("predicate")):
        given = yield from numbers((first, second))
        return operations.compare(predicate.value, *given) if predicate.kind == "integer" else None
    if op.name not in operations.OPERATIONS:
        return None
    return operations.OPERATIONS[op.name](*(yield from numbers((first, second))))


def _undone_xor(first: Value, second: Value) -> Rule:
    for mixed, mask in (first, second), (second, first):
        inner = mixed.definition
        if inner and inner.name == "arith.xori" and len(inner._operands) == 2:
            _, known, left, right = yield from numbers((mixed, mask, *inner._operands))
            if known in (left, right):
                return right if known == left else left
    return None


def _constant(number: Attribute | None, bits: int) -> Sum | None:
    if number is None or number.kind not in ("integer", "bool"):
        return None
    half = 1 << min(bits, 64) - 1
    wraps = bits <= 64 and half <= number.value < 2 * half
    return linear.constant(number.value - 2 * half * wraps)


def _unsigned(value: Value) -> Rule:
    known = yield value, None
    if known.low >= 0:
        return known
    if _bits(value) >= 64:
        return None
    if not known.terms:
        return linear.constant(known.constant % (1 << _bits(value)))
    op = value.definition
    assumed = _assumptions(op, value) if op and op.name == "util.assume.int" else ANY_INDEX
    return linear.unknown(intervals.meet(Size(0, (1 << _bits(value)) - 1), assumed))


def _assumptions(op: Op, value: Value) -> Number:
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
        return intervals.meet(ANY_INDEX, bounds)

    written = op._attribute("assumptions")
    cases = written and written.get(value.index)
    if cases is None or cases.kind != "array" or not cases.value:
        return ANY_INDEX
    return reduce(intervals.either, map(case, cases.value))


def _loop_index(op: Op) -> Rule:
    """It is less than the size of the first operand that its loop runs along."""
    parent, dim = op.parent, op._attribute("dim")
    maps = parent and parent._attribute("indexing_maps")
    iterators = parent and parent._attribute("iterator_types")
    if parent and dim and maps and iterators and maps.kind == iterators.kind == "array":
        loops = [linear.unknown(ANY_SIZE) for _ in iterators.value]
        wanted = [loop for index, loop in enumerate(loops) if index == dim.value]
        for operand, map_ in zip(parent._operands, maps.value):
            for at, result in enumerate(apply_map(map_, loops)):
                if result in wanted:
                    return linear.below((yield operand, at))
    return linear.unknown(ANY_SIZE)


def _linearized(op: Op) -> Rule:
    # The basis takes the last operands. Its outermost size is optional, and changes nothing.
    basis = mixed_list(op, "static_basis", _BASIS, iter(op._operands)) or []
    count = len(op._operands) - sum(isinstance(item, Value) for item in basis)
    basis = mixed_list(op, "static_basis", _BASIS, iter(op._operands[count:])) or []
    if count < 1 or len(basis) not in (count, count - 1):
        return None
    total, *digits = yield from numbers(op._operands[:count])
    for digit, size in zip(digits, (yield from numbers(basis[len(basis) - len(digits) :]))):
        total = linear.add(linear.multiply(total, size), digit)
    return total


def _delinearized(op: Op, index: int) -> Rule:
    basis = mixed_list(op, "static_basis", _BASIS, iter(op._operands[1:]))
    inner_count = len(op._results) - 1
    if basis is None or len(basis) not in (inner_count, inner_count + 1):
        return None
    whole, *extents = yield from numbers([op._operands[0], *basis])
    extents = [linear.narrowed(size, Size(1, LARGEST)) for size in extents]
    outer, inner = extents[: len(extents) - inner_count], extents[len(extents) - inner_count :]
    digit = linear.floor_divide(whole, reduce(linear.multiply, inner[index:], linear.constant(1)))
    if index > 0:
        return linear.modulo(digit, inner[index - 1])
    return linear.narrowed(digit, Size(ANY_INDEX.low, outer[0].high - 1)) if outer else digit
