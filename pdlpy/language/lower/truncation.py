"""Follows a division of constants that drops a remainder, as `1 / 4` does, to where it is used.

It is folded to a plain integer at once, so it is followed through the syntax and not the terms.
"""

from collections.abc import Iterable

from pdlpy.language.lower.scope import Scope, Truncation
from pdlpy.language.syntax import Expression, Span
from pdlpy.rules.model import Term
from pdlpy.rules.sorts import INT


def of_division(number: Term, divisor: Term, span: Span) -> Truncation | None:
    if not (number.sort is divisor.sort is INT and number.constant and type(number.value) is int):
        return None
    if not divisor.constant:
        problem = "this divides integers, and is 0; for a float, write 1.0 for the 1"
        return Truncation(span, problem) if number.value == 1 else None
    if type(divisor.value) is not int or divisor.value <= 0 or number.value % divisor.value == 0:
        return None
    written, whole = f"{number.value} / {divisor.value}", number.value // divisor.value
    cure = f"for a float, write {number.value}.0 / {divisor.value}, or else int({written})"
    return Truncation(span, f"{written} divides integers, and is {whole}; {cure}")


def among(nodes: Iterable[Expression], scope: Scope) -> Truncation | None:
    """The first one that went into these expressions, when they were last lowered."""
    return next(filter(None, (scope.loading.truncated.get(one.span) for one in nodes)), None)


def pass_on(node: Expression, parts: Iterable[Expression], scope: Scope) -> None:
    scope.loading.truncated[node.span] = among(parts, scope)


def forbid(nodes: Iterable[Expression], scope: Scope) -> None:
    """For expressions that are used as floats."""
    if found := among(nodes, scope):
        raise found.span.error(found.message)
