"""Finds a requirement that a match does not meet, and shows the values that its reason quotes."""

from typing import Any

from pdlpy.analysis.sizes.intervals import LARGEST, Size
from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.places import value_name
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.environment import Environment
from pdlpy.rules.model import Unproved
from pdlpy.rules.printer import Prose
from pdlpy.rules.rule import Reason, Rule, Test
from pdlpy.source import shorten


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
        words = "".join(
            _shown(piece.value) if piece.constant else printer.text(piece) for piece in pieces
        )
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


def shown(value: Any) -> str:
    match value:
        case None:
            return "absent"
        case Unproved():
            return "unknown"
        case Size():
            return "dynamic"
        case bool():
            return str(value).lower()
        case Value():
            return value_name(value)
        case Op():
            return value.name
        case Attribute() if value.text[0] == "#" and (case := string_of(value)):
            return case
        case tuple():
            return shorten(f"[{', '.join(map(shown, value))}]", 80)
    return shorten(str(value), 80)


def known(size: Size) -> str:
    facts = [f"at least {size.low}"] * (size.low > 0)
    facts += [f"at most {size.high}"] * (size.high < LARGEST // 2)
    facts += [f"a multiple of {size.step}"] * (size.step > 1)
    return f" (only that it is {', '.join(facts)})" if facts else ""
