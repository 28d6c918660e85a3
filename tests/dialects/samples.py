"""Valid uses of each defined op: generated from its signature, or else written in samples.mlir."""

import os
import random
import subprocess
from functools import cache
from pathlib import Path

import pdlpy
from pdlpy.dialects import attribute_kinds as kinds
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.registry import all_shipped
from pdlpy.dialects.type_rules import Constraint, implied_types
from pdlpy.dialects.verify import Candidate
from pdlpy.ir.literals.affine_maps import affine_map_of
from tests.support import TIME_LIMIT, located

TOOLS = ("iree-opt", "mlir-opt-22")
SPLIT = "\n// -----\n"
DEFINED = {name: one for name, one in all_shipped() if one.has_custom_form}
# Neither tool has these any more. Each shares its syntax with the op beside it.
RETIRED = {
    "flow.dispatch.tensor.load": "iree_tensor_ext.dispatch.tensor.load",
    "flow.dispatch.workload.ordinal": "iree_tensor_ext.dispatch.workload.ordinal",
    "iree_linalg_ext.map_gather": "iree_linalg_ext.map_load",
    "iree_linalg_ext.map_scatter": "iree_linalg_ext.map_store",
    "linalg.elemwise_binary": "linalg.matvec",
    "linalg.elemwise_unary": "linalg.matvec",
    "tensor.pack": "linalg.pack",
    "tensor.unpack": "linalg.unpack",
    "linalg.matmul_transpose_a": "linalg.matvec",
    "linalg.matmul_transpose_b": "linalg.matvec",
    "linalg.batch_matmul_transpose_a": "linalg.matvec",
    "linalg.batch_matmul_transpose_b": "linalg.matvec",
}
DTYPES = ("f32", "f16", "i32", "i8", "i1", "index", "complex<f32>")
MIXED_DTYPES = [
    ["f16", "f32"],
    ["i8", "i32"],
    ["i8", "f32"],
    ["f32", "i32"],
    ["i1", "f32"],
    ["index", "i32"],
]
_SAMPLES_FOR_EACH_OP = 4
_WRITTEN = Path(__file__).with_name("samples.mlir")
_TRIES = 600
NO_STACK_TRACES = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}


def through(tool, texts, *flags):
    """What the tool prints for each text, or "" for one that it rejects. One process does all."""
    command = [located(tool), "--split-input-file", "--mlir-print-local-scope", *flags]
    command.append("--allow-unregistered-dialect")
    done = subprocess.run(
        command,
        input=SPLIT.join(texts),
        capture_output=True,
        text=True,
        env=NO_STACK_TRACES,
        timeout=TIME_LIMIT,
    )
    outputs = [part.strip() for part in done.stdout.split("// -----")]
    if done.returncode not in (0, 1):  # some verifiers crash on an invalid op
        half = len(texts) // 2
        halves = (through(tool, part, *flags) for part in (texts[:half], texts[half:]))
        return [output for part in halves for output in part] if half else [""]
    assert len(outputs) == len(texts), done.stderr[-500:]
    return outputs


class _Chosen:
    """The types that have been picked so far, from which a signature's rules give the others."""

    def __init__(self):
        self.groups = {}

    def types(self, group):
        return self.groups.get(group, ())

    def attribute(self, key):
        return None


def _fixed_ranks(definition):
    """The ranks of a named op's inputs and output, which chance would seldom hit."""
    usual = Candidate(definition, [], {}).attribute("indexing_maps")
    if maps := pdlpy.parse_attribute(definition.maps) if definition.maps else usual:
        return [len(affine_map_of(one).results) for one in maps.value]
    for name, layouts in definition.requirements:
        if name == "linalg.slides":
            image, window, output = map(len, layouts)
            zero_points = [0] * (definition.signature.operands[0].least - 2)
            return [image, window, *zero_points, output]
    return []


def _pick_types(chooser, definition):
    signature = definition.signature
    dtypes = chooser.choice([[one] for one in DTYPES] + MIXED_DTYPES)
    containers = chooser.choice([["tensor"], ["memref"], ["vector"], [None], ["tensor", None]])
    ranks = chooser.choice([[1], [2], range(4), range(1, 6), range(3, 7)])

    def any_type():
        container, dtype = chooser.choice(containers), chooser.choice(dtypes)
        shape = "1x" * chooser.choice(ranks)
        return pdlpy.parse_type(f"{container}<{shape}{dtype}>" if container else dtype)

    chosen = _Chosen()
    groups = signature.groups
    for group in sorted(groups, key=lambda group: not isinstance(group.type, Constraint)):
        count = chooser.randint(group.least, 2 if group.most is None else group.most)
        implied = implied_types(group.type, count, chosen)
        chosen.groups[group.name] = implied or [any_type() for _ in range(count)]
        if implied == []:
            chosen.groups[group.name] = []
    if (fixed := _fixed_ranks(definition)) and containers[0]:
        texts = [
            f"{containers[0]}<{'1x' * n}{chooser.choice(dtypes)}>" if n else dtypes[0]
            for n in fixed
        ]
        texts[-1] = f"{containers[0]}<{'1x' * fixed[-1]}{dtypes[-1]}>"
        *inputs, output = map(pdlpy.parse_type, texts)
        results = [output] if containers[0] == "tensor" else []
        return {"ins": inputs, "outs": [output], "result": results}
    return chosen.groups


