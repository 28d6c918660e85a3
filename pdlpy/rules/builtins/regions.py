"""What is inside an op's regions."""

from collections.abc import Callable
from typing import Any

from pdlpy.analysis.canonical_body.notation import Outline, parse_outline
from pdlpy.analysis.canonical_body.tracing import Traced, Untraced, trace
from pdlpy.dialects.registry import definition_named
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Op
from pdlpy.rules.builtins.lists import item, not_negative
from pdlpy.rules.model import ANY_KEY, Builtin, Reach, Unproved, Wording
from pdlpy.rules.solver.models import never, perhaps_unproved, uninterpreted
from pdlpy.rules.sorts import ATTR, INT, OP, STRS, VALUE, Sort

A_BODY = Sort("body", "a body", Outline, parse=parse_outline)


def _of_traced(function: Callable[..., Any]) -> Callable[..., Any]:
    def evaluate(op: Op, *others: Any) -> Any:
        found: Traced | Untraced = trace(op)
        return Unproved(found.cause) if isinstance(found, Untraced) else function(found, *others)

    return evaluate


def _count_inside(op: Op, names: tuple[str, ...], wanted: Attribute) -> int | Unproved | None:
    if wanted.kind != "dictionary":
        return None
    found = trace(op)
    if isinstance(found, Untraced):
        return Unproved(found.cause)
    named = (step for step in found.outline.steps() if not names or step.name in names)
    return sum(step.has(wanted.value, definition_named(step.name, op)) for step in named)


BODY = Builtin(
    "body",
    [OP],
    A_BODY,
    _of_traced(lambda traced: traced.outline),
    reach=Reach.FACTS,
    model=uninterpreted(absent=never, unproved=perhaps_unproved),
    wording=Wording("body", noun="the body", distance=2),
    keys=ANY_KEY,
)
CAPTURED = Builtin(
    "captured",
    [OP, INT],
    VALUE,
    _of_traced(lambda traced, index: item(traced.captured, index)),
    reach=Reach.FACTS,
    wording=Wording("captured", noun="the outer value {} in the body"),
)
COUNT_INSIDE = Builtin(
    "count_inside",
    [OP, STRS, ATTR],
    INT,
    _count_inside,
    reach=Reach.FACTS,
    model=uninterpreted(unproved=perhaps_unproved),
    implies=not_negative,
    keys=ANY_KEY,
)
