import pytest

import pdlpy
from pdlpy.frontend.libraries import library_names


@pytest.mark.slow
@pytest.mark.parametrize("library", library_names())
def test_each_listed_value_of_a_parameter_loads(library):
    for parameter in pdlpy.load_patterns(library).parameters:
        for value in parameter.choices:
            assert (
                pdlpy.load_patterns(library, {parameter.name: value}).params[parameter.name]
                == value
            )


@pytest.mark.slow
@pytest.mark.parametrize("library", ["cpu", "demote", "rocm"])
def test_generated_tests_reach_each_pattern_that_can_win(library, tmp_path):
    patterns = pdlpy.load_patterns(library)
    pdlpy.generate_tests(patterns, tmp_path)
    report = pdlpy.test(patterns, tmp_path)
    shadowed = {rule.name for rule in patterns.rules if rule.shadowed_by}
    assert report.passed and set(report.unreached) == shadowed
