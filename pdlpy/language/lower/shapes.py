"""Lowers what patterns say of whole shapes."""

from pdlpy.language.syntax import Rest
from pdlpy.rules.model import Builtin, Term


def rest_of_shape(tail: Rest, value: Term, start: int, in_layout: Builtin | None) -> Term:
    """What `rest` is bound to in `x: f32[M, rest...]`."""
    raise tail.span.error("a shape can end in `...`, but the rest of it cannot be named")
