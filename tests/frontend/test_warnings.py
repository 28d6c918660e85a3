"""A comparison that can never be true loads, with a warning that points at it."""

import pytest

import pdlpy
from tests.support import EXAMPLE, cli

COMPARE = "o = arith.cmpi(x, y) {predicate = p}"
ADD = "o = arith.addi(x, y) {overflowFlags = f}"


def warnings(body):
    return pdlpy.parse_patterns(f"pattern p priority 1 {{\n{body}\n}}").warnings


@pytest.mark.parametrize(
    ("match", "condition", "reason"),
    [
        (COMPARE, 'p == "equal"', 'never "equal"'),
        (COMPARE, 'p in ("eq", "lt")', 'never "lt"'),
        (COMPARE, "p == f32", "never f32"),
        (ADD, "f == 1", "never 1"),
        (ADD, '"nws" in f', "the flags are nsw, nuw"),
        (ADD, 'f == "nuw, nsw"', 'read as "nsw, nuw"'),
        (ADD, 'container(x) == "tensors"', "did you mean"),
        ("o = t.op(x)", "dtype(x) == `tensor<4xf32>`", "a dtype is never a tensor"),
        (ADD, 'rank(x) == `"2"`', "is not a number"),
        ("o = contraction _ (a, b, c)", 'cast(o, 0) == "zext"', "none, float, signed, unsigned"),
    ],
)
def test_a_comparison_that_is_never_true_is_pointed_out(match, condition, reason):
    (warning,) = warnings(f"{match}\nwhere {condition}")
    place, line, caret = warning.splitlines()
    assert ":3:" in place and "warning" in place and reason in place
    assert line.endswith(condition) and "^" in caret


@pytest.mark.parametrize(
    "body",
    [
        f'{COMPARE} where p == "eq" or p == 0 or p in ("slt", "sle")',
        f'{ADD} where "nsw" in f, f != "none"',
        'o = t.op() {k = a} where a == 1 or a == "one" or a == f32',
    ],
)
def test_a_comparison_that_can_be_true_gets_no_warning(body):
    assert warnings(body) == ()


@pytest.mark.parametrize("library", ["rocm", "cpu", "mfma", "wmma", "transpose_load"])
def test_the_shipped_libraries_get_no_warning(library):
    assert pdlpy.load_patterns(library).warnings == ()


def test_the_command_prints_the_warning_and_goes_on(tmp_path):
    rules = tmp_path / "rules.pdl"
    rules.write_text(f'pattern p priority 1 {{ {COMPARE} where p == "equal" }}')
    done = cli("apply", rules, EXAMPLE)
    assert done.returncode == 0 and done.stderr.startswith(f"{rules}:1:")
