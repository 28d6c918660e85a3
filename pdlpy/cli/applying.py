"""The command `apply`, and what it tells of a run."""

from argparse import Namespace
from collections.abc import Mapping, Sequence

from pdlpy import api, files
from pdlpy.cli.common import (
    jobs_of,
    kept,
    module_of,
    patterns_of,
)
from pdlpy.cli.streams import emit, read_input, tell, warn
from pdlpy.ir.module import source_of
from pdlpy.ir.text.comments import directive_for_filecheck
from pdlpy.rewrite.outcome import Notice, Outcome, Step, counts_of, outcome_of
from pdlpy.rules.rule import PatternSet
from pdlpy.source import Source, plural

_MOST_LINES = 12


def _run(patterns: PatternSet, options: Namespace) -> tuple[Source, Outcome, list[str], bool]:
    """The input, what came of it, the remarks of any tool, and whether it was stopped early."""
    limit = options.max_rewrites
    if options.opt is None and not options.trace and options.stop_after is None:
        is_piped = options.ir == "-"
        source = Source(read_input(), "<stdin>") if is_piped else files.read_source(options.ir)
        outcome = api.apply_to_text(
            patterns,
            source.text,
            name=source.name,
            jobs=jobs_of(options),
            max_rewrites=limit,
            dialects=options.dialects,
        )
        return source, outcome, [], False
    module = module_of(options.ir, options)
    trace = (lambda rewrite: tell(str(rewrite))) if options.trace else None
    result = api.apply(
        patterns, module, max_rewrites=limit, stop_after=options.stop_after, trace=trace
    )
    return (
        source_of(module),
        outcome_of(module, result),
        module.remarks,
        result.stop_reason == "stopped",
    )


def apply(options: Namespace) -> int:
    patterns = patterns_of(options)
    patterns = patterns if options.pattern is None else patterns.only(options.pattern)
    source, outcome, remarks, is_stopped = _run(patterns, options)
    kept[:] = [outcome]
    if outcome.left and not (outcome.settled or is_stopped):
        for notice in outcome.left:
            first, *more = notice.message.split("\n")
            tell("\n".join([f"{notice.location}: error: {first}", *more]))
        failure = f"conversion {outcome.unsettled_phase} leaves {plural(len(outcome.left), 'op')}"
        tell(f"pdlpy: error: {failure}, so nothing was written")
        return 1
    if not (outcome.settled or is_stopped):
        where = f" in phase {outcome.unsettled_phase}" if outcome.unsettled_phase else ""
        steps = plural(sum(outcome.steps.values()), "step")
        tell(
            f"pdlpy: error: rewriting did not settle{where} after {steps},"
            f" so nothing was written; still firing: {', '.join(outcome.cycle)}"
        )
        return 1
    told = len(remarks)
    pieces = outcome.pieces()
    emit(
        [api.strip_comments("".join(pieces))] if options.strip_comments else pieces, options.output
    )
    for remark in remarks[told:]:
        tell(remark)
    _warn(outcome.ties)
    _warn(outcome.refused)
    if not options.strip_comments and (at := directive_for_filecheck(source.text)) is not None:
        problem = "FileCheck would find this comment in the output, and pass though no rule fired"
        warn(f"{source.locate(at)}: warning: {problem}; give --strip-comments")
    if is_stopped:
        count = plural(options.stop_after, "rewrite")
        tell(f"pdlpy: stopped after {count}, as asked; there is more to do")
    if outcome.steps or not is_stopped:
        summary = _summary(outcome, patterns)
        (warn if summary.startswith("pdlpy: warning") else tell)(summary)
    if outcome.left:
        tell(f"pdlpy: {plural(len(outcome.left), 'op')} not converted; `pdlpy explain` says why")
    return 0


def _warn(notices: Sequence[Notice]) -> None:
    groups: dict[str, list[Notice]] = {}
    for notice in notices:
        groups.setdefault(notice.message, []).append(notice)
    for first, *more in list(groups.values())[:_MOST_LINES]:
        warn(f"{first} (and at {plural(len(more), 'more op')})" if more else str(first))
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
