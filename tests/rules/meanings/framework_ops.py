"""Generated StableHLO, TOSA and torch ops. Each is a function of its float inputs."""

import random
from functools import cache
from itertools import chain
from typing import NamedTuple

from tests.frontend.importers.specs import tensor


class Case(NamedTuple):
    name: str
    text: str
    shapes: list


def vtensor(shape, dtype="f32"):
    return f"!torch.vtensor<[{','.join(map(str, shape))}],{dtype}>"


def builtin_op(name, op, shapes, result, attributes="", constants=()):
    """`constants` are the shapes of the tensors of zeros that it takes after its inputs."""
    types, out = [tensor(one, "f32") for one in (*shapes, *constants)], tensor(result, "f32")
    lines = [
        f'%a{n} = "tosa.const"() {{values = dense<0.0> : {one}}} : () -> {one}'
        for n, one in enumerate(types)
        if n >= len(shapes)
    ]
    names = ", ".join(f"%a{n}" for n in range(len(types)))
    lines.append(f'%r = "{op}"({names}) {{{attributes}}} : ({", ".join(types)}) -> {out}')
    return _function(name, shapes, types, lines, out)


def _function(name, shapes, types, lines, out):
    arguments = ", ".join(f"%a{n}: {one}" for n, one in enumerate(types[: len(shapes)]))
    body = "".join(f"  {line}\n" for line in lines)
    return Case(
        name, f"func.func @{name}({arguments}) -> {out} {{\n{body}  return %r : {out}\n}}\n", shapes
    )


def torch_op(name, op, shapes, result, *constants):
    """Among the constants, a tuple is the shape of a tensor that is one more argument."""
    lines, types = [], [vtensor(one) for one in shapes]

    def made(value, target):
        if isinstance(value, list):
            items = [f"{target}_{n}" for n in range(len(value))]
            kinds = ", ".join(map(made, value, items))
            lines.append(
                f"{target} = torch.prim.ListConstruct {', '.join(items)} : ({kinds}) -> !torch.list<int>"
            )
            return "!torch.list<int>"
        kind = "none" if value is None else type(value).__name__
        spelt = {"none": "", "str": f'"{value}"'}.get(kind, str(value).lower())
        lines.append(f"{target} = torch.constant.{kind} {spelt}")
        return f"!torch.{kind}"

    types += [made(value, f"%a{n}") for n, value in enumerate(constants, len(shapes))]
    names = ", ".join(f"%a{n}" for n in range(len(types)))
    lines.append(f"%r = torch.aten.{op} {names} : {', '.join(types)} -> {vtensor(result)}")
    return _function(name, shapes, types, lines, vtensor(result))


class Windows(NamedTuple):
    sizes: list
    taps: list
    strides: list
    dilations: list
    padding: list  # pairs
    steps: list


def windows(chooser, count, is_symmetric=False):
    """Sizes with which the last window ends just at the end, as TOSA demands."""
    taps, strides, dilations, steps = (
        [chooser.randint(*span) for _ in range(count)] for span in ((2, 3), (1, 2), (1, 2), (3, 4))
    )
    padding = [
        [chooser.randint(0, 1)] * 2 if is_symmetric else [chooser.randint(0, 1) for _ in "ab"]
        for _ in taps
    ]
    sizes = [
        (o - 1) * s + (k - 1) * d + 1 - sum(p)
        for o, s, k, d, p in zip(steps, strides, taps, dilations, padding)
    ]
    return Windows(sizes, taps, strides, dilations, padding, steps)


def array(numbers):
    return f"array<i64: {', '.join(map(str, numbers))}>"


def channels(chooser):
    """The groups, and each one's input and output channels."""
    return chooser.choice([(1, 3, 2), (1, 3, 2), (2, 3, 2), (2, 2, 1), (3, 1, 1), (3, 1, 2)])


def stablehlo_convolution(name, chooser):
    (groups, inputs, outputs), w = channels(chooser), windows(chooser, chooser.randint(1, 3))
    parts = [
        {"b": 2, **dict(enumerate(w.sizes)), "f": groups * inputs},
        {**dict(enumerate(w.taps)), "i": inputs, "o": groups * outputs},
        {"b": 2, **dict(enumerate(w.steps)), "f": groups * outputs},
    ]
    orders = [
        chooser.sample(list(one), len(one)) if chooser.random() < 0.5 else list(one)
        for one in parts
    ]
    *shapes, result = ([one[label] for label in order] for one, order in zip(parts, orders))
    numbers = "[{}]x[{}]->[{}]".format(*(", ".join(map(str, order)) for order in orders))
    attributes = (
        f"dimension_numbers = #stablehlo.conv<{numbers}>, window_strides = {array(w.strides)},"
        f" rhs_dilation = {array(w.dilations)}, padding = dense<{w.padding}> : tensor<{len(w.taps)}x2xi64>,"
        f" feature_group_count = {groups}, batch_group_count = 1"
    )
    return builtin_op(name, "stablehlo.convolution", shapes, result, attributes)


