"""What TOSA requires of element types, zero points and attributes. `shapes` has the rest."""

from pdlpy.dialects.op_view import OpView, need
from pdlpy.dialects.quantized import quantized, stored_type
from pdlpy.dialects.requirements.pairwise import pairwise
from pdlpy.dialects.shapes.common import agree, product, sizes_agree
from pdlpy.dialects.shapes.tosa import block_size, known_number, length_of, scales_for
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type, is_float, is_integer


def _stored(type_: Type) -> Type:
    """The element. The integer behind a quantized one has no sign."""
    is_quantized = quantized(type_.dtype) is not None
    return parse_type(f"i{stored_type(type_.dtype).bits}") if is_quantized else type_.dtype


stored_alike = pairwise(
    lambda a, b: _stored(a) == _stored(b), "{0} and {1} must have one element type"
)


def shapes_are_known(op: OpView) -> None:
    groups = op.definition.signature.operands if op.definition.signature else ()
    for name in (group.name for group in groups):
        for position, type_ in enumerate(op.types(name)):
            is_known = op.constant(name, position) or not type_.text.startswith("!tosa.shape")
            need(is_known, f"{name} must come from tosa.const_shape, or another op on shapes")


def shape_length(op: OpView, source: str) -> None:
    length = length_of(op.type("result"))
    if source == "values":
        # A shape with no sizes is spelt with one number, which means nothing.
        fits = max(length, 1) == len(op.integers("values"))
    elif source == "sum":
        lengths = list(map(length_of, op.types("input")))
        fits = min(lengths, default=0) > 0 and length == sum(lengths)
    else:
        start, size = (known_number(op, "range", position) for position in range(2))
        is_inside = 0 <= (start or 0) <= length_of(op.type("input")) - length
        fits = is_inside and size in (None, length) and size != 0
    need(fits, f"the result cannot have {length} sizes")


def holds_values(op: OpView) -> None:
    values, result = op.attribute("values"), op.type("result")
    held = values.type if values else None
    fits = held and held.container == "tensor" and held.shape == result.shape
    need(
        held and fits and held.dtype in (result.dtype, _stored(result)), "values must have its type"
    )


def one_element(op: OpView, group: str) -> None:
    need(set(op.type(group).shape or ()) <= {1, None}, f"{group} must have one element")


def bounds(op: OpView) -> None:
    parts = quantized(op.type("result").dtype)
    need(not parts or parts.axis is None, "a quantized operand must have one scale")
    dtype, keys = stored_type(op.type("result").dtype), ("min_val", "max_val")
    least, most = (attribute for key in keys if (attribute := op.attribute(key)))
    need(least.type == most.type == dtype, f"min_val and max_val must have the type {dtype}")
    need(least.value <= most.value, "min_val must be at most max_val")


def no_new_sizes(op: OpView) -> None:
    pairs = zip(op.type("input").shape or (), op.type("result").shape or ())
    need(
        all(new in (old, None) for old, new in pairs),
        "the result cannot have a size that input lacks",
    )


def window_is_known(op: OpView) -> None:
    """The verifiers of MLIR and IREE take a `?` of the weights for a number."""
    shapes = [op.type(group).shape for group in ("input", "weight", "result")]
    for taken, window, made in (
        zip(*(shape[1:3] for shape in shapes if shape)) if all(shapes) else ()
    ):
        need(window or not (taken and made), "between two known sizes, the window's must be known")


def negates(op: OpView) -> None:
    old, new = op.type("input"), op.type("result")
    fits = _stored(old) == _stored(new) and bool(quantized(old.dtype)) == bool(quantized(new.dtype))
    need(fits, "input and result must have one element type")


def _need_one_number(op: OpView, group: str) -> None:
    need(op.type(group).shape in (None, (1,)), f"{group} must have the shape [1]")


def multiplies(op: OpView) -> None:
    _need_one_number(op, "shift")
    taken, made = op.type("factors").dtype, op.type("result").dtype
    if is_integer(made):
        fits = is_integer(taken) and (taken.bits or 0) <= (made.bits or 0)
        need(fits, "the result must be at least as wide as the integers that are multiplied")
    else:
        need(taken == made, "factors and result must have one element type")
        need(not known_number(op, "shift"), "only a product of integers can be shifted")


