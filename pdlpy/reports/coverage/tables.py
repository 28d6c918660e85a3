"""A coverage report as tables for the terminal."""

import io
import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pdlpy.reports.coverage.data import (
    COUNTING,
    PASSED_OVER,
    Coverage,
    ModelCoverage,
    PatternCoverage,
)
from pdlpy.reports.figures import bounds_text, flops_text, percent, weight_text
from pdlpy.source import plural, printable

_UNCOVERED_ROWS = 8
_WORDS = ("model", "kind", "phase", "pattern", "")  # the headings of columns with no numbers


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, justify="left" if heading in _WORDS else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    output = io.StringIO()
    # Names are folded only for a narrow terminal, never for a file or a pipe.
    width = max(80, shutil.get_terminal_size((1000, 0)).columns)
    Console(file=output, width=width, color_system=None, force_jupyter=False).print(table)
    return [line.rstrip() for line in output.getvalue().rstrip().split("\n")]


def _note(pattern: PatternCoverage) -> str:
    notes = ["veto"] * pattern.veto
    if pattern.later_stage_op:
        notes.append(f"only a later stage has {pattern.later_stage_op}")
    elif pattern.never_used:
        notes.append("never used")
    notes += [f"lost {count:,} to {name}" for name, count in pattern.lost_to.items()]
    return "; ".join(notes + [f"{pattern.refused:,} refused"] * bool(pattern.refused))


def _pattern_table(report: Coverage) -> list[str]:
    headings = "phase", "pattern", "priority", "matched", "applied", ""
    rows = [(p.phase, p.name, p.priority, p.matched, p.applied, _note(p)) for p in report.patterns]
    first = 0 if report.pattern_set.phases else 1
    return _table(headings[first:], (row[first:] for row in rows))


def _compute_rows(model: ModelCoverage) -> Iterator[Sequence[object]]:
    compute, total = model.compute, model.compute.total
    kinds = {name: kind for name, kind in compute.kinds.items() if kind.ops}
    flops = weight_text(compute.flops, compute.most_flops)
    label = next(iter(kinds)) if len(kinds) == 1 else "all"
    yield model.path, label, flops, percent(total.share), f"{total.covered:,} of {total.ops:,}"
    if len(kinds) == 1:
        return
    for name, kind in kinds.items():
        runs = f"{kind.covered:,} of {kind.ops:,}"
        yield (
            "",
            name,
            flops_text(kind.flops) if kind.flops or not kind.ops else flops,
            percent(kind.share),
            runs,
        )


def _caveats(model: ModelCoverage) -> Iterator[str]:
    compute = model.compute
    if not model.settled:
        yield from ("", f"Rewriting did not settle in {model.path}; its counts are cut short.")
    if compute.notes:
        proved = f" ({bounds_text(compute.least_flops, compute.most_flops)})"
        yield from ("", f"About the FLOPs of {model.path}{'' if compute.is_exact else proved}:")
        yield from (f"  {note.message}" for note in compute.notes)


def _uncovered(model: ModelCoverage) -> Iterator[str]:
    rows = model.compute.uncovered
    if rows:
        yield from ("", f"Uncovered in {model.path}, by FLOPs:")
    for row in rows[:_UNCOVERED_ROWS]:
        yield f"  {weight_text(row.flops, row.most_flops):>8}  {row.ops:>4} x {row.shape}"
        place = [f"in @{row.function}"] * bool(row.function) + [f"line {row.line}"] * bool(row.line)
        if place:
            yield f"{'':19}{', '.join(place)}"
        miss = row.nearest_miss
        why = f"{miss.pattern}: {miss.reason}" if miss else "no pattern is for such an op"
        yield f"{'':19}{why}"
    if rest := rows[_UNCOVERED_ROWS:]:
        yield f"  and {len(rest):,} more; --format html or json has all"


def render_tables(report: Coverage) -> str:
    compute = [row for model in report.models for row in _compute_rows(model)]
    lines = _table(("model", "kind", "FLOPs", "covered", "ops covered"), compute)
    lines += [line for model in report.models for line in _caveats(model)]
    lines += ["", *_pattern_table(report)]
    for warning in report.stage_warnings:
        lines += ["", *textwrap.wrap(warning, 100, break_on_hyphens=False)]
    matmuls = [
        (m.path, m.matmuls, m.covered, percent(m.share), percent(m.flops_share), m.dynamic)
        for m in report.models
    ]
    headings = "model", "matmuls as written", "covered", "by count", "by FLOPs", "dynamic"
    lines += ["", *_table(headings, matmuls)]
    lines += [line for model in report.models for line in _uncovered(model)]
    if skipped := report.pattern_set.skipped:
        lines += ["", f"Not counted, because they were skipped: {plural(len(skipped), 'rule')}"]
    if report.passed_over:
        lines += ["", f"{PASSED_OVER}: {', '.join(report.passed_over)}"]
    if report.errors:
        lines += ["", f"Not counted, because of errors: {', '.join(report.errors)}"]
    return "\n".join(map(printable, [*lines, "", *textwrap.wrap(COUNTING, 100)]))
