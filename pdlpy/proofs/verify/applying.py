"""Really applies a rule, so that a counterexample rests on no model of it."""

from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op
from pdlpy.matcher.tree import Matcher
from pdlpy.proofs.verify.decisions import DeadEndError
from pdlpy.rewrite.commit import commit
from pdlpy.rewrite.legality.checker import Checker
from pdlpy.rewrite.perform import Planner
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.rule import Rule
from pdlpy.source import PdlError


def applied_once(rule: Rule, op: Op) -> Plan:
    """Raises DeadEndError, with the reason for a refusal, unless the rule rewrites the op."""
    try:
        matches = Matcher([rule]).matches(op, size_facts())
        if not matches:
            raise DeadEndError
        plan = Planner().plan(matches[0])
        Checker().check(matches[0], plan)
        commit(plan)
    except (RefusedError, PdlError, MalformedError) as error:
        raise DeadEndError(str(error)) from None
    return plan
