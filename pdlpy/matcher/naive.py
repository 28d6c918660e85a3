"""The reference matcher: each test of each rule, with nothing shared, indexed or remembered."""

from collections.abc import Sequence
from typing import Any

from pdlpy.ir.nodes import Op
from pdlpy.matcher.evaluate import FACTS, Environment, environment, loop, search
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.model import Calling, Term
from pdlpy.rules.rule import Rule
from pdlpy.rules.terms import strictly


def matching_rules(rules: Sequence[Rule], op: Op) -> list[Rule]:
    def passes(rule: Rule) -> bool:
        variables = environment(op, size_facts())
        return all(_value(test.term, variables) is True for test in rule.tests)

    return list(filter(passes, rules))


def _value(term: Term, variables: Environment) -> Any:
    builtin = term.builtin
    if builtin is None:
        return term.value if term.constant else variables.get(term)
    if builtin.calling is Calling.LAZY:
        return builtin.evaluate(lambda arg: _value(arg, variables), *term.args)
    if builtin.calling is Calling.SEARCH:
        return search(term, variables, lambda arg: _value(arg, variables))
    if builtin.calling is Calling.LOOP:
        return loop(term, variables, lambda arg: _value(arg, variables))
    facts = [variables[FACTS]] if builtin.calling is Calling.WITH_FACTS else []
    return strictly(builtin, term.sort, [*facts, *(_value(arg, variables) for arg in term.args)])
