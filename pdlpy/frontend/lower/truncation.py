"""Follows a division of constants that drops a remainder, as `1 / 4` does, to where it is used.

It is folded to a plain integer at once, so it is followed through the syntax and not the terms.
"""

from collections.abc import Iterable

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.type_rules import Constraint
from pdlpy.frontend.lower.scope import Scope, Truncation
from pdlpy.frontend.syntax import Expression, Span
from pdlpy.ir import types
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type
from pdlpy.rules.arithmetic import is_float
from pdlpy.rules.model import Term
from pdlpy.rules.numbers import is_open
from pdlpy.rules.sorts import INT


def of_division(number: Term, divisor: Term, span: Span) -> Truncation | None:
    if not (number.sort is divisor.sort is INT and number.constant and type(number.value) is int):
        return None
    if not divisor.constant:
        problem = "this divides integers, and is 0; for a float, write 1.0 for the 1"
        return Truncation(span, problem, is_zero=True) if number.value == 1 else None
    if type(divisor.value) is not int or divisor.value <= 0 or number.value % divisor.value == 0:
        return None
    written, whole = f"{number.value} / {divisor.value}", number.value // divisor.value
    cure = f"for a float, write {number.value}.0 / {divisor.value}, or else int({written})"
    return Truncation(span, f"{written} divides integers, and is {whole}; {cure}", whole == 0)


def among(nodes: Iterable[Expression], scope: Scope) -> Truncation | None:
    """The first one that went into these expressions, when they were last lowered."""
    return next(filter(None, (scope.loading.truncated.get(node.span) for node in nodes)), None)


def pass_on(node: Expression, parts: Iterable[Expression], scope: Scope) -> None:
    scope.loading.truncated[node.span] = among(parts, scope)


def forbid(nodes: Iterable[Expression], scope: Scope) -> None:
    """For expressions that are used as floats."""
    if found := among(nodes, scope):
        raise found.span.error(found.message)


def forbid_beside(numbers: Iterable[Term], nodes: Iterable[Expression], scope: Scope) -> None:
    """For expressions that are computed with these numbers, or compared to them."""
    found = among(nodes, scope)
    if found is None:
        return
    doubts_attributes = found.is_zero or _may_match_floats(scope)
    if any(is_float(number) or (is_open(number) and doubts_attributes) for number in numbers):
        raise found.span.error(found.message)


def forbid_as(type_: Term, nodes: Iterable[Expression], scope: Scope) -> None:
    """For expressions that become numbers of this type."""
    if may_hold_floats(type_, scope):
        forbid(nodes, scope)


def may_hold_floats(type_: Term | None, scope: Scope) -> bool:
    written = type_.value if type_ and type_.constant else None
    return types.is_float(written.dtype) if isinstance(written, Type) else _may_match_floats(scope)


def _may_match_floats(scope: Scope) -> bool:
    matched = map(scope.definition, scope.op_names)
    computing = [op for op in matched if op.value is None or op.value.function != "constant"]
    return not computing or any(map(_may_take_floats, computing))


def _may_take_floats(definition: OpDefinition) -> bool:
    groups = definition.signature.groups if definition.signature else ()
    constraints = [group.type for group in groups if isinstance(group.type, Constraint)]
    floats = [
        parse_type(text) for text in ("f32", "tensor<1xf32>", "vector<1xf32>", "memref<1xf32>")
    ]
    return not groups or any(
        constraint.accepts(type_) for constraint in constraints for type_ in floats
    )
