"""Finds unbound names in a def or a constraint, which is lowered only where it is used."""

from pdlpy.frontend import syntax
from pdlpy.frontend.lower.scope import Scope
from pdlpy.frontend.syntax import Name, descendants


def check_names(declaration: syntax.Def | syntax.Constraint, scope: Scope) -> None:
    body = declaration.value if isinstance(declaration, syntax.Def) else declaration.body
    nodes = list(descendants(body))
    bound = {name.text for name in declaration.parameters.names}
    for node in nodes:
        if isinstance(node, syntax.Match):
            bound |= {one.text for one in descendants(node) if isinstance(one, Name)}
        elif isinstance(node, syntax.Let):
            bound.add(node.name.text)
        elif isinstance(node, syntax.Comprehension):
            bound |= {one.text for one in descendants(node.names) if isinstance(one, Name)}
        elif isinstance(node, syntax.OpCall):
            bound |= {word.text for word in (node.commutative, node.meaning) if word}
        elif isinstance(node, syntax.ResultOf):
            bound.add(node.name.text)  # checked where it is used
        elif isinstance(node, syntax.Call):
            if not scope.find(node.name.text) and node.name.text not in scope.function_names():
                raise scope.unknown_function(node.name)
            bound.add(node.name.text)
    for name in (node for node in nodes if isinstance(node, Name)):
        if not (name.text in bound or scope.callee(name.text) or scope.word(name.text)):
            raise scope.unbound(name)
