"""The shapes of StableHLO's results."""

from collections.abc import Sequence

from attrs import fields_dict

from pdlpy.dialects.hlo import GATHER_FIELDS, SCATTER_FIELDS
from pdlpy.dialects.op_view import OpView, Shape, UnmetError, need
from pdlpy.dialects.shapes.common import (
    Size,
    agree,
    ceil_div,
    dimension,
    field,
    for_each_dimension,
    known_integers,
    merged,
    need_dimensions,
    picked,
    same,
    sizes_agree,
    with_size,
    without,
)
from pdlpy.ir.attributes import Attribute, integers_of, items_of, number_of
from pdlpy.ir.types import Type
from pdlpy.records import frozen


def shapes_of(types: Sequence[Type]) -> list[Shape]:
    """StableHLO's own ops take only ranked tensors."""
    return [type_.shape or () for type_ in types]


def number_in(numbers: Attribute | None, key: str) -> int:
    found = numbers and numbers.get(key)
    return found.value if found and found.kind == "integer" else 0


def each(op: OpView, group: str) -> list[Shape]:
    return shapes_of(op.types(group))


def given(op: OpView, group: str) -> Shape:
    """An operand lists the sizes."""
    sizes = known_integers(op, group)
    need(min(sizes or [0]) >= 0, f"{group} must have no negative size")
    return sizes or (None,) * (op.shape(group)[0] or 0)


def clamp(op: OpView) -> Shape:
    least, shape, most = each(op, "operands")
    fit = all(bound == () or agree(bound, shape) for bound in (least, most))
    need(fit, "each bound must have rank 0, or the shape of the operand")
    return shape


def select(op: OpView) -> Shape | None:
    return same(op, "arms", "condition") if op.shape("condition") else same(op, "arms")


def broadcast(op: OpView) -> Shape:
    added = op.integers("broadcast_sizes")
    need(min(added, default=0) >= 0, "broadcast_sizes must not be negative")
    return (*added, *op.shape("operand"))


def slice_(op: OpView) -> Shape:
    shape, sizes = op.shape("operand"), []
    keys = "start_indices", "limit_indices", "strides"
    for size, start, limit, stride in zip(
        shape, *(for_each_dimension(op, k, len(shape)) for k in keys)
    ):
        is_inside = 0 <= start <= limit and (size is None or limit <= size)
        need(is_inside, f"the range {start}:{limit} must lie inside the operand")
        need(stride > 0, "strides must be positive")
        sizes.append(ceil_div(limit - start, stride))
    return tuple(sizes)


def _need_inside(part: Sequence[Size], whole: Shape, name: str) -> None:
    need(len(part) == len(whole), f"{name} must have a size for each dimension of the operand")
    fits = all(a is None or (a >= 0 and (b is None or a <= b)) for a, b in zip(part, whole))
    need(fits, f"{name} must fit inside the operand")


def dynamic_slice(op: OpView) -> Shape:
    _need_inside(op.integers("slice_sizes"), op.shape("operand"), "slice_sizes")
    return op.integers("slice_sizes")


def dynamic_update_slice(op: OpView) -> Shape:
    _need_inside(op.shape("update"), op.shape("operand"), "update")
    return op.shape("operand")


def _padded(size: Size, low: int, high: int, interior: int) -> Size:
    need(interior >= 0, "interior padding must not be negative")
    if size is None:
        return None
    padded = low + size + max(size - 1, 0) * interior + high
    need(padded >= 0, "negative padding must not take more than there is")
    return padded


def pad(op: OpView) -> Shape:
    shape, keys = op.shape("operand"), ("edge_padding_low", "edge_padding_high", "interior_padding")
    return tuple(map(_padded, shape, *(for_each_dimension(op, key, len(shape)) for key in keys)))


def dynamic_pad(op: OpView) -> Shape:
    shape = op.shape("operand")
    low, high, interior = (integers_of(op.constant("amounts", at)) for at in range(3))
    if low is None or high is None or interior is None:
        return (None,) * len(shape)
    return tuple(map(_padded, shape, low, high, interior))


