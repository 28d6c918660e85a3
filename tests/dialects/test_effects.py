"""Holds the effects in the definitions against what MLIR's and IREE's own passes do."""

import re
from functools import cache

import pytest

import pdlpy
from pdlpy.analysis.effects import buffers_read, buffers_written, is_pure
from pdlpy.dialects.registry import all_shipped, shipped
from pdlpy.dialects.traits import Effects
from tests.dialects.judges import knows
from tests.dialects.rates import made
from tests.dialects.samples import RETIRED, TOOLS, through, written
from tests.dialects.unverified import generic_sample, printed
from tests.dialects.uses import DIALECTS, Operand, Setup, uses_of
from tests.support import rewrite

pytestmark = [pytest.mark.llvm, pytest.mark.xdist_group("new ops")]
each_tool = pytest.mark.parametrize("tool", TOOLS)
GENERIC = "--mlir-print-op-generic"

# Some version of MLIR erases these, but they are not pure to pdlpy.
LEFT_UNKNOWN = {
    "affine.dma_wait": "the transfer that it ends writes to a buffer which it does not name",
    "stablehlo.custom_call": "an attribute says whether it has an effect",
    "tensor.parallel_insert_slice": "it has no result, and goes only with its loop",
}


@cache
def _uses():
    found = [made(use)[1] for dialect in DIALECTS for use in uses_of(dialect)] + uses_of("others")
    return [use for use in found if "sym_name" not in dict(use.attributes)]


def _unused(use):
    """Its operands are arguments, so that it cannot be folded. TOSA's shapes must be constants."""
    operands = (x if x.type.startswith("!tosa") else Operand(x.type) for x in use.operands)
    return re.sub(r'"test.use".*\n', "", Setup(use._replace(operands=tuple(operands))).unchecked())


def _idle_ops(text):
    """Those whose results nothing uses."""
    ops = (op for op in pdlpy.parse_ir(text).walk() if not shipped(op.name).traits.terminator)
    return [op for op in ops if not any(value.uses for value in op.results)]


@cache
def _modules(tool):
    texts = [text for text in map(_unused, _uses()) if knows(tool, text)] + written(tool)
    return [text for text in through(tool, texts, GENERIC) if text]


def _names_with(*effects, prefix=""):
    return {
        name
        for name, definition in all_shipped()
        if definition.effects in effects and name.startswith(prefix) and name not in RETIRED
        if not definition.traits.terminator
    }


@pytest.mark.slow
@each_tool
def test_an_op_that_counts_as_pure_is_erased_by_the_tool_when_unused(tool):
    after = through(tool, _modules(tool), "--cse", "--canonicalize", GENERIC)
    kept = {op.name for text in after for op in _idle_ops(text) if is_pure(op)}
    assert kept - _names_with(Effects.READS, Effects.READS_AND_WRITES, prefix="torch.") == set()


@cache
def _tried():
    return {op.name for tool in TOOLS for text in _modules(tool) for op in _idle_ops(text)}


@pytest.mark.slow
def test_each_op_with_no_effect_is_tried():
    assert _names_with(Effects.NONE) - _tried() == set()


def test_irees_ops_on_tensors_are_erased_when_unused():
    names = _names_with(Effects.READS_AND_WRITES, prefix="iree_linalg_ext.") - _tried()
    samples = [
        (name, generic_sample(name, shipped(name), 1).replace("memref", "tensor"))
        for name in sorted(names)
        if shipped(name).signature
    ]
    # The op in a sample's region has no definition, so it would count as an effect.
    texts = [text.replace('"test.inner"', '"iree_linalg_ext.yield"') for _, text in samples]
    after = printed("iree-opt", texts, "--cse", GENERIC)
    assert len(samples) > 10
    assert [name for (name, _), text in zip(samples, after) if not text or name in text] == []


def test_of_torchs_operators_only_functions_of_tensors_can_be_erased():
    """IREE keeps them all. Without this exception, no fusion would take its matched ops away."""
    integer, tensor = map(pdlpy.parse_type, ("!torch.int", "!torch.tensor"))
    names = _names_with(Effects.READS, Effects.READS_AND_WRITES, prefix="torch.aten.")
    names |= _names_with(Effects.READS, Effects.READS_AND_WRITES, prefix="torch.prim.")
    assert {"torch.aten.linear", "torch.aten.relu_"} < names
    for name in names:
        assert name.startswith("torch.aten.") and not re.search(
            r"\.rand|dropout_?$|attention", name
        )
        for group in shipped(name).signature.results:
            rule = group.type
            assert not rule.accepts(integer) and (
                rule.accepts(tensor) or "list" in rule.description
            ), name


