"""Says of each op that a conversion has left which pattern came nearest to taking it."""

from attrs import evolve

from pdlpy.reports.outcomes import Recorder
from pdlpy.rewrite.result import Leftover, Result
from pdlpy.rules.rule import PatternSet


def with_nearest_misses(patterns: PatternSet, failed: Result) -> Result:
    """The module is as it was before the conversion."""
    recorder = Recorder(patterns)
    recorder.starting(patterns.by_phase[patterns.phases.index(failed.unsettled_phase)])
    refusals = {refusal.op: refusal for refusal in reversed(failed.refused)}

    def nearest(left: Leftover) -> str | None:
        if refusal := refusals.get(left.op):
            return f"{refusal.pattern} matched, but its rewrite is refused: {refusal.reason}"
        if left.op.span is None:
            return "a rewrite made it"
        misses = recorder.misses(left.op, lambda ranked: ranked[:1])
        if misses is None:
            return f"no pattern looks for a {left.op.name}"
        for name, failures in misses:
            reasons = "; ".join(f"{one.reason}  [{one.location}]" for one in failures)
            return f"nearest miss: {name}: {reasons}" if failures else None
        return None

    return evolve(failed, left=tuple(evolve(one, nearest=nearest(one)) for one in failed.left))
