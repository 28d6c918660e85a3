"""The exported rocm.pdl does in IREE what `apply` does."""

import json
import re

import pytest

import pdlpy
from pdlpy.export.tuning_spec.attributes import USUAL_NOTES
from pdlpy.frontend.importers.tuning_spec import body_check
from pdlpy.rules.meanings.multiply_add import CAST_KINDS
from tests.against_iree.contraction_cases import CASES, LARGE
from tests.against_iree.iree_tools import ATTRIBUTES, CHIPS, library
from tests.against_iree.matmuls import BODY, module, numbered
from tests.export.interpreter import by_apply, by_spec, differing, exported
from tests.frontend.importers.specs import config
from tests.support import run

EXPONENT = BODY.replace(
    "%product = arith.mulf %p", "%e = math.exp %p : f32\n%product = arith.mulf %e"
)
CONFIGURED = f"compilation_info = {config(0)}"
# IREE's own matcher takes each of these.
OTHER_BODIES = (
    EXPONENT,
    EXPONENT.replace("math.exp", "arith.negf"),
    BODY.replace("%sum = arith.addf %z,", "%e = math.exp %z : f32\n%sum = arith.addf %e,"),
    BODY.replace(
        "%sum = arith.addf %z, %product", "%e = arith.negf %product : f32\n%sum = arith.addf %z, %e"
    ),
    BODY.replace("%sum = ", "%s = ") + "\n%sum = math.exp %s : f32",
    "%h = arith.mulf %x, %y : f16\n%product = arith.extf %h : f16 to f32\n%sum = arith.addf %z, %product : f32",
    "%t = arith.truncf %x : f16 to f8E5M2\n" + BODY.replace("%x : $X", "%t : f8E5M2"),
    "vector.print %z : f32\n" + BODY,
)


@pytest.mark.slow
@pytest.mark.parametrize("chip", CHIPS)
def test_it_sets_what_apply_sets(chip, tmp_path):
    listed = [case for group in CASES.values() for case in group]
    cases = numbered(
        [
            *listed,
            *(LARGE._replace(body=body) for body in OTHER_BODIES),
            LARGE._replace(attributes=CONFIGURED),
        ]
    )
    text, rules = module(cases), library("rocm", chip)
    ours = by_apply(rules, text, ATTRIBUTES)
    found = differing(ours, by_spec(exported(rules), text, tmp_path, ATTRIBUTES))
    # These are the two differences that its warnings tell of.
    told = {'iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"mine", tensor>', CONFIGURED}
    assert {cases[name].attributes for name in found} == told
    assert 100 < sum(map(bool, ours.values())) < len(cases) - 100


@pytest.mark.slow
@pytest.mark.parametrize("chip", CHIPS)
def test_it_loads_back_also_as_iree_prints_it(chip):
    listed = [*CASES["spellings"][:5], *CASES["row_counts"], *CASES["tiled"], *CASES["static"][::7]]
    text, rules = module(numbered(listed)), library("rocm", chip)
    spec = exported(rules)
    for one in (
        spec,
        run("iree-opt", text=spec),
        run("iree-opt", "--mlir-print-op-generic", text=spec),
    ):
        assert by_apply(one, text, ATTRIBUTES) == by_apply(rules, text, ATTRIBUTES)


def test_each_live_pattern_has_its_comment_and_what_holds_of_any_spec_is_no_warning():
    rules = library("rocm", "gfx950")
    spec = exported(rules)
    live = {rule.name for rule in rules.rules if not rule.switched_off}
    assert {name for name in rules.names if f"// Pattern {name}, " in spec} == live
    comments = " ".join(spec.replace("//", "").split())
    assert not spec.warnings and all(note in comments for note in USUAL_NOTES)


def test_a_changed_body_check_is_not_taken_for_pdlpy_s_own():
    spec = exported(library("rocm", "gfx942"))
    with pytest.raises(pdlpy.PdlError, match="cannot honour"):
        pdlpy.parse_patterns(spec.replace('["arith.extf", "arith.extsi", ', '["arith.extsi", '))


def test_the_body_check_allows_just_the_casts_that_pdlpy_does():
    allowed = re.search(r"operation_name %cast (\[.*?\])", body_check.text())[1]
    assert set(json.loads(allowed)) == set(CAST_KINDS)
