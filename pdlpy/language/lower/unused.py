"""Finds unbound names in a def or a constraint, which is otherwise compiled only where used."""

from pdlpy.language.lower.expressions import function_names, unknown_function
from pdlpy.language.lower.scope import Scope
from pdlpy.language.parse import Node


def _inside(node: Node) -> list[Node]:
    found = [node]
    for one in found:
        found += one.children
    return found


def check_names(declaration: Node, scope: Scope) -> None:
    _, parameters, body = declaration.children
    statements = body.children if body.kind == "block" else (body,)
    bound = {name.text for name in parameters.children}
    for node in statements:
        if node.kind == "match":
            bound |= {one.text for one in _inside(node)}
        elif node.kind == "let":
            bound.add(node.children[0].text)
    nodes = _inside(body)
    called = [node.children[0] for node in nodes if node.kind == "call"]
    for name in called:
        if not scope.find(name.text) and name.text not in function_names(scope):
            raise unknown_function(name, scope)
    bound |= {name.text for name in called}
    for node in nodes:
        known = node.kind != "NAME" or node.text in bound
        if not (known or scope.find(node.text) or scope.word(node.text)):
            raise scope.unbound(node)
