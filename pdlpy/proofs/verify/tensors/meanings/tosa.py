"""TOSA's ops that are not elementwise. Its tensors are never empty, and its shapes are operands."""

from collections.abc import Callable, Sequence
from functools import partial

from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import is_complex, is_float, is_integer
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors.integers import (
    Num,
    div,
    eq,
    every,
    implies,
    inside,
    is_in,
    ite,
    le,
    lt,
    mod,
    neg,
    pick,
    placed,
    same,
    total,
)
from pdlpy.proofs.verify.tensors.meanings import moves
from pdlpy.proofs.verify.tensors.tensor import DTYPES, SHAPE, Element, Index, Tensor, code_of, is_a
from pdlpy.proofs.verify.tensors.view import Meaning, View

_I8, _I32 = (code_of(parse_type(text)) for text in ("i8", "i32"))


def _const_shape(op: View) -> Tensor:
    return op.gives(op.integers("values", op.wanted_rank), 0, lambda _: None, SHAPE)


def _one(op: View, at: int, dtype: Num) -> Callable[[], Element]:
    """An operand of one element, such as a zero point."""
    found = op.operand(at, 1, dtype)
    op.require(eq(found.sizes[0], 1))
    return lambda: found.at([0])


def _transpose(op: View) -> Tensor:
    x = op.operand(0)
    return moves.transposed(op, x, op.axes("perms", x.rank, x.rank))


def _reshape(op: View) -> Tensor:
    x, sizes = op.operand(0), op.result_sizes()
    written = op.shape(1, len(sizes))
    op.require(every(is_in(given, [size, -1]) for given, size in zip(written, sizes)))
    op.require(le(total(ite(eq(given, -1), 1, 0) for given in written), 1))
    return moves.reshaped(op, x, sizes)


def _slice(op: View) -> Tensor:
    x = op.operand(0)
    starts, written = op.shape(1, x.rank), op.shape(2, x.rank)
    sizes = [ite(eq(n, -1), whole - start, n) for n, start, whole in zip(written, starts, x.sizes)]
    op.expect(every(le(0, start) for start in starts))
    op.require(every(every([le(0, s), le(s + n, m)]) for s, n, m in zip(starts, sizes, x.sizes)))
    return op.gives(sizes, x.dtype, moves.sliced(x, starts))


def _pad(op: View) -> Tensor:
    x = op.operand(0)
    edges, fill = op.shape(1, 2 * x.rank), _one(op, 2, x.dtype)
    op.expect(every(le(0, edge) for edge in edges))  # -1 passes for a dynamic one
    found = moves.padded(op, x, lambda _: fill(), edges[::2], edges[1::2])
    return op.gives(found.sizes, x.dtype, found.at)


def _reverse(op: View) -> Tensor:
    x = op.operand(0)
    return moves.reversed_along(op, x, [op.axis("axis", max(x.rank, 1))])


def _tile(op: View) -> Tensor:
    x = op.operand(0)
    multiples = op.shape(1, x.rank)
    op.expect(every(le(1, times) for times in multiples))
    sizes = [size * times for size, times in zip(x.sizes, multiples)]
    return op.gives(sizes, x.dtype, lambda index: x.at(list(map(mod, index, x.sizes))))


def _combiner(op: View, name: str, dtype: Num) -> Callable[..., Element]:
    if op.has("nan_mode"):
        raise NotModelledError(f"a {op.name} that ignores NaNs is not modelled")
    return op.function(name, [dtype, dtype], dtype)


def _reduce(name: str, start: int | None, op: View) -> Tensor:
    """With no `start`, to combine an element with itself changes nothing."""
    x = op.operand(0)
    axis, combine = op.axis("axis", max(x.rank, 1)), _combiner(op, name, x.dtype)

    def at(index: Index) -> Element:
        return op.elements.fold(
            x.at(index) if start is None else op.elements.number(start, x.dtype),
            [pick(x.sizes or [1], axis)],
            lambda so_far, k: combine(so_far, x.at(placed([axis], k, index))),
        )

    return op.gives(placed([axis], [1], x.sizes), x.dtype, at)


def _centered(op: View, x: Tensor, at: int, wide: Num) -> Callable[[Element | None], Element]:
    """An element less the zero point, which floats lack. None is the zero point itself."""
    zero_point, subtract = (
        _one(op, at, x.dtype),
        op.function("stablehlo.subtract", [wide] * 2, wide),
    )

    def centered(element: Element | None) -> Element:
        value = moves.converted(op, zero_point() if element is None else element, x.dtype, wide)
        return op.elements.choose(
            is_a(x.dtype, is_float),
            lambda: value,
            lambda: subtract(value, moves.converted(op, zero_point(), x.dtype, wide)),
        )

    return centered


def _accumulates(op: View, x: Tensor, y: Tensor, *results: Num) -> None:
    sums = [code for code, dtype in enumerate(DTYPES) if dtype.text in ("i32", "i48")]
    for result in results:
        op.require(implies(is_a(x.dtype, is_integer), is_in(result, sums)))
        op.require(implies(is_a(x.dtype, is_float), is_a(result, is_float)))
    usual = ite(is_a(x.dtype, is_float), x.dtype, _I32)
    op.prefer(every([eq(x.dtype, y.dtype), *(eq(result, usual) for result in results)]))
    op.prefer(eq(x.dtype, ite(is_a(x.dtype, is_float), x.dtype, _I8)))


