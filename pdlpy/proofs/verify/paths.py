"""Each situation in which a rule rewrites, with the claim that must hold there."""

from collections.abc import Hashable, Iterator
from functools import cached_property

from attrs import evolve, frozen

from pdlpy.dialects.registry import Catalog
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.broadcasting import keeps_shape, static_values
from pdlpy.proofs.verify.cases import negated
from pdlpy.proofs.verify.claims import Change, Claim
from pdlpy.proofs.verify.decisions import DeadEndError, Decisions, every_way
from pdlpy.proofs.verify.evaluation import Evaluation
from pdlpy.proofs.verify.rewriting import Rewriting
from pdlpy.proofs.verify.semantics import scalars
from pdlpy.proofs.verify.semantics.floats import ROUNDED
from pdlpy.proofs.verify.semantics.formulas import all_of, any_of
from pdlpy.proofs.verify.semantics.model import Alternative, Instance, Trace
from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, Formula, NotModelledError, Scalar
from pdlpy.proofs.verify.semantics.table import as_index, results_of
from pdlpy.proofs.verify.symbolic_ir import Scene, SomeOp, SomeValue, definers, upstream
from pdlpy.proofs.verify.typings import Form, forms_for, narrow_first, shaped_form
from pdlpy.proofs.verify.vocabulary import Vocabulary
from pdlpy.rewrite.legality.speculation import sure_to_run
from pdlpy.rules.builtins.bitwise import INDEX_BITS
from pdlpy.rules.rule import Rule
from pdlpy.rules.structure.awareness import Awareness

_NARROW_INDEX = 32  # bits, as on many GPUs and embedded targets
_UNMODELLED = {"complex": "complex<f32>", "quantized": "!quant.uniform<i8:f32, 0.5>"}


class Situation:
    """A scene in which the rule's tests can hold, and what the rewrite does there."""

    def __init__(
        self,
        rule: Rule,
        words: Vocabulary,
        evaluation: Evaluation,
        rewriting: Rewriting,
        index_bits: int = INDEX_BITS,
    ) -> None:
        self.index_bits = index_bits
        self.rule = rule
        self.words = words
        self.evaluation = evaluation
        self.scene = evaluation.scene
        self.rewriting = rewriting
        twins = list(definers([value for pair in self.scene.twins for value in pair]))
        self.matched = upstream([*twins, *self.scene.sought, evaluation.root])
        self.inputs: dict[SomeValue, Scalar] = {}
        self._results: dict[SomeValue, Scalar] = {}
        self._traces: dict[SomeOp, Trace] = {}

    @cached_property
    def dtypes(self) -> list[Type]:
        """Those that its ops leave open. A constant only follows its user."""
        ops = [op for op in self.matched if op.operands] or self.matched
        chosen = {dtype for op in ops for dtype in op.chosen_dtypes}
        every = {value.type.dtype for op in ops for value in op.operands or op.results}
        return sorted(chosen or every, key=narrow_first)

    @cached_property
    def all_dtypes(self) -> set[Type]:
        ops = (*self.matched, *self.rewriting.made)
        return {value.type.dtype for op in ops for value in (*op.operands, *op.results)}

    @property
    def is_usual(self) -> bool:
        return self.index_bits == INDEX_BITS and self.all_dtypes.issubset(self.words.usual_dtypes)

    @property
    def outline(self) -> Hashable:
        """What it has in common with its like in another form."""
        ops = (*self.matched, *self.rewriting.made)
        replacements = [value.label for new in self.rewriting.replaced.values() for value in new]
        return tuple(self.dtypes), *(op.name for op in ops), *replacements

    @property
    def cost(self) -> tuple[object, ...]:
        """The plainest go first: usual types, scalars, and narrow ones, whose proofs are quick."""
        widths = sorted(map(scalars.width, self.dtypes), reverse=True)
        is_shaped = self.scene.form.container is not None
        is_narrow = self.index_bits != INDEX_BITS
        return not self.is_usual, is_narrow, is_shaped, widths, list(map(narrow_first, self.dtypes))

    @property
    def keeps_shapes(self) -> bool:
        ops = (*self.matched, *self.rewriting.made)
        if not any(op.modelled().broadcasts for op in ops):
            return True
        static = static_values(self.words.tests, self.evaluation)
        replaced = self.rewriting.replaced.items()
        return all(
            keeps_shape(*pair, static) for op, new in replaced for pair in zip(op.results, new)
        )

    @cached_property
    def claim(self) -> Claim:
        made, replaced = self.rewriting.made, self.rewriting.replaced
        replacements = [value.itself for values in replaced.values() for value in values]
        staying = [op for op in upstream([*made, *definers(replacements)]) if not op.is_new]
        # Of a twin, one op may stay while the other goes, so neither may choose for itself.
        staying += upstream(list(definers([value for pair in self.scene.twins for value in pair])))
        for op in (*self.matched, *made):
            self._run(op, may_be_strictest=op not in staying)
        # Only what all the replaced ops need is sure to have run, wherever the new ops go.
        cones = {op: upstream([op]) for op in replaced or [self.evaluation.root]}
        undefined = {op: any_of(*self._traces[op].undefined) for op in self.matched}
        for op in self.matched:
            if not all(op in cone for cone in cones.values()):
                self._traces[op].undefined.clear()
        # Of several, each matters only where it runs itself.
        fails = {
            op: any_of(*map(undefined.__getitem__, cones[op]))
            for op in replaced
            if replaced.keys() != {op}
        }
        guards = sure_to_run(list(fails), lambda op: op.definition)
        premises = list(self.scene.premises)
        for first, second in (map(self.value, pair) for pair in self.scene.twins):
            premises += first.value == second.value, first.poison == second.poison
        return Claim(
            all_of(*premises),
            [self._traces[op] for op in self.matched if op not in staying],
            [self._traces[op] for op in self.matched if op in staying],
            [self._traces[op] for op in made],
            [
                Change(self._as_seen(old, fails.get(op, FALSE)), self.value(new))
                for op, values in replaced.items()
                for old, new in zip(op.results, values)
            ],
            any_of(*(fails[op] for op in guards)),
        )

    def _as_seen(self, old: SomeValue, is_undefined: Formula) -> Scalar:
        """Anything may replace a result that has no use, just as if it were poison."""
        scalar, count = self.value(old), self.scene.use_counts.get(old)
        is_unused = FALSE if count is None else count == 0
        return evolve(scalar, poison=any_of(scalar.poison, is_undefined, is_unused))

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
            if self.index_bits != INDEX_BITS:
                self.inputs[value] = as_index(self.inputs[value], value.type.dtype, self.index_bits)
        return self.inputs[value]

    def _run(self, op: SomeOp, may_be_strictest: bool) -> None:
        """On an op that goes, a flag that the rule does not read can only help the proof."""
        semantics = op.modelled()
        for key, options in semantics.options.items():
            if may_be_strictest and key in semantics.flags:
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
        self._results.update(
            zip(op.results, results_of(instance, self._traces[op], self.index_bits))
        )


