"""Small f32 networks in linalg, with their weights as arguments, for `pdlpy tune` to work on."""

from itertools import count, pairwise


def _tensor(shape):
    return f"tensor<{'x'.join(map(str, shape))}xf32>"


def _map(rank, dims):
    loops = ", ".join(f"d{n}" for n in range(rank))
    return f"affine_map<({loops}) -> ({', '.join(f'd{n}' for n in dims)})>"


class _Network:
    """A value is its name and its shape."""

    def __init__(self):
        self.arguments, self.lines, self.names = [], ["%zero = arith.constant 0.0 : f32"], count()

    def argument(self, *shape):
        self.arguments.append(f"%arg{len(self.arguments)}: {_tensor(shape)}")
        return f"%arg{len(self.arguments) - 1}", shape

    def op(self, text, shape):
        name = f"%{next(self.names)}"
        self.lines.append(f"{name} = {text}")
        return name, shape

    def structured(self, head, inputs, shape, is_zeroed=True, body=""):
        start = self.op(f"tensor.empty() : {_tensor(shape)}", shape)[0]
        if is_zeroed:
            fill = f"linalg.fill ins(%zero : f32) outs({start} : {_tensor(shape)})"
            start = self.op(f"{fill} -> {_tensor(shape)}", shape)[0]
        names, types = ", ".join(x[0] for x in inputs), ", ".join(_tensor(x[1]) for x in inputs)
        operands = f"ins({names} : {types}) outs({start} : {_tensor(shape)})"
        return self.op(f"{head} {operands} {body} -> {_tensor(shape)}", shape)

    def elementwise(self, function, x, y=None):
        """With no `y`, the other operand is zero."""
        rank, inputs = len(x[1]), [x, y] if y else [x]
        maps = ", ".join([_map(rank, range(rank))] * (len(inputs) + 1))
        kinds = ", ".join(['"parallel"'] * rank)
        head = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
        taken = ", ".join(f"%{name}: f32" for name in ("a", "b", "c")[: len(inputs) + 1])
        body = f"{{ ^bb0({taken}): %r = {function} %a, {'%b' if y else '%zero'} : f32"
        return self.structured(head, inputs, x[1], False, f"{body}\n linalg.yield %r : f32 }}")

    def relu(self, x):
        return self.elementwise("arith.maximumf", x)

    def contract(self, layout, a, b):
        """`layout` is as in "mk,kn,mn"."""
        left, right, result = operands = layout.split(",")
        loops = result + "".join(letter for letter in left if letter not in result)
        maps = ", ".join(_map(len(loops), map(loops.index, operand)) for operand in operands)
        sizes = dict(zip(left + right, a[1] + b[1]))
        shape = tuple(sizes[letter] for letter in result)
        return self.structured(f"linalg.contract indexing_maps = [{maps}]", [a, b], shape)

    def dense(self, x, width):
        weights = self.argument(x[1][1], width)
        return self.structured("linalg.matmul", [x, weights], (x[1][0], width))

    def text(self, result):
        head = f"func.func @main({', '.join(self.arguments)}) -> {_tensor(result[1])} {{"
        return (
            "\n  ".join([head, *self.lines, f"return {result[0]} : {_tensor(result[1])}"]) + "\n}\n"
        )


def mlp(rows=256, widths=(512, 1024, 512)):
    net = _Network()
    x = net.argument(rows, widths[0])
    for width in widths[1:-1]:
        x = net.relu(net.dense(x, width))
    return net.text(net.dense(x, widths[-1]))


def convolutions(side=38, channels=(32, 64, 64, 128), channels_first=False):
    """3x3 convolutions with no padding, each with a ReLU."""
    net = _Network()
    name = "linalg.conv_2d_nchw_fchw" if channels_first else "linalg.conv_2d_nhwc_hwcf"

    def image(side, depth):
        return (1, depth, side, side) if channels_first else (1, side, side, depth)

    x = net.argument(*image(side, channels[0]))
    for before, after in pairwise(channels):
        side -= 2
        weights = net.argument(
            *((after, before, 3, 3) if channels_first else (3, 3, before, after))
        )
        x = net.relu(net.structured(name, [x, weights], image(side, after)))
    return net.text(x)


def transformer_block(tokens=128, heads=6, head=64, hidden=1536):
    net, width = _Network(), heads * head
    x = net.argument(tokens, width)
    q, k, v = (net.contract("tw,whd,htd", x, net.argument(width, heads, head)) for _ in range(3))
    scores = net.contract("htd,hsd,hts", q, k)
    shape = _tensor(scores[1])
    empty = net.op(f"tensor.empty() : {shape}", scores[1])[0]
    softmax = f"linalg.softmax dimension(2) ins({scores[0]} : {shape}) outs({empty} : {shape})"
    mixed = net.contract("hts,hsd,thd", net.op(f"{softmax} -> {shape}", scores[1]), v)
    flat = f"{_tensor(mixed[1])} into {_tensor((tokens, width))}"
    joined = net.op(f"tensor.collapse_shape {mixed[0]} [[0], [1, 2]] : {flat}", (tokens, width))
    x = net.elementwise("arith.addf", x, net.dense(joined, width))
    return net.text(
        net.elementwise("arith.addf", x, net.dense(net.relu(net.dense(x, hidden)), width))
    )
