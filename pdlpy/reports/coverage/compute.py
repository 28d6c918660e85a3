"""The arithmetic of a model: each op of every kind, weighted by how often it runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve

from pdlpy.analysis.trip_counts.counts import Doubt, RunCount
from pdlpy.analysis.trip_counts.program import RunCounts
from pdlpy.ir.nodes import Op
from pdlpy.records import frozen
from pdlpy.reports.coverage.data import Compute, KindCompute, NearestMiss, Note, UncoveredCompute
from pdlpy.reports.shapes import shape_of
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.meanings.work import KINDS, Work, work_of
from pdlpy.source import plural

_DOUBTS = {
    Doubt.LOOP: "in a loop with no known trip count: counted for its fewest turns, or for one",
    Doubt.BRANCH: "in a branch: counted as if it were taken",
    Doubt.RECURSION: "reached through recursion: counted for one level",
    Doubt.UNKNOWN_OP: "run by an op that does not say how often: counted as if once",
    Doubt.LAUNCH: "run by each workgroup or thread of a launch: counted for one of them",
    Doubt.NO_DISPATCH: "in executables, in a file with no dispatch: counted as if dispatched once",
    Doubt.TOO_OFTEN: "run more than 2^64 times: counted for that many",
    Doubt.AT_LOAD: "run when the module is loaded: counted for one load",
    Doubt.OTHER_VARIANT: "in a further variant of a dispatch: left out, since only one runs",
    Doubt.UNREACHED: "that no call or dispatch which runs reaches: left out",
}


@frozen
class Weighed:
    """An op as it was before any rewrite."""

    work: Work
    runs: RunCount
    shape: str
    function: str | None
    line: int

    @property
    def flops(self) -> int:
        return self.work.least * self.runs.counted

    @property
    def most_flops(self) -> int | None:
        if self.runs.most == 0:
            return 0
        if self.work.most is None or self.runs.most is None or self.work.problem:
            return None
        return self.work.most * self.runs.most


def weigh(ops: Sequence[Op]) -> dict[Op, Weighed]:
    facts = size_facts()
    works = {op: work for op in ops if (work := work_of(op, facts))}
    if not works:
        return {}
    runs = RunCounts(ops, facts)
    return {
        op: Weighed(work, runs.of(op), shape_of(op), runs.function_of(op), op.location.line)
        for op, work in works.items()
    }


def compute_of(weighed: Mapping[Op, Weighed], missed: Mapping[Op, NearestMiss | None]) -> Compute:
    """`missed` has the ops that are not covered."""
    kinds = {}
    for kind in KINDS:
        own = {op: weight for op, weight in weighed.items() if weight.work.kind == kind}
        covered = [weight for op, weight in own.items() if op not in missed]
        kinds[kind] = KindCompute(
            ops=sum(weight.runs.counted for weight in own.values()),
            covered=sum(weight.runs.counted for weight in covered),
            flops=sum(weight.flops for weight in own.values()),
            covered_flops=sum(weight.flops for weight in covered),
        )
    notes = Counter(note for weight in weighed.values() for note in _notes(weight))
    return Compute(
        flops=sum(kind.flops for kind in kinds.values()),
        covered_flops=sum(kind.covered_flops for kind in kinds.values()),
        kinds=kinds,
        least_flops=sum(weight.work.least * weight.runs.least for weight in weighed.values()),
        most_flops=_bound([weight.most_flops for weight in weighed.values()]),
        notes=tuple(
            Note(cause, ops, f"{plural(ops, 'op')} {words}")
            for (cause, words), ops in sorted(notes.items())
        ),
        uncovered=_ranked([(weight, missed[op]) for op, weight in weighed.items() if op in missed]),
    )


def _bound(parts: Sequence[int | None]) -> int | None:
    return None if None in parts else sum(filter(None, parts))


def _notes(weighed: Weighed) -> Iterator[tuple[str, str]]:
    """Each as its cause and its words."""
    yield from ((doubt.name.lower(), _DOUBTS[doubt]) for doubt in weighed.runs.doubts)
    if weighed.runs.counted == 0:
        return
    if weighed.work.problem:
        yield "not_counted", f"left out of the FLOPs: {weighed.work.problem}"
    elif weighed.work.least == 0 and weighed.work.most != 0:
        yield "no_least_size", "with a dynamic size that has no lower bound: left out of the FLOPs"
    elif weighed.work.least != weighed.work.most:
        yield "dynamic_size", "with a dynamic size: counted at the least size that is proved"


def _ranked(missed: Sequence[tuple[Weighed, NearestMiss | None]]) -> tuple[UncoveredCompute, ...]:
    rows: dict[object, UncoveredCompute] = {}
    for weighed, miss in missed:
        if weighed.runs.counted:
            key = weighed.shape, weighed.function, miss
            row = rows.get(key) or UncoveredCompute(
                weighed.work.kind, weighed.shape, weighed.function, 0, 0, 0, weighed.line, miss
            )
            rows[key] = evolve(
                row,
                ops=row.ops + weighed.runs.counted,
                flops=row.flops + weighed.flops,
                most_flops=_bound([row.most_flops, weighed.most_flops]),
            )
    return tuple(
        sorted(rows.values(), key=lambda row: (-row.flops, -(row.most_flops or 0), -row.ops))
    )
