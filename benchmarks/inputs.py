"""Generates the models and rules that the benchmarks run on."""

import random
from pathlib import Path

_MAPS = ", ".join(f"affine_map<(d0, d1, d2) -> ({r})>" for r in ("d0, d2", "d1, d2", "d0, d1"))


def shape(number):
    """A different shape for each number. About half are ones that a ukernel takes."""
    return 1024 + 128 * (number % 25), 1024 + 256 * (number // 25 % 20), 256 + 64 * (number // 500)


def _matmul(number, m, n, k):
    a, b, c = f"tensor<{m}x{k}xf16>", f"tensor<{n}x{k}xf16>", f"tensor<{m}x{n}xf32>"
    return f"""\
  %a{number} = util.global.load @a{number} : {a}
  %b{number} = util.global.load @b{number} : {b}
  %e{number} = tensor.empty() : {c}
  %f{number} = linalg.fill ins(%zero : f32) outs(%e{number} : {c}) -> {c}
  %m{number} = linalg.matmul indexing_maps = [{_MAPS}] ins(%a{number}, %b{number} : {a}, {b}) \
outs(%f{number} : {c}) -> {c}
  %r{number} = util.optimization_barrier %m{number} : {c}
"""


def matmuls(count, per_function=1):
    """About 800 bytes for each matmul."""
    pieces = []
    for first in range(0, count, per_function):
        numbers = range(first, min(first + per_function, count))
        for number in numbers:
            m, n, k = shape(number)
            pieces.append(f"util.global private mutable @a{number} : tensor<{m}x{k}xf16>\n")
            pieces.append(f"util.global private mutable @b{number} : tensor<{n}x{k}xf16>\n")
        pieces.append(f"func.func @f{first}() {{\n  %zero = arith.constant 0.0 : f32\n")
        pieces += [_matmul(number, *shape(number)) for number in numbers]
        pieces.append("  return\n}\n")
    return "".join(pieces)


def exact_rules(count, missing=False):
    """One for each shape of `matmuls`, or with `missing`, one that is just off it."""
    rules = []
    for number in range(count):
        m, n, k = shape(number)
        k += missing
        rules.append(f"""\
pattern tuned_{number} priority 1 {{
  mm = contraction "mk,nk->mn" (a: f16[{m}, {k}], b: f16[{n}, {k}], acc: f32[{m}, {n}])
  annotate mm {{ tuned = {number} }}
}}
""")
    return "".join(rules)


def write_weights(path: Path, megabytes, as_resources):
    """One matmul, and weights in ten pieces."""
    length = megabytes * 1_000_000 // 10 // 8 * 8
    tensor, data = f"tensor<{length // 8}xi32>", "5A" * (length // 2)
    with path.open("w") as file:
        file.write(matmuls(1) + "func.func @weights() {\n")
        for n in range(10):
            value = f"dense_resource<w{n}>" if as_resources else f'dense<"0x{data}">'
            file.write(f"  %w{n} = arith.constant {value} : {tensor}\n")
        file.write("  return\n}\n")
        if as_resources:
            file.write("{-#\n  dialect_resources: {\n    builtin: {\n")
            for n in range(10):
                file.write(f'      w{n}: "0x04000000{data}"{"," * (n < 9)}\n')
            file.write("    }\n  }\n#-}\n")


def arith_dag(count):
    """Every value is used, so that no engine wins by deleting dead code."""
    chooser = random.Random(0)
    names = ("subi", "muli", "andi", "ori", "addi", "xori", "maxsi", "minsi")
    values, lines = ["%x", "%y"], []
    for number in range(count):
        other = chooser.choice(values[-20:-1])
        lines.append(f"  %{number} = arith.{chooser.choice(names)} {values[-1]}, {other} : i32\n")
        values.append(f"%{number}")
    body = "".join(lines)
    return f"func.func @f(%x: i32, %y: i32) -> i32 {{\n{body}  return {values[-1]} : i32\n}}\n"


# What each op becomes. The rules are for timing, and need not keep the meaning.
REPLACEMENTS = {"subi": "shli", "muli": "shrui", "andi": "remui", "ori": "divui"}


def replacing_rules():
    return "".join(
        f"""\
pdl.pattern @{old}_to_{new} : benefit(1) {{
  %type = pdl.type
  %a = pdl.operand
  %b = pdl.operand
  %old = pdl.operation "arith.{old}"(%a, %b : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %old {{
    %new = pdl.operation "arith.{new}"(%a, %b : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    pdl.replace %old with %new
  }}
}}
"""
        for old, new in REPLACEMENTS.items()
    )
