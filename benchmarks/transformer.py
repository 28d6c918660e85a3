"""Generates a transformer in StableHLO, op for op as JAX prints one."""

from typing import NamedTuple

BATCH, TOKENS, HEADS, HEAD = 4, 128, 8, 64
WIDTH = HEADS * HEAD
FUSED_IN_A_LAYER = ("layer_norm", "attention", "rms_norm", "gelu")


class Array(NamedTuple):
    name: str
    shape: tuple[int, ...]

    @property
    def type(self):
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}f32>"


class Function:
    """Each method writes the ops for one function of jax.numpy."""

    def __init__(self):
        self.arguments, self.lines = [], []

    def argument(self, *shape):
        self.arguments.append(Array(f"%arg{len(self.arguments)}", shape))
        return self.arguments[-1]

    def op(self, text, shape, operands=()):
        """With `operands`, the op's type is written as that of a function."""
        result = Array(f"%{len(self.lines)}", tuple(shape))
        takes = f"({', '.join(one.type for one in operands)}) -> " if operands else ""
        self.lines.append(f"    {result.name} = stablehlo.{text} : {takes}{result.type}\n")
        return result

    def constant(self, number):
        return self.op(f"constant dense<{number}>", ())

    def broadcast(self, x, shape, dims):
        return self.op(f"broadcast_in_dim {x.name}, dims = {list(dims)}", shape, [x])

    def each(self, name, *operands):
        """An elementwise op, of arrays and of numbers as text."""
        shape = max(one.shape for one in operands if isinstance(one, Array))
        names = []
        for one in operands:
            x = one if isinstance(one, Array) else self.constant(one)
            if x.shape != shape:
                x = self.broadcast(x, shape, range(len(x.shape)))
            names.append(x.name)
        return self.op(f"{name} {', '.join(names)}", shape)

    def reduce(self, name, x, start):
        first, axis = self.constant(start), len(x.shape) - 1
        text = f"reduce({x.name} init: {first.name}) applies stablehlo.{name}"
        return self.op(f"{text} across dimensions = [{axis}]", x.shape[:-1], [x, first])

    def column(self, x):
        return self.broadcast(x, (*x.shape, 1), range(len(x.shape)))

    def mean(self, x):
        return self.each("divide", self.column(self.reduce("add", x, "0.0")), f"{WIDTH}.0")

    def weight(self):
        return self.broadcast(self.argument(WIDTH), (1, 1, WIDTH), [2])

    def dot(self, a, b, dims, shape):
        text = f"dot_general {a.name}, {b.name}, {dims}, precision = [DEFAULT, DEFAULT]"
        return self.op(text, shape, [a, b])

    def dense(self, x, width):
        matrix = self.argument(x.shape[-1], width)
        return self.dot(x, matrix, "contracting_dims = [2] x [0]", (*x.shape[:-1], width))

    def reshape(self, x, *shape):
        return self.op(f"reshape {x.name}", shape, [x])

    def swap(self, x):
        a, b, c, d = x.shape
        return self.op(f"transpose {x.name}, dims = [0, 2, 1, 3]", (a, c, b, d), [x])


def _scaled(f, x, squared, epsilon):
    spread = f.each("add", f.mean(f.each("multiply", squared, squared)), epsilon)
    return f.each("multiply", f.each("multiply", x, f.each("rsqrt", spread)), f.weight())


def _layer_norm(f, x):
    mean = f.mean(x)
    scaled = _scaled(f, f.each("subtract", x, mean), f.each("subtract", x, mean), "1.0e-05")
    return f.each("add", scaled, f.weight())


def _attention(f, x):
    q, k, v = (f.swap(f.reshape(f.dense(x, WIDTH), BATCH, TOKENS, HEADS, HEAD)) for _ in "qkv")
    dims = "batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x "
    scores = f.each("multiply", f.dot(q, k, f"{dims}[3]", (BATCH, HEADS, TOKENS, TOKENS)), "0.125")
    top = f.each("maximum", "0xFF800000", f.reduce("maximum", scores, "0xFF800000"))
    powers = f.each("exponential", f.each("subtract", scores, f.column(top)))
    weights = f.each("divide", powers, f.column(f.reduce("add", powers, "0.0")))
    return f.dense(f.reshape(f.swap(f.dot(weights, v, f"{dims}[2]", v.shape)), *x.shape), WIDTH)


def _gelu(f, x):
    cubic = f.each("multiply", "0.044715", f.each("multiply", f.each("multiply", x, x), x))
    curve = f.each("tanh", f.each("multiply", "0.797884583", f.each("add", x, cubic)))
    return f.each("multiply", x, f.each("multiply", "0.5", f.each("add", "1.0", curve)))


def transformer(layers):
    """About 100 ops for each layer, all in one function."""
    f = Function()
    x = f.argument(BATCH, TOKENS, WIDTH)
    for _ in range(layers):
        x = f.each("add", x, _attention(f, _layer_norm(f, x)))
        hidden = _gelu(f, f.dense(_scaled(f, x, x, "1.0e-06"), 4 * WIDTH))
        x = f.each("add", x, f.dense(hidden, WIDTH))
    arguments = ", ".join(f"{one.name}: {one.type}" for one in f.arguments)
    head = f"module @model {{\n  func.func public @main({arguments}) -> {x.type} {{\n"
    return f"{head}{''.join(f.lines)}    return {x.name} : {x.type}\n  }}\n}}\n"
