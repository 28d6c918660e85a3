import argparse
import compileall
import tempfile
from pathlib import Path

import pdlpy
from benchmarks import cases, contractions, hard_inputs, inputs, peers, rule_sets, tuned, tuning
from benchmarks.cases import Bench

CASES = peers.CASES | cases.CASES | rule_sets.CASES | hard_inputs.CASES | tuning.CASES


def _existing(text):
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return Path(text)


def _options():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Run pdlpy beside its peers, and print ratios."
    )
    add = parser.add_argument
    add("model", nargs="?", type=_existing, help="MLIR text (default: a generated model)")
    add("--models", nargs="+", type=_existing, default=[], help="files, or folders of .mlir files")
    add("--spec-model", type=_existing, help="what the tuning spec runs on (default: the model)")
    add("--only", nargs="+", choices=["targets", *CASES], default=list(CASES))
    add("--runs", type=int, default=3, help="the median of this many is given")
    add("--seed", type=int, default=0, help="for the generated inputs")
    return parser.parse_args()


def _bench(folder, options):
    bench = Bench(folder, options.runs, options.seed)
    model = options.model or bench.file("model.mlir", inputs.matmuls(1_000, 100))
    models = [
        file
        for path in options.models
        for file in (sorted(path.glob("*.mlir")) if path.is_dir() else [path])
    ] or [
        model,
        bench.file("layers.mlir", contractions.module(options.seed, 500, 20)),
        bench.file("dispatches.mlir", tuned.dispatches(500)),
    ]
    return bench._replace(model=model, models=models, spec_model=options.spec_model or model)


def _line(row):
    def cost(amount):
        return " " * 11 if amount is None else f"{amount:8.{3 * (row.unit != 'MB')}f} {row.unit:2}"

    def ratio(amount):
        return " " * 9 if amount is None else f"{amount / row.beside:8.3f}x"

    verdict = "met" if row.measured <= row.beside * (row.at_most or 0) else "MISSED"
    return (
        f"{row.work:52}{cost(row.measured)}{cost(row.alone)}{cost(row.beside)}"
        f"{ratio(row.measured)}{ratio(row.alone)}"
        + (f"  {row.at_most:.3g}x, {verdict}" if row.at_most else "")
    ).rstrip()


def main():
    options = _options()
    compileall.compile_dir(Path(pdlpy.__file__).parent, quiet=1)  # as installing a wheel does
    costs = "".join(f"{title:>11}" for title in ("measured", "--jobs 1", "beside"))
    print(f"{'work':52}{costs}{'ratio':>9}{'--jobs 1':>9}  target")
    with tempfile.TemporaryDirectory() as folder:
        bench = _bench(Path(folder), options)
        for given in options.only:
            for name in peers.TARGETS if given == "targets" else [given]:
                for row in CASES[name](bench):
                    print(_line(row), flush=True)


if __name__ == "__main__":
    main()
