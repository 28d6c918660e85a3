"""Applies the real rule to a module, runs both versions, and looks for an element that differs.

So a verdict of "wrong" rests on no model of the rule, which may compute with anything.
"""

import math
from collections.abc import Iterator, Sequence
from random import Random

from pdlpy.dialects.registry import Catalog, definition_of
from pdlpy.dialects.verify import Candidate
from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute, integers_of
from pdlpy.ir.literals.elementwise import nested
from pdlpy.ir.module import read_module
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import is_float
from pdlpy.proofs.verify.applying import applied_once
from pdlpy.proofs.verify.confirming import Counterexample, ShownValue, is_far
from pdlpy.proofs.verify.decisions import DeadEndError
from pdlpy.proofs.verify.tensors.examples import elements_for
from pdlpy.proofs.verify.tensors.running import Machine, Number, indices, tensor_of
from pdlpy.proofs.verify.tensors.tensor import DTYPES, SHAPE, Tensor
from pdlpy.rewrite.legality import constant_operands
from pdlpy.rewrite.new_ops import known_type, known_types
from pdlpy.rules.rule import Rule
from pdlpy.source import Source

_KINDS = "counting", "whole", "whole", "special", "rough"


class Rewrite:
    """Raises DeadEndError, with the reason for a refusal, unless the rule rewrites the module."""

    def __init__(self, rule: Rule, catalog: Catalog, text: str) -> None:
        self._text = text
        old, self._module = (read_module(Source(text, "<example>"), catalog.find) for _ in range(2))
        self._old, self._new = (
            next(iter(one.walk())).regions[0].blocks[0] for one in (old, self._module)
        )
        for op in self._old.ops[:-1]:
            constants = constant_operands.constants_of(op, op.operand_list, {})
            given = Candidate(
                definition_of(op), known_types(op.operand_list), op.attributes or {}, constants
            )
            if given.fault(known_types(op.results)):
                raise DeadEndError
        self._plan = applied_once(rule, self._new.ops[-2])

    def counterexample(self, random: Random) -> Counterexample | None:
        has_reduced = False
        for kind in _KINDS:
            if kind == "rough" and has_reduced:  # the order of a sum would show
                continue
            inputs, first = [], 1
            for type_ in known_types(self._old.arguments):
                numbers = elements_for(type_, random, kind, first)
                inputs.append(tensor_of(type_, numbers))
                first += len(numbers)
            before, after = (
                Machine(dict(zip(one.arguments, inputs))) for one in (self._old, self._new)
            )
            returned = list(zip(before.run(self._old), after.run(self._new)))
            has_reduced = before.has_reduced or after.has_reduced
            if has_reduced and any(map(_is_narrow, (*before.values, *after.values))):
                return None  # such floats round even a sum of small whole numbers
            name = self._old.ops[-2].results[0].name
            if difference := returned and _difference(name, *returned[0], has_reduced):
                return Counterexample(
                    self._text,
                    str(self._module),
                    tuple(_shown(value, "", before) for value in self._old.arguments),
                    tuple(_steps(self._old.ops, before)),
                    tuple(_steps([*self._plan.created, *self._plan.annotated], after)),
                    difference,
                )
        return None


def _is_narrow(value: Value) -> bool:
    dtype = known_type(value).dtype
    return is_float(dtype) and (dtype.bits or 0) < 32


def _is_unrounded(number: float) -> bool:
    """Then no other order of a reduction would have given another."""
    if isinstance(number, int) or not math.isfinite(number):
        return True
    return number.is_integer() and abs(number) < 1 << 20


def _difference(name: str, was: Tensor, now: Tensor, has_reduced: bool) -> str | None:
    if list(was.sizes) != list(now.sizes):
        return f"{name} had the sizes {list(was.sizes)}, and gets {list(now.sizes)}"
    for index in indices(was.sizes):
        old, new = was.at(index), now.at(index)
        if None in (old.text, new.text) or old.text == new.text:
            continue
        is_exact = all(
            one.is_exact and (not has_reduced or _is_unrounded(one.value)) for one in (old, new)
        )
        if is_exact or is_far(old.value, new.value, is_licensed=True):
            place = f"{name}{list(index)}" if index else name
            return f"{place} was {_text(old, was)}, and becomes {_text(new, now)}"
    return None


def _text(number: Number, of: Tensor) -> str:
    assert isinstance(of.dtype, int)
    dtype = DTYPES[of.dtype]
    if number.text is None:
        return "unspecified"
    if is_float(dtype) and math.isfinite(number.value):
        return repr(floats.shortest(dtype, number.value))
    return str(bool(number.value)).lower() if dtype.text == "i1" else number.text


def _shown(value: Value, op: str, machine: Machine) -> ShownValue:
    tensor, type_ = machine.values[value], known_type(value)
    if tensor.container == SHAPE:
        return ShownValue(value.name, op, str(type_), str(list(tensor.sizes)))
    texts = [_text(tensor.at(index), tensor) for index in indices(tensor.sizes)]
    sizes = [size for size in tensor.sizes if isinstance(size, int)]
    return ShownValue(value.name, op, str(type_), nested(texts, sizes) if texts else "[]")


def _steps(ops: Sequence[Op], machine: Machine) -> Iterator[ShownValue]:
    for op in ops:
        lists = (
            f"{key} = {numbers}"
            for key, attribute in (op.attributes or {}).items()
            if op.operand_list and (numbers := _numbers(attribute))
        )
        text = " ".join([op.name, ", ".join([*(value.name for value in op.operand_list), *lists])])
        yield from (
            _shown(value, text.strip(), machine) for value in op.results if value in machine.values
        )


def _numbers(attribute: Attribute) -> str:
    numbers = integers_of(attribute)
    return attribute.text.partition(" : ")[0] if numbers is None else str(list(numbers))
