"""Small tools on a rule's terms: putting values in, and telling what a spec has a handle for."""

from collections.abc import Callable

from pdlpy.export.converted import UnsayableError
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.terms import ROOT, literal, make_term

Replacement = Callable[[Term], Term | None]


def substituted(whole: Term, replacement: Replacement) -> Term:
    """`replacement` is offered each part after its arguments. What is then constant is folded."""
    return _substituted(whole, replacement, {})


def _substituted(term: Term, replacement: Replacement, done: dict[Term, Term]) -> Term:
    """Not a closure: one that calls itself is a cycle, and the command collects no cycles."""
    if term.constant:
        return term
    if term not in done:
        rebuilt = _rebuilt(term, tuple([_substituted(arg, replacement, done) for arg in term.args]))
        done[term] = (None if rebuilt.constant else replacement(rebuilt)) or rebuilt
    return done[term]


def _rebuilt(term: Term, args: tuple[Term, ...]) -> Term:
    if term.builtin is None or args == term.args:
        return term
    match term.builtin:
        case fn.AND | fn.OR:
            parts = [literal(arg.value is True) if _is_decided(arg) else arg for arg in args]
            return build.all_of(parts) if term.builtin is fn.AND else build.any_of(parts)
        case fn.IF if _is_decided(args[0]):
            return args[1] if args[0].value else args[2]
        case fn.SIZE:
            return build.size(*args)
    return make_term(term.builtin, *args, sort=term.sort)


def _is_decided(condition: Term) -> bool:
    return condition.constant and isinstance(condition.value, bool)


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
