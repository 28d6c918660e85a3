"""A set of rules as a decision list: the first case that holds at an op decides its fate."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby, islice

from attrs import evolve

from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.proofs.diff.effects import Effect, EffectKeys, for_solver
from pdlpy.proofs.smt.acceptance import acceptance
from pdlpy.proofs.smt.certainty import Setting, certainty, sets_attributes_elsewhere
from pdlpy.proofs.smt.prover import is_modelled
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.consequences import consequences
from pdlpy.rules.model import Term
from pdlpy.rules.rule import PatternSet, Rule, Test
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.rules.terms import TRUE, make_term
from pdlpy.rules.walks import PathCondition, paths

_MOST_PATHS = 32  # through the `if`s of one rewrite; with more, it is compared as a whole


@frozen
class Conjunction:
    """All of these hold. `opaque` describes the tests that are beyond the solver."""

    tests: tuple[Term, ...]
    opaque: tuple[Hashable, ...]


@frozen(eq=False, slots=False)
class DiffCase:
    """One way for a pattern to match, and one path through its rewrite."""

    rule: Rule  # with the tests and the actions of that path
    condition: Conjunction
    unless: tuple[Conjunction, ...]  # the pattern's earlier ways to match
    effect: Effect
    may_be_refused: bool  # for a reason that `condition` does not hold

    @cached_property
    def canonical_key(self) -> Hashable:
        """Two cases with one key hold at the same ops, and do the same there."""
        tests = {*self.condition.tests, *consequences(self.condition.tests)}
        tests |= consequences(tests)
        asked = frozenset(map(_either_way, tests))
        return asked, frozenset(self.condition.opaque), self.unless, self.effect


def _either_way(test: Term) -> Hashable:
    return (test.builtin, frozenset(test.args)) if test.builtin in (fn.EQ, fn.SAME) else test


def cases_of(patterns: PatternSet) -> list[DiffCase]:
    cases: list[DiffCase] = []
    live = (rule for rule in patterns.rules if not rule.switched_off)
    outreaching = list(filter(sets_attributes_elsewhere, patterns.rules))
    for name, rules in groupby(live, lambda rule: rule.name):
        earlier: list[Conjunction] = []
        for rule in rules:
            try:
                above = [other for other in outreaching if other.priority > rule.priority]
                cases += _cases(rule, tuple(earlier), Setting(patterns.catalog.find, above))
            except MalformedError as error:
                raise UndecidedError(f"{name} is too large to compare: {error}") from None
            earlier.append(_condition(rule.tests, EffectKeys(rule, patterns.catalog.find)))
    return cases


def _cases(rule: Rule, unless: tuple[Conjunction, ...], setting: Setting) -> Iterator[DiffCase]:
    found = list(
        islice(
            paths(rule.actions, lambda condition: not condition.is_beyond_proof), _MOST_PATHS + 1
        )
    )
    for steps in found if len(found) <= _MOST_PATHS else [rule.actions]:
        tests = [step.test for step in steps if isinstance(step, PathCondition)]
        actions = tuple(step for step in steps if not isinstance(step, PathCondition))
        path = evolve(rule, actions=actions)
        needed, enough = acceptance(path)
        path = evolve(path, tests=(*rule.tests, *tests, *needed))
        keys = EffectKeys(path, setting.find)
        effect = keys.effect(actions)
        is_sure = effect.shape is None and not enough and certainty(path, setting) == []
        yield DiffCase(path, _condition(path.tests, keys), unless, effect, not is_sure)


def _condition(tests: Sequence[Test], keys: EffectKeys) -> Conjunction:
    modelled = dict.fromkeys(for_solver(test.term) for test in tests if is_modelled(test))
    opaque = tuple(keys.of_term(test.term) for test in tests if not is_modelled(test))
    tidied = dict.fromkeys(_as_equation(test, modelled) for test in modelled if test is not TRUE)
    return Conjunction(tuple(tidied), opaque)


def _as_equation(test: Term, others: Mapping[Term, None]) -> Term:
    """A tuning spec says `M == 64` as `64 <= M` and `M <= 64`."""
    if test.builtin is not fn.LE or not any(arg.constant for arg in test.args):
        return test
    if make_term(fn.LE, *test.args[::-1]) not in others:
        return test
    return make_term(fn.EQ, *sorted(test.args, key=lambda arg: arg.constant))
