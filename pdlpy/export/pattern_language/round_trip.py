"""Shows that a converted rule, loaded again, has the tests and actions of its original."""

from collections.abc import Hashable

from pdlpy.analysis.effects import may_be_pure
from pdlpy.dialects.registry import shipped
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.ops import OPERAND_SIDE, RESULT_SIDE
from pdlpy.rules.consequences import consequences
from pdlpy.rules.model import Term
from pdlpy.rules.printer import Printer
from pdlpy.rules.rule import Annotate, Assign, Create, Rule
from pdlpy.rules.terms import make_term
from pdlpy.rules.walks import CanonicalKeys, merge_annotations
from pdlpy.source import shorten


class _RuleKeys(CanonicalKeys):
    """The canonical keys of a rule's parts, which also ignore the path that reaches a value."""

    def __init__(self, rule: Rule) -> None:
        super().__init__()
        graph, actions = rule.graph, merge_annotations(rule.actions)
        made = [action.variable for action in actions if isinstance(action, Create | Assign)]
        self._keys: dict[Term, Hashable] = {
            variable: number for number, variable in enumerate([*graph.searches, *made])
        }
        # `result(definer(v), n)` is v, where n is its result index.
        self._aliases = {
            make_term(fn.RESULT, make_term(fn.DEFINER, *asked.args), index): asked.args[0]
            for asked, index in graph.constants.items()
            if asked.builtin is fn.RESULT_INDEX
        }
        self.searches = self.of(tuple(graph.searches.values()))
        self.tests = {self.of(test): test for test in graph.tests}
        sought = (make_term(fn.PRESENT, user) for user in graph.searches)
        self.known = {*self.tests, *map(self.of, [*consequences(graph.tests), *sought])}
        self.actions = list(map(self.of, actions))
        erases = not all(isinstance(action, Annotate | Create) for action in actions)
        self.tidied = {self.of(op) for op in rule.ops if erases and _may_be_pure(graph.name(op))}

    def of_term(self, term: Term) -> Hashable:
        if term not in self._keys:
            self._keys[term] = (term.sort, term.value) if term.is_literal else super().of_term(term)
        return self._keys[term]

    def of_call(self, call: Term) -> Hashable:
        if simpler := self._aliases.get(call) or _simplified(call):
            return self.of(simpler)
        arguments = tuple(map(self.of, call.args))
        if call.calls_python:
            return str(call.builtin), call.sort, arguments
        return call.builtin, frozenset(arguments) if call.builtin in (fn.EQ, fn.SAME) else arguments


def _simplified(call: Term) -> Term | None:
    """`operands(op, n)[0]` is `operand(op, n)`, and the text `"${x}"` is x."""
    if call.builtin is fn.AT and call.args[1].value == 0:
        values = call.args[0]
        for side in OPERAND_SIDE, RESULT_SIDE:
            if values.builtin is side.rest:
                return make_term(side.one, *values.args)
    if call.builtin is fn.TEXT and [arg.value for arg in call.args] == ["", None, ""]:
        return call.args[1]
    return None


def _may_be_pure(name: str | None) -> bool:
    return name is None or may_be_pure(shipped(name).effects)


def difference(original: Rule, converted: Rule) -> str | None:
    first, second = _RuleKeys(original), _RuleKeys(converted)
    for rule, own, other, fate in (
        (original, first, second, "lose"),
        (converted, second, first, "gain"),
    ):
        for key, test in own.tests.items():
            if key not in other.known:
                shown = shorten(Printer(rule.bindings).text(test))
                hint = " (annotate what the Python function returns)" * test.uses_python
                return f"it would {fate} the condition {shown}{hint}"
    if first.searches != second.searches:
        return "its other roots would be sought among the users of other values"
    if first.actions != second.actions:
        return "its rewrite would change"
    if first.tidied != second.tidied:
        return "an op that it matches through a range would stay behind when it loses its users"
    return None
