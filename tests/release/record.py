"""Freezes a release: `python -m tests.release.record FOLDER` records what the imported pdlpy gives."""

# A release's folder has what its docs and formats added to the last one's. Record it with that
# release, and read the results before committing them. Never record it again: it is the promise.

import json
import shutil
import sys
from pathlib import Path

import pdlpy
from tests.release.observe import cases, digest, observe, run_command, signatures

LARGEST_TEXT = 2000
# These test many things at once, so only a diff tells which one changed.
ALWAYS_TEXT = {"language", "program_api"}
BASELINE = ["coverage", "patterns/rocm.pdl", "examples", "--format", "json"]


def record(folder):
    (folder / "baseline.json").write_bytes(run_command(folder, BASELINE).stdout)
    outputs = folder / "outputs"
    shutil.rmtree(outputs, ignore_errors=True)
    outputs.mkdir()
    results, stored = {}, {}
    for name in cases(folder):
        result = results[name] = observe(folder, name)
        if "output" not in result:
            continue
        output = result.pop("output")
        if len(output) > LARGEST_TEXT and name not in ALWAYS_TEXT:
            result["sha256"] = digest(output)
        else:
            # Cases with one output share a file.
            result["file"] = stored.setdefault(output, f"{name}.txt")
            (outputs / result["file"]).write_bytes(output)
    write_json(folder / "results.json", results)
    write_json(folder / "signatures.json", signatures())


def write_json(path, entries):
    """One entry a line: indented JSON would be much larger."""
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    print(f"Recording {pdlpy.__file__}")
    record(Path(sys.argv[1]).resolve())
