"""Types and constants that are built in code are those that their text parses to."""

import pytest
from attrs import astuple

from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import ALL_CONTAINERS, Type, dense, splat, with_extras

F32 = parse_type("f32")


@pytest.mark.parametrize("container", ALL_CONTAINERS)
@pytest.mark.parametrize("shape", [None, [], [4], [0, None, 16]])
def test_a_built_type_is_the_parsed_one(container, shape):
    built = Type.shaped(container, shape, F32)
    assert astuple(built, recurse=False) == astuple(parse_type(built.text), recurse=False)
    assert built.shape == (None if shape is None else tuple(shape))


def test_texts():
    pair = Type.shaped("tensor", [2], F32)
    assert dense([1.0, 2.0], pair) == "dense<[1.0, 2.0]> : tensor<2xf32>"
    assert splat(-1, pair) == "dense<-1.0> : tensor<2xf32>"
    assert splat(3, parse_type("index")) == "3 : index"
    assert with_extras(pair, ["#toy.packed"]) == "tensor<2xf32, #toy.packed>"
