"""Shows that a converted rule, loaded again, has the tests and actions of its original."""

from collections.abc import Hashable

from pdlpy.analysis.effects import may_be_pure
from pdlpy.dialects.registry import shipped
from pdlpy.export.pattern_language.actions import merged
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.printer import Printer
from pdlpy.rules.rule import Action, Annotate, Assign, Create, NewRegion, Rule, parts_of
from pdlpy.rules.structure.tests import consequences, opened
from pdlpy.rules.terms import make_term
from pdlpy.source import Location, shorten


class _Essence:
    """A rule's parts in a form that ignores how variables are numbered and values are reached."""

    def __init__(self, rule: Rule) -> None:
        searches, tests = opened(rule)
        actions = merged(rule.actions)
        made = [action.variable for action in actions if isinstance(action, Create | Assign)]
        self.keys: dict[Term, Hashable] = {term: n for n, term in enumerate([*searches, *made])}
        self.aliases = {
            make_term(
                fn.RESULT, make_term(fn.DEFINER, test.args[0].args[0]), test.args[1]
            ): test.args[0]
            for test in tests
            if test.builtin is fn.EQ
            and test.args[0].builtin is fn.RESULT_INDEX
            and test.args[1].constant
        }
        self.searches = self.of(tuple(searches.values()))
        self.tests = {self.of(test): test for test in tests}
        sought = (make_term(fn.PRESENT, user) for user in searches)
        self.known = {*self.tests, *map(self.of, [*consequences(tests), *sought])}
        self.actions = [(type(action), self.of(action)) for action in actions]
        names = {test.args[0]: test.args[1].value for test in tests if test.builtin is fn.SAME}
        erases = not all(isinstance(action, Annotate | Create) for action in actions)
        self.tidied = {
            self.of(op)
            for op in rule.ops
            if erases and _may_be_pure(names.get(make_term(fn.NAME, op)))
        }

    def of(self, part: object) -> Hashable:
        if isinstance(part, Term):
            if part not in self.keys:
                self.keys[part] = self.of_term(part)
            return self.keys[part]
        if isinstance(part, tuple | Action | NewRegion) and not isinstance(part, Location):
            return tuple(map(self.of, parts_of(part)))
        return None

    def of_term(self, term: Term) -> Hashable:
        if term in self.aliases:
            return self.of(self.aliases[term].args[0])
        if term.is_literal:
            return term.sort, term.value
        if (
            term.builtin is fn.AT
            and term.args[0].builtin in (fn.OPERANDS, fn.RESULTS)
            and term.args[1].value == 0
        ):
            return self.of(
                make_term(
                    fn.OPERAND if term.args[0].builtin is fn.OPERANDS else fn.RESULT,
                    *term.args[0].args,
                )
            )
        if term.builtin is fn.TEXT and [arg.value for arg in term.args] == ["", None, ""]:
            return self.of(term.args[1])
        if term.calls_python:
            return str(term.builtin), term.sort, self.of(term.args)
        arguments = map(self.of, term.args)
        return term.builtin, frozenset(arguments) if term.builtin in (fn.EQ, fn.SAME) else tuple(
            arguments
        )


def _may_be_pure(name: str | None) -> bool:
    return name is None or may_be_pure(shipped(name).effects)


def difference(original: Rule, converted: Rule) -> str | None:
    first, second = _Essence(original), _Essence(converted)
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