def set_dimension_size(op: OpView) -> Shape:
    shape, constant = op.shape("operand"), op.constant("size")
    size = number_of(constant) if constant else None
    return with_size(shape, dimension(op, "dimension", shape), size.value if size else None)


def features(op: OpView) -> Shape:
    """Of a batch norm: one number for each feature."""
    shape = op.shape("operand")
    return (
        merged(
            [picked(shape, [dimension(op, "feature_index", shape)]), *each(op, "features")],
            "each list must have a number for each feature",
        )
        or ()
    )


def sort(op: OpView) -> Shape | None:
    rank = len(op.shape("operands"))
    dim = op.integer("dimension") if op.attribute("dimension") else -1
    need(-rank <= dim < rank, "dimension must be one of the operands'")
    return same(op, "operands")


# Gathering and scattering. One is the other run backwards, and they name the same things apart.


@frozen
class _Indexing:
    """Which dimensions of a gather or a scatter play which part."""

    window: tuple[int, ...]  # of the gathered slices: those that run through a slice
    collapsed: tuple[int, ...]  # of the operand: those in which a slice is one element
    batch: tuple[int, ...]  # of the operand
    index_batch: tuple[int, ...]  # those of the indices that go with `batch`
    indexed: tuple[int, ...]  # of the operand: one for each number of an index


def _indexing(
    numbers: Attribute | None, fields: Sequence[str], operand: Shape, indices: Shape
) -> tuple[_Indexing, Shape]:
    """The dimension numbers, and the shape of the grid of indices."""
    dims, names = (
        _Indexing(*(field(numbers, key) for key in fields)),
        dict(zip(fields_dict(_Indexing), fields)),
    )
    vector = number_in(numbers, "index_vector_dim")
    need(0 <= vector <= len(indices), "index_vector_dim must be at most the rank of the indices")
    grid, length = without(indices, [vector]), (*indices, 1)[vector]
    need(sizes_agree(length, len(dims.indexed)), f"{names['indexed']} must be as long as an index")
    for part in "window", "collapsed", "batch":
        listed = getattr(dims, part)
        need(list(listed) == sorted(listed), f"{names[part]} must ascend")
    need_dimensions(dims.window, len(grid) + len(dims.window), names["window"])
    for part in "collapsed", "indexed":
        together = f"{names[part]} and {names['batch']}"
        need_dimensions((*getattr(dims, part), *dims.batch), len(operand), together)
    together = f"{names['index_batch']} and index_vector_dim"
    need_dimensions(dims.index_batch, len(indices), names["index_batch"])
    need(vector not in dims.index_batch, f"{together} must name no dimension twice")
    is_paired = agree(picked(operand, dims.batch), picked(indices, dims.index_batch))
    need(is_paired, "the operand and the indices must have the same batch sizes")
    is_whole = len(dims.window) + len(dims.collapsed) + len(dims.batch) == len(operand)
    need(is_whole, f"{', '.join(fields[:3])} must together be as long as the operand's rank")
    return dims, grid


def _gathered(op: OpView, slice_sizes: Shape) -> Shape:
    operand = op.shape("operand")
    numbers = op.attribute("dimension_numbers")
    dims, grid = _indexing(numbers, GATHER_FIELDS.split(), operand, op.shape("indices"))
    _need_inside(slice_sizes, operand, "slice_sizes")
    dropped = (*dims.collapsed, *dims.batch)
    is_single = all((size or 0) <= 1 for size in picked(slice_sizes, dropped))
    need(is_single, "a slice must have at most one element in a collapsed or batching dimension")
    window, outer = iter(without(slice_sizes, dropped)), iter(grid)
    rank = len(grid) + len(dims.window)
    return tuple(next(window if dim in dims.window else outer) for dim in range(rank))


def gather(op: OpView) -> Shape:
    return _gathered(op, op.integers("slice_sizes"))


def dynamic_gather(op: OpView) -> Shape:
    return _gathered(op, given(op, "slice_sizes"))


def scatter_operands(op: OpView) -> tuple[Sequence[Type], Type, Sequence[Type]]:
    """The inputs, the indices and the updates."""
    types = op.types("operands")
    count, odd = divmod(len(types), 2)
    need(count and odd, "the operands must be inputs, indices, and an update for each input")
    return types[:count], types[count], types[count + 1 :]


