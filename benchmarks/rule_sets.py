"""Benchmarks of large rule sets: the `fusions` library, a tuner's spec, and the reports."""

import re
import sys

from benchmarks import inputs, tuned
from benchmarks.cases import Row
from benchmarks.measure import program
from benchmarks.transformer import FUSED_IN_A_LAYER, transformer

_LAYERS = 207  # for 20,000 ops
_ENOUGH_MEMORY = 100  # MB


def _pdlpy(*arguments):
    return [program("pdlpy"), *arguments]


def _require(what, found, wanted):
    if found != wanted:
        sys.exit(f"{what}: expected {wanted}, found {found}")


def _memory(ours, peer):
    allowed = max(peer.megabytes, _ENOUGH_MEMORY)
    return Row("  peak memory / its, or 100 MB", ours.megabytes, allowed, "MB", 1)


def fusions(bench):
    model = bench.file("transformer.mlir", transformer(_LAYERS))
    ours, theirs = bench.commands(_pdlpy("apply", "fusions", model), [program("iree-opt"), model])
    fused = re.findall(r'name = "pdlpy\.(\w+)"', ours.output.read_text())
    _require("composites", fused, list(FUSED_IN_A_LAYER) * _LAYERS)
    yield Row("fusions on 20,000 ops / iree-opt", ours.seconds, theirs.seconds, "s", 3)
    yield _memory(ours, theirs)


def _tuning(cost):
    """How many ops have a config, and which configs these are."""
    text = cost.output.read_text()
    return text.count("__tuning_spec_applied__"), set(re.findall(r"workgroup = \[(\d+)", text))


def spec(bench):
    file = bench.file("spec.mlir", tuned.spec(1_000))
    options = f"library-file-name={file} entry-point=__kernel_config"
    pipeline = f"--pass-pipeline=builtin.module(iree-transform-dialect-interpreter{{{options}}})"
    [theirs] = bench.commands([program("iree-opt"), bench.model, pipeline], slow=True)
    expected = _tuning(theirs)
    ours, checking = bench.commands(_pdlpy("apply", file, bench.model), _pdlpy("check", file))
    _require("configs", _tuning(ours), expected)
    yield Row("spec of 1,000 entries / IREE", ours.seconds, theirs.seconds, "s", 0.125)
    yield _memory(ours, theirs)
    yield Row("check on that spec / apply", checking.seconds, ours.seconds, "s", 5)
    yield _memory(checking, ours)


def _ten_times(bench, work, small, command, one_for_each):
    """`one_for_each` is text that the output has once for each unit of size."""
    sizes = 10 * small, small
    large, little = bench.commands(*map(command, sizes), slow=True)
    for size, cost in zip(sizes, (large, little)):
        _require(work, len(re.findall(one_for_each, cost.output.read_text())), size)
    yield Row(f"ten times: {work}", large.seconds, little.seconds, "s", 12)
    yield Row("  peak memory", large.megabytes, little.megabytes, "MB", 12)


def reports(bench):
    def covering(count):
        model = bench.file(f"{count}.mlir", tuned.dispatches(count))
        return _pdlpy("coverage", "rocm", model, "--format", "json")

    def converting(target, rules):
        return lambda count: _pdlpy("convert", bench.file(f"{count}", rules(count)), "--to", target)

    def comparing(tenth):
        old = bench.file(f"old{tenth}.mlir", tuned.spec(10 * tenth))
        new = bench.file(f"new{tenth}.mlir", tuned.spec(10 * tenth, retuned=True))
        return ["sh", "-c", '"$@"; test $? = 1', "sh", *_pdlpy("diff", old, new)]  # 1: they differ

    yield from _ten_times(bench, "dispatches in coverage", 500, covering, '"ops": 1,')
    for target, rules, entry in (
        ("pdlpy", tuned.spec, r"pattern match_"),
        ("tuning-spec", tuned.spec, r"@match_\d+ ->"),
        ("pdl", tuned.folding_rules, r"pdl\.pattern"),
    ):
        yield from _ten_times(
            bench, f"convert --to {target}", 100, converting(target, rules), entry
        )
    yield from _ten_times(bench, "entries in diff", 10, comparing, "confirmed on this module")


def misses(bench):
    """No rule takes any op, so each op is ranked against all the rules."""

    def run(command, count, *flags):
        rules = bench.file(f"{count}.pdl", inputs.exact_rules(count, missing=True))
        return _pdlpy(
            command, rules, bench.file(f"{count}.mlir", inputs.matmuls(count, 100)), *flags
        )

    for command, flags, told in (
        ("coverage", ("--format", "json"), '"matmuls": {},\n      "covered": 0'),
        ("explain", (), "takes 0 of {:,} candidate ops"),
    ):
        sizes = 2_000, 200
        many, few = bench.commands(*(run(command, size, *flags) for size in sizes), slow=True)
        for size, cost in zip(sizes, (many, few)):
            _require(f"{command}'s total", told.format(size) in cost.output.read_text(), True)
        yield Row(f"ten times: rules and misses in {command}", many.seconds, few.seconds, "s", 12)
        yield Row("  peak memory", many.megabytes, few.megabytes, "MB", 12)


CASES = {case.__name__: case for case in (fusions, spec, reports, misses)}
