"""Runs an example before and after its rewrite, and keeps it only if the two really differ.

The invariant is that a verdict of "wrong" never rests on the symbolic execution alone. That
over-approximates: it takes a condition that it cannot model both ways, so z3 may find a violation
on IR that the rule would never rewrite. Here the ops are those that the real matcher and rewriter
have left, and the inputs are fixed.

For example, z3 refutes `x + y => x` with y = 1, even if a condition in Python passes only zeros.
The matcher rejects that module, so nothing is confirmed, and the verdict is "unknown".
"""

import math
from collections.abc import Sequence

import z3

from pdlpy.dialects.registry import definition_of
from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import is_float
from pdlpy.proofs.verify.examples import RewrittenModule, fixed
from pdlpy.proofs.verify.obligations import Obligation, Substitution
from pdlpy.proofs.verify.semantics import scalars
from pdlpy.proofs.verify.semantics.formulas import any_of
from pdlpy.proofs.verify.semantics.programs import Execution
from pdlpy.proofs.verify.semantics.scalars import TRUE, Formula
from pdlpy.proofs.verify.semantics.table import semantics_of
from pdlpy.proofs.verify.solving import Clock, Solution, holds_in, violation_of
from pdlpy.records import frozen
from pdlpy.rules.builtins.bitwise import INDEX_BITS

POISON, UNDEFINED = "poison", "undefined behaviour"
_ROUNDING = 8  # results that differ by less than one part in this may only be rounded otherwise


@frozen
class ShownValue:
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
    inputs: tuple[ShownValue, ...]
    before: tuple[ShownValue, ...]
    after: tuple[ShownValue, ...]
    difference: str


def confirmed(example: RewrittenModule, clock: Clock) -> Counterexample | None:
    obligation, execution = _obligation(example, lane=0)
    solution = violation_of(obligation, obligation.is_specified, clock, is_truthful=True)
    if solution is None or not _other_elements_are_defined(example):
        return None
    reading = _Reading(execution, solution)
    difference = reading.difference(example, obligation)
    if difference is None:
        return None
    if example.index_bits != INDEX_BITS:
        difference += f", where index has {example.index_bits} bits"
    new_ops = [(op, op.operand_list) for op in example.plan.made]
    return Counterexample(
        example.text,
        str(example.module),
        tuple(reading.step(value, "") for value in example.inputs),
        reading.steps(example.old_ops),
        reading.steps(new_ops),
        difference,
    )


def _obligation(example: RewrittenModule, lane: int) -> tuple[Obligation, Execution]:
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
        Substitution(values[old], values[new])
        for op, replacements in plan.replaced.items()
        for old, new in zip(op.results, replacements)
    ]
    going = [traces[op] for op in operands_of if op not in staying]
    new_traces = [traces[op] for op in plan.made]
    return Obligation(TRUE, going, [traces[op] for op in staying], new_traces, changes), execution


def _other_elements_are_defined(example: RewrittenModule) -> bool:
    """Undefined behaviour in any element would excuse the rewrite."""
    if not any(value.type and value.type.container for value in example.plan.root.results):
        return True
    obligation, _ = _obligation(example, lane=-1)
    undefined = (
        formula for trace in (*obligation.going, *obligation.staying) for formula in trace.undefined
    )
    return bool(z3.is_false(z3.simplify(any_of(*undefined))))


class _Reading:
    """The values of one run, in words."""

    def __init__(self, execution: Execution, solution: Solution) -> None:
        self._execution, self._solution = execution, solution

    def _holds(self, condition: Formula) -> bool:
        return holds_in(self._solution, condition)

    def _number(self, value: Value) -> float | None:
        scalar = fixed(self._execution.values[value], self._solution)
        assert value.type is not None
        return None if scalar.poison is TRUE else scalars.number_in(scalar.value, value.type.dtype)

    def _is_undefined(self, op: Op | None) -> bool:
        return op is not None and self._holds(any_of(*self._execution.traces[op].undefined))

    def _text(self, value: Value) -> str:
        number, dtype = self._number(value), value.type.dtype if value.type else None
        if self._is_undefined(value.definition):
            return UNDEFINED
        if number is None:
            return POISON
        if dtype is None or not is_float(dtype) or not math.isfinite(number):
            return str(bool(number)).lower() if dtype and dtype.text == "i1" else str(number)
        if scalars.width(dtype) > 64:
            scalar = fixed(self._execution.values[value], self._solution)
            is_exact = self._holds(scalar.value == scalars.float_value(number, dtype))
            return repr(number) if is_exact else scalars.digits_of(scalar, dtype)
        return repr(floats.shortest(dtype, number))

    def step(self, value: Value, op: str) -> ShownValue:
        return ShownValue(value.name, op, str(value.type), self._text(value))

    def steps(self, ops: Sequence[tuple[Op, Sequence[Value]]]) -> tuple[ShownValue, ...]:
        return tuple(
            self.step(value, _op_text(op, operands)) for op, operands in ops for value in op.results
        )

    def difference(self, example: RewrittenModule, obligation: Obligation) -> str | None:
        """None where only the last bits differ, and those are not fixed."""
        for op in example.plan.made:
            if self._is_undefined(op):
                return f"the new {op.name} has {UNDEFINED}, where the old ops had none"
        is_licensed = self._holds(obligation.is_licensed)
        is_exact = all(use.is_exact for use in obligation.applications) and not is_licensed
        pairs = [pair for op, new in example.plan.replaced.items() for pair in zip(op.results, new)]
        for (old, new), change in zip(pairs, obligation.changes):
            was, now = self._number(old), self._number(new)
            if self._holds(change.is_wrong) and (is_exact or is_far(was, now, is_licensed)):
                return f"{old.name} was {self._text(old)}, and becomes {self._text(new)}"
        return None


def is_far(was: float | None, now: float | None, is_licensed: bool) -> bool:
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
    assert semantics is not None  # the op has been run
    for key, options in semantics.options.items():
        attribute = op.attribute(key)
        if attribute and not (key in semantics.flags and attribute == options[0]):
            word = definition.kind_of(key).word_for(attribute) or string_of(attribute)
            words.append(key if attribute.kind == "unit" else word or attribute.text)
    if semantics.constant_key and (constant := op.attribute(semantics.constant_key)):
        words += [constant.text.rpartition(" : ")[0]] if _says_more(constant) else []
    return " ".join([*words, ", ".join(value.name for value in operands)]).strip()


def _says_more(constant: Attribute) -> bool:
    """Whether its text says more than the value shown: one element, or 32 bits of an `index`."""
    return constant.text.startswith("dense<[") or str(constant.type) == "index"
