"""`linalg` on tensors. Most of its ops are a loop nest, with a map from them to each operand."""

from collections.abc import Callable, Sequence

from pdlpy.dialects.bodies import spell_body
from pdlpy.dialects.registry import shipped, shipped_dialects
from pdlpy.dialects.requirements.linalg import sliding_loops
from pdlpy.ir.affine import Binary, Expression, Input, Operator
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.proofs.verify.decisions import DeadEndError
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors.integers import (
    Num,
    div,
    eq,
    every,
    implies,
    inside,
    le,
    lt,
    mod,
    others_than,
    pick,
    placed,
    same,
)
from pdlpy.proofs.verify.tensors.meanings import moves
from pdlpy.proofs.verify.tensors.tensor import (
    DTYPES,
    Element,
    Function,
    Index,
    Order,
    Tensor,
    code_of,
)
from pdlpy.proofs.verify.tensors.view import Meaning, View

# For each dimension of an operand: the loop that indexes it, or how the loops give its index.
Map = Sequence[int | Callable[[Index], Num]]
_OF_BODY = "cast", "kind"  # the attributes that an implied body depends on
Compute = Callable[..., Element]


def _nest(op: View, maps: Sequence[Map], compute: Callable[[Sequence[Tensor]], Compute]) -> Tensor:
    """The last operand is the output. The loops that do not index it reduce, in their order."""
    op.require(op.count([len(maps)], "has one output") == len(maps))
    operands = [
        op.operand(
            at,
            len(one),
            container="tensor" if one or at == len(maps) - 1 else op.scalar_or_tensor(at),
        )
        for at, one in enumerate(maps)
    ]
    indexed = [pair for one, operand in zip(maps, operands) for pair in zip(one, operand.sizes)]
    sizes = {loop: size for loop, size in reversed(indexed) if isinstance(loop, int)}
    extents = [sizes[loop] for loop in range(len(sizes))]
    parallel, out = [loop for loop in maps[-1] if isinstance(loop, int)], operands[-1]
    if len(set(parallel)) != out.rank:
        raise NotModelledError("an output that its loops do not index one to one is not modelled")
    for at, size in indexed:
        if isinstance(at, int):
            op.require(eq(size, sizes[at]))
        else:
            corners = at([0] * len(extents)), at([extent - 1 for extent in extents])
            op.require(implies(every(lt(0, n) for n in extents), inside(corners, [size] * 2)))
    reducing, call = (
        [loop for loop in range(len(extents)) if loop not in parallel],
        compute(operands),
    )

    def at_(index: Index) -> Element:
        def step(so_far: Element, k: Index) -> Element:
            point = placed([*parallel, *reducing], [*index, *k], [0] * len(extents))
            read = (
                operand.at([point[at] if isinstance(at, int) else at(point) for at in one])
                for one, operand in zip(maps, operands[:-1])
            )
            return call(*read, so_far)

        if not reducing:
            return step(out.at(index), ())
        return op.elements.fold(out.at(index), [extents[n] for n in reducing], step, Order.FIXED)

    return op.gives(out.sizes, out.dtype, at_)


def _value(expression: Expression, point: Index) -> Num:
    if not isinstance(expression, Binary):
        return point[expression.position] if isinstance(expression, Input) else expression
    left, right = _value(expression.left, point), _value(expression.right, point)
    match expression.operator:
        case Operator.ADD:
            return left + right
        case Operator.MULTIPLY:
            return left * right
        case Operator.MODULO:
            return mod(left, right)
    return div(left + (right - 1) * (expression.operator is Operator.CEIL_DIVIDE), right)


def _written_maps(maps: Attribute) -> list[Map]:
    def indexing(result: Expression) -> int | Callable[[Index], Num]:
        return result.position if isinstance(result, Input) else lambda at: _value(result, at)

    found = list(map(affine_map_of, maps.value if maps.kind == "array" else [None]))
    if not all(one and not one.symbols for one in found):
        raise DeadEndError
    return [list(map(indexing, one.results)) for one in found if one]


def _sliding_maps(op: View, layouts: Sequence[str], inputs: int) -> list[Map]:
    sliding, window, letters = sliding_loops(layouts)
    strides, steps = (
        op.positive(key, len(sliding), 1) if key in op.definition.attributes else [1] * len(sliding)
        for key in ("strides", "dilations")
    )
    loop = letters.index

    def read_at(letter: str) -> int | Callable[[Index], Num]:
        if letter not in sliding:
            return loop(letter)
        stride, step = strides[sliding.index(letter)], steps[sliding.index(letter)]
        return lambda at: at[loop(letter)] * stride + at[loop(letter.upper())] * step

    zero_points: list[Map] = [[]] * (inputs - 2)
    return [
        list(map(read_at, layouts[0])),
        list(map(loop, window)),
        *zero_points,
        list(map(loop, layouts[2])),
    ]


