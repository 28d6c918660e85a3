"""Measures coverage over many models, in parallel processes."""

from __future__ import annotations

import gc
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from attrs import define, evolve, field

from pdlpy import collector, files
from pdlpy.ir.module import Module
from pdlpy.ir.nodes import Op
from pdlpy.matcher.misses import Miss
from pdlpy.reports.coverage.compute import compute_of, weigh
from pdlpy.reports.coverage.data import Hits, ModelCoverage, NearestMiss, Uncovered
from pdlpy.reports.coverage.report import Report
from pdlpy.reports.outcomes import Outcome, Recorder, why_uncovered
from pdlpy.reports.shapes import shape_of, stored_shape
from pdlpy.rules.meanings.work import matmul_work
from pdlpy.rules.rule import PatternSet
from pdlpy.source import Location, PdlError, Source
from pdlpy.workers import perform

_BYTECODE = ".mlirbc"
_SUFFIXES = (".mlir", ".ir", _BYTECODE)
_TAKEN, _REFUSED = -2, -1  # as distances
_Read = Callable[[Source], Module]
_Task = Callable[[], ModelCoverage | str]


def survey(
    patterns: PatternSet,
    inputs: Iterable[files.Path | Module],
    read: _Read,
    reads_bytecode: bool,
    jobs: int,
    progress: Callable[[int, int], None] | None,
) -> Report:
    errors: dict[str, str] = {}
    unread: list[str] = []
    sources = list(dict.fromkeys(expand(inputs, reads_bytecode, errors, unread)))
    tasks: list[_Task] = [partial(_attempt, patterns, source, read) for source in sources]
    results: dict[int, ModelCoverage | str] = {}
    if progress:
        progress(0, len(tasks))
    for number, result in perform(tasks, min(jobs, len(tasks))):
        results[number] = result
        if progress:
            progress(len(results), len(tasks))
    models = []
    for number, source in enumerate(sources):
        if isinstance(result := results[number], str):
            errors[source if isinstance(source, str) else source.name] = result
        else:
            models.append(result)
    return Report(tuple(models), errors, patterns, tuple(dict.fromkeys(unread)))


def expand(
    inputs: Iterable[files.Path | Module],
    reads_bytecode: bool,
    errors: dict[str, str],
    unread: list[str],
) -> Iterator[str | Module]:
    """Each input, with a folder's models in its place. Problems go to `errors` and `unread`."""
    for given in inputs:
        if isinstance(given, Module):
            yield given
        elif os.path.isdir(given):
            found = sorted(_models_in(os.path.normpath(given), errors))
            if not reads_bytecode:
                unread += [path for path in found if path.endswith(_BYTECODE)]
                found = [path for path in found if not path.endswith(_BYTECODE)]
            if not found:
                kinds = ".mlir, .ir or .mlirbc" if reads_bytecode else ".mlir or .ir"
                errors[str(given)] = f"{given}: error: this folder has no {kinds} file"
            yield from found
        else:
            yield os.path.normpath(given)


def _models_in(folder: str, errors: dict[str, str]) -> Iterator[str]:
    def unreadable(error: OSError) -> None:
        errors[error.filename] = f"{error.filename}: error: {error.strerror}"

    seen = set()  # links are followed, and can form a cycle
    for parent, folders, names in os.walk(folder, onerror=unreadable, followlinks=True):
        if os.path.realpath(parent) in seen:
            folders.clear()
            continue
        seen.add(os.path.realpath(parent))
        folders.sort()
        yield from (os.path.join(parent, name) for name in names if name.endswith(_SUFFIXES))


def _attempt(patterns: PatternSet, source: str | Module, read: _Read) -> ModelCoverage | str:
    if not gc.isenabled():
        gc.collect()  # a module is full of cycles, so the last one would stay in memory
    try:
        with collector.paused():
            if isinstance(source, str):
                source = read(files.read_source(source))
            return _measure(patterns, source)
    except PdlError as error:
        return str(error) if error.location else f"error: {error}"


class _Matmul(NamedTuple):
    shape: str
    flops: int | None


class _Distant(NamedTuple):
    """A miss, and how far off it is. A veto or a refusal is nearer than any failed test."""

    distance: float
    miss: NearestMiss


