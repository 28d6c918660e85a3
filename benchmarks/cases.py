"""Each benchmark yields rows. Where two engines run, both must have done the same work."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

import pdlpy
from benchmarks import inputs, rewriting
from benchmarks.measure import commands, functions, program

_PASS = "iree-rocm-apply-builtin-pdl-patterns{targets=gfx942 enable-tensor-ukernels=true}"
_IN_MODULE = f"builtin.module(func.func({_PASS}))"
PIPELINE = (
    f"builtin.module(func.func({_PASS}),util.func({_PASS}),flow.executable({_IN_MODULE}),"
    f"hal.executable(hal.executable.variant({_IN_MODULE})))"
)
EXAMPLE = Path(__file__).parent.parent / "examples" / "model.ir"


class Row(NamedTuple):
    work: str
    measured: float
    beside: float
    unit: str
    at_most: float | None


class Bench(NamedTuple):
    folder: Path
    model: Path
    runs: int

    def file(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def commands(self, *lines, slow=False):
        return commands(self.folder, 1 if slow else self.runs, *lines)


def _pdlpy(*arguments):
    return [program("pdlpy"), *arguments]


def _require_same(pattern, *texts):
    counts = [len(re.findall(pattern, text)) for text in texts]
    if len(set(counts)) > 1:
        sys.exit(f"the engines disagree: {counts} of {pattern}")


def _beside_iree(bench, model):
    iree_opt = [program("iree-opt"), model, f"--pass-pipeline={PIPELINE}"]
    ours, theirs = bench.commands(_pdlpy("apply", "rocm", model), iree_opt)
    _require_same("iree_codegen.ukernel =", ours.output.read_text(), theirs.output.read_text())
    return ours, theirs


def _peak_memory(ours, theirs):
    """The target is no more than the peer's, or 100 MB."""
    at_most = max(1, round(100 / theirs.megabytes, 2))
    return Row("  peak memory", ours.megabytes, theirs.megabytes, "MB", at_most)


def process(bench):
    ours, theirs = _beside_iree(bench, bench.model)
    yield Row("model, whole process / iree-opt", ours.seconds, theirs.seconds, "s", 0.7)
    yield _peak_memory(ours, theirs)


def warm(bench):
    from iree.compiler import ir, passmanager

    text, patterns = bench.model.read_text(), pdlpy.load_patterns("rocm")

    def ours():
        module = pdlpy.parse_ir(text)
        pdlpy.apply(patterns, module)
        return str(module)

    def theirs():
        with ir.Context():
            module = ir.Module.parse(text)
            passmanager.PassManager.parse(PIPELINE).run(module.operation)
            return str(module)

    _require_same("iree_codegen.ukernel =", ours(), theirs())
    yield Row("model, warm / IREE's bindings", *functions(bench.runs * 2, ours, theirs), "s", 1.5)


def matmuls(bench):
    ours, theirs = _beside_iree(bench, bench.file("matmuls.mlir", inputs.matmuls(10_000, 100)))
    yield Row("10,000 matmuls / iree-opt", ours.seconds, theirs.seconds, "s", 1.5)
    yield _peak_memory(ours, theirs)


def dag(bench):
    rule_text, text = inputs.replacing_rules(), inputs.arith_dag(20_000)
    rules, model = bench.file("rules.mlir", rule_text), bench.file("dag.mlir", text)
    both = bench.file("both.mlir", f"module @patterns {{\n{rule_text}}}\nmodule @ir {{\n{text}}}\n")
    ours, mlir, xdsl = bench.commands(
        _pdlpy("apply", rules, model),
        ["mlir-opt-22", "--test-pdl-bytecode-pass", both],
        [program("xdsl-opt"), model, "-p", f'apply-pdl{{pdl_file="{rules}"}}'],
    )
    result = ours.output.read_text()
    # mlir-opt also folds a few ops, so it is only asked to leave none of the old ones.
    _require_same(f"= arith.(?:{'|'.join(inputs.REPLACEMENTS)})", result, mlir.output.read_text())
    made = f"arith.(?:{'|'.join(inputs.REPLACEMENTS.values())})"
    _require_same(made, result, xdsl.output.read_text())
    yield Row("20,000-op DAG / xDSL", ours.seconds, xdsl.seconds, "s", 0.05)
    yield Row("20,000-op DAG / mlir-opt-22", ours.seconds, mlir.seconds, "s", 3.5)
    yield Row("  peak memory / its, or 100 MB", ours.megabytes, max(mlir.megabytes, 100), "MB", 1)


