"""Runs the shares of a module side by side, and makes of their reports the outcome of one run.

Shares that cannot see each other are rewritten alike in any order, but for the names of new values,
which come from one counter. One process would always take the better of the turns that the shares
have next, so its order is the merge of their lists of turns:

    share 0   priority 2 at line 3, priority 1 at line 5       %pdl_0, %pdl_2
    share 1   priority 1 at line 9                             %pdl_1
"""

import gc
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from heapq import merge
from itertools import count, repeat
from typing import TypeVar

from pdlpy import workers
from pdlpy.ir.fresh_names import first_fresh_number, with_real_names
from pdlpy.ir.kinds import FindKind
from pdlpy.ir.sealing import SealedError
from pdlpy.rewrite.log import Budget
from pdlpy.rewrite.outcome import Notice, Outcome, Step
from pdlpy.rewrite.parallel.cuts import Cuts
from pdlpy.rewrite.parallel.share import DoubtError, Report, Share, rewrite
from pdlpy.rules.builtins.libraries.cleanup import DEAD_SYMBOLS
from pdlpy.rules.builtins.symbols import CALL
from pdlpy.rules.rule import Create, PatternSet, Rule, all_actions, outlines
from pdlpy.rules.terms import subterms
from pdlpy.source import PdlError, Source, require_text

_Answer = TypeVar("_Answer")


def run_in_shares(
    patterns: PatternSet, source: Source, cuts: Cuts, find_kind: FindKind, max_rewrites: int | None
) -> Outcome | None:
    """None if one process has to do it."""
    # A Python function may do anything, so it must not run twice, nor in another process.
    if patterns.has_python_functions or patterns.derived(_need_the_symbol_table):
        return None
    require_text(source)
    readers = [partial(Share, source, cuts, n, find_kind) for n in range(len(cuts.edges) - 1)]
    # An OSError means that the system has no process to spare. The workers take a while to end,
    # so this one waits for that last.
    with suppress(DoubtError, OSError), ExitStack() as ending:
        work = partial(rewrite, patterns=patterns, max_rewrites=max_rewrites)
        reports = _side_by_side(work, readers, ending)
        _check_limit(reports, max_rewrites, cuts)
        if any(report.found_uses for report in reports):
            # One process finds all uses at once, and may then stop at an op that it cannot read.
            rest = [read for read, report in zip(readers, reports) if not report.found_uses]
            _side_by_side(lambda share: share.document.find_uses(), rest, ending)
        return _outcome(source, cuts, reports)
    gc.collect()  # this process's share, before it reads the whole
    return None


def _need_the_symbol_table(rules: Sequence[Rule]) -> bool:
    """Such a rule would only end in a SealedError, after wasted work."""
    tests = subterms(test.term for rule in rules for test in rule.tests)
    return any(term.builtin is DEAD_SYMBOLS for term in tests) or any(
        outlines(action) or (isinstance(action, Create) and action.name.value == CALL)
        for rule in rules
        for action in all_actions(rule.actions)
    )


def _side_by_side(
    work: Callable[[Share], _Answer], readers: Sequence[Callable[[], Share]], ending: ExitStack
) -> list[_Answer]:
    """This process takes the first share itself."""

    def task(read: Callable[[], Share]) -> _Answer:
        try:
            return work(read())
        except (PdlError, SealedError):
            raise DoubtError from None

    tasks = [partial(task, read) for read in readers]
    results = ending.enter_context(workers.started(tasks[1:], len(tasks)))
    own = [first() for first in tasks[:1]]
    others = dict(results)
    return [*own, *(others[number] for number in range(len(others)))]


def _check_limit(reports: Sequence[Report], max_rewrites: int | None, cuts: Cuts) -> None:
    budget = Budget(max_rewrites)
    budget.allow_for(sum(report.ops for report in reports) + cuts.in_module)
    for report in reports:
        budget.spend(report.new_ops, rewrites=len(report.turns))
    if budget.is_spent:
        raise DoubtError


def _in_order(reports: Sequence[Report]) -> Iterator[tuple[object, int, Step, int, int]]:
    """Each turn, with its share, its step, and the names given before and after it."""
    return merge(
        *(
            zip(report.turns, repeat(number), report.steps, report.names, report.names[1:])
            for number, report in enumerate(reports)
        )
    )


def _outcome(source: Source, cuts: Cuts, reports: Sequence[Report]) -> Outcome:
    has_new_names = any(report.names[-1] for report in reports)
    fresh = map(str, count(first_fresh_number(source.text) if has_new_names else 0))
    numbers: list[list[str]] = [[] for _ in reports]
    steps = []
    for _, share, step, before, after in _in_order(reports):
        steps.append(step)
        for _ in range(after - before):
            numbers[share].append(next(fresh))
    pieces, ties, refused = [source.text[: cuts.edges[0]]], [], []
    for report, own in zip(reports, numbers):
        pieces.append(with_real_names(report.text, own) if own else report.text)
        ties += [Notice(source.locate(at), message) for at, message in report.ties]
        refused += [
            Notice(source.locate(at), with_real_names(message, own))
            for at, message in report.refused
        ]
    pieces.append(source.text[cuts.edges[-1] :])
    return Outcome(source.name, pieces.copy, Counter(steps), tuple(ties), tuple(refused), True)
