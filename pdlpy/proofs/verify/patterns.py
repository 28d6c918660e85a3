"""Chooses the patterns to verify, and gathers their verdicts."""

import threading
from collections.abc import Callable
from functools import partial

from pdlpy.dialects.registry import Catalog, all_shipped
from pdlpy.matcher.tree import root_names
from pdlpy.proofs.verify.report import VerifyReport
from pdlpy.proofs.verify.verdicts import verdict_on
from pdlpy.rules.refusals import calls_python
from pdlpy.rules.rule import Annotate, Create, Erase, PatternSet, Replace, Rule, all_actions
from pdlpy.rules.structure.tests import names_asked
from pdlpy.rules.terms import ROOT
from pdlpy.source import PdlError, suggestion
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
        if (
            only in (None, rule.name)
            and not rule.switched_off
            and _rewrites(rule, patterns.catalog)
        ):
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


def _rewrites(rule: Rule, catalog: Catalog) -> bool:
    """Whether it may change what the program computes."""
    return any(
        _sets_own_attribute(action, rule, catalog)
        if isinstance(action, Annotate)
        else isinstance(action, Create | Replace | Erase) or calls_python(action)
        for action in all_actions(rule.actions)
    )


def _sets_own_attribute(action: Annotate, rule: Rule, catalog: Catalog) -> bool:
    """MLIR lets any other attribute be dropped, so none has a bearing on an op's value."""
    name = names_asked(rule).get(action.op)
    names = [name] if name else root_names(rule) if action.op is ROOT else None
    if names is None:  # it may be any op, so those that have a value stand for all
        names = [name for name, definition in all_shipped() if definition.value]
    own = {key for name in names for key in catalog.find(name).attributes}
    keys = [key for key, _ in action.attributes]
    if action.passed_on or not all(key.constant for key in keys):
        return bool(own)
    return any(key.value in own for key in keys)
