"""From z3's answer to a real module, on which the real matcher and rewriter then run."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from math import prod

import z3

from pdlpy.dialects.builder import FunctionText, Handle
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.drafts import draft_op
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.ir.module import Module, read_module
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.text.writer import generic_text
from pdlpy.ir.types import Type, dense, is_float
from pdlpy.proofs.verify.applying import applied_once
from pdlpy.proofs.verify.borders import without_casts
from pdlpy.proofs.verify.cases import SymbolicNumber
from pdlpy.proofs.verify.decisions import DeadEndError
from pdlpy.proofs.verify.paths import Path
from pdlpy.proofs.verify.semantics import scalars
from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, Scalar
from pdlpy.proofs.verify.solving import Solution, holds_in, value_in
from pdlpy.proofs.verify.symbolic_ir import SymbolicOp, SymbolicValue
from pdlpy.proofs.verify.typings import Shaping, shaping_of
from pdlpy.records import frozen
from pdlpy.rewrite.new_ops import known_types
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.printer import converted_from
from pdlpy.source import PdlError, Source

_MOST_SHAPES = 12
_MOST_USES = 100
_SPELLABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)


@frozen
class RewrittenModule:
    """A module that the rule has rewritten once."""

    text: str  # as it was
    module: Module
    inputs: Mapping[Value, Scalar]
    old_ops: Sequence[tuple[Op, list[Value]]]  # with the operands that they had
    plan: Plan
    index_bits: int


def examples(path: Path, solution: Solution) -> Iterator[RewrittenModule]:
    """The proof leaves shapes and uses open. This tries a few ways to fill them in."""
    for shaping in _shapings(path):
        for returned in _returned_values(path):
            builder = _Builder(path, solution, shaping)
            if example := _rewritten(path, builder.text(returned), builder):
                yield example
                return


def _rewritten(path: Path, text: str, builder: _Builder) -> RewrittenModule | None:
    source = Source(text, "<example>")
    module = read_module(source, path.ir.catalog.find)
    function, *ops, _ = module.walk()
    old_ops = [(op, list(op.operand_list)) for op in ops]
    try:
        plan = applied_once(path.rule, ops[builder.root_position])
        if path.rule.conversion:
            values = [
                *function.regions[0].blocks[0].arguments,
                *(v for op in ops for v in op.results),
            ]
            plan = without_casts(plan, path.rule.conversion, builder.parts_among(values))
    except (DeadEndError, RefusedError, PdlError, MalformedError):
        return None
    if path.rewriting.annotated:
        function, *ops, _ = read_module(source, path.ir.catalog.find).walk()
        plan = _as_replacement(
            {op: new for op, (new, _) in zip(ops, old_ops) if new in plan.annotated}
        )
        old_ops = [(op, list(op.operand_list)) for op in ops]
    inputs = dict(zip(function.regions[0].blocks[0].arguments, builder.inputs))
    return RewrittenModule(text, module, inputs, old_ops, plan, path.index_bits)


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


def _shapings(path: Path) -> Iterator[Shaping]:
    """The symbolic IR's own, and then shapes that are made of the rule's numbers."""
    shaping = path.ir.shaping
    yield shaping
    if shaping.container is None or shaping.is_written or not path.ir.doubts:
        return
    rank, sizes = 1, {}
    for test in path.vocabulary.tests:
        if test.builtin in (fn.EQ, fn.LE):
            asked, wanted = sorted(test.args, key=lambda term: term.constant)
            if wanted.constant and asked.builtin is fn.RANK:
                rank = wanted.value
            elif wanted.constant and asked.builtin in fn.SIZES:
                sizes[asked.args[-1].value] = wanted.value
    others = [4, *(number for number in path.vocabulary.numbers if 1 < number < 1 << 20)]
    for size in islice(others if 0 <= rank <= 8 else (), _MOST_SHAPES):
        yield shaping_of(shaping.container, [sizes.get(dim, size) for dim in range(rank)])


def _returned_values(path: Path) -> Iterator[list[SymbolicValue]]:
    """What a function returns gives a value one more use."""
    replaced = [value for op in path.rewriting.replaced for value in op.results]
    yield replaced
    if path.ir.doubts:
        yield from (replaced[:1], replaced[1:], [])
        yield [value for op in path.matched for value in (*op.operands, *op.results)]
    counted = list(path.ir.use_counts)
    wanted = {n + step for n in path.vocabulary.numbers for step in (-1, 0, 1)} if counted else ()
    for times in sorted(n for n in wanted if 0 < n <= _MOST_USES):
        yield [*(value for value in replaced if value not in counted), *counted * times]


class _Builder:
    """Writes the matched ops as a function, with the pattern's own names for their values."""

    def __init__(self, path: Path, solution: Solution, shaping: Shaping) -> None:
        self._path, self._solution, self._shaping = path, solution, shaping
        self._function = FunctionText("example")
        self._handles: dict[SymbolicValue, Handle] = {}
        self._twins = {second: first for first, second in path.ir.twins}
        self._names = _names(path)
        self._parts: dict[str, list[str]] = {}
        self.inputs: list[Scalar] = []
        self.root_position = 0

    def text(self, returned: Sequence[SymbolicValue]) -> str:
        """An op that was sought among users goes first, so that the rewrite can use it."""
        for op in (*self._path.ir.sought, self._path.evaluation.root):
            self._handle(op.results[0])
        borders = self._path.rewriting.borders
        for old, parts in borders.parts.items() if borders else ():
            name = self._handle(old).name
            self._names |= {part: f"converted.{name[1:]}.{at}" for at, part in enumerate(parts)}
            self._parts[name] = [self._handle(part).name for part in parts]
        handles = list(map(self._handle, returned))
        return self._function.text(handles)

    def parts_among(self, values: Sequence[Value]) -> dict[Value, list[Value]]:
        """In a conversion, the further arguments that each old value is converted to."""
        named = {value.name: value for value in values}
        return {named[old]: [named[new] for new in parts] for old, parts in self._parts.items()}

    def _type(self, type_: Type) -> Type:
        has_usual_shape = type_ == self._path.ir.shaping.of(type_.dtype)
        return self._shaping.of(type_.dtype) if has_usual_shape else type_

    def _new_handle(self, value: SymbolicValue) -> Handle:
        name = self._names.get(value, len(self._handles))
        self._handles[value] = Handle(f"%{name}", self._type(value.type))
        return self._handles[value]

    def _handle(self, value: SymbolicValue) -> Handle:
        value = self._twins.get(value.itself, value.itself)
        if value in self._handles:
            return self._handles[value]
        if value.definer and value.definer.semantics:
            self._add(value.definer)
        else:
            self._function.arguments.append(self._new_handle(value))
            self.inputs.append(fixed(self._path.value(value), self._solution))
        return self._handles[value]

    def _add(self, op: SymbolicOp) -> None:
        operands = list(map(self._handle, op.operands))
        results = list(map(self._new_handle, op.results))
        attributes = _other_attributes(self._path, op)
        for key, alternatives in op.attributes.items():
            chosen = next(
                alternative
                for alternative in alternatives
                if holds_in(self._solution, alternative.when)
            )
            usual = op.definition.attributes.get(key)
            if chosen.attribute and not (usual and usual.default == chosen.attribute.text):
                attributes[key] = chosen.attribute
        if op.constant and (constant_key := op.modelled().constant_key):
            attributes[constant_key] = self._constant(op.constant)
        if op is self._path.evaluation.root:
            self.root_position = len(self._function.lines)
        self._function.lines.append(generic_text(op.name, operands, attributes, results))

    def _constant(self, number: SymbolicNumber) -> Attribute:
        scalar, type_ = fixed(number.scalar, self._solution), self._type(number.type)
        shape = [size or 1 for size in type_.shape or ()]
        if holds_in(self._solution, number.is_splat) or not 1 < prod(shape) <= 256:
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
        return parse_attribute(dense(rows[0], type_))


