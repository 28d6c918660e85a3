"""Benchmarks of large rule sets: a tuner's spec, and the reports."""

import re

from benchmarks import inputs, tuned
from benchmarks.cases import Row, pdlpy_command, require


def check_spec(bench):
    file = bench.file("spec.mlir", tuned.spec(1_000))
    checking, applying = bench.commands(
        pdlpy_command("check", file), pdlpy_command("apply", file, bench.spec_model)
    )
    work = "check a spec of 1,000 entries / apply"
    yield Row(work, checking.seconds, applying.seconds, "s", None)
    yield Row("  peak memory / 100 MB", checking.megabytes, 100, "MB", 1)


def _ten_times(bench, work, small, command, one_for_each):
    """`one_for_each` is text that the output has once for each unit of size."""
    sizes = 10 * small, small
    large, little = bench.commands(*map(command, sizes), slow=True)
    for size, cost in zip(sizes, (large, little)):
        require(work, len(re.findall(one_for_each, cost.text)), size)
    yield Row(f"ten times: {work}", large.seconds, little.seconds, "s", 12)
    yield Row("  peak memory", large.megabytes, little.megabytes, "MB", 12)


def reports(bench):
    def covering(count):
        model = bench.file(f"{count}.mlir", tuned.dispatches(count))
        return pdlpy_command("coverage", "rocm", model, "--format", "json")

    def converting(target, rules):
        return lambda count: pdlpy_command(
            "convert", bench.file(f"{count}", rules(count)), "--to", target
        )

    def comparing(tenth):
        old = bench.file(f"old{tenth}.mlir", tuned.spec(10 * tenth))
        new = bench.file(f"new{tenth}.mlir", tuned.spec(10 * tenth, retuned=True))
        return [
            "sh",
            "-c",
            '"$@"; test $? = 1',
            "sh",
            *pdlpy_command("diff", old, new),
        ]  # 1: they differ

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
        return pdlpy_command(
            command, rules, bench.file(f"{count}.mlir", inputs.matmuls(count, 100)), *flags
        )

    for command, flags, told in (
        ("coverage", ("--format", "json"), '"matmuls": {},\n      "covered": 0'),
        ("explain", (), "takes 0 of {:,} candidate ops"),
    ):
        sizes = 2_000, 200
        many, few = bench.commands(*(run(command, size, *flags) for size in sizes), slow=True)
        for size, cost in zip(sizes, (many, few)):
            require(f"{command}'s total", told.format(size) in cost.text, True)
        yield Row(f"ten times: rules and misses in {command}", many.seconds, few.seconds, "s", 12)
        yield Row("  peak memory", many.megabytes, few.megabytes, "MB", 12)


CASES = {case.__name__: case for case in (check_spec, reports, misses)}
