"""Generated convolutions, attention ops and their near misses, as IREE's matchers see them."""

import random
import re
from functools import cache
from typing import NamedTuple

import pdlpy
from pdlpy.dialects.registry import all_shipped
from pdlpy.rules.meanings.convolution.linalg import layout_of_named
from tests.against_iree.iree_tools import parse
from tests.frontend.importers.specs import tensor

BODIES = {
    "sum": ("arith.mulf", "arith.addf"),
    "max_plus": ("arith.addf", "arith.maximumf"),
    "max_product": ("arith.mulf", "arith.maximumf"),
}


class Case(NamedTuple):
    name: str
    text: str
    maps: str = ""


def function(name, types, op, results):
    arguments = ", ".join(f"%a{n}: {one}" for n, one in enumerate(types))
    ending = f"return %r#0 : {types[-results]}"
    return f"func.func @{name}({arguments}) -> {types[-results]} {{\n  %r:{results} = {op}\n  {ending}\n}}\n"


def ins_outs(types, outputs=1):
    def listed(positions):
        return (
            f"{', '.join(f'%a{n}' for n in positions)} : {', '.join(types[n] for n in positions)}"
        )

    positions = range(len(types))
    return f"ins({listed(positions[:-outputs])}) outs({listed(positions[-outputs:])})"


def affine_maps(loops, operands):
    maps = (f"affine_map<({', '.join(loops)}) -> ({', '.join(one)})>" for one in operands)
    return f"[{', '.join(maps)}]"


def generic(name, loops, operands, types, body, outputs=1):
    maps = affine_maps(loops, operands)
    kinds = ", ".join('"parallel"' if one in operands[-1] else '"reduction"' for one in loops)
    dtypes = (one.rpartition("x")[2].removeprefix("tensor<")[:-1] for one in types)
    block = ", ".join(f"%x{n}: {dtype}" for n, dtype in enumerate(dtypes))
    op = (
        f"linalg.generic {{indexing_maps = {maps}, iterator_types = [{kinds}]}}"
        f" {ins_outs(types, outputs)} {{\n^bb0({block}):\n{body}\n}} -> ({', '.join(types[-outputs:])})"
    )
    return Case(name, function(name, types, op, outputs), maps)


def perhaps_dynamic(shape, chooser):
    return ["?" if chooser.random() < 0.1 else size for size in shape]


def convolution_shapes(operands, chooser, factors):
    """`operands` holds each dimension's loops, and `factors` what each loop is multiplied by."""
    sizes = {loop: chooser.randint(2, 5) for one in operands for loops in one for loop in loops}
    return [
        perhaps_dynamic(
            [
                1 + sum((sizes[n] - 1) * (factors.get(n, 1) if at == 0 else 1) for n in loops)
                for loops in one
            ],
            chooser,
        )
        for at, one in enumerate(operands)
    ]


def named_convolution(name, op, chooser):
    layout = layout_of_named(op)
    operands = [[re.findall(r"\w", one) for one in layout.spelt_axes(n)] for n in range(3)]
    windows = [loops for loops in operands[0] if loops[1:]]
    has_strides = len(operands[0]) > len(windows)
    factors = {loop: chooser.randint(1, 2) for one in windows for loop in one if has_strides}
    types = list(map(tensor, convolution_shapes(operands, chooser, factors), ("f16", "f16", "f32")))
    entries = (
        f"{key} = dense<{[factors[one[at]] for one in windows]}> : tensor<{len(windows)}xi64>"
        for at, key in enumerate(("strides", "dilations") * has_strides)
    )
    text = f"{op} {{{', '.join(entries)}}} {ins_outs(types)} -> {types[2]}"
    return Case(name, function(name, types, text, 1))


def generic_convolution(name, chooser, body="sum"):
    windows = [list(one) for one in ("hr", "ws", "dq")[: chooser.choice((1, 2, 2, 3))]]
    factors = {loop: chooser.choice((1, 1, 2, 3)) for one in windows for loop in one}
    if chooser.random() < 0.15:  # what is left of a filter or a result of size 1
        (kept,) = windows[0] = [chooser.choice(windows[0])]
        factors[kept] = 2
    n, g, f, c = (
        [[one]] * (chooser.random() < odds) for one, odds in zip("ngfc", (0.8, 0.3, 0.8, 0.9))
    )
    c = c or [["c"]] * (not any(set(one) & set("rsq") for one in windows))
    image, taps = ([[one] for w in windows for one in w if one in kind] for kind in ("hwd", "rsq"))
    operands = [n + g + c + windows, g + f + c + taps, n + g + f + image]
    for one in operands:
        if chooser.random() < 0.5:
            chooser.shuffle(one)
    loops = list(dict.fromkeys(loop for one in operands[::-1] for loops in one for loop in loops))
    if chooser.random() < 0.3:
        chooser.shuffle(loops)
    types = list(map(tensor, convolution_shapes(operands, chooser, factors), ("f16", "f16", "f32")))
    spelt = [[one for (one,) in dims] for dims in operands[1:]]
    ordered = (one[:: chooser.choice((1, 1, 1, -1))] for one in operands[0])
    of_input = [" + ".join(f"{loop} * {factors.get(loop, 1)}" for loop in one) for one in ordered]
    product, total = BODIES[body]
    lines = (
        "%l = arith.extf %x0 : f16 to f32\n%w = arith.extf %x1 : f16 to f32\n"
        f"%p = {product} %l, %w : f32\n%t = {total} %x2, %p : f32\nlinalg.yield %t : f32"
    )
    return generic(name, loops, [of_input, *spelt], types, lines)


