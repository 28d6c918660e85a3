"""rocm.pdl, and IREE's own rule files run by pdlpy, choose as IREE does."""

from functools import cache

import pytest

from tests.against_iree.contraction_cases import CASES, LARGE, LARGE_EXPANDED
from tests.against_iree.iree_tools import (
    CHIPS,
    by_iree,
    by_pdlpy,
    kernel,
    kernels,
    library,
    reprinted,
)
from tests.against_iree.matmuls import BODY, ZERO, module, numbered
from tests.support import rewrite

each_chip = pytest.mark.parametrize("chip", CHIPS)
each_library = pytest.mark.parametrize("source", ["rocm", "iree"])


@cache
def text_of(group):
    return module(numbered(CASES[group]))


@each_chip
@each_library
@pytest.mark.parametrize("group", CASES)
def test_sets_the_attributes_that_iree_sets(group, source, chip):
    text = text_of(group)
    expected, found = by_iree(text, chip), by_pdlpy(text, library(source, chip))
    cases = numbered(CASES[group])
    assert [(cases[name], found[name]) for name in cases if found[name] != expected[name]] == []


@each_chip
def test_the_cases_lie_on_the_sides_that_they_are_meant_to(chip):
    def chosen(group):
        return set(kernels(by_iree(text_of(group), chip)).values())

    assert None not in chosen("spellings")
    assert chosen("non_matches") == {None, "none", "mine"}
    assert chosen("static") == chosen("dynamic") > {None}


@each_library
@pytest.mark.parametrize("generic", [False, True])
def test_reads_the_ops_as_iree_prints_them(generic, source):
    cases = CASES["spellings"] + CASES["non_matches"] + CASES["tiled"] + CASES["dynamic"][::9]
    text = module(numbered(cases))
    found = by_pdlpy(reprinted(text, generic=generic), library(source, "gfx950"))
    assert found == by_iree(text, "gfx950")


@each_chip
@each_library
def test_the_older_spelling_of_inner_tiled_gets_the_same_kernels(source, chip):
    old = module(numbered(case._replace(old_spelling=True) for case in CASES["tiled"]))

    def choices(text):
        _, result = rewrite(library(source, chip), text)
        return {str(one.op.parent.attributes["sym_name"]): one.pattern for one in result.applied}

    assert choices(old) == choices(text_of("tiled")) != {}


@each_chip
def test_every_pattern_has_a_hit_and_a_near_miss(chip):
    hits, near_misses = set(), set()
    for group in "static", "tiled":
        cases = numbered(CASES[group])
        chosen = {cases[name]: one for name, one in kernels(by_iree(text_of(group), chip)).items()}
        for case, name in chosen.items():
            if name not in (None, "none"):
                hits.add(name)
                neighbours = case._replace(m=7), *(case._replace(k=k) for k in (1, 3, 192, 384))
                if any(chosen.get(other, name) is None for other in neighbours):
                    near_misses.add(name)
    # The shadowed rule has its hit and its miss in test_priorities.py.
    names = set(library("rocm", chip).names) - {"mmt_2048x1280x5120_f16_f16_f32"}
    other_chips = {
        "gfx942": {"pingpong_dt_medium_f4E2M1FN"},
        "gfx950": {"pingpong_dt_large_f16", "pingpong_dt_medium_f8E4M3FNUZ"},
    }
    assert hits == near_misses == names - other_chips[chip]


def _before_the_multiply(step):
    return BODY.replace("%p = arith.extf %x", f"%w = {step} %x : f16\n%p = arith.extf %w")


@each_library
@pytest.mark.parametrize(
    "body",
    [
        _before_the_multiply("math.exp"),
        _before_the_multiply("arith.negf"),
        "%w = arith.mulf %x, %y : f16\n%product = arith.extf %w : f16 to f32\n%sum = arith.addf %z, %product : f32",
    ],
    ids=["exp", "negation", "rounded_product"],
)
def test_a_body_that_computes_something_else_is_left_alone_though_iree_takes_it(body, source):
    text = LARGE._replace(body=body).function("f")
    assert kernel(by_iree(text, "gfx942")["f"]) == "pingpong_large_f16"
    assert by_pdlpy(text, library(source, "gfx942")) == {"f": {}}


@each_library
@pytest.mark.parametrize(
    ("case", "name"),
    [
        (LARGE._replace(m="<umin = 1000, udiv = 256>"), "pingpong_large_f16"),
        (LARGE._replace(k="", rhs_k=512), "pingpong_large_f16"),
        (LARGE_EXPANDED._replace(m="<umin = 128, umax = 128>"), "pingpong_medium_f16_expanded"),
    ],
    ids=["rounded_to_the_divisor", "static_in_the_other_operand", "one_possible_size"],
)
def test_proves_facts_that_iree_misses(case, name, source):
    text = case.function("f")
    assert by_iree(text, "gfx942") == {"f": {}}
    assert kernels(by_pdlpy(text, library(source, "gfx942"))) == {"f": name}


def test_a_zero_that_only_folding_reveals_is_not_matched():
    widened = "%half = arith.constant 0.0 : f16\n%zero = arith.extf %half : f16 to f32"
    accumulator = ZERO.replace("%zero = arith.constant 0.0 : f32", widened)
    text = LARGE._replace(accumulator=accumulator).function("f")
    assert kernel(by_iree(text, "gfx942")["f"]) == "pingpong_large_f16"
    assert by_pdlpy(text, library("rocm", "gfx942")) == {"f": {}}
