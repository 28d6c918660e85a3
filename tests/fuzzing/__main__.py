"""Fuzzes one reader with atheris: `python -m tests.fuzzing ir --seconds 600 --finds DIR`."""

import argparse
import importlib
import pkgutil
import random
import sys
import tempfile
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["pdlpy"]):
    import pdlpy
    from pdlpy.files import decode

    # pdlpy imports much on first use, and only what is imported here guides the fuzzer.
    for module in pkgutil.walk_packages(pdlpy.__path__, "pdlpy."):
        if module.name != "pdlpy.__main__":
            importlib.import_module(module.name)

from tests.fuzzing.targets import TARGETS, mutate

parser = argparse.ArgumentParser(prog="python -m tests.fuzzing", description=__doc__)
parser.add_argument("reader", choices=TARGETS)
parser.add_argument("--seconds", type=int, default=600)
parser.add_argument("--finds", type=Path, required=True, help="gets one input for each fault")
options = parser.parse_args()
options.finds.mkdir(parents=True, exist_ok=True)
target, seeds = TARGETS[options.reader]


def mutator(data, longest, seed):
    chooser = random.Random(seed)
    if chooser.random() < 0.1:
        return atheris.Mutate(data, longest)
    text = chooser.choice(seeds) if chooser.random() < 0.3 else decode(data)
    return mutate(text, chooser).encode("utf-8", "surrogateescape")[:longest]


def attempt(data):
    try:
        target(decode(data))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = [f for f in frames if f.filename.startswith(pdlpy.__path__[0])][-1:] or frames[-1:]
        find = options.finds / f"{options.reader}-{Path(last[0].filename).stem}-{last[0].lineno}"
        if not find.exists():
            find.write_bytes(data)
            print(f"FIND {find}: {error!r}", file=sys.stderr)


corpus = Path(tempfile.mkdtemp(prefix="pdlpy-corpus-"))
for number, seed_text in enumerate(seeds):
    (corpus / str(number)).write_text(seed_text, encoding="utf-8")
flags = [f"-max_total_time={options.seconds}", "-timeout=30", "-max_len=16000"]
flags.append(f"-artifact_prefix={options.finds}/")
atheris.Setup([sys.argv[0], str(corpus), *flags], attempt, custom_mutator=mutator)
atheris.Fuzz()
