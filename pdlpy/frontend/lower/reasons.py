"""The words for a condition that fails. They are chosen here, before constants fold away."""

from collections.abc import Iterator

from pdlpy.frontend import syntax
from pdlpy.frontend.lower.expressions import Expressions, blaming
from pdlpy.frontend.lower.scope import Scope
from pdlpy.frontend.syntax import Expression
from pdlpy.rules.rule import Reason
from pdlpy.rules.sorts import BOOL, OP, VALUE
from pdlpy.rules.terms import literal
from pdlpy.source import shorten


def reason_for(condition: Expression, words: syntax.Text | None, scope: Scope) -> Reason | None:
    """The author's own words, or for a requirement, its text and the values in it."""
    expressions = Expressions()
    if words:
        with blaming(words.span):
            return Reason(tuple(expressions.pieces(words, scope)))
    if scope.loading.settled is None:
        return None
    pieces = [literal(f"`{_written(condition)}` is not proved")]
    for text, node in {
        _written(expression): expression for expression in _inputs(condition)
    }.items():
        value = expressions.term(node, scope)
        if value.sort not in (BOOL, OP, VALUE) and value is not scope.word(text):
            pieces += [literal(f"{', where' if len(pieces) == 1 else ' and'} {text} is "), value]
    return Reason(tuple(pieces))


def _inputs(node: Expression) -> Iterator[Expression]:
    match node:
        case syntax.Comparison() | syntax.Arithmetic():
            for part in (node.first, *(link.operand for link in node.links)):
                yield from _inputs(part)
        case syntax.Junction():
            for part in node.parts:
                yield from _inputs(part)
        case syntax.Membership():
            yield from (*_inputs(node.item), *_inputs(node.items))
        case syntax.Not() | syntax.Negative():
            yield from _inputs(node.operand)
        case syntax.Name() | syntax.Call() | syntax.Subscript():
            yield node


def _written(node: Expression) -> str:
    """A span lacks the parentheses and the `if` at its ends, so they are put back."""
    source, start, end = node.span
    text = " ".join(source.text[start:end].split())
    unopened = unclosed = 0
    for character in text:
        if character == "(":
            unclosed += 1
        elif character == ")" and unclosed:
            unclosed -= 1
        elif character == ")":
            unopened += 1
    keyword = "if " if isinstance(node, syntax.Choice) else ""
    return shorten(f"{keyword}{'(' * unopened}{text}{')' * unclosed}", 120)
