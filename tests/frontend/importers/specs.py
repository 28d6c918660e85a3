"""Builds tuning specs and payloads, and asks IREE's transform interpreter about them."""

import json

import pdlpy
from tests.support import run

OP, PARAM, VALUE = "!transform.any_op", "!transform.any_param", "!transform.any_value"
NO_CONFIG = f"transform.iree.match.has_no_lowering_config %op : {OP}"
ACTION = f"""
transform.named_sequence @apply(%op: {OP} {{transform.readonly}}, %config: {PARAM} {{transform.readonly}}) {{
  transform.annotate %op "compilation_info" = %config : {OP}, {PARAM}
  transform.annotate %op "tuned" : {OP}
  transform.yield
}}"""


def config(number):
    return (
        "#iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<"
        f"{{workgroup = [{number + 1}, 1, 0]}}>, translation_info = #iree_codegen.translation_info<"
        "pipeline = #iree_gpu.pipeline<TileAndFuse>>>"
    )


def matcher(name, number, lines):
    body = "\n  ".join(lines)
    return f"""
transform.named_sequence @{name}(%op: {OP} {{transform.readonly}}) -> ({OP}, {PARAM}) {{
  {body}
  %config = transform.param.constant {config(number)} -> {PARAM}
  transform.yield %op, %config : {OP}, {PARAM}
}}"""


def spec(matchers, first=0, name="spec", entry="__kernel_config", helpers=""):
    """`matchers` maps each name to the lines of its body."""
    sequences = "".join(
        matcher(key, first + n, lines) for n, (key, lines) in enumerate(matchers.items())
    )
    pairs = ",\n    ".join(f"@{key} -> @apply" for key in matchers)
    return f"""module @{name} attributes {{transform.with_named_sequence}} {{{ACTION}{helpers}{sequences}
transform.named_sequence @{entry}(%root: {OP} {{transform.consumed}}) -> {OP}
    attributes {{iree_codegen.tuning_spec_entrypoint}} {{
  %done = transform.foreach_match in %root
    {pairs} : ({OP}) -> {OP}
  transform.yield %done : {OP}
}}
}}
"""


def named(*op_names):
    return f"transform.match.operation_name %op {json.dumps(op_names)} : {OP}"


def operand(name, position):
    return f"%{name} = transform.get_operand %op[{position}] : ({OP}) -> {VALUE}"


def maps(layout):
    lhs, rhs, result = layout.replace("->", ",").split(",")
    loops = ", ".join(dict.fromkeys(result + lhs + rhs))
    spelt = (f"affine_map<({loops}) -> ({', '.join(dims)})>" for dims in (lhs, rhs, result))
    return f"[{', '.join(spelt)}]"


def tensor(sizes, dtype):
    return f"tensor<{''.join(f'{size}x' for size in sizes)}{dtype}>"


def contraction(name, layout, dtypes, shapes, form="contract", assumption="", attributes=""):
    """A function with one contraction. A `?` of its lhs comes from `assumption`, if there is one."""
    lhs, rhs, acc = map(tensor, shapes, dtypes)
    setup, first = "", "%a"
    if assumption and "?" in lhs:
        sizes = ", ".join(["%n"] * lhs.count("?"))
        setup = f"%n = util.assume.int %size<{assumption}> : index\n  %e = tensor.empty({sizes}) : {lhs}\n  "
        first = "%e"
    operands = f"ins({first}, %b : {lhs}, {rhs}) outs(%c : {acc})"
    op = (
        f"linalg.contract indexing_maps = {maps(layout)}"
        if form == "contract"
        else f"linalg.{form}"
    )
    return f"""func.func @{name}(%a: {lhs}, %b: {rhs}, %c: {acc}, %size: index) -> {acc} {{
  {setup}%0 = {op} {attributes} {operands} -> {acc}
  return %0 : {acc}
}}
"""


def by_iree(spec_text, payload, folder):
    path = folder / "spec.mlir"
    path.write_text(spec_text)
    interpreter = f"iree-transform-dialect-interpreter{{library-file-name={path} entry-point=__kernel_config}}"
    return choices(run("iree-opt", f"--pass-pipeline=builtin.module({interpreter})", text=payload))


def choices(text):
    """What each op was given, spelt by IREE."""
    module = pdlpy.parse_ir(run("iree-opt", "--mlir-print-op-generic", text=text))
    return [
        (
            str(op.parent.attributes.get("sym_name")),
            op.name,
            str(op.attributes.get("compilation_info")),
        )
        for op in module.walk()
        if "tuned" in op.attributes
    ]
