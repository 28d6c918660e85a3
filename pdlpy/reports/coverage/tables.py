"""A coverage report for the terminal: the answer first, then what is left to cover."""

import io
import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pdlpy.reports.coverage.data import (
    PASSED_OVER,
    Coverage,
    ModelCoverage,
    PatternCoverage,
)
from pdlpy.reports.figures import bounds_text, percent, weight_text
from pdlpy.source import plural, printable

_UNCOVERED_ROWS = 8
_IDLE_NAMED = 4
_WORDS = ("phase", "pattern", "")  # the headings of columns with no numbers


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


def _patterns(report: Coverage) -> Iterator[str]:
    """One that has nothing to tell is only named."""
    idle = [p for p in report.patterns if p.never_used and not (p.matched or p.later_stage_op)]
    headings = "phase", "pattern", "priority", "matched", "applied", ""
    rows = [
        (p.phase, p.name, p.priority, p.matched, p.applied, _note(p))
        for p in report.patterns
        if p not in idle
    ]
    first = 0 if report.pattern_set.phases else 1
    if rows:
        yield from ("", *_table(headings[first:], (row[first:] for row in rows)))
    if idle:
        names = [pattern.name for pattern in idle[:_IDLE_NAMED]]
        more = f" and {len(idle) - _IDLE_NAMED:,} more; --format json has all" * (
            len(names) < len(idle)
        )
        yield from ("", f"{plural(len(idle), 'pattern')} never used: {', '.join(names)}{more}")


def _answer(model: ModelCoverage) -> str:
    compute, total = model.compute, model.compute.total
    if not total.ops:
        return f"{model.path}: no contraction, convolution or attention op runs."
    ops = f"{total.covered:,} of {plural(total.ops, 'op')}"
    if total.share is None:
        return f"{model.path}: {ops} covered, with no FLOPs that can be counted."
    flops = weight_text(compute.flops, compute.most_flops)
    return f"{model.path}: {percent(total.share)} of {flops} FLOPs covered, in {ops}."


def _caveats(model: ModelCoverage) -> Iterator[str]:
    compute = model.compute
    if model.failure:
        yield from ("", f"In {model.path}, {model.failure}.")
    elif not model.settled:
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
    lines = [_answer(model) for model in report.models]
    lines += [line for model in report.models for line in (*_uncovered(model), *_caveats(model))]
    lines += _patterns(report)
    for warning in report.stage_warnings:
        lines += ["", *textwrap.wrap(warning, 100, break_on_hyphens=False)]
    if skipped := report.pattern_set.skipped:
        lines += ["", f"Not counted, because they were skipped: {plural(len(skipped), 'rule')}"]
    if report.passed_over:
        lines += ["", f"{PASSED_OVER}: {', '.join(report.passed_over)}"]
    if report.errors:
        lines += ["", f"Not counted, because of errors: {', '.join(report.errors)}"]
    return "\n".join(map(printable, lines))
