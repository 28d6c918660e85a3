"""Inputs that are unlike a model: many constants, deep nesting, many tiers, and real weights."""

import random

from benchmarks.cases import Row
from benchmarks.measure import program


def _constants(count):
    """They have one type, and differ only in their elements."""
    lines = [
        f"%c{n} = arith.constant dense<[{n}, 1, 2, 3]> : tensor<4xi32>\n"
        f'"t.keep"(%c{n}) : (tensor<4xi32>) -> ()\n'
        for n in range(count)
    ]
    return f"func.func @f() {{\n{''.join(lines)}return\n}}\n"


def _nest(depth):
    levels = [
        f"scf.if %go {{\n%c{n} = arith.constant {n % 7} : i32\n%s{n} = arith.addi %x, %c{n} : i32\n"
        f'"t.keep"(%s{n}) : (i32) -> ()\n'
        for n in range(depth)
    ]
    return "func.func @f(%go: i1, %x: i32) {\n" + "".join(levels) + "}\n" * depth + "return\n}\n"


def _tiers(count):
    return "".join(
        f'pattern t{n} priority {n} {{ mm = contraction "mk,kn->mn" (a: f16[M, _], _, _)'
        f" where M >= {8 * n} annotate mm {{ tile = {n} }} }}\n"
        for n in range(1, count + 1)
    )


def _weights():
    draw, type_ = random.Random(0), "tensor<1024x1024xf32>"
    lines = [
        f'%w{n} = arith.constant dense<"0x{draw.randbytes(4 << 20).hex()}"> : {type_}\n'
        for n in (0, 1)
    ]
    ending = f"%sum = arith.addf %w0, %w1 : {type_}\nreturn %sum : {type_}\n}}\n"
    return f"func.func @f() -> {type_} {{\n{''.join(lines)}{ending}"


def hard_inputs(bench):
    pdlpy = program("pdlpy")
    for work, small, command, text in (
        ("dense constants in arith", 300, ("apply", "arith"), _constants),
        ("nesting in arith", 95, ("apply", "arith"), _nest),
        ("tiers of bounds in check", 50, ("check",), _tiers),
    ):
        files = [bench.file(f"input{size}", text(size)) for size in (10 * small, small)]
        large, little = bench.commands(*([pdlpy, *command, file] for file in files), slow=True)
        yield Row(f"ten times: {work}", large.seconds, little.seconds, "s", 12)
    model = bench.file("weights.mlir", _weights())
    arith, rocm = bench.commands(*([pdlpy, "apply", rules, model] for rules in ("arith", "rocm")))
    yield Row("two weights of 4 MB: arith / rocm", arith.seconds, rocm.seconds, "s", 2)
    yield Row("  peak memory", arith.megabytes, rocm.megabytes, "MB", 2)


CASES = {"hard_inputs": hard_inputs}
