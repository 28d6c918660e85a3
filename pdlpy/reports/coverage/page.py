"""A coverage report as one self-contained HTML page."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pdlpy.proofs.smt.overlap import Overlaps
from pdlpy.proofs.smt.prover import Pattern, Proofs, live_patterns
from pdlpy.records import frozen
from pdlpy.reports.coverage.data import COUNTING, PASSED_OVER, Coverage, PatternCoverage, added
from pdlpy.reports.figures import bounds_text, flops_text, percent, weight_text
from pdlpy.rules.meanings.work import KINDS
from pdlpy.rules.rule import PatternSet
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.source import LINE_END, Source, printable

MOST_PAIRS = 200
_SECONDS_PER_PAIR = 1.0


class Arc(NamedTuple):
    """`winner` and `loser` are rows of the picture. `ops` is how often it happened."""

    winner: int
    loser: int
    ops: int


def _possible_rivals(phase: PatternSet) -> Iterator[tuple[Pattern, Pattern]]:
    patterns = list(live_patterns(phase).values())
    overlaps = Overlaps(patterns)
    return ((r, p) for p in patterns for r in overlaps.rivals(p) if r.priority > p.priority)


def _rival_pairs(report: Coverage) -> Iterator[tuple[str, str]]:
    """Patterns that can match one op, whether or not the models have such an op."""
    proofs = Proofs(_SECONDS_PER_PAIR, report.pattern_set.catalog)
    pairs = (pair for phase in report.pattern_set.by_phase for pair in _possible_rivals(phase))
    for winner, loser in islice(pairs, MOST_PAIRS):
        with suppress(UndecidedError):
            if proofs.can_match([winner.as_written, loser.as_written]):
                yield winner.name, loser.name


def precedence(report: Coverage) -> tuple[list[PatternCoverage], list[Arc]]:
    import networkx

    seen = {(winner, p.name): n for p in report.patterns for winner, n in p.lost_to.items()}
    pairs = dict(
        islice((seen | {p: seen.get(p, 0) for p in _rival_pairs(report)}).items(), MOST_PAIRS)
    )
    # Rivals stand next to each other, so that the arcs of unrelated patterns do not cross.
    groups = networkx.connected_components(networkx.Graph(list(pairs)))
    rank = {pattern.name: position for position, pattern in enumerate(report.patterns)}
    ordered = sorted(sorted(rank[name] for name in group) for group in groups)
    rows = [report.patterns[position] for group in ordered for position in group]
    row_of = {pattern.name: row for row, pattern in enumerate(rows)}
    return rows, [Arc(row_of[winner], row_of[loser], n) for (winner, loser), n in pairs.items()]


@frozen
class _SourceLine:
    number: int
    text: str
    patterns: list[PatternCoverage]  # those that begin here
    stopped: int  # runs of uncovered ops whose nearest miss fails here


def _listings(report: Coverage) -> dict[str, list[_SourceLine]]:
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
            _SourceLine(number, text.expandtabs(4), beginning[name, number], stopped[name, number])
            for number, text in enumerate(LINE_END.split(source.text[source.start :].rstrip()), 1)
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