def arith(bench):
    model = bench.file("foldable.mlir", rewriting.foldable(20_000))
    ours, mlir = bench.commands(
        _pdlpy("apply", "arith", model), ["mlir-opt-22", "--canonicalize", model]
    )
    # The two have nearly the same rules, so they must take out nearly as many ops.
    removed = [20_000 - one.output.read_text().count("arith.") for one in (ours, mlir)]
    if min(removed) < 0.95 * max(removed):
        sys.exit(f"the engines disagree: they remove {removed} ops")
    yield Row("arith on 20,000 ops / --canonicalize", ours.seconds, mlir.seconds, "s", 5)
    yield Row("  peak memory / its, or 100 MB", ours.megabytes, max(mlir.megabytes, 100), "MB", 1)


def growth(bench):
    for name, job in rewriting.JOBS.items():
        patterns = bench.file("job.pdl", job.patterns)
        models = [bench.file(f"{n}.mlir", job.module(n)) for n in (20_000, 2_000)]
        large, small = bench.commands(*(_pdlpy("apply", patterns, model) for model in models))
        yield Row(f"ten times: {name}", large.seconds, small.seconds, "s", 12)


def rules(bench):
    text = inputs.matmuls(2_000, 100)

    def reading_and_matching(count):
        patterns = pdlpy.parse_patterns(inputs.exact_rules(count))
        return lambda: pdlpy.find_matches(patterns, pdlpy.parse_ir(text))

    times = functions(bench.runs, reading_and_matching(1_000), reading_and_matching(10))
    yield Row("1,000 exact-shape rules / 10", *times, "s", 1.5)


def scaling(bench):
    for spread, per_function in ("one function", 20_000), ("many functions", 1):
        models = [bench.file(f"{n}.mlir", inputs.matmuls(n, per_function)) for n in (20_000, 2_000)]
        large, small = bench.commands(*(_pdlpy("apply", "rocm", model) for model in models))
        yield Row(f"ten times the ops, {spread}", large.seconds, small.seconds, "s", 12)
        yield Row("  peak memory", large.megabytes, small.megabytes, "MB", 12)
    replacing = bench.file("rules.mlir", inputs.replacing_rules())
    dags = [bench.file(f"{n}.mlir", inputs.arith_dag(n)) for n in (100_000, 10_000)]
    large, small = bench.commands(*(_pdlpy("apply", replacing, model) for model in dags))
    yield Row("ten times the rewrites", large.seconds, small.seconds, "s", 12)


def weights(bench):
    model = bench.folder / "weights.mlir"
    copy = "import sys; sys.stdout.write(open(sys.argv[1], encoding='utf-8').read())"
    for form, as_resources in ("hex", False), ("resources", True):
        inputs.write_weights(model, 200, as_resources)
        ours, plain = bench.commands(
            _pdlpy("apply", "rocm", model), [sys.executable, "-c", copy, model]
        )
        yield Row(f"200 MB of {form} / Python copying it", ours.seconds, plain.seconds, "s", None)
        yield Row(
            "  peak memory / file size", ours.megabytes, model.stat().st_size / 2**20, "MB", 4
        )


def check(bench):
    proving, applying = bench.commands(_pdlpy("check", "rocm"), _pdlpy("apply", "rocm", EXAMPLE))
    yield Row("check rocm / apply on the example", proving.seconds, applying.seconds, "s", 10)
    files = [bench.file(f"{n}.pdl", inputs.exact_rules(n)) for n in (1_000, 100)]
    many, few = bench.commands(*(_pdlpy("check", file) for file in files), slow=True)
    yield Row("check 1,000 exact-shape rules / 100", many.seconds, few.seconds, "s", 30)


CASES = {
    case.__name__: case for case in (process, warm, matmuls, dag, rules, scaling, weights, check)
}
CASES |= {"arith": arith, "growth": growth}