def scatter(op: OpView) -> Shape:
    inputs, indices, updates = scatter_operands(op)
    shape = merged(shapes_of(inputs), "the inputs must have one shape") or ()
    update = merged(shapes_of(updates), "the updates must have one shape") or ()
    numbers = op.attribute("scatter_dimension_numbers")
    dims, grid = _indexing(numbers, SCATTER_FIELDS.split(), shape, indices.shape or ())
    fits = len(update) == len(grid) + len(dims.window) and agree(without(update, dims.window), grid)
    need(fits, "the updates must have a window for each index")
    room = without(shape, (*dims.collapsed, *dims.batch))
    _need_inside(picked(update, dims.window), room, "the window of an update")
    return shape


# Products.


def dot(op: OpView) -> Shape:
    lhs, rhs = op.shape("lhs"), op.shape("rhs")
    need(len(lhs) in (1, 2) and len(rhs) in (1, 2), "each operand must be a vector or a matrix")
    need(sizes_agree(lhs[-1], rhs[0]), "the summed sizes must be equal")
    return (*lhs[:-1], *rhs[1:])


def contracted(numbers: Attribute | None, lhs: Shape, rhs: Shape) -> tuple[Shape, Shape, Shape]:
    """The batch sizes, and the sizes of each side that are neither those nor summed."""
    batch, summed, free = [], [], []
    for side, shape in ("lhs", lhs), ("rhs", rhs):
        kept, gone = (field(numbers, f"{side}_{x}_dimensions") for x in ("batching", "contracting"))
        need_dimensions((*kept, *gone), len(shape), f"the dimension numbers of {side}")
        batch.append(picked(shape, kept))
        summed.append(picked(shape, gone))
        free.append(without(shape, (*kept, *gone)))
    need(agree(*summed), "the dimension numbers must pair summed dimensions of equal size")
    shared = merged(batch, "the dimension numbers must pair batch dimensions of equal size")
    return shared or (), free[0], free[1]


def dot_general(op: OpView) -> Shape:
    batch, rows, columns = contracted(op.attribute("dot_dimension_numbers"), *each(op, "operands"))
    return (*batch, *rows, *columns)


def triangular_solve(op: OpView) -> Shape:
    a, b = op.shape("a"), op.shape("b")
    need(agree(a[:-2], b[:-2]) and len(a) == len(b), "a and b must have the same batch sizes")
    shared = b[-2] if op.integer("left_side") else b[-1]
    need(sizes_agree(a[-1], shared), "a and b must fit as factors of a product")
    return b


