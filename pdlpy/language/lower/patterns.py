"""Compiles one `pattern` to its rules."""

from collections.abc import Sequence

from pdlpy.language.lower.actions import Actions, nested
from pdlpy.language.lower.expressions import Expressions
from pdlpy.language.lower.matching import OPS, Matching, operand_nodes, readings
from pdlpy.language.lower.scope import Scope
from pdlpy.language.parse import Node
from pdlpy.rules.functions import term
from pdlpy.rules.model import Rule, Test
from pdlpy.rules.terms import ROOT, Term


def compile_pattern(node: Node, scope: Scope) -> list[Rule]:
    name_node, priority_node, shadowed_by, block = node.children
    expressions = Expressions()
    name, *shadows = (_name(one, scope) for one in (name_node, *shadowed_by.children))
    priority = expressions.constant(priority_node, scope, "int").value
    matched, rewrite = _split(block.children)
    root = _root(name_node, matched, rewrite)

    def start(matching: Matching) -> None:
        if scope.find(root.text):
            raise root.error(f"'{root.text}' is already a constant; give this op another name")
        matching.bind_op(root.text, ROOT)

    rules: dict[object, Rule] = {}
    for matching, tests in readings(name_node, matched, scope, start):
        bindings = {key: one for key, one in matching.scope.names.items() if isinstance(one, Term)}
        rule = Rule(
            name=name,
            priority=priority,
            tests=(Test(term("is_read", ROOT), root.location), *tests),
            actions=Actions(rewrite).compile(matching.scope),
            bindings=bindings,
            ops=tuple(dict.fromkeys(matching.ops)),
            location=name_node.location,
            shadowed_by=tuple(shadows),
        )
        rules.setdefault(frozenset(test.term for test in tests), rule)
    return list(rules.values())


def _name(node: Node, scope: Scope) -> str:
    name = Expressions().text(node, scope).value
    if not isinstance(name, str) or not name:
        raise node.error("a pattern needs a name")
    return name


def _split(statements: Sequence[Node]) -> tuple[Sequence[Node], Sequence[Node]]:
    """The match ends at its last op or `where` that comes before any action."""
    end = 0
    for position, node in enumerate(statements):
        if node.kind in ("match", "where", "root"):
            end = position + 1
        elif node.kind != "let":
            break
    return statements[:end], statements[end:]


def _root(pattern: Node, matched: Sequence[Node], rewrite: Sequence[Node]) -> Node:
    """The first op that the rewrite acts on, unless it feeds another such op."""
    ops = {node.children[0].text: node for node in matched if node.kind == "match"}
    if not ops:
        raise pattern.error("this pattern matches no op; add a line such as `x = arith.addi(a, b)`")
    for node in matched:
        if node.kind == "root":
            if node.children[0].text not in ops:
                raise node.error(f"'{node.children[0].text}' is not an op of this pattern")
            return node.children[0]
    acted_on = [n.children[0].text for n in nested(rewrite) if n.kind in _TARGETED]
    candidates = [name for name in acted_on if name in ops] or list(ops)[::-1]
    feeding: set[str] = set()
    pending = [ops[name].children[1] for name in candidates]
    while pending:
        for operand in operand_nodes(pending.pop()):
            name = operand.text.partition(".")[0]
            if operand.kind in OPS:
                pending.append(operand)
            elif name in ops and name not in feeding:
                feeding.add(name)
                pending.append(ops[name].children[1])
    chosen = next((name for name in candidates if name not in feeding), candidates[0])
    return ops[chosen].children[0]


_TARGETED = ("annotate", "replace", "erase")
