"""Runs one case of a frozen release, and keeps the part of the outcome that is promised."""

import argparse
import hashlib
import inspect
import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pdlpy
from tests.support import TIME_LIMIT, cli

# A child in another working directory must import the same pdlpy as this process.
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(pdlpy.__file__).resolve().parent.parent)}
WORDING = {"message", "reason", "counting", "witness", "counterexample", "details", "undecided"}
# Users never call the other classes, so how those are made is free to change.
CONSTRUCTED = {"FunctionBuilder", "OpForm"}
METHODS = {
    "FunctionBuilder": ["argument", "op", "build"],
    "Rewriter": ["create", "replace", "erase", "annotate", "region", "call", "outline"],
    "Module": ["walk", "save"],
    "Op": ["walk"],
    "Attribute": ["get"],
}


def cases(folder):
    """Each case by its name: the words of a command, or the path of a program."""
    found = {}
    for line in (folder / "commands.txt").read_text().splitlines():
        if words := shlex.split(line, comments=True):
            found[words[0].removesuffix(":")] = words[1:]
    for path in sorted(folder.glob("*/*.py.txt")):
        found[f"program_{path.name.removesuffix('.py.txt')}"] = path.relative_to(folder)
    return found


def observe(folder, name):
    case = cases(folder)[name]
    # A copy, because some cases write files.
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, "release"))
        return _program(copy, case) if isinstance(case, Path) else _command(copy, case)


def run_command(folder, words, stdin=b""):
    return cli(*words, cwd=folder, env=ENVIRONMENT, input=stdin, text=False)


def digest(output):
    return hashlib.sha256(output).hexdigest()


def signatures():
    """The parameters of each public name, as [name, kind, default], or None if it has none to keep."""
    found = {}
    for name in pdlpy.__all__:
        thing = getattr(pdlpy, name)
        is_called = name in CONSTRUCTED or not inspect.isclass(thing)
        found[name] = _parameters(thing) if is_called else None
        for method in METHODS.get(name, []):
            found[f"{name}.{method}"] = _parameters(getattr(thing, method))
    return found


def _parameters(function):
    return [
        [one.name, one.kind.name, None if one.default is one.empty else repr(one.default)]
        for one in inspect.signature(function).parameters.values()
    ]


def _program(folder, path):
    command = [sys.executable, path]
    done = subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, capture_output=True, timeout=TIME_LIMIT
    )
    assert done.returncode == 0, done.stderr.decode()
    return {"output": done.stdout}


def _command(folder, words):
    stdin = b""
    if "<" in words:
        *words, _, source = words
        stdin = (folder / source).read_bytes()
    options = _options(words)
    with chdir(folder):
        # First, because `-o` may replace the input.
        result = _through_api(options, stdin)
    done = run_command(folder, words, stdin)
    sys.stderr.write(done.stderr.decode())  # pytest shows it if the case fails
    result["status"] = done.returncode
    output = done.stdout
    if options.o:
        result["printed"] = bool(output)
        output = (folder / options.o).read_bytes()
    if options.format == "json":
        result["json"] = json.loads(output, object_hook=_without_wording)
    elif options.command in ("apply", "convert") and output and not options.to:
        result["output"] = output
    else:
        result["has_output"] = bool(output)
    return result


def _options(words):
    parser = argparse.ArgumentParser()
    parser.add_argument("command")
    parser.add_argument("patterns")
    parser.add_argument("ir", nargs="*")
    parser.add_argument("-D", action="append", default=[])
    parser.add_argument("--dialect", action="append", default=[])
    parser.add_argument("--skip-unsupported", action="store_true")
    for flag in "-o", "--format", "--pattern", "--baseline", "--to":
        parser.add_argument(flag)
    for flag in "--line", "--max-rewrites", "--timeout", "--jobs":
        parser.add_argument(flag, type=int)
    return parser.parse_args(words)


def _without_wording(entries):
    return {
        key: f"<{type(value).__name__}>" if key in WORDING else value
        for key, value in entries.items()
    }


def _through_api(options, stdin):
    """What `apply` and `explain` tell only in prose, taken from the function of the same name."""
    if options.command not in ("apply", "explain") or not options.ir:
        return {}
    params = dict(pair.split("=", 1) for pair in options.D)
    try:
        patterns = pdlpy.load_patterns(
            options.patterns,
            params,
            skip_unsupported=options.skip_unsupported,
            dialects=options.dialect,
        )
        if options.ir == ["-"]:
            module = pdlpy.parse_ir(stdin)
        else:
            module = pdlpy.load_ir(*options.ir, dialects=options.dialect)
    except pdlpy.PdlError:
        return {"loads": False}
    if options.command == "explain":
        explanation = pdlpy.explain(patterns, module, pattern=options.pattern, line=options.line)
        return {"ops": [_story(story) for story in explanation.ops]}
    result = pdlpy.apply(patterns, module, max_rewrites=options.max_rewrites)
    return {
        "counts": dict(result.counts),
        "refused": [one.pattern for one in result.refused],
        "ties": [list(one.patterns) for one in result.ties],
    }


def _story(story):
    return {
        "op": story.op,
        "line": story.location.line,
        "winner": story.winner,
        "lost": list(story.lost),
        "refused": list(story.refused),
        "erased_by": story.erased_by,
        "misses": [miss.pattern for miss in story.misses],
    }
