"""Holds every shipped definition against MLIR's and IREE's own parsers and verifiers."""

import re
from contextlib import suppress

import pytest
from iree.compiler import ir

import pdlpy
from pdlpy.dialects.registry import all_shipped, shipped
from pdlpy.dialects.requirements import REQUIREMENTS
from pdlpy.dialects.traits import Effects
from pdlpy.dialects.verify import Candidate
from tests.dialects.samples import DEFINED, RETIRED, TOOLS, generated, samples, through
from tests.support import rewrite

pytestmark = [pytest.mark.llvm, pytest.mark.xdist_group("definitions")]
each_tool = pytest.mark.parametrize("tool", TOOLS)
GENERIC = "--mlir-print-op-generic"


def described(text):
    """Each op with a custom form, but for those of a body that such a form leaves out."""
    module = pdlpy.parse_ir(text)
    numbers, found = {}, []
    for op in module.walk():
        implied = op.parent and op.parent.name.startswith("linalg.")
        implied = implied and op.parent.name != "linalg.generic"
        is_outermost = op.name == "builtin.module" and "sym_name" not in op.attributes
        if op.name in DEFINED and not implied and not is_outermost:
            operands = [(numbers.setdefault(v, len(numbers)), v.type) for v in op.operands]
            attributes = op.attributes and dict(op.attributes)
            if attributes:
                attributes.pop("linalg.memoized_indexing_maps", None)  # MLIR's own cache
            found.append((op.name, operands, [v.type for v in op.results], attributes))
    return found


def test_every_op_with_a_custom_form_has_a_sample():
    texts = [text for tool in TOOLS for text in samples(tool)]
    seen = {op.name for text in texts for op in pdlpy.parse_ir(text).walk()}
    assert sorted(set(DEFINED) - seen - set(RETIRED)) == []
    assert [
        old for old, new in RETIRED.items() if shipped(old)._formats != shipped(new)._formats
    ] == []


@each_tool
def test_custom_and_generic_forms_read_alike(tool):
    texts = samples(tool)
    different = {}
    for custom, generic in zip(texts, through(tool, texts, GENERIC)):
        ours, theirs = described(custom), described(generic)
        assert [op[0] for op in ours] == [op[0] for op in theirs], custom
        different |= {one[0]: (one, other) for one, other in zip(ours, theirs) if one != other}
    assert different == {}


@each_tool
def test_no_valid_op_is_found_to_break_its_definition(tool):
    faults = {}
    for text in through(tool, samples(tool), GENERIC):
        for op in pdlpy.parse_ir(text).walk():
            operands, results = ([v.type for v in side] for side in (op.operands, op.results))
            if fault := Candidate(shipped(op.name), operands, op.attributes).fault(results):
                faults[op.name] = fault
    assert faults == {}


@each_tool
def test_a_new_op_has_the_body_that_the_tool_gives_its_custom_form(tool):
    ours, theirs = (through(tool, texts, GENERIC) for texts in zip(*generated(tool)))
    bodies = [
        [re.findall(r"\^bb0.*\n((?:      .*\n)+)", text) for text in side]
        for side in (ours, theirs)
    ]
    assert sum(map(bool, bodies[0])) > 100
    assert [pair for pair in zip(*bodies) if pair[0] != pair[1]] == []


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


@each_tool
@pytest.mark.parametrize("flags", [(), (GENERIC,)])
def test_every_op_still_verifies_when_it_is_cloned(tool, flags):
    rule = 'pattern copy priority 1 { o = _(...) where not has(o, "t.clone") do clone(o) }'
    patterns = pdlpy.parse_patterns(rule, rewrites={"clone": clone})
    changed = [rewrite(patterns, text) for text in through(tool, samples(tool), *flags)]
    refusals = [one for _, result in changed for one in result.refused if one.op.name in DEFINED]
    # No rule can make a region yet, but for the body that a named op implies.
    unexplained = {r.op.name: r.reason for r in refusals if "needs a region" not in r.reason}
    assert unexplained == {}
    assert [one.op.name for one in refusals if shipped(one.op.name).body is not None] == []
    texts = [text for text, _ in changed]
    assert [text for text, printed in zip(texts, through(tool, texts)) if not printed] == []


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


@each_tool
def test_what_is_said_to_have_no_effect_is_erased_by_the_tool_when_unused(tool):
    unused = [
        re.sub(r"return .*", "return", re.sub(r"\) -> .* \{\n", ") {\n", text, count=1))
        for text, _ in generated(tool)
    ]
    left = {
        op.name for text in through(tool, unused, "--cse") for op in pdlpy.parse_ir(text).walk()
    }
    assert "memref.store" in left
    assert [name for name in left if shipped(name).effects is Effects.NONE] == []


def test_every_definition_is_well_formed():
    for name, definition in all_shipped():
        assert bool(definition.forms) == definition.has_custom_form, name
        needs = definition.signature.requirements if definition.signature else ()
        assert all(one.name in REQUIREMENTS for one in needs), name