def dot_general(name, chooser):
    b, m, n, k = (
        list(one[: chooser.randint(least, 2)])
        for one, least in (("ab", 0), ("lm", 0), ("no", 0), ("jk", 1))
    )
    sizes = {letter: chooser.randint(2, 4) for letter in b + m + n + k}
    lhs, rhs = (chooser.sample(one, len(one)) for one in (b + m + k, b + n + k))
    result = b + [one for one in lhs if one in m] + [one for one in rhs if one in n]
    fields = ", ".join(
        f"{side}_{kind}_dimensions = {list(map(letters.index, chosen))}"
        for kind, chosen in (("batching", b), ("contracting", k))
        for side, letters in (("lhs", lhs), ("rhs", rhs))
    )
    *shapes, out = ([sizes[letter] for letter in one] for one in (lhs, rhs, result))
    return builtin_op(
        name,
        "stablehlo.dot_general",
        shapes,
        out,
        f"dot_dimension_numbers = #stablehlo.dot<{fields}>",
    )


def tosa_convolution(name, chooser, op):
    w, multiplier = windows(chooser, int(op[-2])), chooser.randint(1, 2)
    weights, features = (
        ([*w.taps, 3, multiplier], 3 * multiplier) if "depthwise" in op else ([2, *w.taps, 3], 2)
    )
    attributes = f"stride = {array(w.strides)}, dilation = {array(w.dilations)}, pad = {array(chain(*w.padding))}, acc_type = f32"
    return builtin_op(
        name,
        op,
        [[2, *w.sizes, 3], weights],
        [2, *w.steps, features],
        attributes,
        [[features], [1], [1]],
    )


def torch_convolution(name, chooser):
    count = chooser.randint(1, 3)
    (groups, inputs, outputs), w = channels(chooser), windows(chooser, count, is_symmetric=True)
    if count != 2:  # IREE lowers few of the others that have groups
        groups = 1
    shapes = [[2, groups * inputs, *w.sizes], [groups * outputs, inputs, *w.taps]]
    usual = None, w.strides, [before for before, _ in w.padding], w.dilations
    op, more = chooser.choice(
        [(f"conv{count}d", [groups]), ("convolution", [False, [0] * count, groups])]
    )
    return torch_op(name, op, shapes, [2, groups * outputs, *w.steps], *usual, *more)


@cache
def cases(dialect):
    chooser = random.Random(dialect)
    if dialect == "stablehlo":
        return [
            *(stablehlo_convolution(f"convolution{n}", chooser) for n in range(24)),
            *(dot_general(f"dot_general{n}", chooser) for n in range(16)),
            builtin_op("dot", "stablehlo.dot", [[2, 3], [3, 4]], [2, 4]),
            builtin_op("matvec", "stablehlo.dot", [[2, 3], [3]], [2]),
        ]
    if dialect == "tosa":
        ops = ["tosa.conv2d", "tosa.conv3d", "tosa.depthwise_conv2d"] * 3
        return [
            *(tosa_convolution(f"convolution{n}", chooser, op) for n, op in enumerate(ops)),
            builtin_op("matmul", "tosa.matmul", [[2, 3, 4], [2, 4, 5]], [2, 3, 5], "", [[1], [1]]),
        ]
    matmuls = [
        ("mm", [2, 3], [3, 4], [2, 4]),
        ("bmm", [5, 2, 3], [5, 3, 4], [5, 2, 4]),
        ("mv", [2, 3], [3], [2]),
        ("dot", [3], [3], []),
        ("matmul", [3], [3, 4], [4]),
        ("matmul", [2, 3], [3], [2]),
        ("matmul", [5, 2, 3], [3, 4], [5, 2, 4]),
        ("matmul", [2, 3], [5, 3, 4], [5, 2, 4]),
        ("matmul", [6, 5, 2, 3], [6, 5, 3, 4], [6, 5, 2, 4]),
        ("matmul", [6, 1, 2, 3], [5, 3, 4], [6, 5, 2, 4]),
        ("matmul", [6, 5, 2, 3], [1, 5, 3, 4], [6, 5, 2, 4]),
    ]
    return [
        *(torch_convolution(f"convolution{n}", chooser) for n in range(16)),
        torch_op(
            "same",
            "conv2d.padding",
            [[1, 2, 6, 6], [3, 2, 3, 3]],
            [1, 3, 6, 6],
            None,
            [1, 1],
            "same",
            [1, 2],
            1,
        ),
        torch_op(
            "valid", "conv1d.padding", [[1, 2, 6], [3, 2, 3]], [1, 3, 4], None, [1], "valid", [1], 1
        ),
        *(
            torch_op(f"{op}{n}", op, [lhs, rhs], out)
            for n, (op, lhs, rhs, out) in enumerate(matmuls)
        ),
        torch_op("linear", "linear", [[2, 3], [4, 3]], [2, 4], None),
        torch_op("linear3", "linear", [[5, 2, 3], [4, 3]], [5, 2, 4], None),
        torch_attention("attention"),
        torch_attention("shared_heads", key_heads=2, shares=True),
    ]


def torch_attention(name, key_heads=4, shares=False, dropout=0.0, is_causal=False):
    shapes = [[2, 4, 8, 16], [2, key_heads, 6, 16], [2, key_heads, 6, 16]]
    others = None, dropout, is_causal, None, shares
    return torch_op(name, "scaled_dot_product_attention", shapes, shapes[0], *others)
