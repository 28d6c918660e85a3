"""Which terms a matcher of a spec has a handle for."""

from pdlpy.export.converted import UnsayableError
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.terms import ROOT


def handle(term: Term) -> Term:
    """The term itself, if a matcher can get from the root to that op or value."""
    if (term.builtin is fn.DEFINER and term.args[0].builtin is fn.OPERAND) or (
        term.builtin in (fn.OPERAND, fn.RESULT)
        and term.args[1].constant
        and term.args[1].value >= 0
    ):
        handle(term.args[0])
    elif term is not ROOT:
        raise UnsayableError("a spec gets only from an op to its operands and their producers")
    return term


def typed_value(type_: Term) -> Term | None:
    """The `x` of `type(x)`."""
    return type_.args[0] if type_.builtin is fn.TYPE_OF else None


def spelling_of(term: Term) -> str | None:
    return term.builtin.wording.spelling if term.builtin else None
