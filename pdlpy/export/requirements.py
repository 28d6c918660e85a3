"""An exported rule cannot refuse its rewrite, so what it requires becomes a condition."""

from attrs import evolve

from pdlpy.dialects.registry import Catalog
from pdlpy.proofs.smt.prover import Pattern, Proofs, is_modelled
from pdlpy.rules.rule import Rule, Test
from pdlpy.rules.solver.formulas import UndecidedError

PROOF_SECONDS = 10  # for each proof


class Requirements:
    """Tells which of a rule's requirements an export must still ask of each op."""

    def __init__(self, catalog: Catalog) -> None:
        self._proofs = Proofs(PROOF_SECONDS, catalog)

    def as_conditions(self, rule: Rule) -> Rule:
        """Those that follow from the rule's own conditions are left out."""
        return evolve(rule, tests=(*rule.tests, *self.unproved(rule)), requires=())

    def unproved(self, rule: Rule) -> tuple[Test, ...]:
        return tuple(test for test in rule.requires if not self._follows(rule, test))

    def _follows(self, rule: Rule, test: Test) -> bool:
        if test.term.constant or not is_modelled(test):
            return test.term.value is True
        matching = Pattern.of_one(evolve(rule, requires=()))
        meeting = Pattern.of_one(evolve(rule, tests=(test,), requires=()))
        try:
            return not self._proofs.can_match([matching], [meeting])
        except UndecidedError:
            return False
