"""Chooses the patterns to verify, and gathers their verdicts."""

import threading
from collections.abc import Callable
from functools import partial

from pdlpy.rules.rule import Assign, Create, Erase, PatternSet, Replace, Rule, all_actions
from pdlpy.source import PdlError, suggestion
from pdlpy.verifying.report import VerifyReport
from pdlpy.verifying.verdicts import verdict_on
from pdlpy.workers import perform

_z3_is_in_use = threading.Lock()  # all formulas are made in its one main context


def verify_patterns(
    patterns: PatternSet,
    only: str | None,
    seconds: float,
    jobs: int,
    progress: Callable[[int, int], None] | None,
) -> VerifyReport:
    if only is not None and only not in patterns.names:
        raise PdlError(f"{patterns.name} has no pattern '{only}'{suggestion(only, patterns.names)}")
    by_name: dict[str, list[Rule]] = {}
    for rule in sorted(patterns.rules, key=lambda one: one.location.offset):
        if only in (None, rule.name) and _rewrites(rule) and not rule.switched_off:
            by_name.setdefault(rule.name, []).append(rule)
    groups = list(by_name.values())
    tasks = [partial(verdict_on, rules, patterns.catalog, seconds) for rules in groups]
    found = {}
    if progress:
        progress(0, len(tasks))
    with _z3_is_in_use:
        for number, verdict in perform(tasks, min(jobs, len(tasks))):
            found[number] = verdict
            if progress:
                progress(len(found), len(tasks))
    verdicts = [found[number] for number in range(len(tasks))]
    asked = len(patterns.names) if only is None else 1
    return VerifyReport(tuple(verdicts), asked - len(verdicts))


def _rewrites(rule: Rule) -> bool:
    return any(
        isinstance(one, Create | Replace | Erase)
        or (isinstance(one, Assign) and one.value.uses_python)
        for one in all_actions(rule.actions)
    )
