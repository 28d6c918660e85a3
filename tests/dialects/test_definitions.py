"""Holds every shipped definition against MLIR's and IREE's own parsers and verifiers."""

import inspect
import re
import textwrap
from contextlib import suppress

import pytest
from iree.compiler import ir

import pdlpy
from pdlpy.analysis.blocks import implied_body
from pdlpy.dialects import definition as definition_module
from pdlpy.dialects.registry import SHIPPED, all_shipped, shipped
from pdlpy.dialects.requirements import requirement_named
from pdlpy.dialects.traits import Effects
from pdlpy.dialects.type_rules import Constraint
from pdlpy.dialects.verify import Candidate
from pdlpy.ir.module import read_module
from pdlpy.rewrite.legality.constant_operands import constants_of
from pdlpy.source import Source
from tests.dialects.samples import DEFINED, RETIRED, TOOLS, generated, samples, through, written
from tests.dialects.unverified import misreadings, printed, shipped_trips
from tests.support import rewrite
from tools.iree_ops import registered_ops

pytestmark = [pytest.mark.llvm, pytest.mark.xdist_group("definitions")]
each_tool = pytest.mark.parametrize("tool", TOOLS)
GENERIC = "--mlir-print-op-generic"
WHOLE = (
    *(
        "stablehlo",
        "chlo",
        "torch",
        "torch_c",
        "tosa",
        "linalg",
        "tensor",
        "arith",
        "math",
        "index",
    ),
    *(
        "complex",
        "scf",
        "cf",
        "affine",
        "memref",
        "vector",
        "func",
        "iree_linalg_ext",
        "iree_tensor_ext",
    ),
)
WITH_BODIES = {
    "linalg.map",
    "linalg.reduce",
    "linalg.matmul",
    "linalg.elementwise",
    "stablehlo.reduce",
}


def described(text):
    """Each op with a custom form, but for those of a body that such a form leaves out."""
    module = pdlpy.parse_ir(text)
    numbers, found = {}, []
    for op in module.walk():
        implied = op.parent and op.parent.name.startswith(("linalg.", "stablehlo.reduce"))
        implied = implied and op.parent.name != "linalg.generic"
        implied = implied or op.name == "vector.yield"
        is_outermost = op.name == "builtin.module" and "sym_name" not in op.attributes
        is_unwritten = op.name.endswith((".yield", "scf.reduce", "in_parallel")) and not op.operands
        if op.name in DEFINED and not is_unwritten and not implied and not is_outermost:
            operands = [(numbers.setdefault(v, len(numbers)), v.type) for v in op.operands]
            attributes = op.attributes and dict(op.attributes)
            if attributes:
                attributes.pop("linalg.memoized_indexing_maps", None)  # MLIR's own cache
                if op.name in ("linalg.unpack", "gpu.launch"):  # versions differ in their segments
                    attributes.pop("operandSegmentSizes", None)
                    attributes.pop("workgroup_attributions", None)
            stated = [text and op.part.aliases.type(text) for text in op.parsed().operand_types]
            assert all(one in (None, v.type) for one, v in zip(stated, op.operands)), op
            found.append((op.name, operands, [v.type for v in op.results], attributes))
    return found


@pytest.mark.slow
def test_every_op_with_a_custom_form_has_a_sample():
    texts = [text for tool in TOOLS for text in samples(tool)]
    seen = {op.name for text in texts for op in pdlpy.parse_ir(text).walk()}
    seen |= {trip.name for tool in TOOLS for trip in shipped_trips(tool)}
    assert sorted(set(DEFINED) - seen - set(RETIRED)) == []
    for old, new in RETIRED.items():
        assert shipped(new)._formats[0].startswith(shipped(old)._formats[0]), old


@pytest.mark.slow
@each_tool
def test_whatever_the_tool_prints_is_read_as_the_tool_reads_it(tool):
    wrong, opaque = misreadings(shipped_trips(tool), shipped)
    if tool != "iree-opt":
        del wrong["linalg.unpack"]  # pdlpy gives it the segments that only newer versions have
    assert wrong == {}
    # These samples are no valid ops: one has a scalable vector, and the other no operand.
    assert set(opaque) <= {"vector.to_elements", "stablehlo.reduce"}


