"""What each op says about the integers that it yields. They are taken as signed."""

import re
from functools import reduce

from pdlpy.analysis.operands import bare_text, mixed_list, size_kind
from pdlpy.analysis.sizes import control_flow, intervals, linear, operations
from pdlpy.analysis.sizes.affine import apply_map
from pdlpy.analysis.sizes.intervals import ANY_INDEX, ANY_SIZE, LARGEST, Number, Size
from pdlpy.analysis.sizes.linear import Sum
from pdlpy.analysis.sizes.queries import Rule, Signed, numbers, signed_numbers
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.summaries import SizeRule, Sizes
from pdlpy.ir.attributes import Attribute, items_of
from pdlpy.ir.nodes import Op, Value

_UPPER_BOUND = re.compile(r"\bupper_bound\s*(?:=\s*)?(\d{1,19})\b")
_XOR = SizeRule(Sizes.OPERATION, "xori")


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
    rule, operands = definition_of(op).sizes, op.operand_list
    if rule is None:
        return None
    match rule.kind, operands:
        case Sizes.CONSTANT, _:
            return _constant(op.attribute("value"), _bits(value))
        case Sizes.SYMBOLIC, _:
            return _symbolic(op)
        case Sizes.ID | Sizes.COUNT, _:
            return _id_or_count(op, rule)
        case Sizes.SELECT | Sizes.BRANCH, _:
            return (yield from control_flow.branches(op, value, None))
        case Sizes.COUNTED_LOOP | Sizes.AFFINE_LOOP, _:
            return (yield from control_flow.carried(op, value, None))
        case Sizes.AFFINE_MINIMUM | Sizes.AFFINE_MAXIMUM, _:
            return (yield from _extreme(op, is_maximum=rule.kind is Sizes.AFFINE_MAXIMUM))
        case Sizes.LOOP_INDEX, _:
            return (yield from _loop_index(op))
        case Sizes.SAME_VALUE, [source, *_]:
            return (yield source, None)
        case Sizes.UNSIGNED_CAST, [source, *_]:
            return (yield from _unsigned(source))
        case Sizes.ASSUMED, _ if value.index < len(operands):
            known = yield operands[value.index], None
            return linear.unknown(intervals.meet(_assumptions(op, value), known.bounds))
        case Sizes.RANK, [source, *_]:
            shape = source.type.shape if source.type else None
            return linear.unknown(ANY_SIZE if shape is None else len(shape))
        case Sizes.STRIDED_METADATA, [source, *_]:
            dim = value.index - 2  # the buffer and its offset come first, and the strides last
            return (yield source, dim) if 0 <= dim < len(op.results) // 2 - 1 else None
        case Sizes.LINEARIZED, [_, *_]:
            return (yield from _linearized(op))
        case Sizes.DELINEARIZED, [_, *_]:
            return (yield from _delinearized(op, value.index))
        case Sizes.DIMENSION, [source, index]:
            known_dim = (yield index, None).bounds
            return (
                (yield source, known_dim)
                if isinstance(known_dim, int)
                else linear.unknown(ANY_SIZE)
            )
        case Sizes.ELEMENT, [source, index]:
            return (yield from _element(source, index))
        case Sizes.COMPARISON, [first, second]:
            return (yield from _comparison(op, first, second))
        case Sizes.OPERATION, [first, second]:
            return (yield from _operation(str(rule.detail), first, second))
    return None


def _extreme(op: Op, is_maximum: bool) -> Rule:
    read = signed_numbers if is_maximum else numbers  # a maximum can hide a negative operand
    results = apply_map(op.attribute("map"), (yield from read(op.operand_list)))
    return reduce(linear.maximum if is_maximum else linear.minimum, results) if results else None


def _symbolic(op: Op) -> Sum | None:
    low, high = (getattr(op.attribute(key), "value", None) for key in ("min_val", "max_val"))
    if not (isinstance(low, int) and isinstance(high, int)) or low > high:
        return None
    # PyTorch prints a least size of 2 where the model may also be given a 1.
    return linear.unknown(intervals.between(1 if low == 2 else low, high))


def _id_or_count(op: Op, rule: SizeRule) -> Sum:
    written = _UPPER_BOUND.search(bare_text(op))
    most = max(1, int(written[1] if written else rule.detail or LARGEST))
    low, high = (0, most - 1) if rule.kind is Sizes.ID else (1, most)
    return linear.unknown(intervals.between(low, high))


def _element(tensor: Value, index: Value) -> Rule:
    source = tensor.definition
    if source is None or size_kind(source) is not Sizes.ELEMENTS:
        return None
    yield tensor, None  # so that this is forgotten when the tensor changes
    at = (yield index, None).bounds
    if isinstance(at, int) and 0 <= at < len(source.operand_list):
        return (yield source.operand_list[at], None)
    return None


def _comparison(op: Op, first: Value, second: Value) -> Rule:
    predicate = op.attribute("predicate")
    if predicate is None or predicate.kind != "integer":
        return None
    read = signed_numbers if predicate.value in operations.SIGNED_PREDICATES else numbers
    return operations.compare(predicate.value, *(yield from read((first, second))))