@pytest.mark.parametrize(
    "line",
    [
        '%dead = torch.prim.Exit %m : !torch.nn.Module<"m"> -> !torch.tensor',
        "%dead = torch.prim.ListUnpack %list : !torch.list<tensor> -> !torch.tensor",
        "%dead = torch.aten.__getitem__.t %list, %i : !torch.list<tensor>, !torch.int -> !torch.tensor",
    ],
)
def test_an_unused_op_of_torchs_interpreter_stays(line):
    arguments = '%m: !torch.nn.Module<"m">, %list: !torch.list<tensor>, %i: !torch.int'
    text = (
        f'func.func @f({arguments}) {{\n{line}\n"t.drop"(%dead) : (!torch.tensor) -> ()\nreturn\n}}'
    )
    changed, result = rewrite("pattern p priority 1 { o = t.drop(_(...)) erase o }", text)
    assert result.applied and line in changed


@each_tool
def test_an_op_that_the_tool_erases_as_dead_has_known_effects(tool):
    """`--cse` folds nothing, so it erases only what does no more than read or allocate."""
    erased = set()
    for old, new in zip(_modules(tool), through(tool, _modules(tool), "--cse", GENERIC)):
        erased |= {op.name for op in _idle_ops(old) if new and f'"{op.name}"' not in new}
    main = {x for x in erased if x.partition(".")[0] in (*DIALECTS, "builtin", "bufferization")}
    assert len(main) > 300
    assert {x for x in main if shipped(x).effects is Effects.UNKNOWN} - set(LEFT_UNKNOWN) == set()


def _on_buffers():
    """Each use that takes a buffer. One of linalg is also tried with buffers for its tensors."""
    for use in _uses():
        if use.name.startswith("linalg.") and "winograd" not in use.name:
            operands = (Operand(x.type.replace("tensor", "memref")) for x in use.operands)
            use = use._replace(operands=tuple(operands), results=())
        if any(x.type.startswith(("memref", "!torch.tensor")) for x in use.operands):
            yield use


_LOAD = '"memref.load"(%probe) : (memref<f32>) -> f32'
_STORE = '"memref.store"(%number, %probe) : (f32, memref<f32>) -> ()'


def _merges(tool, uses, lines, name=None):
    """For each use that the tool accepts: the op, and whether `--cse` makes two ops one.

    To MLIR's CSE, a write to any buffer stands in the way of a read of any other.
    """
    texts = []
    for use in uses:
        head, _, rest = _unused(use).partition("{\n")
        op = rest.removesuffix("return\n}")
        head = head.replace("@f(", "@f(%probe: memref<f32>, %number: f32, ")
        texts.append("\n".join([head + "{", *lines(op, use), "return", "}"]))
    pairs = zip(uses, through(tool, texts, GENERIC), through(tool, texts, "--cse", GENERIC))
    for use, old, new in pairs:
        if old and knows(tool, old):
            op = [x for x in pdlpy.parse_ir(old).walk() if x.name == use.name]
            counted = f'"{name or use.name}"'
            yield op[len(op) // 2], new.count(counted) < old.count(counted)


@each_tool
def test_an_op_writes_just_if_it_keeps_the_tool_from_merging_two_loads(tool):
    def between_loads(op, use):
        return f"%a = {_LOAD}", op, f"%b = {_LOAD}", '"test.use"(%a, %b) : (f32, f32) -> ()'

    found = list(_merges(tool, list(_on_buffers()), between_loads, "memref.load"))
    assert len(found) > 100
    differences = {
        op.name
        for op, is_merged in found
        if is_merged == bool(buffers_written(op) or shipped(op.name).effects is Effects.UNKNOWN)
    }
    # To free a buffer counts as a write here. MLIR counts filling a new one, which none can see.
    expected = {"memref.dealloc", "memref.realloc", "bufferization.clone"}
    assert differences - set(LEFT_UNKNOWN) <= expected


@each_tool
def test_an_op_reads_just_if_a_store_keeps_the_tool_from_merging_two_of_it(tool):
    def around_a_store(op, use):
        twin = op.replace("%v", "%w")
        sinks = [f'"test.use"(%{x}0) : ({use.results[0]}) -> ()' for x in "vw"]
        return op, _STORE, twin, *sinks

    uses = [use for use in _on_buffers() if use.results and not use.regions]
    found = [pair for pair in _merges(tool, uses, around_a_store) if not buffers_written(pair[0])]
    assert len(found) > 20
    assert {op.name for op, is_merged in found if is_merged == bool(buffers_read(op))} == set()
