"""Lowers `[item for name in items if condition]`.

A list whose length is known is written out when the file loads. Any other becomes a loop.
"""

from collections.abc import Callable, Sequence

from pdlpy.frontend import syntax
from pdlpy.frontend.lower.scope import Scope, blaming
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.sorts import ANY, BOOL, LIST, OP, VALUES, Sort
from pdlpy.rules.terms import TRUE, listed, literal, make_term

Lower = Callable[[syntax.Expression, Scope, Sort], Term]


def items_to_visit(node: syntax.Comprehension, scope: Scope, lower: Lower) -> Term:
    items = lower(node.items, scope, ANY)
    with blaming(node.items.span):
        items = build.convert(items, VALUES if items.sort is OP else LIST)
    is_known = items.constant and type(items.value) is tuple
    return literal(items.value) if is_known and items.builtin is not fn.LIST_OF else items


def lower_comprehension(
    node: syntax.Comprehension, items: Term, scope: Scope, lower: Lower, look: Lower
) -> Term:
    """`look` lowers what may be worked out never or many times, and so must not make ops."""
    if items.builtin is fn.LIST_OF:
        return _written_out(node, items.args, scope, lower, look)
    variable, inner = scope.loading.variable(build.item_sort(items)), scope.inner()
    if isinstance(node.names, syntax.Names):
        raise node.names.span.error(
            "only the rows of a list that is written out can be named; write row[0] and row[1]"
        )
    inner.declare(node.names, variable)
    condition = look(node.condition, inner, BOOL) if node.condition else TRUE
    item = look(node.item, inner, ANY)
    return make_term(fn.EACH, variable, items, item, condition, sort=item.sort.list)


def _written_out(
    node: syntax.Comprehension, rows: Sequence[Term], scope: Scope, lower: Lower, look: Lower
) -> Term:
    kept = []
    for row in rows:
        inner = scope.inner()
        inner.bind_row(node.names, row)
        condition = look(node.condition, inner, BOOL) if node.condition else TRUE
        if condition.value is not False:
            item = (lower if condition.value is True else look)(node.item, inner, ANY)
            kept.append((condition, item))
    if all(condition.value is True for condition, _ in kept):
        return listed([item for _, item in kept])
    return build.joined([_one_or_none(condition, item) for condition, item in kept])


def _one_or_none(condition: Term, item: Term) -> Term:
    singleton = listed([item])
    return make_term(fn.IF, condition, singleton, listed([], singleton.sort), sort=singleton.sort)
