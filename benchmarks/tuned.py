"""Generates tuning specs as IREE's tuner writes them, and models of many dispatches."""

from benchmarks.inputs import shape

_OP, _PARAM, _SIZES = "!transform.any_op", "!transform.any_param", "!transform.param<i64>"
_MAPS = ", ".join(f"affine_map<(d0, d1, d2) -> ({r})>" for r in ("d0, d2", "d1, d2", "d0, d1"))
# Those of Llama 3 8B on 2,048 tokens.
_LLAMA = [(2048, n, 4096) for n in (1024, 4096, 14336, 128256)] + [(2048, 4096, 14336)]


def _entry(number, m, n, k, tile):
    return f"""\
  transform.named_sequence @match_{number}(%op: {_OP} {{transform.readonly}}) \
-> ({_OP}, {_PARAM}) {{
    transform.iree.match.has_no_lowering_config %op : {_OP}
    %batch, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, \
output_type = f32, indexing_maps = [{_MAPS}] : {_OP} -> {_SIZES}
    transform.iree.match.dims_equal %batch, [] : {_SIZES}
    transform.iree.match.dims_equal %m, [{m}] : {_SIZES}
    transform.iree.match.dims_equal %n, [{n}] : {_SIZES}
    transform.iree.match.dims_equal %k, [{k}] : {_SIZES}
    %config = transform.param.constant #iree_codegen.compilation_info<lowering_config = \
#iree_gpu.lowering_config<{{workgroup = [{tile}, 128, 0]}}>, translation_info = \
#iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse>>> -> {_PARAM}
    transform.yield %op, %config : {_OP}, {_PARAM}
  }}
"""


def spec(count, retuned=False):
    """Each entry has a shape and a config of its own. `retuned` changes every tenth config."""
    shapes = [one for one in map(shape, range(count + len(_LLAMA))) if one not in _LLAMA][:count]
    for place, one in enumerate(_LLAMA):
        shapes[place * count // len(_LLAMA) + 1] = one
    entries = "".join(
        _entry(number, *one, tile=number + 1 + (retuned and number % 10 == 0))
        for number, one in enumerate(shapes)
    )
    pairs = ",\n".join(f"      @match_{number} -> @apply" for number in range(count))
    return f"""\
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @apply(%op: {_OP} {{transform.readonly}}, \
%config: {_PARAM} {{transform.readonly}}) {{
    transform.annotate %op "compilation_info" = %config : {_OP}, {_PARAM}
    transform.annotate %op "__tuning_spec_applied__" : {_OP}
    transform.yield
  }}
{entries}\
  transform.named_sequence @__kernel_config(%root: {_OP} {{transform.consumed}}) -> {_OP} \
attributes {{iree_codegen.tuning_spec_entrypoint}} {{
    %done = transform.foreach_match in %root
{pairs} : ({_OP}) -> {_OP}
    transform.yield %done : {_OP}
  }}
}}
"""


def folding_rules(count):
    """Rules that PDL can say, which those of a spec are not."""
    return "".join(
        f"""\
pattern add_{number} priority 1 {{
  sum = arith.addi(x, arith.constant() {{value = `{number} : i32`}})
  replace sum with x
}}
"""
        for number in range(count)
    )


def dispatches(count):
    """A matmul of a different shape in each executable, and one function that runs them all."""
    executables, calls = [], []
    for number in range(count):
        m, n, k = shape(number)
        a, b, c = f"tensor<{m}x{k}xf16>", f"tensor<{n}x{k}xf16>", f"tensor<{m}x{n}xf32>"
        executables.append(f"""\
flow.executable private @dispatch_{number} {{
  flow.executable.export public @matmul
  builtin.module {{
    func.func @matmul(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %0 = linalg.matmul indexing_maps = [{_MAPS}] ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
      return %0 : {c}
    }}
  }}
}}
""")
        calls.append(f"""\
  %a{number} = flow.tensor.empty : {a}
  %b{number} = flow.tensor.empty : {b}
  %c{number} = flow.tensor.empty : {c}
  %r{number} = flow.dispatch @dispatch_{number}::@matmul(%a{number}, %b{number}, %c{number}) \
: ({a}, {b}, {c}) -> {c}
""")
    return f"{''.join(executables)}util.func public @main() {{\n{''.join(calls)}  util.return\n}}\n"
