"""Symbolic execution of a rule: each path on which it rewrites, and what must be proved there.

The rule's tests and actions run on symbolic IR. Whatever has few options forks the path: which op
defines a value, which types it has, whether two values are one. Inputs, constants and flags stay
symbolic, and the tests on them become the path condition.

The invariant is that the paths over-approximate the rewrites: for the types that are tried, each
real rewrite lies on some path, or else an `Unmodelled` is reported. So if every obligation holds,
the rule is right. A path may also admit IR that does not exist, so a violation is only a suspicion.

For example, `arith.addi(x, arith.constant() {value = 0}) => x` has a path for each integer type, as
a scalar, vector and tensor. For i8 its condition is `c = 0`, and its obligation is that `x` refines
`x + c`, whatever the overflow flags are.
"""

from collections.abc import Hashable, Iterator
from functools import cached_property

from attrs import evolve

from pdlpy.dialects.registry import Catalog
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.broadcasting import keeps_shape, static_values
from pdlpy.proofs.verify.decisions import DeadEndError, Decisions, every_way
from pdlpy.proofs.verify.evaluation import Evaluation
from pdlpy.proofs.verify.obligations import Obligation, Substitution
from pdlpy.proofs.verify.rewriting import Rewriting
from pdlpy.proofs.verify.semantics import scalars
from pdlpy.proofs.verify.semantics.floats import ROUNDED
from pdlpy.proofs.verify.semantics.formulas import all_of, any_of, negated
from pdlpy.proofs.verify.semantics.records import Instance, Trace
from pdlpy.proofs.verify.semantics.scalars import FALSE, Formula, NotModelledError, Scalar
from pdlpy.proofs.verify.semantics.table import as_index, results_of
from pdlpy.proofs.verify.symbolic_ir import (
    SymbolicIR,
    SymbolicOp,
    SymbolicValue,
    definers,
    upstream,
)
from pdlpy.proofs.verify.typings import Shaping, narrow_first, shaping_of, shapings_for
from pdlpy.proofs.verify.vocabulary import Vocabulary
from pdlpy.records import frozen
from pdlpy.rewrite.legality.speculation import sure_to_run
from pdlpy.rules.awareness import Awareness
from pdlpy.rules.builtins.bitwise import INDEX_BITS
from pdlpy.rules.rule import Rule

_NARROW_INDEX = 32  # bits, as on many GPUs and embedded targets
UNMODELLED = {"complex": "complex<f32>", "quantized": "!quant.uniform<i8:f32, 0.5>"}


