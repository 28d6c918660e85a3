"""Builds the terms for whole shapes and for shaped types."""

from collections.abc import Sequence

from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.shapes import shaped_value
from pdlpy.rules.builtins.sizes import sized_value
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.sorts import INT
from pdlpy.rules.terms import make_term, with_args

# The arguments that these pass on as they are.
_PASSED_ON: dict[Builtin | None, slice] = {
    fn.LIST_OF: slice(None),
    fn.JOIN: slice(None),
    fn.AT: slice(1),
    fn.REPEAT: slice(1),
    fn.IF: slice(1, None),
    fn.EACH: slice(1, 3),
}


def shape(value: Term, start: Term | int) -> Term:
    if value.builtin is fn.OPERAND:
        return make_term(fn.OPERAND_SHAPE, *value.args, start)
    return make_term(fn.SHAPE, value, start)


def as_written(sizes: Term) -> Term:
    """A `?` that is copied to a new type stays one, even if the IR shows its number.

    Many ops need their operands and results to have the very same shape.
    """
    if sizes.builtin in fn.SIZES:
        whole = make_term(fn.WRITTEN_SHAPE, sized_value(sizes), 0)
        return make_term(fn.AT, whole, sizes.args[-1], sort=INT)
    if sizes.builtin in fn.SHAPES:
        return make_term(fn.WRITTEN_SHAPE, shaped_value(sizes), sizes.args[-1])
    if sizes.constant or sizes.builtin not in _PASSED_ON:
        return sizes
    args, passed_on = list(sizes.args), _PASSED_ON[sizes.builtin]
    args[passed_on] = map(as_written, args[passed_on])
    return with_args(sizes, args)


def shaped_type(container: Term, element: Term, sizes: Sequence[Term]) -> Term:
    made = make_term(fn.SHAPED, container, element, *map(as_written, sizes))
    if made.constant and made.value is None:
        raise MalformedError(f"MLIR has no {container.value} of {element.value} with these sizes")
    return made
