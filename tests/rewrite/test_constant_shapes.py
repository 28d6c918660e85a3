"""A number that takes the type of its result."""

import pytest

from tests.support import rewrite

RULE = "pattern p priority 1 { d = arith.subi(x, x) -> T replace d with arith.constant() {value = 0} -> T }"


@pytest.mark.parametrize(("shape", "is_made"), [("4", True), ("?", False), ("*", False)])
def test_a_splat_needs_a_static_shape(shape, is_made):
    type_ = f"tensor<{shape}xi16>"
    ir = f"func.func @f(%x: {type_}) -> {type_} {{\n%0 = arith.subi %x, %x : {type_}\nreturn %0 : {type_}\n}}"
    text, result = rewrite(RULE, ir)
    assert ("dense<0>" in text) is is_made
    assert ["static shape" in one.reason for one in result.refused] == [True] * (not is_made)
