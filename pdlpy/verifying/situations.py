"""Each situation in which a rule rewrites, with the claim that must hold there."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from pdlpy.dialects.registry import Catalog
from pdlpy.ir.types import Type
from pdlpy.rules.rule import Rule
from pdlpy.semantics import scalars
from pdlpy.semantics.floats import ROUNDED
from pdlpy.semantics.formulas import all_of, any_of
from pdlpy.semantics.model import Alternative, Instance, Trace
from pdlpy.semantics.scalars import FALSE, TRUE, Formula, NotModelledError, Scalar
from pdlpy.verifying.cases import negated
from pdlpy.verifying.claims import Change, Claim
from pdlpy.verifying.decisions import DeadEndError, Decisions, every_way
from pdlpy.verifying.evaluation import Evaluation
from pdlpy.verifying.rewriting import Rewriting
from pdlpy.verifying.scene import Scene, SomeOp, SomeValue, definers, upstream
from pdlpy.verifying.typings import Form, dtypes_for, forms_for, narrow_first
from pdlpy.verifying.vocabulary import Vocabulary


class Situation:
    """A scene in which the rule's tests can hold, and what the rewrite does there."""

    def __init__(
        self, rule: Rule, words: Vocabulary, evaluation: Evaluation, rewriting: Rewriting
    ) -> None:
        self.rule = rule
        self.words = words
        self.evaluation = evaluation
        self.scene = evaluation.scene
        self.rewriting = rewriting
        twins = list(definers([value for pair in self.scene.twins for value in pair]))
        self.matched = upstream([*twins, *self.scene.sought, evaluation.root])
        self.inputs: dict[SomeValue, Scalar] = {}
        self.assumed_absent: set[str] = set()
        self._results: dict[SomeValue, Scalar] = {}
        self._traces: dict[SomeOp, Trace] = {}

    @cached_property
    def dtypes(self) -> list[Type]:
        """Those that its ops leave open. A constant only follows its user."""
        ops = [op for op in self.matched if op.operands] or self.matched
        chosen = {one for op in ops for one in op.chosen_dtypes}
        every = {value.type.dtype for op in ops for value in op.operands or op.results}
        return sorted(chosen or every, key=narrow_first)

    @property
    def is_claimed(self) -> bool:
        """Whether a proof of the rule must cover it."""
        return set(self.dtypes).isdisjoint(self.words.unlisted)

    @property
    def cost(self) -> tuple[object, ...]:
        """Scalars go first, and narrow ones before wide ones, whose proofs take longer."""
        widths = sorted(map(scalars.width, self.dtypes), reverse=True)
        is_shaped = self.scene.form.container is not None
        return not self.is_claimed, is_shaped, widths, list(map(narrow_first, self.dtypes))

    @cached_property
    def claim(self) -> Claim:
        made, replaced = self.rewriting.made, self.rewriting.replaced
        replacements = [value.itself for values in replaced.values() for value in values]
        staying = [op for op in upstream([*made, *definers(replacements)]) if not op.is_new]
        # Of a twin, one op may stay while the other goes, so neither may choose for itself.
        staying += upstream(list(definers([value for pair in self.scene.twins for value in pair])))
        for op in (*self.matched, *made):
            self._run(op, may_be_strictest=op not in staying)
        # The new ops stand beside one of the replaced, so only what all of these need has run.
        cones = [upstream([op]) for op in replaced or [self.evaluation.root]]
        has_run = [op for op in self.matched if all(op in cone for cone in cones)]
        for op in self.matched:
            if op not in has_run:
                self._traces[op].undefined.clear()
        premises = list(self.scene.premises)
        for first, second in (map(self.value, pair) for pair in self.scene.twins):
            premises += first.value == second.value, first.poison == second.poison
        return Claim(
            all_of(*premises),
            [self._traces[op] for op in self.matched if op not in staying],
            [self._traces[op] for op in self.matched if op in staying],
            [self._traces[op] for op in made],
            [
                Change(self._as_seen(old), self.value(new))
                for op, values in replaced.items()
                for old, new in zip(op.results, values)
            ],
        )

    def _as_seen(self, old: SomeValue) -> Scalar:
        """Anything may replace a result that has no use, just as if it were poison."""
        scalar, count = self.value(old), self.scene.use_counts.get(old)
        return (
            scalar if count is None else scalar._replace(poison=any_of(scalar.poison, count == 0))
        )

    def added_licences(self) -> dict[str, Formula]:
        """When a new op has a flag such as `reassoc` that an op whose work it takes over lacks."""
        claim, replaced = self.claim, self.rewriting.replaced
        going = [op for op in self.matched if self._traces[op] in claim.going]
        givers = [op for op in going if op in replaced or _rounds(op, self._traces[op])]
        added: dict[str, Formula] = {}
        for trace in claim.new:
            for flag, is_set in trace.licences.items():
                had = all_of(
                    *(self._traces[op].licences.get(flag, FALSE) for op in givers or replaced)
                )
                added[flag] = any_of(added.get(flag, FALSE), all_of(is_set, negated(had)))
        return added

    def value(self, value: SomeValue) -> Scalar:
        value = value.itself
        if value in self._results:
            return self._results[value]
        if value not in self.inputs:
            self.inputs[value] = scalars.unknown(value.label, value.type.dtype)
        return self.inputs[value]

    def _run(self, op: SomeOp, may_be_strictest: bool) -> None:
        """On an op that goes, a flag that the rule does not read can only help the proof."""
        semantics = op.modelled()
        for key, options in semantics.options.items():
            if key in semantics.newer and key not in op.attributes:
                self.assumed_absent.add(key)
            if key in semantics.newer or (may_be_strictest and key in semantics.flags):
                op.attributes.setdefault(key, [Alternative(TRUE, options[0])])
            op.alternatives(key)
        instance = Instance(
            op.name,
            op.definition,
            list(map(self.value, op.operands)),
            [value.type.dtype for value in op.operands],
            [value.type.dtype for value in op.results],
            op.attributes,
            op.constant.scalar if op.constant else None,
        )
        self._traces[op] = Trace()
        self._results.update(zip(op.results, semantics.compute(instance, self._traces[op])))


def _rounds(op: SomeOp, trace: Trace) -> bool:
    """An exact op such as `negf` gives the same whatever its flags allow."""
    function = op.definition.value.detail if op.definition.value else ""
    return (
        bool(trace.applications) or function in ROUNDED or "roundingmode" in op.modelled().options
    )


class Unmodelled(NamedTuple):
    """The rule may rewrite in a situation that cannot be stated."""

    reason: str


def situations(rule: Rule, catalog: Catalog) -> Iterator[Situation | Unmodelled | DeadEndError]:
    words = Vocabulary(rule, catalog)
    dtypes = dtypes_for([*words.types, *words.unlisted])

    def attempt(decisions: Decisions, form: Form) -> Situation | Unmodelled:
        try:
            evaluation = Evaluation(
                Scene(decisions, catalog, form, dtypes), words.names, words.fixed
            )
            for user in words.sought:
                evaluation.seek(user)
            for test in words.tests:
                evaluation.scene.premises.append(evaluation.holds(test))
                if evaluation.scene.premises[-1] is FALSE:
                    raise DeadEndError
            evaluation.root.modelled()
            rewriting = Rewriting(evaluation)
            rewriting.run(rule.actions)
        except NotModelledError as error:
            return Unmodelled(str(error))
        return Situation(rule, words, evaluation, rewriting)

    for form in forms_for(words.types):
        yield from every_way(partial(attempt, form=form))