class Path:
    """Symbolic IR on which the rule's tests can hold, and what the rewrite does there."""

    def __init__(
        self,
        rule: Rule,
        vocabulary: Vocabulary,
        evaluation: Evaluation,
        rewriting: Rewriting,
        index_bits: int = INDEX_BITS,
    ) -> None:
        self.index_bits = index_bits
        self.rule = rule
        self.vocabulary = vocabulary
        self.evaluation = evaluation
        self.ir = evaluation.ir
        self.rewriting = rewriting
        self._twins = list(definers([value for pair in self.ir.twins for value in pair]))
        self.matched = upstream([*self._twins, *self.ir.sought, evaluation.root])
        self._ops = *self.matched, *rewriting.made
        self.inputs: dict[SymbolicValue, Scalar] = {}
        self._results: dict[SymbolicValue, Scalar] = {}
        self._traces: dict[SymbolicOp, Trace] = {}

    @cached_property
    def dtypes(self) -> list[Type]:
        """The dtypes that its ops leave open. A constant's follows from that of its user."""
        ops = [op for op in self.matched if op.operands] or self.matched
        chosen = {dtype for op in ops for dtype in op.chosen_dtypes}
        every = {value.type.dtype for op in ops for value in op.operands or op.results}
        return sorted(chosen or every, key=narrow_first)

    @cached_property
    def all_dtypes(self) -> set[Type]:
        return {value.type.dtype for op in self._ops for value in (*op.operands, *op.results)}

    @property
    def is_usual(self) -> bool:
        has_usual_dtypes = self.all_dtypes.issubset(self.vocabulary.usual_dtypes)
        return has_usual_dtypes and self.index_bits == INDEX_BITS

    @property
    def canonical_key(self) -> Hashable:
        """It is equal for paths that differ only in their shaping."""
        replacements = [value.label for new in self.rewriting.replaced.values() for value in new]
        return tuple(self.dtypes), *(op.name for op in self._ops), *replacements

    @property
    def cost(self) -> tuple[object, ...]:
        """The plainest go first: usual types, scalars, and narrow ones, whose proofs are quick."""
        widths = sorted(map(scalars.width, self.dtypes), reverse=True)
        is_shaped = self.ir.shaping.container is not None
        is_narrow = self.index_bits != INDEX_BITS
        return not self.is_usual, is_narrow, is_shaped, widths, list(map(narrow_first, self.dtypes))

    @property
    def keeps_shapes(self) -> bool:
        if not any(op.modelled().broadcasts for op in self._ops):
            return True
        static = static_values(self.vocabulary.tests, self.evaluation)
        replaced = self.rewriting.replaced.items()
        return all(
            keeps_shape(*pair, static) for op, new in replaced for pair in zip(op.results, new)
        )

    @cached_property
    def obligation(self) -> Obligation:
        made, replaced = self.rewriting.made, self.rewriting.replaced
        replacements = [value.itself for values in replaced.values() for value in values]
        staying = [op for op in upstream([*made, *definers(replacements)]) if not op.is_new]
        # Twin ops are really one, which may stay. So neither may choose its own result.
        staying += upstream(self._twins)
        for op in self._ops:
            self._run(op, may_be_strictest=op not in staying)
        # Only what all the replaced ops need is sure to have run, wherever the new ops go.
        cones = {op: upstream([op]) for op in replaced or [self.evaluation.root]}
        undefined = {op: any_of(*self._traces[op].undefined) for op in self.matched}
        for op in self.matched:
            if not all(op in cone for cone in cones.values()):
                self._traces[op].undefined.clear()
        # Where several are replaced, one's undefined behaviour excuses only its own results.
        fails = {
            op: any_of(*map(undefined.__getitem__, cones[op]))
            for op in replaced
            if replaced.keys() != {op}
        }
        guards = sure_to_run(list(fails), lambda op: op.definition)
        premises = list(self.ir.premises)
        for first, second in (map(self.value, pair) for pair in self.ir.twins):
            premises += first.value == second.value, first.poison == second.poison
        return Obligation(
            all_of(*premises),
            [self._traces[op] for op in self.matched if op not in staying],
            [self._traces[op] for op in self.matched if op in staying],
            [self._traces[op] for op in made],
            [
                Substitution(self._as_seen(old, fails.get(op, FALSE)), self.value(new))
                for op, values in replaced.items()
                for old, new in zip(op.results, values)
            ],
            any_of(*(fails[op] for op in guards)),
        )

    def _as_seen(self, old: SymbolicValue, is_undefined: Formula) -> Scalar:
        """Anything may replace a result that has no use, just as if it were poison."""
        scalar, count = self.value(old), self.ir.use_counts.get(old)
        is_unused = FALSE if count is None else count == 0
        return evolve(scalar, poison=any_of(scalar.poison, is_undefined, is_unused))

    def added_licences(self) -> dict[str, Formula]:
        """When a new op has a flag such as `reassoc` that an op whose work it takes over lacks."""
        obligation, replaced = self.obligation, self.rewriting.replaced
        going = [op for op in self.matched if self._traces[op] in obligation.going]
        givers = [op for op in going if op in replaced or _rounds(op, self._traces[op])]
        added: dict[str, Formula] = {}
        for trace in obligation.new:
            for flag, is_set in trace.licences.items():
                had = all_of(
                    *(self._traces[op].licences.get(flag, FALSE) for op in givers or replaced)
                )
                added[flag] = any_of(added.get(flag, FALSE), all_of(is_set, negated(had)))
        return added

    def value(self, value: SymbolicValue) -> Scalar:
        value = value.itself
        if value in self._results:
            return self._results[value]
        if value not in self.inputs:
            self.inputs[value] = scalars.unknown(value.label, value.type.dtype)
            if self.index_bits != INDEX_BITS:
                self.inputs[value] = as_index(self.inputs[value], value.type.dtype, self.index_bits)
        return self.inputs[value]

    def _run(self, op: SymbolicOp, may_be_strictest: bool) -> None:
        """On an op that goes, a flag that the rule does not read can only help the proof."""
        semantics = op.modelled()
        for key in semantics.options:
            if may_be_strictest and key in semantics.flags:
                op.assume_first_option(key)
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


