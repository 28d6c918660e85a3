"""Rewrites the functions and executables of one module in several processes.

Invariant: the outcome is that of one process, byte for byte. All of this is speculation: wherever
that is not certain, the work is dropped, and one process does it all. So a wrong guess costs time
and never a result, and each error is reported by the ordinary run.

    #map = ...            head      `cuts` guesses from the lines alone where to cut.
    module {
      func.func @a ...    share 0   `share` reads the head, one share and the tail as a module,
      func.func @b ...    share 1   checks the guess, and runs the ordinary driver on it.
    }                     tail
                                    `merge` puts the shares' rewrites in the order of one process.
"""

from pdlpy import workers
from pdlpy.ir.kinds import FindKind
from pdlpy.ir.module import read_module
from pdlpy.rewrite import driver
from pdlpy.rewrite.outcome import Outcome, outcome_of
from pdlpy.rewrite.parallel.cuts import guess_cuts
from pdlpy.rules.rule import PatternSet
from pdlpy.source import Source


def run(
    patterns: PatternSet, source: Source, find_kind: FindKind, max_rewrites: int | None, jobs: int
) -> Outcome:
    """Reads and rewrites a text, in at most `jobs` processes."""
    if jobs > 1 and workers.can_fork() and (cuts := guess_cuts(source, find_kind, jobs)):
        from pdlpy.rewrite.parallel.merge import run_in_shares

        if outcome := run_in_shares(patterns, source, cuts, find_kind, max_rewrites):
            return outcome
    module = read_module(source, find_kind)
    return outcome_of(module, driver.run(patterns, module, max_rewrites))
