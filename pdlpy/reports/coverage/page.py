"""A coverage report as one self-contained HTML page."""

import os
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pdlpy.reports.coverage.data import COUNTING, PASSED_OVER, Coverage, PatternCoverage, added
from pdlpy.reports.coverage.precedence import MOST_PAIRS, precedence
from pdlpy.reports.figures import bounds_text, flops_text, percent, weight_text
from pdlpy.rules.meanings.work import KINDS
from pdlpy.source import Source, printable


class _Line(NamedTuple):
    number: int
    text: str
    patterns: list[PatternCoverage]  # those that begin here
    stopped: int  # runs of uncovered ops whose nearest miss fails here


def _listings(report: Coverage) -> dict[str, list[_Line]]:
    places = {rule.name: rule.location for rule in report.pattern_set.rules}
    sources: dict[str, Source] = {place.file: place.source for place in places.values()}
    beginning = defaultdict(list)
    for pattern in report.patterns:
        beginning[places[pattern.name].file, places[pattern.name].line].append(pattern)
    stopped = Counter[tuple[str, int]]()
    for row in (row for model in report.models for row in model.compute.uncovered):
        if miss := row.nearest_miss:
            stopped[miss.file, miss.line] += row.ops
    return {
        name: [
            _Line(number, text.expandtabs(4), beginning[name, number], stopped[name, number])
            for number, text in enumerate(
                re.split(r"\r\n?|\n", source.text[source.start :].rstrip()), 1
            )
        ]
        for name, source in sources.items()
    }


def render_page(report: Coverage) -> str:
    environment = Environment(
        loader=FileSystemLoader(os.path.dirname(__file__)),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {"percent": percent, "flops": flops_text, "count": "{:,}".format}
    environment.filters |= {"weight": weight_text, "bounds": bounds_text}
    rows, arcs = precedence(report)
    uncovered = [(model, row) for model in report.models for row in model.compute.uncovered]
    kinds = {kind: added(model.compute.kinds[kind] for model in report.models) for kind in KINDS}
    return environment.get_template("page.html").render(
        report=report,
        rules=report.pattern_set,
        total=added(kinds.values()),
        kinds={name: kind for name, kind in kinds.items() if kind.ops},
        counting=COUNTING,
        passed_over=PASSED_OVER,
        uncovered=sorted(uncovered, key=lambda found: -found[1].flops),
        rivals=rows,
        arcs=arcs,
        most_pairs=MOST_PAIRS,
        listings=_listings(report),
    )