def _measure(patterns: PatternSet, module: Module) -> ModelCoverage:
    ops = list(module.walk())
    weighed = weigh(ops)
    counted = ((op, matmul_work(op)) for op in ops)
    matmuls = {op: _Matmul(stored_shape(op), work.flops) for op, work in counted if work}
    recorder = Recorder(patterns)
    shapes = {op: shape for op, (shape, _) in matmuls.items()}
    tallies: dict[str, _Tally] = defaultdict(_Tally)
    misses: dict[Op, list[_Distant]] = defaultdict(list)  # the nearest of each phase
    matched: set[Op] = set()

    def left_over() -> list[Op]:
        return [op for op in {**matmuls, **weighed} if not recorder.covers(op)]

    def after_phase() -> None:
        matched.update(op for op, outcome in recorder.outcomes.items() if outcome.matched)
        _count(recorder.outcomes, shapes, tallies, recorder.is_undone)
        for op in left_over():
            if found := _nearest_miss(recorder, op):
                misses[op].append(found)

    recorder.after_phase = after_phase
    result = recorder.run(module)
    missed = {op: _nearest_of(misses[op]) for op in left_over()}
    uncovered: dict[tuple[str, NearestMiss | None], Uncovered] = {}
    for op, (shape, cost) in matmuls.items():
        if op in missed:
            miss = missed[op]
            row = uncovered.get((shape, miss)) or Uncovered(shape, 0, 0, op.location.line, miss)
            total = None if cost is None else cost + (row.flops or 0)
            uncovered[shape, miss] = evolve(row, count=row.count + 1, flops=total)
    rows = sorted(uncovered.values(), key=lambda row: (-(row.flops or 0), -row.count))
    total_flops = sum(cost or 0 for _, cost in matmuls.values())
    names = {op.name for op in matched}
    passed = (op for op in ops if op not in matched and (op in missed or op.name in names))
    return ModelCoverage(
        path=module.name,
        matmuls=len(matmuls),
        covered=len(matmuls) - sum(row.count for row in rows),
        dynamic=sum(cost is None for _, cost in matmuls.values()),
        flops=total_flops,
        covered_flops=total_flops - sum(row.flops or 0 for row in rows),
        settled=result.settled,
        uncovered=tuple(rows),
        patterns={name: tallies[name].hits(recorder.covers) for name in sorted(tallies)},
        compute=compute_of(weighed, missed),
        op_names=frozenset(op.name for op in ops),
        failure=None if result.cycle else result.failure,
        shapes=frozenset(name(op) for op in passed for name in (shape_of, stored_shape)),
    )


def _nearest_of(misses: Sequence[_Distant]) -> NearestMiss | None:
    return min(misses, key=lambda distant: distant.distance).miss if misses else None


def _nearest_miss(recorder: Recorder, op: Op) -> _Distant | None:
    if taker := recorder.taker(op):
        return _distant(_TAKEN, taker.name, f"it {why_uncovered(taker)}", taker.location)
    outcome = recorder.outcomes.get(op) or Outcome()
    for name, reason in outcome.refused.items():
        place = outcome.matched[name].location
        return _distant(_REFUSED, name, f"its rewrite is refused: {reason}", place)
    distances: list[float] = []

    def nearest(ranked: list[Miss]) -> list[Miss]:
        distances.extend(miss.distance for miss in ranked[:1])
        return ranked[:1]

    for name, failures in recorder.misses(op, nearest) or ():
        reason = "; ".join(failure.reason for failure in failures)
        return _distant(distances[0], name, reason, failures[0].location)
    return None


def _distant(distance: float, pattern: str, reason: str, place: Location) -> _Distant:
    return _Distant(distance, NearestMiss(pattern, reason, place.file, place.line))


@define
class _Tally:
    """One pattern's hits so far. Which of them cover their ops is known after the last phase."""

    matched: Counter[str] = field(factory=Counter)
    won: dict[Op, str] = field(factory=dict)  # each with its shape
    lost_to: Counter[str] = field(factory=Counter)
    refused: int = 0

    def hits(self, is_covered: Callable[[Op], bool]) -> Hits:
        covered = Counter(shape for op, shape in self.won.items() if is_covered(op))
        return Hits(
            matched=_sorted(self.matched),
            applied=_sorted(Counter(self.won.values())),
            lost_to=_sorted(self.lost_to),
            refused=self.refused,
            covered=_sorted(covered),
        )


def _count(
    outcomes: Mapping[Op, Outcome],
    shapes: Mapping[Op, str],
    tallies: Mapping[str, _Tally],
    is_undone: bool,
) -> None:
    for op, outcome in outcomes.items():
        taker = outcome.winner.name if outcome.winner else outcome.erased_by
        for name, rule in outcome.matched.items():
            shape = shapes.get(op) or (shape_of if rule.graph.root_meaning else stored_shape)(op)
            tally = tallies[name]
            tally.matched[shape] += 1
            if outcome.winner and name == taker:
                tally.won |= {} if is_undone else {op: shape}
            elif name in outcome.refused:
                tally.refused += 1
            elif taker:
                tally.lost_to[taker] += 1


def _sorted(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items()))
