"""Ops of any definition, made to try their syntax. They need not be valid: the tool's verifier is off."""

import random
import re
import subprocess
from functools import cache
from typing import NamedTuple

import pdlpy
from pdlpy.dialects import attribute_kinds as kinds
from pdlpy.dialects.directives import notation_named
from pdlpy.dialects.reading import DYNAMIC, RESULT_SEGMENTS, SEGMENTS
from pdlpy.dialects.registry import all_shipped
from pdlpy.dialects.syntax import Directive
from pdlpy.dialects.type_rules import Constraint, implied_types
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.module import read_module
from pdlpy.source import Source
from tests.dialects.samples import NO_STACK_TRACES, SPLIT
from tests.support import TIME_LIMIT, located

UNVERIFIED = (
    "--mlir-very-unsafe-disable-verifier-on-parsing",
    "--verify-each=0",
    "--mlir-print-assume-verified",
    "--mlir-print-local-scope",
    "--allow-unregistered-dialect",
    "--split-input-file",
)
_SHAPES = (
    *("{}", "tensor<2x4x{}>", "tensor<4x{}>", "tensor<{}>", "tensor<1x2x4x{}>"),
    *("tensor<1x2x4x4x{}>", "tensor<1x1x2x4x4x{}>", "tensor<1x1x1x2x4x4x{}>"),
    *("memref<2x4x{}>", "memref<4x{}>"),
    *("vector<4x{}>", "vector<16x{}>", "vector<2x4x{}>", "vector<[4]x{}>", "complex<{}>"),
)
_ELEMENTS = ("f32", "f16", "bf16", "f64", "i1", "i8", "i16", "i32", "i64", "f8E5M2")
TYPES = [
    *(shape.format(element) for shape in _SHAPES for element in _ELEMENTS),
    *("index", "tensor<4xindex>", "vector<4xindex>", "memref<4xindex>"),
    *("tuple<f32>", "(i32) -> f32"),
    *("tensor<4xcomplex<f32>>", "tensor<2xui64>", "tensor<ui32>", "tensor<*xf32>"),
]
_PARSED = list(map(pdlpy.parse_type, TYPES))
DIALECT_TYPES = {
    "async": ["!async.token", "!async.value<f32>", "!async.group"],
    "emitc": ["!emitc.lvalue<i32>", "!emitc.ptr<i32>", "!emitc.array<4xi32>"],
    "gpu": ['!gpu.mma_matrix<16x16xf16, "AOp">'],
    "llvm nvvm rocdl": ["!llvm.ptr", "!llvm.ptr<3>"],
    "pdl pdl_interp": ["!pdl.range<type>", "!pdl.range<value>", "!pdl.value"],
    "ptr": ["!ptr.ptr<#ptr.generic_space>"],
    "smt": ["!smt.bv<8>", "!smt.array<[!smt.int -> !smt.bool]>"],
    "tosa": ["!tosa.shape<2>"],
    "torch torch_c": [
        "!torch.vtensor<[2,?],f32>",
        "!torch.tensor",
        "!torch.list<int>",
        "!torch.int",
        "!torch.tuple<int>",
        "!torch.dict<str, int>",
        "!torch.none",
        '!torch.nn.Module<"m">',
    ],
    "transform": ["!transform.any_op", "!transform.param<i64>"],
    "xegpu": ["!xegpu.tensor_desc<8x16xf32>"],
}
ATTRIBUTES = [
    *("3 : i64", "3 : i32", "true", '"text"', "@callee", "f32", "tensor<4xf32>", "memref<4xf32>"),
    *("(i32) -> f32", "[0, 1]", "[[0, 1]]", '["a"]', "[f32]", "[@callee]", "[]", "{a = 1}"),
    *("dense<1> : tensor<2xi64>", "dense<1> : vector<2xi32>", "dense<1.0> : tensor<4xf32>"),
    *("dense<1> : tensor<2xindex>", "affine_map<(d0) -> (d0)>", "[affine_map<(d0) -> (d0)>]"),
]