def _operation(name: str, first: Value, second: Value) -> Rule:
    if name == "xori" and (restored := (yield from _undone_xor(first, second))):
        return restored
    left, right = yield from numbers((first, second))
    # A value with only unsigned bounds may be negative. That does no harm while the result is then
    # negative too, since it can be no size. These ops could hide the sign.
    if name in ("divsi", "floordivsi", "ceildivsi", "remsi", "maxsi"):
        right = yield Signed(second)
    step = intervals.parts(left.bounds)[2]
    rounds_to_zero = name in ("divsi", "ceildivsi") and (step & -step) < right.high
    if rounds_to_zero or name in ("remsi", "maxsi"):
        left = yield Signed(first)
    return operations.OPERATIONS[name](left, right)


def _undone_xor(first: Value, second: Value) -> Rule:
    for mixed, mask in (first, second), (second, first):
        inner = mixed.definition
        if inner and definition_of(inner).sizes == _XOR and len(inner.operand_list) == 2:
            _, known, left, right = yield from numbers((mixed, mask, *inner.operand_list))
            if known in (left, right):
                return right if known == left else left
    return None


def _constant(number: Attribute | None, bits: int) -> Sum | None:
    if number is None or number.kind != "integer":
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
    assumed = _assumptions(op, value) if op and size_kind(op) is Sizes.ASSUMED else ANY_INDEX
    return linear.unknown(intervals.meet(Size(0, (1 << _bits(value)) - 1), assumed))


def may_be_negative(value: Value) -> bool | None:
    """For a result of `util.assume.int`, whether its facts need it not to be negative.

    None is for any other value, which needs that if an operand does.

    The bounds are unsigned. With no `umax`, a value of -1 is above every `umin`. A size cannot be
    negative, so there they hold, but they say nothing to an op that reads the value as signed.
    """
    op = value.definition
    if op is None or size_kind(op) is not Sizes.ASSUMED:
        return None
    written = op.attribute("assumptions")
    cases = written and written.get(value.index)
    highs = [case.get("umax") for case in (cases and items_of(cases)) or ()]
    if highs and all(
        high and high.kind == "integer" and 0 <= high.value <= LARGEST for high in highs
    ):
        return False
    low, _, step = intervals.parts(_assumptions(op, value))
    holds_for_both_readings = low < 0 and step == step & -step
    return None if holds_for_both_readings else True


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

    written = op.attribute("assumptions")
    cases = written and written.get(value.index)
    if cases is None or cases.kind != "array" or not cases.value:
        return ANY_INDEX
    return reduce(intervals.join, map(case, cases.value))


def _loop_index(op: Op) -> Rule:
    """It is less than the size of the first operand that its loop runs along."""
    parent, dim = op.parent, op.attribute("dim")
    maps = parent and parent.attribute("indexing_maps")
    iterators = parent and parent.attribute("iterator_types")
    if parent and dim and maps and iterators and maps.kind == iterators.kind == "array":
        loops = [linear.unknown(ANY_SIZE) for _ in iterators.value]
        wanted = [loop for index, loop in enumerate(loops) if index == dim.value]
        for operand, map_ in zip(parent.operand_list, maps.value):
            for at, result in enumerate(apply_map(map_, loops)):
                if result in wanted:
                    return linear.below((yield operand, at))
    return linear.unknown(ANY_SIZE)


def _linearized(op: Op) -> Rule:
    # The basis takes the last operands. Its outermost size is optional, and changes nothing.
    basis = mixed_list(op, "static_basis", iter(op.operand_list)) or []
    count = len(op.operand_list) - sum(isinstance(item, Value) for item in basis)
    basis = mixed_list(op, "static_basis", iter(op.operand_list[count:])) or []
    if count < 1 or len(basis) not in (count, count - 1):
        return None
    total, *digits = yield from numbers(op.operand_list[:count])
    for digit, size in zip(digits, (yield from numbers(basis[len(basis) - len(digits) :]))):
        total = linear.add(linear.multiply(total, size), digit)
    return total


def _delinearized(op: Op, index: int) -> Rule:
    basis = mixed_list(op, "static_basis", iter(op.operand_list[1:]))
    inner_count = len(op.results) - 1
    if basis is None or len(basis) not in (inner_count, inner_count + 1):
        return None
    whole, *extents = yield from numbers([op.operand_list[0], *basis])
    extents = [linear.narrowed(size, Size(1, LARGEST)) for size in extents]
    outer, inner = extents[: len(extents) - inner_count], extents[len(extents) - inner_count :]
    digit = linear.floor_divide(whole, reduce(linear.multiply, inner[index:], linear.constant(1)))
    if index > 0:
        return linear.modulo(digit, inner[index - 1])
    return linear.narrowed(digit, Size(ANY_INDEX.low, outer[0].high - 1)) if outer else digit
