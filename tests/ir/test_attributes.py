import math
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pdlpy
from pdlpy import PdlError, parse_attribute, parse_type
from pdlpy.ir.attributes import string_of
from pdlpy.ir.literals.spell import spell


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1", "1 : i64"),
        ("0x10 : i32", "16:i32"),
        ("255 : i8", "-1 : i8"),
        ("true", "1 : i1"),
        ("0. : f32", "0.000000e+00 : f32"),
        ("0.1 : f32", "0x3DCCCCCD : f32"),
        ("1.0 : bf16", "0x3F80 : bf16"),
        ("448.0 : f8E4M3FN", "0x7E : f8E4M3FN"),
        ("1.0 : f8E4M3FNUZ", "0x40 : f8E4M3FNUZ"),
        ('"a\\"b"', '"a\\22b"'),
        ("{a = 1, b}", '{b = unit, "a" = 1 : i64}'),
        ("affine_map<(i, j) -> (j, i)>", "affine_map<(d0,d1)->(d1,d0)>"),
        ("#gpu<kind add>", "#gpu.kind<add>"),
        ("#t.a<x = 1, // why\n y = 2>", "#t.a<x=1,y=2>"),
        ("dense<0.0> : vector<2xf32>", "dense<0.000000e+00> : vector<2xf32>"),
        ("memref<4 x f32, 3>", "memref<4xf32, 3 : i64>"),
        ('!t.m<16 x 16 x f16, "a">', '!t.m<16x16xf16,"a">'),
    ],
)
def test_two_spellings_of_one_attribute_are_equal(first, second):
    assert parse_attribute(first) == parse_attribute(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("0.0 : f32", "-0.0 : f32"),
        ("1 : i32", "1 : i64"),
        ("[1]", "array<i64: 1>"),
        ('#t.a<"x y">', '#t.a<"xy">'),
        ("affine_map<(i, j) -> (j, i)>", "affine_map<(j, i) -> (j, i)>"),
        ("tensor<?xf32>", "tensor<*xf32>"),
        ("vector<[4]xf32>", "vector<4xf32>"),
    ],
)
def test_different_attributes_differ(first, second):
    assert parse_attribute(first) != parse_attribute(second)


@given(st.integers(0, 0xFFFF))
def test_bit_patterns_have_their_ieee_values(bits):
    (wanted,) = struct.unpack("<e", struct.pack("<H", bits))
    found = parse_attribute(f"0x{bits:04X} : f16").value
    assert math.isnan(found) if math.isnan(wanted) else found.hex() == wanted.hex()


@given(
    st.text() | st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(2**63), 2**63 - 1)
)
def test_a_spelt_value_reads_back(value):
    assert parse_attribute(spell(value)).value == value


def test_parameters_of_a_dialect_attribute_can_be_looked_up():
    found = parse_attribute('#t.info<"x", pipeline = #t.p<Fast> sizes = [1, 2] n = 64, {k = "v"}>')
    assert string_of(found.get("pipeline")) == "Fast"
    assert [found.get("sizes").get(1).value, found.get("n").value] == [2, 64]
    assert [found.get("k").value, found.get(0).value, found.get("absent")] == ["v", "x", None]


def test_a_type_has_a_container_a_shape_and_a_dtype():
    found = parse_type("memref<4x?xvector<2xf8E4M3FN>, strided<[?, 1]>, 3>")
    assert (found.container, found.shape, found.dtype.dtype.bits) == ("memref", (4, None), 8)
    assert parse_type("tensor<0xf32>").shape == (0,)
    assert parse_type("tensor<*xindex>").shape is None


@pytest.mark.parametrize("text", ["", "fp16", "tensor<4x", "f32 f32", "tensor<4x4>"])
def test_what_is_no_type_is_refused(text):
    with pytest.raises(PdlError, match="is not an MLIR type"):
        parse_type(text)


@pytest.mark.parametrize(
    "text",
    ["dense<1024> : tensor<2xi8>", "dense<[1, 2, 3]> : tensor<2xi8>", "dense<1.5> : tensor<2xi8>"],
)
def test_a_fault_that_shows_only_in_an_item_is_a_pdl_error(text):
    with pytest.raises(pdlpy.PdlError):
        pdlpy.parse_attribute(text).get(0)
