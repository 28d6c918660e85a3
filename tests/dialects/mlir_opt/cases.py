"""The tools, rules and IR that the tests of `--opt` share."""

import shlex

import pytest

from tests.support import located

IREE = shlex.quote(str(located("iree-opt")))
TOOLS = [pytest.param(IREE, id="iree"), pytest.param("mlir-opt-22", marks=pytest.mark.llvm)]

ADD_ZERO = """pattern add_zero priority 1 {
  sum = arith.addi(x, arith.constant() {value = 0})
  replace sum with x
}
"""
DOUBLE = """pattern double priority 2 {
  product = arith.muli(x, arith.constant() {value = 2}) -> T
  replace product with arith.addi(x, x) -> T
}
"""
SUMS = """// A comment, so that no line is where the tool prints it.

func.func @sums(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32

  %sum = arith.addi %x, %zero : i32
  %twice = arith.muli %sum,
      %two : i32
  return %twice : i32
}
"""
# Its own locations name other lines of the same file, and of the tool's standard input.
LOCATED = (
    SUMS.replace("%zero : i32", '%zero : i32 loc("sums.mlir":1:1)')
    .replace("%two : i32", "%two : i32 loc(#model)")
    .replace("2 : i32", '2 : i32 loc("<stdin>":3:1)')
    .replace("%x: i32", '%x: i32 loc("é)":4:3)')
) + '#model = loc("layer"("model.py":40:2))\n'


def script(folder, body, name="tool"):
    path = folder / name
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def only_when_printing(body):
    """A script that is the real iree-opt while pdlpy reads."""
    return f'case "$*" in *op-generic*) exec {IREE} "$@";; esac\n{body}'
