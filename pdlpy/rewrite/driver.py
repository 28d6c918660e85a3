"""The greedy driver: pop, match, plan, check, commit, requeue, until nothing is left to apply.

Invariant: between two turns of the loop the module is whole, and valid as far as its ops'
definitions say. Planning only records what a rewrite would do, and checking only reads that
record, so a refusal has nothing to undo. The commit cannot fail.

`naive.py` says what a run does. This does the same, but after a rewrite it matches again only
the ops that could have noticed. With `addi(x, 0) -> x` and `muli(x, 1) -> x`:

    %a = arith.addi %x, %zero     turn 2: %a gives way to %x, and the return is looked at again
    %b = arith.muli %a, %one      turn 1, since it is later: %b gives way to %a
    return %b
"""

from collections.abc import Callable

from pdlpy import collector
from pdlpy.ir.module import Module
from pdlpy.rewrite.commit import commit
from pdlpy.rewrite.legality.checker import Checker
from pdlpy.rewrite.log import Budget, Log
from pdlpy.rewrite.perform import Planner
from pdlpy.rewrite.refusal import FinalRefusalError, RefusedError
from pdlpy.rewrite.result import Observer, Result, joined
from pdlpy.rewrite.worklist import Worklist
from pdlpy.rules.rule import PatternSet


def run_phase(patterns: PatternSet, module: Module, log: Log) -> Result:
    worklist, checker = Worklist(patterns, module, log), Checker()
    planner = patterns.derived(Planner.for_rules)
    while entry := worklist.pop():
        for match in worklist.match(entry):
            try:
                plan = planner.plan(match)
                checker.check(match, plan)
            except RefusedError as refusal:
                log.refuse(match, refusal)
                if isinstance(refusal, FinalRefusalError):
                    break
                continue
            if log.observer.has_seen_enough:
                return log.stopped(patterns.phase)
            if log.budget.is_spent:
                return log.result(unsettled=match)
            log.observer.turn(entry.priority)
            log.accept(match, plan, entry.matches)
            changes = commit(plan, worklist.can_delay_move)
            checker.follow(match.rule, plan, changes)
            log.committed(match, plan, changes)
            worklist.requeue(plan, changes)
            break
    return log.result()


def run(
    patterns: PatternSet,
    module: Module,
    max_rewrites: int | None = None,
    observer: Observer | None = None,
    run_phase: Callable[[PatternSet, Module, Log], Result] = run_phase,
) -> Result:
    """Nothing but the IR goes from one phase to the next. One that does not settle is the last."""
    budget, observer = Budget(max_rewrites), observer or Observer()
    results: list[Result] = []
    with collector.paused():
        for phase in patterns.by_phase:
            observer.starting(phase)
            log = Log(module, budget, observer)
            if phase.conversion:
                from pdlpy.rewrite.conversion.driver import convert

                results.append(convert(phase, phase.conversion, module, log))
            else:
                results.append(run_phase(phase, module, log))
            observer.finished(results[-1])
            if not results[-1].settled:
                break
    return joined(results)
