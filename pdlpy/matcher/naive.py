"""The reference matcher: each test of each rule, with nothing shared, indexed or remembered."""

from collections.abc import Sequence
from typing import Any

from pdlpy.facts.sizes.inference import SizeFacts
from pdlpy.ir.nodes import Op
from pdlpy.matcher.evaluate import FACTS, Environment, environment, search
from pdlpy.rules.model import Rule
from pdlpy.rules.terms import Term, strictly


def matching_rules(rules: Sequence[Rule], op: Op) -> list[Rule]:
    def passes(rule: Rule) -> bool:
        variables = environment(op, SizeFacts())
        return all(_value(test.term, variables) is True for test in rule.tests)

    return list(filter(passes, rules))


def _value(term: Term, variables: Environment) -> Any:
    function = term.function
    if function is None:
        return term.value if term.constant else variables.get(term)
    if function.mode == "lazy":
        return function.run(lambda arg: _value(arg, variables), *term.args)
    if function.mode == "search":
        return search(term, variables, lambda arg: _value(arg, variables))
    values = [_value(arg, variables) for arg in term.args]
    return strictly(
        function, [variables[FACTS], *values] if function.mode == "contextual" else values
    )
