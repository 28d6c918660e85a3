"""From z3's answer to a real module, on which the real matcher and rewriter then run."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from math import prod

import z3
from attrs import frozen

from pdlpy.dialects.builder import FunctionText, Handle
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.drafts import draft_op
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.ir.module import Module, read_module
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.text.writer import generic_text
from pdlpy.ir.types import Type, is_float
from pdlpy.matcher.tree import Matcher
from pdlpy.proofs.verify.cases import Number
from pdlpy.proofs.verify.paths import Situation
from pdlpy.proofs.verify.semantics import scalars
from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, Scalar
from pdlpy.proofs.verify.solving import Model, value_in
from pdlpy.proofs.verify.symbolic_ir import SomeOp, SomeValue
from pdlpy.proofs.verify.typings import Form, shaped_form
from pdlpy.rewrite.commit import commit
from pdlpy.rewrite.legality.checker import Safety
from pdlpy.rewrite.new_ops import known_types
from pdlpy.rewrite.perform import make_plan, matched_ops
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.model import Term
from pdlpy.rules.printer import converted_from
from pdlpy.source import PdlError, Source

_MOST_SHAPES = 12
_MOST_USES = 100
_SPELLABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)


@frozen
class Example:
    """A module that the rule has rewritten once."""

    text: str  # as it was
    module: Module
    inputs: Mapping[Value, Scalar]
    old_ops: Sequence[tuple[Op, list[Value]]]  # with the operands that they had
    plan: Plan
    index_bits: int


def examples(situation: Situation, model: Model) -> Iterator[Example]:
    """The proof leaves shapes and uses open. This tries a few ways to fill them in."""
    for form in _forms(situation):
        for returned in _returned_values(situation):
            builder = _Builder(situation, model, form)
            if example := _rewritten(situation, builder.text(returned), builder):
                yield example
                return


def _rewritten(situation: Situation, text: str, builder: _Builder) -> Example | None:
    source = Source(text, "<example>")
    module = read_module(source, situation.scene.catalog.find)
    function, *ops, _ = module.walk()
    old_ops = [(op, list(op.operand_list)) for op in ops]
    try:
        matches = Matcher([situation.rule]).matches(ops[builder.root_position], size_facts())
        if not matches:
            return None
        plan = make_plan(matches[0])
        matched = matched_ops(matches[0], plan)
        Safety().check(matches[0], plan, matched)
    except (RefusedError, PdlError, MalformedError):
        return None
    commit(plan, matched)
    if situation.rewriting.annotated:
        function, *ops, _ = read_module(source, situation.scene.catalog.find).walk()
        plan = _as_replacement(
            {op: new for op, (new, _) in zip(ops, old_ops) if new in plan.annotated}
        )
        old_ops = [(op, list(op.operand_list)) for op in ops]
    inputs = dict(zip(function.regions[0].blocks[0].arguments, builder.inputs))
    return Example(text, module, inputs, old_ops, plan, situation.index_bits)


def _as_replacement(annotated: Mapping[Op, Op]) -> Plan:
    """In the module as it was, a copy of each op as it now is takes that op's place."""
    plan = Plan(next(iter(annotated)))
    for old, now in annotated.items():
        operands, types = list(old.operand_list), known_types(old.results)
        new = draft_op(old.name, old.block, old.offset, operands, dict(now.attributes or {}), types)
        for value, result in zip(new.results, old.results):
            value.name = result.name
        plan.made[new], plan.replaced[old] = None, list(new.results)
    return plan


def _forms(situation: Situation) -> Iterator[Form]:
    """The scene's own, and then shapes that are made of the rule's numbers."""
    form = situation.scene.form
    yield form
    if form.container is None or form.is_written or not situation.scene.doubts:
        return
    rank, sizes = 1, {}
    for test in situation.words.tests:
        if test.builtin in (fn.EQ, fn.LE):
            asked, wanted = sorted(test.args, key=lambda term: term.constant)
            if wanted.constant and asked.builtin is fn.RANK:
                rank = wanted.value
            elif wanted.constant and asked.builtin in fn.SIZES:
                sizes[asked.args[-1].value] = wanted.value
    others = [4, *(number for number in situation.words.numbers if 1 < number < 1 << 20)]
    for size in islice(others if 0 <= rank <= 8 else (), _MOST_SHAPES):
        yield shaped_form(form.container, [sizes.get(dim, size) for dim in range(rank)])


def _returned_values(situation: Situation) -> Iterator[list[SomeValue]]:
    """What a function returns gives a value one more use."""
    replaced = [value for op in situation.rewriting.replaced for value in op.results]
    yield replaced
    if situation.scene.doubts:
        yield from (replaced[:1], replaced[1:], [])
        yield [value for op in situation.matched for value in (*op.operands, *op.results)]
    counted = list(situation.scene.use_counts)
    wanted = {n + step for n in situation.words.numbers for step in (-1, 0, 1)} if counted else ()
    for times in sorted(n for n in wanted if 0 < n <= _MOST_USES):
        yield [*(value for value in replaced if value not in counted), *counted * times]


