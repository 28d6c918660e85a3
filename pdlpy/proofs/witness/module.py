"""Writes the facts of an example as a small module."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from math import gcd
from typing import Any

from attrs import field

from pdlpy.dialects import blocks
from pdlpy.dialects.attribute_kinds import Number, Prefixed, Unit
from pdlpy.dialects.builder import FunctionText, Handle
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.new_attributes import in_kind
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.registry import FindDefinition
from pdlpy.dialects.traits import Effects
from pdlpy.dialects.type_rules import EachOf, ElementOf, TypeOfAttribute
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.literals.cursor import quote
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.module import Module, read_module
from pdlpy.ir.text.writer import generic_text
from pdlpy.ir.types import Type, splat
from pdlpy.proofs.witness.facts import Blueprint, Dynamic, Facts, Unnamed
from pdlpy.proofs.witness.meanings import example_of
from pdlpy.proofs.witness.spelling import Speller, few
from pdlpy.proofs.witness.writers.common import Generic, Written, structured_text
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.structured import items_of_maps
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.rules.sorts import OP
from pdlpy.source import Source

CONSTANT_KEY = "value"
_ROOT = Unnamed(OP, 0)
_Sizes = dict[int, Any]


def _written_ops(facts: Facts, op: Any, region: int) -> Sequence[Any] | None:
    """The ops that a pattern writes in the region, in order. None if it needs a further effect."""
    verdicts = {
        key[3]: holds for key, holds in facts.items() if key[:3] == (fn.ONLY_EFFECTS_OF, op, region)
    }
    if verdicts and not any(verdicts.values()):
        return None
    lists = (key[1:] for key, fact in facts.items() if key[0] is fn.LIST_OF and verdicts.get(fact))
    return max(lists, key=len, default=())


def _statements(facts: Facts, op: Any, region: int) -> list[Any]:
    found = {key[3]: fact for key, fact in facts.items() if key[:3] == (fn.STATEMENT, op, region)}
    return [found[index] for index in sorted(found) if found[index]]


def _attributes_for_body(
    definition: OpDefinition,
    operands: Sequence[Type],
    results: Sequence[Type],
    given: Mapping[str, Attribute],
) -> dict[str, Attribute]:
    """Those that say how the op walks over its operands, where no pattern speaks of them."""
    ranks = [len(type_.shape or ()) for type_ in (*operands, *results)]
    texts = {}
    if definition.blocks is blocks.reducer and operands and results:
        reduced = ", ".join(map(str, range(ranks[-1], ranks[0])))
        texts["dimensions"] = f"array<i64: {reduced}>" if reduced else "array<i64>"
    elif definition.blocks is blocks.on_elements and operands:
        written = items_of_maps(given.get("indexing_maps"))
        counts = [found.dimensions for attribute in written if (found := affine_map_of(attribute))]
        loops = [f"d{number}" for number in range(max(counts or ranks))]
        maps = (
            f"affine_map<({', '.join(loops)}) -> ({', '.join(loops[:rank])})>"
            for rank in ranks[: len(operands)]
        )
        kinds = ["parallel"] * ranks[-1] + ["reduction"] * (len(loops) - ranks[-1])
        iterators = (f"#linalg.iterator_type<{kind}>" for kind in kinds)
        texts["indexing_maps"] = f"[{', '.join(maps)}]"
        texts["iterator_types"] = f"[{', '.join(iterators)}]"
    texts = {key: text for key, text in texts.items() if key in definition.attributes}
    if definition.blocks is blocks.on_elements and definition.traits.segmented:
        outputs = max(len(results), 1)
        texts[SEGMENTS] = f"array<i32: {len(operands) - outputs}, {outputs}>"
    usual = {key: parse_attribute(text) for key, text in texts.items()}
    return usual | in_kind(definition, dict(given))


@frozen(eq=False)
class Witness:
    """A module that may show what a query asks. It proves nothing until it has been confirmed."""

    text: str
    find: FindDefinition
    # A rule's own example has none of the following.
    root_offset: int | None = None
    blueprint: Blueprint | None = None
    dtypes: Sequence[Type] = ()
    constants: Mapping[Unnamed, Type] = field(factory=dict)  # ops whose `value` is one number

    def read(self) -> Module:
        """A new module each time, since a run changes it."""
        return read_module(Source(self.text, "<witness>"), self.find)


def write(blueprint: Blueprint, find: FindDefinition) -> Witness:
    writer = _ModuleWriter(blueprint, find)
    text, root_offset = writer.module()
    dtypes = list(writer.spelling.dtypes)
    return Witness(text, find, root_offset, blueprint, dtypes, writer.constants)


class _ModuleWriter(FunctionText):
    """Makes the root, and on demand each op and argument that it depends on."""

    def __init__(self, blueprint: Blueprint, find: FindDefinition) -> None:
        super().__init__("witness")
        self.find = find
        self.facts = blueprint.facts
        self.get = self.facts.get
        self.spelling = Speller(blueprint)
        self.handles: dict[Any, Handle] = {}
        self.results: dict[Any, tuple[Handle, ...] | None] = {}  # None while an op is being made
        self.uses: Counter[Handle] = Counter()
        self.constants: dict[Unnamed, Type] = {}
        self.top_lines = self.lines  # `lines` are those of the block that is being written

    def module(self) -> tuple[str, int]:
        results = self.make_op(_ROOT, None, {})
        root_line = self.lines[-1].split("\n")[0]
        for value, handle in self.handles.items():
            for _ in range(few(self.get((fn.USES, value)), 0) - self.uses[handle]):
                self.add_op("test.use", [handle])
        counted = self.get((fn.OP_USES, _ROOT)) is not None or any(
            (fn.USES, value) in self.facts
            for value in self.spelling.about(fn.RESULT, _ROOT).values()
        )
        around = [
            *self.spelling.about(fn.ENCLOSING, _ROOT),
            self.get((fn.NAME, self.get((fn.PARENT, _ROOT)))),
        ]
        wrappers = [
            name
            for name in around
            if isinstance(name, str) and name not in ("func.func", "builtin.module")
        ]
        for name in reversed(wrappers):
            inside = [f"  {line}" for line in "\n".join(self.lines).split("\n")]
            self.lines = [f"{quote(name)}() ({{", *inside, "}) : () -> ()"]
        text = self.text([] if counted or wrappers else list(results))
        return text, text.index(root_line)

    def type_of(self, value: Any, usual: Type | None) -> Type:
        return self.spelling.type(self.get((fn.TYPE_OF, value)) or usual)

    def value(self, found: Any, usual: Type | None, sizes: _Sizes) -> Handle:
        if found not in self.handles:
            sizes = self.spelling.about(fn.SIZE, found) | sizes
            if op := self.get((fn.DEFINER, found)):
                own_lines = self.lines
                self.lines = self.top_lines if self.can_be_hoisted(op) else own_lines
                results = self.make_op(op, (found, usual), sizes)
                self.lines = own_lines
                self.handles[found] = results[self.facts[fn.RESULT_INDEX, found]]
            else:
                self.handles[found] = self.source(self.type_of(found, usual), sizes)
        return self.handles[found]

    def can_be_hoisted(self, op: Any) -> bool:
        """A constant stands above all regions, so that each of them can use it."""
        name = self.get((fn.NAME, op))
        if not isinstance(name, str) or self.get((fn.OPERAND_COUNT, op)) != 0:
            return False
        definition = self.find(name)
        is_free = not (definition.traits.only_inside or definition.traits.has_regions)
        return is_free and definition.effects is Effects.NONE

    def source(self, type_: Type, sizes: _Sizes) -> Handle:
        """An argument, or a new tensor if something must be proved of its dynamic sizes."""
        dynamic = [sizes.get(dim) for dim, size in enumerate(type_.shape or ()) if size is None]
        can_be_made = type_.container in ("tensor", "memref")
        if not can_be_made or all(size is None for size in dynamic):
            return self.argument(type_)
        names = ", ".join(self.index(size).name for size in dynamic)
        (made,) = self.fresh([type_])
        maker = "tensor.empty" if type_.container == "tensor" else "memref.alloc"
        self.lines.append(f"{made.name} = {maker}({names}) : {type_}")
        return made

    def index(self, size: Dynamic | int | None) -> Handle:
        if size is None:
            return self.argument("index")
        if size not in self.handles:
            low, high, step = (
                (size, size, 1) if isinstance(size, int) else (size.low, size.high, size.step)
            )
            given, (self.handles[size],) = self.argument("index"), self.fresh(["index"])
            bounds = f"umin = {low}, umax = {high}, udiv = {gcd(step, low, high) or 1}"
            self.lines.append(
                f"{self.handles[size].name} = util.assume.int {given.name}<{bounds}> : index"
            )
        return self.handles[size]

    def make_op(
        self, op: Any, wanted: tuple[Any, Type | None] | None, sizes: _Sizes
    ) -> tuple[Handle, ...]:
        """`wanted` is the result that a user asks for, with the type that would suit that user."""
        if op in self.results:
            made = self.results[op]
            if made is None:
                raise UndecidedError("an example would use a value before it is defined")
            return made
        self.results[op] = None
        found = self.get((fn.NAME, op))
        name = self.spelling.string(found, "op") if found else "op"
        name = name if "." in name else f"test.{name}"
        values = self.spelling.about(fn.RESULT, op) | {
            self.facts[fn.RESULT_INDEX, key[1]]: key[1]
            for key, definer in self.facts.items()
            if key[0] is fn.DEFINER and definer == op
        }
        count = few(self.get((fn.RESULT_COUNT, op)), 1)
        types = [self.type_of(values.get(n), wanted and wanted[1]) for n in range(count)]
        definition = self.find(name)

        def operand(index: int, usual: Type | None = None) -> Handle:
            own = self.spelling.operand_sizes(op, index)
            by_definition, is_destination = _usual_type(definition, index, types)
            given = self.get((fn.OPERAND, op, index)) or object()
            handle = self.value(
                given, usual or by_definition, own | sizes if is_destination else own
            )
            self.uses[handle] += 1
            return handle

        attributes = self.attributes(op, definition, types)
        if example := example_of(op, name, attributes, self, self.spelling, operand):
            made = self.write_example(name, example.write(), attributes)
        else:
            operands = list(map(operand, range(few(self.get((fn.OPERAND_COUNT, op)), 0))))
            if self.get((fn.REGION_COUNT, op)) and definition.body is None:
                made = self.write_with_regions(op, name, operands, attributes, types)
            else:
                made = self.write_op(name, operands, attributes, types)
        self.results[op] = made
        constant = attributes.get(CONSTANT_KEY)
        if constant and constant.type and constant.kind in ("integer", "float"):
            self.constants[op] = constant.type
        self.handles |= {value: made[n] for n, value in values.items() if n < len(made)}
        return made

    def attributes(
        self, op: Any, definition: OpDefinition, types: list[Type]
    ) -> dict[str, Attribute]:
        found = self.spelling.about(fn.ATTR_OF, op)
        if op == _ROOT:
            inherited = (
                (k[2:], fact) for k, fact in self.facts.items() if k[0] is fn.INHERITED and fact
            )
            found |= {min(keys, key=lambda key: ":" in key): entry for keys, entry in inherited}
        results = definition.signature.results if definition.signature else ()
        typing = [
            result.type.key
            for result in results
            if isinstance(result.type, TypeOfAttribute) and types
        ]
        spelt = {}
        for key, entry in ((self.spelling.string(k), entry) for k, entry in found.items()):
            kind = definition.kind_of(key)
            own_type = parse_type(kind.type) if isinstance(kind, Number) else None
            text = self.spelling.attribute(entry, types[0] if key in typing else own_type)
            if isinstance(kind, Prefixed) and text.startswith('"'):
                text = kind.spell(text[1:-1])
            spelt[key] = "unit" if isinstance(kind, Unit) else text
        # What the definition needs and no pattern speaks of gets a plain value.
        for key, attribute in definition.attributes.items():
            kind = attribute.kind
            if not attribute.required or key in spelt or (fn.ATTR_OF, op, key) in self.facts:
                continue
            if key in typing:
                spelt[key] = splat(1, types[0])
            elif isinstance(kind, Number):
                spelt[key] = f"0 : {kind.type}"
        made = {key: parse_attribute(text) for key, text in spelt.items()}
        for key, number in made.items():
            if not isinstance(definition.kind_of(key), Number):  # which fixes the type
                made[key] = self.spelling.retyped_number(
                    number, types[0] if key in typing else None
                )
        if any(made[key].type not in (None, types[0]) for key in typing if key in made):
            raise UndecidedError("an example would have a constant of another type than its value")
        return made

    def write_example(
        self, name: str, example: Written | Generic, attributes: dict[str, Attribute]
    ) -> tuple[Handle, ...]:
        if isinstance(example, Written):
            return self.add_text(example)
        own = {key: parse_attribute(text) for key, text in example.attributes.items()}
        return self.add_op(name, list(example.operands), [example.result], attributes | own)

    def write_op(
        self, name: str, operands: list[Handle], attributes: dict[str, Attribute], types: list[Type]
    ) -> tuple[Handle, ...]:
        definition = self.find(name)
        is_structured = definition.body is not None and definition.traits.segmented
        if is_structured and operands[1:] and [operands[-1].type] == types:
            return self.add_text(structured_text(name, operands, attributes))
        return self.add_op(name, operands, types, attributes)

    def write_with_regions(
        self,
        op: Any,
        name: str,
        operands: list[Handle],
        attributes: dict[str, Attribute],
        types: list[Type],
    ) -> tuple[Handle, ...]:
        definition, made = self.find(name), self.fresh(types)
        count = few(self.get((fn.REGION_COUNT, op)), 0)
        regions = [self.region(op, number) for number in range(count)]
        regions += ["{}"] * (definition.traits.regions - count)
        entries = _attributes_for_body(
            definition, [operand.type for operand in operands], types, attributes
        )
        self.lines.append(generic_text(name, operands, entries, made, f" ({', '.join(regions)})"))
        return made

    def region(self, op: Any, number: int) -> str:
        outer_lines, self.lines = self.lines, []
        count = few(self.get((fn.ARGUMENT_COUNT, op, number)), 0)
        values = [self.get((fn.ARGUMENT, op, number, n)) or object() for n in range(count)]
        arguments = self.fresh(self.type_of(value, None) for value in values)
        self.handles |= zip(values, arguments)
        written = _written_ops(self.facts, op, number)
        if written is None:
            self.add_op("test.effect", [])
        for inner in (*(written or ()), *_statements(self.facts, op, number)):
            if not self.can_be_hoisted(inner):
                self.make_op(inner, None, {})
        if last := self.get((fn.TERMINATOR, op, number)):
            self.make_op(last, None, {})
        else:
            self.add_op("test.end", [])
        inside = "".join(f"  {line}\n" for line in "\n".join(self.lines).split("\n"))
        self.lines = outer_lines
        label = ", ".join(f"{name}: {type_}" for name, type_ in arguments)
        return f"{{\n^bb0({label}):\n{inside}}}" if label else f"{{\n{inside}}}"

    def add_text(self, written: Written) -> tuple[Handle, ...]:
        made, text = self.fresh(written.results), written.text
        self.lines.append(f"{', '.join(handle.name for handle in made)} = {text}" if made else text)
        return made


def _usual_type(
    definition: OpDefinition, index: int, results: list[Type]
) -> tuple[Type | None, bool]:
    """The type that the result suggests for an operand, and whether it is written into that one."""
    signature = definition.signature
    if (
        signature is None
        or not results
        or not signature.results
        or index >= len(signature.operands)
    ):
        return None, False
    group, result = signature.operands[index], signature.results[0].type
    destination = result.group if isinstance(result, EachOf) else None
    if group.name == destination:
        return results[0], True
    is_its_element = isinstance(group.type, ElementOf) and group.type.group == destination
    return results[0].dtype if is_its_element else None, False
