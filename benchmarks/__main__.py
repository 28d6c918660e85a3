import argparse
import compileall
import tempfile
from pathlib import Path

import pdlpy
from benchmarks import cases, hard_inputs, inputs, rule_sets
from benchmarks.cases import Bench

CASES = cases.CASES | rule_sets.CASES | hard_inputs.CASES


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Run pdlpy beside its peers, and print ratios."
    )
    parser.add_argument(
        "model", nargs="?", type=Path, help="MLIR text (default: a generated model)"
    )
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--runs", type=int, default=3, help="the median of this many is given")
    options = parser.parse_args()
    if options.model and not options.model.is_file():
        parser.error(f"there is no file {options.model}")
    compileall.compile_dir(Path(pdlpy.__file__).parent, quiet=1)  # as installing a wheel does
    print(f"{'work':42}{'measured':>11}{'beside':>11}{'ratio':>9}  target")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.model, options.runs)
        if bench.model is None:
            bench = bench._replace(model=bench.file("model.mlir", inputs.matmuls(1_000, 100)))
        for name in options.only:
            for work, measured, beside, unit, at_most in CASES[name](bench):
                ratio = measured / beside
                verdict = (
                    f"{at_most}x, {'met' if ratio <= at_most else 'MISSED'}" if at_most else ""
                )
                costs = "".join(
                    f"{cost:8.{2 * (unit == 's')}f} {unit:2}" for cost in (measured, beside)
                )
                print(
                    f"{work:42}{costs}{ratio:8.{3 if ratio < 0.2 else 2}f}x  {verdict}".rstrip(),
                    flush=True,
                )


if __name__ == "__main__":
    main()