def _matmul(op: View) -> Tensor:
    a, b, dtype = op.operand(0, 3), op.operand(1, 3), op.result_dtype()
    op.require(same([a.sizes[0], a.sizes[2]], b.sizes[:2]))
    _accumulates(op, a, b, dtype)
    left, right = _centered(op, a, 2, dtype), _centered(op, b, 3, dtype)
    multiply = op.function("stablehlo.multiply", [dtype] * 2, dtype)

    def at(index: Index) -> Element:
        n, row, column = index
        return moves.summed(
            op,
            dtype,
            [a.sizes[2]],
            lambda k: multiply(left(a.at([n, row, *k])), right(b.at([n, *k, column]))),
        )

    return op.gives([*a.sizes[:2], b.sizes[2]], dtype, at)


def _slide(
    op: View, x: Tensor, window: Sequence[Num], steps: Sequence[Num]
) -> tuple[list[Num], Callable[[Index, Index], list[Num]]]:
    """The sizes of the result in space, and the place that a tap of the window reads."""
    edges, strides = op.integers("pad", 2 * len(window)), op.positive("stride", len(window))
    op.require(every(le(0, edge) for edge in edges))
    parts = zip(x.sizes[1:], edges[::2], edges[1::2], window, steps)
    spans = [size - 1 + low + high - (taps - 1) * step for size, low, high, taps, step in parts]
    op.require(every(eq(mod(span, stride), 0) for span, stride in zip(spans, strides)))

    def read_at(place: Index, tap: Index) -> list[Num]:
        each = zip(place, strides, edges[::2], tap, steps)
        return [at * stride - low + n * step for at, stride, low, n, step in each]

    return [div(span, stride) + 1 for span, stride in zip(spans, strides)], read_at


def _convolution(is_depthwise: bool, op: View) -> Tensor:
    x, weights, dtype = op.operand(0, 4), op.operand(1, 4), op.result_dtype()
    bias, wide, depth = op.operand(2, 1, dtype), op.dtype("acc_type"), x.sizes[3]
    _accumulates(op, x, weights, dtype, wide)
    window = weights.sizes[:2] if is_depthwise else weights.sizes[1:3]
    filters = depth * weights.sizes[3] if is_depthwise else weights.sizes[0]
    op.require(eq(depth, weights.sizes[2 if is_depthwise else 3]))
    op.require(is_in(bias.sizes[0], [1, filters]))
    counts, read_at = _slide(op, x, window, op.positive("dilation", 2))
    left, right = _centered(op, x, 3, wide), _centered(op, weights, 4, wide)
    multiply = op.function("stablehlo.multiply", [wide] * 2, wide)

    def at(index: Index) -> Element:
        n, *place, feature = index

        def term(k: Index) -> Element:
            channel = div(feature, weights.sizes[3]) if is_depthwise else k[2]
            tap = [*k, channel, mod(feature, weights.sizes[3])] if is_depthwise else [feature, *k]
            read, weight = [n, *read_at(place, k), channel], right(weights.at(tap))
            # A tap in the padding is left out. For integers, that is to read the zero point.
            return op.elements.choose(
                inside(read, x.sizes),
                lambda: multiply(left(x.at(read)), weight),
                lambda: op.elements.choose(
                    is_a(x.dtype, is_float),
                    lambda: op.elements.number(0, wide),
                    lambda: multiply(left(None), weight),
                ),
            )

        whole = moves.summed(op, wide, window if is_depthwise else [*window, depth], term)
        add = op.function("stablehlo.add", [dtype] * 2, dtype)
        return add(moves.converted(op, whole, wide, dtype), moves.stretched(bias, [feature]))

    return op.gives([x.sizes[0], *counts, filters], dtype, at)


def _max_pool(op: View) -> Tensor:
    x, window = op.operand(0, 4), op.positive("kernel", 2)
    (counts, read_at), combine = (
        _slide(op, x, window, [1, 1]),
        _combiner(op, "tosa.maximum", x.dtype),
    )
    edges = View.integers(op, "pad", 4)
    op.require(every(lt(edge, window[at // 2]) for at, edge in enumerate(edges)))

    def at(index: Index) -> Element:
        n, *place, channel = index

        def read(tap: Index) -> Element:
            """A tap in the padding reads the nearest element, which is in the window anyway."""
            nearest = map(moves.clamped, read_at(place, tap), [1, 1], x.sizes[1:])
            return x.at([n, *nearest, channel])

        return op.elements.fold(read([0, 0]), window, lambda so_far, k: combine(so_far, read(k)))

    return op.gives([x.sizes[0], *counts, x.sizes[3]], x.dtype, at)


def _never_empty(meaning: Meaning, op: View) -> Tensor:
    result = meaning(op)
    for tensor in result, *op.operands.values():
        if tensor.container != SHAPE:
            op.require(every(le(1, size) for size in tensor.sizes))
            op.require(neg(is_a(tensor.dtype, is_complex)))
    return result


_MEANINGS: dict[str, Meaning] = {
    "concat": lambda op: moves.joined(op, "axis"),
    "const_shape": _const_shape,
    "conv2d": partial(_convolution, False),
    "depthwise_conv2d": partial(_convolution, True),
    "matmul": _matmul,
    "max_pool2d": _max_pool,
    "pad": _pad,
    "reduce_all": partial(_reduce, "tosa.logical_and", None),
    "reduce_any": partial(_reduce, "tosa.logical_or", None),
    "reduce_max": partial(_reduce, "tosa.maximum", None),
    "reduce_min": partial(_reduce, "tosa.minimum", None),
    "reduce_product": partial(_reduce, "stablehlo.multiply", 1),
    "reduce_sum": partial(_reduce, "stablehlo.add", 0),
    "reshape": _reshape,
    "reverse": _reverse,
    "slice": _slice,
    "tile": _tile,
    "transpose": _transpose,
}
MEANINGS: dict[str, Meaning] = {name: partial(_never_empty, one) for name, one in _MEANINGS.items()}
