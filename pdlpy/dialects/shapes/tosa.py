"""The shapes of TOSA's results."""

from pdlpy.dialects.op_view import OpView, Shape, need
from pdlpy.dialects.shapes.common import (
    Size,
    broadcast_together,
    dimension,
    known_integers,
    merged,
    one_size,
    product,
    same,
    total,
    with_size,
    without,
)
from pdlpy.ir.attributes import number_of
from pdlpy.ir.types import Type


def length_of(shape_type: Type) -> int:
    """The 2 of `!tosa.shape<2>`."""
    digits = shape_type.text.partition("<")[2].strip("> ")
    need(digits.isdecimal(), f"{shape_type} must have a length")
    return int(digits)


def known_number(op: OpView, group: str, position: int = 0) -> int | float | None:
    constant = op.constant(group, position)
    number = number_of(constant) if constant else None
    return number.value if number else None


def _listed(op: OpView, name: str, count: int | None = None) -> Shape:
    """The numbers of an attribute, or of an operand that is a shape, as far as they are known."""
    if not op.types(name):
        return op.integers(name)
    length = length_of(op.type(name))
    need(count in (None, length), f"{name} must have {count} numbers")
    return (known_integers(op, name) or (None,) * length)[:length]


def _at_least(op: OpView, name: str, count: int, least: int) -> Shape:
    numbers = _listed(op, name, count)
    need(all(n is None or n >= least for n in numbers), f"{name} must be at least {least}")
    return numbers


def _of_rank(op: OpView, group: str, rank: int) -> Shape:
    shape = op.type(group).shape
    need(shape is None or len(shape) == rank, f"{group} must have rank {rank}")
    return shape or (None,) * rank


def _rank(op: OpView, listed: str, per_dimension: int = 1) -> int:
    """Of the input. If it has none, the length of a list tells it."""
    shape = op.type("input").shape
    return length_of(op.type(listed)) // per_dimension if shape is None else len(shape)


def broadcast(op: OpView, *groups: str) -> Shape | None:
    shapes = [type_.shape for group in groups for type_ in op.types(group)]
    ranked = [shape for shape in shapes if shape is not None]
    need(len(set(map(len, ranked))) < 2, "the operands must have one rank")
    return broadcast_together(ranked) if ranked else None


def channels(op: OpView) -> Shape | None:
    """Of a rescale: how many multipliers there are."""
    shape = op.type("input").shape
    if not op.integer("per_channel"):
        return (1,)
    need(shape != (), "an input of rank 0 has no channels")
    return shape and shape[-1:]


def arg_extreme(op: OpView) -> Shape | None:
    shape = op.type("input").shape
    need(op.integer("axis") >= 0, "axis must not be negative")
    return shape and without(shape, [dimension(op, "axis", shape)])


def reduce(op: OpView) -> Shape | None:
    shape = op.type("input").shape
    need(op.integer("axis") >= 0, "axis must not be negative")
    return shape and with_size(shape, dimension(op, "axis", shape), 1)


def reshape(op: OpView) -> Shape:
    """One size may be -1, and is then whatever is left."""
    sizes, count = _listed(op, "shape"), product(op.type("input").shape)
    need(sizes.count(-1) < 2, "only one size can be -1")
    need(all(n is None or n == -1 or n > 0 for n in sizes), "a size must be positive, or -1")
    others = product(size for size in sizes if size != -1)
    left = None
    if count is not None and others:
        left, rest = divmod(count, others)
        need(not rest and (left == 1 or -1 in sizes), "shape must hold the input's elements")
    return tuple(left if size == -1 else size for size in sizes)


def _unknown_if_minus_one(numbers: Shape, name: str, least: int) -> Shape:
    fits = all(n is None or n == -1 or n >= least for n in numbers)
    need(fits, f"{name} must be at least {least}, or -1")
    return tuple(None if number == -1 else number for number in numbers)


def tile(op: OpView) -> Shape:
    rank = _rank(op, "multiples")
    multiples = _unknown_if_minus_one(_listed(op, "multiples", rank), "multiples", 1)
    return tuple(map(product, zip(_of_rank(op, "input", rank), multiples)))


def slice_(op: OpView) -> Shape:
    rank = _rank(op, "size")
    starts = _unknown_if_minus_one(_listed(op, "start", rank), "start", 0)
    sizes = _unknown_if_minus_one(_listed(op, "size", rank), "size", 1)
    for whole, end in zip(_of_rank(op, "input", rank), map(total, zip(starts, sizes))):
        need(whole is None or end is None or end <= whole, "the slice must lie inside the input")
    return sizes


def pad(op: OpView) -> Shape:
    rank = _rank(op, "padding", per_dimension=2)
    padding = _unknown_if_minus_one(_listed(op, "padding", 2 * rank), "padding", 0)
    return tuple(map(total, zip(_of_rank(op, "input", rank), padding[::2], padding[1::2])))


_ONE_BATCH = "the operands must have one batch size"


def _gathered(op: OpView, values: Type, rows: Size) -> Shape:
    (batch, _, width), (other, count) = values.shape or (None,) * 3, _of_rank(op, "indices", 2)
    return one_size([batch, other], _ONE_BATCH), product([count, rows]), width


def gather(op: OpView) -> Shape:
    return _gathered(op, op.type("input"), 1)


def row_gather(op: OpView) -> list[Shape]:
    rows = known_number(op, "row_count")
    need(rows is None or rows > 0, "row_count must be positive")
    return [_gathered(op, values, int(rows) if rows else None) for values in op.types("input")]