def _need_zero_point_for(
    op: OpView, zero_point: str, group: str, signs_can_differ: bool = False
) -> None:
    _need_one_number(op, zero_point)
    own, other = _stored(op.type(zero_point)), _stored(op.type(group))
    fits = own == other or (signs_can_differ and is_integer(own) and own.bits == other.bits)
    need(fits, f"{zero_point} must have the element type of {group}")


def zero_point(op: OpView, name: str, group: str) -> None:
    _need_zero_point_for(op, name, group)
    dtype = op.type(name).dtype
    is_byte = is_integer(dtype) and dtype.bits == 8
    need(is_byte or not known_number(op, name), f"{name} must be 0, unless it has 8 bits")


def rescales(op: OpView) -> None:
    for side, group in ("input", "input"), ("output", "result"):
        dtype = _stored(op.type(group))
        need(is_integer(dtype), f"{group} must hold integers")
        _need_zero_point_for(op, f"{side}_zp", group, signs_can_differ=True)
        middle = (-32768, 32768) if dtype.bits == 16 and op.integer(f"{side}_unsigned") else ()
        fits = dtype.bits == 8 or known_number(op, f"{side}_zp") in (None, 0, *middle)
        need(
            fits, f"{side}_zp must be 0, unless it has 8 bits or is the middle of 16 unsigned ones"
        )
    width = 32 if op.integer("scale32") else 16
    need(op.type("multiplier").dtype.bits == width, f"multiplier must have {width} bits")


def factors(op: OpView) -> None:
    a, b = op.type("a").dtype, op.type("b").dtype
    need(bool(quantized(a)) == bool(quantized(b)), "both or neither must be quantized")
    need(not quantized(a) or _stored(a) == _stored(b), "both must be stored in as many bits")


def _need_accumulator(op: OpView, allowed: str) -> None:
    fits = not allowed or op.word("acc_type") in allowed.split()
    need(fits, f"acc_type must be {' or '.join(allowed.split())}")


def averages(op: OpView) -> None:
    dtype = _stored(op.type("input"))
    allowed = {"f16": "f16 f32", "bf16": "f32", "f32": "f32"}.get(dtype.text, "")
    _need_accumulator(op, "i32" if is_integer(dtype) else allowed)


def convolves(op: OpView) -> None:
    taken, weight, bias, made = (_stored(op.type(x)) for x in ("input", "weight", "bias", "result"))
    need(is_float(taken) == is_float(weight), "both or neither of input and weight must be floats")
    need(
        bias == made or not (is_float(bias) and is_float(made)), "bias must have the result's type"
    )
    small = "f16 f32"
    sums = {"i8": "i32", "i16": "i48", "f16": small, "bf16": "bf16 f32", "f32": "f32"}
    _need_accumulator(op, (sums | dict.fromkeys(("f8E5M2", "f8E4M3FN"), small)).get(taken.text, ""))


def bias_fits(op: OpView) -> None:
    bias, result = op.type("bias").shape, op.type("result").shape
    fits = not (bias and result) or bias[0] == 1 or sizes_agree(bias[0], result[-1])
    need(fits, "bias must have one number, or one for each output channel")


def _need_scales(op: OpView, scale: Type, data: Type) -> None:
    need(block_size(op) == 32, "a block with a scale must have 32 elements")
    fits = data.shape is None or agree(scales_for(op, data.shape), scale.shape)
    need(fits, "there must be one scale for each block")


def scaled(op: OpView, scale: str, data: str) -> None:
    _need_scales(op, op.type(scale), op.type(data))


def with_scales(op: OpView, group: str) -> None:
    """The group is one plain tensor, or blocks and then their scales."""
    data, *scales = op.types(group) or [op.type(group)]
    need(
        len(scales) == (block_size(op) > 1), f"{group} has scales just if blocks are longer than 1"
    )
    for scale in scales:
        _need_scales(op, scale, data)


def each_dtype(op: OpView) -> None:
    taken, made = ([type_.dtype for type_ in op.types(group)] for group in ("input", "result"))
    need(taken == made, "each result must have the element type of its input")


def keeps_count(op: OpView) -> None:
    counts = (product(op.type(group).shape) for group in ("input", "result"))
    need(sizes_agree(*counts), "input and result must have as many elements")
