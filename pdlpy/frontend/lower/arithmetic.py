"""Lowers a chain of operators, such as `a * b + 1`."""

from collections.abc import Callable

from pdlpy import limits
from pdlpy.frontend import syntax
from pdlpy.frontend.lower import truncation
from pdlpy.frontend.lower.scope import Scope, blaming
from pdlpy.frontend.syntax import MEANT
from pdlpy.rules.arithmetic import OPERATORS, check_operand, compute, is_float
from pdlpy.rules.build import convert
from pdlpy.rules.builtins.bitwise import is_shift
from pdlpy.rules.model import Term
from pdlpy.rules.sorts import BOOL, INT, STR, TYPE


def lower_arithmetic(
    node: syntax.Arithmetic, scope: Scope, lower: Callable[[syntax.Expression], Term]
) -> Term:
    value = lower(node.first)
    truncated = truncation.among([node.first], scope)
    for link in node.links:
        right, operation = lower(link.operand), OPERATORS[link.operator]
        if link.operator in MEANT and {value.sort, right.sort} & {BOOL, STR, TYPE}:
            raise link.span.error(f"'{link.operator}' takes integers; {MEANT[link.operator]}")
        for side, span in (value, node.first.span), (right, link.operand.span):
            with blaming(span):
                check_operand(operation, side)
        if not (is_float(value) or is_float(right)):
            _check_constant(link, right)
        truncated = truncated or truncation.among([link.operand], scope)
        if link.operator == "/":
            truncated = truncated or truncation.of_division(value, right, link.span)
        value = compute(operation, [value, right])
    scope.loading.truncated[node.span] = truncated
    truncation.forbid_beside([value], [node], scope)
    return value


def _check_constant(link: syntax.Link, right: Term) -> None:
    number = convert(right, INT)
    if not number.is_literal:
        return
    if link.operator in ("/", "%") and (number.value or 0) <= 0:
        raise link.operand.span.error("a divisor must be above zero")
    if link.operator in ("<<", ">>") and not is_shift(number.value or 0):
        raise link.operand.span.error(f"a shift must be from 0 to {limits.NUMBER_BITS:,} bits")
