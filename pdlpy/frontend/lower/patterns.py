"""Lowers one `pattern` to its rules: a flat list of tests, and a list of actions.

    pattern add_zero priority 1 {
      sum = arith.addi(x, zero)       name(ROOT) == "arith.addi", and it has two operands
      zero = arith.constant()         name(definer(operand(ROOT, 1))) == "arith.constant", ...
      replace sum with x              Replace(ROOT, operand(ROOT, 0))
    }

The body is split into its match and its rewrite, and one op is chosen as the root. `matching` walks
from there and binds each name to the path that reaches it. Then `actions` lowers the rewrite.

Invariant: no test or action depends on the pattern's names. `x` has become `operand(ROOT, 0)`, and
since terms are hash-consed, two patterns that ask the same of an op hold the same test. That lets
the matcher share tests, and the prover compare rules. The names are kept only for messages.

A rule has no alternatives: each side of an `or` gives a rule of the same name, and n `commutative`
ops give up to 2ⁿ.
"""

from collections.abc import Sequence

from pdlpy.frontend import syntax
from pdlpy.frontend.lower.actions import Actions, nested
from pdlpy.frontend.lower.alternatives import variants
from pdlpy.frontend.lower.expressions import Expressions
from pdlpy.frontend.lower.matching import Matching, readings
from pdlpy.frontend.lower.regions import name_in, operand_nodes
from pdlpy.frontend.lower.scope import Scope
from pdlpy.frontend.syntax import Statement
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.symbols import OUTLINED
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Reason, Rule, Test
from pdlpy.rules.sorts import INT
from pdlpy.rules.terms import ROOT, literal, make_term


def lower_pattern(node: syntax.Pattern, scope: Scope) -> list[Rule]:
    name, *shadows = (_name(text, scope) for text in (node.name, *node.shadowed_by))
    priority = Expressions().constant(node.priority, scope, INT).value
    matched, rewrite = _split(node.body)
    root = _root(node, variants(matched, node.span)[0], rewrite)

    def start(matching: Matching, variant: Sequence[Statement]) -> None:
        if not any(isinstance(one, syntax.Match) and one.name.text == root.text for one in variant):
            raise root.span.error(f"the root, '{root.text}', must be on each side of an `or`")
        if scope.find(root.text):
            raise root.span.error(f"'{root.text}' is already a constant; give this op another name")
        matching.bind_op(root.text, ROOT)

    rules: dict[object, Rule] = {}
    for matching, tests in readings(node.span, matched, node.body, scope, start):
        bindings = {
            key: bound for key, bound in matching.scope.names.items() if isinstance(bound, Term)
        }
        lowering = Actions(rewrite)
        actions = lowering.lower(matching.scope)
        if lowering.outlines_at:
            tests.append(_not_outlined(lowering.outlines_at))
        rule = Rule(
            name=name,
            priority=priority,
            tests=(Test(make_term(fn.IS_READ, ROOT), root.span.location), *tests),
            actions=actions,
            bindings=bindings,
            ops=tuple(dict.fromkeys(matching.ops)),
            written_order=matching.written_order,
            location=node.span.location,
            shadowed_by=tuple(shadows),
            veto=node.veto,
            variable_names=scope.loading.variable_names,
            requires=_requirements(matched, tests, matching.scope),
        )
        rules.setdefault(frozenset(test.term for test in tests), rule)
    return list(rules.values())


def _not_outlined(span: syntax.Span) -> Test:
    """Without this test, the op's copy in the new function would be outlined again, without end."""
    is_outlined = make_term(fn.PRESENT, make_term(fn.INHERITED, ROOT, OUTLINED))
    reason = Reason((literal("it is in an outlined function already"),))
    return Test(build.negate(is_outlined), span.location, reason=reason)


def _requirements(
    matched: Sequence[Statement], tests: Sequence[Test], scope: Scope
) -> tuple[Test, ...]:
    """The `require` clauses. They run only after a match, so what the tests fix is folded in."""
    wheres = [
        syntax.Where(node.span, node.clauses)
        for node in matched
        if isinstance(node, syntax.Require)
    ]
    if not wheres:
        return ()
    equalities = (test.term.args for test in tests if test.term.builtin is fn.SAME)
    scope.loading.settled = {asked: answer for asked, answer in equalities if answer.constant}
    try:
        required = Matching(wheres, scope, swaps=0, whole=()).tests()
    finally:
        scope.loading.settled = None
    return tuple(test for test in required if test.term.value is not True)


def _name(node: syntax.Text, scope: Scope) -> str:
    name = Expressions().text(node, scope).value
    if not isinstance(name, str) or not name:
        raise node.span.error("a pattern needs a name")
    return name


def _split(statements: Sequence[Statement]) -> tuple[Sequence[Statement], Sequence[Statement]]:
    """The match ends at its last op, `where` or `require` that comes before any action."""
    end = 0
    for position, node in enumerate(statements):
        if isinstance(node, syntax.Match | syntax.Where | syntax.Require | syntax.Root):
            end = position + 1
        elif not isinstance(node, syntax.Let):
            break
    return statements[:end], statements[end:]


def _root(
    pattern: syntax.Pattern, matched: Sequence[Statement], rewrite: Sequence[Statement]
) -> syntax.Name:
    """The first op that the rewrite acts on, unless it feeds another such op."""
    ops = {node.name.text: node for node in matched if isinstance(node, syntax.Match)}
    if not ops:
        problem = "this pattern matches no op; add a line such as `x = arith.addi(a, b)`"
        raise pattern.span.error(problem)
    for node in matched:
        if isinstance(node, syntax.Root):
            if node.name.text not in ops:
                raise node.span.error(f"'{node.name.text}' is not an op of this pattern")
            return node.name
    acting = syntax.Annotate | syntax.Replace | syntax.Erase
    targets = [node.op for node in nested(rewrite) if isinstance(node, acting)]
    acted_on = [name for name in map(name_in, targets) if name in ops]
    candidates = acted_on or list(ops)[::-1]
    feeding: set[str] = set()
    pending = [ops[name].op for name in candidates]
    while pending:
        for operand in operand_nodes(pending.pop()):
            name = name_in(operand)
            if isinstance(operand, syntax.OpCall):
                pending.append(operand)
            elif name in ops and name not in feeding:
                feeding.add(name)
                pending.append(ops[name].op)
    return ops[next((name for name in candidates if name not in feeding), candidates[0])].name
