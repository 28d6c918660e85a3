"""Proves a pattern's requirements from its conditions, or finds an op that does not meet one."""

from attrs import evolve

from pdlpy.matcher.requirements import first_unmet, why_unmet
from pdlpy.matcher.tree import Matcher
from pdlpy.proofs.check.confirm import confirmed_witness
from pdlpy.proofs.smt.prover import Pattern, Proofs, is_modelled
from pdlpy.proofs.witness.module import Witness
from pdlpy.records import frozen
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.rule import Rule, Test
from pdlpy.rules.solver.formulas import UndecidedError


@frozen
class Unmet:
    test: Test
    reason: str
    witness: Witness | None


def find_unmet(pattern: Pattern, proofs: Proofs) -> Unmet | None:
    """None is a proof. A requirement that stays undecided raises, unless another one fails."""
    doubt = None
    for rule in pattern.rules:
        stated = {test.term for test in rule.tests}
        for test in rule.requires:
            if test.term in stated:
                continue
            try:
                if found := _unmet(rule, test, proofs):
                    return found
            except UndecidedError as error:
                doubt = doubt or UndecidedError(f"{error} ({test.location})")
    if doubt:
        raise doubt
    return None


def _unmet(rule: Rule, test: Test, proofs: Proofs) -> Unmet | None:
    matching = Pattern.of_one(evolve(rule, requires=(test,)))
    meeting = Pattern.of_one(evolve(rule, name=f"{rule.name}, met", tests=(*rule.tests, test)))
    if is_modelled(test):
        query = proofs.query([matching], [meeting], Pattern.may_match)
        if not query.solve():
            return None
    try:
        witness = confirmed_witness(proofs, [matching], [meeting] if is_modelled(test) else [])
    except UndecidedError:
        if not test.term.constant:
            raise
        return Unmet(test, why_unmet(rule, test, None), None)  # it fails on every op
    matcher = Matcher(matching.rules)
    for op in witness.read().walk():
        for match in matcher.matches(op, size_facts()):
            if first_unmet(match.rule, match.env):
                return Unmet(test, why_unmet(rule, test, match.env), witness)
    raise UndecidedError("it depends on Python or a value's other users")
