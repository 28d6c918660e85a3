"""The driver of a conversion. It visits each op once, from the last to the first.

Invariant: the module is valid after each step, since casts stand between old values and new ones.
And a conversion that fails is undone, so the caller sees all of it or none.

1. Patterns. Users go before definers, so a pattern finds its operands' ops as they were written.
2. Survey. Which of the other ops can just take the new types, and which are left?
3. Commit. Those ops are retyped, and the casts cancel. The file's own take the place of the rest.
"""

from collections.abc import Iterable, Sequence

from attrs import evolve

from pdlpy.dialects.registry import definition_of
from pdlpy.ir.module import Module, document_of
from pdlpy.ir.nodes import Op
from pdlpy.matcher.tree import Match, Matcher
from pdlpy.rewrite.commit import Changes, commit
from pdlpy.rewrite.conversion.commit import Transaction
from pdlpy.rewrite.conversion.survey import Survey
from pdlpy.rewrite.legality.checker import Checker
from pdlpy.rewrite.log import Log
from pdlpy.rewrite.perform import Planner
from pdlpy.rewrite.refusal import FinalRefusalError, RefusedError
from pdlpy.rewrite.result import Observer, Result
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.rule import Conversion, PatternSet


def convert(patterns: PatternSet, conversion: Conversion, module: Module, log: Log) -> Result:
    document = document_of(module)
    with Transaction(document, conversion) as transaction:
        survey, ops = Survey(conversion), _written_out(module.walk())
        log.budget.allow_for(len(ops))
        planner = patterns.derived(Planner.for_rules)
        unsettled = _rewrite(ops, patterns.derived(Matcher), planner, survey, log)
        if log.observer.has_seen_enough and (unsettled or log.observer.stops_before_retyping):
            transaction.keep()  # with its casts
            return log.stopped(conversion.name)
        if unsettled:
            return _undone(log.result(unsettled))
        retypings, left = survey.run(_written_out(document.walk()))
        if left and not conversion.is_partial:
            failed = evolve(log.result(), stop_reason="unconverted", left=left)
            return _undone(evolve(failed, unsettled_phase=conversion.name))
        log.observer.retyping(list(retypings))
        casts = transaction.commit(retypings)
        of_casts = Log(module, log.budget, Observer())
        _rewrite(casts, Matcher(conversion.casts), planner, None, of_casts)
        transaction.keep()
    result = log.result()
    refused = (*result.refused, *of_casts.result().refused)
    counts = {conversion.name: len(retypings)} if retypings else {}
    return evolve(result, refused=refused, left=left, retyped=counts)


def _written_out(ops: Iterable[Op]) -> list[Op]:
    """The body of a named linalg op follows from its types, so it is no one else's to convert."""
    return [op for op in ops if op.parent is None or definition_of(op.parent).body is None]


def _undone(result: Result) -> Result:
    return evolve(result, applied=(), ties=())


def _rewrite(
    ops: Sequence[Op], matcher: Matcher, planner: Planner, survey: Survey | None, log: Log
) -> Match | None:
    """A new op gets a turn if it needs converting too. Returns the match that was one too many."""
    pending, checker, roots = list(ops), Checker(), matcher.root_names
    while pending:
        op = pending.pop()
        if op.erased or (roots is not None and op.name not in roots):
            continue
        matches = matcher.matches(op, size_facts())
        if matches:
            log.observer.matched(matches)
        for match in matches:
            if survey and (log.budget.is_spent or log.observer.has_seen_enough):
                return match
            try:
                changes = _take(match, matches, planner, checker, log)
            except RefusedError as refusal:
                log.refuse(match, refusal)
                if isinstance(refusal, FinalRefusalError):
                    break
                continue
            pending += (
                filter(survey.needs_converting, _written_out(changes.created)) if survey else ()
            )
            break
    return None


def _take(
    match: Match, matches: Sequence[Match], planner: Planner, checker: Checker, log: Log
) -> Changes:
    plan = planner.plan(match)
    checker.check(match, plan)
    log.accept(match, plan, matches)
    changes = commit(plan)
    checker.follow(match.rule, plan, changes)
    log.committed(match, plan, changes)
    return changes