# For the attributes of which a shipped definition says only that they are there.
_MAPS = "[affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>]"
BY_KEY = {
    **dict.fromkeys(
        ("round", "scale32", "per_channel", "input_unsigned", "output_unsigned"), "true"
    ),
    **dict.fromkeys(("inverse", "local_bound", "allow_broadcast", "lower", "inclusive"), "true"),
    **dict.fromkeys(("unique_indices", "is_stable", "transposed", "has_side_effect"), "true"),
    **dict.fromkeys(("min_val", "max_val"), "1 : i64"),
    **dict.fromkeys(("acc_type", "type", "typeBound"), "f32"),
    **dict.fromkeys(("callee", "decomposition", "function", "slot"), "@callee"),
    **dict.fromkeys(("map", "shape_expressions", "permutation_map"), "affine_map<(d0) -> (d0)>"),
    **dict.fromkeys(("values", "value"), "dense<1> : tensor<2xindex>"),
    "indexing_maps": _MAPS,
    "in_bounds": "[true]",
    "iterator_types": "[#vector.iterator_type<parallel>]",
    "reassociation": "[[0, 1]]",
    "precision_config": "[#stablehlo<precision HIGH>, #stablehlo<precision DEFAULT>]",
    "dot_dimension_numbers": "#stablehlo.dot<lhs_batching_dimensions = [0], rhs_contracting_dimensions = [1]>",
}
BY_PREFIX = {
    "#tosa.rounding_mode": "DOUBLE_ROUND",
    "#tosa.resize_mode": "BILINEAR",
    "#tosa.block_size": "BLOCK_SIZE_32",
    "#tosa.nan_mode": "IGNORE",
    "#arith.fastmath": "nnan, ninf",
    "#arith.overflow": "nsw",
    "#stablehlo<rng_distribution>": "NORMAL",
    "#stablehlo<rng_algorithm>": "PHILOX",
    "#linalg.elementwise_kind": "exp",
}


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
        case = chooser.choice(kind.cases) if kind.cases else BY_PREFIX.get(kind.prefix)
        return case and kind.spell(case)
    if isinstance(kind, kinds.DenseArray):
        return kinds.array_text(kind.element, ["true" if kind.element == "i1" else "1"] * 2)
    fitting = [text for text in (*ATTRIBUTES, "unit") if kind.accepts(pdlpy.parse_attribute(text))]
    return chooser.choice(fitting[:3]) if fitting and kind is not kinds.ANY_KIND else None


def _types(chooser, name, definition, chosen, is_full):
    dialect = name.partition(".")[0]
    own = [t for names, types in DIALECT_TYPES.items() if dialect in names.split() for t in types]
    pool = [*map(pdlpy.parse_type, own), *_PARSED]
    groups = definition.signature.groups
    is_divided = definition.traits.segmented
    for group in sorted(groups, key=lambda one: not isinstance(one.type, Constraint)) * 2:
        if chosen.groups.get(group.name):
            continue
        usual = chooser.randint(1, 2) if is_divided else 2
        most = usual if group.most is None else group.most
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
                is_mixed = element.notation is notation_named("mixed")
                items = ("i64", (4, *[DYNAMIC] * count)) if is_mixed else ("i32", (count,))
                chosen.attributes[key] = pdlpy.parse_attribute(kinds.array_text(*items))


def generic_sample(name, definition, seed):
    """The first seed leaves out all that is optional, and the others leave out little."""
    chooser, chosen = random.Random(f"{name} {seed}"), _Chosen({}, {})
    for key, wanted in definition.attributes.items():
        kind = wanted.kind
        text = BY_KEY.get(key) if kind is kinds.ANY_KIND else _attribute(chooser, kind)
        if wanted.required or (text and seed and chooser.random() < 0.8):
            chosen.attributes[key] = pdlpy.parse_attribute(text or chooser.choice(ATTRIBUTES))
    requirements = definition.signature.requirements
    is_tied = any(one.name.endswith(("same_container", "one_container")) for one in requirements)
    for _ in range(20):  # a parser can go by whether its operands are tensors
        chosen.groups.clear()
        _types(chooser, name, definition, chosen, is_full=bool(seed))
        containers = {type_.container for types in chosen.groups.values() for type_ in types}
        if not is_tied or len(containers - {None}) < 2:
            break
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
        '^bb1:\n"test.end"() : () -> ()\n}) {sample = 0} : () -> ()'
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
    custom = printed(tool, [text for _, text in named])
    generic = printed(tool, custom, "--mlir-print-op-generic")
    trips = (Trip(name, *texts) for (name, _), *texts in zip(named, custom, generic))
    return [trip for trip in trips if _is_usable(trip)]


@cache
def shipped_trips(tool):
    return round_trips(tool, dict(all_shipped()))


def _is_usable(trip):
    """A tool prints a type as NULL if the sample gave it no reason to load that dialect."""
    is_custom = f'"{trip.name}"(' not in trip.custom
    return is_custom and trip.generic and "<<NULL" not in trip.generic


def printed(tool, texts, *flags):
    """The tool's print of each text, or "". Only its dump before a pass leaves invalid ops as they are."""
    outputs, start = [""] * len(texts), 0
    command = [
        located(tool),
        *UNVERIFIED,
        *flags,
        "--strip-debuginfo",
        "--mlir-print-ir-before-all",
    ]
    while start < len(texts):
        batch = range(start, min(start + 100, len(texts)))
        given = SPLIT.join(re.sub(r"sample = \d+", f"sample = {at}", texts[at]) for at in batch)
        done = subprocess.run(
            command,
            input=given,
            capture_output=True,
            text=True,
            errors="replace",
            env=NO_STACK_TRACES,
            timeout=TIME_LIMIT,
        )
        for dump in re.split(r"// -----// IR Dump.*\n", done.stderr)[1:]:  # the last pass's stays
            if found := re.match(r"(?s).*?\{sample = (\d+) : i64\} : \(\) -> \(\)\n\}[^\n]*", dump):
                outputs[int(found[1])] = found[0]
        # A printer can crash on an invalid op. The run then goes on after the last that it printed.
        last = max((at for at in batch if outputs[at]), default=start)
        start = batch.stop if done.returncode in (0, 1) else last + 1
    return outputs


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
