"""Finds a requirement that a match does not meet, and words a test that has its own reason."""

from typing import Any

from pdlpy.analysis.sizes.intervals import Size
from pdlpy.matcher.evaluate import Environment, evaluate
from pdlpy.matcher.values import known, shown
from pdlpy.rules.prose import Prose
from pdlpy.rules.rule import Reason, Rule, Test


def first_unmet(rule: Rule, env: Environment) -> Test | None:
    return next((test for test in rule.requires if evaluate(test.term, env) is not True), None)


def why_unmet(rule: Rule, test: Test, env: Environment | None) -> str:
    """With no `env`, what depends on the op is named instead of shown."""
    printer = Prose(rule.bindings, rule.variable_names)
    reason = test.reason or Reason(())
    if not reason.pieces:
        words = f"`{printer.text(test.term)}` is not proved"
    elif env is None:
        pieces = reason.pieces
        words = "".join(_shown(one.value) if one.constant else printer.text(one) for one in pieces)
    else:
        words = worded(reason, env)
    constraint = reason.constraint or test.via
    return f"{constraint}: {words}" if constraint else words


def worded(reason: Reason, env: Environment) -> str:
    return "".join(_shown(evaluate(piece, env)) for piece in reason.pieces)


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        value = float(f"{value:.7g}")  # an f32's 0.04 is not shown as 0.03999999910593033
    return shown(value) + (known(value) if isinstance(value, Size) else "")
