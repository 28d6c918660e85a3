"""Each op of the main dialects can be made by a rule, and is refused where MLIR and IREE reject it."""

import pytest

from pdlpy.dialects.registry import SHIPPED, shipped
from tests.dialects.rates import by_python, judged, made, spoilt_uses
from tests.dialects.samples import RETIRED
from tests.dialects.uses import DIALECTS, uses_of

pytestmark = [pytest.mark.llvm, pytest.mark.xdist_group("new ops")]
each_dialect = pytest.mark.parametrize("dialect", DIALECTS)


def test_every_op_that_a_rule_can_make_has_a_valid_use():
    """A rule cannot make a branch, and no tool is left to judge a retired op."""
    used = {op.name for dialect in DIALECTS for use in uses_of(dialect) for op in use.walk()}
    names = {name for dialect in DIALECTS for name in SHIPPED.all_ops_of(dialect)}
    assert len(DIALECTS) == 15
    assert {
        name for name in names - used - set(RETIRED) if not shipped(name).traits.branches
    } == set()


@each_dialect
def test_a_rule_makes_each_op_from_plain_numbers_and_lists(dialect):
    outcome = judged(made(use)[0] for use in uses_of(dialect))
    assert {trial.use.name: trial.refusal for trial in outcome.accepted if trial.refusal} == {}
    assert {trial.use.name: trial.refusal or said for trial, said in outcome.rejected} == {}


@pytest.mark.slow
@each_dialect
def test_a_spoilt_op_is_refused_wherever_the_tools_reject_it(dialect):
    outcome = judged(by_python(spoilt_uses(dialect, count=3)))
    assert outcome.rejected and [(trial.use, said) for trial, said in outcome.missed] == []
    # The verifiers let some nonsense pass, but refusing every change would be no achievement.
    assert len(outcome.made) >= 0.6 * len(outcome.accepted)
