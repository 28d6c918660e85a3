"""Lowers what patterns say of whole shapes."""

from collections.abc import Callable, Sequence

from pdlpy.frontend import syntax
from pdlpy.frontend.syntax import Expression, Rest
from pdlpy.rules import shapes
from pdlpy.rules.builtins.shapes import DYNAMIC
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.terms import literal


def rest_of_shape(tail: Rest, value: Term, start: int, in_layout: Builtin | None) -> Term:
    """What `rest` is bound to in `x: f32[M, rest...]`."""
    if in_layout:
        raise tail.span.error("an op may regroup the sizes of this layout, so name each of them")
    return shapes.shape(value, start)


def tensor_type(
    element: Term, sizes: Sequence[Expression], lower: Callable[[Expression], Term]
) -> Term:
    """`f32[M, ?, rest...]` as a value."""
    parts = [
        literal(DYNAMIC) if isinstance(size, syntax.AnySize) else lower(size) for size in sizes
    ]
    return shapes.shaped_type(literal("tensor"), element, parts)
