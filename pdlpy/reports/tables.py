"""A coverage report as tables for the terminal."""

import io
import shutil
import textwrap
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pdlpy.reports.coverage import COUNTING, PASSED_OVER, Coverage, PatternCoverage
from pdlpy.reports.figures import flops_text, percent
from pdlpy.source import plural, printable

_UNCOVERED_ROWS = 8
_NUMBERS = (
    "priority",
    "matched",
    "applied",
    "matmuls",
    "covered",
    "by count",
    "by FLOPs",
    "dynamic",
)


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(
            heading, justify="right" if heading in _NUMBERS else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    return table


def _note(pattern: PatternCoverage) -> str:
    notes = ["never used"] * pattern.never_used
    notes += [f"lost {count:,} to {name}" for name, count in pattern.lost_to.items()]
    return "; ".join(notes + [f"{pattern.refused:,} refused"] * bool(pattern.refused))


def render_tables(report: Coverage) -> str:
    output = io.StringIO()
    # Names are folded only for a narrow terminal, never for a file or a pipe.
    width = max(80, shutil.get_terminal_size((1000, 0)).columns)
    console = Console(file=output, width=width, color_system=None, force_jupyter=False)
    patterns = [(p.name, p.priority, p.matched, p.applied, _note(p)) for p in report.patterns]
    console.print(_table(("pattern", *_NUMBERS[:3], ""), patterns), "")
    models = [
        (m.path, m.matmuls, m.covered, percent(m.share), percent(m.flops_share), m.dynamic)
        for m in report.models
    ]
    console.print(_table(("model", *_NUMBERS[3:]), models))
    lines = [line.rstrip() for line in output.getvalue().rstrip().split("\n")]
    for model in report.models:
        if not model.settled:
            lines += ["", f"Rewriting did not settle in {model.path}; its counts are cut short."]
        if model.uncovered:
            lines += ["", f"Uncovered in {model.path}, by FLOPs:"]
        for row in model.uncovered[:_UNCOVERED_ROWS]:
            place = f"  (line {row.line})" if row.line else ""
            lines.append(f"  {flops_text(row.flops):>8}  {row.count:>4} x {row.shape}{place}")
            miss = row.nearest_miss
            why = f"{miss.pattern}: {miss.reason}" if miss else "no pattern is for such an op"
            lines.append(f"{'':19}{why}")
        if rest := model.uncovered[_UNCOVERED_ROWS:]:
            lines.append(f"  and {plural(len(rest), 'more shape')}; --format html or json has all")
    if skipped := report.pattern_set.skipped:
        lines += ["", f"Not counted, because they were skipped: {plural(len(skipped), 'rule')}"]
    if report.passed_over:
        lines += ["", f"{PASSED_OVER}: {', '.join(report.passed_over)}"]
    if report.errors:
        lines += ["", f"Not counted, because of errors: {', '.join(report.errors)}"]
    return "\n".join(map(printable, [*lines, "", *textwrap.wrap(COUNTING, 100)]))