class _Builder:
    """Writes the matched ops as a function, with the pattern's own names for their values."""

    def __init__(self, situation: Situation, model: Model, form: Form) -> None:
        self._situation, self._model, self._form = situation, model, form
        self._function = FunctionText("example")
        self._handles: dict[SomeValue, Handle] = {}
        self._twins = {second: first for first, second in situation.scene.twins}
        self._names = _names(situation)
        self.inputs: list[Scalar] = []
        self.root_position = 0

    def text(self, returned: Sequence[SomeValue]) -> str:
        """An op that was sought among users goes first, so that the rewrite can use it."""
        for op in (*self._situation.scene.sought, self._situation.evaluation.root):
            self._handle(op.results[0])
        handles = list(map(self._handle, returned))
        return self._function.text(handles)

    def _type(self, type_: Type) -> Type:
        is_of_the_scene = type_ == self._situation.scene.form.of(type_.dtype)
        return self._form.of(type_.dtype) if is_of_the_scene else type_

    def _new_handle(self, value: SomeValue) -> Handle:
        name = self._names.get(value, len(self._handles))
        self._handles[value] = Handle(f"%{name}", self._type(value.type))
        return self._handles[value]

    def _handle(self, value: SomeValue) -> Handle:
        value = self._twins.get(value.itself, value.itself)
        if value in self._handles:
            return self._handles[value]
        if value.definer and value.definer.semantics:
            self._add(value.definer)
        else:
            self._function.arguments.append(self._new_handle(value))
            self.inputs.append(fixed(self._situation.value(value), self._model))
        return self._handles[value]

    def _add(self, op: SomeOp) -> None:
        operands = list(map(self._handle, op.operands))
        results = list(map(self._new_handle, op.results))
        attributes = _other_attributes(self._situation, op)
        for key, alternatives in op.attributes.items():
            chosen = next(
                alternative
                for alternative in alternatives
                if z3.is_true(value_in(self._model, alternative.when))
            )
            usual = op.definition.attributes.get(key)
            if chosen.attribute and not (usual and usual.default == chosen.attribute.text):
                attributes[key] = chosen.attribute
        if op.constant and (constant_key := op.modelled().constant_key):
            attributes[constant_key] = self._constant(op.constant)
        if op is self._situation.evaluation.root:
            self.root_position = len(self._function.lines)
        self._function.lines.append(generic_text(op.name, operands, attributes, results))

    def _constant(self, number: Number) -> Attribute:
        scalar, type_ = fixed(number.scalar, self._model), self._type(number.type)
        shape = [size or 1 for size in type_.shape or ()]
        if z3.is_true(value_in(self._model, number.is_splat)) or not 1 < prod(shape) <= 256:
            return scalars.attribute_of(scalar, type_)
        # The first element is the one that matters. The others only have to differ from it.
        dtype = type_.dtype
        ones = [Scalar(scalars.float_value(n, dtype)) for n in (1, 2)] if is_float(dtype) else []
        ones = ones or [Scalar(z3.BitVecVal(n, scalars.width(dtype))) for n in (1, 2)]
        first = scalars.digits_of(scalar, dtype)
        other = next(
            text for candidate in ones if (text := scalars.digits_of(candidate, dtype)) != first
        )
        rows = [first, *[other] * (prod(shape) - 1)]
        for size in reversed(shape):
            rows = [f"[{', '.join(rows[at : at + size])}]" for at in range(0, len(rows), size)]
        return parse_attribute(f"dense<{rows[0]}> : {type_}")


def fixed(scalar: Scalar, model: Model) -> Scalar:
    """The value that it has in a model."""
    poison, has_bits = (
        TRUE if z3.is_true(value_in(model, flag)) else FALSE
        for flag in (scalar.poison, scalar.has_nan_bits)
    )
    nan_bits = None if scalar.nan_bits is None else value_in(model, scalar.nan_bits)
    return Scalar(value_in(model, scalar.value), poison, nan_bits, has_bits)


def _found_at(situation: Situation, term: Term) -> object:
    cases = situation.evaluation.known.get(term, [])
    return cases[0].value if len(cases) == 1 else None


def _names(situation: Situation) -> dict[SomeValue, str]:
    names: dict[SomeValue, str] = {}
    for name, term in situation.rule.bindings.items():
        found = _found_at(situation, term)
        if not _SPELLABLE.fullmatch(name):
            continue
        if isinstance(found, SomeValue):
            names.setdefault(found.itself, name)
        elif isinstance(found, SomeOp):
            for value in found.results:
                names.setdefault(value, f"{name}.{value.index}" if found.results[1:] else name)
        elif isinstance(found, Number):
            owner = next((op for op in situation.matched if op.constant is found), None)
            names |= {
                value: name for value in (owner.results if owner else ()) if value not in names
            }
    return names


def _other_attributes(situation: Situation, op: SomeOp) -> dict[str, Attribute]:
    """Those that the rule asks for, and that have no bearing on the op's value."""
    semantics = op.modelled()
    found: dict[str, Attribute] = {}
    for test in situation.words.tests:
        if test.builtin not in (fn.PRESENT, *fn.EQUALITIES):
            continue
        asked, *wanted = converted_from(test.args[0]), *test.args[1:]
        if asked.builtin is not fn.ATTR_OF or _found_at(situation, asked.args[0]) is not op:
            continue
        key = asked.args[1].value
        if key is None or key in (*semantics.options, semantics.constant_key):
            continue
        if not wanted:
            found.setdefault(key, parse_attribute("unit"))
        elif wanted[0].constant and wanted[0].value is not None:
            found[key] = to_attribute(wanted[0].value)
    return found
