"""Applies one rule, with MLIR as the judge of the IR before and after."""

import pdlpy
from tests.support import rewrite, run

ARGUMENTS = "%x: f32, %i: index, %small: i8, %t: tensor<2x2xf32>, %m: memref<4xf32>, %go: i1"


def function(body):
    return f"func.func @f({ARGUMENTS}) {{\n{body}\nreturn\n}}\n"


def verified(text, *flags, tool="mlir-opt-22"):
    return run(tool, "--allow-unregistered-dialect", *flags, text=text)


def applied(rule, text):
    verified(text)
    output, result = rewrite(f"pattern p priority 1 {{ {rule} }}", text)
    assert result.counts and not result.refused, [one.reason for one in result.refused]
    verified(output)
    return output


def refusal(rule, text):
    verified(text)
    output, result = rewrite(f"pattern p priority 1 {{ {rule} }}", text)
    assert output == text
    return result.refused[0].reason


def names(text):
    return [op.name for op in pdlpy.parse_ir(text).walk()][1:-1]
