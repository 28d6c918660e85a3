"""Runs StableHLO in NumPy, in f64. A composite runs as docs/fusions.md describes it, from its
operands and attributes alone, as a backend with kernels of its own would run it."""

import math
import operator

import numpy as np

import pdlpy
from pdlpy.analysis.blocks import ops_of, regions_of
from pdlpy.ir.attributes import integers_of, number_of, string_of

erf = np.vectorize(math.erf, otypes=[float])
ELEMENTWISE = {
    **{name: getattr(np, name) for name in ("add", "subtract", "multiply", "divide", "maximum")},
    **{name: getattr(np, name) for name in ("minimum", "sqrt", "tanh", "square", "power", "log")},
    **{"negate": np.negative, "exponential": np.exp, "rsqrt": lambda x: x**-0.5, "erf": erf},
    **{"erfc": lambda x: 1 - erf(x), "select": np.where, "convert": lambda x: x},
    **{"and": np.logical_and, "not": np.logical_not},
}


def softmax(x, axis):
    e = np.exp(x - x.max(axis, keepdims=True))
    return e / e.sum(axis, keepdims=True)


def gelu(x, approximate):
    cubic = math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)
    return x / 2 * (1 + (np.tanh(cubic) if approximate else erf(x / math.sqrt(2))))


def rms_norm(x, *more, axis, epsilon, has_weight, has_bias):
    assert len(more) == has_weight + has_bias
    shape = [size if dim in np.atleast_1d(axis) else 1 for dim, size in enumerate(x.shape)]
    y = x / np.sqrt((x * x).mean(axis, keepdims=True) + epsilon)
    y = y * more[0].reshape(shape) if has_weight else y
    return y + more[-1].reshape(shape) if has_bias else y


def layer_norm(x, *more, axis, **others):
    return rms_norm(x - x.mean(axis, keepdims=True), *more, axis=axis, **others)


def attention(q, k, v, *more, axis, scale, bias, mask, **dims):
    rank = 1 + max(max(one) for one in dims.values())

    def placed(array, labels):
        return spread(array.squeeze(), [one for one in labels if one >= 0], rank)

    [summed] = set(dims["query_dims"]) & set(dims["key_dims"]) - {-1, *dims["result_dims"]}
    products = placed(q, dims["query_dims"]) * placed(k, dims["key_dims"])
    scores = scale * products.sum(summed, keepdims=True)
    if bias:
        scores = scores + placed(more[0], bias["dims"])
    if mask:
        is_kept = placed(more[-1], mask["dims"]).astype(bool) == mask["keeps"]
        scores = np.where(is_kept, scores, mask["fill"])
    out = (softmax(scores, axis) * placed(v, dims["value_dims"])).sum(axis, keepdims=True)
    return np.einsum(out, range(rank), [one for one in dims["result_dims"] if one >= 0])


KERNELS = {f"pdlpy.{one.__name__}": one for one in (softmax, gelu, rms_norm, layer_norm, attention)}


def spread(array, places, rank):
    """With its dimensions at those places, and sizes of 1 between them."""
    shape = [array.shape[places.index(dim)] if dim in places else 1 for dim in range(rank)]
    return array.transpose(np.argsort(places).astype(int)).reshape(shape)


def plain(attribute):
    if attribute.kind == "dictionary":
        return {key: plain(one) for key, one in dict(attribute.value).items()}
    number = number_of(attribute)
    return number.value if number else integers_of(attribute)


def dot(op, a, b):
    def listed(key):
        found = op.attribute("dot_dimension_numbers").get(f"{key}_dimensions")
        return list(integers_of(found) or ())

    left, right = list(range(a.ndim)), list(range(a.ndim, a.ndim + b.ndim))
    batch, summed = listed("lhs_batching"), listed("lhs_contracting")
    for one, other in zip(batch + summed, listed("rhs_batching") + listed("rhs_contracting")):
        right[other] = one
    free = [one for one in left + right if one not in batch + summed]
    return np.einsum(a, left, b, right, batch + free)


def step(op, xs, functions):
    name, shape = op.name.partition(".")[2], op.results[0].type.shape

    def get(key):
        return plain(op.attribute(key))

    match name:
        case "constant":
            return np.full(shape, float(get("value")))
        case "iota":
            return np.indices(shape)[get("iota_dimension")]
        case "broadcast_in_dim":
            return np.broadcast_to(spread(xs[0], get("broadcast_dimensions"), len(shape)), shape)
        case "transpose":
            return xs[0].transpose(get("permutation"))
        case "reshape":
            return xs[0].reshape(shape)
        case "compare":
            return getattr(operator, string_of(op.attribute("comparison_direction")).lower())(*xs)
        case "reduce":
            combine = ELEMENTWISE[ops_of(regions_of(op)[0].blocks[0])[0].name.partition(".")[2]]
            return combine.reduce(xs[0], get("dimensions"), initial=float(xs[1]))
        case "dot_general":
            return dot(op, *xs)
        case "call":
            return call(functions, string_of(op.attribute("callee")), xs)
        case "composite":
            kernel = KERNELS[string_of(op.attribute("name"))]
            return kernel(*xs, **get("composite_attributes")).reshape(shape)
    return ELEMENTWISE[name](*xs)


def call(functions, name, arguments):
    [block] = functions[name].regions[0].blocks
    values = dict(zip(block.arguments, arguments, strict=True))
    *ops, end = block.ops
    for op in ops:
        operands = [values[one] for one in op.operands]
        values[op.results[0]] = np.asarray(step(op, operands, functions), float)
    return values[end.operands[0]]


def functions_of(text):
    ops = pdlpy.parse_ir(text).walk()
    return {string_of(op.attribute("sym_name")): op for op in ops if op.name == "func.func"}


def inputs_for(function):
    random = np.random.default_rng(0)
    return [random.normal(size=one.type.shape) for one in function.regions[0].blocks[0].arguments]


def computed(text):
    functions = functions_of(text)
    with np.errstate(all="ignore"):
        return call(functions, "main", inputs_for(functions["main"]))
