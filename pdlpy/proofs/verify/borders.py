"""Gives the casts of a conversion a meaning, by the `cast` line that rebuilds an old value.

The invariant of a converted program is that each old value is what its new ones rebuild. So a
pattern may assume that of its operands, and must establish it of its results:

    assume   x = rebuild(x0, x1)   and   y = rebuild(y0, y1)
    prove    rebuild(the new results)   refines   x + y

Where an op may be left, an operand's new values can also come from the cast in the other direction.
Nothing is assumed of that cast: it is run.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import copy

from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import Type
from pdlpy.matcher.tree import Matcher
from pdlpy.proofs.verify.cases import always
from pdlpy.proofs.verify.decisions import DeadEndError
from pdlpy.proofs.verify.evaluation import Evaluation
from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, NotModelledError
from pdlpy.proofs.verify.symbolic_ir import SymbolicOp, SymbolicValue
from pdlpy.rewrite.commit import commit
from pdlpy.rewrite.legality.checker import Checker
from pdlpy.rewrite.perform import Planner
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rules import builtins as fn
from pdlpy.rules.conversion import CAST
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Conversion, Rule
from pdlpy.rules.terms import ROOT, make_term

# Runs a cast's actions on these terms, and gives the values that it is replaced with.
RunCast = Callable[[Rule, Evaluation], Sequence[SymbolicValue]]


class Borders:
    def __init__(
        self, conversion: Conversion, terms: Evaluation, made: list[SymbolicOp], run: RunCast
    ) -> None:
        self._conversion, self._terms, self._made, self._run = conversion, terms, made, run
        self.parts: dict[SymbolicValue, tuple[SymbolicValue, ...]] = {}
        self._split: dict[SymbolicValue, tuple[SymbolicValue, ...]] = {}

    def _new_types(self, old: Type) -> tuple[Type, ...]:
        if old.container and self._conversion.types.reads_shapes:
            raise NotModelledError("a `type` line that depends on shapes is not modelled")
        return self._conversion.types.convert(old)

    def converted(self, values: Sequence[SymbolicValue]) -> tuple[SymbolicValue, ...]:
        return tuple(part for value in values for part in self._parts_of(value.itself))

    def _parts_of(self, old: SymbolicValue) -> tuple[SymbolicValue, ...]:
        types = self._new_types(old.type)
        if types == (old.type,):
            return (old,)
        if old.definer and old.definer.is_new:
            raise NotModelledError("converting a new value is not modelled")
        if old not in self._split and old not in self.parts:
            self._choose_parts(old, types)
        return self._split.get(old) or self.parts[old]

    def _choose_parts(self, old: SymbolicValue, types: tuple[Type, ...]) -> None:
        may_be_left = self._conversion.is_partial or bool(self._conversion.legal)
        if may_be_left and self._terms.ir.decisions.among([False, True]):
            self._split[old] = self._cast([old], types)
            if not self._split[old]:
                raise DeadEndError
        else:
            parts = tuple(SymbolicValue(f"{old.label}/{n}", one) for n, one in enumerate(types))
            start, self.parts[old] = len(self._made), parts
            self._terms.ir.twins.append((old, self._rebuild(parts, old.type)))
            for op in self._made[start:]:  # they only say what the parts are
                op.is_new = False
            del self._made[start:]

    def rebuilt(
        self, old: Sequence[SymbolicValue], new: Sequence[SymbolicValue]
    ) -> tuple[SymbolicValue, ...]:
        found: list[SymbolicValue] = []
        for value in old:
            wanted = self._new_types(value.type)
            is_old = wanted == (value.type,) or (new and new[0].type == value.type)
            parts, new = (new[:1], new[1:]) if is_old else (new[: len(wanted)], new[len(wanted) :])
            if not is_old and tuple(part.type for part in parts) != wanted:
                raise DeadEndError("a replacement does not have the converted types")
            found += parts if is_old else [self._rebuild(parts, value.type)]
        return (*found, *new)

    def _rebuild(self, parts: Sequence[SymbolicValue], type_: Type) -> SymbolicValue:
        if rebuilt := self._cast(parts, (type_,)):
            return rebuilt[0]
        taken = ", ".join(str(part.type) for part in parts)
        raise NotModelledError(f"no `cast` line says how {type_} is rebuilt from ({taken})")

    def _cast(
        self, values: Sequence[SymbolicValue], types: tuple[Type, ...]
    ) -> tuple[SymbolicValue, ...]:
        """Empty if no `cast` line takes these values."""
        terms = copy(self._terms)
        for rule in self._conversion.casts:
            facts = _facts_of_a_cast(values, [SymbolicValue("cast", type_) for type_ in types])
            terms.known = {term: always(value) for term, value in facts.items()}
            terms.known[ROOT] = always(SymbolicOp("cast", CAST, terms.ir.catalog.find(CAST)))
            truths = (terms.holds(test.term) for test in rule.conditions)
            failed = next((truth for truth in truths if truth is not TRUE), None)
            new = tuple(self._run(rule, terms)) if failed is None else ()
            if tuple(value.type for value in new) == types:
                return new
            if failed is not FALSE:
                wanted = ", ".join(map(str, types))
                raise NotModelledError(f"{rule.name} does not give ({wanted}) by its types alone")
        return ()


def _facts_of_a_cast(
    parts: Sequence[SymbolicValue], results: Sequence[SymbolicValue]
) -> dict[Term, object]:
    facts: dict[Term, object] = {
        make_term(fn.IS_READ, ROOT): True,
        make_term(fn.NAME, ROOT): CAST,
        make_term(fn.OPERAND_COUNT, ROOT): len(parts),
        make_term(fn.RESULT_COUNT, ROOT): len(results),
    }
    for at, result in enumerate(results):
        facts[make_term(fn.RESULT, ROOT, at)] = result
        facts[make_term(fn.RESULTS, ROOT, at)] = tuple(results[at:])
    for at, part in enumerate(parts):
        facts[make_term(fn.OPERAND, ROOT, at)] = part
        facts[make_term(fn.OPERANDS, ROOT, at)] = tuple(parts[at:])
    return facts


def without_casts(
    plan: Plan, conversion: Conversion, parts: Mapping[Value, Sequence[Value]]
) -> Plan:
    """Of a real rewrite that has been committed. It then starts from the parts, and rebuilds."""
    whole, matcher = Plan(plan.root), Matcher(conversion.casts)
    replaced: dict[Value, Value] = {}
    for op in plan.made:
        if op.name != CAST:
            whole.made[op] = None
            continue
        step = _replacing(op, matcher, parts)
        commit(step)
        whole.made |= step.made
        replaced |= step.replacements
    for op, values in plan.replaced.items():
        whole.replaced[op] = [replaced.get(value, value) for value in values]
    return whole


def _replacing(cast: Op, matcher: Matcher, parts: Mapping[Value, Sequence[Value]]) -> Plan:
    if given := parts.get(cast.operands[0]):
        return Plan(cast, replaced={cast: list(given)}, erased={cast: None})
    for match in matcher.matches(cast, size_facts()):
        plan = Planner().plan(match)
        Checker().check(match, plan)
        return plan
    raise RefusedError("no cast rebuilds the value")
