"""What each command does, and the exit status that it ends with."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from pdlpy import api, files, workers
from pdlpy.cli.arguments import parse
from pdlpy.cli.inputs import inputs_kept
from pdlpy.cli.streams import emit, read_input, tell
from pdlpy.ir.module import Module
from pdlpy.rewrite.outcome import Notice, Outcome, Step, counts_of, outcome_of
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError, plural

_MOST_LINES = 12
_kept: list[Module | Outcome] = []  # freeing a large module takes longer than exiting with it


def _reading(options: Namespace) -> dict[str, Any]:
    return {"dialects": options.dialects, "opt": options.opt, "opt_timeout": options.opt_timeout}


def _jobs(options: Namespace) -> int:
    return options.jobs or workers.cores()


def _patterns(options: Namespace) -> PatternSet:
    patterns = api.load_patterns(
        options.patterns,
        dict(options.params),
        skip_unsupported=options.skip_unsupported,
        **_reading(options),
    )
    for warning in (*patterns.skipped, *patterns.warnings):
        tell(warning)
    return patterns


def _module(path: str, options: Namespace) -> Module:
    if path == "-":
        module = api.parse_ir(read_input(), name="<stdin>", **_reading(options))
    else:
        module = api.load_ir(path, **_reading(options))
    _kept[:] = [module]
    for remark in module.remarks:
        tell(remark)
    return module


def _seen(patterns: PatternSet, path: str, options: Namespace) -> Module:
    """With flags for IREE, the model as the rules meet it there."""
    if options.flags is None:
        return _module(path, options)
    if getattr(options, "line", None) or options.opt:
        raise PdlError("--line and --opt are about the file as it is, so they take no `--` flags")
    model = _module(path, options) if path == "-" else path
    tools = {"iree": options.iree, "timeout": options.timeout}
    with_configs = options.command == "suggest"
    return api.dispatches(patterns, model, options.flags, with_configs=with_configs, **tools)


def _apply(options: Namespace) -> int:
    patterns, limit = _patterns(options), options.max_rewrites
    remarks: list[str] = []
    if options.opt is None:
        is_piped = options.ir == "-"
        outcome = api.apply_to_text(
            patterns,
            read_input() if is_piped else files.read_source(options.ir).text,
            name="<stdin>" if is_piped else options.ir,
            jobs=_jobs(options),
            max_rewrites=limit,
            dialects=options.dialects,
        )
    else:
        module = _module(options.ir, options)
        outcome = outcome_of(module, api.apply(patterns, module, max_rewrites=limit))
        remarks = module.remarks
    _kept[:] = [outcome]
    if outcome.left and not outcome.settled:
        for notice in outcome.left:
            first, *more = notice.message.split("\n")
            tell("\n".join([f"{notice.location}: error: {first}", *more]))
        failure = f"conversion {outcome.unsettled_phase} leaves {plural(len(outcome.left), 'op')}"
        tell(f"pdlpy: error: {failure}, so nothing was written")
        return 1
    if not outcome.settled:
        where = f" in phase {outcome.unsettled_phase}" if outcome.unsettled_phase else ""
        steps = plural(sum(outcome.steps.values()), "step")
        tell(
            f"pdlpy: error: rewriting did not settle{where} after {steps},"
            f" so nothing was written; still firing: {', '.join(outcome.cycle)}"
        )
        return 1
    told = len(remarks)
    emit(outcome.pieces(), options.output)
    for remark in remarks[told:]:
        tell(remark)
    _warn(outcome.ties)
    _warn(outcome.refused)
    tell(_summary(outcome, patterns))
    if outcome.left:
        tell(f"pdlpy: {plural(len(outcome.left), 'op')} not converted; `pdlpy explain` says why")
    return 0


def _warn(notices: Sequence[Notice]) -> None:
    groups: dict[str, list[Notice]] = {}
    for notice in notices:
        groups.setdefault(notice.message, []).append(notice)
    for first, *more in list(groups.values())[:_MOST_LINES]:
        tell(f"{first} (and at {plural(len(more), 'more op')})" if more else str(first))
    if len(groups) > _MOST_LINES:
        tell(f"pdlpy: {len(groups) - _MOST_LINES} more warnings; `pdlpy explain` has them all")


def _summary(outcome: Outcome, patterns: PatternSet) -> str:
    if not (patterns.names or patterns.conversions):
        return f"pdlpy: warning: {patterns.name} has no patterns"
    if not outcome.has_ops:
        return f"pdlpy: warning: {outcome.name} has no ops; is it empty?"
    if not (outcome.steps or outcome.retyped):
        return f"pdlpy: no pattern applied to {outcome.name}; `pdlpy explain` says why"
    if not patterns.phases:
        return _tally(outcome.steps, outcome.name)
    phases: dict[str | None, dict[Step, int]] = {name: {} for name in patterns.phases}
    for step, times in outcome.steps.items():
        phases[step.phase][step] = times
    converting = [conversion.name for conversion in patterns.conversions]
    return "\n".join(
        _tally(
            own,
            f"{outcome.name} by {'conversion' if name in converting else 'phase'} {name}",
            retyped,
        )
        for name, own in phases.items()
        if (retyped := outcome.retyped.get(name or "", 0)) or own
    )


def _tally(steps: Mapping[Step, int], place: str, retyped: int = 0) -> str:
    totals = {"annotated": 0, "rewritten": 0, "retyped": retyped}
    for step, times in steps.items():
        totals["rewritten" if step.restructured else "annotated"] += times
    done = ", ".join(f"{plural(count, 'op')} {verb}" for verb, count in totals.items() if count)
    counts = list(counts_of(steps).items())
    lines = [f"{count:>7} {name}" for name, count in counts[:_MOST_LINES]]
    if counts[_MOST_LINES:]:
        lines.append(f"{'':>7} and {plural(len(counts) - _MOST_LINES, 'more pattern')}")
    return "\n".join([f"pdlpy: {done} in {place}", *lines])


def _explain(options: Namespace) -> int:
    patterns = _patterns(options)
    module = _seen(patterns, options.ir, options)
    explanation = api.explain(patterns, module, pattern=options.pattern, line=options.line)
    emit([str(explanation), "\n"], options.output)
    return 0 if explanation.settled else 1


def _status(options: Namespace, has_failed: bool, has_passed: bool) -> int:
    """What is left undecided is no success."""
    if has_failed:
        return 1
    return 0 if has_passed or options.allow_unknown else 3


def _check(options: Namespace) -> int:
    report = api.check(_patterns(options), timeout=options.timeout)
    emit([report.to_json() if options.format == "json" else str(report), "\n"], options.output)
    return _status(options, report.has_failed, report.passed)


def _verify(options: Namespace) -> int:
    patterns = _patterns(options)
    with _progress_bar("Proving") as progress:
        report = api.verify(
            patterns,
            pattern=options.pattern,
            timeout=options.timeout,
            jobs=_jobs(options),
            progress=progress,
        )
    emit([report.to_json() if options.format == "json" else str(report), "\n"], options.output)
    return _status(options, report.has_failed, report.passed)


def _diff(options: Namespace) -> int:
    from pdlpy.proofs.diff.parameters import given_to_each

    paths = options.patterns, options.new
    loaded = [_patterns(Namespace(**vars(options) | {"patterns": p, "params": []})) for p in paths]
    old, new = given_to_each(loaded, dict(options.params))
    inputs = [_module(path, options) if path == "-" else path for path in options.ir]
    report = api.diff(old, new, inputs or None, timeout=options.timeout, **_reading(options))
    emit([report.to_json() if options.format == "json" else str(report), "\n"], options.output)
    for failure in report.errors.values():
        tell(failure)
    return 2 if report.errors else _status(options, report.same is False, report.passed)


@contextmanager
def _progress_bar(title: str) -> Iterator[Callable[[int, int], None] | None]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    # No refresh thread: worker processes are forked while the bar is up.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(title)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


def _files_among(paths: Sequence[str]) -> list[str]:
    from pdlpy.reports.coverage.survey import expand

    problems: dict[str, str] = {}
    found = [path for path in expand(paths, True, problems, []) if isinstance(path, str)]
    for problem in problems.values():
        raise PdlError(problem)
    return found


def _coverage(options: Namespace) -> int:
    from pdlpy.reports.coverage.baseline import read_baseline

    patterns = _patterns(options)
    baseline = read_baseline(options.baseline) if options.baseline else None
    paths = options.ir if options.flags is None else _files_among(options.ir)
    inputs = [
        _seen(patterns, path, options) if path == "-" or options.flags is not None else path
        for path in paths
    ]
    with _progress_bar("Matching") as progress:
        jobs = _jobs(options)
        report = api.coverage(patterns, inputs, jobs=jobs, progress=progress, **_reading(options))
    render = {"text": report.__str__, "json": report.to_json, "html": report.to_html}
    emit([render[options.format](), "\n"], options.output)
    if report.passed_over:
        passed = plural(len(report.passed_over), ".mlirbc file")
        tell(f"pdlpy: warning: passed over {passed}; bytecode needs --opt TOOL")
    for failure in report.errors.values():
        tell(failure)
    losses = report.lost_since(baseline) if baseline else []
    for loss in losses:
        tell(f"pdlpy: {loss}")
    if report.errors:
        return 2
    return int(bool(losses) or not all(model.settled for model in report.models))


def _convert(options: Namespace) -> int:
    text = api.convert(_patterns(options), to=options.to, skip_unsupported=options.skip_unsupported)
    emit([text], options.output)
    for warning in text.warnings:
        tell(warning)
    return 0


def _suggest(options: Namespace) -> int:
    patterns = _patterns(options)
    module = _seen(patterns, options.ir, options)
    text = api.suggest(patterns, module, line=options.line, output=options.output)
    emit([text], options.output)
    for warning in text.warnings:
        tell(warning)
    return 0


def _for_iree(options: Namespace) -> dict[str, Any]:
    if "-" in (options.output, getattr(options, "spec", None)):
        raise PdlError("standard output has the report; name a file")
    return {
        "patterns": _patterns(options),
        "model": _module("-", options) if options.ir == "-" else options.ir,
        "flags": options.flags or (),
        "output": options.output,
        "iree": options.iree,
        "timeout": options.timeout,
    }


def _compile(options: Namespace) -> int:
    report = api.compile(**_for_iree(options), spec=options.spec)
    for warning in report.warnings:
        tell(warning)
    emit([report.to_json() if options.format == "json" else str(report), "\n"])
    return 0 if report.passed else 1


def _tune(options: Namespace) -> int:
    run_flags = [f"--function={options.function}"] * bool(options.function)
    run_flags += [*(f"--input={value}" for value in options.inputs), *options.run_flags]
    arguments = _for_iree(options)
    with _progress_bar("Tuning") as progress:
        report = api.tune(
            **arguments,
            budget=options.budget,
            device=options.device,
            run_flags=run_flags,
            jobs=_jobs(options),
            progress=progress,
        )
    for warning in report.warnings:
        tell(warning)
    emit([report.to_json() if options.format == "json" else str(report), "\n"])
    return 130 if report.interrupted else 0


def _dialect(options: Namespace) -> int:
    translation = api.dialect(options.definitions, include=options.folders, tblgen=options.tblgen)
    emit([translation.text], options.output)
    for name, reason in translation.shortfalls.items():
        tell(f"pdlpy: warning: {name} can be opaque in custom form: {reason}")
    whole = len(translation.ops) - len(translation.shortfalls)
    summary = f"pdlpy: translated {whole:,} of {plural(len(translation.ops), 'op')} in full"
    cure = "; for the others, write a `syntax` line or use --opt" if translation.shortfalls else ""
    tell(summary + cure)
    return 0


_COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "apply": _apply,
    "explain": _explain,
    "check": _check,
    "verify": _verify,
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
    try:
        with inputs_kept(options):
            return _COMMANDS[options.command](options)
    except BrokenPipeError:
        return 141  # as if by SIGPIPE, which is what a shell expects after `| head`
    except PdlError as error:
        tell(str(error) if error.location else f"pdlpy: error: {error}")
    except OSError as error:
        tell(f"pdlpy: error: {error.strerror or error}")
    except MemoryError:
        tell("pdlpy: error: out of memory")
    return 2
