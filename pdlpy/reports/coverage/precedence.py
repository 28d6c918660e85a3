"""Which pattern takes precedence over which, laid out as arcs beside a list."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from pdlpy.proofs.smt.overlap import Overlaps
from pdlpy.proofs.smt.prover import Pattern, Proofs, live_patterns
from pdlpy.reports.coverage.data import Coverage, PatternCoverage
from pdlpy.rules.rule import PatternSet
from pdlpy.rules.solver.formulas import UndecidedError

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