def _rounds(op: SomeOp, trace: Trace) -> bool:
    """An exact op such as `negf` gives the same whatever its flags allow."""
    function = op.definition.value.detail if op.definition.value else ""
    return (
        bool(trace.applications) or function in ROUNDED or "roundingmode" in op.modelled().options
    )


@frozen
class Unmodelled:
    """The rule may rewrite in a situation that cannot be stated."""

    reason: str


Outcome = Situation | Unmodelled | DeadEndError


def situations(rule: Rule, catalog: Catalog) -> Iterator[Outcome]:
    """In each form, at the usual types. The unusual ones are many, so a form is spared them if at
    the usual ones the rule does nothing there that it did not do in an earlier form."""
    words = Vocabulary(rule, catalog)
    seen: set[Hashable] = set()
    for form in forms_for(words.types):
        usual = list(_outcomes(rule, words, catalog, form, words.usual_dtypes))
        yield from usual
        found = [outcome for outcome in usual if isinstance(outcome, Situation)]
        outlines = {situation.outline for situation in found}
        if outlines and outlines <= seen:
            continue
        seen |= outlines
        for outcome in _outcomes(rule, words, catalog, form, words.all_dtypes):
            if not isinstance(outcome, Situation):
                yield outcome
                continue
            if not outcome.is_usual:
                yield outcome
            if any(dtype.text == "index" for dtype in outcome.all_dtypes):
                yield Situation(rule, words, outcome.evaluation, outcome.rewriting, _NARROW_INDEX)


def unmodelled_elements(rule: Rule, catalog: Catalog) -> Iterator[str]:
    """The kinds of element on which the rule may fire, and of which nothing is proved."""
    words = Vocabulary(rule, catalog)
    for kind, text in _UNMODELLED.items() if words.shapes_may_differ else ():
        dtypes = parse_type("i1"), parse_type(text)
        for outcome in _outcomes(rule, words, catalog, shaped_form("tensor", [4]), dtypes):
            if isinstance(outcome, Situation) and dtypes[1] not in outcome.all_dtypes:
                continue
            if not isinstance(outcome, DeadEndError):
                yield kind
                break


def _outcomes(
    rule: Rule, words: Vocabulary, catalog: Catalog, form: Form, dtypes: tuple[Type, ...]
) -> Iterator[Outcome]:
    def attempt(decisions: Decisions) -> Situation | Unmodelled:
        try:
            scene = Scene(decisions, catalog, form, dtypes, words.shapes_may_differ)
            evaluation = Evaluation(scene, words.names, words.fixed)
            for user in words.sought:
                evaluation.seek(user)
            for test in words.tests:
                scene.premises.append(evaluation.holds(test))
                if scene.premises[-1] is FALSE:
                    raise DeadEndError
            evaluation.root.modelled()
            rewriting = Rewriting(evaluation)
            rewriting.run(rule.actions)
            _leave_out_the_overlooked(words.awareness, evaluation, rewriting)
        except NotModelledError as error:
            return Unmodelled(str(error))
        return Situation(rule, words, evaluation, rewriting)

    return every_way(attempt)


def _leave_out_the_overlooked(
    awareness: Awareness, evaluation: Evaluation, rewriting: Rewriting
) -> None:
    """Where an op has such an attribute, and it matters, `rewrite/oversight.py` refuses."""
    if rewriting.annotated or not rewriting.replaced:
        return
    intact = upstream(list(definers([value for op in rewriting.made for value in op.operands])))
    for term in awareness.ops:
        (_, op), *others = evaluation.cases(term)
        if others or not (isinstance(op, SomeOp) and op.semantics) or op in intact:
            continue
        for key in awareness.overlooked_keys(term, op.name, op.definition):
            if options := op.semantics.options.get(key):
                op.attributes.setdefault(key, [Alternative(TRUE, options[0])])