def _rounds(op: SymbolicOp, trace: Trace) -> bool:
    """An exact op such as `negf` gives the same whatever its flags allow."""
    function = op.definition.value.detail if op.definition.value else ""
    return (
        bool(trace.applications) or function in ROUNDED or "roundingmode" in op.modelled().options
    )


@frozen
class Unmodelled:
    """The rule may rewrite on a path that no formula states."""

    reason: str


Outcome = Path | Unmodelled | DeadEndError


def paths_through(rule: Rule, catalog: Catalog) -> Iterator[Outcome]:
    """For scalars, vectors and tensors in turn, first at the usual dtypes and then at the others.

    The others are many. They are skipped if the usual ones gave only paths that were seen before.
    """
    vocabulary = Vocabulary(rule, catalog)
    seen: set[Hashable] = set()
    for shaping in shapings_for(vocabulary.types):
        usual = list(_outcomes(rule, vocabulary, catalog, shaping, vocabulary.usual_dtypes))
        yield from usual
        found = [outcome for outcome in usual if isinstance(outcome, Path)]
        keys = {path.canonical_key for path in found}
        if keys and keys <= seen:
            continue
        seen |= keys
        for outcome in _outcomes(rule, vocabulary, catalog, shaping, vocabulary.all_dtypes):
            if not isinstance(outcome, Path):
                yield outcome
                continue
            if not outcome.is_usual:
                yield outcome
            if any(dtype.text == "index" for dtype in outcome.all_dtypes):
                yield Path(rule, vocabulary, outcome.evaluation, outcome.rewriting, _NARROW_INDEX)


def unmodelled_elements(rule: Rule, catalog: Catalog) -> Iterator[str]:
    """The kinds of element on which the rule may fire, and of which nothing is proved."""
    vocabulary = Vocabulary(rule, catalog)
    if not vocabulary.shapes_may_differ:  # only the tensor dialects take such elements
        return
    for kind, text in UNMODELLED.items():
        dtypes = parse_type("i1"), parse_type(text)
        for outcome in _outcomes(rule, vocabulary, catalog, shaping_of("tensor", [4]), dtypes):
            if isinstance(outcome, Path) and dtypes[1] not in outcome.all_dtypes:
                continue
            if not isinstance(outcome, DeadEndError):
                yield kind
                break


def _outcomes(
    rule: Rule, vocabulary: Vocabulary, catalog: Catalog, shaping: Shaping, dtypes: tuple[Type, ...]
) -> Iterator[Outcome]:
    def attempt(decisions: Decisions) -> Path | Unmodelled:
        try:
            ir = SymbolicIR(decisions, catalog, shaping, dtypes, vocabulary.shapes_may_differ)
            evaluation = Evaluation(ir, vocabulary.names, vocabulary.fixed)
            for user in vocabulary.sought:
                evaluation.seek(user)
            for test in vocabulary.tests:
                ir.premises.append(evaluation.holds(test))
                if ir.premises[-1] is FALSE:
                    raise DeadEndError
            evaluation.root.modelled()
            rewriting = Rewriting(evaluation, rule.conversion)
            rewriting.run(rule.actions)
            _leave_out_the_overlooked(vocabulary.awareness, evaluation, rewriting)
        except NotModelledError as error:
            return Unmodelled(str(error))
        return Path(rule, vocabulary, evaluation, rewriting)

    return every_way(attempt)


def _leave_out_the_overlooked(
    awareness: Awareness, evaluation: Evaluation, rewriting: Rewriting
) -> None:
    """The driver refuses a rewrite that overlooks an attribute, so that case needs no proof."""
    if rewriting.annotated or not rewriting.replaced:
        return
    intact = upstream(list(definers([value for op in rewriting.made for value in op.operands])))
    for term in awareness.ops:
        (_, op), *others = evaluation.cases(term)
        if others or not (isinstance(op, SymbolicOp) and op.semantics) or op in intact:
            continue
        for key in awareness.overlooked_keys(term, op.name, op.definition):
            if key in op.semantics.options:
                op.assume_first_option(key)
