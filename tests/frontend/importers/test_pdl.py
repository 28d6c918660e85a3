"""The pdl dialect and PDLL, judged by MLIR's own engine."""

from functools import cache
from pathlib import Path

import pytest

import pdlpy
from tests.frontend.importers.judge import ALIASES, by_mlir, function, graphs, mlir_opt
from tests.frontend.importers.pdl_cases import CASES, NATIVES
from tests.support import MLIR_HEADERS, rewrite, run

pytestmark = pytest.mark.llvm

HERE = Path(__file__).parent
# The language has no way to say of what kinds the items of a mixed tuple are.
NOT_CONVERTIBLE = {"native_rewrite_with_two_results"}


def outputs(spellings, ir, convertible=True):
    """The text after each spelling of the rules, and after what `convert` makes of it."""
    texts = []
    for spelling in spellings:
        patterns = pdlpy.parse_patterns(spelling, **NATIVES)
        text, result = rewrite(patterns, ir)
        assert result.settled and not result.refused
        if convertible:
            assert rewrite(pdlpy.convert(patterns), ir, **NATIVES)[0] == text
        texts.append(text)
    return texts


@cache
def judged():
    rules = [ALIASES + rules for rules, _ in CASES.values()]
    inputs = [function(ir) for _, ir in CASES.values()]
    expected = by_mlir([(rules, function(ir)) for rules, ir in CASES.values()])
    printed, generic = mlir_opt(rules), mlir_opt(rules, "--mlir-print-op-generic")
    return dict(zip(CASES, zip(zip(rules, printed, generic), inputs, graphs(inputs), expected)))


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_same_result_as_mlir_in_each_spelling(name):
    spellings, ir, before, expected = judged()[name]
    assert expected != before
    assert graphs(outputs(spellings, ir, name not in NOT_CONVERTIBLE)) == [expected] * 3


@pytest.mark.parametrize(
    ("name", "near_miss"),
    [
        ("typed_ranges", '%0:2 = "toy.same"(%a, %f) : (i32, f32) -> (f32, i32)'),
        (
            "two_results_of_one_op",
            '%d:3 = "toy.pair"() : () -> (i32, i32, f32)\n"toy.op"(%d#1, %d#0, %a) : (i32, i32, i32) -> ()',
        ),
    ],
)
def test_a_second_use_of_types_or_of_a_result_is_compared_though_mlir_skips_it(name, near_miss):
    rules, ir = CASES[name][0], function(near_miss)
    assert by_mlir([(rules, ir)]) != graphs([ir])
    assert outputs([ALIASES + rules], ir) == [ir]


def test_an_unnamed_pattern_first_in_a_module():
    (printed,) = mlir_opt([ALIASES + CASES["types"][0].replace("@types", "")])
    assert pdlpy.parse_patterns(printed).names == ("pattern_1",)


def test_both_spellings_of_negation():
    spellings, ir, _, _ = judged()["negated_constraint"]
    newer = spellings[0].replace("{isNegated = true}", "is_negated = true")
    assert newer != spellings[0]
    assert outputs([newer], ir) == outputs(spellings[:1], ir)


def check_pdll(name, *flags):
    rules = run("mlir-pdll-22", "-x=mlir", HERE / f"{name}.pdll", *flags)
    ir = (HERE / f"{name}.mlir").read_text()
    (printed,) = mlir_opt([rules])
    (expected,) = by_mlir([(printed.strip().removeprefix("module {").removesuffix("}"), ir)])
    patterns = pdlpy.parse_patterns(rules, **NATIVES)
    assert set(rewrite(patterns, ir)[1].counts) == set(patterns.names)
    assert graphs(outputs([rules], ir)) == [expected]


def test_pdll():
    check_pdll("plain")


@pytest.mark.mlir_headers
def test_pdll_with_op_definitions():
    check_pdll("with_ods", "-I", MLIR_HEADERS)
