"""What linalg requires of indexing maps, and of the shapes that they index."""

from collections.abc import Sequence

from pdlpy.dialects.op_view import OpView, Shape, need
from pdlpy.dialects.requirements.common import map_in
from pdlpy.dialects.shapes.common import ceil_div, one_size, sizes_agree, spelt, without
from pdlpy.ir.affine import AffineMap, Binary, Expression, Input, Operator, combine
from pdlpy.ir.attributes import integers_of
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type, is_float


def _operands(op: OpView) -> list[Type]:
    return [*op.types("ins"), *op.types("outs")]


def _shape(operand: Type) -> Shape:
    """A vector counts as one element."""
    is_indexed = operand.container in ("tensor", "memref")
    need(not is_indexed or operand.shape is not None, "each operand must have a rank")
    return operand.shape or () if is_indexed else ()


def _maps(op: OpView) -> list[AffineMap]:
    fixed = op.definition.maps
    return list(map(map_in, parse_attribute(fixed).value if fixed else op.items("indexing_maps")))


def _value(expression: Expression, point: Sequence[int]) -> Expression:
    if isinstance(expression, Binary):
        left, right = (_value(side, point) for side in (expression.left, expression.right))
        return combine(expression.operator, left, right)
    return point[expression.position] if isinstance(expression, Input) else expression


def _need_fit(maps: Sequence[AffineMap], operands: Sequence[Type], loops: int) -> None:
    """A loop runs as far as the first dimension that it indexes by itself."""
    wording = "the shapes of ins and outs must fit the indexing maps"
    shapes = list(map(_shape, operands))
    need([len(map_.results) for map_ in maps] == list(map(len, shapes)), wording)
    is_plain = all(map_.dimensions == loops and not map_.symbols for map_ in maps)
    need(is_plain, "each indexing map must have one dimension for each iterator type and no symbol")
    indexed = [pair for map_, shape in zip(maps, shapes) for pair in zip(map_.results, shape)]
    sizes = [[size for at, size in indexed if at == Input(False, loop)] for loop in range(loops)]
    need(all(sizes), "each dimension must be a result of some map")
    ends = [one_size(listed, wording) for listed in sizes]
    if None in [listed[0] for listed in sizes]:
        return
    corners = [0] * loops, [(end or 0) - 1 for end in ends]
    for expression, size in indexed:
        if size and not isinstance(expression, Input):
            reached = [_value(expression, corner) for corner in corners]
            need(all(isinstance(at, int) and 0 <= at < size for at in reached), wording)


def fit_maps(op: OpView) -> None:
    maps, kinds = _maps(op), op.attribute("iterator_types")
    loops = len(op.items("iterator_types")) if kinds else maps[0].dimensions if maps else 0
    _need_fit(maps, _operands(op), loops)


def alike(op: OpView) -> None:
    """Each operand is indexed by all the loops, in order."""
    rank = len(_shape(op.type("outs")))
    identity = AffineMap(rank, 0, tuple(Input(False, loop) for loop in range(rank)))
    _need_fit([identity] * len(_operands(op)), _operands(op), rank)


def one_container(op: OpView) -> None:
    containers = {operand.container for operand in _operands(op)} & {"tensor", "memref"}
    need(len(containers) < 2, "the operands must all be tensors, or all be buffers")


def range_and_seed(op: OpView) -> None:
    """The body of `fill_rng_2d` computes in these types, whatever it fills."""
    taken = [operand.text for operand in _operands(op)[:3]]
    need(taken == ["f64", "f64", "i32"], "the range must be two f64, and the seed an i32")


def sliding_loops(layouts: Sequence[str]) -> tuple[list[str], str, list[str]]:
    """From the letters of the input, the window and the output: those that slide, the window's
    anew, and one for each loop.

    Those of `dhw` slide. In the window, such a letter stands for a place within it, and has a
    loop of its own.
    """
    sliding = [letter for letter in layouts[0] if letter in "dhw"]
    window = "".join(letter.upper() if letter in sliding else letter for letter in layouts[1])
    return sliding, window, list(dict.fromkeys(layouts[2] + window))


def slides(op: OpView, *layouts: str) -> None:
    sliding, window, letters = sliding_loops(layouts)
    steps = []
    for key in "strides", "dilations":
        given = op.attribute(key) if key in op.definition.attributes else None
        fits = given is None or (given.type and given.type.shape == (len(sliding),))
        need(fits, f"{key} must have {len(sliding)} numbers")
        numbers = integers_of(given) or [1] * len(sliding)
        need(min(numbers) > 0, f"{key} must be positive")
        steps.append(dict(zip(sliding, numbers)))
    loops = {letter: Input(False, position) for position, letter in enumerate(letters)}

    def read_at(letter: str) -> Expression:
        if letter not in sliding:
            return loops[letter]
        start = combine(Operator.MULTIPLY, loops[letter], steps[0][letter])
        within = combine(Operator.MULTIPLY, loops[letter.upper()], steps[1][letter])
        return combine(Operator.ADD, start, within)

    indices: list[tuple[Expression, ...]] = [
        tuple(map(read_at, layouts[0])),
        tuple(loops[letter] for letter in window),
        *[()] * (len(op.types("ins")) - 2),  # the zero points
        tuple(loops[letter] for letter in layouts[2]),
    ]
    maps = [AffineMap(len(loops), 0, results) for results in indices]
    _need_fit(maps, _operands(op), len(loops))


