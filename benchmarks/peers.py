"""`pdlpy apply` beside the tools that a user could pick instead, each as a whole process."""

import re
import sys
from pathlib import Path
from statistics import geometric_mean

from benchmarks import contractions, graphs, rewriting, tuned
from benchmarks.cases import PIPELINE, Row, pdlpy_command, require
from benchmarks.measure import program
from benchmarks.transformer import FUSED_IN_A_LAYER, transformer
from pdlpy.frontend.libraries import FOLDER, library_names
from tests.rewrite import imperative

_BINDINGS = [sys.executable, Path(__file__).with_name("bindings.py")]
_ENOUGH_MEMORY = 100  # MB
_OPS = 20_000
_LAYERS = 207  # for that many ops
_MATMULS = 3_150  # likewise
_SPREADS = ("200 functions", 200), ("one function", 1)


def _apply(bench, rules, model, *peers, slow=False):
    """The costs of pdlpy on all cores, on one, and of each peer. A `slow` peer runs only once."""
    ours = [pdlpy_command("apply", rules, model, *flags) for flags in ((), ("--jobs", "1"))]
    if slow:
        costs = [*bench.commands(*ours), *bench.commands(*peers, slow=True)]
    else:
        costs = bench.commands(*ours, *peers)
    require("the output is the same with --jobs 1", costs[0].text == costs[1].text, True)
    return costs


def _time(work, at_most, ours, alone, peer):
    return Row(work, ours.seconds, peer.seconds, "s", at_most, alone.seconds)


def _memory(ours, alone, peer):
    allowed = max(peer.megabytes, _ENOUGH_MEMORY)
    return Row("  peak memory / its, or 100 MB", ours.megabytes, allowed, "MB", 1, alone.megabytes)


def _rows(work, at_most, *costs):
    return _time(work, at_most, *costs), _memory(*costs)


def _mean(work, at_most, runs):
    """The geometric mean of the times, and the memory of the run that is worst beside its peer."""
    ours, alone, peer = (geometric_mean(cost.seconds for cost in side) for side in zip(*runs))
    memory = max((_memory(*costs) for costs in runs), key=lambda row: row.measured / row.beside)
    return Row(work, ours, peer, "s", at_most, alone), memory


def _rocm(bench, model):
    iree_opt = [program("iree-opt"), model, f"--pass-pipeline={PIPELINE}"]
    ours, alone, theirs = _apply(bench, "rocm", model, iree_opt)
    kernels = r'iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"(\w+)"'
    require(f"kernels in {model}", *(re.findall(kernels, cost.text) for cost in (ours, theirs)))
    return ours, alone, theirs


def model(bench):
    yield from _rows("rocm on the model / iree-opt", 0.7, *_rocm(bench, bench.model))


def models(bench):
    runs = []
    for path in bench.models:
        runs.append(_rocm(bench, path))
        yield _time(f"  {path.stem}", None, *runs[-1])
    yield from _mean("rocm on each model, geometric mean / iree-opt", 0.8, runs)


def matmuls(bench):
    for work, count, per_function, at_most in (
        ("10,000 varied matmuls", 10_000, 1, 1.0),
        ("one function of 20,000 ops", _MATMULS, _MATMULS, None),
    ):
        path = bench.file("matmuls.mlir", contractions.module(bench.seed, count, per_function))
        yield from _rows(f"rocm on {work} / iree-opt", at_most, *_rocm(bench, path))


def _require_same_results(functions, ours, *peers):
    results = graphs.returned(ours.text)
    require("functions", len(results), functions)
    for peer in peers:
        require("the peer returns the same", graphs.returned(peer.text) == results, True)


