"""Runs an example before and after its rewrite, and keeps it only if the two really differ."""

import math
from collections.abc import Sequence

import z3
from attrs import frozen

from pdlpy.dialects.registry import definition_of
from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import is_float
from pdlpy.proofs.verify.cases import negated
from pdlpy.proofs.verify.claims import Change, Claim
from pdlpy.proofs.verify.examples import Example, fixed
from pdlpy.proofs.verify.semantics import scalars
from pdlpy.proofs.verify.semantics.formulas import any_of
from pdlpy.proofs.verify.semantics.programs import Execution
from pdlpy.proofs.verify.semantics.scalars import TRUE, Formula
from pdlpy.proofs.verify.semantics.table import semantics_of
from pdlpy.proofs.verify.solving import Clock, Model, value_in, violation_of
from pdlpy.rules.builtins.bitwise import INDEX_BITS

POISON, UNDEFINED = "poison", "undefined behaviour"
_ROUNDING = 8  # results that differ by less than one part in this may only be rounded otherwise


@frozen
class Step:
    """One result in a counterexample. An input has no `op`."""

    name: str
    op: str
    type: str
    value: str


@frozen
class Counterexample:
    """A module and inputs for which a rewrite changes the result. Values are as MLIR spells them.

    Of a vector or tensor, they are those of the first element.
    """

    module: str
    rewritten: str
    inputs: tuple[Step, ...]
    before: tuple[Step, ...]
    after: tuple[Step, ...]
    difference: str


def confirmed(example: Example, clock: Clock) -> Counterexample | None:
    claim, execution = _claim(example, lane=0)
    is_specified = negated(any_of(*(gap.when for gap in claim.gaps)))
    model = violation_of(claim, is_specified, clock, is_truthful=True)
    if model is None or not _other_elements_are_defined(example):
        return None
    reading = _Reading(execution, model)
    difference = reading.difference(example, claim)
    if difference is None:
        return None
    new_ops = [(op, op.operand_list) for op in example.plan.made]
    return Counterexample(
        example.text,
        str(example.module),
        tuple(reading.step(value, "") for value in example.inputs),
        reading.steps(example.old_ops),
        reading.steps(new_ops),
        difference
        + f", where index has {example.index_bits} bits" * (example.index_bits != INDEX_BITS),
    )


def _claim(example: Example, lane: int) -> tuple[Claim, Execution]:
    plan, execution = example.plan, Execution(example.inputs, lane, example.index_bits)
    for op, operands in example.old_ops:
        execution.run_op(op, operands)
    execution.run(plan.made)
    values, traces = execution.values, execution.traces
    used = [value for op in plan.made for value in op.operand_list]
    used += [value for new in plan.replaced.values() for value in new]
    operands_of = dict(example.old_ops)
    staying: dict[Op, None] = {}
    for value in used:
        if value.definition in operands_of and value.definition not in staying:
            staying[value.definition] = None
            used += operands_of[value.definition]
    changes = [
        Change(values[old], values[new])
        for op, replacements in plan.replaced.items()
        for old, new in zip(op.results, replacements)
    ]
    going = [traces[op] for op in operands_of if op not in staying]
    new_traces = [traces[op] for op in plan.made]
    return Claim(TRUE, going, [traces[op] for op in staying], new_traces, changes), execution


def _other_elements_are_defined(example: Example) -> bool:
    """Undefined behaviour in any element would excuse the rewrite."""
    if not any(value.type and value.type.container for value in example.plan.root.results):
        return True
    claim, _ = _claim(example, lane=-1)
    undefined = (formula for trace in (*claim.going, *claim.staying) for formula in trace.undefined)
    return bool(z3.is_false(z3.simplify(any_of(*undefined))))


class _Reading:
    """The values of one run, in words."""

    def __init__(self, execution: Execution, model: Model) -> None:
        self._execution, self._model = execution, model

    def _holds(self, condition: Formula) -> bool:
        return bool(z3.is_true(value_in(self._model, condition)))

    def _number(self, value: Value) -> float | None:
        scalar = fixed(self._execution.values[value], self._model)
        assert value.type is not None
        return None if scalar.poison is TRUE else scalars.number_in(scalar.value, value.type.dtype)

    def _is_undefined(self, op: Op | None) -> bool:
        return op is not None and self._holds(any_of(*self._execution.traces[op].undefined))

    def _text(self, value: Value) -> str:
        number, dtype = self._number(value), value.type.dtype if value.type else None
        if self._is_undefined(value.definition) or number is None:
            return UNDEFINED if self._is_undefined(value.definition) else POISON
        if dtype is None or not is_float(dtype) or not math.isfinite(number):
            return str(bool(number)).lower() if dtype and dtype.text == "i1" else str(number)
        if scalars.width(dtype) > 64:
            scalar = fixed(self._execution.values[value], self._model)
            is_exact = self._holds(scalar.value == scalars.float_value(number, dtype))
            return repr(number) if is_exact else scalars.digits_of(scalar, dtype)
        shorter = (float(f"{number:.{digits}g}") for digits in range(1, 18))
        return repr(
            next(candidate for candidate in shorter if floats.round_to(dtype, candidate) == number)
        )

    def step(self, value: Value, op: str) -> Step:
        return Step(value.name, op, str(value.type), self._text(value))

    def steps(self, ops: Sequence[tuple[Op, Sequence[Value]]]) -> tuple[Step, ...]:
        return tuple(
            self.step(value, _op_text(op, operands)) for op, operands in ops for value in op.results
        )

    def difference(self, example: Example, claim: Claim) -> str | None:
        """None where only the last bits differ, and those are not fixed."""
        for op in example.plan.made:
            if self._is_undefined(op):
                return f"the new {op.name} has {UNDEFINED}, where the old ops had none"
        is_licensed = self._holds(any_of(*claim.licences.values()))
        is_exact = all(use.is_exact for use in claim.applications) and not is_licensed
        pairs = [pair for op, new in example.plan.replaced.items() for pair in zip(op.results, new)]
        for (old, new), change in zip(pairs, claim.changes):
            was, now = self._number(old), self._number(new)
            if self._holds(change.is_wrong) and (is_exact or _is_far(was, now, is_licensed)):
                return f"{old.name} was {self._text(old)}, and becomes {self._text(new)}"
        return None


def _is_far(was: float | None, now: float | None, is_licensed: bool) -> bool:
    """Whether no rounding explains the difference. Flags such as `reassoc` explain more."""
    if was is None or now is None:
        return True
    if not (math.isfinite(was) and math.isfinite(now)) or was == now:
        return not is_licensed
    return abs(was - now) * _ROUNDING > max(abs(was), abs(now), 1)


def _op_text(op: Op, operands: Sequence[Value]) -> str:
    """Its name, flags and operands, as in `arith.addi nsw %x, %y`."""
    definition, words = definition_of(op), [op.name]
    semantics = semantics_of(definition)
    for key, options in semantics.options.items() if semantics else ():
        attribute = op.attribute(key)
        if attribute and not (semantics and key in semantics.flags and attribute == options[0]):
            word = definition.kind_of(key).word_for(attribute) or string_of(attribute)
            words.append(key if attribute.kind == "unit" else word or attribute.text)
    if semantics and semantics.constant_key and (constant := op.attribute(semantics.constant_key)):
        words += [constant.text.rpartition(" : ")[0]] if _says_more(constant) else []
    return " ".join([*words, ", ".join(value.name for value in operands)]).strip()


def _says_more(constant: Attribute) -> bool:
    """Than its value, which is that of one element, and of an `index` perhaps only 32 bits."""
    return constant.text.startswith("dense<[") or str(constant.type) == "index"