def fixed(scalar: Scalar, solution: Solution) -> Scalar:
    """The value that it has in a solution."""
    poison, has_bits = (
        TRUE if holds_in(solution, flag) else FALSE for flag in (scalar.poison, scalar.has_nan_bits)
    )
    nan_bits = None if scalar.nan_bits is None else value_in(solution, scalar.nan_bits)
    return Scalar(value_in(solution, scalar.value), poison, nan_bits, has_bits)


def _found_at(path: Path, term: Term) -> object:
    cases = path.evaluation.known.get(term, [])
    return cases[0].value if len(cases) == 1 else None


def _names(path: Path) -> dict[SymbolicValue, str]:
    names: dict[SymbolicValue, str] = {}
    for name, term in path.rule.bindings.items():
        found = _found_at(path, term)
        if not _SPELLABLE.fullmatch(name):
            continue
        if isinstance(found, SymbolicValue):
            names.setdefault(found.itself, name)
        elif isinstance(found, SymbolicOp):
            for value in found.results:
                names.setdefault(value, f"{name}.{value.index}" if found.results[1:] else name)
        elif isinstance(found, SymbolicNumber):
            owner = next((op for op in path.matched if op.constant is found), None)
            names |= {
                value: name for value in (owner.results if owner else ()) if value not in names
            }
    return names


def _other_attributes(path: Path, op: SymbolicOp) -> dict[str, Attribute]:
    """Those that the rule asks for, and that have no bearing on the op's value."""
    semantics = op.modelled()
    found: dict[str, Attribute] = {}
    for test in path.vocabulary.tests:
        if test.builtin not in (fn.PRESENT, *fn.EQUALITIES):
            continue
        asked, *wanted = converted_from(test.args[0]), *test.args[1:]
        if asked.builtin is not fn.ATTR_OF or _found_at(path, asked.args[0]) is not op:
            continue
        key = asked.args[1].value
        if key is None or key in semantics.keys:
            continue
        if not wanted:
            found.setdefault(key, parse_attribute("unit"))
        elif wanted[0].constant and wanted[0].value is not None:
            found[key] = to_attribute(wanted[0].value)
    return found
