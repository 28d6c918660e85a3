"""Runs MLIR's own PDL engine, and compares IR up to op order and value names."""

from collections import Counter

import pdlpy
from tests.support import run

SPLIT = "\n// -----\n"
ALIASES = (
    "!v = !pdl.value\n!t = !pdl.type\n!a = !pdl.attribute\n!o = !pdl.operation\n"
    "!vs = !pdl.range<value>\n!ts = !pdl.range<type>\n"
)


def mlir_opt(texts, *flags):
    """One output for each text, from one process."""
    flags = "--allow-unregistered-dialect", "--split-input-file", *flags
    outputs = run("mlir-opt-22", *flags, text=SPLIT.join(texts)).split("// -----")
    assert len(outputs) == len(texts)
    return outputs


def function(body):
    arguments = "%a: i32, %b: i32, %c: i32, %f: f32, %m: tensor<4x4xf32>, %n: tensor<4x4xf32>"
    return f"func.func @f({arguments}) {{\n{body}\nreturn\n}}\n"


def by_mlir(pairs):
    """The graph that MLIR's bytecode interpreter leaves, for each pair of rules and IR."""
    texts = [f"{ALIASES}module @patterns {{\n{p}\n}}\nmodule @ir {{\n{ir}\n}}" for p, ir in pairs]
    return list(map(_graph, mlir_opt(texts, "--test-pdl-bytecode-pass", "--mlir-print-op-generic")))


def graphs(texts):
    """MLIR verifies each text, and spells its attributes as it does in `by_mlir`."""
    return list(map(_graph, mlir_opt(texts, "--mlir-print-op-generic")))


def _graph(text):
    keys = {}

    def key(value):
        source = keys[value.definition] if value.definition else "argument"
        return f"{source}#{value.index}"

    for op in pdlpy.parse_ir(text).walk():
        if op.parent and op.parent.name == "func.func":
            attributes = ", ".join(f"{k} = {v}" for k, v in sorted(op.attributes.items()))
            types = ", ".join(str(result.type) for result in op.results)
            keys[op] = f"{op.name}({', '.join(map(key, op.operands))}) {{{attributes}}} -> {types}"
    return Counter(keys.values())
