"""Priorities decide between the ROCm rules. Order in the file and a second run do not."""

import random
import re

import pytest

import pdlpy
from tests.against_iree.contraction_cases import CASES
from tests.against_iree.iree_tools import CHIPS, by_pdlpy, library
from tests.against_iree.matmuls import Matmul, module, numbered
from tests.support import EXAMPLE, REPOSITORY, rewrite

ROCM = (REPOSITORY / "patterns" / "rocm.pdl").read_text()
MMT = "mmt_2048x1280x5120_f16_f16_f32"
SAMPLE = module(numbered([Matmul(), *CASES["static"][::7], *CASES["tiled"][::3]]))


def swapped():
    text, changes = re.subn(
        r"(pattern (?:pingpong_large_\$\{T\}|mmt_\w+) priority) (10|20)( shadowed_by \w+)?",
        lambda found: f"{found[1]} {30 - int(found[2])}",
        ROCM,
    )
    assert changes == 2
    return pdlpy.parse_patterns(text)


def test_the_ukernel_takes_the_matmul_that_both_rules_match():
    text, rules = Matmul().function("f"), library("rocm", "gfx942")
    assert len(pdlpy.find_matches(rules, pdlpy.parse_ir(text))) == 2
    assert rewrite(rules, text)[1].counts == {"pingpong_large_f16": 1}


def test_with_priorities_swapped_the_tuning_rule_takes_it():
    text = Matmul().function("f")
    assert rewrite(swapped(), text)[1].counts == {MMT: 1}
    ((key, config),) = by_pdlpy(text, swapped())["f"].items()
    assert key == "compilation_info"
    assert "VectorDistribute" in config and "workgroup = [64, 128, 0]" in config


@pytest.mark.parametrize(
    "miss",
    [Matmul(m=2304), Matmul(n=1024), Matmul(k=5184), Matmul(attributes="compilation_info = 1")],
)
def test_the_tuning_rule_takes_nothing_else(miss):
    assert rewrite(swapped(), miss.function("f"))[1].counts == {"pingpong_large_f16": 1}


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("seed", range(3))
def test_shuffling_the_file_changes_nothing(seed, chip):
    items = re.split(r"(?m)^(?=(?:param|const|constraint|def|for|pattern) )", ROCM)
    assert len(items) > 12
    random.Random(seed).shuffle(items)
    shuffled = pdlpy.parse_patterns("".join(items), {"arch": chip})
    assert rewrite(shuffled, SAMPLE)[0] == rewrite(library("rocm", chip), SAMPLE)[0] != SAMPLE


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("source", ["rocm", "iree"])
def test_a_second_run_changes_nothing(source, chip):
    once, _ = rewrite(library(source, chip), SAMPLE)
    twice, result = rewrite(library(source, chip), once)
    assert twice == once != SAMPLE and not result.applied


def test_the_example_has_the_hits_that_its_comments_name():
    _, result = rewrite(library("rocm", "gfx942"), EXAMPLE.read_text())
    assert {one.op.results[0].name: one.pattern for one in result.applied} == {
        "%down": "pingpong_large_f16",
        "%prefill": "pingpong_large_bf16",
        "%query": "pingpong_large_f16_expanded",
        "%key": "pingpong_medium_f16_expanded",
    }
