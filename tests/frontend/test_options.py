"""A `param` with items in place of a default is not there until it is set."""

import pytest

import pdlpy
from tests.support import EXAMPLE, cli

OPTION = """param extras in (none, all) {
  const LEAST = 1
  pattern extra priority 1 { op = t.op() where extras == all }
}"""


def test_it_is_listed_and_has_patterns_only_when_set():
    off, on = pdlpy.parse_patterns(OPTION), pdlpy.parse_patterns(OPTION, {"extras": "all"})
    assert (off.params, off.names) == ({}, ())
    assert (on.params, on.names) == ({"extras": "all"}, ("extra",))


@pytest.mark.parametrize("given", [{}, {"extras": "all"}])
def test_it_takes_no_name_from_the_file(given):
    assert (
        pdlpy.parse_patterns(f"const extras = 1  const LEAST = 2  {OPTION}", given).params == given
    )


def test_a_plain_parameter_of_that_name_gets_the_value():
    patterns = pdlpy.parse_patterns(f"param extras = 1  {OPTION}", {"extras": 2})
    assert (patterns.params, patterns.names) == ({"extras": "2"}, ())


def test_its_patterns_join_the_phase_that_includes_them():
    patterns = pdlpy.parse_patterns('phase pick { include "rocm" }', {"ukernels": "argmax"})
    assert {rule.phase for rule in patterns.rules if "argmax" in rule.name} == {"pick"}


@pytest.mark.parametrize(
    ("text", "given", "message"),
    [
        (OPTION, {"extras": "some"}, "use one of none, all"),
        (OPTION, {"extra": "all"}, "did you mean 'extras'"),
        (f"if true {{ {OPTION} }}", {}, "`param` belongs at the top level"),
        (f"{OPTION} const ON = extras", {"extras": "all"}, "'extras' is not bound"),
    ],
)
def test_a_mistake_is_reported(text, given, message):
    with pytest.raises(pdlpy.PdlError, match=message):
        pdlpy.parse_patterns(text, given)


def test_diff_can_set_it():
    assert cli("diff", "rocm", "rocm", EXAMPLE, "-D", "ukernels=argmax").returncode == 0
