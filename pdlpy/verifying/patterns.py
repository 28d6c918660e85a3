"""Chooses the patterns to verify, and gathers their verdicts."""

import threading
from collections.abc import Callable

from pdlpy.rules.rule import Assign, Create, Erase, PatternSet, Replace, Rule, all_actions
from pdlpy.source import PdlError, suggestion
from pdlpy.verifying.report import VerifyReport
from pdlpy.verifying.verdicts import verdict_on

_z3_is_in_use = threading.Lock()  # all formulas are made in its one main context


def verify_patterns(
    patterns: PatternSet,
    only: str | None,
    seconds: float,
    progress: Callable[[int, int], None] | None,
) -> VerifyReport:
    if only is not None and only not in patterns.names:
        raise PdlError(f"{patterns.name} has no pattern '{only}'{suggestion(only, patterns.names)}")
    by_name: dict[str, list[Rule]] = {}
    for rule in sorted(patterns.rules, key=lambda one: one.location.offset):
        if only in (None, rule.name) and _rewrites(rule) and not rule.switched_off:
            by_name.setdefault(rule.name, []).append(rule)
    verdicts = []
    with _z3_is_in_use:
        for done, rules in enumerate(by_name.values()):
            if progress:
                progress(done, len(by_name))
            verdicts.append(verdict_on(rules, patterns.catalog, seconds))
    asked = len(patterns.names) if only is None else 1
    return VerifyReport(tuple(verdicts), asked - len(verdicts))


def _rewrites(rule: Rule) -> bool:
    return any(
        isinstance(one, Create | Replace | Erase)
        or (isinstance(one, Assign) and one.value.uses_python)
        for one in all_actions(rule.actions)
    )