def fft(op: OpView) -> Shape:
    shape, lengths, kind = op.shape("operand"), op.integers("fft_length"), op.word("fft_type")
    need(1 <= len(lengths) <= min(3, len(shape)), "fft_length must list 1 to 3 of the last sizes")
    need(min(lengths) >= 0, "fft_length must not be negative")
    if kind in ("FFT", "IFFT"):
        return shape
    # The transform of real numbers is symmetric, so only half of it is kept.
    halved = (*lengths[:-1], lengths[-1] and lengths[-1] // 2 + 1)
    taken, made = (lengths, halved) if kind == "RFFT" else (halved, lengths)
    need(agree(shape[-len(lengths) :], taken), "fft_length must fit the operand's last sizes")
    return (*shape[: -len(lengths)], *made)


# Sliding windows.


def _padding(pairs: Attribute | None, count: int) -> list[int]:
    """How much is added in each dimension."""
    if pairs is None:
        return [0] * count
    need(pairs.type and pairs.type.shape == (count, 2), f"padding must have the shape [{count}, 2]")
    return [sum(integers_of(pair) or ()) for pair in items_of(pairs) or ()]


def _steps(op: OpView, key: str, count: int) -> tuple[int, ...]:
    """A list of strides or dilations that is empty or left out is all 1."""
    return for_each_dimension(op, key, count) if op.integers(key) else (1,) * count


def _positions(size: Size, window: Size, padding: int, stride: int, base: int, gaps: int) -> Size:
    """How often a window fits, once it and the input have been dilated by `gaps` and `base`."""
    need(window != 0, "a window must not be empty")
    if size is None or window is None:
        return None
    room, reach = (size and (size - 1) * base + 1) + padding, (window - 1) * gaps + 1
    return max(0, (room - reach) // stride + 1)


def windows(op: OpView, group: str) -> Shape:
    need(op.types(group), f"{group} must have a value")
    shape = same(op, group) or ()
    rank, keys = len(shape), ("window_strides", "base_dilations", "window_dilations")
    sizes = for_each_dimension(op, "window_dimensions", rank)
    padding = _padding(op.attribute("padding"), rank)
    return tuple(map(_positions, shape, sizes, padding, *(_steps(op, key, rank) for key in keys)))


def reduce_window(op: OpView) -> Shape:
    return windows(op, "inputs")


def _layout(numbers: Attribute | None, part: str, roles: Sequence[str], rank: int) -> list[int]:
    """The dimensions with these two roles, and then the spatial ones."""
    dims = [number_in(numbers, f"{part}_{role}_dimension") for role in roles]
    dims += field(numbers, f"{part}_spatial_dimensions")
    need(sorted(dims) == list(range(rank)), f"the {part}'s layout must name each dimension once")
    return dims


def _convolved(op: OpView, pairs: Attribute | None, is_padding_known: bool = True) -> Shape:
    (image, kernel), numbers = each(op, "operands"), op.attribute("dimension_numbers")
    rank = len(image)
    need(len(kernel) == rank, "the input and the kernel must have one rank")
    batch, channels, *sizes = picked(image, _layout(numbers, "input", ("batch", "feature"), rank))
    roles = "input_feature", "output_feature"
    taken, made, *window = picked(kernel, _layout(numbers, "kernel", roles, rank))
    groups, batches = op.integer("feature_group_count"), op.integer("batch_group_count")
    need(1 in (groups, batches), "only one of the two group counts can be above 1")
    need((batch or 0) % batches == 0, "batch_group_count must divide the batch")
    need((made or 0) % (groups * batches) == 0, "a group count must divide the output's features")
    fits = (channels or 0) % groups == 0 and sizes_agree(channels and channels // groups, taken)
    need(fits, "the kernel must take the input's features, divided by feature_group_count")
    count, keys = len(sizes), ("window_strides", "lhs_dilation", "rhs_dilation")
    _steps(op, "window_reversal", count)
    steps = [_steps(op, key, count) for key in keys]
    spatial = list(map(_positions, sizes, window, _padding(pairs, count), *steps))
    found = [batch and batch // batches, made, *(spatial if is_padding_known else [None] * count)]
    layout = _layout(numbers, "output", ("batch", "feature"), rank)
    return tuple(found[layout.index(dim)] for dim in range(rank))


def convolution(op: OpView) -> Shape:
    return _convolved(op, op.attribute("padding"))


def dynamic_conv(op: OpView) -> Shape:
    count, pairs = len(op.shape("operands")) - 2, op.constant("padding")
    need(op.shape("padding") == (count, 2), f"padding must have the shape [{count}, 2]")
    return _convolved(op, pairs, is_padding_known=pairs is not None)


# Between devices.


def resized(op: OpView, key: str) -> list[Shape]:
    """One size depends on how many devices take part."""
    return [with_size(shape, dimension(op, key, shape), None) for shape in each(op, "operands")]


def all_to_all(op: OpView) -> list[Shape]:
    count, shapes = op.integer("split_count"), []
    groups = op.attribute("replica_groups")
    if groups and groups.type and groups.type.shape and groups.type.shape[-1] not in (0, count):
        raise UnmetError("each replica group must have split_count members")
    for shape in each(op, "operands"):
        split, join = (dimension(op, f"{key}_dimension", shape) for key in ("split", "concat"))
        size = shape[split]
        need((size or 0) % count == 0, "split_count must divide the size that is split")
        shape = with_size(shape, split, size and size // count)
        size = shape[join]
        shapes.append(with_size(shape, join, size and size * count))
    return shapes
