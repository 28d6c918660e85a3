"""What each command does, and the exit status that it ends with."""

import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any, TypeVar

from pdlpy import api
from pdlpy.cli.arguments import make_parser
from pdlpy.cli.inputs import inputs_kept
from pdlpy.cli.streams import emit, read_input, tell
from pdlpy.ir.module import Module
from pdlpy.rewrite.result import Application, Refusal, Result, Tie
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError, plural

Event = TypeVar("Event", Refusal, Tie)

_MOST_LINES = 12
_kept: list[Module] = []  # freeing a large module takes longer than exiting with it


def _reading(options: Namespace) -> dict[str, Any]:
    return {"dialects": options.dialects, "opt": options.opt, "opt_timeout": options.opt_timeout}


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


def _apply(options: Namespace) -> int:
    patterns, module = _patterns(options), _module(options.ir, options)
    result = api.apply(patterns, module, max_rewrites=options.max_rewrites)
    if not result.settled:
        where = f" in phase {result.unsettled_phase}" if result.unsettled_phase else ""
        steps = plural(len(result.applied), "step")
        tell(
            f"pdlpy: error: rewriting did not settle{where} after {steps},"
            f" so nothing was written; still firing: {', '.join(result.cycle)}"
        )
        return 1
    told = len(module.remarks)
    emit(module.pieces(), options.output)
    for remark in module.remarks[told:]:
        tell(remark)
    _warn(result.ties, _tie_text)
    _warn(result.refused, lambda refusal: f"{refusal.pattern} was not applied: {refusal.reason}")
    tell(_summary(result, patterns, module))
    return 0


def _tie_text(tie: Tie) -> str:
    return f"{' and '.join(tie.patterns)} tie at equal priority; the first in sort order wins"


def _warn(events: Sequence[Event], text: Callable[[Event], str]) -> None:
    groups: dict[str, list[Event]] = {}
    for event in sorted(events, key=lambda refusal: refusal.op.location.offset):
        groups.setdefault(text(event), []).append(event)
    for message, group in list(groups.items())[:_MOST_LINES]:
        others = f" (and at {plural(len(group) - 1, 'more op')})" if group[1:] else ""
        tell(f"{group[0].op.location}: warning: {message}{others}")
    if len(groups) > _MOST_LINES:
        tell(f"pdlpy: {len(groups) - _MOST_LINES} more warnings; `pdlpy explain` has them all")


def _summary(result: Result, patterns: PatternSet, module: Module) -> str:
    if not patterns.names:
        return f"pdlpy: warning: {patterns.name} has no patterns"
    if not result.applied and not any(module.walk()):
        return f"pdlpy: warning: {module.name} has no ops; is it empty?"
    if not result.applied:
        return f"pdlpy: no pattern applied to {module.name}; `pdlpy explain` says why"
    if not patterns.phases:
        return _tally(result.applied, module.name)
    phases = groupby(result.applied, key=lambda application: application.phase)
    return "\n".join(_tally(list(done), f"{module.name} by phase {name}") for name, done in phases)


def _tally(applied: Sequence[Application], place: str) -> str:
    rewritten = sum(application.restructured for application in applied)
    totals = {"annotated": len(applied) - rewritten, "rewritten": rewritten}
    done = ", ".join(f"{plural(count, 'op')} {verb}" for verb, count in totals.items() if count)
    counts = Counter(application.pattern for application in applied).most_common()
    lines = [f"{count:>7} {name}" for name, count in counts[:_MOST_LINES]]
    if counts[_MOST_LINES:]:
        lines.append(f"{'':>7} and {plural(len(counts) - _MOST_LINES, 'more pattern')}")
    return "\n".join([f"pdlpy: {done} in {place}", *lines])


def _explain(options: Namespace) -> int:
    patterns, module = _patterns(options), _module(options.ir, options)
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
            jobs=options.jobs or os.cpu_count() or 1,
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


def _coverage(options: Namespace) -> int:
    from pdlpy.reports.coverage.baseline import read_baseline

    patterns = _patterns(options)
    baseline = read_baseline(options.baseline) if options.baseline else None
    inputs = [_module(path, options) if path == "-" else path for path in options.ir]
    with _progress_bar("Matching") as progress:
        jobs = options.jobs or os.cpu_count() or 1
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
    patterns, module = _patterns(options), _module(options.ir, options)
    text = api.suggest(patterns, module, line=options.line, output=options.output)
    emit([text], options.output)
    for warning in text.warnings:
        tell(warning)
    return 0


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
    "dialect": _dialect,
}


def main(arguments: Sequence[str]) -> int:
    options = make_parser(arguments).parse_args(arguments)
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
