"""Each benchmark yields rows. Where two engines run, both must have done the same work."""

import sys
from collections.abc import Sequence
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
    alone: float | None = None  # as `measured`, with --jobs 1


class Bench(NamedTuple):
    folder: Path
    runs: int
    seed: int
    model: Path | None = None
    models: Sequence[Path] = ()
    spec_model: Path | None = None

    def file(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def commands(self, *lines, slow=False):
        return commands(self.folder, 1 if slow else self.runs, *lines)


def pdlpy_command(*arguments):
    return [program("pdlpy"), *arguments]


def require(what, found, wanted):
    if found != wanted:
        sys.exit(f"{what}: expected {wanted}, found {found}")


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

    require("kernels", *(run().count("iree_codegen.ukernel =") for run in (ours, theirs)))
    yield Row("model, warm / IREE's bindings", *functions(bench.runs * 2, ours, theirs), "s", 1.5)


def growth(bench):
    for name, job in rewriting.JOBS.items():
        patterns = bench.file("job.pdl", job.patterns)
        models = [bench.file(f"{n}.mlir", job.module(n)) for n in (20_000, 2_000)]
        large, small = bench.commands(
            *(pdlpy_command("apply", patterns, model) for model in models)
        )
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
        large, small = bench.commands(*(pdlpy_command("apply", "rocm", model) for model in models))
        yield Row(f"ten times the ops, {spread}", large.seconds, small.seconds, "s", 12)
        yield Row("  peak memory", large.megabytes, small.megabytes, "MB", 12)
    replacing = bench.file("rules.mlir", inputs.replacing_rules())
    dags = [bench.file(f"{n}.mlir", inputs.arith_dag(n)) for n in (100_000, 10_000)]
    large, small = bench.commands(*(pdlpy_command("apply", replacing, model) for model in dags))
    yield Row("ten times the rewrites", large.seconds, small.seconds, "s", 12)


def weights(bench):
    model = bench.folder / "weights.mlir"
    copy = "import sys; sys.stdout.write(open(sys.argv[1], encoding='utf-8').read())"
    for form, as_resources in ("hex", False), ("resources", True):
        inputs.write_weights(model, 200, as_resources)
        ours, plain = bench.commands(
            pdlpy_command("apply", "rocm", model), [sys.executable, "-c", copy, model]
        )
        yield Row(f"200 MB of {form} / Python copying it", ours.seconds, plain.seconds, "s", None)
        yield Row(
            "  peak memory / file size", ours.megabytes, model.stat().st_size / 2**20, "MB", 4
        )


def check(bench):
    proving, applying = bench.commands(
        pdlpy_command("check", "rocm"), pdlpy_command("apply", "rocm", EXAMPLE)
    )
    yield Row("check rocm / apply on the example", proving.seconds, applying.seconds, "s", 10)
    files = [bench.file(f"{n}.pdl", inputs.exact_rules(n)) for n in (1_000, 100)]
    many, few = bench.commands(*(pdlpy_command("check", file) for file in files), slow=True)
    yield Row("check 1,000 exact-shape rules / 100", many.seconds, few.seconds, "s", 30)


CASES = {case.__name__: case for case in (warm, rules, scaling, weights, check, growth)}