@pytest.mark.slow
@each_tool
def test_an_annotation_goes_where_the_tools_parser_takes_it(tool):
    patterns = pdlpy.parse_patterns(
        'pattern all priority 1 { o = _(...) where not starts_with(name(o), "test.") annotate o { t.z = 1 } }'
    )
    trips = [trip for trip in shipped_trips(tool) if trip.name.partition(".")[0] in WHOLE]
    changed = [rewrite(patterns, trip.custom) for trip in {one.name: one for one in trips}.values()]
    assert {one.op.name: one.reason for _, result in changed for one in result.refused} == {}
    reread = printed(tool, [text for text, _ in changed], GENERIC)
    lost = [
        text for (text, _), again in zip(changed, reread) if text.count("t.z") != again.count("t.z")
    ]
    assert [re.findall(r".*t\.z.*", text)[1:] for text in lost] == []


def test_the_arguments_that_an_ops_own_syntax_declares_are_those_of_its_generic_form():
    def arguments(text):
        declaring = (
            "scf.for",
            "scf.forall",
            "scf.parallel",
            "scf.while",
            "affine.for",
            "affine.parallel",
            "gpu.launch",
            "stablehlo.while",
            "tosa.while_loop",
        )
        ops = pdlpy.parse_ir(text).walk()
        chosen = (
            op
            for op in ops
            if op.name in declaring or (op.name == "stablehlo.reduce" and op.results[1:])
        )
        blocks = [region.blocks[0] for op in chosen for region in op.regions]
        return [
            [(v.type, sorted((user.name, at) for user, at in v.uses)) for v in block.arguments]
            for block in blocks
        ]

    texts = written("iree-opt")
    found = list(map(arguments, texts))
    assert sum(map(len, found)) > 25
    assert found == list(map(arguments, through("iree-opt", texts, GENERIC)))


@pytest.mark.slow
def test_every_op_that_iree_has_in_these_dialects_is_defined():
    with ir.Context() as context:
        names = registered_ops(context, [name for name in WHOLE if name != "index"])
    assert len(names) > 1400
    assert [name for name in names if not shipped(name).is_known] == []
    assert [name for name in WHOLE if SHIPPED.all_ops_of(name) is None] == []


@pytest.mark.slow
@each_tool
def test_an_implied_body_is_the_one_that_the_generic_form_writes(tool):
    texts, compared = samples(tool), set()
    for custom, generic in zip(texts, through(tool, texts, GENERIC)):
        ours, theirs = (
            [op for op in pdlpy.parse_ir(text).walk() if op.name in WITH_BODIES]
            for text in (custom, generic)
        )
        for op, in_full in zip(ours, theirs, strict=True):
            if body := implied_body(op):
                (block,) = in_full.regions[0].blocks
                values = [*block.arguments, *(one.results[0] for one in block.ops[:-1])]
                assert body == [
                    (
                        one.name,
                        tuple(map(values.index, one.operands)),
                        one.results[0].type if one.results else None,
                    )
                    for one in block.ops
                ], custom
                compared.add(op.name)
    assert compared >= WITH_BODIES - (
        {"stablehlo.reduce", "linalg.elementwise"} if tool != "iree-opt" else set()
    )


@pytest.mark.slow
@each_tool
def test_custom_and_generic_forms_read_alike(tool):
    texts = samples(tool)
    different = {}
    for custom, generic in zip(texts, through(tool, texts, GENERIC)):
        ours, theirs = described(custom), described(generic)
        assert [op[0] for op in ours] == [op[0] for op in theirs], custom
        different |= {one[0]: (one, other) for one, other in zip(ours, theirs) if one != other}
    assert different == {}


@pytest.mark.slow
@each_tool
def test_no_valid_op_is_found_to_break_its_definition(tool):
    faults = {}
    for text in through(tool, samples(tool), GENERIC):
        for op in pdlpy.parse_ir(text).walk():
            operands, results = ([v.type for v in side] for side in (op.operands, op.results))
            constants = constants_of(op, op.operands, {})
            if fault := Candidate(shipped(op.name), operands, op.attributes, constants).fault(
                results
            ):
                faults[op.name] = fault
    assert faults == {}


@pytest.mark.slow
@each_tool
def test_a_new_op_has_the_body_that_the_tool_gives_its_custom_form(tool):
    ours, theirs = (through(tool, texts, GENERIC) for texts in zip(*generated(tool)))
    bodies = [
        [re.findall(r"\^bb0.*\n((?:      .*\n)+)", text) for text in side]
        for side in (ours, theirs)
    ]
    assert sum(map(bool, bodies[0])) > 100
    assert [pair for pair in zip(*bodies) if pair[0] != pair[1]] == []