def generalized(case):
    """A named op as IREE spells it out, and the maps that it then has."""
    pipeline = "builtin.module(func.func(linalg-generalize-named-ops))"
    module = parse(case.text, pipeline)
    text = module.body.operations[0].get_asm(use_local_scope=True)
    (op,) = (one for one in pdlpy.parse_ir(text).walk() if one.name == "linalg.generic")
    name = f"{case.name}_generic"
    return Case(
        name,
        text.replace(f"@{case.name}(", f"@{name}(") + "\n",
        str(op.attributes["indexing_maps"]),
    )


@cache
def named_convolutions():
    """Each of linalg's, twice, with its generalized twin."""
    chooser = random.Random(1)
    ops = [name for name, _ in all_shipped() if re.fullmatch(r"linalg\.\w*conv_\w*(?<!_q)", name)]
    named = [named_convolution(f"named{n}", op, chooser) for n, op in enumerate(ops * 2)]
    return [(case._replace(maps=twin.maps), twin) for case in named for twin in [generalized(case)]]


@cache
def convolutions():
    chooser = random.Random(2)
    generics = [generic_convolution(f"generic{n}", chooser) for n in range(80)]
    return [*(case for pair in named_convolutions() for case in pair), *generics]


@cache
def other_windows():
    """Ops with a convolution's loops that compute something else."""
    chooser = random.Random(3)
    generics = [
        generic_convolution(f"{body}{n}", chooser, body)
        for body in list(BODIES)[1:]
        for n in range(6)
    ]
    types = tensor((1, 6, 6, 2), "f16"), tensor((3, 3), "f16"), tensor((1, 4, 4, 2), "f32")
    pools = [
        Case(
            kind,
            function(kind, types, f"linalg.pooling_nhwc_{kind} {ins_outs(types)} -> {types[2]}", 1),
        )
        for kind in ("sum", "max")
    ]
    return [*generics, *pools, *map(generalized, pools)]


def attention(name, chooser, is_online):
    b, m, n, d, s = (
        list(one[: chooser.choice(counts)])
        for one, counts in (
            ("bh", (0, 1, 2, 2)),
            ("mg", (1, 1, 2)),
            ("n", (1,)),
            ("d", (1,)),
            ("st", (1, 1, 1, 2)),
        )
    )
    query, key, value, result = b + m + d, b + s + d, b + s + n, b + m + n
    loops = b + m + n + d + s
    if b and chooser.random() < 0.15:
        key = key[1:]
    for one in query, key, value, result, loops:
        if chooser.random() < 0.2:
            chooser.shuffle(one)
    mask = [b + m + s] * (chooser.random() < 0.3)
    operands = [query, key, value, [], *mask, result, *[b + m] * (2 * is_online)]
    sizes = {loop: chooser.choice((2, 4, 8)) for loop in loops}
    dtypes = ["f16"] * (4 + len(mask)) + [chooser.choice(("f16", "f32")), "f32", "f32"]
    types = [
        tensor(perhaps_dynamic([sizes[n] for n in one], chooser), dtype)
        for one, dtype in zip(operands, dtypes)
    ]
    types[3], outputs, maps = "f16", 1 + 2 * is_online, affine_maps(loops, operands)
    op = (
        f"iree_linalg_ext.{'online_' * is_online}attention <indexing_maps = {maps}> {ins_outs(types, outputs)}"
        f" {{\n^bb0(%score: f32):\n  iree_linalg_ext.yield %score : f32\n}} -> {', '.join(types[-outputs:])}"
    )
    return Case(name, function(name, types, op, outputs), maps)


@cache
def attentions(is_online):
    chooser = random.Random(4)
    return [
        attention(f"{'online' if is_online else 'plain'}{n}", chooser, is_online) for n in range(40)
    ]


SCALED_BODY = """%l = arith.scaling_extf %x0, %x2 : f4E2M1FN, f8E8M0FNU to f32
%w = arith.scaling_extf %x1, %x3 : f4E2M1FN, f8E8M0FNU to f32
%p = arith.mulf %l, %w : f32
%t = arith.addf %x4, %p : f32
linalg.yield %t : f32"""
SEVERAL_BODY = """%p = arith.mulf %x0, %x1 : f32
%t = arith.addf %x3, %p : f32
%q = arith.mulf %x0, %x2 : f32
%u = arith.addf %x4, %q : f32
linalg.yield %t, %u : f32, f32"""
SIZES = {"m": 8, "n": 16, "k": 4, "b": 32}


def _plain(name, loops, layout, dtypes, body, outputs=1):
    operands = layout.replace("->", ",").split(",")
    types = [tensor(map(SIZES.get, one), dtype) for one, dtype in zip(operands, dtypes)]
    return generic(name, loops, operands, types, body, outputs)


def scaled(name="scaled", layout="mkb,nkb,mk,nk->mn", body=SCALED_BODY):
    return _plain(name, "mnkb", layout, ["f4E2M1FN"] * 2 + ["f8E8M0FNU"] * 2 + ["f32"], body)


def several(name="several", layout="mk,nk,nk->mn,mn", body=SEVERAL_BODY):
    return _plain(name, "mnk", layout, ["f32"] * 5, body, outputs=2)
