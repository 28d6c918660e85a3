import random

import pytest

import pdlpy
from tests.fuzzing.targets import TARGETS, mutate


@pytest.mark.parametrize("reader", ["language", "regions", "pdl", "tuning"])
def test_the_first_seed_is_valid_and_does_something(reader):
    patterns = pdlpy.parse_patterns(TARGETS[reader][1][0])
    modules = map(pdlpy.parse_ir, TARGETS["ir"][1])
    assert any(pdlpy.apply(patterns, module).applied for module in modules)


def test_the_seeds_of_dialect_files_and_of_verify_are_valid():
    read_dialect, (seed,) = TARGETS["dialect"]
    assert read_dialect(seed).count("seen") == 4
    report = pdlpy.verify(pdlpy.parse_patterns(TARGETS["verify"][1][0]))
    assert {one.verdict for one in report.patterns} == {"proved", "wrong"}


@pytest.mark.slow
@pytest.mark.parametrize("reader", TARGETS)
def test_a_mutated_file_gives_success_or_a_pdl_error(reader):
    target, seeds = TARGETS[reader]
    chooser, crashes = random.Random(0), []
    for _ in range(200):
        text = mutate(chooser.choice(seeds), chooser)
        try:
            target(text)
        except Exception as error:
            crashes.append((error, text))
    assert crashes == []
