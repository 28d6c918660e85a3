"""Small models, configs and stand-ins for IREE's programs."""

import sys
from pathlib import Path

import pdlpy
from benchmarks.tuning import HOST as HOST
from tests.against_iree.gpu_configs import fused
from tests.support import located

TOOLS = Path(located("iree-compile")).parent
GPU = ["--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"]
KERNELS = [*GPU, "--iree-rocm-enable-tensor-ukernels"]
_MAPS = ", ".join(f"affine_map<(m, n, k) -> ({dims})>" for dims in ("m, k", "n, k", "m, n"))


def projection(name, rows, columns, depth=1024, step=None):
    """With a `step`, `rows` is the least of a dynamic number of rows."""
    m = "?" if step else rows
    a, b, c = (
        f"tensor<{m}x{depth}xf16>",
        f"tensor<{columns}x{depth}xf16>",
        f"tensor<{m}x{columns}xf32>",
    )
    head = f"func.func @{name}(%a: {a}, %b: {b}) -> {c} {{\n  %empty = tensor.empty() : {c}"
    if step:
        head = f"""func.func @{name}(%view: !hal.buffer_view, %b: {b}) -> {c} {{
  %given = hal.buffer_view.dim<%view : !hal.buffer_view>[0] : index
  %m = util.assume.int %given<umin = {rows}, umax = 16384, udiv = {step}> : index
  %a = hal.tensor.import %view : !hal.buffer_view -> {a}{{%m}}
  %empty = tensor.empty(%m) : {c}"""
    return f"""{head}
  %zero = arith.constant 0.0 : f32
  %start = linalg.fill ins(%zero : f32) outs(%empty : {c}) -> {c}
  %y = linalg.matmul indexing_maps = [{_MAPS}] ins(%a, %b : {a}, {b}) outs(%start : {c}) -> {c}
  return %y : {c}
}}
"""


def configuring(name, columns, priority=30, is_split=False, **changes):
    """A rule that gives a GPU config to the projections with this many columns."""
    layout, rows = ("bmk,nk->bmn", "_, _") if is_split else ("mk,nk->mn", "_")
    tiles = {"workgroup": [64, 128, 0], "subgroup": [2, 4, 0], "reduction": [0, 0, 4]} | changes
    if is_split:
        tiles |= {
            key: [int(key == "workgroup"), *tiles[key]]
            for key in ("workgroup", "subgroup", "reduction")
        }
    return f"""pattern {name} priority {priority} {{
      mm = contraction "{layout}" (a: f16[{rows}, _], b: f16[{columns}, _], c: f32[...])
      annotate mm {{ compilation_info = `{fused(**tiles)["compilation_info"]}` }}
    }}
    """


def saved(folder, text, name="model.mlir"):
    (folder / name).write_text(text)
    return folder / name


def compiled(folder, rules, model, flags, **options):
    """The report, and the binary if one was written."""
    output = folder / "out.vmfb"
    output.unlink(missing_ok=True)
    patterns = pdlpy.parse_patterns(rules, name="rules.pdl")
    report = pdlpy.compile(
        patterns, saved(folder, model), flags, output=output, iree=TOOLS, **options
    )
    return report, output.read_bytes() if output.exists() else None


def fates(report):
    return [(one.pattern, one.fate) for one in report.dispatches if one.fate]


def tools_with(folder, **scripts):
    """A folder of IREE's programs, in which some are Python scripts. Those know the `REAL` one."""
    (folder / "tools").mkdir()
    for name in "compile", "run_module", "benchmark_module":
        program = f"iree-{name.replace('_', '-')}"
        path = folder / "tools" / program
        if name in scripts:
            head = f"#!{sys.executable}\nimport json, os, re, subprocess, sys, time\n"
            path.write_text(f"{head}REAL = {str(TOOLS / program)!r}\n{scripts[name]}")
            path.chmod(0o755)
        else:
            path.symlink_to(TOOLS / program)
    return folder / "tools"