def _pick_attribute(chooser, kind):
    if isinstance(kind, kinds.Cases):
        return f"{chooser.choice(list(kind.numbers.values()))} : {kind.type}"
    if isinstance(kind, kinds.Number):
        return f"{chooser.choice((0, 1))} : {kind.type}"
    if isinstance(kind, kinds.Unit):
        return "unit"
    return {
        "#arith.fastmath": "#arith.fastmath<ninf, nnan>",
        "#arith.overflow": "#arith.overflow<nuw, nsw>",
        "#linalg.type_fn": "#linalg.type_fn<cast_unsigned>",
        "#tosa.nan_mode": "#tosa.nan_mode<IGNORE>",
    }.get(getattr(kind, "prefix", None))


def _generated(name, definition):
    """Functions that hold an op which fits the definition, as a rewrite makes it."""
    chooser, signature, found = random.Random(name), definition.signature, {}
    tried = set()
    for _ in range(_TRIES if definition.body is not None or not definition.traits.regions else 0):
        groups = _pick_types(chooser, definition)
        operands, results = (
            [t for one in side for t in groups[one.name]] for side in signature[:2]
        )
        attributes = {
            key: pdlpy.parse_attribute(text)
            for key, wanted in definition.attributes.items()
            if (wanted.required or chooser.random() < 0.5)
            and (text := _pick_attribute(chooser, wanted.kind))
        }
        if definition.traits.segmented:
            counts = [str(len(groups[one.name])) for one in signature.operands]
            attributes[SEGMENTS] = pdlpy.parse_attribute(kinds.array_text("i32", counts))
        if Candidate(definition, operands, attributes).fault(results) is None:
            key = *operands, *results, *attributes.items()
            if key not in tried and (text := _function_with(name, operands, results, attributes)):
                found[text] = None
            tried.add(key)
            if len(found) == _SAMPLES_FOR_EACH_OP * 2:
                break
    return list(found)


_MAKE = "pattern make priority 1 { o = test.stub(...) do make(o) }"


def _function_with(name, operands, results, attributes):
    def make(rewriter, stub: pdlpy.Op):
        rewriter.replace(stub, rewriter.create(name, stub.operands, results, attributes))

    builder = pdlpy.FunctionBuilder("f")
    module = builder.build(builder.op("test.stub", list(map(builder.argument, operands)), results))
    applied = pdlpy.apply(pdlpy.parse_patterns(_MAKE, rewrites={"make": make}), module).applied
    return str(module) if applied else None


@cache
def _candidates():
    """Some dialects have rules beyond their signatures, so that chance would find no valid op."""
    apart = ("tosa.", "stablehlo.", "chlo.", "torch", "iree_linalg_ext.")
    named = {name: one for name, one in DEFINED.items() if one.signature and name not in RETIRED}
    return {
        name: _generated(name, one) for name, one in named.items() if not name.startswith(apart)
    }


@cache
def generated(tool):
    """Pairs of what pdlpy made and the tool's own print of it, for those that the tool accepts."""
    named = [(name, text) for name, texts in _candidates().items() for text in texts]
    accepted = {}
    custom = through(tool, [text for _, text in named])
    for (name, text), printed, again in zip(named, custom, through(tool, custom)):
        is_registered = f'"{name}"' not in printed
        if (
            printed
            and again
            and is_registered
            and len(accepted.setdefault(name, [])) < _SAMPLES_FOR_EACH_OP
        ):
            accepted[name].append((text, printed))
    return [pair for pairs in accepted.values() for pair in pairs]


@cache
def written(tool):
    """The parts of samples.mlir that are for this tool, as written and as it prints them."""
    parts = _WRITTEN.read_text().split(SPLIT)
    parts = [part for part in parts if tool in part.split("\n")[0]]
    respelt = [part for part in parts if f"{tool} by way of the generic form" in part]
    parts = [part for part in parts if part not in respelt]
    parts += through(TOOLS[1], respelt, "--mlir-print-op-generic") if respelt else []
    printed = through(tool, parts)
    assert [part for part, text in zip(parts, printed) if not text] == []
    return [*parts, *printed]


def samples(tool):
    return [printed for _, printed in generated(tool)] + written(tool)
