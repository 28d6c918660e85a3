"""Ops of any definition, made to try their syntax. They need not be valid: the tool's verifier is off."""

import random
import re
from typing import NamedTuple

import pdlpy
from pdlpy.dialects import attribute_kinds as kinds
from pdlpy.dialects.reading import RESULT_SEGMENTS, SEGMENTS
from pdlpy.dialects.syntax import Directive
from pdlpy.dialects.type_rules import Constraint, implied_types
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.module import read_module
from pdlpy.source import Source
from tests.dialects.samples import through

UNVERIFIED = (
    "--mlir-very-unsafe-disable-verifier-on-parsing",
    "--verify-each=0",
    "--mlir-print-assume-verified",
)
_SHAPES = ("{}", "tensor<2x4x{}>", "tensor<4x{}>", "tensor<{}>", "tensor<1x2x4x{}>")
_SHAPES += ("tensor<1x2x4x4x{}>", "tensor<1x1x2x4x4x{}>", "memref<2x4x{}>", "memref<4x{}>")
_SHAPES += ("vector<4x{}>", "vector<16x{}>", "vector<2x4x{}>", "vector<[4]x{}>", "complex<{}>")
_ELEMENTS = ("f32", "f16", "bf16", "f64", "i1", "i8", "i16", "i32", "i64", "f8E5M2")
TYPES = [
    *(shape.format(element) for shape in _SHAPES for element in _ELEMENTS),
    *(
        "index",
        "tensor<4xindex>",
        "vector<4xindex>",
        "memref<4xindex>",
        "tuple<f32>",
        "(i32) -> f32",
    ),
    *("tensor<4xcomplex<f32>>", "tensor<2xui64>", "tensor<ui32>", "tensor<*xf32>"),
]
DIALECT_TYPES = {
    "async": ["!async.token", "!async.value<f32>", "!async.group"],
    "emitc": ["!emitc.lvalue<i32>", "!emitc.ptr<i32>", "!emitc.array<4xi32>"],
    "gpu": ['!gpu.mma_matrix<16x16xf16, "AOp">'],
    "llvm nvvm rocdl": ["!llvm.ptr", "!llvm.ptr<3>"],
    "pdl pdl_interp": ["!pdl.range<type>", "!pdl.range<value>", "!pdl.value"],
    "ptr": ["!ptr.ptr<#ptr.generic_space>"],
    "smt": ["!smt.bv<8>", "!smt.array<[!smt.int -> !smt.bool]>"],
    "tosa": ["!tosa.shape<2>"],
    "torch torch_c": ["!torch.vtensor<[2,?],f32>", "!torch.tensor", "!torch.list<int>"],
    "transform": ["!transform.any_op", "!transform.param<i64>"],
    "xegpu": ["!xegpu.tensor_desc<8x16xf32>"],
}
ATTRIBUTES = [
    *("3 : i64", "3 : i32", "true", '"text"', "@callee", "f32", "tensor<4xf32>", "memref<4xf32>"),
    *("(i32) -> f32", "[0, 1]", "[[0, 1]]", '["a"]', "[f32]", "[@callee]", "[]", "{a = 1}"),
    *("dense<1> : tensor<2xi64>", "dense<1> : vector<2xi32>", "dense<1.0> : tensor<4xf32>"),
    *("dense<1> : tensor<2xindex>", "affine_map<(d0) -> (d0)>", "[affine_map<(d0) -> (d0)>]"),
]


class _Chosen(NamedTuple):
    groups: dict
    attributes: dict

    def types(self, group):
        return self.groups.get(group, ())

    def attribute(self, key):
        return self.attributes.get(key)


def _attribute(chooser, kind):
    if isinstance(kind, kinds.Cases | kinds.Bits):
        return f"{chooser.choice(list(kind.numbers.values()))} : {kind.type}"
    if isinstance(kind, kinds.Number):
        return f"{'2.0' if 'f' in kind.type else 1} : {kind.type}"
    if isinstance(kind, kinds.Prefixed):
        return kind.spell(chooser.choice(kind.cases)) if kind.cases else None
    if isinstance(kind, kinds.DenseArray):
        return kinds.array_text(kind.element, ["true" if kind.element == "i1" else "1"] * 2)
    fitting = [text for text in (*ATTRIBUTES, "unit") if kind.accepts(pdlpy.parse_attribute(text))]
    return chooser.choice(fitting[:3]) if fitting and kind is not kinds.ANY_KIND else None


def _types(chooser, name, definition, chosen, is_full):
    dialect = name.partition(".")[0]
    own = [t for names, types in DIALECT_TYPES.items() if dialect in names.split() for t in types]
    pool = [pdlpy.parse_type(text) for text in (*own, *TYPES)]
    groups = (*definition.signature.operands, *definition.signature.results)
    is_divided = definition.traits.segmented
    for group in sorted(groups, key=lambda one: not isinstance(one.type, Constraint)) * 2:
        if chosen.groups.get(group.name):
            continue
        most = group.most or (chooser.randint(1, 2) if is_divided else 2)
        count = most if is_full else group.least
        if isinstance(group.type, Constraint):
            sure = [type_ for type_ in pool if group.type.holds(type_)]
            fitting = sure or [type_ for type_ in pool if group.type.accepts(type_)][:4] or pool[:1]
            chosen.groups[group.name] = [chooser.choice(fitting) for _ in range(count)]
        else:
            chosen.groups[group.name] = implied_types(group.type, count, chosen) or []