def _loops_of(affine_map: AffineMap) -> tuple[int, ...]:
    loops = affine_map.picked_dimensions
    need(loops is not None and len(set(loops)) == len(loops), "each map must only pick loops")
    return loops or ()


def _need_contraction(maps: Sequence[AffineMap]) -> None:
    lhs, rhs, out = (set(_loops_of(map_)) for map_ in maps)
    need(lhs & rhs - out, "some loop must be summed over")
    need(lhs ^ rhs <= out <= lhs | rhs, "each loop must index at least two operands")


def contracts(op: OpView) -> None:
    _need_contraction(_maps(op))


def broadcasts_or_transposes(op: OpView) -> None:
    """Maps that replace a matmul's own can reorder an input's dimensions, or leave some out."""
    default = parse_attribute(op.definition.attributes["indexing_maps"].default or "")
    given, usual = (
        [_loops_of(map_) for map_ in maps] for maps in (_maps(op), map(map_in, default.value))
    )
    summed = len(set().union(*usual)) - 1
    fits = _maps(op)[0].dimensions == summed + 1 and given[2] == usual[2]
    fits = fits and all(
        summed in own and set(own) <= set(full) for own, full in zip(given[:2], usual)
    )
    need(fits, "an indexing map can only transpose or broadcast an input")


def scales(op: OpView) -> None:
    """Each input is followed by its scales: one for each slice or block along some of its loops."""
    maps, operands = _maps(op), _operands(op)
    need(len(maps) == len(operands), "there must be an indexing map for each operand")
    _need_contraction(maps[::2])
    _need_fit(maps[::2], operands[::2], maps[0].dimensions)
    made = operands[-1].dtype
    need(is_float(made), "the output must hold floats")
    fits = all(0 < (operand.dtype.bits or 0) <= (made.bits or 0) for operand in operands)
    need(fits, "an input must hold numbers that are no wider than the output's")
    for at in 0, 2:
        scale = maps[at + 1]
        sizes = dict(zip(maps[at].results, _shape(operands[at])))
        fits = scale[:2] == maps[at][:2] and len(scale.results) == len(_shape(operands[at + 1]))
        need(fits, "the scales must fit their indexing map")
        for expression, count in zip(scale.results, _shape(operands[at + 1])):
            match expression:
                case Binary(Operator.FLOOR_DIVIDE, loop, int(block)) if block > 0:
                    pass
                case _:
                    loop, block = expression, 1
            need(loop in sizes, "the scales must be indexed by the loops of their input")
            size = sizes[loop]
            need(sizes_agree(size and ceil_div(size, block), count), "each block must have a scale")


def spread(op: OpView) -> None:
    shape, added = op.shape("outs"), op.integers("dimensions")
    fits = without(shape, added) == op.shape("ins") and len(shape) == len(added) + len(
        op.shape("ins")
    )
    need(fits, "outs without the listed dimensions must have the shape of ins")


def ascends(op: OpView, key: str) -> None:
    need(list(op.integers(key)) == sorted(op.integers(key)), f"{key} must ascend")


def _winograd_sizes(op: OpView) -> tuple[int, int]:
    """Of F(m, r): how many outputs a tile gives, and how long the filter is."""
    _, outputs, taps = (op.word("fmr") or "").split("_")
    return int(outputs), int(taps)


def _need_output(op: OpView, shape: Shape) -> None:
    fits = all(map(sizes_agree, op.shape("output"), shape))
    need(fits, f"the output must have the shape {spelt(shape)}")


def winograd_filter(op: OpView) -> None:
    (outputs, taps), (features, *window, channels) = _winograd_sizes(op), op.shape("filter")
    need(set(window) - {1} == {taps}, f"the filter must be {taps} long in one dimension or both")
    _need_output(
        op, (*(1 if size == 1 else outputs + taps - 1 for size in window), channels, features)
    )


def winograd_input(op: OpView) -> None:
    (outputs, taps), (batch, *sizes, channels) = _winograd_sizes(op), op.shape("input")
    tile, grid = [], []
    for size, given in zip(sizes, op.shape("output")):
        is_transformed = size is None or given != 1
        tile.append(outputs + taps - 1 if is_transformed else 1)
        grid.append(size and (size - taps + 1) // outputs if is_transformed else size)
    _need_output(op, (*tile, *grid, batch, channels))


def winograd_output(op: OpView) -> None:
    (outputs, taps), value = _winograd_sizes(op), op.shape("value")
    sizes = []
    for tile, count in zip(value[:2], value[2:4]):
        need(
            tile in (None, 1, outputs + taps - 1), f"a tile must be 1 or {outputs + taps - 1} long"
        )
        sizes.append(tile and count and (count if tile == 1 else count * outputs))
    _need_output(op, (value[4], *sizes, value[5]))