def scatter(op: OpView) -> Shape:
    wording = "updates must have a row of the input's width for each index"
    batch, count, width = merged([gather(op), _of_rank(op, "updates", 3)], wording) or ()
    rows = _of_rank(op, "input", 3)[1]
    need(count is None or rows is None or count <= rows, "there are more indices than rows")
    return batch, rows, width


def _steps(reach: Size, stride: Size) -> Size:
    """TOSA's windows must end exactly at the edge."""
    if reach is None or stride is None:
        return None
    need(reach >= 0 and reach % stride == 0, "the stride must divide the way that a window goes")
    return reach // stride + 1


def _less_one(size: Size) -> Size:
    return total([size, -1])


def resize(op: OpView) -> Shape:
    batch, *sizes, depth = _of_rank(op, "input", 4)
    scale = _at_least(op, "scale", 4, 1)
    parts = zip(sizes, scale[::2], scale[1::2], _listed(op, "offset", 2), _listed(op, "border", 2))
    resized = (
        None  # an image of one row can be stretched to any number
        if size == 1
        else _steps(total([product([_less_one(size), up]), product([-1, offset]), border]), down)
        for size, up, down, offset, border in parts
    )
    return batch, *resized, depth


def _slid(op: OpView, sizes: Shape, window: Shape, dilation: Shape) -> Shape:
    padding, strides = (
        _at_least(op, "pad", 2 * len(sizes), 0),
        _at_least(op, "stride", len(sizes), 1),
    )
    spans = (product([-1, _less_one(size), gap]) for size, gap in zip(window, dilation))
    reaches = map(total, zip(map(_less_one, sizes), padding[::2], padding[1::2], spans))
    return tuple(map(_steps, reaches, strides))


def pool(op: OpView) -> Shape:
    batch, height, width, depth = _of_rank(op, "input", 4)
    kernel = _at_least(op, "kernel", 2, 1)
    for at, amount in enumerate(_listed(op, "pad", 4)):
        size = kernel[at // 2]
        need(amount is None or size is None or amount < size, "pad must be less than kernel")
    return batch, *_slid(op, (height, width), kernel, (1, 1)), depth


_ONE_DEPTH = "the input and the weights must have as many input channels"


def convolution(op: OpView) -> Shape:
    count = len(_listed(op, "stride"))
    need(count == 2 or not op.types("stride"), "stride must have 2 numbers")
    image, weights = (_of_rank(op, group, count + 2) for group in ("input", "weight"))
    one_size([image[-1], weights[-1]], _ONE_DEPTH)
    dilation = _at_least(op, "dilation", count, 1)
    return image[0], *_slid(op, image[1:-1], weights[1:-1], dilation), weights[0]


def depthwise_conv2d(op: OpView) -> Shape:
    image, weights = _of_rank(op, "input", 4), _of_rank(op, "weight", 4)
    depth = product([one_size([image[3], weights[2]], _ONE_DEPTH), weights[3]])
    return image[0], *_slid(op, image[1:3], weights[:2], op.integers("dilation")), depth


def transpose_conv2d(op: OpView) -> Shape:
    image, weights, padding = (
        _of_rank(op, "input", 4),
        _of_rank(op, "weight", 4),
        op.integers("out_pad"),
    )
    one_size([image[3], weights[3]], _ONE_DEPTH)
    sizes = []
    for at, stride in enumerate(op.integers("stride")):
        window, amounts = weights[at + 1], padding[2 * at : 2 * at + 2]
        need(window is None or min(amounts) > -window, "out_pad must take less than a window")
        sizes.append(total([product([_less_one(image[at + 1]), stride]), *amounts, window]))
    return image[0], *sizes, weights[0]


def _multiplied(a: Shape | None, b: Shape | None) -> Shape | None:
    """Both have the summed dimension last."""
    if a is None or b is None:
        return None
    one_size([a[-1], b[-1]], "the summed sizes must be equal")
    return *broadcast_together([a[:-2], b[:-2]]), a[-2], b[-2]


def matmul(op: OpView) -> Shape | None:
    b = op.type("b").shape
    return _multiplied(op.type("a").shape, b and (*b[:-2], b[-1], b[-2]))


def matmul_t(op: OpView) -> Shape | None:
    return _multiplied(op.type("a").shape, op.type("b").shape)


def matmul_t_block_scaled(op: OpView) -> Shape | None:
    a, b = _of_rank(op, "a", 3), _of_rank(op, "b", 3)
    one_size([a[0], None if b[0] == 1 else b[0]], _ONE_BATCH)
    return _multiplied(a, b)


def fft(op: OpView) -> Shape:
    shape = same(op, "input") or (None,) * 3
    need(all((size or 1).bit_count() == 1 for size in shape[1:]), "the sizes must be powers of two")
    return shape


def real_fft(op: OpView) -> Shape:
    batch, height, width = fft(op)
    return batch, height, width and width // 2 + 1


def block_size(op: OpView) -> int:
    return int((op.word("block_size") or "").removeprefix("BLOCK_SIZE_"))


def scales_for(op: OpView, data: Shape) -> Shape:
    """There is a scale for each block along the last dimension."""
    need(data and (data[-1] or 0) % block_size(op) == 0, "the last size must be whole blocks")
    return *data[:-1], data[-1] and data[-1] // block_size(op)


def reshape_block_scaled(op: OpView) -> list[Shape]:
    need(-1 not in _listed(op, "shape"), "shape must give every size")
    data = reshape(op)
    return [data, scales_for(op, data)] if op.types("input")[1:] else [data]