def _implied(op: View, operands: Sequence[Tensor]) -> Compute:
    """For dtypes that are not known, the whole body is one unknown function."""
    body, dtypes = op.definition.body, tuple(operand.dtype for operand in operands)
    assert body is not None
    op.prefer(same(dtypes[1:], [dtypes[-1]] * len(dtypes[1:])))
    given = {key: op.fixed(key) for key in op.definition.attributes if key.startswith(_OF_BODY)}
    known = [code for code in map(op.world.only_value, dtypes) if code is not None]
    if len(known) < len(dtypes):
        whole = Function(f"the body {body} {given}", op.definition, (), dtypes, dtypes[-1])
        return lambda *elements: op.elements.apply(whole, elements)
    try:
        *ops, ending = spell_body(
            body, [DTYPES[code] for code in known], lambda key: given.get(key)
        )
    except MalformedError:
        raise DeadEndError from None

    def compute(*elements: Element) -> Element:
        values, types = list(elements), list(known)
        for name, positions, type_ in ops:
            assert type_ is not None
            types.append(code_of(type_))
            function = op.function(name, [types[at] for at in positions], types[-1])
            values.append(function(*(values[at] for at in positions)))
        return values[ending.operands[0]]

    return compute


def _named(op: View) -> Tensor:
    definition = op.definition
    assert definition.signature is not None
    ins = definition.signature.operands[0]
    inputs = ins.least if ins.least == ins.most else op.count([2, 3, 4]) - 1
    asked = {one.name: one.arguments for one in definition.signature.requirements}
    if "linalg.slides" in asked:
        maps = _sliding_maps(op, list(map(str, asked["linalg.slides"])), inputs)
    elif "linalg.alike" in asked:
        maps = [range(op.operand(inputs, op.wanted_rank).rank)] * (inputs + 1)
    elif (
        written := parse_attribute(definition.maps)
        if definition.maps
        else op.fixed("indexing_maps")
    ):
        maps = _written_maps(written)
    else:
        maps = [range(op.operand(inputs, op.wanted_rank).rank)] * (inputs + 1)
    return _nest(op, maps, lambda operands: _implied(op, operands))


def _region(op: View, operands: Sequence[Tensor]) -> Compute:
    return op.body([operand.dtype for operand in operands], operands[-1].dtype, None).call


def _generic(op: View) -> Tensor:
    written, _ = op.fixed("indexing_maps"), op.fixed("iterator_types")
    if written is None:
        raise DeadEndError
    return _nest(op, _written_maps(written), lambda operands: _region(op, operands))


def _map(op: View) -> Tensor:
    count = op.count([2, 3], "has at most two inputs")
    maps = [range(op.operand(count - 1, op.wanted_rank).rank)] * count

    def compute(operands: Sequence[Tensor]) -> Compute:
        call, unread = _region(op, operands), op.elements.anything()(())  # the output's element
        return lambda *elements: call(*elements[:-1], unread)

    return _nest(op, maps, compute)


def _into(op: View, found: Tensor) -> Tensor:
    op.require(same(op.operand(1, found.rank, found.dtype).sizes, found.sizes))
    return found


def _fill(op: View) -> Tensor:
    out = op.operand(1, op.wanted_rank)
    value = op.operand(0, dtype=out.dtype, container=None)
    return op.gives(out.sizes, out.dtype, lambda _: value.at(()))


def _transpose(op: View) -> Tensor:
    x = op.operand(0, op.wanted_rank)
    return _into(op, moves.transposed(op, x, op.axes("permutation", x.rank, x.rank)))


def _broadcast(op: View) -> Tensor:
    x = op.operand(0)
    out = op.operand(1, op.wanted_rank, x.dtype)
    kept = others_than(op.axes("dimensions", out.rank, out.rank - x.rank), out.rank)
    op.require(same(x.sizes, [pick(out.sizes, axis) for axis in kept]))
    return op.gives(out.sizes, x.dtype, lambda index: x.at([pick(index, axis) for axis in kept]))


def _reduce(op: View) -> Tensor:
    if op.count([2], "has one input") != 2:
        raise NotModelledError(f"a {op.name} of several inputs is not modelled")
    x, out = op.operand(0), op.operand(1, op.wanted_rank)
    axes, call = op.axes("dimensions", x.rank, x.rank - out.rank), _region(op, [x, out])
    kept = others_than(axes, x.rank)
    op.require(every([*map(le, axes, axes[1:]), same(out.sizes, [pick(x.sizes, n) for n in kept])]))

    def at(index: Index) -> Element:
        def step(so_far: Element, k: Index) -> Element:
            return call(x.at(placed([*kept, *axes], [*index, *k], [0] * x.rank)), so_far)

        return op.elements.fold(out.at(index), [pick(x.sizes, n) for n in axes], step, Order.FIXED)

    return op.gives(out.sizes, out.dtype, at)


def _has_a_body(name: str) -> bool:
    return shipped(name).body is not None


MEANINGS: dict[str, Meaning] = {
    **{
        name.removeprefix("linalg."): _named
        for name in shipped_dialects()["linalg"].op_names
        if _has_a_body(name)
    },
    "broadcast": _broadcast,
    "fill": _fill,
    "generic": _generic,
    "map": _map,
    "reduce": _reduce,
    "transpose": _transpose,
}