@pytest.mark.slow
@each_tool
@pytest.mark.parametrize("flags", [(), (GENERIC,), ("--mlir-print-debuginfo",)])
def test_every_op_still_verifies_when_it_is_annotated(tool, flags):
    patterns = pdlpy.parse_patterns(
        "pattern all priority 1 { o = _(...) annotate o { t.z = 1, a.early } }"
    )
    changed = [rewrite(patterns, text) for text in through(tool, samples(tool), *flags)]
    assert {one.op.name: one.reason for _, result in changed for one in result.refused} == {}
    for (text, result), generic in zip(changed, through(tool, [t for t, _ in changed], GENERIC)):
        assert generic.count("t.z = 1") == generic.count("a.early") == len(result.applied), text


def clone(rewriter, op: pdlpy.Op):
    types = [value.type for value in op.results]
    attributes = {**op.attributes, "t.clone": 1}
    rewriter.replace(op, rewriter.create(op.name, op.operands, types, attributes))


@pytest.mark.slow
@each_tool
@pytest.mark.parametrize("flags", [(), (GENERIC,)])
def test_every_op_still_verifies_when_it_is_cloned(tool, flags):
    rule = 'pattern copy priority 1 { o = _(...) where not has(o, "t.clone") do clone(o) }'
    patterns = pdlpy.parse_patterns(rule, rewrites={"clone": clone})
    changed = [rewrite(patterns, text) for text in through(tool, samples(tool), *flags)]
    refusals = [one for _, result in changed for one in result.refused if one.op.name in DEFINED]
    # No rule can make a region yet, but for the body that a named op implies.
    unexplained = {
        r.op.name: r.reason
        for r in refusals
        if not re.search("needs a region|branches|exactly one op|follows from its name", r.reason)
    }
    assert unexplained == {}
    assert [one.op.name for one in refusals if shipped(one.op.name).body is not None] == []
    texts = [text for text, _ in changed]
    assert [text for text, again in zip(texts, through(tool, texts)) if not again] == []


def test_traits_are_those_that_iree_has():
    wrong, compared = [], 0
    with ir.Context() as context, ir.Location.unknown():
        for name, definition in all_shipped():
            dialect = name.partition(".")[0]
            with suppress(IndexError):  # IREE does not have every dialect
                context.dialects[dialect]
            if not context.is_registered_operation(name):
                continue
            compared += 1
            op, traits = ir.Operation.create(name, results=[]), definition.traits
            if traits.terminator != op.has_trait(ir.IsTerminatorTrait):
                wrong.append((name, "terminator"))
            has_no_regions = definition.signature and not traits.regions
            if traits.isolated != op.has_trait(ir.IsIsolatedFromAboveTrait) and not has_no_regions:
                wrong.append((name, "isolated"))
            if traits.needs_terminator == op.has_trait(ir.NoTerminatorTrait):
                wrong.append((name, "needs_terminator"))
    assert compared > 400 and wrong == []


def test_every_definition_is_well_formed():
    some_type = pdlpy.parse_type("f32")
    for name, definition in all_shipped():
        assert bool(definition.forms) == definition.has_custom_form, name
        for requirement, arguments in definition.requirements:
            inspect.signature(requirement_named(requirement)).bind(None, *arguments)
        for group in definition.signature.groups if definition.signature else ():
            if isinstance(group.type, Constraint):
                group.type.holds(some_type)  # a condition is parsed when it is first asked


def test_the_example_of_adding_an_op_works():
    example = re.search(r"^    OPS = .*?^    \)$", definition_module.__doc__, re.M | re.S)[0]
    names = {"Dialect": definition_module.Dialect, "Effects": Effects}
    exec(textwrap.dedent(example), names)
    scale = names["OPS"].defined["scale"]
    source = Source('%x = "a.b"() : () -> f32\n%r = toy.scale %x by 2 : f32', "example")
    module = read_module(source, lambda name: scale if name == "toy.scale" else shipped(name))
    _, op = module.walk()
    assert (str(op.attribute("factor")), str(op.results[0].type)) == ("2 : i32", "f32")
