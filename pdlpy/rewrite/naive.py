"""The reference driver: after each rewrite, every rule is tried at every op again.

Of all matches in the module, the one of the highest priority goes first, and of those the latest
in the text. If its rewrite is refused, the next match is tried. A final refusal leaves that op to
no other pattern. A root that outlives its rewrite, as when it is annotated, is *claimed*: it is
not tried again. The run ends when every match that is left is refused.

It is quadratic, and only tests run it. It states what the worklist driver must do.
"""

from pdlpy.ir.module import Module
from pdlpy.ir.order import nested_position
from pdlpy.matcher.naive import matches_at, reader
from pdlpy.rewrite.commit import commit
from pdlpy.rewrite.legality.checker import Checker
from pdlpy.rewrite.log import Log
from pdlpy.rewrite.perform import Planner
from pdlpy.rewrite.refusal import FinalRefusalError, RefusedError
from pdlpy.rewrite.result import Result
from pdlpy.rules.rule import PatternSet


def run_phase(patterns: PatternSet, module: Module, log: Log) -> Result:
    planner, checker = Planner(reader), Checker(settles=False)
    while True:
        later_first = sorted(module.walk(), key=nested_position, reverse=True)
        log.budget.allow_for(len(later_first))
        found = {op: matches_at(op, patterns.rules) for op in later_first if op not in log.claimed}
        for op in later_first:
            log.refused.pop(op, None)
        waiting = [match for matches in found.values() for match in matches]
        for match in sorted(waiting, key=lambda match: -match.rule.priority):
            if match.op not in found:
                continue
            try:
                plan = planner.plan(match)
                checker.check(match, plan)
                break
            except RefusedError as refusal:
                log.refuse(match, refusal)
                if isinstance(refusal, FinalRefusalError):
                    del found[match.op]
        else:
            return log.result()
        if log.budget.is_spent:
            return log.result(unsettled=match)
        log.accept(match, plan, found[match.op])
        changes = commit(plan)
        checker.follow(match.rule, plan, changes)
        log.committed(match, plan, changes)
