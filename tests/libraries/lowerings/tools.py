"""What the tests of the three lowering libraries share."""

import re
from functools import cache

import pdlpy
from tests.support import rewrite, run

TO_LLVM = (
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)

# The runner finds printf in its own process, so no support library is needed.
PRINT = """
llvm.mlir.global internal constant @format("%lld\\0A\\00")
llvm.func @printf(!llvm.ptr, ...) -> i32
func.func @print(%number: i64) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %0 = llvm.call @printf(%format, %number) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  return
}
"""


@cache
def library(name, chip=None, **params):
    return pdlpy.load_patterns(name, params | ({"chip": chip} if chip else {}))


def lower(patterns, ir):
    """The output, and the names of the patterns that fired, in the order of the text."""
    text, result = rewrite(patterns, ir)
    assert result.settled and not result.refused and not result.ties
    # Later ops are rewritten first.
    return text, [one.pattern for one in reversed(result.applied)]


def assert_stays(patterns, ir):
    assert lower(patterns, ir) == (ir, [])
    # An op that the reader could not read would stay for the wrong reason.
    assert not [op.name for op in pdlpy.parse_ir(ir).walk() if op.opaque]


def mlir_opt(ir, *flags):
    return run("mlir-opt-22", *flags, text=ir)


def generic(ir, tool="mlir-opt-22"):
    return run(tool, "--mlir-print-op-generic", text=ir)


def expressions(ir, prefix):
    """Each op whose name has the prefix, as a tree of all that it is computed from."""

    def tree(op):
        operands = [tree(v.definition) if v.definition else (v.name, v.type) for v in op.operands]
        return op.name, dict(op.attributes), operands, [v.type for v in op.results]

    return [tree(op) for op in pdlpy.parse_ir(ir).walk() if op.name.startswith(prefix)]


def instructions(ir, chip, mnemonic):
    """For each function of a module in the LLVM dialect, the matching mnemonics that llc picks."""
    llvm = run("mlir-translate-22", "--mlir-to-llvmir", text=ir)
    assembly = run("llc-22", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}", text=llvm)
    functions = assembly.split("; -- Begin function")[1:]
    written = (body for body in functions if not body.startswith(" _mlir_ciface_"))
    return [re.findall(rf"^\t({mnemonic})", body, re.MULTILINE) for body in written]


def printed(ir):
    """The numbers that @main passes to @print."""
    lowered = mlir_opt(PRINT + ir, *TO_LLVM)
    output = run("mlir-runner-22", "--entry-point-result=void", text=lowered)
    return [int(line) for line in output.split()]
