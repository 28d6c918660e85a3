"""rocm.pdl beside IREE's own rule file for each chip, for every op."""

import re
from functools import cache

import pytest

import pdlpy
from tests.against_iree.iree_tools import CHIPS, by_iree, by_pdlpy, kernels, library
from tests.support import REPOSITORY

ROCM = (REPOSITORY / "patterns" / "rocm.pdl").read_text()


@cache
def report(chip):
    return pdlpy.diff(library("iree", chip), library("rocm", chip))


@pytest.mark.slow
@pytest.mark.parametrize("chip", CHIPS)
def test_rocm_does_the_same_to_every_op_that_irees_rules_take(chip):
    assert not report(chip).undecided
    assert all(one.old is None for one in report(chip).differences)


@pytest.mark.slow
@pytest.mark.parametrize("chip", CHIPS)
def test_irees_pass_leaves_the_matmuls_that_only_rocm_takes(chip):
    """Their K is dynamic, and is proved a multiple of the tile for the left operand alone."""
    matmuls = [one for one in report(chip).differences if one.op == "linalg.generic"]
    assert len(matmuls) == 8
    for one in matmuls:
        assert "?" in one.witness
        assert kernels(by_iree(one.witness, chip)) == {"witness": None}
        assert kernels(by_pdlpy(one.witness, library("rocm", chip))) == {"witness": one.new}


@pytest.mark.parametrize("chip", CHIPS)
def test_with_k_asked_of_both_operands_only_data_tiled_ops_differ(chip):
    stricter = re.sub(r"\bK % (\w+) == 0", r"\g<0>, size(b, 1) % \1 == 0", ROCM)
    found = pdlpy.diff(library("iree", chip), pdlpy.parse_patterns(stricter, {"arch": chip}))
    assert not found.undecided
    assert {one.op for one in found.differences} <= {"iree_codegen.inner_tiled"}