def _tie_lists(definition, chosen):
    """Some attributes must agree with a group's length, or the tool's printer reads past it."""
    for element in definition.forms[0].syntax.leaves:
        if isinstance(element, Directive) and element.arguments[element.notation.groups]:
            count = len(chosen.groups.get(element.arguments[0], ()))
            for key in element.arguments[element.notation.keys]:
                is_mixed = element.notation.read.__name__ == "_mixed"
                items = ("i64", (4, *[-(1 << 63)] * count)) if is_mixed else ("i32", (count,))
                chosen.attributes[key] = pdlpy.parse_attribute(kinds.array_text(*items))


def generic_sample(name, definition, seed):
    """The first seed leaves out all that is optional, and the others leave out little."""
    chooser, chosen = random.Random(f"{name} {seed}"), _Chosen({}, {})
    for key, (kind, required, _) in definition.attributes.items():
        if (required or (seed and chooser.random() < 0.8)) and (text := _attribute(chooser, kind)):
            chosen.attributes[key] = pdlpy.parse_attribute(text)
        elif required and kind is kinds.ANY_KIND:
            chosen.attributes[key] = pdlpy.parse_attribute(chooser.choice(ATTRIBUTES))
    _types(chooser, name, definition, chosen, is_full=bool(seed))
    _tie_lists(definition, chosen)
    sides, traits = definition.signature[:2], definition.traits
    for key, side, is_set in zip(
        (SEGMENTS, RESULT_SEGMENTS), sides, (traits.segmented, traits.segmented_results)
    ):
        if is_set:
            counts = tuple(len(chosen.groups[group.name]) for group in side)
            chosen.attributes[key] = kinds.array_text("i32", counts)
    operands, results = (
        [str(t) for one in side for t in chosen.groups[one.name]] for side in sides
    )
    arguments = ", ".join(f"%a{at}: {text}" for at, text in enumerate(operands))
    used = ", ".join(f"%a{at}" for at in range(len(operands)))
    entries = ", ".join(f"{key} = {value}" for key, value in chosen.attributes.items())
    regions = ", ".join(['{\n"test.inner"() : () -> ()\n}'] * traits.regions)
    blocks = "[^bb1, ^bb1]" if "Cond" in name.title() else "[^bb1]"
    return (
        f'"test.outer"() ({{\n^bb0({arguments}):\n{f"%r:{len(results)} = " * bool(results)}'
        f'"{name}"({used}){blocks * traits.branches}{f" ({regions})" * bool(regions)}'
        f" {{{entries}}} : ({', '.join(operands)}) -> ({', '.join(results)})\n"
        '^bb1:\n"test.end"() : () -> ()\n}) : () -> ()'
    )


class Trip(NamedTuple):
    """One op as the tool prints it, and as the tool reads that print."""

    name: str
    custom: str
    generic: str


def round_trips(tool, definitions, seeds=3):
    named = []
    for name, definition in definitions.items():
        for seed in range(seeds if definition.signature and definition.has_custom_form else 0):
            try:
                named.append((name, generic_sample(name, definition, seed)))
            except MalformedError:  # an implied type that cannot be, such as complex<i1>
                continue
    custom = _in_batches(tool, [text for _, text in named])
    generic = _in_batches(tool, custom, "--mlir-print-op-generic")
    trips = (Trip(name, *texts) for (name, _), *texts in zip(named, custom, generic))
    return [trip for trip in trips if trip.generic and f'"{trip.name}"(' not in trip.custom]


def _in_batches(tool, texts, *flags):
    """A printer can crash on an invalid op, and a small batch is quick to search."""
    batches = (texts[start : start + 48] for start in range(0, len(texts), 48))
    printed = [text for batch in batches for text in through(tool, batch, *UNVERIFIED, *flags)]
    return [output if text else "" for text, output in zip(texts, printed)]


def reading_of(name, text, find):
    """All that pdlpy says of the op. A type that it does not know is None."""
    ops = list(read_module(Source(text, name), find).walk())
    op = next((op for op in ops if op.name == name), None)
    if op is None or op.opaque:
        return None
    operands = [value.index for value in op.operands]
    types = [*op.parsed().operand_types, *(op.parsed().result_types or ())]
    types = [text and op.part.aliases.type(text) for text in types]
    return operands, types, dict(op.attributes), op.parsed().result_types is not None


def misreadings(trips, find):
    """By op: the first print that pdlpy reads differently from the tool, or not at all."""
    wrong, opaque = {}, {}
    for name, custom, generic in trips:
        line = " ".join(re.search(r"(?s)\^bb0.*?\n(.*)\n\s*\^bb1:|$", custom)[0].split())
        ours, theirs = (reading_of(name, text, find) for text in (custom, generic))
        if ours is None:
            opaque.setdefault(name, line or custom)
            continue
        has_counted = ours[3]
        types = [other if one is None else one for one, other in zip(ours[1], theirs[1])]
        types += ours[1][len(types) :] if has_counted else theirs[1][len(types) :]
        if (ours[0], types, ours[2]) != theirs[:3]:
            wrong.setdefault(name, (line, ours, theirs))
    return wrong, opaque
