"""`stride` and `offset`, by which the transpose loads tell a layout that they can address."""

import pytest

from tests.support import rewrite


def matches(layout, condition):
    patterns = f"pattern p priority 1 {{ op = toy.use(m) where {condition} erase op }}"
    memref = f"memref<4x8xf16, affine_map<(i, j)[s] -> ({layout})>>"
    ir = f'func.func @f(%m: {memref}) {{\n  "toy.use"(%m) : ({memref}) -> ()\n  return\n}}'
    return bool(rewrite(patterns, ir)[1].applied)


@pytest.mark.parametrize(
    ("layout", "condition"),
    [
        ("i * 24 + j + 6", "stride(m, 0) == 24, stride(m, 1) == 1, offset(m) == 6"),
        ("4 * j + i", "stride(m, 0) == 1, stride(m, 1) == 4, offset(m) == 0"),
        ("i * s + j", "not exact(stride(m, 0)), stride(m, 1) == 1"),
        ("s + i * 8 + j", "present(offset(m)), not exact(offset(m))"),
    ],
)
def test_a_linear_map_has_strides(layout, condition):
    assert matches(layout, condition)


@pytest.mark.parametrize("layout", ["j, i", "i * j", "i * 8 + j mod 4", "i", "i * 0 + j", "i + x"])
def test_other_maps_have_none(layout):
    assert matches(layout, "not present(offset(m)), not present(stride(m, 0))")