def bindings(bench):
    pdl, own = bench.file("rules.mlir", graphs.PDL_RULES), bench.file("rules.pdl", graphs.RULES)
    for spread, functions in _SPREADS:
        path = bench.file("graphs.mlir", graphs.module(bench.seed, functions, _OPS // functions))
        for work, rules, peer in (
            (f"four PDL rules, {spread} / PDLModule", pdl, [*_BINDINGS, path, pdl]),
            (f"four rules, {spread} / Python callbacks", own, [*_BINDINGS, path]),
        ):
            ours, alone, theirs = _apply(bench, rules, path, peer)
            _require_same_results(functions, ours, theirs)
            yield from _rows(work, 1.0 if functions > 1 else None, ours, alone, theirs)


def xdsl(bench):
    rules = bench.file("rules.mlir", graphs.registered(graphs.PDL_RULES))
    for spread, functions in _SPREADS:
        text = graphs.registered(graphs.module(bench.seed, functions, _OPS // functions))
        path, passes = bench.file("graphs.mlir", text), f'apply-pdl{{pdl_file="{rules}"}}'
        peer = [program("xdsl-opt"), path, "-p", passes, "--print-op-generic"]
        ours, alone, theirs = _apply(bench, rules, path, peer, slow=True)
        _require_same_results(functions, ours, theirs)
        at_most = 1 / 35 if functions > 1 else None
        yield from _rows(f"four PDL rules, {spread} / xDSL", at_most, ours, alone, theirs)


def arith(bench):
    for spread, functions in _SPREADS:
        path = bench.file("arith.mlir", rewriting.foldable(_OPS, _OPS // functions, bench.seed))
        ours, alone, mlir = _apply(bench, "arith", path, ["mlir-opt-22", "--canonicalize", path])
        # The two have nearly the same rules, so they must leave nearly as many ops. Only MLIR
        # merges equal constants.
        before, *after = (
            len(re.findall(r"arith\.(?!constant)", text))
            for text in (path.read_text(), ours.text, mlir.text)
        )
        removed = [before - left for left in after]
        require(f"the ops removed, {removed}, are alike", min(removed) > 0.9 * max(removed), True)
        at_most = 5 if functions > 1 else None
        yield from _rows(f"arith, {spread} / --canonicalize", at_most, ours, alone, mlir)


def cleanup(bench):
    functions = [imperative.Function(bench.seed + n) for n in range(50)]
    path = bench.file("calls.mlir", imperative.program(functions))
    passes = "--inline=default-pipeline=", "--cse", "--symbol-dce"
    ours, alone, mlir = _apply(bench, "cleanup", path, ["mlir-opt-22", *passes, path])
    require("calls left", ours.text.count("call @"), mlir.text.count("call @"))
    yield from _rows("cleanup / --inline --cse --symbol-dce", 5, ours, alone, mlir)


def demote(bench):
    path = bench.file("transformer.mlir", transformer(_LAYERS))
    rules = bench.file(
        "to_f16.pdl", Path(FOLDER, "demote.pdl").read_text().replace("= bf16", "= f16")
    )
    peer = [program("iree-opt"), "--iree-input-conversion-demote-f32-to-f16", path]
    ours, alone, theirs = _apply(bench, rules, path, peer)
    require("f32 that is left", ours.text.count("f32>"), theirs.text.count("f32>"))
    yield from _rows("demote / IREE's pass", 5, ours, alone, theirs)


def wide_int(bench):
    path = bench.file("wide.mlir", graphs.wide_integers(bench.seed, _OPS // 100))
    peer = ["mlir-opt-22", "--arith-emulate-wide-int=widest-int-supported=32", path]
    ours, alone, theirs = _apply(bench, "wide_int", path, peer)
    wide = re.compile(r"(?<!predicate = \d : )i64")  # the generic form of a comparison has one
    require("i64 that is left", len(wide.findall(ours.text)), len(wide.findall(theirs.text)))
    yield from _rows("wide_int / --arith-emulate-wide-int", 5, ours, alone, theirs)


def fusions(bench):
    path = bench.file("transformer.mlir", transformer(_LAYERS))
    ours, alone, theirs = _apply(bench, "fusions", path, [program("iree-opt"), path])
    fused = re.findall(r'name = "pdlpy\.(\w+)"', ours.text)
    require("composites", fused, list(FUSED_IN_A_LAYER) * _LAYERS)
    yield from _rows("fusions, one function / iree-opt printing", 4, ours, alone, theirs)


def stablehlo(bench):
    path = bench.file("transformer.mlir", transformer(_LAYERS))
    pipeline = "--pass-pipeline=builtin.module(func.func(iree-stablehlo-canonicalize))"
    ours, alone, theirs = _apply(bench, "stablehlo", path, [program("iree-opt"), pipeline, path])
    left = [len(re.findall(r'= "?stablehlo\.', run.text)) for run in (ours, theirs)]
    require("ops that are left, at most", max(left), left[1])
    yield from _rows("stablehlo / IREE's canonicalizer", 5, ours, alone, theirs)


def spec(bench):
    file = bench.file("spec.mlir", tuned.spec(1_000))
    options = f"library-file-name={file} entry-point=__kernel_config"
    pipeline = f"--pass-pipeline=builtin.module(iree-transform-dialect-interpreter{{{options}}})"
    peer = [program("iree-opt"), bench.spec_model, pipeline]
    ours, alone, theirs = _apply(bench, file, bench.spec_model, peer, slow=True)
    require("configs", _configs(ours.text), _configs(theirs.text))
    yield from _rows("spec of 1,000 entries / IREE's interpreter", 1 / 12, ours, alone, theirs)


def _configs(text):
    """How many ops have a config, and which configs these are."""
    return text.count("__tuning_spec_applied__"), set(re.findall(r"workgroup = \[(\d+)", text))


def libraries(bench):
    """Most of these have no peer, so the measure is what MLIR takes just to read and print."""
    for name in library_names():
        runs = [_apply(bench, name, path, [program("iree-opt"), path]) for path in bench.models]
        yield from _mean(f"{name} on each model / iree-opt printing", None, runs)


_TARGETS = (
    model,
    models,
    matmuls,
    bindings,
    xdsl,
    arith,
    cleanup,
    demote,
    wide_int,
    fusions,
    stablehlo,
    spec,
)
TARGETS = {case.__name__: case for case in _TARGETS}
CASES = TARGETS | {"libraries": libraries}
