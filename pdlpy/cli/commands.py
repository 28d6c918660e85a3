"""What each command does, and the exit status that it ends with."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from pdlpy import api
from pdlpy.cli import applying
from pdlpy.cli.arguments import parse
from pdlpy.cli.common import (
    as_seen,
    jobs_of,
    module_of,
    patterns_of,
    progress_bar,
    reading,
    show,
    status_of,
)
from pdlpy.cli.inputs import inputs_kept
from pdlpy.cli.streams import emit, tell, tell_error, warn, warned
from pdlpy.source import PdlError, plural


def _explain(options: Namespace) -> int:
    patterns = patterns_of(options)
    module = as_seen(patterns, options.ir, options)
    explanation = api.explain(patterns, module, pattern=options.pattern, line=options.line)
    show(explanation, options)
    return 0 if explanation.settled else 1


def _diff(options: Namespace) -> int:
    from pdlpy.proofs.diff.parameters import given_to_each

    paths = options.patterns, options.new
    loaded = [
        patterns_of(Namespace(**vars(options) | {"patterns": p, "params": []})) for p in paths
    ]
    old, new = given_to_each(loaded, dict(options.params))
    inputs = [module_of(path, options) if path == "-" else path for path in options.ir]
    report = api.diff(old, new, inputs or None, timeout=options.timeout, **reading(options))
    show(report, options)
    for failure in report.errors.values():
        tell(failure)
    return 2 if report.errors else status_of(options, report.same is False, report.passed)


def _files_among(paths: Sequence[str]) -> list[str]:
    from pdlpy.reports.coverage.survey import expand

    problems: dict[str, str] = {}
    found = [path for path in expand(paths, True, problems, []) if isinstance(path, str)]
    for problem in problems.values():
        raise PdlError(problem)
    return found


def _coverage(options: Namespace) -> int:
    from pdlpy.reports.coverage.baseline import read_baseline

    patterns = patterns_of(options)
    baseline = read_baseline(options.baseline) if options.baseline else None
    paths = options.ir if options.flags is None else _files_among(options.ir)
    inputs = [
        as_seen(patterns, path, options) if path == "-" or options.flags is not None else path
        for path in paths
    ]
    with progress_bar("Matching") as progress:
        jobs = jobs_of(options)
        report = api.coverage(patterns, inputs, jobs=jobs, progress=progress, **reading(options))
    show(report, options)
    if report.passed_over:
        passed = plural(len(report.passed_over), ".mlirbc file")
        warn(f"pdlpy: warning: passed over {passed}; bytecode needs --opt TOOL")
    for failure in report.errors.values():
        tell(failure)
    losses: list[object] = [*report.lost_since(baseline)] if baseline else []
    losses += report.under(options.fail_under) if options.fail_under is not None else []
    for loss in losses:
        tell(f"pdlpy: {loss}")
    if report.errors:
        return 2
    return int(bool(losses) or not all(model.settled for model in report.models))


def _convert(options: Namespace) -> int:
    text = api.convert(
        patterns_of(options), to=options.to, skip_unsupported=options.skip_unsupported
    )
    emit([text], options.output)
    for warning in text.warnings:
        warn(warning)
    return 0


def _suggest(options: Namespace) -> int:
    patterns = patterns_of(options)
    module = as_seen(patterns, options.ir, options)
    text = api.suggest(patterns, module, line=options.line, output=options.output)
    emit([text], options.output)
    for warning in text.warnings:
        warn(warning)
    return 0


def _for_iree(options: Namespace) -> dict[str, Any]:
    if "-" in (options.output, getattr(options, "spec", None)):
        raise PdlError("standard output has the report; name a file")
    return {
        "patterns": patterns_of(options),
        "model": module_of("-", options) if options.ir == "-" else options.ir,
        "flags": options.flags or (),
        "output": options.output,
        "iree": options.iree,
        "timeout": options.timeout,
    }


def _compile(options: Namespace) -> int:
    report = api.compile(**_for_iree(options), spec=options.spec)
    for warning in report.warnings:
        warn(warning)
    emit([report.to_json() if options.format == "json" else str(report), "\n"])
    return 0 if report.passed else 1


def _tune(options: Namespace) -> int:
    run_flags = [f"--function={options.function}"] * bool(options.function)
    run_flags += [*(f"--input={value}" for value in options.inputs), *options.run_flags]
    arguments = _for_iree(options)
    with progress_bar("Tuning") as progress:
        report = api.tune(
            **arguments,
            budget=options.budget,
            device=options.device,
            run_flags=run_flags,
            jobs=jobs_of(options),
            progress=progress,
        )
    for warning in report.warnings:
        warn(warning)
    emit([report.to_json() if options.format == "json" else str(report), "\n"])
    return 130 if report.interrupted else 0


def _dialect(options: Namespace) -> int:
    translation = api.dialect(options.definitions, include=options.folders, tblgen=options.tblgen)
    emit([translation.text], options.output)
    for name, reason in translation.shortfalls.items():
        warn(f"pdlpy: warning: {name} can be opaque in custom form: {reason}")
    whole = len(translation.ops) - len(translation.shortfalls)
    summary = f"pdlpy: translated {whole:,} of {plural(len(translation.ops), 'op')} in full"
    cure = "; for the others, write a `syntax` line or use --opt" if translation.shortfalls else ""
    tell(summary + cure)
    return 0


def _in(module: str, name: str) -> Callable[[Namespace], int]:
    """A command whose module `apply` need not wait for."""
    return lambda options: getattr(import_module(f"pdlpy.cli.{module}"), name)(options)


_COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "apply": applying.apply,
    "explain": _explain,
    "check": _in("proving", "check"),
    "verify": _in("proving", "verify"),
    **{name: _in("workbench", name) for name in ("test", "bisect", "fmt", "lsp")},
    "diff": _diff,
    "coverage": _coverage,
    "convert": _convert,
    "suggest": _suggest,
    "compile": _compile,
    "tune": _tune,
    "dialect": _dialect,
}


def main(arguments: Sequence[str]) -> int:
    options = parse(arguments)
    warned.clear()
    try:
        with inputs_kept(options):
            status = _COMMANDS[options.command](options)
        if options.warnings_as_errors and warned and status in (0, 3):
            tell(f"pdlpy: error: {plural(len(warned), 'warning')}, with --warnings-as-errors")
            return 1
        return status
    except BrokenPipeError:
        return 141  # as if by SIGPIPE, which is what a shell expects after `| head`
    except PdlError as error:
        tell_error(error)
    except OSError as error:
        tell(f"pdlpy: error: {error.strerror or error}")
    except MemoryError:
        tell("pdlpy: error: out of memory")
    return 2
